package dev.whittle.cli.analyze;

import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.List;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.tree.BlockBuilder;
import org.apache.calcite.linq4j.tree.BlockStatement;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.FieldDeclaration;
import org.apache.calcite.linq4j.tree.MethodCallExpression;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.linq4j.tree.Shuttle;
import org.apache.calcite.linq4j.tree.Types;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.SingleRel;
import org.jspecify.annotations.Nullable;

/**
 * Stands above a finished plan, and adds a counter to each call in the Java that the plan
 * generates. Counters in the plan itself would change what is shared.
 */
final class Probed extends SingleRel implements EnumerableRel {
  private final Probe probe;

  Probed(RelNode plan, Probe probe) {
    super(plan.getCluster(), plan.getTraitSet(), plan);
    this.probe = probe;
  }

  @Override
  public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
    return new Probed(sole(inputs), probe);
  }

  @Override
  public Result implement(EnumerableRelImplementor implementor, Prefer prefer) {
    Result plain = implementor.visitChild(this, 0, (EnumerableRel) input, prefer);
    Expression handle = implementor.stash(probe, Probe.class);
    BlockStatement counted = plain.block.accept(new Counters(handle, Survey.of(input)));
    BlockBuilder block = new BlockBuilder(/* optimizing= */ false);
    block.add(Expressions.statement(Expressions.call(handle, "start")));
    Expression rows = block.append("probed", counted, /* optimize= */ false);
    Method time = Types.lookupMethod(Probe.class, "time", Enumerable.class);
    block.add(Expressions.return_(null, Expressions.call(handle, time, rows)));
    return implementor.result(plain.physType, block.toBlock());
  }

  /** Turns {@code f(x)} into {@code probe.count(n, f(x))}. */
  private final class Counters extends Shuttle {
    private final Expression handle;
    private final Survey survey;

    Counters(Expression handle, Survey survey) {
      this.handle = handle;
      this.survey = survey;
    }

    /** A field holds a constant, and may be static, where the probe is out of reach. */
    @Override
    public Shuttle preVisit(FieldDeclaration field) {
      return new Shuttle();
    }

    @Override
    public Expression visit(
        MethodCallExpression call, @Nullable Expression target, List<Expression> arguments) {
      Expression plain = super.visit(call, target, arguments);
      String function = survey.functionOf(call.method);
      if (function == null) {
        return plain;
      }
      Expression counter = Expressions.constant(probe.counterOf(function));
      Method count = countMethod(call.method.getReturnType());
      return Expressions.convert_(Expressions.call(handle, count, counter, plain), plain.type);
    }

    private static Method countMethod(Type result) {
      Primitive primitive = Primitive.of(result);
      if (primitive == null) {
        return Types.lookupMethod(Probe.class, "countObject", int.class, Object.class);
      }
      return switch (primitive) {
        case BOOLEAN -> Types.lookupMethod(Probe.class, "countBoolean", int.class, boolean.class);
        case FLOAT, DOUBLE ->
            Types.lookupMethod(Probe.class, "countDouble", int.class, double.class);
        default -> Types.lookupMethod(Probe.class, "countLong", int.class, long.class);
      };
    }
  }
}
