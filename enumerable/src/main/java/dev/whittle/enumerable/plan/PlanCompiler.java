package dev.whittle.enumerable.plan;

import dev.whittle.enumerable.barrier.Barrier;
import dev.whittle.enumerable.codegen.IntegerSums;
import dev.whittle.enumerable.operator.CompiledAggregate;
import dev.whittle.enumerable.operator.CompiledCalc;
import dev.whittle.enumerable.operator.CompiledExpand;
import dev.whittle.enumerable.operator.CompiledSharedPlan;
import dev.whittle.enumerable.operator.CompiledSort;
import dev.whittle.enumerable.operator.PendingAggregate;
import dev.whittle.enumerable.runtime.HeldLimits;
import dev.whittle.enumerable.workaround.AsofJoins;
import dev.whittle.enumerable.workaround.DistinctWindows;
import dev.whittle.enumerable.workaround.EmptyTotals;
import dev.whittle.enumerable.workaround.NullWindowArguments;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.Mutation;
import dev.whittle.rex.Siblings;
import dev.whittle.rex.Stability;
import dev.whittle.rex.path.FieldPath;
import dev.whittle.rules.Phases;
import dev.whittle.rules.WhittleRules;
import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.decision.Passes;
import dev.whittle.rules.expand.Expand;
import dev.whittle.rules.program.Phase;
import dev.whittle.rules.program.RuleChoice;
import dev.whittle.rules.reuse.Layer;
import dev.whittle.rules.reuse.SharedPlan;
import dev.whittle.rules.reuse.SubPlans;
import dev.whittle.rules.walk.Plans;
import java.util.List;
import org.apache.calcite.adapter.enumerable.EnumerableAggregate;
import org.apache.calcite.adapter.enumerable.EnumerableCalc;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.adapter.enumerable.EnumerableFilter;
import org.apache.calcite.adapter.enumerable.EnumerableHashJoin;
import org.apache.calcite.adapter.enumerable.EnumerableProject;
import org.apache.calcite.adapter.enumerable.EnumerableSort;
import org.apache.calcite.adapter.enumerable.EnumerableValues;
import org.apache.calcite.adapter.enumerable.EnumerableWindow;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.BiRel;
import org.apache.calcite.rel.InvalidRelException;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.rex.RexProgramBuilder;
import org.apache.calcite.sql.SqlKind;

/**
 * Shares calls in the plan that Volcano chose, and puts compiled operators in it. Operators of
 * other conventions stay as they are.
 */
final class PlanCompiler {
  private final RuleChoice rules;
  private final boolean marks;

  private final HeldLimits limits;

  PlanCompiler(RuleChoice rules, HeldLimits limits) {
    this.limits = limits;
    this.rules = rules;
    this.marks = rules.isEnabled(WhittleRules.CALC_MARK);
  }

  /** Takes whether the caller relies on the order of the rows. */
  RelNode implement(RelNode plan, boolean needsOrder) {
    RelNode calcs =
        Plans.bottomUp(
            SubPlans.unpinSingles(plan), rel -> isCalc(rel) ? calc(rel) : Barrier.strip(rel));
    RelNode implemented =
        Plans.bottomUp(
            marks ? carry(orderTests(calcs)) : calcs, rel -> shareSteps(implementTop(rel)));
    if (report(implemented)) {
      // A compiled Calc derives its marks from its expressions, so there is no plan without them.
      Passes.fired(WhittleRules.CALC_MARK, implemented, implemented);
    }
    RelNode compiled =
        marks
            ? new JoinCompiler(rules.policy(), limits)
                .compile(shareSubPlans(implemented), needsOrder)
            : new JoinCompiler(
                    rules.policy().withCosts(call -> 0), new HeldLimits(0, limits.spoolBytes()))
                .compile(implemented, needsOrder);
    return CompiledSharedPlan.scoped(compiled, limits);
  }

  private RelNode shareSubPlans(RelNode plan) {
    if (!rules.isEnabled(WhittleRules.SUB_PLAN_SHARE)
        || !Plans.contains(plan, rel -> rel instanceof BiRel || rel instanceof SetOp)) {
      return plan;
    }
    RelNode shared = rules.configure(WhittleRules.SUB_PLAN_SHARE).share(plan);
    if (shared.equals(plan)) {
      return plan;
    }
    Passes.fired(WhittleRules.SUB_PLAN_SHARE, plan, shared);
    return Plans.bottomUp(
        shared,
        rel ->
            rel instanceof SharedPlan place
                ? new CompiledSharedPlan(place.getInput(), place.key())
                : rel);
  }

  private RelNode orderTests(RelNode plan) {
    return rules.isEnabled(WhittleRules.CHEAP_TESTS_FIRST)
        ? Passes.together(List.of(rules.configure(WhittleRules.CHEAP_TESTS_FIRST)), plan)
        : plan;
  }

  private RelNode shareSteps(RelNode rel) {
    if (!(rel instanceof CompiledCalc calc) || !rules.isEnabled(WhittleRules.SIBLING_CALLS)) {
      return rel;
    }
    ExprGraph graph = new ExprGraph();
    Layer layer = Layer.read(graph, calc);
    Siblings siblings = layer.siblings(graph, rules.policy());
    if (siblings.steps().isEmpty()) {
      return rel;
    }
    RelNode merged =
        calc.copy(
            calc.getTraitSet(), calc.getInput(), layer.replace(graph, siblings.reads()).program());
    Decisions.fired(WhittleRules.SIBLING_CALLS, calc, () -> siblings.savings(layer.inputNames()));
    Passes.fired(WhittleRules.SIBLING_CALLS, calc, merged);
    return merged;
  }

  private RelNode carry(RelNode plan) {
    if (!Plans.contains(plan, this::partsCalcs)) {
      return plan;
    }
    RelNode joins = new Phases(rules).run(Phase.JOIN_CALLS, plan);
    return rules.isEnabled(WhittleRules.CALC_CARRY)
        ? Passes.together(List.of(rules.configure(WhittleRules.CALC_CARRY)), joins)
        : joins;
  }

  /** Anywhere else, a value and its second use are already in one Calc. */
  private boolean partsCalcs(RelNode rel) {
    return rel instanceof BiRel
        || rel instanceof Union
        || rel instanceof Aggregate
        || rel instanceof Window
        || rules.operators().keepsColumns(rel)
        || (rel instanceof CompiledCalc calc && calc.getInput() instanceof CompiledCalc);
  }

  /** Implements the logical operators that a rule has put over an implemented input. */
  private RelNode implementLogical(RelNode rel) {
    return rel.getConvention() != Convention.NONE
        ? rel
        : implementTop(Plans.mapInputs(rel, this::implementLogical));
  }

  private RelNode implementTop(RelNode rel) {
    if (isCalc(rel)) {
      return calc(rel);
    }
    if (rel instanceof Expand expand) {
      Expand hoisted =
          rules.isEnabled(WhittleRules.EXPAND_HOIST)
              ? rules.configure(WhittleRules.EXPAND_HOIST).hoist(expand)
              : expand;
      if (!hoisted.equals(expand)) {
        Passes.fired(WhittleRules.EXPAND_HOIST, expand, hoisted);
      }
      return CompiledExpand.of(hoisted, implementLogical(hoisted.getInput()));
    }
    if (rel instanceof EnumerableAggregate
        || rel instanceof PendingAggregate
        || rel instanceof LogicalAggregate) {
      return aggregate((Aggregate) rel);
    }
    if (rel instanceof LogicalJoin join) {
      return EnumerableHashJoin.create(
          join.getLeft(),
          join.getRight(),
          join.getCondition(),
          join.getVariablesSet(),
          join.getJoinType());
    }
    if (rel.getClass() == EnumerableSort.class) {
      return CompiledSort.of((EnumerableSort) rel);
    }
    if (rel instanceof EnumerableWindow window) {
      DistinctWindows.refuse(window);
      return NullWindowArguments.mend(
          NullWindowArguments.window(
              window,
              window.getInput(),
              window.constants,
              rel.getRowType(),
              IntegerSums.exact(window.groups)));
    }
    if (rel instanceof LogicalValues values) {
      return EnumerableValues.create(values.getCluster(), values.getRowType(), values.getTuples());
    }
    return AsofJoins.mend(rel);
  }

  private RelNode aggregate(Aggregate aggregate) {
    RelNode expanded =
        rules.isEnabled(WhittleRules.AGGREGATE_EXPAND)
            ? rules
                .configure(WhittleRules.AGGREGATE_EXPAND)
                .expand(aggregate, /* isPortable= */ false)
            : null;
    if (expanded != null) {
      Passes.fired(WhittleRules.AGGREGATE_EXPAND, aggregate, expanded);
      return implementLogical(expanded);
    }
    if (CompiledAggregate.supports(aggregate)) {
      return CompiledAggregate.of(aggregate, aggregate.getInput());
    }
    try {
      return EmptyTotals.mend(
          new EnumerableAggregate(
              aggregate.getCluster(),
              enumerable(aggregate),
              aggregate.getInput(),
              aggregate.getGroupSet(),
              aggregate.getGroupSets(),
              aggregate.getAggCallList().stream().map(IntegerSums::exact).toList()));
    } catch (InvalidRelException e) {
      throw new IllegalStateException("Volcano chose an aggregate that cannot run", e);
    }
  }

  private static boolean isCalc(RelNode rel) {
    return rel instanceof EnumerableProject
        || rel instanceof EnumerableFilter
        || rel instanceof EnumerableCalc
        || Layer.isOurs(rel);
  }

  /** Compiles an operator, and merges it with the compiled Calc below it. */
  private RelNode calc(RelNode rel) {
    Layer alone = Layer.read(new ExprGraph(), rel);
    if (!(marks || isBeyondCalcite(alone)) || alone.isPinned()) {
      return rel instanceof EnumerableCalc
          ? rel
          : EnumerableCalc.create(alone.input(), stockProgram(rel));
    }
    CompiledCalc calc =
        rel instanceof CompiledCalc compiled
            ? compiled
            : new CompiledCalc(enumerable(rel), alone.input(), alone.program(), rules.policy());
    if (!(calc.getInput() instanceof CompiledCalc)) {
      return calc;
    }
    Layer fused = Layer.fuse(new ExprGraph(), calc, rules.policy(), CompiledCalc.class::isInstance);
    return calc.copy(calc.getTraitSet(), fused.input(), fused.program());
  }

  /**
   * Calcite's code would draw the numbers of all calls of RAND from one generator, let SORT_ARRAY
   * change the other uses of its argument, and fail on a NULL struct, or on a NULL in a value that
   * it casts.
   */
  private static boolean isBeyondCalcite(Layer layer) {
    return Expr.postOrder(layer.roots()).stream()
        .anyMatch(
            node ->
                node.stability() == Stability.VOLATILE
                    || (FieldPath.isNested(node.type())
                        && (node.kind() == SqlKind.CAST || node.kind() == SqlKind.LITERAL))
                    || (node.template() instanceof RexCall call
                        && Mutation.changesFirstOperand(call)));
  }

  private static RexProgram stockProgram(RelNode rel) {
    RexProgramBuilder builder =
        new RexProgramBuilder(rel.getInput(0).getRowType(), rel.getCluster().getRexBuilder());
    if (rel instanceof Project project) {
      project.getNamedProjects().forEach(column -> builder.addProject(column.left, column.right));
    } else {
      builder.addIdentity();
      builder.addCondition(((Filter) rel).getCondition());
    }
    return builder.getProgram();
  }

  private static RelTraitSet enumerable(RelNode rel) {
    return rel.getTraitSet().replace(EnumerableConvention.INSTANCE);
  }

  /** Tells listeners what is and is not shared, and returns whether anything is. */
  private boolean report(RelNode rel) {
    boolean shares =
        rel instanceof CompiledCalc
            && rules
                .configure(WhittleRules.CALC_MARK)
                .report(rel, Layer.read(new ExprGraph(), rel));
    for (RelNode input : rel.getInputs()) {
      shares |= report(input);
    }
    return shares;
  }
}
