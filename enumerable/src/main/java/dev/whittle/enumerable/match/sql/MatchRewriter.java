package dev.whittle.enumerable.match.sql;

import static java.util.Objects.requireNonNull;

import dev.whittle.rules.match.Position;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlMatchRecognize;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.sql.validate.SqlValidator;
import org.jspecify.annotations.Nullable;

/** Respells the DEFINEs and the measures so that Calcite's own rewriting keeps their meaning. */
public final class MatchRewriter extends SqlShuttle {
  private final SqlValidator validator;
  private final RelDataType input;

  /** Each variable and subset as it was first spelled. */
  private final List<String> variables = new ArrayList<>();

  /** There RUNNING is the only meaning, and Calcite refuses the word. */
  private boolean inDefine;

  private MatchRewriter(SqlValidator validator, RelDataType input) {
    this.validator = validator;
    this.input = input;
  }

  public static void rewrite(SqlMatchRecognize match, SqlValidator validator) {
    RelDataType input = requireNonNull(validator.getNamespace(match.getTableRef())).getRowType();
    MatchRewriter rewriter = new MatchRewriter(validator, input);
    rewriter.declare(match.getPattern());
    rewriter.declare(match.getSubsetList());
    rewriter.declare(match.getAfter());
    match.getPatternDefList().forEach(item -> rewriter.declare(((SqlCall) item).operand(1)));
    match.getMeasureList().forEach(rewriter::rewriteNamed);
    rewriter.inDefine = true;
    match.getPatternDefList().forEach(rewriter::rewriteNamed);
  }

  private void rewriteNamed(SqlNode item) {
    SqlCall named = (SqlCall) item;
    named.setOperand(0, rewritten(named.operand(0)));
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

  public static void forEachName(@Nullable SqlNode node, Consumer<SqlIdentifier> action) {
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
      case PREV, NEXT, FIRST, LAST ->
          new Navigation(call.getOperator())
              .createCall(at, rewritten(call.operand(0)), call.operand(1));
      case RUNNING -> inDefine ? rewritten(call.operand(0)) : super.visit(call);
      case IN, NOT_IN -> expandIn(call);
      case DOT -> call.getOperator().createCall(at, rewritten(call.operand(0)), call.operand(1));
      default -> super.visit(call);
    };
  }

  private SqlNode rewritten(SqlNode node) {
    return requireNonNull(node.accept(this));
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
