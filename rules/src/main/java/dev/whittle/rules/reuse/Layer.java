package dev.whittle.rules.reuse;

import com.google.common.collect.Lists;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprBuilder;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.RexWriter;
import dev.whittle.rex.Siblings;
import dev.whittle.rex.Stability;
import dev.whittle.rex.Verdict;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.volcano.CallCosts;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexLocalRef;
import org.apache.calcite.rex.RexProgram;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * A Project, a Filter, a Calc, or a stack of them, seen as one condition and one list of columns.
 *
 * @param input the operator below
 * @param inputs the values of its columns
 */
@API(status = API.Status.INTERNAL)
public record Layer(
    RelNode input,
    List<Expr> inputs,
    @Nullable Expr condition,
    List<Expr> projects,
    RelDataType rowType) {

  public static boolean isLayer(RelNode rel) {
    return (rel instanceof Project || rel instanceof Filter || rel instanceof Calc)
        && rel.getVariablesSet().isEmpty();
  }

  /** Returns whether {@code rel} is a layer that is logical, or that already honours marks. */
  public static boolean isOurs(RelNode rel) {
    return isLayer(rel) && (rel instanceof MarkedCalc || rel.getConvention() == Convention.NONE);
  }

  /** Reads one operator, with new leaves for its input. */
  public static Layer read(ExprGraph graph, RelNode rel) {
    return read(graph, rel, graph.columns(rel.getInput(0).getRowType()));
  }

  /** Reads one operator, whose input columns hold the values {@code inputs}. */
  public static Layer read(ExprGraph graph, RelNode rel, List<Expr> inputs) {
    if (rel instanceof Project project) {
      return new Layer(
          project.getInput(),
          inputs,
          null,
          graph.read(project.getProjects(), inputs),
          rel.getRowType());
    }
    return rel instanceof Filter filter
        ? new Layer(
            filter.getInput(),
            inputs,
            graph.read(filter.getCondition(), inputs),
            inputs,
            rel.getRowType())
        : of((Calc) rel, inputs, graph.read(((Calc) rel).getProgram(), inputs));
  }

  /** Returns a Calc's layer, given a node for each expression of its program. */
  static Layer of(Calc calc, List<Expr> inputs, List<Expr> locals) {
    RexLocalRef condition = calc.getProgram().getCondition();
    return new Layer(
        calc.getInput(),
        inputs,
        condition == null ? null : locals.get(condition.getIndex()),
        calc.getProgram().getProjectList().stream().map(ref -> locals.get(ref.getIndex())).toList(),
        calc.getRowType());
  }

  /** Returns a layer whose columns are named after their values. */
  public static Layer of(
      RelNode input, List<Expr> inputs, @Nullable Expr condition, List<Expr> projects) {
    Layer names = new Layer(input, inputs, condition, projects, input.getRowType());
    RelDataType row =
        Columns.rowType(
            input, projects, Lists.transform(projects, column -> Columns.name(column, names)));
    return new Layer(input, inputs, condition, projects, row);
  }

  /** Returns the layer that does nothing to {@code rel}. */
  public static Layer identity(ExprGraph graph, RelNode rel) {
    List<Expr> columns = graph.columns(rel.getRowType());
    return new Layer(rel, columns, null, columns, rel.getRowType());
  }

  /** Reads {@code top} and as many of the operators below it as can become one with it. */
  public static Layer fuse(
      ExprGraph graph, RelNode top, ReusePolicy policy, Predicate<RelNode> mayAbsorb) {
    List<RelNode> stack = Lists.reverse(stack(top, policy, mayAbsorb));
    Layer bottom = read(graph, stack.get(0));
    List<Expr> conjuncts = new ArrayList<>(bottom.conjuncts());
    List<Expr> columns = bottom.projects;
    for (RelNode rel : stack.subList(1, stack.size())) {
      Layer layer = read(graph, rel, columns);
      conjuncts.addAll(layer.conjuncts());
      columns = layer.projects;
    }
    Expr condition = new ExprBuilder(graph, top.getCluster().getRexBuilder()).andOrNull(conjuncts);
    return new Layer(bottom.input, bottom.inputs, condition, columns, top.getRowType());
  }

  /** Reads as much as one marked Calc can run. */
  static Layer fuseToMark(ExprGraph graph, RelNode top, ReusePolicy policy) {
    // Inlined, a column that cannot be shared would be computed for each of its uses.
    boolean inlines =
        fuse(new ExprGraph(), top, policy, rel -> true)
            .verdict(policy)
            .with(Verdict.Reuse.MUTABLE)
            .isEmpty();
    return fuse(graph, top, policy, rel -> inlines || rel instanceof Filter);
  }

  /** Reads an operator and the filters below it, which a physical plan may have parted from it. */
  static Layer fuseToStack(ExprGraph graph, RelNode top, ReusePolicy policy) {
    return fuse(
        graph,
        top,
        policy,
        rel ->
            rel instanceof Filter
                || (rel instanceof Calc calc && calc.getProgram().projectsOnlyIdentity()));
  }

  /** Makes a marked Calc in place of {@code top}. */
  RelNode mark(RelNode top, ReusePolicy policy) {
    return top instanceof MarkedCalc calc
        ? calc.copy(top.getTraitSet(), input, program())
        : new MarkedCalc(top.getCluster(), top.getTraitSet(), List.of(), input, program(), policy);
  }

  private static List<RelNode> stack(
      RelNode top, ReusePolicy policy, Predicate<RelNode> mayAbsorb) {
    List<RelNode> stack = Lists.newArrayList(top);
    Layer upper = read(new ExprGraph(), top);
    int depth = upper.depth();
    while (!upper.isPinned()) {
      RelNode next = Plans.stripped(upper.input);
      // Volcano's sets can form a cycle.
      if (!isLayer(next)
          || next.getConvention() != top.getConvention()
          || !mayAbsorb.test(next)
          || stack.contains(next)) {
        break;
      }
      upper = read(new ExprGraph(), next);
      depth += upper.depth();
      if (upper.isPinned() || upper.namesUnstableValue(policy) || depth >= ExprGraph.MAX_DEPTH) {
        break;
      }
      stack.add(next);
    }
    return stack;
  }

  /** Returns whether a column would run on other rows, or computed twice, if inlined. */
  public boolean namesUnstableValue(ReusePolicy policy) {
    return projects.stream()
        .anyMatch(
            column ->
                column.stability() == Stability.VOLATILE
                    || column.stability() == Stability.PER_ROW
                    || (column.stability() == Stability.DYNAMIC
                        && !column.operands().isEmpty()
                        && policy.isCostly(column, leaf -> leaf.operands().isEmpty())));
  }

  public List<Expr> conjuncts() {
    return condition == null ? List.of() : condition.conjuncts();
  }

  /** Returns a short text for one of this layer's values. */
  public String describe(Expr value) {
    ExprGraph graph = new ExprGraph();
    return graph
        .read(RexWriter.over(inputs).write(value), graph.columns(input.getRowType()))
        .describe(inputNames());
  }

  /** Returns the condition, if there is one, and then the columns. */
  public List<Expr> roots() {
    List<Expr> roots = new ArrayList<>(projects);
    if (condition != null) {
      roots.add(0, condition);
    }
    return roots;
  }

  public boolean isPinned() {
    return roots().stream().anyMatch(Expr::isPinned);
  }

  public int depth() {
    return roots().stream().mapToInt(Expr::depth).max().orElse(1);
  }

  public Verdict verdict(ReusePolicy policy) {
    return Verdict.ofCalc(condition, projects, policy);
  }

  public List<String> inputNames() {
    return input.getRowType().getFieldNames();
  }

  public RexProgram program() {
    return RexWriter.program(input.getRowType(), inputs, condition, projects, rowType);
  }

  /**
   * Makes an operator that keeps this layer's condition, and has only the columns {@code kept}.
   *
   * @param like the operator that this layer was read from
   */
  public RelNode keeping(List<Expr> kept, RelNode like) {
    if (condition == null && kept.equals(inputs)) {
      return input;
    }

    RelTraitSet traits = like.getCluster().traitSetOf(Objects.requireNonNull(like.getConvention()));
    return of(input, inputs, condition, kept).write(like, traits, Operators.logical());
  }

  /**
   * Makes a Calc of the same class as {@code like}, or else a Filter and a Project of the host's.
   */
  public RelNode write(RelNode like, RelTraitSet traits, Operators operators) {
    if (like instanceof MarkedCalc calc) {
      if (like.getConvention() != Convention.NONE || !verdict(calc.policy()).isTree()) {
        return calc.copy(traits, input, program());
      }
    } else if (like instanceof Calc calc) {
      return calc.copy(
          traits, input, RexWriter.normalized(program(), like.getCluster().getRexBuilder()));
    }
    RelNode written = asFilterAndProject(operators);
    return like.getConvention() == Convention.NONE
            || written.equals(input)
            || written.getConvention() != like.getConvention()
        ? written
        : written.copy(traits, written.getInputs());
  }

  /** Makes a Filter and a Project, and leaves out either if it would do nothing. */
  public RelNode asFilterAndProject(Operators operators) {
    RexWriter writer = RexWriter.over(inputs);
    RelNode filtered = condition == null ? input : operators.filter(input, writer.write(condition));
    return projects.equals(inputs) && rowType.equals(input.getRowType())
        ? filtered
        : operators.project(filtered, writer.write(projects), rowType);
  }

  /**
   * Returns whether an operator has a call that would be worth sharing alone. It is a quick test.
   */
  static boolean hasCostlyCall(RelNode rel, ReusePolicy policy) {
    return CallCosts.perRow(rel, policy) > 0;
  }

  /**
   * Returns the sibling calls of this layer, if they are to share a step whether or not it always
   * runs.
   */
  public Siblings siblings(ExprGraph graph, ReusePolicy policy) {
    return Siblings.among(
        roots(), calls -> true, graph, policy, input.getCluster().getRexBuilder());
  }

  /** Returns this layer with the keys of {@code replacements} replaced. */
  public Layer replace(ExprGraph graph, Map<Expr, Expr> replacements) {
    return withRoots(graph.rewrite(roots(), replacements));
  }

  /** Returns this layer with other {@link #roots}. */
  public Layer withRoots(List<Expr> roots) {
    return new Layer(
        input,
        inputs,
        condition == null ? null : roots.get(0),
        roots.subList(roots.size() - projects.size(), roots.size()),
        rowType);
  }
}
