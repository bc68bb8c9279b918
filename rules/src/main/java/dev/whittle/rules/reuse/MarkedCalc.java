package dev.whittle.rules.reuse;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.RexWriter;
import dev.whittle.rex.Verdict;
import dev.whittle.rules.host.GuardedCasts;
import dev.whittle.rules.host.Hints;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.program.Capability;
import dev.whittle.rules.program.FallbackRule;
import dev.whittle.rules.volcano.BorrowedPlanner;
import dev.whittle.rules.volcano.CallCosts;
import dev.whittle.rules.volcano.PlannerRun;
import dev.whittle.rules.walk.SharesCalls;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptCost;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelInput;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rel.logical.LogicalCalc;
import org.apache.calcite.rel.metadata.RelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.rex.RexLocalRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.Litmus;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * A Calc that says which of its calls run at most once a row.
 *
 * <p>The marks follow from the program and the policy, so they stay right when another rule copies
 * this operator with a new program.
 */
@Capability.Needs(Capability.MARKED_CALC)
public class MarkedCalc extends Calc implements SharesCalls {
  private static final RelOptRule UNMARK =
      FallbackRule.of("CalcUnmarkRule", MarkedCalc.class, MarkedCalc::fallBack);

  /** Under any costs, it must not lose a tie to the plain operator that repeats its calls. */
  private static final double DISCOUNT = 0.9;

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

  /**
   * What an engine needs in order to run a marked Calc.
   *
   * @param shared the shared calls, each after those that it reads
   * @param condition null if every row passes
   */
  public record Steps(
      List<SharedCall> shared, @Nullable RexNode condition, List<RexNode> projects) {}

  /** Returns the expressions as trees, in which each shared call is a reference. */
  public Steps steps() {
    Layer layer = Layer.read(new ExprGraph(), this);
    RexWriter writer = RexWriter.over(layer.inputs());
    Expr condition = layer.condition();
    List<SharedCall> shared =
        SharedCall.of(
            layer.verdict(policy),
            layer.roots(),
            policy.alwaysRun(condition == null ? layer.projects() : List.of(condition)),
            writer);
    return new Steps(
        shared, condition == null ? null : writer.write(condition), writer.write(layer.projects()));
  }

  /** Returns Projects and Filters that give the same rows, with shared calls as columns. */
  public RelNode stacked() {
    ExprGraph graph = new ExprGraph();
    Layer layer = Layer.read(graph, this);
    if (!layer.verdict(policy).with(Verdict.Reuse.ONE_CALL_SITE).isEmpty()) {
      // As trees, such a call would run once for each use.
      return LogicalCalc.create(input, RexWriter.normalized(program, getCluster().getRexBuilder()));
    }
    RelNode stack =
        new Stacker(graph, policy.forColumns(), this, layer, Operators.logical())
            .unmarked()
            .stack();
    return Hints.keep(
        this,
        stack != null ? GuardedCasts.mend(stack) : layer.asFilterAndProject(Operators.logical()));
  }

  /**
   * Gives Volcano the stack. Its costs are blind to calls, so it would choose the plan in which the
   * stack is merged again. For the rest of this run, calls are therefore charged for.
   */
  private RelNode fallBack(RelBuilder unused) {
    RelOptCluster cluster = getCluster();
    if (!CallCosts.areCharged(cluster)) {
      RelMetadataProvider own = requireNonNull(cluster.getMetadataProvider());
      CallCosts.charge(cluster, policy);
      // The host may push the stack's Filter below a join, and the value must then come up again.
      BorrowedPlanner planner = new BorrowedPlanner(cluster.getPlanner());
      planner.add(CalcMarkRule.Config.DEFAULT.withPolicy(policy).toRule());
      planner.add(CalcCarryRule.Config.OVER_JOIN.withPolicy(policy).toRule());
      PlannerRun.of(cluster.getPlanner())
          .atEnd(
              () -> {
                planner.close();
                cluster.setMetadataProvider(own);
                cluster.invalidateMetadataQuery();
              });
    }
    return stacked();
  }

  @API(status = API.Status.INTERNAL)
  @Override
  public boolean sharesCalls() {
    return true;
  }

  @Override
  public @Nullable RelOptCost computeSelfCost(RelOptPlanner planner, RelMetadataQuery mq) {
    RelOptCost plain = super.computeSelfCost(planner, mq);
    return plain == null ? null : plain.multiplyBy(DISCOUNT);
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

  /** Gives a planner with no use for marks a way to drop them, even if it has been cleared. */
  @Override
  public RelNode onRegister(RelOptPlanner planner) {
    if (getConvention() == Convention.NONE) {
      planner.addRule(UNMARK);
      planner.addRule(CalcFilterSplitRule.INSTANCE);
    }
    return super.onRegister(planner);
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
