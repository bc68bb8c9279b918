package dev.whittle.flink;

import static dev.whittle.flink.Comparison.assertPlanHas;
import static dev.whittle.flink.Session.Mode.STREAMING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.flink.Session.Mode;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.calcite.avatica.util.Quoting;
import org.apache.calcite.config.Lex;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.flink.sql.parser.impl.FlinkSqlParserImpl;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.planner.calcite.CalciteConfigBuilder;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.optimize.program.FlinkChainedProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkStreamProgram;
import org.apache.flink.table.planner.plan.optimize.program.StreamOptimizeContext;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Installs the packaged jar where Flink's planner is on the class path, and open to the user. */
@Tag("planner-jar")
class PlannerJarIT {
  private static final Workloads WORKLOADS = new Workloads(100);

  @Test
  void everyRuleRuns() {
    Session session = Session.whittle(STREAMING).with(WORKLOADS::create);
    assertEquals(100, session.run(Workloads.THREE_USES).calls());
    assertEquals(98, session.run(Workloads.GUARDED_MATCH).calls());
    assertPlanHas("project=[id, ship_city]", session.plan(Workloads.JOIN));
  }

  @ParameterizedTest
  @EnumSource
  void pythonCallsStayAsFlinkPlannedThem(Mode mode) {
    String query =
        "SELECT py(e.flag), py(e.flag) + 1 FROM events e JOIN orders o ON e.id = o.id"
            + " WHERE py(e.flag) > 0";
    String stock = optimize(Session.stock(mode), query);
    assertTrue(stock.contains("PythonCalc"), stock);
    assertEquals(stock, optimize(Session.whittle(mode), query));
  }

  /** EXPLAIN would go on to ask for Flink's Python runtime. */
  private static String optimize(Session session, String query) {
    Table table = session.with(WORKLOADS::create).tables.sqlQuery(query);
    PlannerBase planner = (PlannerBase) ((TableEnvironmentImpl) session.tables).getPlanner();
    return RelOptUtil.toString(
        planner.optimize(
            planner.createRelBuilder().queryOperation(table.getQueryOperation()).build()));
  }

  @Test
  void usersProgramAndParserAreKept() {
    Session session = Session.stock(STREAMING).with(WORKLOADS::create);
    var program = FlinkStreamProgram.buildProgram(session.tables.getConfig());
    AtomicInteger runs = new AtomicInteger();
    program.addLast(
        "mine",
        (plan, context) -> {
          runs.incrementAndGet();
          return plan;
        });
    List<String> phases = program.getProgramNames();
    SqlParser.Config parser =
        SqlParser.config()
            .withParserFactory(FlinkSqlParserImpl.FACTORY)
            .withLex(Lex.JAVA)
            .withQuoting(Quoting.DOUBLE_QUOTE);
    session
        .tables
        .getConfig()
        .setPlannerConfig(
            new CalciteConfigBuilder()
                .replaceStreamProgram(program)
                .replaceSqlParserConfig(parser)
                .build());
    WhittleFlink.install(session.tables);
    assertPlanHas(
        "shared=[twice(amount)]",
        session.plan(Workloads.THREE_USES.replace("amount", "\"amount\"")));
    assertEquals(1, runs.get());
    assertEquals(phases, program.getProgramNames());
  }

  @Test
  void programWithNoPlaceForTheRulesIsRefusedAtInstall() {
    Session session = Session.stock(STREAMING);
    FlinkChainedProgram<StreamOptimizeContext> program = new FlinkChainedProgram<>();
    program.addLast("mine", (plan, context) -> plan);
    session
        .tables
        .getConfig()
        .setPlannerConfig(new CalciteConfigBuilder().replaceStreamProgram(program).build());
    assertEquals(
        "Whittle's rules go before the phase 'logical', but the planner configuration has only [mine].",
        assertThrows(ValidationException.class, () -> WhittleFlink.install(session.tables))
            .getMessage());
  }
}
