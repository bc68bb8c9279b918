package dev.whittle.enumerable.workaround;

import dev.whittle.enumerable.barrier.Barrier;
import dev.whittle.rules.reuse.SharedPlan;
import dev.whittle.rules.walk.Plans;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql2rel.CorrelationReferenceFinder;
import org.apache.calcite.sql2rel.RelFieldTrimmer;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.mapping.Mapping;
import org.apache.calcite.util.mapping.MappingType;
import org.apache.calcite.util.mapping.Mappings;
import org.jspecify.annotations.Nullable;

/**
 * Calcite's field trimmer. That one renumbers correlated reads by the columns of whatever operator
 * it has just rebuilt, if those are as many as the variable has; this one only by the variable's.
 */
public final class Trimmer extends RelFieldTrimmer {
  private final Map<String, ImmutableBitSet> readOfShared = new HashMap<>();

  public Trimmer(@Nullable SqlValidator validator, RelBuilder builder) {
    super(validator, builder);
  }

  /**
   * Trims twice if need be: the first run only learns what all places of a shared sub-plan read of
   * it.
   */
  @Override
  public RelNode trim(RelNode root) {
    if (Plans.contains(root, SharedPlan.class::isInstance)) {
      // Calcite does not trim inside a sub-query.
      RexShuttle whole =
          Plans.onSubQueries(
              query ->
                  Plans.everywhere(
                      query,
                      rel -> {
                        if (rel instanceof SharedPlan shared) {
                          read(shared, ImmutableBitSet.range(rel.getRowType().getFieldCount()));
                        }
                        return rel;
                      }));
      Plans.operators(root)
          .filter(rel -> rel instanceof Project || rel instanceof Filter || rel instanceof Join)
          .forEach(rel -> rel.accept(whole));
      super.trim(root);
    }
    return super.trim(root);
  }

  private ImmutableBitSet read(SharedPlan shared, ImmutableBitSet columns) {
    return readOfShared.merge(shared.key(), columns, ImmutableBitSet::union);
  }

  /** Calcite calls this by reflection. */
  public TrimResult trimFields(
      SharedPlan shared, ImmutableBitSet fieldsUsed, Set<RelDataTypeField> extraFields) {
    ImmutableBitSet read = read(shared, fieldsUsed.isEmpty() ? ImmutableBitSet.of(0) : fieldsUsed);
    TrimResult input = trimChild(shared, shared.getInput(), read, extraFields);
    int width = shared.getRowType().getFieldCount();
    Mapping mapping = Mappings.create(MappingType.INVERSE_SURJECTION, width, read.cardinality());
    read.forEachInt(column -> mapping.set(column, read.indexOf(column)));
    List<RexNode> columns =
        read.asList().stream()
            .<RexNode>map(
                column -> RexInputRef.of(input.right.getTarget(column), input.left.getRowType()))
            .toList();
    RelNode rows =
        RexUtil.isIdentity(columns, input.left.getRowType())
            ? input.left
            : LogicalProject.create(
                Barrier.above(input.left),
                List.of(),
                columns,
                read.asList().stream().map(shared.getRowType().getFieldNames()::get).toList(),
                Set.of());
    return new TrimResult(
        new SharedPlan(rows.getTraitSet().simplify(), rows, shared.key()), mapping);
  }

  /** Calcite calls this by reflection. A barrier keeps calls in place, but not unread ones. */
  public TrimResult trimFields(
      Barrier barrier, ImmutableBitSet fieldsUsed, Set<RelDataTypeField> extraFields) {
    TrimResult input = trimChild(barrier, barrier.getInput(), fieldsUsed, extraFields);
    return new TrimResult(Barrier.above(input.left), input.right);
  }

  /** A total is one row whatever its input, which need not run if nothing of the total is read. */
  @Override
  public TrimResult trimFields(
      Aggregate aggregate, ImmutableBitSet fieldsUsed, Set<RelDataTypeField> extraFields) {
    return fieldsUsed.isEmpty()
            && aggregate.getGroupCount() == 0
            && aggregate.getGroupSets().size() == 1
        ? new TrimResult(
            LogicalValues.createOneRow(aggregate.getCluster()),
            Mappings.create(
                MappingType.INVERSE_SURJECTION, aggregate.getRowType().getFieldCount(), 1))
        : super.trimFields(aggregate, fieldsUsed, extraFields);
  }

  public static RelNode run(RelNode plan) {
    RelNode trimmed =
        new Trimmer(null, RelFactories.LOGICAL_BUILDER.create(plan.getCluster(), null)).trim(plan);
    // Its builder may mistype a GROUPING, as the converter's does.
    return SqlTypeUtil.equalAsStructSansNullability(
            plan.getCluster().getTypeFactory(), plan.getRowType(), trimmed.getRowType(), null)
        ? trimmed
        : RelOptUtil.createCastRel(trimmed, plan.getRowType(), true);
  }

  /** A Project's variable stands for its input, and Calcite has renumbered it already. */
  @Override
  protected TrimResult result(RelNode trimmed, Mapping mapping, RelNode original) {
    if (original instanceof Filter && !original.getVariablesSet().isEmpty()) {
      return new TrimResult(
          RelOptUtil.copyRelHints(original, renumber(trimmed, original, mapping)), mapping);
    }
    return original instanceof Project || original.getVariablesSet().isEmpty()
        ? new TrimResult(RelOptUtil.copyRelHints(original, withoutIdleVariable(trimmed)), mapping)
        : super.result(trimmed, mapping, original);
  }

  /** Calcite fails if a join below has added a column for a side of which nothing is read. */
  private static RelNode renumber(RelNode trimmed, RelNode filter, Mapping mapping) {
    RexBuilder rex = filter.getCluster().getRexBuilder();
    return trimmed.accept(
        new CorrelationReferenceFinder() {
          @Override
          protected RexNode handle(RexFieldAccess access) {
            CorrelationId id = ((RexCorrelVariable) access.getReferenceExpr()).id;
            return filter.getVariablesSet().contains(id)
                ? rex.makeFieldAccess(
                    rex.makeCorrel(trimmed.getRowType(), id),
                    mapping.getTarget(access.getField().getIndex()))
                : access;
          }
        });
  }

  /** No rule implements a Project that has lost its sub-queries and kept their variable. */
  private static RelNode withoutIdleVariable(RelNode rel) {
    return rel instanceof LogicalProject project
            && !project.getVariablesSet().isEmpty()
            && !RexUtil.SubQueryFinder.containsSubQuery(project)
        ? LogicalProject.create(
            project.getInput(),
            project.getHints(),
            project.getProjects(),
            rel.getRowType(),
            Set.of())
        : rel;
  }
}
