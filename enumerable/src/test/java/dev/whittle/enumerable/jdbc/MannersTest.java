package dev.whittle.enumerable.jdbc;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.Functions;
import dev.whittle.fixture.Queries;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.calcite.DataContext;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.linq4j.AbstractEnumerable;
import org.apache.calcite.linq4j.DelegatingEnumerator;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Tests that no compiled operator keeps state between runs or threads, or leaves a scan open. */
class MannersTest {
  /** One query for each compiled operator. Each gives at least three rows. */
  private static final List<String> QUERIES =
      List.of(
          "SELECT F(a + ?), CASE WHEN a > 1 THEN F(a) END, CASE WHEN a > 2 THEN F(a) END FROM s",
          "SELECT F(a) + ? AS x FROM s WHERE F(a) > 0 ORDER BY x DESC",
          "SELECT MOD(a, 3), COUNT(DISTINCT F(a)), SUM(DISTINCT CASE WHEN F(a) > 10 * ? THEN a END)"
              + " FROM s GROUP BY ROLLUP(MOD(a, 3))",
          "SELECT MOD(a, 3), SUM(F(a) + ?), MAX(F(a)) FROM s GROUP BY MOD(a, 3)",
          "SELECT l.nested.name, F(s.a) + ? FROM s LEFT JOIN l ON F(s.a) = 10 * l.id",
          "SELECT * FROM s MATCH_RECOGNIZE (ORDER BY a MEASURES SUM(U.a) AS total"
              + " PATTERN (U+) DEFINE U AS SUM(U.a) < 20 * ?)");

  private final Scans scans = new Scans();

  /** The numbers to 50. It counts the scans that are open. */
  private static final class Scans extends AbstractTable implements ScannableTable {
    private final List<Enumerator<Object[]>> open = Collections.synchronizedList(new ArrayList<>());

    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return types.builder().add("A", SqlTypeName.INTEGER).build();
    }

    @Override
    public Enumerable<Object[]> scan(DataContext root) {
      List<Object[]> rows = IntStream.rangeClosed(1, 50).mapToObj(a -> new Object[] {a}).toList();
      return new AbstractEnumerable<>() {
        @Override
        public Enumerator<Object[]> enumerator() {
          Enumerator<Object[]> scan =
              new DelegatingEnumerator<>(Linq4j.enumerator(rows)) {
                @Override
                public void close() {
                  open.remove(this);
                }
              };
          open.add(scan);
          return scan;
        }
      };
    }
  }

  private Connection connect() throws SQLException {
    Connection connection = Fixtures.whittle("");
    connection.unwrap(CalciteConnection.class).getRootSchema().add("S", scans);
    return connection;
  }

  private static ResultSet run(PreparedStatement statement, int parameter) throws SQLException {
    statement.setInt(1, parameter);
    return statement.executeQuery();
  }

  private List<String> withLiteral(String sql, int value) throws SQLException {
    try (Connection connection = connect()) {
      return Queries.rows(connection, sql.replace("?", String.valueOf(value)));
    }
  }

  @ParameterizedTest
  @FieldSource("QUERIES")
  void runsAgainWithNewParameters(String sql) throws SQLException {
    List<String> one = withLiteral(sql, 1);
    List<String> five = withLiteral(sql, 5);
    assertNotEquals(one, five);
    try (Connection connection = connect();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      assertEquals(one, Queries.rows(run(statement, 1)));
      assertTrue(run(statement, 3).next());
      assertEquals(five, Queries.rows(run(statement, 5)));
    }
  }

  @ParameterizedTest
  @FieldSource("QUERIES")
  void keepsTwoOpenResultsApart(String sql) throws SQLException {
    List<String> one = withLiteral(sql, 1);
    try (Connection connection = connect();
        ResultSet first = run(connection.prepareStatement(sql), 1)) {
      first.next();
      ResultSet second = run(connection.prepareStatement(sql), 5);
      second.next();
      assertEquals(one.subList(1, one.size()), Queries.rows(first));
      List<String> five = withLiteral(sql, 5);
      assertEquals(five.subList(1, five.size()), Queries.rows(second));
    }
  }

  @ParameterizedTest
  @FieldSource("QUERIES")
  void closesItsScansWhenClosedEarly(String sql) throws SQLException {
    try (Connection connection = connect()) {
      try (ResultSet result = run(connection.prepareStatement(sql), 1)) {
        assertTrue(result.next());
      }
      assertEquals(List.of(), scans.open);
    }
  }

  @Test
  void computesNoRowThatIsNotAskedFor() throws SQLException {
    try (Connection connection = connect();
        PreparedStatement statement = connection.prepareStatement("SELECT F(a), -F(a) FROM s")) {
      Functions.reset();
      statement.executeQuery().next();
      assertTrue(Functions.calls() <= 2, "Calcite reads one row ahead");
    }
  }

  @Test
  void plansAndRunsOnManyThreads() throws Exception {
    Callable<List<List<String>>> everyQuery =
        () -> {
          List<List<String>> results = new ArrayList<>();
          for (String sql : QUERIES) {
            results.add(withLiteral(sql, 2));
          }
          return results;
        };
    ExecutorService threads = Executors.newFixedThreadPool(4);
    try {
      List<List<String>> alone = everyQuery.call();
      for (Future<?> result : threads.invokeAll(Collections.nCopies(8, everyQuery))) {
        assertEquals(alone, result.get());
      }
    } finally {
      threads.shutdown();
    }
  }
}
