package dev.whittle.quidem;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.apache.calcite.adapter.jdbc.JdbcSchema;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.schema.SchemaPlus;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that a JDBC source is sent the same SQL as under stock Calcite. */
class PushDownTest {
  private static final DataSource SOURCE =
      JdbcSchema.dataSource("jdbc:hsqldb:mem:pushdown", null, "SA", "");

  @BeforeAll
  static void createTable() throws SQLException {
    try (Connection connection = SOURCE.getConnection()) {
      connection.createStatement().execute("CREATE TABLE p (i INTEGER, s VARCHAR(9))");
      connection.createStatement().execute("INSERT INTO p VALUES (1, 'x'), (2, 'y'), (2, 'x')");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT UPPER(s) || '1', UPPER(s) || '2' FROM db.p WHERE UPPER(s) <> 'Y'",
        "SELECT COUNT(DISTINCT i), COUNT(DISTINCT s) FROM db.p",
        "SELECT UPPER(a.s) FROM db.p AS a JOIN db.p AS b ON UPPER(a.s) = UPPER(b.s)",
        "SELECT i FROM db.p WHERE RAND() < 2",
        "SELECT F(i), F(i) + 1 FROM db.p WHERE s = 'x' OR i > 1"
      })
  void sendsWhatStockSends(String sql) throws SQLException {
    assertEquals(run(Fixtures.stock(""), sql), run(Fixtures.whittle(""), sql));
  }

  /** Returns the SQL that was sent, and then the rows. */
  private static List<String> run(Connection connection, String sql) throws SQLException {
    List<String> seen = new ArrayList<>();
    try (connection;
        Hook.Closeable ignored = Hook.QUERY_PLAN.addThread((Consumer<String>) seen::add)) {
      SchemaPlus root = connection.unwrap(CalciteConnection.class).getRootSchema();
      root.add("DB", JdbcSchema.create(root, "DB", SOURCE, null, "PUBLIC"));
      List<String> rows = Queries.sortedRows(connection, sql);
      assertFalse(seen.isEmpty());
      seen.addAll(rows);
    }
    return seen;
  }
}
