package dev.whittle.rules;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.whittle.rules.expand.Expand;
import dev.whittle.rules.expand.ExpandMetadata;
import dev.whittle.rules.host.Conversion;
import dev.whittle.rules.program.RuleChoice;
import dev.whittle.rules.reuse.CalcCarryRule;
import dev.whittle.rules.reuse.MarkedCalc;
import dev.whittle.rules.volcano.CallCosts;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.config.CalciteConnectionProperty;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.MulticastRelOptListener;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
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
  private static final String CANNOT_SET_UP =
      "Whittle's rules would have no effect in this cluster, as %s. Use WhittlePrograms.around.";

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
   * and {@link Expand} you get those operators, and without them Calcite's own. The rules come back
   * if a program clears the planner, as {@code Programs.ofRules} does.
   *
   * @throws IllegalStateException if the rules would do nothing: the planner is not Volcano, or the
   *     cluster's metadata query ignores its provider
   */
  public static void setUp(RelOptCluster cluster, RuleChoice choice) {
    Set<RelOptRule> rules = new LinkedHashSet<>(WhittleRules.of(choice));
    rules.remove(WhittleRules.CALC_STACK);
    if (choice.isEnabled(WhittleRules.CALC_CARRY)) {
      rules.add(CalcCarryRule.Config.OVER_JOIN.withChoice(choice).toRule());
    }
    RelOptPlanner planner = cluster.getPlanner();
    checkState(
        planner instanceof VolcanoPlanner, CANNOT_SET_UP, "its planner is not a VolcanoPlanner");
    RelMetadataProvider own = requireNonNull(cluster.getMetadataProvider());
    addMetadata(cluster);
    CallCosts.charge(cluster, choice.policy());
    if (!CallCosts.areHeard(cluster)) {
      cluster.setMetadataProvider(own);
      throw new IllegalStateException(
          CANNOT_SET_UP.formatted("its metadata query ignores its provider"));
    }
    rules.forEach(planner::addRule);
    planner.addListener(
        new MulticastRelOptListener() {
          @Override
          public void relEquivalenceFound(RelEquivalenceEvent event) {
            // A plan is registered from its leaves, before any rule is matched.
            if (event.getRel() != null
                && event.getRel().getInputs().isEmpty()
                && Collections.disjoint(rules, planner.getRules())) {
              rules.forEach(planner::addRule);
            }
          }
        });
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
