package dev.whittle.enumerable.operator;

import static java.util.Objects.requireNonNull;

import dev.whittle.enumerable.codegen.Block;
import dev.whittle.enumerable.codegen.Value;
import dev.whittle.enumerable.runtime.JoinTable;
import dev.whittle.rex.Expr;
import java.lang.reflect.Type;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.linq4j.tree.Types;
import org.apache.calcite.rel.core.JoinInfo;
import org.apache.calcite.util.mapping.IntPair;
import org.jspecify.annotations.Nullable;

/**
 * Finds the candidates of a join in a {@link JoinTable}. One integer key is its own hash, so it is
 * neither boxed nor compared.
 */
final class HashJoinCursor extends JoinCursor {
  private final JoinInfo keys;
  private final Value leftHash;
  private final Expression table;
  private @Nullable Expression clear;
  private @Nullable Expression build;

  HashJoinCursor(CompiledJoin.CompiledHashJoin join, LoopGenerator loop) {
    super(join, join.analyzeCondition().nonEquiConditions, loop);
    this.keys = join.analyzeCondition();
    this.leftHash =
        new Value(
            loop.owner.field("hash", long.class), loop.owner.field("hashIsNull", boolean.class));
    this.table = loop.owner.field("table", JoinTable.class);
    for (IntPair key : keys.pairs()) {
      Stream.of(left.columns().get(key.source))
          .filter(Expr::isComputed)
          .forEach(column -> loop.kept.keep(column, left.level()));
      Stream.of(rightInput.columns().get(key.target))
          .filter(Expr::isComputed)
          .forEach(column -> loop.kept.keep(column, rightInput.level()));
    }
  }

  @Override
  void openRight(Block block) {
    block.assign(table, Value.NULL);
  }

  @Override
  Expression hasRight(Block block) {
    holdAll(block);
    return join.getJoinType().generatesNullsOnLeft()
        ? Expressions.greaterThan(right.end, Expressions.constant(1))
        : Expressions.call(table, "listsAnyRow");
  }

  @Override
  void readKeys(Block block) {
    Value hash = hash(left.columns(), keys.leftKeys, block);
    block.assign(leftHash.java(), hash.java());
    block.assign(leftHash.isNull(), hash.isNull());
  }

  @Override
  void holdAll(Block block) {
    block.when(Expressions.equal(table, Value.NULL), missing -> missing.run(requireNonNull(build)));
  }

  @Override
  void firstCandidate(Block block) {
    block.assign(candidate, Expressions.constant(0));
    // The row of NULLs may be read before the right side has run.
    block.when(
        Expressions.equal(right.end, Expressions.constant(0)),
        first -> first.run(requireNonNull(clear)));
    // A NULL key finds no row, so it is no reason to run the right side.
    block.when(
        Expressions.not(leftHash.isNull()),
        known -> {
          holdAll(known);
          known.assign(candidate, Expressions.call(table, "first", leftHash.java()));
        });
  }

  @Override
  Expression hasCandidate() {
    return Expressions.notEqual(candidate, Expressions.constant(0));
  }

  @Override
  Expression takeCandidate(Block block) {
    block.assign(candidate, Expressions.call(table, "after", right.at));
    if (keys.leftKeys.size() == 1 && isInteger(0) && keys.nullExclusionFlags.get(0)) {
      return Value.TRUE;
    }
    return Expressions.foldAnd(
        IntStream.range(0, keys.leftKeys.size())
            .mapToObj(key -> loop.owner.function("sameKey", List.of(), body -> isSame(key, body)))
            .toList());
  }

  private Expression isSame(int key, Block block) {
    Value a = loop.compiler().value(left.columns().get(keys.leftKeys.get(key)), block);
    Value b = loop.compiler().value(right.columns.get(keys.rightKeys.get(key)), block);
    Expression same =
        isInteger(key)
            ? Expressions.equal(a.as(long.class), b.as(long.class))
            : Expressions.call(
                Types.lookupMethod(JoinTable.class, "equal", Object.class, Object.class),
                a.as(objectType(key)),
                b.as(objectType(key)));
    return Expressions.condition(
        Expressions.orElse(a.isNull(), b.isNull()),
        Expressions.andAlso(a.isNull(), b.isNull()),
        same);
  }

  private Type keyType(int key) {
    return loop.translator.notNullJavaType(left.columns().get(keys.leftKeys.get(key)).type());
  }

  private Type objectType(int key) {
    return Primitive.is(keyType(key)) ? Primitive.box(keyType(key)) : Object.class;
  }

  private boolean isInteger(int key) {
    return GroupTable.INTEGRAL.contains(keyType(key));
  }

  /** Returns the hash of some columns, which is NULL if no row can equal them. */
  private Value hash(List<Expr> columns, List<Integer> indexes, Block block) {
    ParameterExpression hash = block.variable("hash", long.class);
    ParameterExpression isNull = block.variable("isNull", boolean.class);
    for (int key = 0; key < indexes.size(); key++) {
      Value value = loop.compiler().value(columns.get(indexes.get(key)), block);
      Expression own =
          isInteger(key)
              ? value.as(long.class)
              : Expressions.call(
                  Types.lookupMethod(JoinTable.class, "hash", Object.class),
                  value.as(objectType(key)));
      Expression known = Expressions.condition(value.isNull(), Expressions.constant(0L), own);
      block.assign(
          hash, key == 0 ? known : Expressions.call(JoinTable.class, "combine", hash, known));
      if (keys.nullExclusionFlags.get(key)) {
        block.assign(isNull, Expressions.orElse(isNull, value.isNull()));
      }
    }
    return new Value(hash, isNull);
  }

  @Override
  void declareStorage() {
    clear = loop.owner.later("clear", void.class, List.of(), right::clear);
    build =
        loop.owner.later(
            "build",
            void.class,
            List.of(),
            body -> {
              Block hold = loop.owner.body();
              Value hash = hash(rightInput.columns(), keys.rightKeys, hold);
              hold.run(
                  Expressions.call(
                      table, "add", right.end, hash.java(), Expressions.not(hash.isNull())));
              right.append(null, hold);
              Expression holdRow = loop.owner.method("hold", void.class, List.of(), hold);
              Expression next = loop.next(rightInput);
              body.run(requireNonNull(clear));
              body.assign(table, Expressions.new_(JoinTable.class));
              body.run(rightInput.cursor().open());
              body.loop(next, each -> each.run(holdRow));
              body.run(Expressions.call(table, "index", right.end));
            });
  }
}
