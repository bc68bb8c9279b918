package dev.whittle.enumerable.workaround;

import dev.whittle.enumerable.barrier.Barrier;
import dev.whittle.rules.host.Joins;
import dev.whittle.rules.walk.Plans;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AsofJoin;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.metadata.RelMdUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlBasicFunction;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.tools.Program;
import org.apache.calcite.util.Litmus;

/**
 * Runs Calcite's decorrelator, but keeps it from these faults.
 *
 * <ul>
 *   <li>It drops constant keys of an Aggregate, which then has a row even for no input. That makes
 *       an uncorrelated EXISTS true.
 *   <li>It pairs the wrong columns where such a key is compared with the outer row, as in NOT IN.
 *   <li>It takes a key of an outer join for NOT NULL, and so loses the rows where it is NULL.
 *   <li>Its shortcut for a unique outer key does not renumber the column under a field access.
 *   <li>Over an UNNEST, it drops a Correlate and keeps a read of its variable.
 *   <li>Where it moves a call from the right of a Correlate to the left, it loses the plain reads
 *       beside it.
 *   <li>It takes a field of a struct for one of the outer row, and fails an assertion.
 *   <li>It pushes a read of a padded struct's field below the join, where the field has another
 *       type.
 *   <li>It takes a measure of an Aggregate for a key, and fails on its index.
 *   <li>It takes an ASOF join for a plain one.
 *   <li>In an inner Correlate, or under HAVING or a set operation, it loses the row that an
 *       Aggregate gives for no input.
 *   <li>If both sides of an inner join read the outer row, it pairs the rows of different ones.
 * </ul>
 */
public final class Decorrelation {
  /** A barrier around a condition. It gives its operand. */
  private static final SqlFunction BARRIER =
      SqlBasicFunction.create("$BARRIER", ReturnTypes.ARG0, OperandTypes.BOOLEAN);

  private Decorrelation() {}

  public static Program around(Program decorrelator) {
    return (planner, rel, traits, views, lattices) ->
        run(rel, plan -> decorrelator.run(planner, plan, traits, views, lattices));
  }

  /** Returns the decorrelated plan, or the original where only that is right. */
  public static RelNode run(RelNode plan, UnaryOperator<RelNode> decorrelator) {
    if (Plans.contains(
        plan,
        rel ->
            rel instanceof AsofJoin
                || mixesOuterRows(rel)
                || losesTotal(rel)
                || testsConstantKey(rel))) {
      return plan;
    }
    RelNode guarded =
        Plans.contains(plan, Correlate.class::isInstance)
            ? Plans.bottomUp(plan, Decorrelation::protect)
            : plan;
    RelNode result;
    try {
      result = decorrelator.apply(guarded);
    } catch (AssertionError | IllegalArgumentException | IndexOutOfBoundsException e) {
      return plan;
    }
    if (result.equals(guarded)) {
      return plan;
    }
    return RelOptUtil.getVariablesUsed(plan).containsAll(RelOptUtil.getVariablesUsed(result))
            && !Plans.contains(
                result, rel -> hasStaleRead(rel) || !rel.isValid(Litmus.IGNORE, null))
        ? Plans.bottomUp(result, Decorrelation::unprotect)
        : plan;
  }

  private static boolean mixesOuterRows(RelNode rel) {
    return rel instanceof Join join
        && !join.getJoinType().isOuterJoin()
        && !Collections.disjoint(
            RelOptUtil.getVariablesUsed(join.getLeft()),
            RelOptUtil.getVariablesUsed(join.getRight()));
  }

  private static boolean testsConstantKey(RelNode rel) {
    return rel instanceof Filter filter
        && RexUtil.containsCorrelation(filter.getCondition())
        && filter.getInput() instanceof Aggregate aggregate
        && !isUncorrelated(aggregate)
        && aggregate.getInput() instanceof Project keys
        && aggregate.getGroupSet().asList().stream()
            .anyMatch(key -> keys.getProjects().get(key) instanceof RexLiteral);
  }

  private static boolean losesTotal(RelNode rel) {
    return rel instanceof Correlate correlate
        && Plans.contains(
            correlate.getRight(),
            inner ->
                (inner instanceof SetOp
                        || (inner instanceof Filter
                            && correlate.getJoinType() == JoinRelType.INNER))
                    && inner.getInputs().stream()
                        .anyMatch(input -> isTotal(input) && !isUncorrelated(input)));
  }

  private static boolean hasStaleRead(RelNode rel) {
    return rel instanceof Correlate correlate
        && !correlate
            .getRequiredColumns()
            .contains(
                RelOptUtil.correlationColumns(correlate.getCorrelationId(), correlate.getRight()));
  }

  private static RelNode protect(RelNode rel) {
    if (hasOnlyConstantKeys(rel) && isUncorrelated(rel)) {
      return Plans.mapInputs(rel, Temporary::new);
    }
    if (!(rel instanceof Correlate correlate)) {
      return rel;
    }
    if (correlate.getJoinType() == JoinRelType.INNER && isTotal(correlate.getRight())) {
      RelNode outer =
          correlate.copy(
              rel.getTraitSet(),
              correlate.getLeft(),
              correlate.getRight(),
              correlate.getCorrelationId(),
              correlate.getRequiredColumns(),
              JoinRelType.LEFT);
      return RelOptUtil.createCastRel(protect(outer), rel.getRowType(), true);
    }
    RelNode left = Plans.bottomUp(correlate.getLeft(), Decorrelation::hideOuterKeys);
    return rel.copy(
        rel.getTraitSet(),
        List.of(takesFaultyShortcut(correlate) ? barrierAbove(left) : left, correlate.getRight()));
  }

  /** Returns whether an operator gives the one row of an Aggregate without keys. */
  private static boolean isTotal(RelNode rel) {
    return rel instanceof Project project
        ? isTotal(project.getInput())
        : rel instanceof Aggregate aggregate && aggregate.getGroupCount() == 0;
  }

  private static boolean takesFaultyShortcut(Correlate correlate) {
    return correlate.getJoinType() == JoinRelType.LEFT
        && Plans.holdsNested(correlate.getRight())
        && isUncorrelated(correlate.getLeft())
        && RelMdUtil.areColumnsDefinitelyUniqueWhenNullsFiltered(
            correlate.getCluster().getMetadataQuery(),
            correlate.getLeft(),
            correlate.getRequiredColumns());
  }

  /** Hides no more than it must: filters have to pass, or each sub-query runs for too many keys. */
  private static RelNode hideOuterKeys(RelNode rel) {
    RexBuilder rex = rel.getCluster().getRexBuilder();
    if (rel instanceof Join join && join.getJoinType().isOuterJoin() && isUncorrelated(join)) {
      return Joins.on(join, rex.makeCall(BARRIER, join.getCondition()));
    }
    return becomesOuterJoinOnNullableKey(rel) && isUncorrelated(rel) ? barrierAbove(rel) : rel;
  }

  /** The decorrelator adds columns to a join, and only a Project takes them out again. */
  private static RelNode barrierAbove(RelNode rel) {
    RelDataType row = rel.getRowType();
    List<? extends RexNode> columns = rel.getCluster().getRexBuilder().identityProjects(row);
    return new Temporary(LogicalProject.create(rel, List.of(), columns, row, Set.of()));
  }

  private static RelNode unprotect(RelNode rel) {
    if (rel instanceof Temporary barrier) {
      return barrier.getInput();
    }
    return rel.accept(
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            RexCall visited = (RexCall) super.visitCall(call);
            if (call.getOperator().equals(BARRIER)) {
              return visited.getOperands().get(0);
            }
            return visited.equals(call)
                ? call
                : RexUtil.flatten(rel.getCluster().getRexBuilder(), visited);
          }
        });
  }

  /** A barrier would keep a correlated operator from being decorrelated. */
  private static boolean isUncorrelated(RelNode rel) {
    return RelOptUtil.getVariablesUsed(rel).isEmpty();
  }

  private static boolean hasOnlyConstantKeys(RelNode rel) {
    return rel instanceof Aggregate aggregate
        && aggregate.getGroupCount() > 0
        && aggregate.getInput() instanceof Project input
        && aggregate.getGroupSet().asList().stream()
            .allMatch(key -> RexUtil.isConstant(input.getProjects().get(key)));
  }

  private static boolean becomesOuterJoinOnNullableKey(RelNode rel) {
    return rel instanceof Correlate correlate
        && correlate.getJoinType() == JoinRelType.LEFT
        && correlate.getRequiredColumns().asList().stream()
            .anyMatch(key -> rel.getRowType().getFieldList().get(key).getType().isNullable());
  }

  /** A barrier that goes again as soon as the decorrelator has run. */
  private static final class Temporary extends Barrier {
    Temporary(RelNode input) {
      super(input.getTraitSet(), input);
    }

    @Override
    public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
      return new Temporary(sole(inputs));
    }
  }
}
