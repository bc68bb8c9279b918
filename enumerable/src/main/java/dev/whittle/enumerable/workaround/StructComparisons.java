package dev.whittle.enumerable.workaround;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.whittle.enumerable.runtime.StructKey;
import dev.whittle.enumerable.runtime.StructSet;
import dev.whittle.rex.JavaFunction;
import dev.whittle.rex.RexTrees;
import dev.whittle.rules.match.MarkedMatch;
import dev.whittle.rules.walk.Plans;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.calcite.jdbc.JavaRecordType;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Collect;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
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
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql2rel.SqlRexContext;
import org.jspecify.annotations.Nullable;

/**
 * Has expressions compare structs by value. Calcite compares the arrays that hold them by identity.
 */
public final class StructComparisons {
  private static final SqlOperator KEY = new OfKey("$KEY", "of");
  private static final SqlOperator KNOWN_KEY = new OfKey("$KNOWN_KEY", "ofKnown");
  private static final SqlOperator KEYS = new OfKey("$KEYS", "ofEach");
  private static final SqlOperator DOUBLE_KEY = new OfKey("$DOUBLE_KEY", "ofDouble");
  private static final SqlOperator REAL_KEY = new OfKey("$REAL_KEY", "ofReal");
  private static final SqlOperator VALUE = new OfKey("$VALUE", "valueOf");
  private static final SqlOperator COMPARE = new OfKey("$COMPARE", "compare");
  private static final SqlOperator SET =
      new JavaFunction("$SET", ReturnTypes.ARG0, StructSet.class, "of") {};
  private static final SqlOperator IN =
      new JavaFunction("$IN", ReturnTypes.BOOLEAN, StructSet.class, "isIn") {};

  /** The functions that compare the elements of a collection, or the keys of a map. */
  private static final Pattern COMPARING =
      Pattern.compile(
          "ARRAY_(CONTAINS|POSITION|REMOVE|DISTINCT|UNION|INTERSECT|EXCEPT|MAX|MIN)|ARRAYS_OVERLAP|SORT_ARRAY"
              + "|MAP_(CONTAINS_KEY|CONCAT)|MEMBER OF|(NOT )?SUBMULTISET OF|IS (NOT )?A SET|MULTISET (UNION DISTINCT|(INTERSECT|EXCEPT).*)");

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

  /** Returns whether equal values of a type may be different objects to a hash table. */
  static boolean needsKey(@Nullable RelDataType type) {
    return type != null
        && (holdsStruct(type)
            || SqlTypeUtil.isApproximateNumeric(type)
            || needsKey(type.getComponentType())
            || needsKey(type.getKeyType())
            || needsKey(type.getValueType()));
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
                : rel instanceof MarkedMatch match ? match.rewrite(new Mender(rel)) : rel);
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
        return onElements(call);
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
      return onKeys(super.visitWindow(window), StructComparisons::holdsStruct, rex);
    }

    /** Calcite's joins for IN know only values that are NULL as a whole. */
    @Override
    public RexNode visitSubQuery(RexSubQuery original) {
      RexSubQuery query = (RexSubQuery) super.visitSubQuery(original);
      boolean mayBePartlyNull =
          query.getOperands().stream().anyMatch(operand -> holdsStruct(operand.getType()))
              || (query.getOperands().size() > 1
                  && query.getType().isNullable()
                  && !terms.contains(original));
      if (!query.isA(SqlKind.IN) || !mayBePartlyNull) {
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

    private RexNode onElements(RexCall call) {
      RelDataType element =
          call.getOperands().stream()
              .map(
                  operand ->
                      operand.getType().getKeyType() != null
                          ? operand.getType().getKeyType()
                          : call.isA(SqlKind.ITEM) ? null : operand.getType().getComponentType())
              .filter(Objects::nonNull)
              .reduce(
                  (first, second) ->
                      call.getOperator().equals(SqlStdOperatorTable.MEMBER_OF) ? second : first)
              .orElse(null);
      if (!needsKey(element)
          || !(call.isA(SqlKind.ITEM)
              || COMPARING.matcher(call.getOperator().getName()).matches())) {
        return call;
      }
      List<RexNode> operands = new ArrayList<>();
      for (RexNode operand : call.getOperands()) {
        RelDataType type = keyed(operand.getType(), requireNonNull(element));
        operands.add(
            type.equals(operand.getType())
                ? operand
                : rex.makeCall(type, type.equals(keyType(rex)) ? KEY : KEYS, List.of(operand)));
      }
      boolean givesElements = !call.isA(Set.of(SqlKind.ITEM, SqlKind.ARRAY_POSITION));
      return value(
          call.clone(
              givesElements ? keyed(call.getType(), requireNonNull(element)) : call.getType(),
              operands),
          call.getType(),
          rex);
    }

    /** Returns the type of an operand or a result once each element in it is a key. */
    private RelDataType keyed(RelDataType type, RelDataType element) {
      RelDataTypeFactory types = rex.getTypeFactory();
      if (SqlTypeUtil.isBoolean(type) || SqlTypeUtil.isNull(type)) {
        return type;
      }
      return depth(type) <= depth(element)
          ? keyType(rex)
          : types.createTypeWithNullability(
              type.getValueType() != null
                  ? types.createMapType(keyType(rex), type.getValueType())
                  : types.createArrayType(keyType(rex), -1),
              type.isNullable());
    }

    private static int depth(@Nullable RelDataType type) {
      return type == null
          ? 0
          : 1 + Math.max(depth(type.getComponentType()), depth(type.getKeyType()));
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

  static RexWindow onKeys(RexWindow window, Predicate<RelDataType> wanted, RexBuilder rex) {
    UnaryOperator<RexNode> keyed = key -> wanted.test(key.getType()) ? key(key, rex) : key;
    List<RexNode> partition = window.partitionKeys.stream().map(keyed).toList();
    List<RexFieldCollation> order =
        window.orderKeys.stream()
            .map(key -> new RexFieldCollation(keyed.apply(key.left), key.right))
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

  /** Returns the key of a value that {@link #needsKey needs one}, and any other value as it is. */
  static RexNode key(RexNode value, RexBuilder rex) {
    RelDataType type = value.getType();
    if (!SqlTypeUtil.isApproximateNumeric(type)) {
      return needsKey(type) ? rex.makeCall(keyType(rex), KEY, List.of(value)) : value;
    }
    return isKey(value)
        ? value
        : rex.makeCall(
            type,
            type.getSqlTypeName() == SqlTypeName.REAL ? REAL_KEY : DOUBLE_KEY,
            List.of(value));
  }

  private static boolean isKey(RexNode node) {
    return node instanceof RexCall call
        && List.of(KEY, KNOWN_KEY, DOUBLE_KEY, REAL_KEY).contains(call.getOperator());
  }

  /** Undoes {@link #key} for a column that had {@code type}. */
  static RexNode value(RexNode column, RelDataType type, RexBuilder rex) {
    return column.getType().equals(type) ? column : rex.makeCall(type, VALUE, List.of(column));
  }

  static boolean hasKeys(RexNode condition) {
    return RexTrees.calls(List.of(condition)).stream().anyMatch(StructComparisons::isKey);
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
