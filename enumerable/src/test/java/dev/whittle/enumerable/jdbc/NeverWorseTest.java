package dev.whittle.enumerable.jdbc;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.MemoryTable;
import dev.whittle.fixture.Queries;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.WhittlePrograms;
import dev.whittle.rules.program.RuleChoice;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.prepare.CalcitePrepareImpl;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.ScalarFunctionImpl;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.tools.Frameworks;
import org.apache.calcite.tools.Planner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests what stock Calcite gets right, and a careless rewrite would not. */
public class NeverWorseTest {
  private static final List<Integer> BUFFER = Arrays.asList(0);

  /** Gives the same list each time. */
  public static List<Integer> reused(int value) {
    BUFFER.set(0, value);
    return BUFFER;
  }

  /** Gives 20 KB of text. */
  public static String big(int value) {
    return String.valueOf((char) ('a' + value % 26)).repeat(20_000);
  }

  private static Connection connect() throws SQLException {
    Connection connection = Fixtures.whittle("");
    SchemaPlus schema = connection.unwrap(CalciteConnection.class).getRootSchema();
    schema.add("REUSED", ScalarFunctionImpl.create(NeverWorseTest.class, "reused"));
    schema.add("BIG", ScalarFunctionImpl.create(NeverWorseTest.class, "big"));
    schema.add(
        "M",
        new MemoryTable(
            types ->
                types.builder().add("A", SqlTypeName.INTEGER).add("C", SqlTypeName.INTEGER).build(),
            IntStream.range(0, 20_000).mapToObj(a -> Fixtures.row(a, a % 5)).toList()));
    return connection;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      SELECT REUSED(a)[1], REUSED(c)[1], CARDINALITY(REUSED(a)) FROM t WHERE a = 7 AND CARDINALITY(REUSED(c)) = 1 | 7, 2, 1
      SELECT REUSED(x.a)[1] FROM t x JOIN t y ON x.a = y.a WHERE CARDINALITY(REUSED(x.a)) = 1 AND y.a = 7 | 7
      SELECT REUSED(5)[1], REUSED(a)[1] FROM t WHERE a > 6 ORDER BY a LIMIT 1 OFFSET 1 | 5, 8
      """)
  void keepsNoListThatItsFunctionFillsAgain(String sql, String row) throws SQLException {
    try (Connection connection = connect()) {
      assertEquals(List.of(row), Queries.rows(connection, sql));
    }
  }

  /** Runs two queries whose texts, if an operator held them, would take 400 MB. */
  public static void main(String[] args) throws SQLException {
    try (Connection connection = connect()) {
      for (String sql :
          List.of(
              "SELECT BIG(x.a) FROM m x JOIN m y ON x.a = y.a WHERE BIG(x.a) <> '' AND y.a < 10",
              "SELECT BIG(a) FROM (SELECT a, c FROM m WHERE BIG(a) <> '' ORDER BY c, a LIMIT 10)")) {
        System.out.println(Queries.rows(connection, sql).size());
      }
    }
  }

  @Test
  void joinAndSortHoldNoLargeValue() throws Exception {
    Process java =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                getClass().getName())
            .redirectErrorStream(true)
            .start();
    assertEquals(List.of("10", "10"), java.inputReader().lines().toList());
  }

  @Test
  void refusesDistinctInAWindowByName() throws SQLException {
    try (Connection connection = connect()) {
      SQLException e =
          assertThrows(
              SQLException.class,
              () ->
                  Queries.rows(
                      connection, "SELECT COUNT(DISTINCT c) OVER (PARTITION BY b) FROM t"));
      assertTrue(e.getCause().getMessage().contains("DISTINCT in a window function"), e::toString);
    }
  }

  @Test
  void takesDistinctRowsOfAThousandColumns() throws SQLException {
    try (Connection connection = connect()) {
      connection
          .unwrap(CalciteConnection.class)
          .getRootSchema()
          .add(
              "WIDE",
              new MemoryTable(
                  types -> {
                    RelDataTypeFactory.Builder row = types.builder();
                    IntStream.range(0, 1_000).forEach(i -> row.add("C" + i, SqlTypeName.INTEGER));
                    return row.build();
                  },
                  Stream.of(1, 2, 1)
                      .map(value -> Collections.nCopies(1_000, value).toArray())
                      .toList()));
      assertEquals(2, Queries.rows(connection, "SELECT DISTINCT * FROM wide").size());
    }
  }

  @Test
  void refusesAnotherPrepareFactory() {
    assertThrows(
        UnsupportedOperationException.class,
        () -> new Driver().withPrepareFactory(CalcitePrepareImpl::new));
  }

  @Test
  void codeOfACubeGrowsByOneMethodForEachGroupingSet() throws SQLException {
    List<String> code = new ArrayList<>();
    try (Connection connection = connect();
        Hook.Closeable hook = Hook.JAVA_PLAN.addThread((Consumer<String>) code::add)) {
      String keys = "a, b, c, z, a + 1, b + 1, c + 1";
      Queries.rows(connection, "SELECT COUNT(*) FROM t GROUP BY CUBE (" + keys + ")");
    }
    assertTrue(
        Pattern.compile("(?m)^ *final .*\\) \\{$").matcher(code.get(0)).results().count()
            < 2 * 128);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT JSON_VALUE(CAST(a AS VARCHAR), '$.k') FROM t",
        "SELECT COUNT(*) FROM t WHERE CAST(a AS VARCHAR) LIKE '%1_'",
        "SELECT SUM(x.a * 0.5) FROM t x JOIN t y ON CAST(x.a AS VARCHAR) SIMILAR TO '1%' AND x.a < y.a"
      })
  void objectThatKeepsAFunctionsPatternsIsMadeOnce(String sql) throws SQLException {
    List<String> code = new ArrayList<>();
    try (Connection connection = connect();
        Hook.Closeable hook = Hook.JAVA_PLAN.addThread((Consumer<String>) code::add)) {
      Queries.rows(connection, sql);
    }
    List<String> made =
        code.get(0).lines().filter(line -> line.matches(".*new [\\w.]+Function\\(\\).*")).toList();
    assertEquals(1, made.size(), made::toString);
    assertTrue(made.get(0).strip().startsWith("static final"), made::toString);
  }

  @Test
  void policyMayLetAJoinHoldText() throws Exception {
    try (Connection connection = connect()) {
      SchemaPlus schema = connection.unwrap(CalciteConnection.class).getRootSchema();
      Planner planner =
          Frameworks.getPlanner(Frameworks.newConfigBuilder().defaultSchema(schema).build());
      RelNode plan =
          planner
              .rel(
                  planner.validate(
                      planner.parse(
                          "SELECT BIG(x.a) FROM (SELECT a FROM m WHERE BIG(a) <> '') x JOIN m y ON x.a = y.a")))
              .project();
      RuleChoice holdsAll =
          RuleChoice.DEFAULT.withPolicy(ReusePolicy.DEFAULT.withHoldableTypes(type -> true));
      assertFalse(RelOptUtil.toString(WhittlePrograms.optimize(plan)).contains("$big"));
      assertTrue(RelOptUtil.toString(WhittlePrograms.optimize(plan, holdsAll)).contains("$big"));
    }
  }
}
