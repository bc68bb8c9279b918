package dev.whittle.cli;

import dev.whittle.explain.PlanDiff;
import dev.whittle.explain.PlanNode;
import dev.whittle.rules.decision.Decision;
import dev.whittle.rules.decision.Decisions;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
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
    try (Prepared query = Prepared.of(statement.sql(), connection)) {
      RelRoot root = query.root();
      if (root == null) {
        throw new BadInput("this statement has no plan; write the query without EXPLAIN");
      }
      return PlanNode.of(root.rel);
    }
  }
}
