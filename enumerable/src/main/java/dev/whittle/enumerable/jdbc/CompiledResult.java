package dev.whittle.enumerable.jdbc;

import dev.whittle.enumerable.runtime.JdbcValues;
import java.util.List;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.adapter.enumerable.JavaRowFormat;
import org.apache.calcite.adapter.enumerable.PhysType;
import org.apache.calcite.adapter.enumerable.PhysTypeImpl;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.tree.BlockBuilder;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.Types;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.SingleRel;

/** Passes the rows of a statement through {@link JdbcValues}. */
final class CompiledResult extends SingleRel implements EnumerableRel {
  private CompiledResult(RelNode input) {
    super(input.getCluster(), input.getTraitSet(), input);
  }

  /** Returns a plan whose values need nothing as it is. */
  static RelRoot of(RelRoot root) {
    return root.rel instanceof EnumerableRel && JdbcValues.isNeeded(root.rel.getRowType())
        ? root.withRel(new CompiledResult(root.rel))
        : root;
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
    Expression rows =
        source.physType.convertTo(block.append("rows", source.block, false), type.getFormat());
    block.add(
        Expressions.call(
            implementor.stash(new JdbcValues(getRowType()), JdbcValues.class),
            Types.lookupMethod(JdbcValues.class, "convert", Enumerable.class, DataContext.class),
            rows,
            DataContext.ROOT));
    return implementor.result(type, block.toBlock());
  }
}
