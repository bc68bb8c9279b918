package dev.whittle.enumerable.operator;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import dev.whittle.enumerable.codegen.Block;
import dev.whittle.enumerable.codegen.Value;
import dev.whittle.enumerable.runtime.Elements;
import dev.whittle.rex.Expr;
import dev.whittle.rules.reuse.Layer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.calcite.adapter.enumerable.EnumUtils;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.Types;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Uncollect;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexFieldAccess;
import org.jspecify.annotations.Nullable;

/**
 * Goes through the elements of an array for each outer row. A NULL array has none, and a NULL
 * struct gives NULL fields.
 */
final class UnnestCursor implements Cursor {
  private final LoopGenerator loop;
  private final Rows outer;
  private final Level level;
  private final Expression elements;
  private final Expression element;
  private final Expression ordinal;
  private final Expression isUnmatched;
  private final Expression isPadded;
  private final boolean pads;
  private final Expr array;
  private final Supplier<Expression> advance = Suppliers.memoize(this::declareAdvance);
  private @Nullable Expr condition;

  private UnnestCursor(Rows outer, Expr array, boolean pads, LoopGenerator loop) {
    this.loop = loop;
    this.outer = outer;
    this.array = array;
    this.pads = pads;
    this.level = loop.kept.level(null);
    this.elements = loop.owner.field("elements", Iterator.class);
    this.element = loop.owner.field("element", Object.class);
    this.ordinal = loop.owner.field("ordinal", int.class);
    this.isUnmatched = loop.owner.field("isUnmatched", boolean.class);
    this.isPadded = loop.owner.field("isPadded", boolean.class);
  }

  static Rows rows(CompiledUnnest unnest, LoopGenerator loop) {
    if (unnest instanceof Uncollect uncollect) {
      Rows outer = loop.rows(uncollect.getInput());
      UnnestCursor cursor = new UnnestCursor(outer, outer.columns().get(0), false, loop);
      return new Rows(cursor, cursor.level, null, cursor.fields(uncollect));
    }
    Correlate correlate = (Correlate) unnest;
    Uncollect uncollect = requireNonNull(CompiledUnnest.uncollectOf(correlate));
    Rows outer = loop.outerRows(correlate.getLeft(), unnest.policy());
    Layer array = correlated(Layer.read(loop.graph, uncollect.getInput()), correlate, outer, loop);
    loop.kept.share(array.roots(), array.verdict(unnest.policy()), outer.level());
    UnnestCursor cursor =
        new UnnestCursor(
            outer, array.projects().get(0), correlate.getJoinType() == JoinRelType.LEFT, loop);
    loop.kept.keepAcrossRows(array.roots(), unnest.policy());
    List<Expr> right = cursor.fields(uncollect);
    if (correlate.getRight() instanceof CompiledCalc calc) {
      Layer layer = correlated(Layer.read(loop.graph, calc, right), correlate, outer, loop);
      loop.kept.share(layer.roots(), layer.verdict(calc.policy()), cursor.level);
      loop.kept.keepAcrossRows(layer.roots(), calc.policy());
      layer.projects().stream()
          .filter(Expr::isComputed)
          .forEach(column -> loop.kept.keep(column, cursor.level));
      cursor.condition = layer.condition();
      right = layer.projects();
    }
    List<Expr> row = new ArrayList<>(outer.columns());
    right.forEach(
        column ->
            row.add(
                cursor.pads
                    ? loop.orNull(column, Expressions.not(cursor.isPadded), cursor.level)
                    : column));
    return new Rows(cursor, cursor.level, null, row);
  }

  /** Returns a layer that reads the outer row itself, and not through the variable. */
  private static Layer correlated(
      Layer layer, Correlate correlate, Rows outer, LoopGenerator loop) {
    Map<Expr, Expr> reads = new HashMap<>();
    for (Expr node : Expr.postOrder(layer.roots())) {
      if (node.template() instanceof RexFieldAccess access
          && node.operands().isEmpty()
          && access.getReferenceExpr() instanceof RexCorrelVariable variable
          && variable.id.equals(correlate.getCorrelationId())) {
        reads.put(node, outer.columns().get(access.getField().getIndex()));
      }
    }
    return layer.replace(loop.graph, reads);
  }

  private List<Expr> fields(Uncollect uncollect) {
    boolean isSpread =
        requireNonNull(array.type().getComponentType()).isStruct()
            && uncollect.getItemAliases().isEmpty();
    List<Expr> fields = new ArrayList<>();
    for (RelDataTypeField field : uncollect.getRowType().getFieldList()) {
      boolean isOrdinal =
          uncollect.withOrdinality
              && field.getIndex() == uncollect.getRowType().getFieldCount() - 1;
      Expression object =
          isSpread
              ? Expressions.call(
                  Elements.class,
                  "field",
                  element,
                  Expressions.constant(field.getIndex()),
                  Expressions.constant(field.getName()))
              : element;
      fields.add(
          loop.leaf(
              field.getType(),
              level,
              block ->
                  Value.of(
                      block.let(
                          "field",
                          isOrdinal
                              ? ordinal
                              : EnumUtils.convert(
                                  block.let("object", object),
                                  loop.objectType(field.getType()))))));
    }
    return fields;
  }

  @Override
  public Expression open() {
    return loop.owner.later(
        "open",
        void.class,
        List.of(),
        body -> {
          body.assign(elements, Expressions.call(Collections.class, "emptyIterator"));
          body.assign(isUnmatched, Value.FALSE);
          body.run(outer.cursor().open());
        });
  }

  @Override
  public Expression advance() {
    return advance.get();
  }

  private Expression declareAdvance() {
    return loop.owner.later(
        "advance",
        boolean.class,
        List.of(),
        body -> {
          Expression matches =
              loop.owner.function("matches", List.of(), block -> loop.test(condition, block));
          Expression first =
              loop.owner.function(
                  "elements",
                  List.of(),
                  block ->
                      Expressions.call(
                          Types.lookupMethod(Elements.class, "of", Object.class),
                          loop.compiler().value(array, block).boxed()));
          Expression nextOuter = loop.next(outer);
          body.assign(isPadded, Value.FALSE);
          body.loop(
              Value.TRUE,
              each -> {
                loop.whileRows(
                    level,
                    Expressions.call(elements, "hasNext"),
                    each,
                    next -> {
                      next.assign(element, Expressions.call(elements, "next"));
                      next.increment(ordinal);
                      next.increment(level.counter());

                      next.when(matches, this::give);
                    });
                each.when(
                    isUnmatched,
                    lonely -> {
                      lonely.assign(isPadded, Value.TRUE);
                      lonely.increment(level.counter());
                      give(lonely);
                    });
                each.when(Expressions.not(nextOuter), end -> end.returns(Value.FALSE));
                each.assign(elements, first);
                each.assign(ordinal, Expressions.constant(0));
                each.assign(isUnmatched, Expressions.constant(pads));
              });
        });
  }

  private void give(Block block) {
    block.assign(isUnmatched, Value.FALSE);
    block.returns(Value.TRUE);
  }
}
