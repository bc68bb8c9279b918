package dev.whittle.cli;

import dev.whittle.explain.PlanDiff;
import dev.whittle.explain.PlanNode;
import dev.whittle.rules.decision.Decision;
import dev.whittle.rules.decision.Decisions;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.runtime.Hook;

/**
 * The plans that the two drivers would run for one statement.
 *
 * @param notes what the rules decided, in words
 */
record Comparison(PlanNode stock, PlanNode whittle, List<String> notes) {
  /** Prepares the statement on both sides. It does not run. */
  static Comparison of(Statement statement, Database database) throws SQLException {
    Set<String> notes = new LinkedHashSet<>();
    PlanNode whittle;
    try (Hook.Closeable listener = Decisions.listen(decision -> notes.add(describe(decision)))) {
      whittle = plan(statement, database.whittle());
    }
    PlanNode stock = whittle;
    try {
      stock = plan(statement, database.stock());
      if (stock.equals(whittle)) {
        notes.add("The plan is the same.");
      }
    } catch (Exception | AssertionError | LinkageError | StackOverflowError e) {
      notes.add("This is Whittle's plan. Stock Calcite fails: " + Problem.of(e).message());
    }
    return new Comparison(stock, whittle, List.copyOf(notes));
  }

  PlanDiff diff() {
    return PlanDiff.between(stock, whittle);
  }

  private static String describe(Decision decision) {
    return decision.rule() + (decision.fired() ? ": " : " declined: ") + decision.words();
  }

  private static PlanNode plan(Statement statement, Connection connection) throws SQLException {
    List<RelRoot> roots = new ArrayList<>();
    Consumer<RelRoot> collect = roots::add;
    try (Hook.Closeable hook = Hook.PLAN_BEFORE_IMPLEMENTATION.addThread(collect)) {
      // Calcite answers exactly "VALUES 1" and the like without a plan; the space prevents that.
      connection.prepareStatement(statement.sql() + " ").close();
    }
    if (roots.isEmpty()) {
      throw new BadInput("this statement has no plan; write the query without EXPLAIN");
    }
    // Materializations are planned first.
    return PlanNode.of(roots.get(roots.size() - 1).rel);
  }
}
