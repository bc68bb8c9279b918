package dev.whittle.enumerable.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.whittle.enumerable.barrier.Barrier;
import dev.whittle.enumerable.barrier.CallSites;
import dev.whittle.enumerable.codegen.IntegerSums;
import dev.whittle.enumerable.match.sql.Navigation;
import dev.whittle.enumerable.plan.Matches;
import dev.whittle.enumerable.time.FineTimes;
import dev.whittle.enumerable.workaround.CorrelatedProjects;
import dev.whittle.enumerable.workaround.GroupingConstants;
import dev.whittle.enumerable.workaround.NullableArms;
import dev.whittle.enumerable.workaround.PaddedFields;
import dev.whittle.enumerable.workaround.RepeatedSets;
import dev.whittle.enumerable.workaround.StructComparisons;
import dev.whittle.enumerable.workaround.Trimmer;
import dev.whittle.enumerable.workaround.WideLiterals;
import dev.whittle.rex.Stability;
import dev.whittle.rules.match.VariableRef;
import java.util.List;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.prepare.Prepare;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rel.logical.LogicalMatch;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexPatternFieldRef;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlMatchRecognize;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.validate.MatchRecognizeScope;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql2rel.RelFieldTrimmer;
import org.apache.calcite.sql2rel.SqlRexConvertlet;
import org.apache.calcite.sql2rel.SqlRexConvertletTable;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Calcite's converter, with care for user functions, non-deterministic calls and the types of
 * nested fields.
 */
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
        views,
        validator,
        catalog,
        cluster,
        new CallSites(NullableArms.over(withOwn(convertlets))),
        config);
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
    return sqlValidator.config().embeddedQuery() ? root.withRel(Barrier.protect(root.rel)) : root;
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
      RexNode text = WideLiterals.convert(node, blackboard);
      return text != null ? text : StructComparisons.convert(node, blackboard);
    }
    RexNode field = PaddedFields.convert(name, blackboard.scope, blackboard);
    return field == null && blackboard.scope instanceof MatchRecognizeScope
        ? columnOfMatch(name, blackboard)
        : field;
  }

  private static SqlRexConvertletTable withOwn(SqlRexConvertletTable standard) {
    return call -> {
      SqlRexConvertlet convertlet = standard.get(call);
      return convertlet == null
          ? null
          : (context, written) -> {
            RexNode own = IntegerSums.convert(written, context);
            own = own != null ? own : FineTimes.convert(written, context);
            return own != null ? own : convertlet.convertCall(context, written);
          };
    };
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

  /** Returns whether Calcite's builder could do harm by inlining and simplifying. */
  private boolean needsCare(SqlNode query) {
    return (sqlValidator instanceof WhittleValidator ours && ours.hasSeenTimes())
        || SqlUtil.containsCall(
            query,
            call ->
                call.getOperator() instanceof SqlUserDefinedFunction
                    || Stability.of(call.getOperator()) != Stability.STABLE
                    || CorrelatedProjects.mustNotMerge(call));
  }

  @Override
  protected RelNode createAggregate(
      Blackboard blackboard,
      ImmutableBitSet keys,
      ImmutableList<ImmutableBitSet> sets,
      List<AggregateCall> calls) {
    RelNode repeated = RepeatedSets.aggregate(blackboard.root(), keys, sets, calls);
    return repeated != null
        ? repeated
        : GroupingConstants.retype(super.createAggregate(blackboard, keys, sets, calls), calls);
  }
}
