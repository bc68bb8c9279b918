package dev.whittle.quidem.fuzz;

import com.google.common.base.Throwables;
import com.google.common.collect.Multiset;
import dev.whittle.fixture.Queries;
import dev.whittle.quidem.Traced;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/**
 * What one engine made of a statement.
 *
 * @param columns the name, type and nullability of each column
 * @param rows sorted; for DML, the count and then the table
 * @param calls the calls of the traced functions
 * @param error null if the statement ran
 */
record Outcome(List<String> columns, List<String> rows, Multiset<String> calls, Throwable error) {
  /** Runs a statement. {@code target} gives the rows of the table that DML changes. */
  static Outcome of(Sql sql, Callable<PreparedStatement> prepare, Callable<List<String>> target) {
    List<String> columns = new ArrayList<>();
    List<String> rows = new ArrayList<>();
    try (PreparedStatement statement = prepare.call()) {
      if (sql.isQuery()) {
        ResultSet result = statement.executeQuery();
        describe(result.getMetaData(), columns);
        rows.addAll(Queries.rows(result));
      } else {
        rows.add(statement.executeUpdate() + " changed");
        rows.addAll(target.call());
      }
      return new Outcome(columns, rows.stream().sorted().toList(), Traced.take(), null);
    } catch (Exception | AssertionError | LinkageError | StackOverflowError e) {
      return new Outcome(columns, List.of(), Traced.take(), e);
    }
  }

  private static void describe(ResultSetMetaData row, List<String> columns) throws SQLException {
    for (int i = 1; i <= row.getColumnCount(); i++) {
      boolean notNull = row.isNullable(i) == ResultSetMetaData.columnNoNulls;
      columns.add(
          row.getColumnLabel(i) + " " + row.getColumnTypeName(i) + (notNull ? " NOT NULL" : ""));
    }
  }

  boolean ran() {
    return error == null;
  }

  boolean hasRowsOf(Outcome other) {
    return ran() && other.ran() && rows.equals(other.rows);
  }

  boolean hasErrorOf(Outcome other) {
    return !ran() && !other.ran() && cause().toString().equals(other.cause().toString());
  }

  /** Calcite keeps an error in writing code as a suppressed one. */
  private Throwable cause() {
    Throwable root = Throwables.getRootCause(error);
    return root.getSuppressed().length > 0 ? root.getSuppressed()[0] : root;
  }

  boolean failedWith(Class<? extends Throwable> cause) {
    return !ran() && Throwables.getCausalChain(error).stream().anyMatch(cause::isInstance);
  }

  @Override
  public String toString() {
    if (ran()) {
      return columns + " " + String.join(" | ", rows);
    }
    Throwable cause = cause();
    StackTraceElement[] stack = cause.getStackTrace();
    return cause.toString().lines().findFirst().orElseThrow()
        + (stack.length > 0 ? " at " + stack[0] : "");
  }
}
