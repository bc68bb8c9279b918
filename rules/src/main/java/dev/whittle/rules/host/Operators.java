package dev.whittle.rules.host;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.walk.Plans;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.hint.Hintable;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.tools.RelBuilder;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** Makes new operators in the classes of the host whose plan a rule is rewriting. */
@API(status = API.Status.INTERNAL)
public final class Operators {
  private final Convention convention;

  /** Null for logical operators. */
  private final @Nullable Function<RelNode, @Nullable RelNode> implement;

  private Operators(
      Convention convention, @Nullable Function<RelNode, @Nullable RelNode> implement) {
    this.convention = convention;
    this.implement = implement;
  }

  /** Returns the maker of Calcite's logical operators. */
  public static Operators logical() {
    return new Operators(Convention.NONE, null);
  }

  /**
   * Returns whether a rule may rewrite the operator that it has matched. Volcano's physical
   * operators follow from its logical ones, and an adapter's may be unable to run a changed
   * expression.
   */
  public static boolean mayRewrite(RelOptRuleCall call) {
    Convention convention = call.rel(0).getConvention();
    return convention == Convention.NONE
        || hasFactory(call.getRule())
        || (!(call.getPlanner() instanceof VolcanoPlanner)
            && convention == requireNonNull(call.getPlanner().getRoot()).getConvention());
  }

  private static boolean hasFactory(RelOptRule rule) {
    return !rule.relBuilderFactory.equals(RelFactories.LOGICAL_BUILDER);
  }

  /**
   * Returns the maker for a match, or null, with a reason, if the host has no Project to be found.
   */
  public static @Nullable Operators of(RelOptRuleCall call) {
    RelNode top = call.rel(0);
    Convention convention = requireNonNull(top.getConvention());
    if (hasFactory(call.getRule())) {
      return new Operators(convention, logical -> build(logical, call.builder()));
    }
    Operators operators =
        convention == Convention.NONE
            ? logical()
            : in(convention, requireNonNull(call.getPlanner().getRoot()));
    if (operators == null) {
      Decisions.declined(
          call.getRule(),
          top,
          () -> "no Project of " + convention + " can be made; give the rule a RelBuilderFactory");
    }
    return operators;
  }

  /** Returns the maker for a plan, or null if the host has no Project to be found. */
  public static @Nullable Operators in(RelNode plan) {
    return plan.getConvention() == Convention.NONE
        ? logical()
        : in(requireNonNull(plan.getConvention()), plan);
  }

  private static @Nullable Operators in(Convention convention, RelNode root) {
    List<RelNode> samples =
        Plans.operators(root)
            .filter(rel -> rel.getConvention() == convention && rel.getVariablesSet().isEmpty())
            .toList();
    Supplier<List<RelNode>> converted =
        Suppliers.memoize(() -> converted(root.getCluster(), convention));
    Function<RelNode, @Nullable RelNode> implement =
        logical -> {
          RelNode copy = copyOfSample(logical, samples);
          return copy != null ? copy : copyOfSample(logical, converted.get());
        };
    Predicate<RelNode> projects = rel -> rel instanceof Project || rel instanceof Calc;
    return samples.stream().anyMatch(projects) || converted.get().stream().anyMatch(projects)
        ? new Operators(convention, implement)
        : null;
  }

  /**
   * Makes a Project, or a Calc if the host has only those. Unlike RelBuilder, it inlines nothing.
   */
  public RelNode project(RelNode input, List<RexNode> columns, RelDataType rowType) {
    return inHost(Plans.project(input, columns, rowType), Traits.above(input, columns));
  }

  /** Makes a Filter, or a Calc if the host has only those. */
  public RelNode filter(RelNode input, RexNode condition) {
    return inHost(
        LogicalFilter.create(input, Plans.flatten(condition, input)), input.getTraitSet());
  }

  private RelNode inHost(RelNode logical, RelTraitSet traits) {
    if (implement == null) {
      return logical;
    }
    RelNode made =
        requireNonNull(
            implement.apply(logical), () -> convention + " has no operator for " + logical);
    return made.getConvention() == convention
        ? made.copy(traits.replace(convention), logical.getInputs())
        : made;
  }

  private static RelNode build(RelNode logical, RelBuilder builder) {
    RelBuilder asWritten =
        builder
            .transform(config -> config.withSimplify(false).withBloat(-1))
            .push(logical.getInput(0));
    return (logical instanceof Project project
            ? asWritten.project(
                project.getProjects(), project.getRowType().getFieldNames(), /* force= */ true)
            : asWritten.filter(((Filter) logical).getCondition()))
        .build();
  }

  /** Copies one of the host's operators, with other expressions and without its hints. */
  private static @Nullable RelNode copyOfSample(RelNode logical, List<RelNode> samples) {
    RelNode input = logical.getInput(0);
    for (RelNode sample : samples) {
      RelTraitSet traits = input.getCluster().traitSetOf(requireNonNull(sample.getConvention()));
      RelNode copy = null;
      if (sample instanceof Project like && logical instanceof Project project) {
        copy = like.copy(traits, input, project.getProjects(), project.getRowType());
      } else if (sample instanceof Filter like && logical instanceof Filter filter) {
        copy = like.copy(traits, input, filter.getCondition());
      } else if (sample instanceof Calc like) {
        RexBuilder rex = input.getCluster().getRexBuilder();
        copy =
            like.copy(
                traits,
                input,
                RexProgram.create(
                    input.getRowType(),
                    logical instanceof Project project
                        ? project.getProjects()
                        : rex.identityProjects(input.getRowType()),
                    logical instanceof Filter filter ? filter.getCondition() : null,
                    logical.getRowType(),
                    rex));
      }
      if (copy != null) {
        return ((Hintable) copy).withHints(List.of());
      }
    }
    return null;
  }

  /**
   * Asks the converter rules of the planner that made the plan for a Project and a Filter. The
   * planner registers and prices their input, so that is a stand-in.
   */
  private static List<RelNode> converted(RelOptCluster cluster, Convention convention) {
    RelNode row = LogicalValues.createOneRow(cluster);
    RexBuilder rex = cluster.getRexBuilder();
    return Stream.<RelNode>of(
            Plans.project(row, List.of(rex.makeInputRef(row, 0)), row.getRowType()),
            LogicalFilter.create(row, rex.makeLiteral(true)))
        .flatMap(
            logical ->
                Conversion.rulesFor(logical)
                    .filter(rule -> rule.getOutTrait() == convention)
                    .flatMap(rule -> Stream.ofNullable(rule.convert(logical))))
        .toList();
  }
}
