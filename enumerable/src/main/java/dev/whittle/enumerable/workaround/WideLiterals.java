package dev.whittle.enumerable.workaround;

import dev.whittle.rex.JavaFunction;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlInternalOperator;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlWriter;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.SqlReturnTypeInference;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql2rel.SqlRexContext;
import org.apache.calcite.util.NlsString;
import org.jspecify.annotations.Nullable;

/**
 * Lets a literal hold text that Calcite's default character set, Latin-1, cannot. Values at run
 * time are Java strings whatever their type says, so the literal gets a set of its own, inside a
 * function that gives it the usual type.
 */
public final class WideLiterals {
  private static final SqlReturnTypeInference USUAL_TYPE =
      binding ->
          binding
              .getTypeFactory()
              .createSqlType(SqlTypeName.CHAR, binding.getOperandType(0).getPrecision());
  private static final SqlOperator WRITTEN =
      new SqlInternalOperator(
          "$TEXT",
          SqlKind.OTHER_FUNCTION,
          SqlOperator.MDX_PRECEDENCE,
          true,
          USUAL_TYPE,
          null,
          OperandTypes.CHARACTER) {
        @Override
        public void unparse(SqlWriter writer, SqlCall call, int left, int right) {
          call.operand(0).unparse(writer, left, right);
        }
      };
  private static final SqlOperator FUNCTION =
      new JavaFunction("$TEXT", USUAL_TYPE, WideLiterals.class, "text") {};

  private WideLiterals() {}

  public static String text(String literal) {
    return literal;
  }

  /** Returns any other node as it is. */
  public static SqlNode rewrite(SqlNode node, RelDataTypeFactory types) {
    return node instanceof SqlCharStringLiteral literal
            && literal.getValueAs(NlsString.class).getCharsetName() == null
            && !types.getDefaultCharset().newEncoder().canEncode(literal.getValueAs(String.class))
        ? WRITTEN.createCall(
            node.getParserPosition(),
            SqlLiteral.createCharString(
                literal.getValueAs(String.class), "UTF8", node.getParserPosition()))
        : node;
  }

  /** Returns null unless {@link #rewrite} has made the node. */
  public static @Nullable RexNode convert(SqlNode node, SqlRexContext context) {
    return node instanceof SqlCall call && call.getOperator().equals(WRITTEN)
        ? context.getRexBuilder().makeCall(FUNCTION, context.convertExpression(call.operand(0)))
        : null;
  }
}
