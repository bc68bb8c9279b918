package dev.whittle.enumerable.operator;

import com.google.common.base.Suppliers;
import dev.whittle.enumerable.codegen.Block;
import dev.whittle.enumerable.codegen.OutputRow;
import dev.whittle.enumerable.codegen.Value;
import dev.whittle.rex.Expr;
import java.util.List;
import java.util.function.Supplier;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.PhysType;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.util.BuiltInMethod;

/** Goes through the rows of an operator that has code of its own. */
final class InputCursor implements Cursor {
  private final LoopGenerator loop;
  private final Expression input;
  private final Expression enumerator;
  private final Expression row;
  private final Level level;
  private final Supplier<Expression> advance = Suppliers.memoize(this::declareAdvance);
  private boolean isRead;

  private InputCursor(LoopGenerator loop, EnumerableRel.Result source) {
    this.loop = loop;
    this.enumerator = loop.owner.field("rows", Enumerator.class);
    this.row = loop.owner.field("row", source.physType.getJavaRowType());
    this.level = loop.kept.level(null);
    // An Aggregate runs where its code stands. So that code runs at the first opening, and no
    // other.
    Block body = loop.owner.body();
    source.block.statements.forEach(body::add);
    Expression make = loop.owner.method("makeInput", Enumerable.class, List.of(), body);
    Expression made = loop.outer.field("madeInput", Enumerable.class);
    this.input =
        loop.owner.function(
            "input",
            List.of(),
            block -> {
              block.when(Expressions.equal(made, Value.NULL), first -> first.assign(made, make));
              return made;
            });
  }

  static Rows rows(RelNode rel, LoopGenerator loop) {
    EnumerableRel.Result source = ((EnumerableRel) rel).implement(loop.implementor, loop.prefer);
    loop.format = source.format;
    InputCursor cursor = new InputCursor(loop, source);
    return new Rows(
        cursor,
        cursor.level,
        null,
        rel.getRowType().getFieldList().stream()
            .map(field -> cursor.column(field, source.physType))
            .toList());
  }

  private Expr column(RelDataTypeField field, PhysType type) {
    Expr leaf =
        loop.leaf(
            field.getType(),
            level,
            block -> {
              isRead = true;
              return loop.translator.leaf(
                  new RexInputRef(field.getIndex(), field.getType()),
                  (builder, index, storageType) -> type.fieldReference(row, index, storageType),
                  block);
            });
    loop.holdsObject(
        leaf,
        () -> {
          isRead = true;
          return Expressions.box(type.fieldReference(row, field.getIndex(), Object.class));
        });
    return leaf;
  }

  @Override
  public Expression open() {
    Block body = loop.owner.body();
    body.run(LoopGenerator.call("closeInput", enumerator));
    body.assign(enumerator, LoopGenerator.call("openInput", input));
    return loop.owner.method("open", void.class, List.of(), body);
  }

  @Override
  public Expression advance() {
    return advance.get();
  }

  /** The input need not compute rows of which nothing is read. */
  private Expression declareAdvance() {
    return loop.owner.later(
        "advance",
        boolean.class,
        List.of(),
        body -> {
          body.when(
              Expressions.call(enumerator, BuiltInMethod.ENUMERATOR_MOVE_NEXT.method),
              found -> {
                found.increment(level.counter());
                if (isRead) {
                  found.assign(
                      row,
                      OutputRow.typed(
                          Expressions.call(enumerator, BuiltInMethod.ENUMERATOR_CURRENT.method),
                          row.type));
                }
                found.returns(Value.TRUE);
              });
          body.run(LoopGenerator.call("closeInput", enumerator));
          body.assign(enumerator, Expressions.call(Linq4j.class, "emptyEnumerator"));
          body.returns(Value.FALSE);
        });
  }
}
