package dev.whittle.rules.volcano;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.whittle.rules.walk.Plans;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.calcite.plan.MulticastRelOptListener;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apiguardian.api.API;

/**
 * What lasts from now until a planner has chosen its plan. Rules and later runs keep none of it.
 */
@API(status = API.Status.INTERNAL)
public final class PlannerRun {
  private static final int FIRINGS = 128;
  private static final int FIRINGS_PER_OPERATOR = 4;

  private static final LoadingCache<RelOptPlanner, PlannerRun> RUNS =
      CacheBuilder.newBuilder().weakKeys().build(CacheLoader.from(PlannerRun::new));

  private final Multiset<RelOptRule> firings = HashMultiset.create();
  private int budget;

  /** The planner's listener holds these, as they must not keep the planner alive. */
  private final WeakReference<Deque<Runnable>> undo;

  private PlannerRun(RelOptPlanner planner) {
    Deque<Runnable> steps = new ArrayDeque<>();
    undo = new WeakReference<>(steps);
    planner.addListener(
        new MulticastRelOptListener() {
          @Override
          public void relChosen(RelChosenEvent event) {
            firings.clear();
            while (!steps.isEmpty()) {
              steps.pop().run();
            }
          }
        });
  }

  public static PlannerRun of(RelOptPlanner planner) {
    PlannerRun run = RUNS.getUnchecked(planner);
    if (run.firings.isEmpty() && planner.getRoot() != null) {
      run.budget =
          FIRINGS + FIRINGS_PER_OPERATOR * (int) Plans.operators(planner.getRoot()).count();
    }
    return run;
  }

  /**
   * Counts a firing, and returns whether to go ahead with it. Calcite's merge rules inline a column
   * whatever it costs, so a planner could alternate between one of them and one of ours for ever.
   */
  public boolean allows(RelOptRule rule) {
    return firings.add(rule, 1) < Math.max(budget, FIRINGS);
  }

  /** Has a change to the planner or its cluster taken back when the run ends. */
  public void atEnd(Runnable step) {
    requireNonNull(undo.get()).push(step);
  }
}
