package dev.whittle.quidem;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.enumerable.CompiledPrograms;
import dev.whittle.enumerable.plan.CompiledProgram;
import dev.whittle.enumerable.plan.Pipeline;
import dev.whittle.fixture.Fixtures;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.WhittlePrograms;
import dev.whittle.rules.program.Phase;
import dev.whittle.rules.program.RuleChoice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.RelMetadataProvider;
import org.apache.calcite.tools.Frameworks;
import org.apache.calcite.tools.Planner;
import org.apache.calcite.tools.Program;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests the order of the phases, and that a program leaves the caller's planner as it was. */
class PipelineTest {
  private static final String SQL =
      "SELECT l.nested.name, COUNT(DISTINCT F(a)), COUNT(DISTINCT TICK()) FROM t JOIN l ON a = id GROUP BY l.nested.name ORDER BY 1";

  @Test
  void theManualListsThePhasesInTheirOrder() throws IOException {
    String page = Files.readString(Path.of("../docs/architecture.md"));
    List<MatchResult> rows =
        Pattern.compile("(?m)^\\| ([a-z -]+) \\|( yes | )\\|( yes | )\\|")
            .matcher(page)
            .results()
            .toList();
    assertEquals(Stream.of(Phase.values()).map(Phase::toString).toList(), marked(rows, 2));
    assertEquals(names(new CompiledProgram(RuleChoice.DEFAULT).pipeline()), marked(rows, 3));
  }

  private static List<String> names(Pipeline pipeline) {
    return pipeline.steps().stream().map(Pipeline.Step::name).toList();
  }

  private static List<String> marked(List<MatchResult> rows, int column) {
    return rows.stream()
        .filter(row -> !row.group(column).isBlank())
        .map(row -> row.group(1))
        .toList();
  }

  static List<Program> programs() {
    return List.of(
        CompiledPrograms.standard(ReusePolicy.DEFAULT),
        WhittlePrograms.marked(ReusePolicy.DEFAULT),
        WhittlePrograms.stacked(ReusePolicy.DEFAULT));
  }

  @ParameterizedTest
  @MethodSource("programs")
  void plannerIsLeftAsItWas(Program program) throws Exception {
    RelNode plan = plan();
    RelOptPlanner planner = plan.getCluster().getPlanner();
    List<RelOptRule> rules = planner.getRules();
    RelMetadataProvider metadata = plan.getCluster().getMetadataProvider();
    String first = RelOptUtil.toString(run(program, plan));
    assertEquals(rules, planner.getRules());
    assertSame(metadata, plan.getCluster().getMetadataProvider());
    assertEquals(
        first.contains("Compiled"), RelOptUtil.toString(run(program, plan)).contains("Compiled"));
  }

  @Test
  void aPhaseThatChangesTheRowTypeIsNamed() throws Exception {
    RelNode plan = plan();
    Program broken =
        new Pipeline(
            Pipeline.Step.of("first column", rel -> RelOptUtil.createProject(rel, List.of(0))));
    String message = assertThrows(AssertionError.class, () -> run(broken, plan)).getMessage();
    assertTrue(message.startsWith("The step 'first column' has changed the row type"), message);
  }

  private static RelNode plan() throws Exception {
    Planner planner =
        Frameworks.getPlanner(
            Frameworks.newConfigBuilder()
                .defaultSchema(Fixtures.addTo(Frameworks.createRootSchema(true)))
                .build());
    return planner.rel(planner.validate(planner.parse(SQL))).project();
  }

  private static RelNode run(Program program, RelNode plan) {
    return program.run(
        plan.getCluster().getPlanner(),
        plan,
        plan.getTraitSet().replace(EnumerableConvention.INSTANCE),
        List.of(),
        List.of());
  }
}
