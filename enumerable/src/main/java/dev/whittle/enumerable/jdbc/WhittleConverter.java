package dev.whittle.enumerable.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.whittle.enumerable.plan.Fence;
import dev.whittle.enumerable.plan.Matches;
import dev.whittle.enumerable.plan.NullableArms;
import dev.whittle.enumerable.plan.Trimmer;
import dev.whittle.rex.Stability;
import dev.whittle.rules.match.VariableRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.prepare.Prepare;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rel.logical.LogicalMatch;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexPatternFieldRef;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlMatchRecognize;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.apache.calcite.sql.validate.MatchRecognizeScope;
import org.apache.calcite.sql.validate.SqlQualified;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql2rel.RelFieldTrimmer;
import org.apache.calcite.sql2rel.SqlRexConvertletTable;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Calcite's converter, with care for user functions, chance and the types of nested fields. */
final class WhittleConverter extends SqlToRelConverter {
  private final RelOptTable.ViewExpander views;
  private final SqlValidator sqlValidator;
  private final SqlRexConvertletTable convertlets;
  private final boolean verbatim;

  WhittleConverter(
      RelOptTable.ViewExpander views,
      SqlValidator validator,
      Prepare.CatalogReader catalog,
      RelOptCluster cluster,
      SqlRexConvertletTable convertlets,
      Config config) {
    this(views, validator, catalog, cluster, convertlets, config, false);
  }

  private WhittleConverter(
      RelOptTable.ViewExpander views,
      SqlValidator validator,
      Prepare.CatalogReader catalog,
      RelOptCluster cluster,
      SqlRexConvertletTable convertlets,
      Config config,
      boolean verbatim) {
    super(
        views, validator, catalog, cluster, new CallSites(NullableArms.over(convertlets)), config);
    this.views = views;
    this.sqlValidator = validator;
    this.convertlets = convertlets;
    this.verbatim = verbatim;
  }

  @Override
  public RelRoot convertQuery(SqlNode query, boolean needsValidation, boolean top) {
    SqlNode validated = needsValidation ? sqlValidator.validate(query) : query;
    if (verbatim || !needsCare(validated)) {
      return super.convertQuery(validated, false, top);
    }
    // A converter's builder inlines and simplifies, and is set up for good when it is made.
    Config asWritten =
        config().addRelBuilderConfigTransform(builder -> builder.withBloat(-1).withSimplify(false));
    SqlToRelConverter converter =
        new WhittleConverter(
            views, sqlValidator, catalogReader, cluster, convertlets, asWritten, true);
    RelRoot root = converter.convertQuery(validated, false, top);
    // The query around a view may have an ordinary converter.
    return sqlValidator.config().embeddedQuery() ? root.withRel(Fence.protect(root.rel)) : root;
  }

  @Override
  protected RelFieldTrimmer newFieldTrimmer() {
    RelBuilder builder = config().getRelBuilderFactory().create(cluster, catalogReader);
    return new Trimmer(sqlValidator, builder.transform(config().getRelBuilderConfigTransform()));
  }

  @Override
  public RelNode toRel(RelOptTable table, List<RelHint> hints) {
    return super.toRel(
        sqlValidator instanceof WhittleValidator ours ? ours.views().retyped(table) : table, hints);
  }

  @Override
  protected void convertMatchRecognize(Blackboard blackboard, SqlMatchRecognize match) {
    Blackboard own = createBlackboard(blackboard.scope, null, false);
    super.convertMatchRecognize(own, match);
    RelDataType input = requireNonNull(sqlValidator.getNamespace(match.getTableRef())).getRowType();
    blackboard.setRoot(Matches.adopt((LogicalMatch) own.root(), input.getFieldNames()), true);
  }

  @Override
  protected @Nullable RexNode convertExtendedExpression(SqlNode node, Blackboard blackboard) {
    if (node instanceof SqlCall call && call.getOperator() instanceof Navigation navigation) {
      return navigation.toRex(
          rexBuilder,
          blackboard.convertExpression(call.operand(0)),
          blackboard.convertExpression(call.operand(1)));
    }
    if (!(node instanceof SqlIdentifier name) || name.isStar()) {
      return null;
    }
    RexNode field = name.names.size() < 3 ? null : nestedField(name, blackboard);
    return field == null && blackboard.scope instanceof MatchRecognizeScope
        ? columnOfMatch(name, blackboard)
        : field;
  }

  /** The column is NULL while its variable has no row. */
  private RexNode columnOfMatch(SqlIdentifier name, Blackboard blackboard) {
    RexNode column = blackboard.visit(name);
    return column instanceof RexPatternFieldRef ref
        ? new VariableRef(
            ref.getAlpha(),
            ref.getIndex(),
            typeFactory.createTypeWithNullability(ref.getType(), true))
        : column;
  }

  /**
   * Reads {@code t.s.f} as a field of the column {@code t.s}. Calcite types only a whole column by
   * the join that it comes through, and so misses that an outer join makes the field nullable.
   */
  private @Nullable RexNode nestedField(SqlIdentifier name, Blackboard blackboard) {
    SqlQualified qualified = blackboard.scope.fullyQualify(name);
    List<String> path = qualified.suffix();
    if (path.size() < 2) {
      return null;
    }
    SqlNode column = qualified.identifier.getComponent(0, qualified.prefixLength + 1);
    RexNode value = blackboard.convertExpression(column);
    for (String field : path.subList(1, path.size())) {
      value = rexBuilder.makeFieldAccess(value, field, true);
    }
    return value;
  }

  private static boolean needsCare(SqlNode query) {
    return hasCall(
        query,
        call ->
            call.getOperator() instanceof SqlUserDefinedFunction
                || Stability.of(call.getOperator()) != Stability.STABLE
                || projectsSubQuery(call));
  }

  /**
   * If Calcite merges a Project that has a correlated sub-query with the one below, it puts the
   * merged columns on the unmerged input, where they read the wrong fields.
   */
  private static boolean projectsSubQuery(SqlCall call) {
    return call instanceof SqlSelect select
        && Stream.of(select.getSelectList(), select.getOrderList(), select.getQualify())
            .anyMatch(part -> part != null && hasCall(part, inner -> inner.isA(SqlKind.QUERY)));
  }

  private static boolean hasCall(SqlNode node, Predicate<SqlCall> wanted) {
    boolean[] found = {false};
    node.accept(
        new SqlBasicVisitor<@Nullable Void>() {
          @Override
          public @Nullable Void visit(SqlCall call) {
            found[0] = found[0] || wanted.test(call);
            return found[0] ? null : super.visit(call);
          }
        });
    return found[0];
  }

  /** Over unique keys, Calcite's builder makes each GROUPING a constant, and of the wrong type. */
  @Override
  protected RelNode createAggregate(
      Blackboard blackboard,
      ImmutableBitSet groupSet,
      ImmutableList<ImmutableBitSet> groupSets,
      List<AggregateCall> calls) {
    RelNode aggregate = super.createAggregate(blackboard, groupSet, groupSets, calls);
    if (!(aggregate instanceof Project constants)
        || calls.stream().noneMatch(call -> call.getAggregation().getKind() == SqlKind.GROUPING)) {
      return aggregate;
    }
    List<RexNode> columns = new ArrayList<>(constants.getProjects());
    for (int i = 0; i < calls.size(); i++) {
      int column = groupSet.cardinality() + i;
      columns.set(
          column, rexBuilder.ensureType(calls.get(i).getType(), columns.get(column), false));
    }
    return LogicalProject.create(
        constants.getInput(), List.of(), columns, constants.getRowType().getFieldNames(), Set.of());
  }
}
