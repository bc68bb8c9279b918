package dev.whittle.cli.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.whittle.enumerable.jdbc.CompiledResult;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.runtime.Hook;
import org.jspecify.annotations.Nullable;

/**
 * A query that is ready to run.
 *
 * @param root the plan that will run; null for EXPLAIN, which has none
 */
public record Prepared(PreparedStatement statement, @Nullable RelRoot root)
    implements AutoCloseable {
  private static final Pattern SHORTCUT = Pattern.compile("(?i)(SELECT|VALUES) 1( FROM DUAL)?");

  public static Prepared of(String sql, Connection connection) throws SQLException {
    List<RelRoot> roots = new ArrayList<>();
    Consumer<RelRoot> collect =
        root ->
            roots.add(
                root.rel instanceof CompiledResult result ? root.withRel(result.getInput()) : root);
    try (Hook.Closeable hook = Hook.PLAN_BEFORE_IMPLEMENTATION.addThread(collect)) {
      // Calcite answers exactly "VALUES 1" and the like without a plan; a space prevents that.
      PreparedStatement statement =
          connection.prepareStatement(SHORTCUT.matcher(sql).matches() ? sql + " " : sql);
      // Materializations are planned first.
      return new Prepared(statement, Iterables.getLast(roots, null));
    }
  }

  /** Returns the plan of a statement that is not EXPLAIN. */
  public RelRoot plan() {
    return requireNonNull(root);
  }

  /** Runs the query to its end, and reads no value. */
  public void drain() throws SQLException {
    try (ResultSet rows = statement.executeQuery()) {
      while (rows.next()) {
        // Only the plan's work is of interest.
      }
    }
  }

  public Cells execute() throws SQLException {
    return new Cells(
        statement.executeQuery(), root == null ? List.of() : root.validatedRowType.getFieldList());
  }

  @Override
  public void close() throws SQLException {
    statement.close();
  }
}
