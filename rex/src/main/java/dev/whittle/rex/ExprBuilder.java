package dev.whittle.rex;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** Makes conditions and guards in a graph. */
@API(status = API.Status.INTERNAL)
public final class ExprBuilder {
  private final ExprGraph graph;
  private final RexBuilder rexBuilder;

  public ExprBuilder(ExprGraph graph, RexBuilder rexBuilder) {
    this.graph = graph;
    this.rexBuilder = rexBuilder;
  }

  /** Returns the conjunction of {@code terms}, or null for none. */
  public @Nullable Expr andOrNull(List<Expr> terms) {
    return terms.isEmpty() ? null : and(terms);
  }

  public Expr and(List<Expr> terms) {
    return join(
        SqlStdOperatorTable.AND, terms.stream().flatMap(t -> t.conjuncts().stream()).toList());
  }

  public Expr or(List<Expr> terms) {
    return join(SqlStdOperatorTable.OR, terms);
  }

  private Expr join(SqlOperator operator, List<Expr> terms) {
    if (terms.size() == 1) {
      return terms.get(0);
    }
    return call(bool(terms.stream().anyMatch(term -> term.type().isNullable())), operator, terms);
  }

  /** Applies a test that is never NULL, such as {@code IS NOT FALSE}. */
  public Expr test(SqlOperator operator, Expr operand) {
    return call(bool(false), operator, List.of(operand));
  }

  public Expr isTrue(Expr condition) {
    return condition.type().isNullable() ? test(SqlStdOperatorTable.IS_TRUE, condition) : condition;
  }

  /**
   * Returns 0, FALSE or the empty text. Calcite makes no zero of an unsigned type, but casts to
   * one.
   */
  public static RexNode zero(RelDataType type, RexBuilder rexBuilder) {
    return SqlTypeUtil.isExactNumeric(type) && type.getSqlTypeName().name().startsWith("U")
        ? RexTrees.cast(type, rexBuilder.makeExactLiteral(BigDecimal.ZERO), rexBuilder)
        : rexBuilder.makeZeroLiteral(type);
  }

  /**
   * Casts a value unless it has the type. A cast that only changes nullability is taken off first.
   */
  public Expr cast(Expr value, RelDataType type) {
    if (value.type().equals(type)) {
      return value;
    }
    Expr bare = withoutNullabilityCast(value);
    return bare.equals(value)
        ? call(type, SqlStdOperatorTable.CAST, List.of(value))
        : cast(bare, type);
  }

  public Expr withoutNullabilityCast(Expr value) {
    if (value.kind() != SqlKind.CAST) {
      return value;
    }
    Expr operand = value.operands().get(0);
    // A quotient has more digits than its type says, until a cast rounds it.
    boolean mayRound =
        SqlTypeUtil.isDecimal(value.type())
            && (operand.template() instanceof RexCall || operand.type().equals(value.type()));
    return !mayRound
            && SqlTypeUtil.equalSansNullability(
                rexBuilder.getTypeFactory(), value.type(), operand.type())
        ? operand
        : value;
  }

  /** Casts the first of some values to the types of a row. */
  public List<Expr> cast(List<Expr> values, RelDataType row) {
    return row.getFieldList().stream()
        .map(field -> cast(values.get(field.getIndex()), field.getType()))
        .toList();
  }

  public Expr constant(RexNode node) {
    return graph.read(node, List.of());
  }

  public Expr call(RelDataType type, SqlOperator operator, List<Expr> operands) {
    List<RexNode> placeholders = new ArrayList<>();
    operands.forEach(operand -> placeholders.add(new RexInputRef(0, operand.type())));
    return graph.call((RexCall) rexBuilder.makeCall(type, operator, placeholders), operands);
  }

  private RelDataType bool(boolean nullable) {
    RelDataType type = rexBuilder.getTypeFactory().createSqlType(SqlTypeName.BOOLEAN);
    return rexBuilder.getTypeFactory().createTypeWithNullability(type, nullable);
  }

  /** Returns {@code CASE WHEN guard THEN value END}. */
  public Expr when(Expr guard, Expr value) {
    Expr otherwise = nullOf(value.type());
    return call(otherwise.type(), SqlStdOperatorTable.CASE, List.of(guard, value, otherwise));
  }

  public Expr nullOf(RelDataType type) {
    return constant(
        rexBuilder.makeNullLiteral(
            rexBuilder.getTypeFactory().createTypeWithNullability(type, true)));
  }
}
