package dev.whittle.cli.analyze;

import dev.whittle.cli.engine.Engine;
import dev.whittle.cli.engine.Prepared;
import dev.whittle.cli.engine.Rules;
import dev.whittle.cli.report.Explanation;
import dev.whittle.cli.report.Explanation.Plans;
import dev.whittle.cli.schema.Database;
import dev.whittle.cli.script.Problem;
import dev.whittle.cli.script.Statement;
import dev.whittle.enumerable.barrier.Barriers;
import dev.whittle.explain.PlanNode;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

/** Plans a query with and without the rules. The query does not run. */
public record Explainer(
    Database database, Function<RelNode, PlanNode> printer, boolean keepsSteps) {
  /** Compares the plans that the two drivers would run. */
  public Explanation physical(Statement statement) throws SQLException {
    Engine stock = database.stockEngine();
    Engine whittle = database.whittleEngine();
    Journal journal = new Journal(whittle.extraRules(), printer, keepsSteps);
    PlanNode after;
    try (journal;
        Prepared query = whittle.prepare(statement.sql())) {
      after = printer.apply(query.plan().rel);
    }
    // Stock Calcite may find a plan and then fail to compile it. That plan is still worth showing.
    List<PlanNode> found = new ArrayList<>(List.of(after));
    String stockError = null;
    try {
      stock
          .prepare(
              statement.sql(),
              plan -> {
                found.set(0, printer.apply(plan));
                return plan;
              })
          .close();
    } catch (Exception | AssertionError | LinkageError | StackOverflowError e) {
      stockError = Problem.of(e).message();
    }
    Plans plans = new Plans(stock.name(), found.get(0), whittle.name(), after);
    return explanation(statement, plans, stockError, journal);
  }

  /** Compares the query as it is written with what the logical rules make of it. */
  public Explanation logical(Statement statement) {
    RelNode written;
    String stockError = null;
    try {
      written = database.stockEngine().convert(statement.sql());
    } catch (RuntimeException | AssertionError e) {
      written = Barriers.remove(database.whittleEngine().convert(statement.sql()));
      stockError = Problem.of(e).message();
    }
    PlanNode before = printer.apply(written);
    Rules rules = database.rules();
    try (Journal journal = new Journal(rules.extra(), printer, keepsSteps)) {
      PlanNode after = printer.apply(rules.optimizeLogically(written));
      Plans plans = new Plans("as written", before, "after the rules", after);
      return explanation(statement, plans, stockError, journal);
    }
  }

  private static Explanation explanation(
      Statement statement, Plans plans, @Nullable String stockError, Journal journal) {
    return new Explanation(
        statement.source(), plans, stockError, journal.notes(), journal.steps(), null);
  }
}
