package dev.whittle.enumerable.operator;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import dev.whittle.enumerable.codegen.Block;
import dev.whittle.enumerable.codegen.Value;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.RexWriter;
import dev.whittle.rex.runtime.ColumnVector;
import dev.whittle.rules.reuse.Layer;
import dev.whittle.rules.scan.Batch;
import dev.whittle.rules.scan.LeafFilter;
import dev.whittle.rules.scan.NarrowedTable;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.BuiltInMethod;
import org.jspecify.annotations.Nullable;

/**
 * Goes through the rows of a table's batches. A column, or a field of a struct, is read straight
 * from the array of its vector.
 */
final class BatchCursor implements Cursor {
  /** A deeper term is no plain test of a leaf, and might be huge as a tree. */
  private static final int MAX_FILTER_DEPTH = 12;

  private final LoopGenerator loop;
  private final Expression table;
  private final Expression batches;
  private final Expression at;
  private final Expression size;
  private final Expression row;
  private final Level level;

  /**
   * The field that holds each array or vector that is read, by the expression that finds it in a
   * new batch.
   */
  private final Map<Expression, Expression> fetched = new LinkedHashMap<>();

  private final Supplier<Expression> advance = Suppliers.memoize(this::declareAdvance);

  private BatchCursor(NarrowedTable source, LoopGenerator loop) {
    this.loop = loop;
    this.table = loop.implementor.stash(source, NarrowedTable.class);
    this.batches = loop.owner.field("batches", Enumerator.class);
    this.at = loop.owner.field("at", int.class);
    this.size = loop.owner.field("size", int.class);
    this.row = loop.owner.field("row", ColumnVector.class);
    this.level = loop.kept.level(null);
  }

  /** Takes the Calc above the scan, if there is one, whose condition is offered to the table. */
  static Rows rows(CompiledTableScan scan, @Nullable CompiledCalc calc, LoopGenerator loop) {
    NarrowedTable source = requireNonNull(NarrowedTable.withBatches(scan.getTable()));
    List<LeafFilter> filters = new ArrayList<>(source.filters());
    Layer layer = calc == null ? null : Layer.read(new ExprGraph(), calc);
    if (layer != null && layer.conjuncts().stream().allMatch(Expr::isStable)) {
      filters.addAll(
          LeafFilter.of(
              RexWriter.over(layer.inputs())
                  .write(
                      layer.conjuncts().stream()
                          .filter(term -> term.depth() < MAX_FILTER_DEPTH)
                          .toList()),
              scan.getRowType()));
    }
    BatchCursor cursor = new BatchCursor(source.offering(filters), loop);
    return new Rows(
        cursor,
        cursor.level,
        null,
        source.readsNothing()
            ? List.of(
                loop.builder.constant(
                    loop.translator.rexBuilder().makeExactLiteral(BigDecimal.ZERO)))
            : cursor.fields(cursor.row, scan.getRowType(), false));
  }

  private List<Expr> fields(Expression vector, RelDataType struct, boolean mayBeNull) {
    List<Expr> leaves = new ArrayList<>();
    for (RelDataTypeField field : struct.getFieldList()) {
      Expression own = Expressions.call(vector, "field", Expressions.constant(field.getIndex()));
      RelDataType type =
          mayBeNull
              ? loop.translator.types().enforceTypeWithNullability(field.getType(), true)
              : field.getType();
      Expr leaf = loop.leaf(type, level, block -> read(own, type, block));
      if (type.isStruct()) {
        Expr isNull =
            loop.leaf(
                loop.translator.types().createSqlType(SqlTypeName.BOOLEAN),
                level,
                block -> Value.of(isNull(own, block)));
        loop.holdsParts(leaf, fields(own, type, type.isNullable()), isNull);
      }
      leaves.add(leaf);
    }
    return leaves;
  }

  private Expression isNull(Expression vector, Block block) {
    return block.let("isNull", element(vector, "nulls"));
  }

  private Value read(Expression vector, RelDataType type, Block block) {
    ColumnVector.Kind kind = ColumnVector.Kind.of(type);
    if (kind == ColumnVector.Kind.STRUCT || kind == ColumnVector.Kind.OBJECT) {
      return Value.of(
          block.let(
              "value",
              Expressions.convert_(
                  Expressions.call(field(vector), "get", at), loop.objectType(type))));
    }
    Type java = loop.translator.notNullJavaType(type);
    Expression stored = element(vector, kind == ColumnVector.Kind.LONG ? "longs" : "doubles");
    Expression value =
        block.let(
            "value",
            java.equals(boolean.class)
                ? Expressions.notEqual(stored, Expressions.constant(0L))
                : Expressions.convert_(stored, java));
    return type.isNullable() ? new Value(value, isNull(vector, block)) : Value.of(value);
  }

  private Expression element(Expression vector, String array) {
    return Expressions.arrayIndex(field(Expressions.call(vector, array)), at);
  }

  private Expression field(Expression inBatch) {
    return fetched.computeIfAbsent(inBatch, key -> loop.owner.field("vector", key.type));
  }

  @Override
  public Expression open() {
    Block body = loop.owner.body();
    body.run(LoopGenerator.call("closeInput", batches));
    body.assign(
        batches,
        LoopGenerator.call("openInput", Expressions.call(table, "batches", DataContext.ROOT)));
    body.assign(size, Expressions.constant(0));
    return loop.owner.method("open", void.class, List.of(), body);
  }

  @Override
  public Expression advance() {
    return advance.get();
  }

  private Expression declareAdvance() {
    Expression nextBatch =
        loop.owner.later(
            "nextBatch",
            boolean.class,
            List.of(),
            body -> {
              body.assign(at, Expressions.constant(0));
              body.assign(size, Expressions.constant(0));
              body.loop(
                  Expressions.andAlso(
                      Expressions.equal(size, Expressions.constant(0)),
                      Expressions.call(batches, BuiltInMethod.ENUMERATOR_MOVE_NEXT.method)),
                  each -> {
                    Expression batch =
                        each.let(
                            "batch",
                            Expressions.convert_(
                                Expressions.call(batches, BuiltInMethod.ENUMERATOR_CURRENT.method),
                                Batch.class));
                    each.assign(size, Expressions.call(batch, "size"));
                    each.assign(row, Expressions.call(batch, "row"));
                    each.run(LoopGenerator.call("poll"));
                    loop.owner.sequence(
                        each,
                        List.of(),
                        fetched.entrySet().stream()
                            .<Consumer<Block>>map(
                                vector -> part -> part.assign(vector.getValue(), vector.getKey()))
                            .toList());
                  });
              body.returns(Expressions.greaterThan(size, Expressions.constant(0)));
            });
    return loop.owner.function(
        "advance",
        List.of(),
        body -> {
          body.increment(at);
          body.increment(level.counter());
          return Expressions.orElse(Expressions.lessThan(at, size), nextBatch);
        });
  }
}
