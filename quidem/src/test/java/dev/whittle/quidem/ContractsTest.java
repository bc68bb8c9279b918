package dev.whittle.quidem;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.Functions;
import dev.whittle.fixture.Queries;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.WhittlePlanners;
import dev.whittle.rules.WhittlePrograms;
import dev.whittle.rules.WhittleSqlConverter;
import dev.whittle.rules.decision.Passes;
import dev.whittle.rules.expand.Expand;
import dev.whittle.rules.program.Capability;
import dev.whittle.rules.program.RuleChoice;
import dev.whittle.rules.reuse.CalcStackRule;
import dev.whittle.rules.walk.Plans;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelFactories;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptCost;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelDistributions;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.externalize.RelJsonReader;
import org.apache.calcite.rel.externalize.RelJsonWriter;
import org.apache.calcite.rel.hint.HintStrategyTable;
import org.apache.calcite.rel.hint.Hintable;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rel.metadata.BuiltInMetadata;
import org.apache.calcite.rel.metadata.ChainedRelMetadataProvider;
import org.apache.calcite.rel.metadata.DefaultRelMetadataProvider;
import org.apache.calcite.rel.metadata.MetadataDef;
import org.apache.calcite.rel.metadata.MetadataHandler;
import org.apache.calcite.rel.metadata.ReflectiveRelMetadataProvider;
import org.apache.calcite.rel.metadata.RelColumnOrigin;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.sql.dialect.CalciteSqlDialect;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.calcite.tools.FrameworkConfig;
import org.apache.calcite.tools.Frameworks;
import org.apache.calcite.tools.Program;
import org.apache.calcite.tools.Programs;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.tools.RelBuilderFactory;
import org.apache.calcite.util.Holder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that Whittle's plans keep what Calcite expects of any plan. */
public class ContractsTest {
  private static final RuleChoice CAPABLE =
      RuleChoice.DEFAULT.withCapabilities(
          Capability.MARKED_CALC, Capability.EXPAND, Capability.JAVA_FUNCTIONS);

  private final SchemaPlus schema = Fixtures.addTo(Frameworks.createRootSchema(false));
  private final FrameworkConfig config =
      Frameworks.newConfigBuilder()
          .defaultSchema(schema)
          .sqlToRelConverterConfig(
              SqlToRelConverter.config()
                  .withHintStrategyTable(
                      HintStrategyTable.builder()
                          .hintStrategy("KEEP", (hint, rel) -> true)
                          .build()))
          .build();

  static List<String> queries() {
    return List.of(
        "SELECT ABS(a) + 1, ABS(a) + 2 FROM t WHERE b = 1 AND ABS(a) > 90",
        "SELECT CASE WHEN b = 1 THEN ABS(c) END, CASE WHEN a > 50 THEN ABS(c) + 1 END FROM t",
        "SELECT b, COUNT(DISTINCT c) FILTER (WHERE a < 10), COUNT(DISTINCT c) FILTER (WHERE a > 98) FROM t GROUP BY ROLLUP (b)",
        "SELECT COUNT(DISTINCT CASE WHEN ABS(a) < 3 THEN c END), COUNT(DISTINCT CASE WHEN ABS(a) < 50 THEN c END), COUNT(*), SUM(a) FROM t",
        "SELECT b, z, GROUPING(b, z), SUM(a) FROM t GROUP BY CUBE (b, z)",
        "SELECT NULLIF(b, 1), COUNT(*) FROM t GROUP BY ROLLUP (NULLIF(b, 1))");
  }

  private RelNode convert(String sql) throws SqlParseException {
    return WhittlePlanners.convert(config, sql).project();
  }

  private static List<String> rows(RelNode plan) throws SQLException {
    try (Connection connection = Fixtures.whittle("")) {
      return Queries.rows(connection, plan).stream().sorted().toList();
    }
  }

  private static List<String> rows(String sql) throws SQLException {
    try (Connection connection = Fixtures.whittle("")) {
      return Queries.sortedRows(connection, sql);
    }
  }

  @ParameterizedTest
  @MethodSource("queries")
  void standardProgramTakesTheResult(String sql) throws Exception {
    for (Program ours :
        List.of(
            WhittlePrograms.marked(ReusePolicy.DEFAULT),
            WhittlePrograms.stacked(ReusePolicy.DEFAULT))) {
      List<String> expected = rows(sql);
      Consumer<Holder<Program>> install =
          holder -> holder.set(Programs.sequence(ours, Programs.standard()));
      try (Connection stock = Fixtures.stock("");
          Hook.Closeable hook = Hook.PROGRAM.addThread(install)) {
        assertEquals(expected, Queries.sortedRows(stock, sql));
      }
    }
  }

  @ParameterizedTest
  @MethodSource("queries")
  void planSurvivesJson(String sql) throws Exception {
    RelJsonWriter writer = new RelJsonWriter();
    WhittlePrograms.optimize(convert(sql), CAPABLE).explain(writer);
    RelBuilder builder = RelBuilder.create(config);
    assertEquals(
        rows(sql),
        rows(
            new RelJsonReader(builder.getCluster(), builder.getRelOptSchema(), schema)
                .read(writer.asString())));
  }

  @ParameterizedTest
  @MethodSource("queries")
  void planSurvivesSqlWithEachCallOnce(String sql) throws Exception {
    String text =
        new WhittleSqlConverter(CalciteSqlDialect.DEFAULT, ReusePolicy.DEFAULT)
            .visitRoot(WhittlePrograms.optimize(convert(sql), CAPABLE))
            .asStatement()
            .toSqlString(CalciteSqlDialect.DEFAULT)
            .getSql();
    assertEquals(rows(sql), rows(text), text);
    assertEquals(sql.contains("ABS") ? 2 : 1, text.split("ABS").length, text);
  }

  @ParameterizedTest
  @MethodSource("queries")
  void columnsAreNamedForWhatTheyHold(String sql) throws Exception {
    List<String> names =
        Plans.operators(WhittlePrograms.optimize(convert(sql), CAPABLE))
            .flatMap(rel -> rel.getRowType().getFieldNames().stream())
            .toList();
    assertEquals(List.of(), names.stream().filter(name -> name.startsWith("$f")).toList());
  }

  @ParameterizedTest
  @MethodSource("queries")
  void originsAndTablesAreKept(String sql) throws Exception {
    RelNode plan = convert(sql);
    WhittlePlanners.addMetadata(plan.getCluster());
    RelNode lean = WhittlePrograms.optimize(plan, CAPABLE);
    RelMetadataQuery mq = plan.getCluster().getMetadataQuery();
    for (int column = 0; column < plan.getRowType().getFieldCount(); column++) {
      assertTrue(
          ordinals(mq.getColumnOrigins(lean, column))
                  .containsAll(ordinals(mq.getColumnOrigins(plan, column)))
              || sql.contains("GROUPING("),
          "column " + column);
    }
    Plans.operators(lean)
        .filter(Expand.class::isInstance)
        .forEach(expand -> assertEquals("[[T].#0]", String.valueOf(mq.getTableReferences(expand))));
  }

  private static List<Integer> ordinals(Set<RelColumnOrigin> origins) {
    return origins.stream().map(RelColumnOrigin::getOriginColumnOrdinal).toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT /*+ KEEP */ ABS(a), ABS(a) + 1 FROM (SELECT /*+ KEEP(inner_list) */ a + 1 AS a FROM t) WHERE ABS(a) > 1",
        "SELECT /*+ KEEP */ l.nested.name FROM l /*+ KEEP(scan) */ JOIN r ON l.id = r.id WHERE r.info.city > 'A' ORDER BY l.id",
        "SELECT /*+ KEEP */ b, COUNT(DISTINCT c), COUNT(DISTINCT ABS(a)) FROM t GROUP BY ROLLUP (b)",
        "SELECT /*+ KEEP */ ABS(x.a) FROM (SELECT /*+ KEEP(below) */ a FROM t WHERE ABS(a) > 1) x JOIN n ON x.a = n.id"
      })
  void hintsSurvive(String sql) throws Exception {
    for (RuleChoice choice : List.of(CAPABLE, RuleChoice.DEFAULT.withCapabilities())) {
      RelNode plan = convert(sql);
      assertFalse(hints(plan).isEmpty());
      assertTrue(hints(WhittlePrograms.optimize(plan, choice)).containsAll(hints(plan)));
    }
  }

  private static List<RelHint> hints(RelNode plan) {
    return Plans.operators(plan)
        .filter(Hintable.class::isInstance)
        .flatMap(rel -> ((Hintable) rel).getHints().stream())
        .toList();
  }

  @Test
  void convertLeavesStructsForTheNestedRules() throws Exception {
    String plan =
        RelOptUtil.toString(
            WhittlePrograms.optimize(
                convert("SELECT l.nested.name FROM l JOIN r ON l.id = r.id WHERE r.info IS NULL")));
    assertTrue(plan.contains("NESTED_NAME=[$1.NAME]") && plan.contains("INFO_PRESENT="), plan);
  }

  @Test
  void physicalPlanKeepsItsOrdersAndClasses() throws Exception {
    RelNode plan =
        convert(
            "SELECT r.info.city, F(l.id), F(l.id) + 1 FROM l JOIN r ON l.id = r.id ORDER BY l.id");
    RelNode physical =
        Programs.standard()
            .run(
                plan.getCluster().getPlanner(),
                plan,
                plan.getTraitSet().replace(EnumerableConvention.INSTANCE).simplify(),
                List.of(),
                List.of());
    RelNode lean = WhittlePrograms.optimize(physical, RuleChoice.DEFAULT.withCapabilities());
    String text = RelOptUtil.toString(lean);
    assertTrue(
        Plans.operators(lean).allMatch(EnumerableRel.class::isInstance)
            && text.contains("MergeJoin")
            && text.contains("INFO_CITY"),
        text);
    Functions.reset();
    assertEquals(List.of("Lima, 30, 31", "Oslo, 10, 11"), rows(lean));
    assertEquals(2, Functions.calls());
  }

  @Test
  void leavesGoBelowAnExchangeAndItsKeyFollows() {
    RelBuilder b = RelBuilder.create(config);
    b.scan("D")
        .exchange(RelDistributions.hash(List.of(1)))
        .project(b.dot(b.dot(b.field("V"), "M"), "A"), b.dot(b.field("V"), "ID"));
    String text = RelOptUtil.toString(WhittlePrograms.optimize(b.build()));
    assertTrue(text.contains("LogicalExchange(distribution=[hash[2]])"), text);
  }

  @Test
  void ruleBuildsWithItsFactoryAndMatchesItsOperand() throws Exception {
    RelNode plan = convert("SELECT ABS(a), ABS(a) + 1 FROM t");
    RelBuilderFactory enumerable =
        RelBuilder.proto(EnumerableRelFactories.ENUMERABLE_PROJECT_FACTORY);
    RelOptRule rule = CalcStackRule.Config.DEFAULT.withRelBuilderFactory(enumerable).toRule();
    assertTrue(
        RelOptUtil.toString(Passes.together(List.of(rule), plan)).contains("  EnumerableProject("));
    RelOptRule filters = CalcStackRule.Config.DEFAULT.withOperandFor(Filter.class).toRule();
    assertEquals(
        RelOptUtil.toString(plan), RelOptUtil.toString(Passes.together(List.of(filters), plan)));
  }

  @Test
  void chargesComeOnTopOfTheHostsOwnCosts() throws Exception {
    RelNode plan = convert("SELECT ABS(a) FROM t");
    RelOptCluster cluster = plan.getCluster();
    cluster.setMetadataProvider(
        ChainedRelMetadataProvider.of(
            List.of(
                ReflectiveRelMetadataProvider.reflectiveSource(
                    new CostlyProjects(), BuiltInMetadata.NonCumulativeCost.Handler.class),
                DefaultRelMetadataProvider.INSTANCE)));
    WhittlePlanners.setUp(cluster);
    assertEquals(
        1_000_000 + 2_500, cluster.getMetadataQuery().getNonCumulativeCost(plan).getRows());
  }

  /** A host's own costs. */
  public static class CostlyProjects implements MetadataHandler<BuiltInMetadata.NonCumulativeCost> {
    @Override
    public MetadataDef<BuiltInMetadata.NonCumulativeCost> getDef() {
      return BuiltInMetadata.NonCumulativeCost.DEF;
    }

    public RelOptCost getNonCumulativeCost(Project rel, RelMetadataQuery mq) {
      return rel.getCluster().getPlanner().getCostFactory().makeCost(1_000_000, 0, 0);
    }
  }
}
