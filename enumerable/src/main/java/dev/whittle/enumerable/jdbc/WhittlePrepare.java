package dev.whittle.enumerable.jdbc;

import com.google.common.base.Throwables;
import dev.whittle.enumerable.plan.CompiledProgram;
import dev.whittle.enumerable.runtime.Scoped;
import dev.whittle.enumerable.runtime.SharedRows;
import dev.whittle.enumerable.time.FineTimes;
import dev.whittle.enumerable.workaround.Decorrelation;
import dev.whittle.enumerable.workaround.TolerantMetadata;
import java.lang.reflect.Type;
import java.util.function.UnaryOperator;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.interpreter.BindableConvention;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.prepare.CalcitePrepareImpl;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.runtime.CalciteException;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.calcite.tools.Program;
import org.apache.calcite.util.Holder;
import org.jspecify.annotations.Nullable;

/** Prepares statements as Calcite does, with our validator, converter and our program. */
final class WhittlePrepare extends CalcitePrepareImpl {
  @Override
  public <T> CalciteSignature<T> prepareSql(
      Context context, Query<T> query, Type elementType, long maxRowCount) {
    try {
      return scoped(
          super.prepareSql(context, query, elementType, maxRowCount), context.getTypeFactory());
    } catch (StackOverflowError | RuntimeException e) {
      if (Throwables.getCausalChain(e).stream().anyMatch(ExactTypes.Demand.class::isInstance)) {
        return prepareSql(
            ExactTypes.with(ExactTypes.factory(context.getTypeFactory()), Context.class, context),
            query,
            elementType,
            maxRowCount);
      }
      if (Throwables.getCausalChain(e).stream().noneMatch(StackOverflowError.class::isInstance)) {
        throw e;
      }
      throw new CalciteException(
          "The query is nested too deeply for Calcite to plan. Shorten its longest chain of"
              + " operators or sub-queries, or give the thread a larger stack (-Xss)",
          null);
    }
  }

  @Override
  protected CalcitePreparingStmt getPreparingStmt(
      Context context, Type elementType, CalciteCatalogReader catalog, RelOptPlanner planner) {
    RelOptCluster cluster = createCluster(planner, new RexBuilder(context.getTypeFactory()));
    cluster.setMetadataQuerySupplier(TolerantMetadata::new);
    return new Statement(this, context, elementType, catalog, cluster);
  }

  @SuppressWarnings("unchecked")
  private static <T> CalciteSignature<T> scoped(CalciteSignature<T> plain, JavaTypeFactory types) {
    return plain.statementType.canUpdate() && !FineTimes.areExact(types)
        ? plain
        : new CalciteSignature<>(
            plain.sql,
            plain.parameters,
            plain.internalParameters,
            plain.rowType,
            plain.columns,
            plain.cursorFactory,
            plain.rootSchema,
            plain.getCollationList(),
            /* maxRowCount= */ -1,
            root ->
                (Enumerable<T>)
                    Scoped.of(
                        () ->
                            plain.enumerable(
                                FineTimes.areExact(types)
                                    ? ExactTypes.with(types, DataContext.class, root)
                                    : root),
                        new SharedRows[0]),
            plain.statementType);
  }

  /** One statement being prepared. */
  private static final class Statement extends CalcitePreparingStmt {
    private RelOptCluster cluster;
    private final TableTypes views;

    Statement(
        WhittlePrepare prepare,
        Context context,
        Type elementType,
        CalciteCatalogReader catalog,
        RelOptCluster cluster) {
      super(
          prepare,
          context,
          catalog,
          context.getTypeFactory(),
          context.getRootSchema(),
          elementType == Object[].class ? EnumerableRel.Prefer.ARRAY : EnumerableRel.Prefer.CUSTOM,
          cluster,
          Hook.ENABLE_BINDABLE.get(false)
              ? BindableConvention.INSTANCE
              : EnumerableConvention.INSTANCE,
          prepare.createConvertletTable());
      this.cluster = cluster;
      this.views = new TableTypes(this, cluster.getRexBuilder());
    }

    @Override
    protected Program getProgram() {
      Holder<@Nullable Program> hooked = Holder.empty();
      Hook.PROGRAM.run(hooked);
      Program program = hooked.get();
      if (program != null) {
        CompiledProgram.admitOtherPrograms(cluster.getPlanner());
        return program;
      }
      CalciteConnection connection =
          (CalciteConnection) context.getDataContext().getQueryProvider();
      return WhittleProperty.program(connection.getProperties());
    }

    @Override
    protected SqlValidator createSqlValidator(
        CatalogReader catalog, UnaryOperator<SqlValidator.Config> transform) {
      return new WhittleValidator(
          super.createSqlValidator(catalog, transform), (CalciteCatalogReader) catalog, views);
    }

    @Override
    protected SqlToRelConverter getSqlToRelConverter(
        SqlValidator validator, CatalogReader catalog, SqlToRelConverter.Config config) {
      boolean topDown = context.config().topDownGeneralDecorrelationEnabled();
      return new WhittleConverter(
          this,
          validator,
          catalog,
          cluster,
          convertletTable,
          config.withTopDownGeneralDecorrelationEnabled(topDown));
    }

    @Override
    protected RelNode decorrelate(SqlToRelConverter converter, SqlNode query, RelNode rel) {
      return Decorrelation.run(rel, plan -> super.decorrelate(converter, query, plan));
    }

    @Override
    protected PreparedResult implement(RelRoot root) {
      return super.implement(CompiledResult.of(root));
    }

    @Override
    protected RelRoot trimUnusedFields(RelRoot root) {
      // A plan that was built by hand has its own cluster, in which the trimmer must build too.
      cluster = root.rel.getCluster();
      return CompiledProgram.isFinished(root.rel) ? root : super.trimUnusedFields(root);
    }

    /** The first step after conversion, and for a plan that was built by hand. */
    @Override
    public RelNode flattenTypes(RelNode rel, boolean restructure) {
      return CompiledProgram.isFinished(rel)
          ? rel
          : CompiledProgram.protect(super.flattenTypes(rel, restructure));
    }
  }
}
