package dev.whittle.plantests;

import dev.whittle.plantests.Bullets.Name;
import dev.whittle.plantests.GoldenCase.Block;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.hint.HintStrategyTable;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.sql2rel.RelDecorrelator;
import org.apache.calcite.sql2rel.RelFieldTrimmer;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.calcite.tools.Frameworks;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.Holder;
import org.jspecify.annotations.Nullable;

/** Where the plans of the cases come from, and where they run. */
final class Host {
  final Map<String, Function<RelBuilder, RelNode>> plans = new TreeMap<>();
  Callable<Connection> connections = () -> DriverManager.getConnection("jdbc:calcite:");
  @Nullable Callable<Connection> runners;
  Consumer<SchemaPlus> schema = root -> {};
  @Nullable ToIntFunction<String> countCalls;
  Runnable resetCalls = () -> {};
  Goldens.@Nullable FrontEnd frontEnd;
  @Nullable Function<RelNode, List<Object[]>> executor;
  boolean generatesRows = true;
  Predicate<RelOptTable> isMock = table -> false;

  Connection connect() throws Exception {
    return withSchema(connections.call());
  }

  Connection connectToRun() throws Exception {
    return withSchema(Objects.requireNonNullElse(runners, connections).call());
  }

  private Connection withSchema(Connection connection) throws SQLException {
    schema.accept(connection.unwrap(CalciteConnection.class).getRootSchema());
    return connection;
  }

  /** Returns the plan that a case starts from, with a planner that has not run yet. */
  RelNode plan(Connection connection, GoldenCase golden) throws SQLException {
    Set<String> steps = golden.bullets().converter;
    RelNode plan = written(connection, golden);
    RelBuilder builder = RelFactories.LOGICAL_BUILDER.create(plan.getCluster(), null);
    RelNode flat =
        steps.contains("decorrelate") ? RelDecorrelator.decorrelateQuery(plan, builder) : plan;
    return steps.contains("trim") ? new RelFieldTrimmer(null, builder).trim(flat) : flat;
  }

  private RelNode written(Connection connection, GoldenCase golden) throws SQLException {
    Block sql = golden.sql();
    boolean expands = golden.bullets().converter.contains("expand");
    if (sql != null && frontEnd != null) {
      if (expands) {
        throw golden
            .place()
            .fail("\"converter: expand\" is for the kit's own front end; set it in yours");
      }
      try {
        return frontEnd.convert(query(sql));
      } catch (Exception e) {
        throw sql.place().fail("the query is not valid", e);
      }
    }
    return sql != null
        ? convert(connection, sql, expands)
        : build(connection, Objects.requireNonNull(golden.bullets().plan));
  }

  /** Converts as the JDBC driver does, which leaves structs whole, and stops before any rule. */
  private static RelNode convert(Connection connection, Block sql, boolean expands) {
    String query = query(sql);
    // With the query on its own lines, Calcite's errors give the lines of the file.
    String explain = "EXPLAIN PLAN WITHOUT IMPLEMENTATION FOR" + "\n".repeat(sql.place().line());
    Holder<@Nullable RelNode> converted = Holder.empty();
    Consumer<Holder<SqlToRelConverter.Config>> configure =
        config -> config.set(config.get().withExpand(expands).withHintStrategyTable(hints(query)));
    try (Hook.Closeable hook = Hook.CONVERTED.addThread((Consumer<RelNode>) converted::set);
        Hook.Closeable settings = Hook.SQL2REL_CONVERTER_CONFIG_BUILDER.addThread(configure)) {
      connection.prepareStatement(explain + query).close();
    } catch (SQLException e) {
      String cause = String.valueOf(Objects.requireNonNullElse(e.getCause(), e).getMessage());
      String hint = query.contains("\u00a0") ? " (it has a no-break space, U+00A0)" : "";
      throw sql.place()
          .fail("the query is not valid" + hint + ": " + cause.lines().findFirst().orElse(""));
    }
    return Objects.requireNonNull(converted.get(), "the connection did not run Hook.CONVERTED");
  }

  /** Calcite drops each hint that it has not been told of. */
  private static HintStrategyTable hints(String query) {
    HintStrategyTable.Builder table = HintStrategyTable.builder();
    Pattern.compile("(?s)/\\*\\+(.*?)\\*/")
        .matcher(query)
        .results()
        .flatMap(hints -> Pattern.compile("\\W+").splitAsStream(hints.group(1)))
        .forEach(name -> table.hintStrategy(name, (hint, rel) -> true));
    return table.build();
  }

  private RelNode build(Connection connection, Name name) throws SQLException {
    Function<RelBuilder, RelNode> plan = plans.get(name.text());
    if (plan == null) {
      throw name.place().fail("no plan \"" + name.text() + "\"; the plans are " + plans.keySet());
    }
    SchemaPlus root = connection.unwrap(CalciteConnection.class).getRootSchema();
    return plan.apply(RelBuilder.create(Frameworks.newConfigBuilder().defaultSchema(root).build()));
  }

  private static String query(Block sql) {
    return String.join("\n", sql.lines()).replaceFirst(";\\s*$", "");
  }
}
