package dev.whittle.quidem;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.enumerable.CompiledPrograms;
import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.Functions;
import dev.whittle.fixture.Queries;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.Audit;
import dev.whittle.rules.WhittlePrograms;
import dev.whittle.rules.WhittleRules;
import dev.whittle.rules.decision.Decision;
import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.expand.Expand.Branch;
import dev.whittle.rules.expand.LogicalExpand;
import dev.whittle.rules.program.Capability;
import dev.whittle.rules.program.RuleChoice;
import dev.whittle.rules.reuse.CalcMarkRule;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.ScalarFunctionImpl;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.calcite.tools.Frameworks;
import org.apache.calcite.tools.Planner;
import org.apache.calcite.tools.Program;
import org.apache.calcite.tools.Programs;
import org.apache.calcite.tools.RelBuilder;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the code of the README and of the page on embedding. */
class EmbeddingTest {
  private static final String THREE_USES = "SELECT F(a) + 1, F(a) + 2 FROM t WHERE F(a) > 990";
  private static final String JOIN = "SELECT l.nested.name FROM l JOIN r ON l.id = r.id";
  private static final SqlOperator MY_IF = SqlStdOperatorTable.POWER;

  private Connection stock;
  private SchemaPlus schema;

  @BeforeEach
  void connect() throws SQLException {
    stock = Fixtures.stock("");
    schema = stock.unwrap(CalciteConnection.class).getRootSchema();
  }

  @AfterEach
  void close() throws SQLException {
    stock.close();
  }

  private RelNode plan(String sql) throws Exception {
    Planner planner =
        Frameworks.getPlanner(Frameworks.newConfigBuilder().defaultSchema(schema).build());
    return planner.rel(planner.validate(planner.parse(sql))).project();
  }

  private static String withRule(RelOptRule rule, RelNode rel) {
    HepPlanner planner = new HepPlanner(HepProgram.builder().addRuleInstance(rule).build());
    planner.setRoot(rel);
    return RelOptUtil.toString(planner.findBestExp());
  }

  @Test
  void readme() throws Exception {
    RelNode rel = plan(THREE_USES);
    RelOptPlanner planner = rel.getCluster().getPlanner();
    Program hostProgram = Programs.standard();

    Program program = WhittlePrograms.around(hostProgram, RuleChoice.DEFAULT);
    planner.addRule(WhittleRules.NESTED_JOIN_TRANSPOSE);
    RelNode lean = WhittlePrograms.optimize(rel);
    DriverManager.getConnection("jdbc:whittle:lex=JAVA");

    assertTrue(planner.getRules().contains(WhittleRules.NESTED_JOIN_TRANSPOSE));
    assertTrue(RelOptUtil.toString(lean).contains("eager="));
    assertEquals(2, RelOptUtil.toString(run(program, rel)).split("F\\(").length);
  }

  private static RelNode run(Program program, RelNode rel) {
    RelTraitSet traits = rel.getTraitSet().replace(EnumerableConvention.INSTANCE);
    return program.run(rel.getCluster().getPlanner(), rel, traits, List.of(), List.of());
  }

  @Test
  void aroundAndItsAudit() throws Exception {
    RelNode written = plan("SELECT F(a) FROM t WHERE F(a) > 10");
    RelOptPlanner planner = written.getCluster().getPlanner();
    RelTraitSet traits = written.getTraitSet().replace(EnumerableConvention.INSTANCE);
    Program hostProgram = Programs.standard();

    RuleChoice choice = RuleChoice.DEFAULT;
    Program program = WhittlePrograms.around(hostProgram, choice);
    RelNode planned = program.run(planner, written, traits, List.of(), List.of());

    Audit audit = Audit.of(written, planned, choice);

    assertEquals(List.of("F is called at 1 of 2 places"), audit.saved());
    assertEquals(List.of(), audit.lost());
    assertEquals(
        List.of("CalcStackRule: repeated calls are computed once, in a column below"),
        Audit.of(written, run(hostProgram, written), choice).lost());
  }

  @Test
  void listedCapabilities() throws Exception {
    RuleChoice choice =
        RuleChoice.DEFAULT.withCapabilities(Capability.JAVA_FUNCTIONS, Capability.WINDOWS);

    RelNode rel =
        plan(
            "SELECT JSON_VALUE(d, '$.a'), JSON_VALUE(d, '$.b') FROM (SELECT CAST(a AS VARCHAR) AS d FROM t)");
    assertFalse(RelOptUtil.toString(WhittlePrograms.optimize(rel)).contains("JSON_SCAN"));
    assertTrue(RelOptUtil.toString(WhittlePrograms.optimize(rel, choice)).contains("JSON_SCAN"));
  }

  @Test
  void decisions() throws Exception {
    RelNode rel = plan(THREE_USES);

    List<Decision> decisions = new ArrayList<>();
    try (Hook.Closeable listening = Decisions.listen(decisions::add)) {
      WhittlePrograms.optimize(rel);
    }

    assertTrue(decisions.stream().anyMatch(Decision::fired));
  }

  @Test
  void functionCosts() throws Exception {
    schema.add("CLASSIFY", ScalarFunctionImpl.create(Functions.class, "f"));
    schema.add("LOOKUP", ScalarFunctionImpl.create(Functions.class, "orZero"));
    RelNode rel = plan("SELECT a FROM t WHERE classify(a) > 10 AND lookup(b) = 1");

    ReusePolicy policy =
        ReusePolicy.DEFAULT.withFunctionCosts(Map.of("classify", 5000, "lookup", 200));
    RuleChoice choice = RuleChoice.DEFAULT.withPolicy(policy);

    String unnamed = RelOptUtil.toString(WhittlePrograms.optimize(rel));
    String named = RelOptUtil.toString(WhittlePrograms.optimize(rel, choice));
    assertTrue(unnamed.contains("AND(>(CLASSIFY("), unnamed);
    assertTrue(named.contains("AND(=(LOOKUP("), named);
  }

  @Test
  void jdbc(@TempDir Path folder) throws Exception {
    Path model =
        Files.writeString(
            folder.resolve("model.json"),
            "{version: '1.0', schemas: [{name: 's', tables: [{name: 'v', type: 'view', sql: 'VALUES 7'}]}]}");

    Connection connection = DriverManager.getConnection("jdbc:whittle:lex=JAVA;model=" + model);

    try (connection) {
      assertEquals(List.of("7"), Queries.rows(connection, "SELECT * FROM s.v"));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        THREE_USES,
        JOIN,
        "SELECT b, COUNT(DISTINCT F(a)), COUNT(DISTINCT c) FROM t GROUP BY b ORDER BY b"
      })
  void frameworks(String sql) throws Exception {
    Planner planner =
        Frameworks.getPlanner(
            Frameworks.newConfigBuilder()
                .defaultSchema(schema)
                .sqlToRelConverterConfig(
                    SqlToRelConverter.config().addRelBuilderConfigTransform(b -> b.withBloat(-1)))
                .programs(CompiledPrograms.standard(ReusePolicy.DEFAULT))
                .build());
    RelNode logical = planner.rel(planner.validate(planner.parse(sql))).project();
    RelTraitSet enumerable = logical.getTraitSet().replace(EnumerableConvention.INSTANCE);
    RelNode physical = planner.transform(0, enumerable, logical);

    try (Connection connection = Fixtures.whittle("")) {
      assertEquals(Queries.rows(stock, sql), Queries.rows(connection, physical));
    }
    assertTrue(RelOptUtil.toString(physical).contains("Compiled"));
  }

  @Test
  void frameworksPlanDoesNotReadNullAsZero() throws Exception {
    RelNode logical = plan("SELECT id FROM l WHERE COALESCE(l.nested.score, l.nested.score) < 9");
    RelNode physical =
        CompiledPrograms.standard(ReusePolicy.DEFAULT)
            .run(
                logical.getCluster().getPlanner(),
                logical,
                logical.getTraitSet().replace(EnumerableConvention.INSTANCE),
                List.of(),
                List.of());

    try (Connection connection = Fixtures.whittle("")) {
      assertEquals(List.of("1"), Queries.rows(connection, physical));
    }
  }

  @Test
  void hep() throws Exception {
    RelNode rel = plan(THREE_USES);

    HepPlanner planner =
        new HepPlanner(HepProgram.builder().addRuleCollection(WhittleRules.all()).build());
    planner.setRoot(rel);
    RelNode lean = planner.findBestExp();

    assertEquals(2, RelOptUtil.toString(lean).split("F\\(").length, RelOptUtil.toString(lean));
  }

  @Test
  void volcano() throws SQLException {
    String before = Queries.plan(stock, JOIN);
    Consumer<RelOptPlanner> register =
        planner -> {
          WhittleRules.all().forEach(planner::addRule);
        };
    try (Hook.Closeable ignored = Hook.PLANNER.addThread(register)) {
      String after = Queries.plan(stock, JOIN);
      assertTrue(before.indexOf(".NAME") < before.indexOf("Join"), before);
      assertTrue(after.indexOf(".NAME") > after.indexOf("Join"), after);
      assertEquals(List.of("ant", "null"), Queries.sortedRows(stock, JOIN));
    }
  }

  private static boolean isCheap(SqlOperator operator) {
    return operator.getName().equals("ORZERO");
  }

  @Test
  void policy() throws Exception {
    ReusePolicy policy =
        ReusePolicy.DEFAULT
            .withCosts(call -> isCheap(call.getOperator()) ? 1 : ReusePolicy.DEFAULT.cost(call))
            .withLazyOperator(MY_IF);
    RelOptRule mark = CalcMarkRule.Config.DEFAULT.withPolicy(policy).toRule();

    assertFalse(withRule(mark, plan("SELECT ORZERO(a), -ORZERO(a) FROM t")).contains("eager="));
    assertTrue(
        withRule(mark, plan("SELECT POWER(b, F(a)), POWER(c, F(a)) FROM t")).contains("lazy="));
  }

  @Test
  void expand() throws SQLException {
    RelBuilder builder =
        RelBuilder.create(Frameworks.newConfigBuilder().defaultSchema(schema).build())
            .values(new String[] {"a", "b"}, 1, 2);
    RexNode a = builder.field("a");
    RexNode b = builder.field("b");
    RexNode noA = builder.getRexBuilder().makeNullLiteral(a.getType());
    RexNode noB = builder.getRexBuilder().makeNullLiteral(b.getType());
    RelNode input = builder.build();

    RelNode expand =
        LogicalExpand.create(
            input,
            List.of(Branch.of(List.of(a, noB)), Branch.of(List.of(noA, b))),
            List.of("a", "b"));

    try (Connection connection = Fixtures.whittle("")) {
      assertEquals(List.of("1, null, 0", "null, 2, 1"), Queries.rows(connection, expand));
    }
  }
}
