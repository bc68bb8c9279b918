package dev.whittle.plantests;

import static java.util.stream.Collectors.joining;

import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.Functions;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.WhittlePrograms;
import dev.whittle.rules.WhittleRules;
import dev.whittle.rules.decision.Decision;
import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.expand.Expand.Branch;
import dev.whittle.rules.expand.LogicalExpand;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.tools.RelBuilder;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;

/** Runs the golden files of Whittle's rules. */
class WhittleGoldensTest {
  @TestFactory
  Stream<DynamicNode> goldens() {
    // The driver runs Whittle's operators. With its rules off, a plan runs as the case left it.
    String allRules = WhittleRules.all().stream().map(Object::toString).collect(joining(","));
    return Goldens.in(Path.of("src/test/resources/goldens"))
        .connection(() -> Fixtures.stock(""))
        .runner(() -> Fixtures.whittle("disabledRules=" + allRules))
        .rules(WhittleRules.catalogue())
        .program(WhittlePrograms.marked(ReusePolicy.DEFAULT))
        .trace(log -> Decisions.listen(decision -> report(decision, log)))
        .calls(Functions::calls, Functions::reset)
        .plan("expand of a struct", builder -> expand(builder, false))
        .plan("expand of a computed struct", builder -> expand(builder, true))
        .demandCoverage()
        .tests();
  }

  /** Reads one leaf of a struct that one branch gives, and the other leaves NULL. */
  private static RelNode expand(RelBuilder b, boolean computed) {
    RexNode info = b.scan("R").field("INFO");
    RexNode none = b.getRexBuilder().makeNullLiteral(info.getType());
    RexNode first = b.equals(b.call(SqlStdOperatorTable.ABS, b.field("ID")), b.literal(1));
    List<Branch> branches =
        List.of(
            Branch.of(
                List.of(computed ? b.call(SqlStdOperatorTable.CASE, first, info, none) : info)),
            Branch.of(List.of(none)));
    b.push(LogicalExpand.create(b.build(), branches, List.of("INFO")));
    return b.project(b.alias(b.dot(b.field("INFO"), "CITY"), "CITY"), b.field(1)).build();
  }

  private static void report(Decision decision, RuleLog log) {
    if (decision.fired()) {
      log.fired(decision.rule());
    } else {
      log.declined(decision.rule(), decision.words());
    }
  }
}
