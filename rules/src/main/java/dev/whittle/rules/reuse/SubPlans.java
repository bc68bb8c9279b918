package dev.whittle.rules.reuse;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import dev.whittle.rex.CallSite;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.Mutation;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.Stability;
import dev.whittle.rules.walk.Plans;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Sample;
import org.apache.calcite.rel.core.TableModify;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.schema.TransientTable;
import org.apache.calcite.sql.SqlOperator;
import org.apiguardian.api.API;

/** What can be said of a sub-plan that is to be computed once and read again. */
@API(status = API.Status.INTERNAL)
public final class SubPlans {
  private SubPlans() {}

  /** Returns the non-deterministic calls of one operator. */
  private static List<SqlOperator> volatileCalls(RelNode rel) {
    return Plans.calls(rel).stream()
        .map(RexCall::getOperator)
        .filter(operator -> Stability.of(operator) == Stability.VOLATILE)
        .toList();
  }

  /** Returns whether a plan may give other rows each time that it runs. */
  public static boolean isNonDeterministic(RelNode plan) {
    return Plans.containsAnywhere(
        plan,
        rel ->
            !volatileCalls(rel).isEmpty()
                || (rel instanceof Sample sample
                    && !sample.getSamplingParameters().isRepeatable()));
  }

  /** Returns whether a plan has a call that is {@link Stability#PER_ROW}. */
  public static boolean makesValuePerRow(RelNode plan) {
    return Plans.containsAnywhere(
        plan,
        rel ->
            Plans.calls(rel).stream()
                .filter(call -> Stability.onConstants(call.getOperator()) == Stability.PER_ROW)
                .anyMatch(
                    rel instanceof Calc calc
                        ? calc.getProgram()::isConstant
                        : RexUtil::isConstant));
  }

  /** Returns whether a row of a plan may hold an object that a later row overwrites. */
  public static boolean mayLendObjects(RelNode plan, ReusePolicy policy) {
    return plan.getRowType().getFieldList().stream()
            .anyMatch(field -> Mutation.isMutable(field.getType()))
        && Plans.contains(
            plan,
            rel ->
                Layer.isLayer(rel)
                    && Layer.read(new ExprGraph(), rel).projects().stream()
                        .anyMatch(policy::isBorrowed));
  }

  /**
   * Returns whether a sub-plan's rows depend on where it stands: on an outer row, or on the round
   * of a recursion.
   */
  public static boolean dependsOnPlace(RelNode plan) {
    return !RelOptUtil.getVariablesUsed(plan).isEmpty()
        || Plans.containsAnywhere(
            plan,
            rel ->
                rel instanceof TableModify
                    || (rel instanceof TableScan scan
                        && scan.getTable().unwrap(TransientTable.class) != null));
  }

  /**
   * Puts a {@link SharedPlan} above each operator with a non-deterministic call, if a WITH or a
   * grouping set has copied it, or if removing sub-queries might. Each written call must be a
   * {@link CallSite} of its own. A second run changes nothing.
   */
  public static RelNode pinNonDeterministic(RelNode plan) {
    List<RelNode> all = Plans.all(plan);
    List<SqlOperator> sites =
        all.stream().flatMap(rel -> volatileCalls(rel).stream().distinct()).toList();
    boolean mayBeCopied =
        Set.copyOf(sites).size() < sites.size()
            || all.stream()
                .anyMatch(
                    rel ->
                        rel instanceof Correlate
                            || !rel.getVariablesSet().isEmpty()
                            || RexUtil.SubQueryFinder.find(Plans.expressions(rel)) != null);
    if (sites.isEmpty() || !mayBeCopied || all.stream().anyMatch(SharedPlan.class::isInstance)) {
      return plan;
    }
    Map<List<Object>, String> keys = new HashMap<>();
    return Plans.everywhere(
        plan,
        rel -> {
          List<SqlOperator> own = volatileCalls(rel);
          return own.isEmpty()
                  || !own.stream().allMatch(CallSite.class::isInstance)
                  || dependsOnPlace(rel)
              ? rel
              : new SharedPlan(
                  rel.getTraitSet().simplify(),
                  rel,
                  keys.computeIfAbsent(List.of(own, text(rel)), key -> "once" + (keys.size() + 1)));
        });
  }

  /** Each use of a WITH table has variables of its own. */
  private static String text(RelNode rel) {
    Map<String, String> variables = new HashMap<>();
    return Pattern.compile("(?<=\\$cor)\\d+")
        .matcher(RelOptUtil.toString(rel))
        .replaceAll(
            number ->
                variables.computeIfAbsent(number.group(), key -> String.valueOf(variables.size())));
  }

  /** Takes out each {@link SharedPlan} that stands at one place only. */
  public static RelNode unpinSingles(RelNode plan) {
    Multiset<String> keys = HashMultiset.create();
    Iterables.filter(Plans.all(plan), SharedPlan.class).forEach(place -> keys.add(place.key()));
    return keys.isEmpty()
        ? plan
        : Plans.bottomUp(
            plan,
            rel ->
                rel instanceof SharedPlan shared && keys.count(shared.key()) < 2
                    ? shared.getInput()
                    : rel);
  }
}
