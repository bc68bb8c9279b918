package dev.whittle.plantests;

import dev.whittle.explain.PlanDiff;
import dev.whittle.explain.PlanNode;
import dev.whittle.plantests.Bullets.Calls;
import dev.whittle.plantests.Bullets.Decline;
import dev.whittle.plantests.Bullets.Name;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.schema.FilterableTable;
import org.apache.calcite.schema.ProjectableFilterableTable;
import org.apache.calcite.schema.QueryableTable;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.Table;
import org.apache.calcite.schema.TranslatableTable;
import org.jspecify.annotations.Nullable;

/** Runs one case, and checks everything that an update must not be able to approve. */
final class CaseRun {
  private static final List<Class<?>> TABLES_WITH_DATA =
      List.of(
          ScannableTable.class,
          FilterableTable.class,
          ProjectableFilterableTable.class,
          QueryableTable.class,
          TranslatableTable.class);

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
      PlanNode printed = PlanNode.of(before);
      Trace trace = new Trace();
      RelNode after = optimize(before, trace);
      PlanDiff diff = PlanDiff.between(printed, PlanNode.of(after));
      bullets.fires.forEach(rule -> checkFired(rule, trace, diff));
      bullets.declines.forEach(decline -> checkDeclined(decline, trace, diff));
      checkRowType(before, after);
      checkSettled(after);
      if (RelOptUtil.findAllTables(before).stream().allMatch(CaseRun::hasData)) {
        // A planner runs once, so each plan that runs is made afresh.
        Outcome expected = execute(before(connection));
        Outcome actual = execute(optimize(before(connection), new Trace()));
        checkRows(before, expected, actual, diff);
        checkCalls(expected, actual);
      } else if (!bullets.calls.isEmpty()) {
        throw bullets.calls.get(0).place().fail("cannot count calls: a table has no data");
      }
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
    String expected = before.getRowType().getFullTypeString();
    String actual = after.getRowType().getFullTypeString();
    if (!expected.equals(actual)) {
      throw golden.place().fail("the row type changed\nfrom " + expected + "\n  to " + actual);
    }
  }

  private void checkSettled(RelNode after) {
    PlanDiff again =
        PlanDiff.between(PlanNode.of(after), PlanNode.of(optimize(after, new Trace())));
    if (again.hasChanges()) {
      throw golden.place().fail("a second run changed the plan again\n" + again);
    }
  }

  private static boolean hasData(RelOptTable table) {
    Table implementation = table.unwrap(Table.class);
    return TABLES_WITH_DATA.stream().anyMatch(kind -> kind.isInstance(implementation));
  }

  private Outcome execute(RelNode plan) throws Exception {
    host.resetCalls.run();
    Rows rows = new Rows(List.of());
    Throwable error = null;
    try (Connection runner = host.connectToRun()) {
      rows = Rows.run(runner, plan);
    } catch (SQLException | RuntimeException | ExceptionInInitializerError e) {
      // Generated code computes its constants in a static initializer.
      error = e;
    }
    return new Outcome(rows, error, bullets.calls.stream().map(this::count).toList());
  }

  private int count(Calls calls) {
    ToIntFunction<String> counter = host.countCalls;
    if (counter == null) {
      throw calls.place().fail("cannot count calls: the test does not call Goldens.calls");
    }
    return counter.applyAsInt(calls.function());
  }

  private void checkRows(RelNode before, Outcome expected, Outcome actual, PlanDiff diff) {
    Place place = golden.place();
    if (expected.error() == null && actual.error() != null) {
      throw place.fail("the plan runs before the rules and fails after", actual.error());
    }
    if (bullets.rowsUnchecked) {
      return;
    }
    if (expected.error() != null) {
      throw place.fail(
          "without \"- rows: unchecked, WHY\", the plan must run before the rules, but it fails",
          expected.error());
    }
    Rows lost = expected.rows().except(actual.rows());
    Rows gained = actual.rows().except(expected.rows());
    if (!lost.rows().isEmpty() || !gained.rows().isEmpty()) {
      throw place.fail("the rows changed\n  lost: " + lost + "\ngained: " + gained + "\n" + diff);
    }
    if (before instanceof Sort sort) {
      // Rows with equal keys may come in any order.
      List<Integer> keys = sort.getCollation().getKeys();
      if (!expected.rows().project(keys).equals(actual.rows().project(keys))) {
        throw place.fail("the order of the rows changed\n" + diff);
      }
    }
  }

  private void checkCalls(Outcome expected, Outcome actual) {
    for (int i = 0; i < bullets.calls.size(); i++) {
      Calls calls = bullets.calls.get(i);
      int before = expected.calls().get(i);
      int after = actual.calls().get(i);
      if (before != calls.before() || after != calls.after()) {
        throw calls.place().fail("measured " + calls.function() + " " + before + " -> " + after);
      }
    }
  }

  /** What running a plan gave, with a count for each {@code calls:} bullet. */
  private record Outcome(Rows rows, @Nullable Throwable error, List<Integer> calls) {}
}
