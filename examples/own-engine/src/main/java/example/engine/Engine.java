package example.engine;

import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.WhittlePlanners;
import dev.whittle.rules.WhittlePrograms;
import dev.whittle.rules.program.RuleChoice;
import java.util.List;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.plan.ConventionTraitDef;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.util.SqlOperatorTables;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.calcite.sql2rel.StandardConvertletTable;
import org.apache.calcite.tools.Program;
import org.apache.calcite.tools.Programs;

/**
 * A small SQL engine with its own front end, convention and interpreter.
 *
 * @param way how it uses Whittle
 * @param hasConverters whether it implements Whittle's two operators
 * @param topDown whether Volcano searches from the top down
 */
public record Engine(SchemaPlus schema, Way way, boolean hasConverters, boolean topDown) {
  private static final List<RelOptRule> RULES =
      List.of(
          CoreRules.PROJECT_MERGE,
          CoreRules.FILTER_MERGE,
          CoreRules.CALC_MERGE,
          CoreRules.FILTER_PROJECT_TRANSPOSE,
          CoreRules.FILTER_INTO_JOIN,
          CoreRules.JOIN_CONDITION_PUSH,
          CoreRules.JOIN_COMMUTE,
          CoreRules.PROJECT_REMOVE,
          CoreRules.AGGREGATE_PROJECT_MERGE,
          CoreRules.UNION_TO_DISTINCT);

  private static final ReusePolicy POLICY = Shop.policy();

  /** The ways to use Whittle. */
  public enum Way {
    NOT_AT_ALL,
    AROUND_VOLCANO,
    IN_VOLCANO,
    BEFORE_VOLCANO,
    AFTER_VOLCANO
  }

  /** Returns a cluster with a new planner, which has no rules yet. */
  public RelOptCluster newCluster() {
    VolcanoPlanner planner = new VolcanoPlanner();
    planner.addRelTraitDef(ConventionTraitDef.INSTANCE);
    planner.setTopDownOpt(topDown);
    return RelOptCluster.create(planner, new RexBuilder(new JavaTypeFactoryImpl()));
  }

  /** Returns the logical plan of a query. */
  public RelNode convert(String sql) throws SqlParseException {
    RelOptCluster cluster = newCluster();
    CalciteCatalogReader catalog =
        new CalciteCatalogReader(
            CalciteSchema.from(schema),
            List.of(),
            cluster.getTypeFactory(),
            CalciteConnectionConfig.DEFAULT);
    SqlValidator validator =
        SqlValidatorUtil.newValidator(
            SqlOperatorTables.chain(SqlStdOperatorTable.instance(), catalog),
            catalog,
            cluster.getTypeFactory(),
            SqlValidator.Config.DEFAULT.withIdentifierExpansion(true));
    return new SqlToRelConverter(
            null,
            validator,
            catalog,
            cluster,
            StandardConvertletTable.INSTANCE,
            SqlToRelConverter.config())
        .convertQuery(SqlParser.create(sql).parseQuery(), true, true)
        .project();
  }

  /** Returns the physical plan of a logical one. */
  public Physical optimize(RelNode plan) {
    RelOptCluster cluster = plan.getCluster();
    RelOptPlanner planner = cluster.getPlanner();
    RULES.forEach(planner::addRule);
    OwnOperators.CONVERTERS.forEach(planner::addRule);
    if (hasConverters) {
      SharingOperators.CONVERTERS.forEach(planner::addRule);
    }

    RuleChoice choice = RuleChoice.DEFAULT.withPolicy(POLICY);
    Program volcano = Programs.ofRules(planner.getRules());
    if (way == Way.IN_VOLCANO) {
      WhittlePlanners.setUp(cluster, choice);
    }
    Program program =
        switch (way) {
          case AROUND_VOLCANO -> WhittlePrograms.around(volcano, choice);
          case BEFORE_VOLCANO -> Programs.sequence(WhittlePrograms.of(choice), volcano);
          case AFTER_VOLCANO -> Programs.sequence(volcano, WhittlePrograms.of(choice));
          case IN_VOLCANO, NOT_AT_ALL -> volcano;
        };
    return (Physical) program.run(planner, plan, Physical.traits(plan), List.of(), List.of());
  }
}
