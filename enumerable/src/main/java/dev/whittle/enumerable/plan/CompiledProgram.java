package dev.whittle.enumerable.plan;

import dev.whittle.enumerable.barrier.Barrier;
import dev.whittle.enumerable.barrier.Barriers;
import dev.whittle.enumerable.barrier.ExpressionBarriers;
import dev.whittle.enumerable.match.nfa.Budget;
import dev.whittle.enumerable.plan.Pipeline.Step;
import dev.whittle.enumerable.runtime.HeldLimits;
import dev.whittle.enumerable.time.Times;
import dev.whittle.enumerable.workaround.CorrelatedCalcs;
import dev.whittle.enumerable.workaround.Decorrelation;
import dev.whittle.enumerable.workaround.NullStructs;
import dev.whittle.enumerable.workaround.PaddedFields;
import dev.whittle.enumerable.workaround.StructComparisons;
import dev.whittle.enumerable.workaround.StructKeys;
import dev.whittle.enumerable.workaround.Trimmer;
import dev.whittle.rules.Phases;
import dev.whittle.rules.WhittleRules;
import dev.whittle.rules.host.HostOperators;
import dev.whittle.rules.nested.CorrelatedLeaves;
import dev.whittle.rules.program.Capability;
import dev.whittle.rules.program.Phase;
import dev.whittle.rules.program.RuleChoice;
import dev.whittle.rules.walk.Plans;
import java.util.List;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.adapter.enumerable.EnumerableFilter;
import org.apache.calcite.adapter.enumerable.EnumerableLimit;
import org.apache.calcite.adapter.enumerable.EnumerableProject;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptLattice;
import org.apache.calcite.plan.RelOptMaterialization;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelCollationTraitDef;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.metadata.DefaultRelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataProvider;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.tools.Program;
import org.apache.calcite.tools.Programs;

/** Calcite's standard program with Whittle's phases in it. */
public record CompiledProgram(RuleChoice choice, Budget.Limits limits, HeldLimits held)
    implements Program {
  private static final RelMetadataProvider METADATA = DefaultRelMetadataProvider.INSTANCE;

  private static final List<RelOptRule> PUSH_FILTERS =
      List.of(
          CoreRules.FILTER_INTO_JOIN,
          CoreRules.JOIN_CONDITION_PUSH,
          CoreRules.FILTER_PROJECT_TRANSPOSE);

  /** Creates the program with the default limits. */
  public CompiledProgram(RuleChoice choice) {
    this(choice, Budget.Limits.DEFAULT, HeldLimits.DEFAULT);
  }

  /** The driver runs all that the rules can make. */
  public CompiledProgram {
    WhittleRules.check(choice);
    choice = choice.withCapabilities(Capability.values()).withOperators(new CompiledOperators());
  }

  /** Returns the steps, in order. */
  public Pipeline pipeline() {
    Phases logical = new Phases(choice);
    return new Pipeline(
        Step.of("protect calls", CompiledProgram::protect),
        new Step("remove sub-queries", Programs.subQuery(METADATA)),
        Step.of(
            "protect sub-queries",
            plan -> CorrelatedLeaves.toColumns(Barrier.protect(StructComparisons.mend(plan)))),
        new Step("decorrelate", Decorrelation.around(Programs.decorrelate())),
        new Step("expand measures", Programs.measure(METADATA)),
        Step.of("trim columns", Trimmer::run),
        Step.of("guard join keys", plan -> logical.run(Phase.GUARD_JOIN_KEYS, plan)),
        Step.of("row patterns", plan -> Matches.optimize(plan, logical)),
        Step.of("read once", plan -> readOnce(plan, logical)),
        Step.of("nested fields", plan -> Pruning.prune(plan, logical)),
        Step.of("nested scans", plan -> logical.run(Phase.NESTED_SCANS, plan)),
        Step.of("call less", plan -> callLess(plan, logical)),
        Step.of("struct keys", StructKeys::mend),
        new Step("plan by cost", new CostBasedPlanning(choice, limits)),
        new Step("open barriers", openBarriers()),
        new Step(
            "share and compile",
            (planner, rel, required, views, lattices) ->
                new PlanCompiler(choice, held).implement(rel, isOrdered(required))));
  }

  @Override
  public RelNode run(
      RelOptPlanner planner,
      RelNode rel,
      RelTraitSet required,
      List<RelOptMaterialization> views,
      List<RelOptLattice> lattices) {
    Program program =
        required.contains(EnumerableConvention.INSTANCE) ? pipeline() : Programs.standard();
    return isFinished(rel) ? rel : program.run(planner, rel, required, views, lattices);
  }

  /**
   * Lets another program plan what {@link #protect} has added. Takes a planner that serves one
   * statement.
   */
  public static void admitOtherPrograms(RelOptPlanner planner) {
    planner.addRule(Barrier.TO_ENUMERABLE);
    planner.addRule(CostBasedPlanning.UNSHARE);
  }

  /** Readies a logical plan for Calcite's own steps. A second call changes nothing. */
  public static RelNode protect(RelNode plan) {
    RelNode typed = PaddedFields.keepInConditions(CorrelatedCalcs.split(Matches.adoptAll(plan)));
    return Barriers.raise(StructComparisons.mend(Times.mend(typed)));
  }

  /**
   * Returns whether a plan is this program's result. Calcite's steps would put logical operators
   * below its physical ones, and then find no plan.
   */
  public static boolean isFinished(RelNode plan) {
    return plan instanceof EnumerableRel
        && !Plans.contains(
            plan,
            rel ->
                rel.getConvention() == Convention.NONE
                    || rel instanceof EnumerableProject
                    || rel instanceof EnumerableFilter);
  }

  /**
   * Fusion must see each side's filters. It puts new logic around calls, and leaves columns that
   * nothing reads.
   */
  private static RelNode readOnce(RelNode plan, Phases logical) {
    RelNode fused = logical.runAfter(PUSH_FILTERS, Phase.READ_ONCE, plan);
    return fused.equals(plan) ? plan : Trimmer.run(Barriers.raise(fused));
  }

  private static RelNode callLess(RelNode plan, Phases logical) {

    // The order of tests is settled last, once Calcite's rules have brought them together.
    Phases early =
        new Phases(logical.choice().without(List.of(WhittleRules.CHEAP_TESTS_FIRST.toString())));
    RelNode later = early.runAfter(List.of(CoreRules.FILTER_INTO_JOIN), Phase.CALL_LESS, plan);
    return later.equals(plan) ? plan : Barriers.raise(later);
  }

  /** With marks off, Calcite merges and compiles the Calcs. */
  private Program openBarriers() {
    return choice.isEnabled(WhittleRules.CALC_MARK)
        ? (planner, rel, traits, views, lattices) -> NullStructs.fold(ExpressionBarriers.open(rel))
        : (planner, rel, traits, views, lattices) ->
            Programs.calc(METADATA)
                .run(
                    planner,
                    NullStructs.fold(ExpressionBarriers.openForSimplifier(rel)),
                    traits,
                    views,
                    lattices);
  }

  /** What the compiled operators do. */
  private static final class CompiledOperators implements HostOperators {
    @Override
    public boolean keepsColumns(RelNode operator) {
      return operator instanceof Sort || operator instanceof EnumerableLimit;
    }

    @Override
    public boolean skipsOperands() {
      return true;
    }

    @Override
    public boolean keepsGuardsOfArguments() {
      return true;
    }

    @Override
    public boolean keepsCalls(Join join) {
      return true;
    }
  }

  private static boolean isOrdered(RelTraitSet required) {
    List<RelCollation> orders = required.getTraits(RelCollationTraitDef.INSTANCE);
    return orders != null && orders.stream().anyMatch(order -> !order.getKeys().isEmpty());
  }
}
