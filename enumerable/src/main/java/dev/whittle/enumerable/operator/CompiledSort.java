package dev.whittle.enumerable.operator;

import java.util.List;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.adapter.enumerable.EnumerableSort;
import org.apache.calcite.linq4j.tree.BlockBuilder;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.BasicSqlType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.BuiltInMethod;
import org.jspecify.annotations.Nullable;

/**
 * A sort on one integer or date. For a single key, Calcite's sort makes two BigDecimals in each
 * comparison. This one uses the comparator that Calcite generates for several keys.
 */
public final class CompiledSort extends EnumerableSort {
  private CompiledSort(RelTraitSet traits, RelNode input, RelCollation collation) {
    super(input.getCluster(), traits, input, collation, null, null);
  }

  /** Returns {@code sort} itself unless it has one such key. */
  public static Sort of(EnumerableSort sort) {
    List<Integer> keys = sort.getCollation().getKeys();
    return keys.size() == 1
            && isIntegral(sort.getRowType().getFieldList().get(keys.get(0)).getType())
        ? new CompiledSort(sort.getTraitSet(), sort.getInput(), sort.getCollation())
        : sort;
  }

  private static boolean isIntegral(RelDataType type) {
    SqlTypeName name = type.getSqlTypeName();
    return type instanceof BasicSqlType
        && (name == SqlTypeName.INTEGER || name == SqlTypeName.BIGINT || name == SqlTypeName.DATE);
  }

  @Override
  public CompiledSort copy(
      RelTraitSet traits,
      RelNode input,
      RelCollation collation,
      @Nullable RexNode offset,
      @Nullable RexNode fetch) {
    return new CompiledSort(traits, input, collation);
  }

  @Override
  public Result implement(EnumerableRelImplementor implementor, Prefer prefer) {
    Result input = implementor.visitChild(this, 0, (EnumerableRel) getInput(), prefer);
    BlockBuilder block = new BlockBuilder();
    Expression sorted =
        Expressions.call(
            block.append("rows", input.block),
            BuiltInMethod.ORDER_BY.method,
            Expressions.call(BuiltInMethod.IDENTITY_SELECTOR.method),
            input.physType.generateComparator(collation));
    block.add(Expressions.return_(null, sorted));
    return implementor.result(input.physType, block.toBlock());
  }
}
