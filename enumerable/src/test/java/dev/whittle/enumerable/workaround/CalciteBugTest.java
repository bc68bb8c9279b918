package dev.whittle.enumerable.workaround;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import com.google.common.base.Throwables;
import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.Queries;
import dev.whittle.rules.decision.Passes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.runtime.CalciteException;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.tools.Frameworks;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.Holder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Shows each fault on stock Calcite. When one no longer shows, its workaround can go. */
class CalciteBugTest {
  /** A way to run into a fault, and the right rows. */
  private record Sample(Query query, String rows) {
    Sample(String sql, String rows) {
      this(connection -> Queries.sortedRows(connection, sql), rows);
    }

    String on(Connection connection) {
      try (connection) {
        return String.join("; ", query.run(connection));
      } catch (SQLException | RuntimeException | AssertionError e) {
        return Throwables.getRootCause(e) instanceof CalciteException ? "refused" : e.toString();
      }
    }
  }

  private interface Query {
    List<String> run(Connection connection) throws SQLException;
  }

  private static Sample sample(CalciteBug bug) {
    return switch (bug) {
      case CORRELATED_CALC_IS_TRIMMED ->
          new Sample(CalciteBugTest::runCorrelatedCalc, "1, 2; 2, 4; 3, 6");
      case ASOF_JOIN_TAKES_FARTHEST -> new Sample(bug.query, "7");
      case COALESCE_READS_ZERO -> new Sample(bug.query, "2");
      case CORRELATED_PROJECT_IS_MERGED -> new Sample(bug.query, "2, 3, 10; 4, 5, 20");
      case CORRELATED_READ_IS_RENUMBERED -> new Sample(bug.query, "1; 2");
      case DECORRELATOR_LOSES_ROWS -> new Sample(bug.query, "");
      case DISTINCT_WINDOW_COUNTS_ALL -> new Sample(bug.query, "refused");
      case EMPTY_TOTAL_IS_LOST -> new Sample(bug.query, "null, 0");
      case GROUPING_IS_MISTYPED -> new Sample(bug.query, "2, 0; 3, 0");
      case LOOP_JOIN_MERGES_ROWS -> new Sample(bug.query, "100");
      case NULL_COMPARISON_FAILS -> new Sample(bug.query, "");
      case NULL_STRUCT_FAILS -> new Sample(bug.query, "null, null");
      case NULL_WINDOW_ARGUMENT_FAILS -> new Sample(bug.query, "null; null");
      case PADDED_FIELD_IS_NOT_NULL -> new Sample(bug.query, "1; null");
      case REGEXP_MATCH_IS_PADDED -> new Sample(bug.query, "ba");
      case INTEGER_SUM_WRAPS -> new Sample(bug.query, "2000000000");
      case REPEATED_SET_IS_MISTYPED -> new Sample(bug.query, "0, 100, 0; 0, 100, 1; null, 100, 0");
      case STRUCT_COMPARISON_FAILS -> new Sample(bug.query, "1, 1; 3, 3");
      case STRUCT_KEYS_ARE_ALL_DISTINCT -> new Sample(bug.query, "10");
      case STRUCT_LEVELS_ARE_CONFUSED -> new Sample(bug.query, "3");
      case WIDE_LITERAL_IS_REFUSED -> new Sample(bug.query, "東京1");
      case WINDOW_KEEPS_OLD_ORDER -> new Sample(CalciteBugTest::runSortedWindow, "2; 2");
    };
  }

  @ParameterizedTest
  @EnumSource
  void stockHasTheFaultAndTheDriverDoesNot(CalciteBug bug) throws SQLException {
    Sample sample = sample(bug);
    assertEquals(sample.rows(), sample.on(Fixtures.whittle("")));
    assertNotEquals(
        sample.rows(), sample.on(Fixtures.stock("")), bug.workaround.getSimpleName() + " can go");
  }

  @Test
  void eachWorkaroundHasAnEntry() throws IOException {
    Set<String> listed =
        Stream.of(CalciteBug.values())
            .filter(bug -> bug.workaround.getPackage() == CalciteBug.class.getPackage())
            .map(bug -> bug.workaround.getSimpleName() + ".java")
            .collect(Collectors.toSet());
    try (Stream<Path> files =
        Files.list(Path.of("src/main/java/dev/whittle/enumerable/workaround"))) {
      assertEquals(
          listed,
          files
              .map(file -> file.getFileName().toString())
              .filter(name -> !name.matches("(CalciteBug|package-info).java"))
              .collect(Collectors.toSet()));
    }
  }

  private static List<String> runCorrelatedCalc(Connection connection) throws SQLException {
    SchemaPlus schema = connection.unwrap(CalciteConnection.class).getRootSchema();
    RelBuilder b = RelBuilder.create(Frameworks.newConfigBuilder().defaultSchema(schema).build());
    Holder<RexCorrelVariable> outer = Holder.empty();
    b.scan("T").filter(b.lessThan(b.field("A"), b.literal(4))).variable(outer::set).scan("N");
    b.filter(b.equals(b.field("ID"), b.field(outer.get(), "C")))
        .project(b.call(SqlStdOperatorTable.PLUS, b.field("ID"), b.field(outer.get(), "C")));
    b.correlate(JoinRelType.INNER, outer.get().id, b.field(2, 0, "C"))
        .project(b.field(2), b.field(4));
    return Queries.rows(
        connection,
        Passes.together(
            List.of(CoreRules.PROJECT_TO_CALC, CoreRules.FILTER_TO_CALC, CoreRules.CALC_MERGE),
            b.build()));
  }

  /** The Window is sorted on its third column, which nothing above it reads. */
  private static List<String> runSortedWindow(Connection connection) throws SQLException {
    SchemaPlus schema = connection.unwrap(CalciteConnection.class).getRootSchema();
    RelBuilder b = RelBuilder.create(Frameworks.newConfigBuilder().defaultSchema(schema).build());
    b.scan("T")
        .sortLimit(0, 2, b.field("C"))
        .projectPlus(b.aggregateCall(SqlStdOperatorTable.COUNT).over().toRex());
    RelNode window =
        Passes.together(List.of(CoreRules.PROJECT_TO_LOGICAL_PROJECT_AND_WINDOW), b.build());
    b.push(window)
        .project(b.field(4))
        .scan("T")
        .join(
            JoinRelType.INNER,
            b.equals(b.field(2, 0, 0), b.cast(b.field(2, 1, "A"), SqlTypeName.BIGINT)));
    return Queries.rows(connection, b.project(b.field(0)).build());
  }
}
