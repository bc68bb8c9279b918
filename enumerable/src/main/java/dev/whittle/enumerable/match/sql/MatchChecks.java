package dev.whittle.enumerable.match.sql;

import static java.util.Objects.requireNonNull;

import dev.whittle.rules.match.Position;
import dev.whittle.rules.match.Reads;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlMatchRecognize;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelectKeyword;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Refuses by name the forms of MATCH_RECOGNIZE that Calcite would ignore, or crash on. */
public final class MatchChecks extends SqlBasicVisitor<@Nullable Void> {
  private static final Set<SqlKind> COUNTED = Set.of(SqlKind.FIRST, SqlKind.LAST);
  private static final Set<SqlKind> STEPPED = Set.of(SqlKind.PREV, SqlKind.NEXT);

  /** The innermost aggregate, FIRST or LAST around the node being visited. */
  private @Nullable SqlCall around;

  private MatchChecks() {}

  public static void check(SqlMatchRecognize match, SqlValidator validator) {
    for (SqlNode key : keys(match)) {
      if (key.isA(Set.of(SqlKind.NULLS_FIRST, SqlKind.NULLS_LAST))) {
        throw refusal(key, "NULLS FIRST or NULLS LAST");
      }
      SqlValidatorScope scope = validator.getMatchRecognizeScope(match);
      if (!(key instanceof SqlIdentifier name) || scope.fullyQualify(name).suffix().size() != 1) {
        throw refusal(key, "a key that is not a column; compute it in a sub-query");
      }
      RelDataType type = validator.deriveType(scope, name.clone(name.getParserPosition()));
      if (type.isStruct() || SqlTypeUtil.isCollection(type) || SqlTypeUtil.isMap(type)) {
        throw refusal(key, "a struct, an array or a map as a key");
      }
    }
    MatchRewriter.forEachName(
        match.getPattern(),
        variable -> {
          if (variable.getSimple().equals(Position.ANY)) {
            throw refusal(variable, "a variable named " + Position.ANY);
          }
        });
    checkNames(match, validator);
    match.getMeasureList().accept(new MatchChecks());
    match.getPatternDefList().accept(new MatchChecks());
  }

  /** Returns the expressions of PARTITION BY and ORDER BY. */
  public static List<SqlNode> keys(SqlMatchRecognize match) {
    List<SqlNode> keys = new ArrayList<>(match.getPartitionList());
    for (SqlNode key : match.getOrderList()) {
      keys.add(key.getKind() == SqlKind.DESCENDING ? ((SqlCall) key).operand(0) : key);
    }
    return keys;
  }

  private static void checkNames(SqlMatchRecognize match, SqlValidator validator) {
    Set<String> taken = validator.getCatalogReader().nameMatcher().createSet();
    match.getPartitionList().forEach(key -> taken.add(Util.last(((SqlIdentifier) key).names)));
    SqlLiteral rows = match.getRowsPerMatch();
    if (rows != null && rows.getValue() == SqlMatchRecognize.RowsPerMatchOption.ALL_ROWS) {
      taken.addAll(
          requireNonNull(validator.getNamespace(match.getTableRef())).getRowType().getFieldNames());
    }
    for (SqlNode measure : match.getMeasureList()) {
      SqlIdentifier name = ((SqlCall) measure).operand(1);
      if (!taken.add(name.getSimple())) {
        throw refusal(name, "two output columns named '" + name.getSimple() + "'");
      }
    }
  }

  @Override
  public @Nullable Void visit(SqlCall call) {
    if (call.isA(SqlKind.QUERY)) {
      throw refusal(call, "a sub-query");
    }
    boolean picksRows = call.isA(COUNTED) || call.getOperator().isAggregator();
    if (around != null && (picksRows || (call.isA(STEPPED) && around.isA(COUNTED)))) {
      throw refusal(
          call, call.getOperator().getName() + " inside " + around.getOperator().getName());
    }
    switch (call.getKind()) {
      case OVER,
          FILTER,
          WITHIN_GROUP,
          WITHIN_DISTINCT,
          IGNORE_NULLS,
          RESPECT_NULLS,
          LAMBDA,
          SOME,
          ALL,
          GROUPING,
          GROUP_ID ->
          throw refusal(call, call.getKind().name().replace('_', ' '));
      default -> {
        if (call.getFunctionQuantifier() != null
            && call.getFunctionQuantifier().getValue() == SqlSelectKeyword.DISTINCT) {
          throw refusal(call, "DISTINCT in an aggregate");
        }
        if (call.getOperator().isAggregator()
            && call.getOperandList().stream().anyMatch(SqlNodeList.class::isInstance)) {
          throw refusal(call, "ORDER BY in an aggregate");
        }
        SqlCall outer = around;
        around = picksRows ? call : outer;
        super.visit(call);
        around = outer;
        return null;
      }
    }
  }

  private static RuntimeException refusal(SqlNode node, String form) {
    SqlParserPos at = node.getParserPosition();
    return new CalciteContextException(
        "At line " + at.getLineNum() + ", column " + at.getColumnNum(),
        Reads.unsupported(form),
        at.getLineNum(),
        at.getColumnNum(),
        at.getEndLineNum(),
        at.getEndColumnNum());
  }
}
