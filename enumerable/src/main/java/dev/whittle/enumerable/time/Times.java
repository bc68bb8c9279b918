package dev.whittle.enumerable.time;

import static java.util.Objects.requireNonNull;

import dev.whittle.enumerable.barrier.Barriers;
import dev.whittle.rex.RexTrees;
import dev.whittle.rex.path.FieldPath;
import dev.whittle.rules.match.MarkedMatch;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rel.core.TableModify;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Pair;

/**
 * The one place that every expression on an instant or a fine timestamp passes. Calcite holds all
 * times as milliseconds, and lets those of different kinds meet as plain numbers.
 *
 * <p>Where they meet, this class casts them to one type. {@link FineTimes} and {@link LocalTimes}
 * then restate those casts, and each function of the calendar, on plain timestamps.
 */
public final class Times {
  /** These only compare, pick or pack their operands. */
  private static final Set<SqlKind> HAND_ON =
      EnumSet.of(
          SqlKind.CASE,
          SqlKind.COALESCE,
          SqlKind.NVL,
          SqlKind.NULLIF,
          SqlKind.IF,
          SqlKind.GREATEST,
          SqlKind.LEAST,
          SqlKind.GREATEST_PG,
          SqlKind.LEAST_PG,
          SqlKind.IS_NULL,
          SqlKind.IS_NOT_NULL,
          SqlKind.LEAD,
          SqlKind.LAG,
          SqlKind.PREV,
          SqlKind.NEXT,
          SqlKind.FIRST,
          SqlKind.LAST,
          SqlKind.RUNNING,
          SqlKind.FINAL);

  private final RexBuilder rex;
  private final FineTimes fine;
  private final FineOperators operators;

  private Times(RexBuilder rex) {
    this.rex = rex;
    this.fine = new FineTimes(rex, new LocalTimes(rex));
    this.operators = new FineOperators(rex, fine);
  }

  /** Restates a logical plan. A second call changes nothing. */
  public static RelNode mend(RelNode plan) {
    return Plans.everywhere(plan, new Times(plan.getCluster().getRexBuilder())::operator);
  }

  private RelNode operator(RelNode rel) {
    if (rel.getConvention() != Convention.NONE) {
      return rel;
    }
    if (rel instanceof SetOp) {
      return Plans.mapInputs(rel, input -> columns(input, rel.getRowType()));
    }
    if (rel instanceof TableModify insert && insert.isInsert()) {
      return Plans.mapInputs(
          rel, input -> columns(input, requireNonNull(insert.getTable()).getRowType()));
    }
    if (rel instanceof MarkedMatch match) {
      return operators.within(match).rewrite(new Expressions());
    }
    RelNode exact = operators.operator(rel);
    return exact instanceof Project
            || exact instanceof Filter
            || exact instanceof Join
            || exact instanceof Calc
            || exact instanceof TableFunctionScan
        ? exact.accept(new Expressions())
        : exact;
  }

  /** Casts the columns of a plan that are times of another kind than those of a row. */
  private RelNode columns(RelNode rel, RelDataType row) {
    List<RexNode> given = List.copyOf(rex.identityProjects(rel.getRowType()));
    List<RexNode> cast =
        Pair.zip(given, RelOptUtil.getFieldTypeList(row)).stream()
            .map(column -> cast(column.left, column.right))
            .toList();
    return cast.equals(given)
        ? rel
        : LogicalProject.create(rel, List.of(), cast, rel.getRowType().getFieldNames(), Set.of());
  }

  private final class Expressions extends RexShuttle {
    @Override
    public RexNode visitCall(RexCall original) {
      RexCall call = (RexCall) super.visitCall(original);
      if (call.getOperator() instanceof ClockFunction
          || call.isA(SqlKind.REINTERPRET)
          || Barriers.hides(call)
          || types(call).noneMatch(Times.this::holdsSpecial)) {
        return call;
      }
      RelDataType first =
          call.getOperands().isEmpty() ? call.getType() : call.getOperands().get(0).getType();
      if (call.isA(SqlKind.CAST)
          && first.getSqlTypeName() == call.getType().getSqlTypeName()
          && !differ(first, call.getType())) {
        return call;
      }
      if (call.isA(SqlKind.BINARY_COMPARISON)) {
        return fine.comparison(aligned(call));
      }
      return !call.isA(SqlKind.CAST) && handsOn(call) ? aligned(call) : fine.call(call);
    }

    @Override
    public RexNode visitOver(RexOver original) {
      RexOver over = (RexOver) super.visitOver(original);
      return operators.over(over, aligned(over.getType(), over.getKind(), over.getOperands()));
    }

    @Override
    public RexNode visitSubQuery(RexSubQuery original) {
      RexSubQuery query = (RexSubQuery) super.visitSubQuery(original);
      RelDataTypeFactory.Builder common = rex.getTypeFactory().builder();
      List<RexNode> operands = new ArrayList<>();
      Pair.forEach(
          query.getOperands(),
          query.rel.getRowType().getFieldList(),
          (operand, column) -> {
            RelDataType type = common(Stream.of(operand.getType(), column.getType()));
            operands.add(cast(operand, type));
            common.add(column.getName(), type);
          });
      RelNode rows = operands.isEmpty() ? query.rel : columns(query.rel, common.build());
      return operands.equals(query.getOperands()) && rows.equals(query.rel)
          ? query
          : ((RexSubQuery) query.clone(query.getType(), operands)).clone(rows);
    }

    @Override
    public RexNode visitLiteral(RexLiteral literal) {
      return fine.literal(literal);
    }

    @Override
    public RexNode visitDynamicParam(RexDynamicParam parameter) {
      return fine.parameter(parameter);
    }
  }

  private static Stream<RelDataType> types(RexCall call) {
    return Stream.concat(
        Stream.of(call.getType()), call.getOperands().stream().map(RexNode::getType));
  }

  private static boolean handsOn(RexCall call) {
    return call.isA(HAND_ON)
        || call.getOperator().isAggregator()
        || types(call).anyMatch(FieldPath::isNested);
  }

  private RexCall aligned(RexCall call) {
    return call.getOperator().isAggregator() || call.isA(SqlKind.ROW)
        ? call
        : call.clone(call.getType(), aligned(call.getType(), call.getKind(), call.getOperands()));
  }

  /** Casts the operands that a call compares or picks from to one type. */
  private List<RexNode> aligned(RelDataType result, SqlKind kind, List<RexNode> operands) {
    if (kind == SqlKind.MAP_VALUE_CONSTRUCTOR) {
      return Ord.zip(operands).stream()
          .map(
              part ->
                  cast(
                      part.e,
                      requireNonNull(
                          part.i % 2 == 0 ? result.getKeyType() : result.getValueType())))
          .toList();
    }
    RelDataType type =
        SqlTypeUtil.isDatetime(result) && kind != SqlKind.ITEM
            ? result
            : Stream.concat(Stream.of(result), operands.stream().map(RexNode::getType))
                .map(
                    nested ->
                        nested.getKeyType() != null
                            ? nested.getKeyType()
                            : nested.getComponentType())
                .filter(element -> element != null && SqlTypeUtil.isDatetime(element))
                .findFirst()
                .orElseGet(() -> common(operands.stream().map(RexNode::getType)));
    return operands.stream()
        .map(
            operand ->
                kind.belongsTo(SqlKind.BINARY_COMPARISON)
                        && SqlTypeUtil.isDatetime(operand.getType())
                    ? fine.toZoneOf(type, operand)
                    : cast(operand, type))
        .toList();
  }

  /** Returns an instant if any type is one, of the finest precision. */
  private RelDataType common(Stream<RelDataType> types) {
    List<RelDataType> all = types.toList();
    return all.stream().noneMatch(this::isSpecial)
        ? all.stream().findFirst().orElse(rex.getTypeFactory().createSqlType(SqlTypeName.NULL))
        : rex.getTypeFactory()
            .createSqlType(
                all.stream().anyMatch(LocalTimes::isInstant)
                    ? SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE
                    : SqlTypeName.TIMESTAMP,
                all.stream()
                    .filter(SqlTypeUtil::isDatetime)
                    .mapToInt(RelDataType::getPrecision)
                    .reduce(3, Math::max));
  }

  /** Returns a value as it is unless its numbers mean something else than those of {@code type}. */
  private RexNode cast(RexNode value, RelDataType type) {
    return differ(value.getType(), type)
        ? fine.call(
            (RexCall)
                RexTrees.cast(
                    rex.getTypeFactory()
                        .createTypeWithNullability(type, value.getType().isNullable()),
                    value,
                    rex))
        : value;
  }

  private boolean differ(RelDataType a, RelDataType b) {
    if (SqlTypeUtil.isDatetime(a) && SqlTypeUtil.isDatetime(b)) {
      return (isSpecial(a) || isSpecial(b))
          && (a.getSqlTypeName() != b.getSqlTypeName()
              || fine.ticksPerMilli(a) != fine.ticksPerMilli(b));
    }
    return a.getSqlTypeName() == b.getSqlTypeName()
        && Pair.zip(parts(a), parts(b)).stream().anyMatch(part -> differ(part.left, part.right));
  }

  private boolean isSpecial(RelDataType type) {
    return LocalTimes.isInstant(type) || fine.ticksPerMilli(type) > 1;
  }

  private boolean holdsSpecial(RelDataType type) {
    return isSpecial(type) || parts(type).stream().anyMatch(this::holdsSpecial);
  }

  static List<RelDataType> parts(RelDataType type) {
    return type.isStruct()
        ? RelOptUtil.getFieldTypeList(type)
        : Stream.of(type.getComponentType(), type.getKeyType(), type.getValueType())
            .filter(Objects::nonNull)
            .toList();
  }
}
