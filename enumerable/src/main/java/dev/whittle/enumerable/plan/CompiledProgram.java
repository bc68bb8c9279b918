package dev.whittle.enumerable.plan;

import dev.whittle.enumerable.operator.CompiledAggregate;
import dev.whittle.enumerable.operator.CompiledExpand;
import dev.whittle.rules.WhittleRules;
import dev.whittle.rules.expand.AggregateExpandRule;
import dev.whittle.rules.expand.LogicalExpand;
import dev.whittle.rules.nested.CorrelatedLeaves;
import dev.whittle.rules.walk.Plans;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.adapter.enumerable.EnumerableFilter;
import org.apache.calcite.adapter.enumerable.EnumerableProject;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRules;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptLattice;
import org.apache.calcite.plan.RelOptMaterialization;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalWindow;
import org.apache.calcite.rel.metadata.DefaultRelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataProvider;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rel.rules.PruneEmptyRules;
import org.apache.calcite.rel.rules.PruneEmptyRules.RemoveEmptySingleRule.RemoveEmptySingleRuleConfig;
import org.apache.calcite.tools.Program;
import org.apache.calcite.tools.Programs;
import org.apiguardian.api.API;

/**
 * Calcite's standard program with Whittle's steps in it: clean up, prune nested fields, plan by
 * cost, share calls, compile.
 */
@API(status = API.Status.INTERNAL)
public final class CompiledProgram implements Program {
  private static final RelMetadataProvider METADATA = DefaultRelMetadataProvider.INSTANCE;

  private static final RelOptRule EXPAND_TO_ENUMERABLE =
      Conversion.rule(
          "CompiledExpandRule",
          LogicalExpand.class,
          expand -> true,
          expand -> CompiledExpand.of(expand, Conversion.input(expand)));

  private final RuleChoice rules;

  public CompiledProgram(RuleChoice rules) {
    this.rules = rules;
  }

  @Override
  public RelNode run(
      RelOptPlanner planner,
      RelNode rel,
      RelTraitSet required,
      List<RelOptMaterialization> materializations,
      List<RelOptLattice> lattices) {
    if (isFinished(rel)) {
      return rel;
    }
    boolean marks = rules.isEnabled(WhittleRules.CALC_MARK);
    Program program =
        !required.contains(EnumerableConvention.INSTANCE)
            ? Programs.standard()
            : Programs.sequence(
                step(Handover::prepare),
                Programs.subQuery(METADATA),
                // Sub-queries have only now become part of the tree.
                step(Fence::protect),
                step(CorrelatedLeaves::toColumns),
                CompiledProgram::decorrelate,
                Programs.measure(METADATA),
                step(Trimmer::run),
                step(plan -> Matches.optimize(plan, rules)),
                new Pruning(rules),
                step(this::narrowScans),
                this::planByCost,
                step(marks ? Seals::open : Seals::openForSimplifier),
                step(NullStructs::fold),
                marks ? step(p -> p) : Programs.calc(METADATA),
                step(new Implementer(rules)::implement));
    return program.run(planner, rel, required, materializations, lattices);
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

  private static Program step(UnaryOperator<RelNode> step) {
    return (planner, rel, required, materializations, lattices) -> step.apply(rel);
  }

  private static RelNode decorrelate(
      RelOptPlanner planner,
      RelNode rel,
      RelTraitSet required,
      List<RelOptMaterialization> materializations,
      List<RelOptLattice> lattices) {
    return Decorrelation.run(
        rel,
        plan -> Programs.decorrelate().run(planner, plan, required, materializations, lattices));
  }

  private RelNode narrowScans(RelNode plan) {
    return rules.isEnabled(WhittleRules.NESTED_SCAN)
        ? WhittleRules.NESTED_SCAN.narrowScans(plan)
        : plan;
  }

  private RelNode planByCost(
      RelOptPlanner planner,
      RelNode rel,
      RelTraitSet required,
      List<RelOptMaterialization> materializations,
      List<RelOptLattice> lattices) {
    // That rule runs the argument of SUM(CASE WHEN c THEN f(x) END) on every row.
    planner.removeRule(CoreRules.AGGREGATE_CASE_TO_FILTER);
    planner.addRule(EXPAND_TO_ENUMERABLE);
    // That rule moves the columns of a Window, and leaves its order on the old ones.
    if (planner.removeRule(CoreRules.PROJECT_WINDOW_TRANSPOSE)) {
      planner.addRule(
          CoreRules.PROJECT_WINDOW_TRANSPOSE
              .config
              .withOperandSupplier(
                  b ->
                      b.operand(LogicalProject.class)
                          .oneInput(
                              input ->
                                  input
                                      .operand(LogicalWindow.class)
                                      .predicate(
                                          window ->
                                              window.getTraitSet().getCollations().stream()
                                                  .allMatch(order -> order.getKeys().isEmpty()))
                                      .anyInputs()))
              .toRule());
    }
    planner.addRule(NeedlessCallsRule.INSTANCE);
    planner.removeRule(EnumerableRules.ENUMERABLE_MATCH_RULE);
    planner.addRule(Matches.toEnumerable(rules));
    if (rules.isEnabled(WhittleRules.AGGREGATE_EXPAND)) {
      takeOverDistinctAggregates(planner, rules.expand());
      keepTotalsOfNoRows(planner);
    } else {
      DistinctFallback.install(planner, aggregate -> true);
    }
    materializations.forEach(planner::addMaterialization);
    lattices.forEach(planner::addLattice);
    planner.setRoot(rel);
    planner.setRoot(rel.getTraitSet().equals(required) ? rel : planner.changeTraits(rel, required));
    return planner.chooseDelegate().findBestExp();
  }

  /**
   * Calcite's rules assume that a ROLLUP over no rows gives none. One drops it over an input that
   * is known to be empty, and one pushes a constant condition below it.
   */
  private static void keepTotalsOfNoRows(RelOptPlanner planner) {
    Predicate<Aggregate> hasNoTotal = aggregate -> !aggregate.hasEmptyGroup();
    if (planner.removeRule(PruneEmptyRules.AGGREGATE_INSTANCE)) {
      planner.addRule(
          RemoveEmptySingleRuleConfig.AGGREGATE
              .withOperandFor(Aggregate.class, hasNoTotal)
              .toRule());
    }
    if (planner.removeRule(CoreRules.FILTER_AGGREGATE_TRANSPOSE)) {
      planner.addRule(
          CoreRules.FILTER_AGGREGATE_TRANSPOSE
              .config
              .withOperandSupplier(
                  b ->
                      b.operand(Filter.class)
                          .oneInput(
                              input ->
                                  input.operand(Aggregate.class).predicate(hasNoTotal).anyInputs()))
              .toRule());
    }
  }

  private static void takeOverDistinctAggregates(
      RelOptPlanner planner, AggregateExpandRule expand) {
    Predicate<Aggregate> isOurs = rel -> rel.containsDistinctCall() && expand.accepts(rel);
    planner.addRule(
        Conversion.rule(
            "PendingAggregateRule",
            LogicalAggregate.class,
            rel -> isOurs.test(rel) && CompiledAggregate.hasImplementors(rel),
            PendingAggregate::of));
    DistinctFallback.install(planner, isOurs.negate());
  }
}
