package dev.whittle.rules;

import static java.util.Objects.requireNonNull;

import dev.whittle.rules.expand.Expand;
import dev.whittle.rules.expand.ExpandMetadata;
import dev.whittle.rules.program.RuleChoice;
import dev.whittle.rules.reuse.MarkedCalc;
import dev.whittle.rules.volcano.CallCosts;
import dev.whittle.rules.volcano.Conversion;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.config.CalciteConnectionProperty;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.metadata.BuiltInMetadata;
import org.apache.calcite.rel.metadata.ChainedRelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataProvider;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.util.SqlOperatorTables;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.calcite.tools.FrameworkConfig;
import org.apache.calcite.tools.Frameworks;

/** Sets a planner of your own up for Whittle. */
public final class WhittlePlanners {
  private WhittlePlanners() {}

  /** As {@link #setUp(RelOptCluster, RuleChoice)}, with every rule under the default policy. */
  public static void setUp(RelOptCluster cluster) {
    setUp(cluster, RuleChoice.DEFAULT);
  }

  /**
   * Adds the rules to a cluster's {@code VolcanoPlanner}, and puts Whittle's metadata on top of the
   * cluster's provider. That charges for calls, and for the width of what a join or a sort holds.
   *
   * <p>Call it after you have set your own provider. With converter rules for {@link MarkedCalc}
   * and {@link Expand} you get those operators, and without them Calcite's own.
   */
  public static void setUp(RelOptCluster cluster, RuleChoice choice) {
    addMetadata(cluster);
    CallCosts.charge(cluster, choice.policy());
    choice.forVolcano().forEach(cluster.getPlanner()::addRule);
  }

  /**
   * Lets a cluster's metadata see through an {@link Expand}: origins, keys, counts and the rest.
   */
  public static void addMetadata(RelOptCluster cluster) {
    RelMetadataProvider own = requireNonNull(cluster.getMetadataProvider());
    if (own.handlers(BuiltInMetadata.ColumnOrigin.Handler.class).stream()
        .noneMatch(ExpandMetadata.class::isInstance)) {
      cluster.setMetadataProvider(
          ChainedRelMetadataProvider.of(List.of(ExpandMetadata.PROVIDER, own)));
      cluster.invalidateMetadataQuery();
    }
  }

  /**
   * Returns a converter rule for one of Whittle's operators.
   *
   * @param operator {@code MarkedCalc.class} or {@code Expand.class}
   * @param implement makes your operator, given the logical one and its input in your convention
   */
  public static <R extends RelNode> RelOptRule converter(
      Class<R> operator, Convention convention, BiFunction<R, RelNode, RelNode> implement) {
    return Conversion.rule(
        convention.getName() + operator.getSimpleName() + "Rule",
        operator,
        rel -> true,
        convention,
        rel ->
            implement.apply(
                rel, RelOptRule.convert(rel.getInput(0), rel.getCluster().traitSetOf(convention))));
  }

  /**
   * Parses, validates and converts a query, and leaves its structs whole. {@code Planner.rel}
   * flattens them, and the nested rules then have nothing to prune.
   */
  public static RelRoot convert(FrameworkConfig config, String sql) throws SqlParseException {
    SqlNode query = SqlParser.create(sql, config.getParserConfig()).parseStmt();
    return Frameworks.withPlanner(
        (cluster, schema, root) -> {
          CalciteCatalogReader catalog =
              new CalciteCatalogReader(
                  CalciteSchema.from(root),
                  CalciteSchema.from(Objects.requireNonNullElse(config.getDefaultSchema(), root))
                      .path(null),
                  cluster.getTypeFactory(),
                  CalciteConnectionConfig.DEFAULT.set(
                      CalciteConnectionProperty.CASE_SENSITIVE,
                      String.valueOf(config.getParserConfig().caseSensitive())));
          SqlValidator validator =
              SqlValidatorUtil.newValidator(
                  SqlOperatorTables.chain(config.getOperatorTable(), catalog),
                  catalog,
                  cluster.getTypeFactory(),
                  config
                      .getSqlValidatorConfig()
                      .withConformance(config.getParserConfig().conformance())
                      .withIdentifierExpansion(true));
          return new SqlToRelConverter(
                  config.getViewExpander(),
                  validator,
                  catalog,
                  cluster,
                  config.getConvertletTable(),
                  // A merge of Projects would copy a non-deterministic call, or lose the
                  // column that a correlated sub-query reads.
                  config
                      .getSqlToRelConverterConfig()
                      .addRelBuilderConfigTransform(builder -> builder.withBloat(-1)))
              .convertQuery(query, true, true);
        },
        config);
  }
}
