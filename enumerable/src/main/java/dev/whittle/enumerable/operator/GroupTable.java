package dev.whittle.enumerable.operator;

import com.carrotsearch.hppc.BitMixer;
import com.carrotsearch.hppc.LongHashSet;
import com.carrotsearch.hppc.LongObjectHashMap;
import com.carrotsearch.hppc.ObjectObjectHashMap;
import dev.whittle.enumerable.codegen.Block;
import dev.whittle.enumerable.codegen.GeneratedClass;
import dev.whittle.enumerable.codegen.Value;
import dev.whittle.rex.Expr;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.linq4j.tree.Types;

/** The code that finds a row's group. Looking up a group that exists allocates nothing. */
abstract class GroupTable {
  /** Doubles are compared as boxes, as in Calcite, so that NaN is one group. */
  static final Set<Type> INTEGRAL = Set.of(byte.class, short.class, int.class, long.class);

  static GroupTable of(LoopGenerator loop, List<Expr> keys) {
    List<Type> types = keys.stream().map(k -> loop.translator.notNullJavaType(k.type())).toList();
    if (keys.isEmpty()) {
      return new Single(loop.owner);
    }
    if (keys.size() == 1) {
      return INTEGRAL.contains(types.get(0))
          ? new ByLong(loop.owner, new Single(loop.owner))
          : new ByObject(loop.owner);
    }
    ByRecord records = new ByRecord(loop, keys, types);
    return types.equals(List.of(int.class, int.class)) ? new ByLong(loop.owner, records) : records;
  }

  /** Adds the code that makes a group, and returns that. */
  interface Creator {
    Expression group(Block block);
  }

  abstract void start(Block block);

  /** Adds the code that looks up {@code keys}, and runs {@code create} if they are new. */
  abstract Expression findOrCreate(List<Value> keys, Block block, Creator create);

  /** As {@link #findOrCreate}, for groups that have no state, and so need not be found again. */
  void createIfNew(List<Value> keys, Block block, Creator create) {
    findOrCreate(keys, block, create);
  }

  private static Expression isAbsent(Expression group) {
    return Expressions.equal(group, Value.NULL);
  }

  private static Expression get(Expression map, Class<?> keyType, Expression key) {
    return Expressions.call(map, Types.lookupMethod(Types.toClass(map.type), "get", keyType), key);
  }

  private static Expression put(
      Expression map, Class<?> keyType, Expression key, Expression group) {
    return Expressions.call(
        map, Types.lookupMethod(Types.toClass(map.type), "put", keyType, Object.class), key, group);
  }

  /** The one group of a lane in which no key varies. */
  private static final class Single extends GroupTable {
    private final Expression group;

    Single(GeneratedClass owner) {
      group = owner.field("onlyGroup", Object.class);
    }

    @Override
    void start(Block block) {}

    @Override
    Expression findOrCreate(List<Value> keys, Block block, Creator create) {
      block.when(isAbsent(group), missing -> missing.assign(group, create.group(missing)));
      return group;
    }
  }

  /** Groups by one integer, date or the like, or by two of 32 bits. */
  private static final class ByLong extends GroupTable {
    private final Expression map;
    private final Expression seen;
    private final GroupTable withNulls;

    ByLong(GeneratedClass owner, GroupTable withNulls) {
      this.map = owner.field("groups", LongObjectHashMap.class);
      this.seen = owner.field("seen", LongHashSet.class);
      this.withNulls = withNulls;
    }

    @Override
    void start(Block block) {
      block.assign(map, Expressions.new_(LongObjectHashMap.class));
      block.assign(seen, Expressions.new_(LongHashSet.class));
      withNulls.start(block);
    }

    @Override
    Expression findOrCreate(List<Value> keys, Block block, Creator create) {
      ParameterExpression group = block.variable("found", Object.class);
      block.when(
          hasNull(keys),
          ifNull -> ifNull.assign(group, withNulls.findOrCreate(keys, ifNull, create)),
          known -> {
            Expression key = known.let("key", packed(keys));
            known.assign(group, get(map, long.class, key));
            known.when(
                isAbsent(group),
                missing -> {
                  missing.assign(group, create.group(missing));
                  missing.run(put(map, long.class, key, group));
                });
          });
      return group;
    }

    @Override
    void createIfNew(List<Value> keys, Block block, Creator create) {
      block.when(
          hasNull(keys),
          ifNull -> withNulls.createIfNew(keys, ifNull, create),
          known -> known.when(Expressions.call(seen, "add", packed(keys)), create::group));
    }

    private static Expression hasNull(List<Value> keys) {
      return Expressions.foldOr(keys.stream().map(Value::isNull).toList());
    }

    private static Expression packed(List<Value> keys) {
      return keys.stream()
          .map(key -> key.as(long.class))
          .reduce(
              (high, low) ->
                  Expressions.add(
                      Expressions.leftShift(high, Expressions.constant(Integer.SIZE)), low))
          .orElseThrow();
    }
  }

  /** Groups by one value of any other type. */
  private static final class ByObject extends GroupTable {
    private final Expression map;

    ByObject(GeneratedClass owner) {
      map = owner.field("groups", ObjectObjectHashMap.class);
    }

    @Override
    void start(Block block) {
      block.assign(map, Expressions.new_(ObjectObjectHashMap.class));
    }

    @Override
    Expression findOrCreate(List<Value> keys, Block block, Creator create) {
      Expression key = block.let("key", keys.get(0).boxed());
      ParameterExpression group =
          block.variable("found", Object.class, get(map, Object.class, key));
      block.when(
          isAbsent(group),
          missing -> {
            missing.assign(group, create.group(missing));
            missing.run(put(map, Object.class, key, group));
          });
      return group;
    }
  }

  /** Groups by several keys, in a record that is filled again for each row until it is stored. */
  private static final class ByRecord extends GroupTable {
    private final List<Type> keyTypes = new ArrayList<>();
    private final ByObject records;
    private final Expression probe;

    ByRecord(LoopGenerator loop, List<Expr> keys, List<Type> types) {
      // The record's own hash, 31 * a + b, collides for small integers, so we add a better one.
      Accumulator.Layout layout = new Accumulator.Layout();
      layout.add(int.class);
      for (int i = 0; i < keys.size(); i++) {
        keyTypes.add(INTEGRAL.contains(types.get(i)) ? types.get(i) : Object.class);
        layout.add(keyTypes.get(i));
        if (INTEGRAL.contains(types.get(i))) {
          layout.add(boolean.class);
        }
      }
      records = new ByObject(loop.owner);
      probe = loop.owner.field("probe", layout.toRecord(loop.translator.types()));
    }

    @Override
    void start(Block block) {
      records.start(block);
      block.assign(probe, Expressions.new_(probe.type));
    }

    @Override
    Expression findOrCreate(List<Value> keys, Block block, Creator create) {
      ParameterExpression hash = block.variable("hash", int.class);
      int next = 1;
      for (int i = 0; i < keys.size(); i++) {
        Value key = keys.get(i);
        Type type = keyTypes.get(i);
        Expression field = Accumulator.Layout.field(probe, next++);
        Expression own = field;
        if (type.equals(Object.class)) {
          block.assign(field, key.boxed());
          own =
              Expressions.call(Types.lookupMethod(Objects.class, "hashCode", Object.class), field);
        } else {
          Expression zero = Expressions.constant(0, type);
          block.assign(field, Expressions.condition(key.isNull(), zero, key.as(type)));
          block.assign(Accumulator.Layout.field(probe, next++), key.isNull());
        }
        Expression sum = Expressions.add(Expressions.convert_(hash, long.class), own);
        block.assign(
            hash, Expressions.call(Types.lookupMethod(BitMixer.class, "mixPhi", long.class), sum));
        block.grow(2);
      }
      block.assign(Accumulator.Layout.field(probe, 0), hash);
      return records.findOrCreate(
          List.of(Value.of(probe)),
          block,
          missing -> {
            missing.assign(probe, Expressions.new_(probe.type));
            return create.group(missing);
          });
    }
  }
}
