package dev.whittle.rules.reuse;

import com.google.common.base.Suppliers;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.Verdict;
import dev.whittle.rules.fallback.FallbackRule;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelInput;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rel.logical.LogicalCalc;
import org.apache.calcite.rex.RexLocalRef;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.util.Litmus;
import org.jspecify.annotations.Nullable;

/**
 * A Calc that says which of its calls run at most once a row.
 *
 * <p>The marks follow from the program and the policy, so they stay right when another rule copies
 * this operator with a new program.
 */
public class MarkedCalc extends Calc {
  private static final RelOptRule UNMARK =
      FallbackRule.of(
          "CalcUnmarkRule",
          MarkedCalc.class,
          (calc, b) ->
              LogicalCalc.create(calc.getInput(), calc.program.normalize(b.getRexBuilder(), null)));

  private final ReusePolicy policy;
  private final Supplier<Marks> marks = Suppliers.memoize(this::mark);

  /** Creates a marked Calc. */
  public MarkedCalc(
      RelOptCluster cluster,
      RelTraitSet traits,
      List<RelHint> hints,
      RelNode input,
      RexProgram program,
      ReusePolicy policy) {
    super(cluster, traits, hints, input, program);
    this.policy = policy;
  }

  /** Reads a marked Calc from JSON, under the default policy. */
  public MarkedCalc(RelInput json) {
    this(
        json.getCluster(),
        json.getTraitSet(),
        List.of(),
        json.getInput(),
        RexProgram.create(json),
        ReusePolicy.DEFAULT);
  }

  /** Returns the shared calls of which some use always runs, operands first. */
  public List<RexLocalRef> eager() {
    return marks.get().eager;
  }

  /** Returns the shared calls whose every use is guarded, operands first. */
  public List<RexLocalRef> lazy() {
    return marks.get().lazy;
  }

  /** Returns the policy that chose the marks. */
  public ReusePolicy policy() {
    return policy;
  }

  private Marks mark() {
    ExprGraph graph = new ExprGraph();
    List<Expr> locals = graph.read(program, graph.columns(program.getInputRowType()));
    Verdict verdict = Layer.of(this, List.of(), locals).verdict(policy);
    return new Marks(
        refs(verdict.with(Verdict.Reuse.EAGER), locals),
        refs(verdict.with(Verdict.Reuse.LAZY), locals));
  }

  private static List<RexLocalRef> refs(List<Expr> calls, List<Expr> locals) {
    Set<Expr> wanted = new HashSet<>(calls);
    List<RexLocalRef> refs = new ArrayList<>();
    for (int i = 0; i < locals.size(); i++) {
      if (wanted.contains(locals.get(i))) {
        refs.add(new RexLocalRef(i, locals.get(i).type()));
      }
    }
    return List.copyOf(refs);
  }

  @Override
  public MarkedCalc copy(RelTraitSet traits, RelNode input, RexProgram program) {
    return new MarkedCalc(getCluster(), traits, hints, input, program, policy);
  }

  @Override
  public RelNode withHints(List<RelHint> hints) {
    return new MarkedCalc(getCluster(), traitSet, hints, input, program, policy);
  }

  /** Gives a planner with no use for marks a way to drop them. */
  @Override
  public void register(RelOptPlanner planner) {
    if (getConvention() == Convention.NONE) {
      planner.addRule(UNMARK);
    }
  }

  /** Calcite also asks for a normalized program, which would make two RAND() calls one. */
  @Override
  public boolean isValid(Litmus litmus, @Nullable Context context) {
    return program.isValid(litmus, context);
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return super.explainTerms(writer)
        .itemIf("eager", eager(), !eager().isEmpty())
        .itemIf("lazy", lazy(), !lazy().isEmpty());
  }

  private record Marks(List<RexLocalRef> eager, List<RexLocalRef> lazy) {}
}
