package dev.whittle.quidem.fuzz;

import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.MemoryTable;
import dev.whittle.quidem.Traced;
import dev.whittle.quidem.fuzz.Tables.Table;
import dev.whittle.rules.decision.Decisions;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.plan.MulticastRelOptListener;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.DefaultRelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataProvider;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.ScalarFunctionImpl;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.calcite.tools.Program;
import org.apache.calcite.tools.Programs;
import org.apache.calcite.util.Holder;

/** Whittle, stock Calcite and DuckDB, each with the same tables. */
final class Engines implements AutoCloseable {
  /** A count of rule firings, and not a time, so that a run can be repeated. */
  private static final int MAX_STEPS = 20_000;

  /** Its clocks go back within the hours that {@link Scope} makes. */
  static final String ZONE = "America/New_York";

  /** Thrown at a planner that does not settle. */
  static final class Unsettled extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private final TargetTable target = new TargetTable();
  private final Connection whittle;
  private final Connection whittleAlone;
  private final Connection stock;
  private final Connection literal;
  private final DuckDb duckDb;

  Engines(Tables tables) throws SQLException {
    whittle = load(Fixtures.whittle(""), tables);
    whittleAlone = load(Fixtures.whittle("forceDecorrelate=false"), tables);
    stock = load(Fixtures.stock(""), tables);
    literal = load(Fixtures.stock("forceDecorrelate=false"), tables);
    duckDb = new DuckDb(tables);
  }

  private Connection load(Connection connection, Tables tables) throws SQLException {
    connection.unwrap(CalciteConnection.class).getProperties().setProperty("timeZone", ZONE);
    addTo(connection.unwrap(CalciteConnection.class).getRootSchema(), tables)
        .add(Tables.TARGET, target);
    return connection;
  }

  static SchemaPlus addTo(SchemaPlus schema, Tables tables) {
    schema.add("SEEN", ScalarFunctionImpl.create(Traced.class, "seen"));
    schema.add("RISKY", ScalarFunctionImpl.create(Traced.class, "risky"));
    schema.add("REUSED", ScalarFunctionImpl.create(Traced.class, "reused"));
    for (Table table : tables.all()) {
      schema.add(table.name(), new MemoryTable(table.row()::calciteType, table.rows()));
    }
    return schema;
  }

  Outcome whittle(Sql sql, List<String> disabledRules) {
    return run(without(disabledRules, whittle), sql);
  }

  /** Runs a statement with Whittle's steps, but without Calcite's optional rules. */
  Outcome whittleAlone(Sql sql, List<String> disabledRules) {
    Consumer<RelOptPlanner> drop = AsWritten::dropOptionalRules;
    try (Hook.Closeable ignored = Hook.PLANNER.addThread(drop)) {
      return run(without(disabledRules, whittleAlone), sql);
    }
  }

  private static Connection without(List<String> rules, Connection connection) {
    ((CalciteConnection) connection)
        .getProperties()
        .setProperty("disabledRules", String.join(",", rules));
    return connection;
  }

  Outcome stock(Sql sql) {
    return run(stock, sql);
  }

  /**
   * Runs a statement in stock Calcite, with a step between its filter push-down and Volcano. For
   * half of all statements, the converter itself expands the sub-queries.
   */
  Outcome host(Sql sql, UnaryOperator<RelNode> step) {
    RelMetadataProvider metadata = DefaultRelMetadataProvider.INSTANCE;
    Program program =
        Programs.sequence(
            Programs.subQuery(metadata),
            Programs.decorrelate(),
            Programs.hep(
                List.of(CoreRules.FILTER_INTO_JOIN, CoreRules.JOIN_CONDITION_PUSH), true, metadata),
            (planner, rel, traits, views, lattices) -> step.apply(rel),
            Programs.standard());
    Consumer<Holder<Program>> install = holder -> holder.set(program);
    Consumer<Holder<SqlToRelConverter.Config>> expand =
        holder -> holder.accept(config -> config.withExpand(sql.marked().hashCode() % 2 == 0));
    try (Hook.Closeable a = Hook.PROGRAM.addThread(install);
        Hook.Closeable b = Hook.SQL2REL_CONVERTER_CONFIG_BUILDER.addThread(expand)) {
      return stock(sql);
    }
  }

  /** Runs a statement in stock Calcite as it is written. */
  Outcome literal(Sql sql) {
    return convertAsWritten(literal, sql, AsWritten.PROGRAM);
  }

  /**
   * As {@link #literal}, but converted by Whittle. Stock takes a field of a struct for NOT NULL
   * even where an outer join pads it, and then fails, or folds a test of it away.
   */
  Outcome literalWithOurTypes(Sql sql) {
    return convertAsWritten(whittleAlone, sql, AsWritten.PROGRAM);
  }

  /** Runs a statement in stock Calcite with its planner, but not its simplifier. */
  Outcome unsimplified(Sql sql) {
    return convertAsWritten(stock, sql, AsWritten.UNSIMPLIFIED);
  }

  private Outcome convertAsWritten(Connection connection, Sql sql, Program program) {
    // Calcite decorrelates, and so simplifies, before it hands a plan to the program.
    Holder<RelNode> converted = Holder.empty();
    Consumer<RelNode> remember = converted::set;
    Consumer<Holder<Program>> install =
        holder ->
            holder.set(
                (planner, rel, traits, views, lattices) ->
                    program.run(planner, converted.get(), traits, views, lattices));
    Consumer<Holder<SqlToRelConverter.Config>> asWritten =
        holder ->
            holder.accept(
                config ->
                    config
                        .withTrimUnusedFields(false)
                        .addRelBuilderConfigTransform(b -> b.withBloat(-1).withSimplify(false)));
    try (Hook.Closeable a = Hook.PROGRAM.addThread(install);
        Hook.Closeable b = Hook.SQL2REL_CONVERTER_CONFIG_BUILDER.addThread(asWritten);
        Hook.Closeable c = Hook.CONVERTED.addThread(remember)) {
      return run(connection, sql);
    }
  }

  Outcome duckDb(Sql sql) {
    return duckDb.run(sql);
  }

  private Outcome run(Connection connection, Sql sql) {
    target.reset();
    Steps steps = new Steps();
    Consumer<RelOptPlanner> watch = planner -> planner.addListener(steps);
    try (Hook.Closeable a = Hook.PLANNER.addThread(watch);
        Hook.Closeable b = Decisions.listen(decision -> steps.take(decision.fired()))) {
      return Outcome.of(sql, () -> prepare(connection, sql), target::text);
    }
  }

  private static PreparedStatement prepare(Connection connection, Sql sql) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql.forCalcite());
    List<Integer> values = sql.parameters();
    for (int i = 0; i < values.size(); i++) {
      statement.setObject(i + 1, values.get(i));
    }
    return statement;
  }

  @Override
  public void close() throws SQLException {
    whittle.close();
    whittleAlone.close();
    stock.close();
    literal.close();
    duckDb.close();
  }

  /** Counts the firings of Volcano's rules and of Whittle's. */
  static final class Steps extends MulticastRelOptListener {
    private int count;

    @Override
    public void ruleProductionSucceeded(RuleProductionEvent event) {
      take(event.isBefore());
    }

    void take(boolean fired) {
      if (fired && ++count > MAX_STEPS) {
        throw new Unsettled();
      }
    }
  }
}
