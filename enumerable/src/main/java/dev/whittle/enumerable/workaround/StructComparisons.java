package dev.whittle.enumerable.workaround;

import com.google.common.collect.ImmutableList;
import dev.whittle.enumerable.runtime.StructKey;
import dev.whittle.enumerable.runtime.StructSet;
import dev.whittle.rex.JavaFunction;
import dev.whittle.rex.RexTrees;
import dev.whittle.rules.walk.Plans;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.apache.calcite.jdbc.JavaRecordType;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Collect;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql2rel.SqlRexContext;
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
  private static final SqlOperator SET =
      new JavaFunction("$SET", ReturnTypes.ARG0, StructSet.class, "of") {};
  private static final SqlOperator IN =
      new JavaFunction("$IN", ReturnTypes.BOOLEAN, StructSet.class, "isIn") {};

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
        rel ->
            rel instanceof Project || rel instanceof Filter || rel instanceof Join
                ? rel.accept(new Mender(rel))
                : rel);
  }

  private static final class Mender extends RexShuttle {
    private final RexBuilder rex;
    private final List<RexNode> terms;

    Mender(RelNode rel) {
      this.rex = rel.getCluster().getRexBuilder();
      this.terms =
          RelOptUtil.conjunctions(
              rel instanceof Filter filter
                  ? filter.getCondition()
                  : rel instanceof Join join ? join.getCondition() : null);
    }

    @Override
    public RexNode visitCall(RexCall original) {
      RexCall call = (RexCall) super.visitCall(original);
      if (!comparesStructs(call)) {
        return call;
      }
      // Where only TRUE counts, an equality stays one, so that it can be a join's key.
      if (call.isA(SqlKind.EQUALS)
          && terms.contains(original)
          && Collections.frequency(RexTrees.calls(terms), original) == 1) {
        return onKeys(call, KNOWN_KEY, rex);
      }
      if (call.isA(Set.of(SqlKind.IS_DISTINCT_FROM, SqlKind.IS_NOT_DISTINCT_FROM))) {
        return onKeys(call, KEY, rex);
      }
      RexNode isEquality = rex.makeLiteral(call.isA(Set.of(SqlKind.EQUALS, SqlKind.NOT_EQUALS)));
      RexNode order =
          rex.makeCall(
              nullable(SqlTypeName.INTEGER),
              COMPARE,
              List.of(call.getOperands().get(0), call.getOperands().get(1), isEquality));
      return call.clone(call.getType(), List.of(order, rex.makeExactLiteral(BigDecimal.ZERO)));
    }

    @Override
    public RexWindow visitWindow(RexWindow window) {
      return onKeys(super.visitWindow(window), rex);
    }

    /** Calcite's joins for IN know only values that are NULL as a whole. */
    @Override
    public RexNode visitSubQuery(RexSubQuery original) {
      RexSubQuery query = (RexSubQuery) super.visitSubQuery(original);
      if (!query.isA(SqlKind.IN)
          || query.getOperands().stream().noneMatch(operand -> holdsStruct(operand.getType()))) {
        return query;
      }
      RelNode rows =
          Collect.create(
              only(key(row(rex.identityProjects(query.rel.getRowType())), rex), query.rel),
              SqlKind.ARRAY_QUERY_CONSTRUCTOR,
              "ROWS");
      RelDataType set = rex.getTypeFactory().createJavaType(StructSet.class);
      RelNode members = only(rex.makeCall(set, SET, List.of(rex.makeInputRef(rows, 0))), rows);
      RexNode isIn =
          rex.makeCall(
              nullable(SqlTypeName.BOOLEAN),
              IN,
              List.of(row(query.getOperands()), RexSubQuery.scalar(members)));
      return query.getType().isNullable() ? isIn : rex.makeCall(SqlStdOperatorTable.IS_TRUE, isIn);
    }

    private RexNode row(List<RexNode> fields) {
      return fields.size() == 1 ? fields.get(0) : rex.makeCall(SqlStdOperatorTable.ROW, fields);
    }

    private static RelNode only(RexNode column, RelNode input) {
      return LogicalProject.create(
          input, List.of(), List.of(column), (List<String>) null, Set.of());
    }

    private RelDataType nullable(SqlTypeName name) {
      return rex.getTypeFactory()
          .createTypeWithNullability(rex.getTypeFactory().createSqlType(name), true);
    }
  }

  static RexWindow onKeys(RexWindow window, RexBuilder rex) {
    List<RexNode> partition = window.partitionKeys.stream().map(key -> key(key, rex)).toList();
    List<RexFieldCollation> order =
        window.orderKeys.stream()
            .map(key -> new RexFieldCollation(key(key.left, rex), key.right))
            .toList();
    return partition.equals(window.partitionKeys) && order.equals(window.orderKeys)
        ? window
        : rex.makeWindow(
            partition,
            ImmutableList.copyOf(order),
            window.getLowerBound(),
            window.getUpperBound(),
            window.isRows(),
            window.getExclude());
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

  /**
   * Converts IS [NOT] DISTINCT FROM on structs, which Calcite would take apart wrongly. Returns
   * null for any other node.
   */
  public static @Nullable RexNode convert(SqlNode node, SqlRexContext context) {
    if (!(node instanceof SqlCall call)
        || !call.isA(Set.of(SqlKind.IS_DISTINCT_FROM, SqlKind.IS_NOT_DISTINCT_FROM))
        || !call.getOperandList().stream()
            .allMatch(
                operand ->
                    holdsStruct(context.getValidator().getValidatedNodeTypeIfKnown(operand)))) {
      return null;
    }
    RexBuilder rex = context.getRexBuilder();
    return rex.makeCall(
        call.getOperator(),
        call.getOperandList().stream()
            .map(operand -> key(context.convertExpression(operand), rex))
            .toList());
  }
}
