package dev.whittle.plantests;

import dev.whittle.explain.PlanDiff;
import dev.whittle.explain.PlanNode;
import dev.whittle.plantests.Bullets.Decline;
import dev.whittle.plantests.Bullets.Name;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.util.Util;

/** Runs one case, and checks everything that an update must not be able to approve. */
final class CaseRun {

  private final GoldenCase golden;
  private final Bullets bullets;
  private final Host host;
  private final Optimizer optimizer;

  CaseRun(GoldenCase golden, Host host, Optimizer optimizer) {
    this.golden = golden;
    this.bullets = golden.bullets();
    this.host = host;
    this.optimizer = optimizer;
  }

  /** Returns what the rules did to the plan. */
  PlanDiff run() throws Exception {
    try (Connection connection = host.connect()) {
      RelNode before = before(connection);
      PlanNode printed = bullets.describe(before);
      Trace trace = new Trace();
      RelNode after = optimize(before, trace);
      PlanDiff diff = PlanDiff.between(printed, bullets.describe(after));
      bullets.fires.forEach(rule -> checkFired(rule, trace, diff));
      bullets.declines.forEach(decline -> checkDeclined(decline, trace, diff));
      checkRowType(before, after);
      if (bullets.convention == null
          && bullets.matchLimit == null
          && !bullets.unchecked.contains("second run")) {
        checkSettled(after);
      }
      // A planner runs once, so each plan that runs is made afresh.
      RowCheck.Plans plans =
          new RowCheck.Plans(
              before,
              after,
              () -> before(connection),
              () -> optimize(before(connection), new Trace()));
      new RowCheck(golden, host, plans, diff).check();
      return diff;
    }
  }

  private RelNode before(Connection connection) throws SQLException {
    return optimizer.prepare(golden, host.plan(connection, golden));
  }

  private RelNode optimize(RelNode plan, Trace trace) {
    try {
      return optimizer.optimize(golden, plan, trace);
    } catch (GoldenFailure e) {
      throw e;
    } catch (Exception | AssertionError e) {
      throw golden.place().fail("the rules failed", e);
    }
  }

  private void checkFired(Name name, Trace trace, PlanDiff diff) {
    String rule = optimizer.findRunning(golden, name).toString();
    if (!trace.hasFired(rule)) {
      Set<String> reasons = trace.reasons(rule);
      String why = reasons.isEmpty() ? "" : ": " + String.join("; ", reasons);
      throw name.place().fail(rule + " did not fire" + why + "\n" + diff);
    }
  }

  private void checkDeclined(Decline decline, Trace trace, PlanDiff diff) {
    Place place = decline.rule().place();
    String rule = optimizer.findRunning(golden, decline.rule()).toString();
    // A rule may take one thing and leave another; then only a reason tells that it declined.
    boolean mayFire = !decline.reason().isEmpty() && bullets.expectsToFire(decline.rule().text());
    if (trace.hasFired(rule) && !mayFire) {
      throw place.fail(rule + " fired\n" + diff);
    }
    Set<String> reasons = trace.reasons(rule);
    if (!decline.reason().isEmpty()
        && reasons.stream().noneMatch(reason -> reason.contains(decline.reason()))) {
      String said = reasons.isEmpty() ? "it gave no reason" : "it said: " + reasons;
      throw place.fail(rule + " did not say \"" + decline.reason() + "\"; " + said);
    }
  }

  private void checkRowType(RelNode before, RelNode after) {
    String expected = checkedPart(before.getRowType());
    String actual = checkedPart(after.getRowType());
    if (!expected.equals(actual)) {
      throw golden.place().fail("the row type changed\nfrom " + expected + "\n  to " + actual);
    }
  }

  private void checkSettled(RelNode after) {
    PlanDiff again =
        PlanDiff.between(bullets.describe(after), bullets.describe(optimize(after, new Trace())));
    if (again.hasChanges()) {
      throw golden.place().fail("a second run changed the plan again\n" + again);
    }
  }

  private String checkedPart(RelDataType row) {
    String type =
        bullets.unchecked.contains("names")
            ? Util.transform(row.getFieldList(), field -> field.getType().getFullTypeString())
                .toString()
            : row.getFullTypeString();
    return bullets.unchecked.contains("nullability") ? type.replace(" NOT NULL", "") : type;
  }
}
