package dev.whittle.rules.match;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.whittle.rex.RexTrees;
import dev.whittle.rex.path.FieldPath;
import dev.whittle.rex.path.PathLayout;
import dev.whittle.rex.path.PathSet;
import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.leaves.Narrowed;
import dev.whittle.rules.program.RuleConfig;
import dev.whittle.rules.program.WhittleRule;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexPatternFieldRef;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.jspecify.annotations.Nullable;

/**
 * Takes leaves below a Match, which holds all its input, and into its measures.
 *
 * <pre>{@code
 * Project m.city                          Project m_city
 *   Match m := LAST(U.ship)        =>       Match m_city := LAST(U.ship_city)
 *     Scan orders                             Project ship_city := ship.city
 *                                               Scan orders
 * }</pre>
 *
 * <ul>
 *   <li>A key, and a column that the Match hands on, stays whole.
 *   <li>A measure comes apart only if it is a path under navigations, as those pick one row for all
 *       leaves.
 * </ul>
 *
 * <p>It ends because each firing takes a nested value out of the input or out of the measures.
 */
public final class MatchLeavesRule extends WhittleRule {
  private MatchLeavesRule(RuleConfig<MatchLeavesRule> config) {
    super(config);
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    Project project = call.rel(0);
    Match match = call.rel(1);
    RelNode narrow = splitMeasures(project, match);
    if (narrow == null) {
      narrow = splitInput(project, match);
    }
    if (narrow != null) {
      replace(call, narrow);
    }
  }

  private @Nullable RelNode splitInput(Project project, Match match) {
    Clauses clauses =
        requireNonNull(Clauses.of(match)).rewrite(column -> column, intoNavigations(match));
    RelDataType row = match.getInput().getRowType();
    List<RexNode> reads = new ArrayList<>();
    clauses.rewrite(
        column -> {
          reads.add(RexInputRef.of(column, row));
          return column;
        },
        onPaths(
            read -> {
              reads.add(read);
              return read;
            }));
    Narrowed input =
        Narrowed.toLeaves(
            this, match, match.getInput(), PathSet.readBy(reads, row), config.choice().operators());
    return input == null
        ? null
        : project.copy(
            project.getTraitSet(),
            List.of(
                clauses
                    .rewrite(input.layout()::columnOf, onPaths(input::rewrite))
                    .write(match, input.rel())));
  }

  private @Nullable RelNode splitMeasures(Project project, Match match) {
    Clauses clauses = requireNonNull(Clauses.of(match));
    RexBuilder rex = match.getCluster().getRexBuilder();
    RelDataType row = match.getRowType();
    PathSet demand = PathSet.readBy(project.getProjects(), row);
    List<FieldPath> kept = new ArrayList<>();
    Map<String, RexNode> measures = new LinkedHashMap<>();
    RelDataTypeFactory.Builder narrowRow = rex.getTypeFactory().builder();
    Set<String> taken = new HashSet<>(row.getFieldNames());
    for (RelDataTypeField field : row.getFieldList()) {
      RexNode measure =
          field.getIndex() < clauses.passed().size()
              ? null
              : clauses.measures().get(field.getName());
      List<FieldPath> leaves = demand.in(field.getIndex());
      if (measure == null
          || leaves.isEmpty()
          || demand.hasWhole(field.getIndex())
          || leaves.stream().anyMatch(leaf -> part(measure, leaf, match) == null)) {
        kept.add(FieldPath.whole(field.getIndex()));
        narrowRow.add(field);
        if (measure != null) {
          measures.put(field.getName(), measure);
        }
        continue;
      }
      for (FieldPath leaf : leaves) {
        String name =
            SqlValidatorUtil.uniquify(
                String.join("_", leaf.names(row)), taken, SqlValidatorUtil.EXPR_SUGGESTER);
        RexNode part = requireNonNull(part(measure, leaf, match));
        kept.add(leaf);
        narrowRow.add(name, part.getType());
        measures.put(name, part);
      }
    }
    if (kept.stream().allMatch(FieldPath::isWhole)) {
      return null;
    }
    Decisions.fired(
        this,
        match,
        () ->
            kept.stream()
                .filter(path -> !path.isWhole())
                .map(path -> path.describe(row))
                .collect(joining(", ", "measures just ", "")));
    Match narrow = clauses.withMeasures(narrowRow.build(), measures).write(match, match.getInput());
    return project.copy(
        project.getTraitSet(),
        narrow,
        project.getProjects().stream()
            .map(new Narrowed(narrow, PathLayout.of(kept))::rewrite)
            .toList(),
        project.getRowType());
  }

  /** Returns the measure that gives one leaf of another, or null if that is computed. */
  private static @Nullable RexNode part(RexNode measure, FieldPath leaf, Match match) {
    RexBuilder rex = match.getCluster().getRexBuilder();
    if (NavigationShuttle.isNavigation(measure) && measure instanceof RexCall call) {
      List<RexNode> operands = new ArrayList<>(call.getOperands());
      RexNode inner = part(operands.get(0), leaf, match);
      if (inner == null) {
        return null;
      }
      operands.set(0, inner);
      return call.clone(
          rex.getTypeFactory()
              .createTypeWithNullability(
                  inner.getType(), call.getType().isNullable() || inner.getType().isNullable()),
          operands);
    }
    return FieldPath.of(withoutVariables(measure)) == null
        ? null
        : measure.accept(
            onPaths(
                read ->
                    requireNonNull(FieldPath.of(read))
                        .plus(leaf.hops())
                        .toRex(rex, match.getInput().getRowType())));
  }

  /** Returns a shuttle that turns {@code LAST(U.ship).city} into {@code LAST(U.ship.city)}. */
  private static RexShuttle intoNavigations(Match match) {
    return new RexShuttle() {
      @Override
      public RexNode visitFieldAccess(RexFieldAccess original) {
        RexFieldAccess access = (RexFieldAccess) super.visitFieldAccess(original);
        RexNode part =
            NavigationShuttle.isNavigation(access.getReferenceExpr())
                ? part(
                    access.getReferenceExpr(),
                    FieldPath.ofFields(0, List.of(access.getField().getIndex())),
                    match)
                : null;
        return part != null && part.getType().equals(access.getType()) ? part : access;
      }
    };
  }

  private static RexNode withoutVariables(RexNode node) {
    return node.accept(RexTrees.onColumns(ref -> new RexInputRef(ref.getIndex(), ref.getType())));
  }

  /**
   * Returns a shuttle that rewrites each path as one of a plain row, and gives the result the
   * path's variable.
   */
  private static RexShuttle onPaths(UnaryOperator<RexNode> rewrite) {
    return new RexShuttle() {
      @Override
      public RexNode visitInputRef(RexInputRef ref) {
        return path(ref, () -> ref);
      }

      @Override
      public RexNode visitPatternFieldRef(RexPatternFieldRef ref) {
        return visitInputRef(ref);
      }

      @Override
      public RexNode visitFieldAccess(RexFieldAccess access) {
        return path(access, () -> super.visitFieldAccess(access));
      }

      @Override
      public RexNode visitCall(RexCall call) {
        if (NavigationShuttle.isNavigation(call)
            && FieldPath.readBy(withoutVariables(call.getOperands().get(0))) != null) {
          // Only here is a null test a leaf: without the row, the navigation gives NULL either way.
          List<RexNode> operands = new ArrayList<>(call.getOperands());
          operands.set(0, rewritten(operands.get(0)));
          return call.clone(call.getType(), operands);
        }
        return path(call, () -> super.visitCall(call));
      }

      private RexNode path(RexNode node, Supplier<RexNode> otherwise) {
        return FieldPath.of(withoutVariables(node)) == null ? otherwise.get() : rewritten(node);
      }

      private RexNode rewritten(RexNode node) {
        RexNode rewritten = rewrite.apply(withoutVariables(node));
        return RexTrees.columns(List.of(node)).get(0) instanceof RexPatternFieldRef named
            ? rewritten.accept(
                RexTrees.onColumns(
                    ref -> new VariableRef(named.getAlpha(), ref.getIndex(), ref.getType())))
            : rewritten;
      }
    };
  }

  /** Rule configuration. */
  public interface Config {
    RuleConfig<MatchLeavesRule> DEFAULT =
        RuleConfig.of(
            MatchLeavesRule::new,
            LogicalProject.class,
            MatchPruneRule::isUncorrelated,
            Clauses::below);
  }
}
