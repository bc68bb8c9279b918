package dev.whittle.enumerable.jdbc;

import dev.whittle.enumerable.runtime.Interruptions;
import dev.whittle.enumerable.runtime.JdbcValues;
import dev.whittle.enumerable.time.FineTimes;
import dev.whittle.rules.walk.Plans;
import java.util.List;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.enumerable.EnumerableCalc;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.adapter.enumerable.JavaRowFormat;
import org.apache.calcite.adapter.enumerable.PhysType;
import org.apache.calcite.adapter.enumerable.PhysTypeImpl;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.tree.BlockBuilder;
import org.apache.calcite.linq4j.tree.BlockStatement;
import org.apache.calcite.linq4j.tree.DeclarationStatement;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.ForStatement;
import org.apache.calcite.linq4j.tree.Shuttle;
import org.apache.calcite.linq4j.tree.Statement;
import org.apache.calcite.linq4j.tree.Types;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rex.RexProgramBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Passes the rows of a statement through {@link JdbcValues}, and has the loops of Calcite's windows
 * ask whether it has been cancelled.
 */
public final class CompiledResult extends SingleRel implements EnumerableRel {
  private CompiledResult(RelNode input) {
    super(input.getCluster(), input.getTraitSet(), input);
  }

  /** Returns a plan that needs neither as it is. */
  static RelRoot of(RelRoot root) {
    if (!(root.rel instanceof EnumerableRel)
        || !(values(root.rel).isNeeded(root.rel.getRowType())
            || Plans.contains(root.rel, Window.class::isInstance))) {
      return root;
    }
    if (root.isRefTrivial()) {
      return root.withRel(new CompiledResult(root.rel));
    }
    // Calcite would drop the sort keys afterwards, and find values that are no longer its own.
    RexProgramBuilder shown =
        new RexProgramBuilder(root.rel.getRowType(), root.rel.getCluster().getRexBuilder());
    root.fields.forEach(field -> shown.addProject(field.getKey(), null));
    return RelRoot.of(
        new CompiledResult(EnumerableCalc.create(root.rel, shown.getProgram())),
        root.validatedRowType,
        root.kind);
  }

  private static JdbcValues values(RelNode rel) {
    return new JdbcValues(rel.getRowType(), FineTimes.areExact(rel.getCluster().getTypeFactory()));
  }

  @Override
  public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
    return new CompiledResult(sole(inputs));
  }

  @Override
  public Result implement(EnumerableRelImplementor implementor, Prefer prefer) {
    Result source = implementor.visitChild(this, 0, (EnumerableRel) input, Prefer.ARRAY);
    PhysType type =
        PhysTypeImpl.of(implementor.getTypeFactory(), getRowType(), JavaRowFormat.ARRAY);
    BlockBuilder block = new BlockBuilder();
    Expression interruptions =
        block.append(
            "interruptions", Expressions.new_(Interruptions.class, DataContext.ROOT), false);
    Expression rows =
        source.physType.convertTo(
            block.append("rows", watched(source.block, interruptions), false), type.getFormat());
    block.add(
        values(this).isNeeded(getRowType())
            ? Expressions.call(
                implementor.stash(values(this), JdbcValues.class),
                Types.lookupMethod(
                    JdbcValues.class, "convert", Enumerable.class, DataContext.class),
                rows,
                DataContext.ROOT)
            : rows);
    return implementor.result(type, block.toBlock());
  }

  private static BlockStatement watched(BlockStatement code, Expression interruptions) {
    return code.accept(
        new Shuttle() {
          @Override
          public ForStatement visit(
              ForStatement loop,
              List<DeclarationStatement> declarations,
              @Nullable Expression condition,
              @Nullable Expression step,
              Statement body) {
            return super.visit(
                loop,
                declarations,
                condition,
                step,
                Expressions.block(
                    Expressions.statement(Expressions.call(interruptions, "step")), body));
          }
        });
  }
}
