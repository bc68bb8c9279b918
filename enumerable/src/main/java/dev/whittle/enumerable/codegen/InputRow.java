package dev.whittle.enumerable.codegen;

import dev.whittle.rex.Expr;
import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.calcite.adapter.enumerable.EnumUtils;
import org.apache.calcite.adapter.enumerable.PhysType;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.util.BuiltInMethod;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** A row of an enumerable input, which generated methods pass to each other. */
@API(status = API.Status.INTERNAL)
public final class InputRow implements RowReader {
  private final PhysType physType;
  private final Translator translator;
  private final ParameterExpression row;
  private final Map<Expr, Integer> fields = new HashMap<>();

  public InputRow(GeneratedClass owner, Translator translator, PhysType type, List<Expr> columns) {
    this.physType = type;
    this.translator = translator;
    this.row = owner.parameter("row", type.getJavaRowType());
    columns.forEach(column -> fields.put(column, fields.size()));
  }

  public ParameterExpression row() {
    return row;
  }

  /** Declares the row in a method that does not take it as a parameter. */
  public void declare(Expression untyped, Block block) {
    block.add(Expressions.declare(row.modifier, row, typed(untyped, row.type)));
  }

  /** Returns an object as the Java type of its row. */
  public static Expression typed(Expression untyped, Type rowType) {
    return rowType instanceof Class
        ? EnumUtils.convert(untyped, rowType)
        : Expressions.convert_(untyped, rowType);
  }

  /** Adds a loop over an enumerator. Its body can read the row, if {@code fetches}. */
  public void forEach(Expression enumerator, boolean fetches, Block block, Consumer<Block> body) {
    Expression current =
        fetches
            ? Expressions.call(enumerator, BuiltInMethod.ENUMERATOR_CURRENT.method)
            : Value.zero(row.type);
    block.add(
        Expressions.while_(
            Expressions.call(enumerator, BuiltInMethod.ENUMERATOR_MOVE_NEXT.method),
            block.nested(
                loop -> {
                  declare(current, loop);
                  body.accept(loop);
                })));
  }

  @Override
  public List<ParameterExpression> parameters() {
    return List.of(row);
  }

  @Override
  public Value read(Expr column, Block block) {
    return translator.leaf(
        new RexInputRef(Objects.requireNonNull(fields.get(column)), column.type()),
        (builder, index, storageType) -> physType.fieldReference(row, index, storageType),
        block);
  }

  /** Returns a column as the object that the input holds, or null if it is not a column. */
  public @Nullable Expression unconverted(Expr expr) {
    Integer index = fields.get(expr);
    return index == null
        ? null
        : Expressions.box(physType.fieldReference(row, index, Object.class));
  }
}
