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
      case ASOF_JOIN_TAKES_FARTHEST ->
          new Sample(
              "SELECT x.a FROM (SELECT id, 1 AS b FROM r WHERE id = 7) AS r ASOF JOIN t AS x MATCH_CONDITION r.id >= x.a ON r.b = x.b",
              "7");
      case COALESCE_READS_ZERO ->
          new Sample(
              "SELECT x FROM (VALUES (NULL, NULL, 1), (2, 1, 1)) AS v(x, z, y) WHERE COALESCE(x, z) <> y",
              "2");
      case CORRELATED_PROJECT_IS_MERGED ->
          new Sample(
              "SELECT (SELECT MAX(a) FROM t WHERE a < v.p), v.p, v.q FROM (SELECT y + 1 AS p, x AS q FROM (VALUES (10, 2), (20, 4)) AS w(x, y)) AS v",
              "2, 3, 10; 4, 5, 20");
      case CORRELATED_READ_IS_RENUMBERED ->
          new Sample(
              "SELECT m FROM (SELECT (SELECT MAX(l.id) FROM l WHERE l.id < t.c) AS m, a FROM t WHERE a < 4) WHERE m > 0",
              "1; 2");
      case DECORRELATOR_LOSES_ROWS ->
          new Sample(
              "SELECT (SELECT COUNT(*) FROM t WHERE t.a = l.id) FROM l WHERE EXISTS (SELECT 1 FROM t WHERE a > 500)",
              "");
      case DISTINCT_WINDOW_COUNTS_ALL ->
          new Sample("SELECT COUNT(DISTINCT z) OVER () FROM t WHERE a < 3", "refused");
      case EMPTY_TOTAL_IS_LOST ->
          new Sample("SELECT b, COUNT(*) FROM t WHERE a > a GROUP BY ROLLUP (b)", "null, 0");
      case GROUPING_IS_MISTYPED ->
          new Sample(
              "SELECT a + 1, GROUPING(a) FROM (VALUES (1), (2)) AS v(a) GROUP BY a", "2, 0; 3, 0");
      case LOOP_JOIN_MERGES_ROWS ->
          new Sample(
              "SELECT COUNT(*) FROM l RIGHT JOIN (SELECT b FROM t) AS x ON l.id < x.b", "100");
      case NULL_COMPARISON_FAILS ->
          new Sample(
              "SELECT GROUPING(a) FROM (SELECT a FROM t WHERE NOT (CASE WHEN a <> a THEN 2 END > b)) GROUP BY a",
              "");
      case NULL_STRUCT_FAILS ->
          new Sample(
              "SELECT x.info, x.info.geo.lat FROM l LEFT JOIN (SELECT * FROM r WHERE id > id) AS x ON l.id < x.id WHERE l.id = 1",
              "null, null");
      case NULL_WINDOW_ARGUMENT_FAILS ->
          new Sample("SELECT MAX(CAST(NULL AS INTEGER)) OVER () FROM d", "null; null");
      case PADDED_FIELD_IS_NOT_NULL ->
          new Sample(
              "SELECT d.v.m.a FROM (VALUES (1), (9)) AS l(k) LEFT JOIN d ON l.k = d.k", "1; null");
      case REGEXP_MATCH_IS_PADDED ->
          new Sample(
              "SELECT s FROM (VALUES ('ba'), ('dc')) AS v(s) WHERE REGEXP_EXTRACT_ALL(s, '[a-z]')[1] = 'b'",
              "ba");
      case INTEGER_SUM_WRAPS -> new Sample("SELECT AVG(2000000000 + z) FROM t", "2000000000");
      case REPEATED_SET_IS_MISTYPED ->
          new Sample(
              "SELECT z, MAX(a), GROUP_ID() FROM t GROUP BY GROUPING SETS ((z), (), (z))",
              "0, 100, 0; 0, 100, 1; null, 100, 0");
      case STRUCT_COMPARISON_FAILS ->
          new Sample("SELECT l.id, r.id FROM n AS l JOIN n AS r ON l.r = r.r", "1, 1; 3, 3");
      case STRUCT_KEYS_ARE_ALL_DISTINCT ->
          new Sample("SELECT COUNT(DISTINCT ROW(b, c)) FROM t", "10");
      case STRUCT_LEVELS_ARE_CONFUSED ->
          new Sample("SELECT id FROM n WHERE r IN (SELECT r FROM n WHERE id = 3)", "3");
      case WIDE_LITERAL_IS_REFUSED -> new Sample("SELECT '東京' || a FROM t WHERE a = 1", "東京1");
      case WINDOW_KEEPS_OLD_ORDER -> new Sample(CalciteBugTest::runSortedWindow, "2; 2");
    };
  }

  @ParameterizedTest
  @EnumSource
  void stockHasTheFaultAndTheDriverDoesNot(CalciteBug bug) throws SQLException {
    Sample sample = sample(bug);
    assertEquals(sample.rows(), sample.on(Fixtures.whittle("")));
    assertNotEquals(
        sample.rows(),
        sample.on(Fixtures.stock("")),
        bug.workaround.getSimpleName() + " can go; it was last needed in " + bug.lastSeenIn);
  }

  @Test
  void eachWorkaroundHasAnEntry() throws IOException {
    Set<String> listed =
        Stream.of(CalciteBug.values())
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
