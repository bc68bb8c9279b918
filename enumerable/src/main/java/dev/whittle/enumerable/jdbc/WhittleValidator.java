package dev.whittle.enumerable.jdbc;

import static java.util.Objects.requireNonNull;

import dev.whittle.enumerable.match.sql.MatchChecks;
import dev.whittle.enumerable.match.sql.MatchRewriter;
import dev.whittle.enumerable.time.FineTimes;
import dev.whittle.enumerable.time.LocalTimes;
import dev.whittle.enumerable.workaround.RegexpMatches;
import dev.whittle.enumerable.workaround.StructNames;
import dev.whittle.enumerable.workaround.WideLiterals;
import java.util.Set;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.prepare.CalciteSqlValidator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlMatchRecognize;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.validate.MatchRecognizeScope;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.util.Static;
import org.jspecify.annotations.Nullable;

/** Calcite's validator, with the care that MATCH_RECOGNIZE needs in order to run. */
final class WhittleValidator extends CalciteSqlValidator {
  private static final Set<SqlKind> MAY_FIND_NO_ROW =
      Set.of(SqlKind.IDENTIFIER, SqlKind.CLASSIFIER, SqlKind.PREV, SqlKind.LAST);

  private final TableTypes views;
  private @Nullable SqlNode statement;
  private boolean hasSeenTimes;

  WhittleValidator(SqlValidator like, CalciteCatalogReader catalog, TableTypes views) {
    super(like.getOperatorTable(), catalog, (JavaTypeFactory) like.getTypeFactory(), like.config());
    this.views = views;
  }

  /** Returns whether the statement has times that Calcite's simplifier would compare wrongly. */
  boolean hasSeenTimes() {
    return hasSeenTimes || FineTimes.areExact(typeFactory);
  }

  TableTypes views() {
    return views;
  }

  @Override
  public SqlNode validate(SqlNode query) {
    statement = query;
    return super.validate(query);
  }

  @Override
  protected void validateFrom(SqlNode node, RelDataType targetRowType, SqlValidatorScope scope) {
    super.validateFrom(node, targetRowType, scope);
    if (statement != null && node.getKind() == SqlKind.AS) {
      StructNames.keepOnlyField(requireNonNull(getNamespace(node)), statement);
    }
  }

  @Override
  protected void validateNamespace(SqlValidatorNamespace namespace, RelDataType targetRowType) {
    super.validateNamespace(namespace, targetRowType);

    // The namespace of a table itself is the one without a node.
    if (namespace.getNode() == null && namespace.getTable() instanceof RelOptTable table) {
      ExactTypes.demandFor(table, typeFactory);
      RelOptTable retyped = views.retyped(table);
      if (!retyped.getRowType().equals(table.getRowType())) {
        namespace.setType(retyped.getRowType());
      }
    }
  }

  @Override
  public void validateMatchRecognize(SqlCall call) {
    SqlMatchRecognize match = (SqlMatchRecognize) call;
    MatchChecks.check(match, this);
    MatchRewriter.rewrite(match, this);
    // Calcite would declare the subsets only after the DEFINEs, which may read them.
    SqlNodeList subsets = match.getSubsetList();
    declareSubsets(match);
    match.setOperand(SqlMatchRecognize.OPERAND_SUBSET, SqlNodeList.EMPTY);
    super.validateMatchRecognize(call);
    match.setOperand(SqlMatchRecognize.OPERAND_SUBSET, subsets);
  }

  private void declareSubsets(SqlMatchRecognize match) {
    MatchRecognizeScope scope = (MatchRecognizeScope) getMatchRecognizeScope(match);
    MatchRewriter.forEachName(match.getPattern(), name -> scope.addPatternVar(name.getSimple()));
    for (SqlNode definition : match.getPatternDefList()) {
      requireInPattern(((SqlCall) definition).operand(1), scope);
    }
    for (SqlNode subset : match.getSubsetList()) {
      MatchRewriter.forEachName(
          ((SqlCall) subset).operand(1), member -> requireInPattern(member, scope));
      SqlIdentifier name = ((SqlCall) subset).operand(0);
      if (!scope.getPatternVars().add(name.getSimple())) {
        throw newValidationError(name, Static.RESOURCE.patternVarAlreadyDefined(name.getSimple()));
      }
    }
  }

  private void requireInPattern(SqlIdentifier variable, MatchRecognizeScope scope) {
    if (!scope.getPatternVars().contains(variable.getSimple())) {
      throw newValidationError(variable, Static.RESOURCE.unknownPattern(variable.getSimple()));
    }
  }

  /** Makes a column NULL where it may have no row. Calcite would keep it NOT NULL, and read 0. */
  @Override
  public RelDataType deriveType(SqlValidatorScope scope, SqlNode node) {
    StructNames.wrapOperandOfIn(node, scope);
    RelDataType type = super.deriveType(scope, node);
    hasSeenTimes |= LocalTimes.isInstant(type);
    if (scope instanceof MatchRecognizeScope inside
        && node.isA(MAY_FIND_NO_ROW)
        && !type.isNullable()
        && !isKey(node, inside.getMatchRecognize())) {
      type = typeFactory.createTypeWithNullability(type, true);
      setValidatedNodeType(node, type);
    }
    RelDataType mended = RegexpMatches.retype(node, type, typeFactory);
    if (!mended.equals(type)) {
      setValidatedNodeType(node, mended);
    }
    return mended;
  }

  private static boolean isKey(SqlNode node, SqlMatchRecognize match) {
    return MatchChecks.keys(match).contains(node);
  }

  @Override
  protected @Nullable SqlNode performUnconditionalRewrites(
      @Nullable SqlNode node, boolean underFrom) {
    return node instanceof SqlLiteral
        ? LocalTimes.rewrite(WideLiterals.rewrite(node, typeFactory))
        : node != null && node.getKind() == SqlKind.LITERAL_CHAIN
            ? node
            : super.performUnconditionalRewrites(node, underFrom);
  }
}
