package dev.whittle.enumerable.workaround;

import com.google.common.collect.Sets;
import dev.whittle.enumerable.runtime.StructKey;
import dev.whittle.rex.JavaFunction;
import dev.whittle.rex.RexTrees;
import dev.whittle.rules.walk.Plans;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.jdbc.JavaRecordType;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * Has expressions compare structs by value. Calcite compares the arrays that hold them by identity.
 */
@API(status = API.Status.INTERNAL)
public final class StructComparisons {
  private static final SqlOperator KEY = new OfKey("$KEY", "of");
  private static final SqlOperator KNOWN_KEY = new OfKey("$KNOWN_KEY", "ofKnown");
  private static final SqlOperator VALUE = new OfKey("$VALUE", "valueOf");
  private static final SqlOperator COMPARE = new OfKey("$COMPARE", "compare");

  private StructComparisons() {}

  private static final class OfKey extends JavaFunction {
    OfKey(String name, String method) {
      super(name, ReturnTypes.ARG0, StructKey.class, method);
    }
  }

  /**
   * Returns whether a type is or holds a struct that is no object of the user's, which has an
   * equality of its own.
   */
  public static boolean holdsStruct(@Nullable RelDataType type) {
    return type != null
        && !(type instanceof JavaRecordType)
        && (type.isStruct()
            || holdsStruct(type.getComponentType())
            || holdsStruct(type.getKeyType())
            || holdsStruct(type.getValueType()));
  }

  /**
   * Rewrites the comparisons that a query means by SQL's rules, in which a NULL field makes {@code
   * =} unknown.
   */
  public static RelNode mend(RelNode plan) {
    return Plans.everywhere(
        plan,
        rel -> {
          RexBuilder rex = rel.getCluster().getRexBuilder();
          // Where only TRUE counts, an equality stays one, so that it can be a join's key.
          List<RexNode> terms =
              RelOptUtil.conjunctions(
                  rel instanceof Filter filter
                      ? filter.getCondition()
                      : rel instanceof Join join ? join.getCondition() : null);
          Set<RexNode> keys =
              terms.stream()
                  .filter(term -> term.isA(SqlKind.EQUALS))
                  .collect(Collectors.toCollection(Sets::newIdentityHashSet));
          return !(rel instanceof Project || rel instanceof Filter || rel instanceof Join)
              ? rel
              : rel.accept(
                  new RexShuttle() {
                    @Override
                    public RexNode visitCall(RexCall original) {
                      RexCall call = (RexCall) super.visitCall(original);
                      if (!comparesStructs(call)) {
                        return call;
                      }
                      if (keys.contains(original)
                          && Collections.frequency(RexTrees.calls(terms), original) == 1) {
                        return onKeys(call, KNOWN_KEY, rex);
                      }
                      if (call.isA(
                          Set.of(SqlKind.IS_DISTINCT_FROM, SqlKind.IS_NOT_DISTINCT_FROM))) {
                        return onKeys(call, KEY, rex);
                      }
                      RelDataType integer =
                          rex.getTypeFactory()
                              .createTypeWithNullability(
                                  rex.getTypeFactory().createSqlType(SqlTypeName.INTEGER), true);
                      RexNode order =
                          rex.makeCall(
                              integer,
                              COMPARE,
                              List.of(
                                  call.getOperands().get(0),
                                  call.getOperands().get(1),
                                  rex.makeLiteral(
                                      call.isA(Set.of(SqlKind.EQUALS, SqlKind.NOT_EQUALS)))));
                      return call.clone(
                          call.getType(), List.of(order, rex.makeExactLiteral(BigDecimal.ZERO)));
                    }
                  });
        });
  }

  static boolean comparesStructs(RexCall call) {
    return call.isA(SqlKind.BINARY_COMPARISON)
        && !(call instanceof RexSubQuery)
        && call.getOperands().stream().allMatch(operand -> holdsStruct(operand.getType()));
  }

  /**
   * Rewrites a comparison that Calcite's own rules have made in order to find a value again, NULL
   * fields and all.
   */
  static RexNode onKeys(RexCall call, RexBuilder rex) {
    return onKeys(call, KEY, rex);
  }

  private static RexNode onKeys(RexCall call, SqlOperator key, RexBuilder rex) {
    return call.clone(
        call.getType(),
        call.getOperands().stream()
            .map(operand -> rex.makeCall(keyType(rex), key, List.of(operand)))
            .toList());
  }

  private static RelDataType keyType(RexBuilder rex) {
    return rex.getTypeFactory()
        .createTypeWithNullability(rex.getTypeFactory().createJavaType(StructKey.class), true);
  }

  /** Returns the key of a value that holds a struct, and any other value as it is. */
  static RexNode key(RexNode value, RexBuilder rex) {
    return holdsStruct(value.getType()) ? rex.makeCall(keyType(rex), KEY, List.of(value)) : value;
  }

  /** Undoes {@link #key} for a column that had {@code type}. */
  static RexNode value(RexNode column, RelDataType type, RexBuilder rex) {
    return column.getType().equals(type) ? column : rex.makeCall(type, VALUE, List.of(column));
  }

  static boolean hasKeys(RexNode condition) {
    return RexTrees.calls(List.of(condition)).stream()
        .anyMatch(call -> call.getOperator().equals(KEY) || call.getOperator().equals(KNOWN_KEY));
  }
}
