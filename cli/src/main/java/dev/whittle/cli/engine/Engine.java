package dev.whittle.cli.engine;

import static java.util.Objects.requireNonNull;

import dev.whittle.cli.script.BadInput;
import dev.whittle.cli.script.Problem;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.tools.Program;
import org.apache.calcite.util.Holder;
import org.jspecify.annotations.Nullable;

/**
 * One of the two drivers.
 *
 * @param extraRules run before {@code program}
 * @param program what the driver runs when it is left to itself
 */
public record Engine(String name, Connection connection, ExtraRules extraRules, Program program) {
  /** Returns the plan of a query before any rule, with its structs whole. */
  public RelNode convert(String sql) {
    Holder<@Nullable RelNode> converted = Holder.empty();
    try (Hook.Closeable hook = Hook.CONVERTED.addThread((Consumer<RelNode>) converted::set)) {
      connection.prepareStatement("EXPLAIN PLAN WITHOUT IMPLEMENTATION FOR\n" + sql).close();
    } catch (SQLException e) {
      Problem problem = Problem.of(e);
      int line = Math.max(problem.line() - 1, 0);
      throw new BadInput(new SqlParserPos(line, problem.column()), problem.message());
    }
    return requireNonNull(converted.get());
  }

  public Prepared prepare(String sql) throws SQLException {
    return prepare(sql, plan -> plan);
  }

  /** Prepares a query, and passes the finished plan through {@code last} before it is compiled. */
  public Prepared prepare(String sql, UnaryOperator<RelNode> last) throws SQLException {
    // Before a program runs, Calcite trims and merges. The extra rules get the plan as written.
    Map<RelOptCluster, RelNode> written = new HashMap<>();
    Consumer<RelNode> remember = rel -> written.put(rel.getCluster(), rel);
    Program whole =
        (planner, rel, required, materializations, lattices) -> {
          RelNode start =
              extraRules.isEmpty()
                  ? rel
                  : extraRules.apply(written.getOrDefault(rel.getCluster(), rel));
          return last.apply(program.run(planner, start, required, materializations, lattices));
        };
    Consumer<Holder<Program>> install = holder -> holder.set(whole);
    try (Hook.Closeable converted = Hook.CONVERTED.addThread(remember);
        Hook.Closeable planned = Hook.PROGRAM.addThread(install)) {
      return Prepared.of(sql, connection);
    }
  }
}
