package dev.whittle.plantests;

import static java.util.Objects.requireNonNull;

import dev.whittle.explain.PlanDiff;
import dev.whittle.plantests.Bullets.Calls;
import dev.whittle.plantests.Comparison.Finding;
import dev.whittle.plantests.Runner.Outcome;
import java.sql.Connection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.schema.FilterableTable;
import org.apache.calcite.schema.ProjectableFilterableTable;
import org.apache.calcite.schema.QueryableTable;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.Table;
import org.apache.calcite.schema.TranslatableTable;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;
import org.jspecify.annotations.Nullable;

/**
 * Compares the rows and the calls of a case's two plans, on generated data and on the tables' own.
 */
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

  /** How many values a parameter, a clock or a random number takes. */
  private static final int CHOICES = 3;

  private static final String UNLESS = "without \"- rows: unchecked, WHY\", ";

  private final Bullets bullets;
  private final Place place;
  private final Host host;
  private final PlanDiff diff;
  private final Plans plans;

  /** The two plans, and the makers of fresh ones. */
  record Plans(
      RelNode before, RelNode after, Callable<RelNode> newBefore, Callable<RelNode> newAfter) {}

  RowCheck(GoldenCase golden, Host host, Plans plans, PlanDiff diff) {
    this.bullets = golden.bullets();
    this.place = golden.place();
    this.host = host;
    this.plans = plans;
    this.diff = diff;
  }

  void check() throws Exception {
    boolean hasData =
        Rewrites.scans(plans.before).stream().allMatch(scan -> hasData(scan.getTable()));
    if (!hasData && !bullets.calls.isEmpty()) {
      throw bullets.calls.get(0).place().fail("cannot count calls: a table has no data");
    }
    if (!hasData && !host.generatesRows && !bullets.rowsUnchecked) {
      throw place.fail(UNLESS + "each table must have data, or the kit must generate it");
    }
    try (Connection connection = host.connectToRun()) {
      Runner runner =
          new Runner(host, connection, host.frontEnd != null || bullets.convention != null);
      boolean hasSeenRows =
          !bullets.rowsUnchecked && host.generatesRows && checkOnGeneratedRows(runner, hasData);
      hasSeenRows |= hasData && checkOnOwnRows(runner);
      if (!hasSeenRows && !bullets.rowsUnchecked) {
        throw place.fail(
            UNLESS + "the query must give a row on some data, or the case proves nothing");
      }
    }
  }

  private boolean hasData(RelOptTable table) {
    Table implementation = table.unwrap(Table.class);
    return !host.isMock.test(table)
        && TABLES_WITH_DATA.stream().anyMatch(kind -> kind.isInstance(implementation));
  }

  /**
   * Returns whether the scans only read, before and after, so that other rows can take their place.
   */
  private boolean arePlainScans() {
    Set<String> written =
        Rewrites.scans(plans.before).stream().map(RelNode::getDigest).collect(Collectors.toSet());
    return Rewrites.scans(plans.after).stream().allMatch(scan -> written.contains(scan.getDigest()))
        && Rewrites.scans(plans.before).stream()
            .allMatch(scan -> scan.getRowType().equals(scan.getTable().getRowType()));
  }

  private boolean checkOnGeneratedRows(Runner runner, boolean hasData) throws Exception {
    boolean isPinned = !Rewrites.pin(plans.before, 0, any -> true).deepEquals(plans.before);
    int choices = isPinned ? CHOICES : 1;
    boolean hasSeenRows = false;
    for (int choice = 0; choice < choices; choice++) {
      int chosen = choice;
      UnaryOperator<RelNode> pin = plan -> Rewrites.pin(plan, chosen, any -> true);
      GeneratedRows data =
          new GeneratedRows(pin.apply(plans.before), table -> !hasData(table) || arePlainScans());
      Comparison both = compare(plan -> data.readBy(pin.apply(plan)), runner);
      // The tables have no rows yet, so what fails now is the plan and not a value.
      Throwable error = data.isEmpty() ? null : both.before.call().error();
      if (data.isEmpty() || (error != null && hasData)) {
        return false;
      }
      if (error != null) {
        throw cannotRun(error);
      }
      Callable<@Nullable Finding> difference =
          () -> both.difference(() -> data.reversed(both.before));
      for (int seed = 0;
          seed < (host.executor == null ? DATA_SETS : DATA_SETS_IN_HOST) / choices;
          seed++) {
        data.fill(seed);
        if (difference.call() != null) {
          data.shrinkWhile(() -> difference.call() != null);
          String values =
              isPinned
                  ? "-- with these values for what is not fixed:\n"
                      + bullets
                          .describe(pin.apply(plans.before))
                          .toString()
                          .replaceAll("(?m)^", "--   ")
                  : "";
          throw fail(requireNonNull(difference.call()), " on these rows:\n" + data + "\n" + values);
        }
      }
      hasSeenRows |= both.hasSeenRows;
    }
    return hasSeenRows;
  }

  /** A user's function stays as it is here, so that its calls can be counted. */
  private boolean checkOnOwnRows(Runner runner) throws Exception {
    Comparison both =
        compare(
            plan ->
                Rewrites.pin(plan, 0, function -> !(function instanceof SqlUserDefinedFunction)),
            runner);
    Outcome expected = both.before.call();
    List<Integer> before = counts();
    if (expected.error() != null && !bullets.rowsUnchecked) {
      throw cannotRun(expected.error());
    }
    Finding finding = both.difference(both.before);
    if (finding != null && (finding.error() != null || !bullets.rowsUnchecked)) {
      throw fail(finding, " on the tables' own rows:\n");
    }
    both.after.call();
    List<Integer> after = counts();
    for (int i = 0; i < bullets.calls.size(); i++) {
      Calls calls = bullets.calls.get(i);
      if (before.get(i) != calls.before() || after.get(i) != calls.after()) {
        throw calls
            .place()
            .fail("measured " + calls.function() + " " + before.get(i) + " -> " + after.get(i));
      }
    }
    return both.hasSeenRows;
  }

  private Comparison compare(UnaryOperator<RelNode> change, Runner runner) {
    return new Comparison(
        plans.before,
        () -> change.apply(plans.newBefore.call()),
        () -> change.apply(plans.newAfter.call()),
        runner);
  }

  private GoldenFailure fail(Finding finding, String data) {
    String message = finding.what() + data + finding.results() + "\n" + diff;
    return finding.error() == null
        ? place.fail(message)
        : place.fail(message + "It fails with", finding.error());
  }

  private GoldenFailure cannotRun(Throwable error) {
    return place.fail(UNLESS + "the plan must run before the rules, but it fails", error);
  }

  private List<Integer> counts() {
    ToIntFunction<String> counter = host.countCalls;
    if (counter == null && !bullets.calls.isEmpty()) {
      throw bullets
          .calls
          .get(0)
          .place()
          .fail("cannot count calls: the test does not call Goldens.calls");
    }
    return bullets.calls.stream()
        .map(calls -> requireNonNull(counter).applyAsInt(calls.function()))
        .toList();
  }
}
