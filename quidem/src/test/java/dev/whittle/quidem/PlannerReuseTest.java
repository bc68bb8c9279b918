package dev.whittle.quidem;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.ImmutableList;
import dev.whittle.rules.WhittlePlanners;
import dev.whittle.rules.WhittlePrograms;
import dev.whittle.rules.WhittleRules;
import dev.whittle.rules.program.Capability;
import dev.whittle.rules.program.RuleChoice;
import dev.whittle.rules.reuse.MarkedCalc;
import example.engine.Engine;
import example.engine.OwnOperators;
import example.engine.Physical;
import example.engine.Shop;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.metadata.RelMetadataProvider;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.tools.Programs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that the rules keep no state, and leave a host's planner as it was. */
class PlannerReuseTest {
  private static final Engine ENGINE =
      new Engine(Shop.schema(), Engine.Way.NOT_AT_ALL, false, false);
  private static final String THREE_USES = Shop.QUERIES.get(0);
  private static final List<RelOptRule> HOST_RULES =
      ImmutableList.<RelOptRule>builder()
          .addAll(OwnOperators.CONVERTERS)
          .add(CoreRules.PROJECT_MERGE, CoreRules.FILTER_PROJECT_TRANSPOSE)
          .build();

  private static long places(RelNode plan) {
    return Pattern.compile("\\bF\\(").matcher(RelOptUtil.toString(plan)).results().count();
  }

  private static RelNode volcano(RelNode plan, List<RelOptRule> rules) {
    return Programs.ofRules(rules)
        .run(plan.getCluster().getPlanner(), plan, Physical.traits(plan), List.of(), List.of());
  }

  @Test
  void aHepPlannerSharesInEveryQuery() throws SqlParseException {
    RelNode plan = ENGINE.convert(THREE_USES);
    HepPlanner planner =
        new HepPlanner(HepProgram.builder().addRuleInstance(WhittleRules.CALC_STACK).build());
    for (int query = 0; query < 300; query++) {
      planner.clear();
      planner.setRoot(plan);
      assertEquals(1, places(planner.findBestExp()));
    }
  }

  @Test
  void setUpOutlastsAProgramThatClearsThePlanner() throws SqlParseException {
    RelNode plan = ENGINE.convert(THREE_USES);
    WhittlePlanners.setUp(plan.getCluster());
    for (int query = 0; query < 150; query++) {
      assertEquals(1, places(volcano(plan, HOST_RULES)));
    }
  }

  @Test
  void eachOfManyArmsIsShared() throws SqlParseException {
    String sql =
        IntStream.range(0, 200)
            .mapToObj(arm -> "SELECT f(ts) + %d FROM events WHERE f(ts) > %1$d".formatted(arm))
            .collect(joining(" UNION ALL "));
    RelNode plan = ENGINE.convert(sql);
    assertEquals(200, places(WhittlePrograms.optimize(plan)));
    WhittlePlanners.setUp(plan.getCluster());
    assertEquals(200, places(volcano(plan, OwnOperators.CONVERTERS)));
  }

  @Test
  void aFallbackLeavesNothingBehindAndWorksAgain() throws SqlParseException {
    RelNode plan = ENGINE.convert(THREE_USES);
    RelMetadataProvider metadata = plan.getCluster().getMetadataProvider();
    RelNode marked = WhittlePrograms.optimize(plan);
    for (int query = 0; query < 2; query++) {
      assertEquals(1, places(volcano(marked, HOST_RULES)));
      assertSame(metadata, plan.getCluster().getMetadataProvider());
      RelOptPlanner planner = plan.getCluster().getPlanner();
      assertFalse(planner.getRules().contains(WhittleRules.CALC_MARK));
    }
    assertEquals(3, places(volcano(plan, HOST_RULES)));
  }

  @Test
  void anExpandFallsBackInEveryQueryAndKnowsItsTable() throws SqlParseException {
    RelNode plan =
        WhittlePrograms.optimize(
            ENGINE.convert(Shop.QUERIES.get(3)),
            RuleChoice.DEFAULT.withCapabilities(Capability.EXPAND));
    WhittlePlanners.addMetadata(plan.getCluster());
    assertEquals(
        "[[EVENTS].#0]",
        String.valueOf(plan.getCluster().getMetadataQuery().getTableReferences(plan)));
    assertEquals(
        ((Physical) volcano(plan, HOST_RULES)).run().size(),
        ((Physical) volcano(plan, HOST_RULES)).run().size());
  }

  @Test
  void theDefaultsGiveNoJavaFunctionAndNoExpand() throws SqlParseException {
    for (String sql :
        List.of(
            Shop.QUERIES.get(3),
            "SELECT JSON_VALUE(ch || 'x', '$.a'), JSON_VALUE(ch || 'x', '$.b') FROM events")) {
      HepPlanner hep =
          new HepPlanner(HepProgram.builder().addRuleCollection(WhittleRules.all()).build());
      hep.setRoot(ENGINE.convert(sql));
      for (RelNode plan :
          List.of(hep.findBestExp(), WhittlePrograms.optimize(ENGINE.convert(sql)))) {
        assertFalse(RelOptUtil.toString(plan).matches("(?s).*(JSON_SCAN|Expand).*"), sql);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aConverterMayMakeACalcThatIsNotMarked(boolean isInVolcano) throws SqlParseException {
    RelNode plan = ENGINE.convert(THREE_USES);
    List<RelOptRule> rules = new ArrayList<>(HOST_RULES);
    rules.add(
        WhittlePlanners.converter(
            MarkedCalc.class,
            Physical.CONVENTION,
            (calc, input) -> new OwnCalc(input, calc.getProgram())));
    if (isInVolcano) {
      WhittlePlanners.setUp(plan.getCluster());
    }
    assertInstanceOf(
        OwnCalc.class, volcano(isInVolcano ? plan : WhittlePrograms.optimize(plan), rules));
  }

  @Test
  void aProgramRefusesAnUnknownRule() {
    RuleChoice choice = RuleChoice.DEFAULT.without(List.of("Typo"));
    String message =
        assertThrows(IllegalArgumentException.class, () -> WhittlePrograms.of(choice)).getMessage();
    assertTrue(message.startsWith("There is no rule 'Typo'"), message);
  }

  private static final class OwnCalc extends Calc implements Physical {
    OwnCalc(RelNode input, RexProgram program) {
      super(input.getCluster(), Physical.traits(input), List.of(), input, program);
    }

    @Override
    public Calc copy(RelTraitSet traits, RelNode input, RexProgram program) {
      return new OwnCalc(input, program);
    }

    @Override
    public List<Object[]> run() {
      throw new UnsupportedOperationException("The test only plans");
    }
  }
}
