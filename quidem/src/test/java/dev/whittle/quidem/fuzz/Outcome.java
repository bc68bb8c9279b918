package dev.whittle.quidem.fuzz;

import com.google.common.base.Throwables;
import com.google.common.collect.HashMultiset;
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
import java.util.stream.Stream;
import org.apache.calcite.runtime.CalciteContextException;

/**
 * What one engine made of a statement.
 *
 * @param columns the name, type and nullability of each column
 * @param rows sorted, unless the statement orders them; for DML, the count and then the table
 * @param folds the calls of the traced functions while the planner folded constants
 * @param calls their calls while the plan ran
 * @param error null if the statement ran
 */
record Outcome(
    List<String> columns,
    List<String> rows,
    Multiset<String> folds,
    Multiset<String> calls,
    Throwable error) {
  /** Runs a statement. {@code target} gives the rows of the table that DML changes. */
  static Outcome of(Sql sql, Callable<PreparedStatement> prepare, Callable<List<String>> target) {
    List<String> columns = new ArrayList<>();
    List<String> rows = new ArrayList<>();
    Multiset<String> folds = HashMultiset.create();
    try (PreparedStatement statement = prepare.call()) {
      folds.addAll(Traced.take());
      if (sql.isQuery()) {
        ResultSet result = statement.executeQuery();
        describe(result.getMetaData(), columns);
        rows.addAll(Queries.rows(result));
      } else {
        rows.add(statement.executeUpdate() + " changed");
        rows.addAll(target.call());
      }
      return new Outcome(
          columns,
          sql.isOrdered() ? rows : rows.stream().sorted().toList(),
          folds,
          Traced.take(),
          null);
    } catch (Exception | AssertionError | LinkageError | StackOverflowError e) {
      return new Outcome(columns, List.of(), folds, Traced.take(), e);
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

  /** Returns the calls that ran more often here than in any of the others. */
  List<String> callsBeyond(Outcome... others) {
    return calls.elementSet().stream()
        .filter(call -> Stream.of(others).allMatch(o -> calls.count(call) > o.calls.count(call)))
        .toList();
  }

  /** Calcite keeps an error in writing code as a suppressed one. */
  private Throwable cause() {
    Throwable root = Throwables.getRootCause(error);
    return root.getSuppressed().length > 0 ? root.getSuppressed()[0] : root;
  }

  /** Returns what two errors must have in common to be the same. */
  String kindOfError() {
    Throwable cause = cause();
    return cause.getClass().getSimpleName()
        + " "
        + String.valueOf(cause.getMessage())
            .replaceAll("(?s)Line \\d+, Column \\d+: ", "")
            .replaceAll("(?s)[^\\p{L} ].*", "");
  }

  /** Returns whether a function has refused its operands, as opposed to a fault of the engine. */
  boolean failedInFunction() {
    return !ran()
        && Stream.of(cause().getStackTrace())
            .anyMatch(frame -> frame.getClassName().equals(Traced.class.getName()));
  }

  boolean failedInCalcite() {
    return !failedInFunction() && !failedWith(CalciteContextException.class);
  }

  /**
   * Returns whether the error is raised while Calcite's converter, trimmer or one of its rules is
   * at work.
   */
  boolean failedInPlanner() {
    return Stream.of(cause().getStackTrace())
        .map(StackTraceElement::getClassName)
        .takeWhile(name -> !name.startsWith("dev.whittle"))
        .anyMatch(name -> name.matches("org.apache.calcite.(sql2rel|rel.rules).*"));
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
