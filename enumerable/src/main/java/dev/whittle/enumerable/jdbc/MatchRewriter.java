package dev.whittle.enumerable.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.whittle.rules.match.Position;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlInternalOperator;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlMatchRecognize;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.sql.validate.SqlValidator;
import org.jspecify.annotations.Nullable;

/** Respells the DEFINEs and the measures so that Calcite's own rewriting keeps their meaning. */
final class MatchRewriter extends SqlShuttle {
  /**
   * Returns its operand. Calcite moves a navigation one level into a call, which makes {@code
   * PREV(x + 1)} into {@code PREV(x) + PREV(1)}; this is the level that it may have.
   */
  static final SqlOperator HOLD =
      new SqlInternalOperator(
          "HOLD", SqlKind.OTHER_FUNCTION, 2, true, ReturnTypes.ARG0, null, OperandTypes.ANY);

  private final SqlValidator validator;
  private final RelDataType input;

  /** Each variable and subset as it was first spelled. */
  private final List<String> variables = new ArrayList<>();

  private MatchRewriter(SqlValidator validator, RelDataType input) {
    this.validator = validator;
    this.input = input;
  }

  static void rewrite(SqlMatchRecognize match, SqlValidator validator) {
    RelDataType input = requireNonNull(validator.getNamespace(match.getTableRef())).getRowType();
    MatchRewriter rewriter = new MatchRewriter(validator, input);
    rewriter.declare(match.getPattern());
    rewriter.declare(match.getSubsetList());
    rewriter.declare(match.getAfter());
    for (SqlNode definition : match.getPatternDefList()) {
      rewriter.declare(((SqlCall) definition).operand(1));
    }
    for (SqlNode item : Iterables.concat(match.getPatternDefList(), match.getMeasureList())) {
      SqlCall named = (SqlCall) item;
      named.setOperand(0, named.operand(0).accept(rewriter));
    }
  }

  /** Notes the variables under a node, and gives each one spelling. */
  private void declare(@Nullable SqlNode node) {
    forEachName(
        node,
        name -> {
          if (indexOf(variables, name.getSimple()) < 0) {
            variables.add(name.getSimple());
          }
          name.setNames(List.of(variables.get(indexOf(variables, name.getSimple()))), null);
        });
  }

  static void forEachName(@Nullable SqlNode node, Consumer<SqlIdentifier> action) {
    if (node != null) {
      node.accept(
          new SqlBasicVisitor<@Nullable Void>() {
            @Override
            public @Nullable Void visit(SqlIdentifier name) {
              action.accept(name);
              return null;
            }
          });
    }
  }

  private int indexOf(List<String> names, String name) {
    return validator.getCatalogReader().nameMatcher().indexOf(names, name);
  }

  /** Qualifies a plain column, for which Calcite would take the name of the table. */
  @Override
  public SqlNode visit(SqlIdentifier name) {
    int variable = name.names.size() > 1 ? indexOf(variables, name.names.get(0)) : -1;
    if (variable >= 0) {
      return fields(name.setName(0, variables.get(variable)));
    }
    if (validator.makeNullaryCall(name) != null
        || indexOf(input.getFieldNames(), name.names.get(0)) < 0) {
      return name;
    }
    return fields(name.add(0, Position.ANY, name.getParserPosition()));
  }

  /** Calcite would look for {@code f} of {@code A.s.f} among the columns. */
  private static SqlNode fields(SqlIdentifier name) {
    SqlNode value = name.getComponent(0, 2);
    for (int i = 2; i < name.names.size(); i++) {
      value =
          SqlStdOperatorTable.DOT.createCall(name.getParserPosition(), value, name.getComponent(i));
    }
    return value;
  }

  @Override
  public @Nullable SqlNode visit(SqlCall call) {
    SqlParserPos at = call.getParserPosition();
    if (call.getOperator().getName().equalsIgnoreCase("COUNT")
        && call.operandCount() == 1
        && call.operand(0) instanceof SqlIdentifier name
        && name.isStar()) {
      SqlNode anyRow =
          name.names.size() == 1
              ? SqlLiteral.createExactNumeric("1", at)
              : SqlStdOperatorTable.IS_NULL.createCall(
                  at, visit(name.skipLast(1).plus(input.getFieldNames().get(0), at)));
      return SqlStdOperatorTable.COUNT.createCall(at, anyRow);
    }
    return switch (call.getKind()) {
      case PREV, NEXT -> step(call.operand(0), distance(call), at);
      case FIRST, LAST ->
          navigate(call.getOperator(), rewritten(call.operand(0)), call.operand(1), at);
      case IN, NOT_IN -> expandIn(call);
      case DOT -> call.getOperator().createCall(at, rewritten(call.operand(0)), call.operand(1));
      default -> super.visit(call);
    };
  }

  private SqlNode rewritten(SqlNode node) {
    return requireNonNull(node.accept(this));
  }

  private static BigDecimal distance(SqlCall step) {
    BigDecimal rows = step.<SqlLiteral>operand(1).getValueAs(BigDecimal.class);
    return step.getKind() == SqlKind.PREV ? rows.negate() : rows;
  }

  /**
   * Calcite counts the steps of {@code PREV(PREV(x))} twice, and reads PREV(B.x) as LAST(B.x, 1).
   */
  private SqlNode step(SqlNode operand, BigDecimal rows, SqlParserPos at) {
    if (operand.isA(Set.of(SqlKind.PREV, SqlKind.NEXT))) {
      return step(((SqlCall) operand).operand(0), rows.add(distance((SqlCall) operand)), at);
    }
    SqlNode from = rewritten(operand);
    if (from instanceof SqlIdentifier) {
      from = SqlStdOperatorTable.LAST.createCall(at, from, SqlLiteral.createExactNumeric("0", at));
    }
    SqlOperator operator = rows.signum() > 0 ? SqlStdOperatorTable.NEXT : SqlStdOperatorTable.PREV;
    return navigate(
        operator, from, SqlLiteral.createExactNumeric(rows.abs().toPlainString(), at), at);
  }

  private static SqlNode navigate(
      SqlOperator operator, SqlNode operand, SqlNode offset, SqlParserPos at) {
    boolean isPlain =
        operand instanceof SqlIdentifier
            || operand.isA(Set.of(SqlKind.FIRST, SqlKind.LAST, SqlKind.CLASSIFIER));
    return operator.createCall(at, isPlain ? operand : HOLD.createCall(at, operand), offset);
  }

  /** Calcite converts a list only in a DEFINE, and only a short one. */
  private SqlNode expandIn(SqlCall call) {
    SqlParserPos at = call.getParserPosition();
    List<SqlNode> tests = new ArrayList<>();
    for (SqlNode value : call.<SqlNodeList>operand(1)) {
      tests.add(
          SqlStdOperatorTable.EQUALS.createCall(at, rewritten(call.operand(0)), rewritten(value)));
    }
    SqlNode any = or(tests, at);
    return call.getKind() == SqlKind.IN ? any : SqlStdOperatorTable.NOT.createCall(at, any);
  }

  private static SqlNode or(List<SqlNode> tests, SqlParserPos at) {
    int half = tests.size() / 2;
    return half == 0
        ? tests.get(0)
        : SqlStdOperatorTable.OR.createCall(
            at, or(tests.subList(0, half), at), or(tests.subList(half, tests.size()), at));
  }
}
