package dev.whittle.plantests;

import static java.util.Objects.requireNonNull;

import dev.whittle.explain.PlanDiff;
import dev.whittle.plantests.Bullets.Calls;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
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
import org.apache.calcite.tools.RelRunner;
import org.apache.calcite.util.Holder;
import org.jspecify.annotations.Nullable;

/** Runs the plan before the rules and the plan after them, and compares their rows and calls. */
final class RowCheck {
  private static final List<Class<?>> TABLES_WITH_DATA =
      List.of(
          ScannableTable.class,
          FilterableTable.class,
          ProjectableFilterableTable.class,
          QueryableTable.class,
          TranslatableTable.class);

  /** A prepared plan runs in microseconds, and a host's own engine must plan each time. */
  private static final int DATA_SETS = 300;

  private static final int DATA_SETS_IN_HOST = 30;

  private final Bullets bullets;
  private final Place place;
  private final Host host;
  private final RelNode before;
  private final PlanDiff diff;

  RowCheck(GoldenCase golden, Host host, RelNode before, PlanDiff diff) {
    this.bullets = golden.bullets();
    this.place = golden.place();
    this.host = host;
    this.before = before;
    this.diff = diff;
  }

  void check(Callable<RelNode> planBefore, Callable<RelNode> planAfter) throws Exception {
    boolean hasData = RelOptUtil.findAllTables(before).stream().allMatch(this::hasData);
    if (!hasData && !bullets.calls.isEmpty()) {
      throw bullets.calls.get(0).place().fail("cannot count calls: a table has no data");
    }
    GeneratedRows generated = new GeneratedRows(before, this::hasData);
    if (!hasData && (!host.generatesRows || bullets.rowsUnchecked)) {
      return;
    }
    try (Connection runner = host.connectToRun()) {
      Callable<Rows> expected =
          runnable(() -> hasData ? planBefore.call() : generated.readBy(planBefore.call()), runner);
      Callable<Rows> actual =
          runnable(() -> hasData ? planAfter.call() : generated.readBy(planAfter.call()), runner);
      if (hasData) {
        checkOnData(execute(expected), execute(actual));
      } else {
        checkOnGeneratedRows(generated, expected, actual);
      }
    }
  }

  private Callable<Rows> runnable(Callable<RelNode> plan, Connection runner) {
    Function<RelNode, List<Object[]>> executor = host.executor;
    if (executor != null) {
      return () -> Rows.of(executor.apply(plan.call()));
    }
    Holder<@Nullable PreparedStatement> prepared = Holder.empty();
    return () -> {
      if (prepared.get() == null) {
        RelNode rel = plan.call();
        if (host.frontEnd != null || bullets.convention != null) {
          RelOptUtil.registerDefaultRules(rel.getCluster().getPlanner(), false, false);
        }
        prepared.set(runner.unwrap(RelRunner.class).prepareStatement(rel));
      }
      return Rows.run(requireNonNull(prepared.get()));
    };
  }

  private boolean hasData(RelOptTable table) {
    Table implementation = table.unwrap(Table.class);
    return !host.isMock.test(table)
        && TABLES_WITH_DATA.stream().anyMatch(kind -> kind.isInstance(implementation));
  }

  private Outcome execute(Callable<Rows> plan) throws Exception {
    host.resetCalls.run();
    Rows rows = new Rows(List.of());
    Throwable error = null;
    try {
      rows = plan.call();
    } catch (SQLException | RuntimeException | ExceptionInInitializerError e) {
      // Generated code computes its constants in a static initializer.
      error = e;
    }
    return new Outcome(rows, error, bullets.calls.stream().map(this::count).toList());
  }

  private void checkOnData(Outcome expected, Outcome actual) {
    if (expected.error() != null && !bullets.rowsUnchecked) {
      throw cannotRun(expected.error());
    }
    GoldenFailure failure = difference(expected, actual, "");
    if (failure != null) {
      throw failure;
    }
    checkCalls(expected, actual);
  }

  private GoldenFailure cannotRun(Throwable error) {
    return place.fail(
        "without \"- rows: unchecked, WHY\", the plan must run before the rules, but it fails",
        error);
  }

  private void checkOnGeneratedRows(
      GeneratedRows generated, Callable<Rows> expected, Callable<Rows> actual) throws Exception {
    Callable<@Nullable GoldenFailure> compare =
        () -> difference(execute(expected), execute(actual), " on " + generated);
    // The first set has no rows, so what fails there is the plan and not a value.
    Throwable error = execute(expected).error();
    if (error != null) {
      throw cannotRun(error);
    }
    for (int seed = 0; seed < (host.executor == null ? DATA_SETS : DATA_SETS_IN_HOST); seed++) {
      generated.fill(seed);
      if (compare.call() != null) {
        generated.shrinkWhile(() -> compare.call() != null);
        throw requireNonNull(compare.call());
      }
    }
  }

  private @Nullable GoldenFailure difference(Outcome expected, Outcome actual, String data) {
    if (expected.error() == null && actual.error() != null) {
      return place.fail("the plan runs before the rules and fails after" + data, actual.error());
    }
    if (bullets.rowsUnchecked || expected.error() != null) {
      return null;
    }
    Rows lost = expected.rows().except(actual.rows());
    Rows gained = actual.rows().except(expected.rows());
    if (!lost.rows().isEmpty() || !gained.rows().isEmpty()) {
      return place.fail(
          "the rows changed" + data + "\n  lost: " + lost + "\ngained: " + gained + "\n" + diff);
    }
    // Rows with equal keys may come in any order.
    List<Integer> keys = before instanceof Sort sort ? sort.getCollation().getKeys() : List.of();
    return expected.rows().project(keys).equals(actual.rows().project(keys))
        ? null
        : place.fail("the order of the rows changed" + data + "\n" + diff);
  }

  private int count(Calls calls) {
    ToIntFunction<String> counter = host.countCalls;
    if (counter == null) {
      throw calls.place().fail("cannot count calls: the test does not call Goldens.calls");
    }
    return counter.applyAsInt(calls.function());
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
