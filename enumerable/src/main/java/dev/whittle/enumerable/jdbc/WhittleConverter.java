package dev.whittle.enumerable.jdbc;

import dev.whittle.enumerable.plan.Fence;
import dev.whittle.rex.Stability;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.prepare.Prepare;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql2rel.SqlRexConvertletTable;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.jspecify.annotations.Nullable;

/** Converts SQL so that each written call of a non-deterministic function stays one call. */
final class WhittleConverter extends SqlToRelConverter {
  private final RelOptTable.ViewExpander views;
  private final SqlValidator sqlValidator;
  private final SqlRexConvertletTable convertlets;
  private final boolean keepsProjects;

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
      boolean keepsProjects) {
    super(views, validator, catalog, cluster, new CallSites(convertlets), config);
    this.views = views;
    this.sqlValidator = validator;
    this.convertlets = convertlets;
    this.keepsProjects = keepsProjects;
  }

  @Override
  public RelRoot convertQuery(SqlNode query, boolean needsValidation, boolean top) {
    SqlNode validated = needsValidation ? sqlValidator.validate(query) : query;
    if (keepsProjects || !hasUnstableCall(validated)) {
      return super.convertQuery(validated, false, top);
    }
    // A converter's builder inlines a sub-query's columns, and is set up for good when it is made.
    Config noMerging = config().addRelBuilderConfigTransform(builder -> builder.withBloat(-1));
    SqlToRelConverter converter =
        new WhittleConverter(
            views, sqlValidator, catalogReader, cluster, convertlets, noMerging, true);
    RelRoot root = converter.convertQuery(validated, false, top);
    return root.withRel(Fence.protect(root.rel));
  }

  private static boolean hasUnstableCall(SqlNode query) {
    boolean[] found = {false};
    query.accept(
        new SqlBasicVisitor<@Nullable Void>() {
          @Override
          public @Nullable Void visit(SqlCall call) {
            found[0] |= Stability.of(call.getOperator()) != Stability.STABLE;
            return super.visit(call);
          }
        });
    return found[0];
  }
}
