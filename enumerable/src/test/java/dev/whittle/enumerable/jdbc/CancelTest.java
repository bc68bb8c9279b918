package dev.whittle.enumerable.jdbc;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Iterables;
import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.List;
import org.apache.calcite.DataContext;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.schema.impl.ScalarFunctionImpl;
import org.apache.calcite.sql.type.SqlTypeName;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A statement that would never end stops when it is cancelled or runs out of time. */
public class CancelTest {
  private static final int CANCEL_AT = 5_000;
  private static final List<String> QUERIES =
      List.of(
          "SELECT a FROM endless WHERE WATCH(a) < 0",
          "SELECT COUNT(DISTINCT MOD(WATCH(a), 9)) FROM endless",
          "SELECT COUNT(*) FROM t AS p, t AS q, t AS r, t AS s, t AS u WHERE WATCH(p.a + q.a + r.a + s.a + u.a) < 0",
          "SELECT COUNT(*) FROM endless AS e JOIN t ON MOD(e.a, 2) = t.b AND WATCH(e.a + t.a) < 0",
          "SELECT * FROM t MATCH_RECOGNIZE (ORDER BY a MEASURES COUNT(*) AS n PATTERN ((X | Y)+ Z) DEFINE X AS WATCH(SUM(X.a * X.a * X.a)) > 0, Z AS a < 0)");

  private static Statement running;
  private static int calls;

  public static int watch(Integer value) throws SQLException {
    if (++calls == CANCEL_AT && running != null) {
      running.cancel();
    }
    return value == null ? 1 : value;
  }

  @ParameterizedTest
  @FieldSource("QUERIES")
  void cancel(String sql) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      running = statement;
      calls = 0;
      assertEquals("HY008", failure(statement, sql).getSQLState());
      assertTrue(calls < 2 * CANCEL_AT, calls + " calls");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT COUNT(*) FROM endless",
        "SELECT a FROM endless INTERSECT SELECT a FROM endless WHERE a < 0",
        "SELECT SUM(a) OVER (ORDER BY a ROWS 90000 PRECEDING) FROM (SELECT a FROM endless LIMIT 500000)"
      })
  void timeout(String sql) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      statement.setQueryTimeout(1);
      assertInstanceOf(SQLTimeoutException.class, failure(statement, sql));
    }
  }

  private static SQLException failure(Statement statement, String sql) {
    return assertThrows(SQLException.class, () -> Queries.rows(statement.executeQuery(sql)));
  }

  private static Connection connect() throws SQLException {
    Connection connection = Fixtures.whittle("");
    SchemaPlus schema = connection.unwrap(CalciteConnection.class).getRootSchema();
    schema.add("WATCH", ScalarFunctionImpl.create(CancelTest.class, "watch"));
    schema.add("ENDLESS", new Endless());
    return connection;
  }

  private static final class Endless extends AbstractTable implements ScannableTable {
    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return types.builder().add("A", SqlTypeName.INTEGER).build();
    }

    @Override
    public Enumerable<Object[]> scan(DataContext root) {
      return Linq4j.asEnumerable(Iterables.cycle(List.of(new Object[] {1}, new Object[] {2})));
    }
  }
}
