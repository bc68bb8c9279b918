package dev.whittle.enumerable.operator;

import dev.whittle.enumerable.runtime.HeldLimits;
import dev.whittle.enumerable.runtime.Scoped;
import dev.whittle.enumerable.runtime.SharedRows;
import dev.whittle.rules.expand.Expand;
import dev.whittle.rules.reuse.SharedPlan;
import dev.whittle.rules.walk.Plans;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.adapter.enumerable.EnumerableSort;
import org.apache.calcite.adapter.enumerable.JavaRowFormat;
import org.apache.calcite.adapter.enumerable.PhysType;
import org.apache.calcite.adapter.enumerable.PhysTypeImpl;
import org.apache.calcite.linq4j.function.Function0;
import org.apache.calcite.linq4j.tree.BlockBuilder;
import org.apache.calcite.linq4j.tree.BlockStatement;
import org.apache.calcite.linq4j.tree.Blocks;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.linq4j.tree.Statement;
import org.apache.calcite.linq4j.tree.Types;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Spool;

/** Runs a {@link SharedPlan} on the {@link SharedRows} that the root has made for the execution. */
public final class CompiledSharedPlan extends SharedPlan implements EnumerableRel {
  private final boolean readsAll;

  public CompiledSharedPlan(RelNode input, String key) {
    this(input, key, false);
  }

  private CompiledSharedPlan(RelNode input, String key, boolean readsAll) {
    super(input.getTraitSet(), input, key);
    this.readsAll = readsAll;
  }

  /** Returns a plan that makes the rows of its shared sub-plans anew for each execution. */
  public static RelNode scoped(RelNode plan, HeldLimits limits) {
    return Plans.contains(plan, SharedPlan.class::isInstance)
        ? new CompiledSharing(markFullReads(plan, false), limits)
        : plan;
  }

  /** Returns the code that runs a plan's as {@link Scoped} rows. */
  public static Expression scope(BlockStatement plan, List<? extends Expression> sharedRows) {
    return Expressions.call(
        Types.lookupMethod(Scoped.class, "of", Function0.class, SharedRows[].class),
        Expressions.lambda(Function0.class, plan),
        Expressions.newArrayInit(SharedRows.class, sharedRows));
  }

  private static RelNode markFullReads(RelNode rel, boolean readsAll) {
    List<RelNode> inputs = new ArrayList<>();
    for (RelNode input : rel.getInputs()) {
      boolean holdsInput =
          rel instanceof CompiledAggregate
              || rel instanceof EnumerableSort
              || (rel instanceof CompiledJoin.CompiledHashJoin && !inputs.isEmpty());
      inputs.add(
          markFullReads(
              input, holdsInput || (readsAll && (rel instanceof Calc || rel instanceof Expand))));
    }
    return rel instanceof SharedPlan shared
        ? new CompiledSharedPlan(inputs.get(0), shared.key(), readsAll)
        : inputs.equals(rel.getInputs()) ? rel : rel.copy(rel.getTraitSet(), inputs);
  }

  @Override
  protected Spool copy(RelTraitSet traits, RelNode input, Type readType, Type writeType) {
    return new CompiledSharedPlan(input, key(), readsAll);
  }

  private ParameterExpression rows() {
    return Expressions.parameter(
        Modifier.FINAL, SharedRows.class, "shared_" + key().replaceAll("\\W", "_"));
  }

  /** Each place has its own code, so all must give rows of one format. */
  @Override
  public Result implement(EnumerableRelImplementor implementor, Prefer prefer) {
    Result source = implementor.visitChild(this, 0, (EnumerableRel) input, Prefer.ARRAY);
    PhysType type =
        PhysTypeImpl.of(implementor.getTypeFactory(), getRowType(), JavaRowFormat.ARRAY);
    BlockBuilder compute = new BlockBuilder();
    compute.add(
        source.physType.convertTo(compute.append("rows", source.block, false), type.getFormat()));
    return implementor.result(
        type,
        Blocks.toFunctionBlock(
            Expressions.call(
                rows(),
                "or",
                Expressions.lambda(Function0.class, compute.toBlock()),
                Expressions.constant(readsAll))));
  }

  /** Stands at the root, and declares the shared rows. */
  private static final class CompiledSharing extends SingleRel implements EnumerableRel {
    private final HeldLimits limits;

    CompiledSharing(RelNode input, HeldLimits limits) {
      super(input.getCluster(), input.getTraitSet(), input);
      this.limits = limits;
    }

    @Override
    public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
      return new CompiledSharing(sole(inputs), limits);
    }

    @Override
    public Result implement(EnumerableRelImplementor implementor, Prefer prefer) {
      Map<String, CompiledSharedPlan> plans = new TreeMap<>();
      Plans.operators(input)
          .forEach(
              rel -> {
                if (rel instanceof CompiledSharedPlan plan) {
                  plans.put(plan.key(), plan);
                }
              });
      Result result = implementor.visitChild(this, 0, (EnumerableRel) input, prefer);
      List<Statement> statements = new ArrayList<>();
      for (CompiledSharedPlan plan : plans.values()) {
        statements.add(
            Expressions.declare(
                Modifier.FINAL,
                plan.rows(),
                Expressions.new_(SharedRows.class, limits.allowance(plan.isDeterministic()))));
      }
      statements.add(
          Expressions.return_(
              null,
              scope(result.block, plans.values().stream().map(CompiledSharedPlan::rows).toList())));
      return implementor.result(result.physType, Expressions.block(statements));
    }
  }
}
