package dev.whittle.enumerable.workaround;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.jspecify.annotations.Nullable;

/**
 * Lets the validator accept two forms in which it takes a struct of one level for that of another.
 */
public final class StructNames {
  private StructNames() {}

  /**
   * Rewrites {@code s IN (SELECT s ...)}, where Calcite compares the fields of the struct with the
   * columns of the query.
   */
  public static void wrapOperandOfIn(SqlNode node, SqlValidatorScope scope) {
    if (node instanceof SqlBasicCall in
        && in.isA(Set.of(SqlKind.IN, SqlKind.NOT_IN))
        && in.operand(1).isA(SqlKind.QUERY)) {
      RelDataType value = scope.getValidator().deriveType(scope, in.operand(0));
      List<RelDataTypeField> columns =
          scope.getValidator().deriveType(scope, in.operand(1)).getFieldList();
      if (value.isStruct()
          && columns.size() == 1
          && depth(value) == depth(columns.get(0).getType())) {
        SqlParserPos position = in.operand(0).getParserPosition();
        // A NULL field can make the answer unknown, but Calcite looks only at the struct's own
        // type.
        SqlNode nullable =
            new SqlCase(
                position,
                null,
                SqlNodeList.of(SqlLiteral.createBoolean(true, position)),
                SqlNodeList.of(in.<SqlNode>operand(0)),
                SqlLiteral.createNull(position));
        in.setOperand(0, SqlStdOperatorTable.ROW.createCall(position, nullable));
      }
    }
  }

  private static int depth(RelDataType type) {
    return type.isStruct() && type.getFieldCount() > 0
        ? 1 + depth(type.getFieldList().get(0).getType())
        : 0;
  }

  /**
   * Calcite names the only field of {@code UNNEST(structs) AS u} after the alias. Gives it its own
   * name back if the statement asks for that.
   */
  public static void keepOnlyField(SqlValidatorNamespace namespace, SqlNode statement) {
    if (namespace.getNode() instanceof SqlCall alias
        && alias.getKind() == SqlKind.AS
        && alias.operandCount() == 2
        && alias.operand(0).getKind() == SqlKind.UNNEST) {
      SqlValidator validator = namespace.getValidator();
      RelDataType own = requireNonNull(validator.getNamespace(alias.operand(0))).getRowType();
      List<String> name =
          List.of(alias.<SqlIdentifier>operand(1).getSimple(), own.getFieldNames().get(0));
      SqlNameMatcher matcher = validator.getCatalogReader().nameMatcher();
      statement.accept(
          new SqlBasicVisitor<@Nullable Void>() {
            @Override
            public @Nullable Void visit(SqlIdentifier id) {
              if (id.names.size() > 1
                  && matcher.matches(id.names.get(0), name.get(0))
                  && matcher.matches(id.names.get(1), name.get(1))
                  && matcher.field(namespace.getRowType(), name.get(1)) == null) {
                namespace.setType(own);
              }
              return null;
            }
          });
    }
  }
}
