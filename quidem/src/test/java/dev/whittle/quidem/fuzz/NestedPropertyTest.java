package dev.whittle.quidem.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;

import dev.whittle.rules.Phases;
import dev.whittle.rules.WhittlePrograms;
import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.program.Capability;
import dev.whittle.rules.program.Phase;
import dev.whittle.rules.program.RuleChoice;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.calcite.adapter.enumerable.EnumerableNestedLoopJoin;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.core.AsofJoin;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.runtime.Hook;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Prunes random queries that read only leaves, each over tables of its own random shapes. */
class NestedPropertyTest {
  private static final Phases PHASES =
      new Phases(RuleChoice.DEFAULT.withCapabilities(Capability.values()));

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("seeds", 100));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void onlyLeavesAreHeldAndNothingElseChanges(long seed) throws SQLException {
    Tables tables = Tables.random(seed);
    Sql sql = new RandomQueries(new Choices(seed), tables, false).query(1 + (int) (seed % 2));
    Trial trial = new Trial(sql, List.of());
    List<RelNode> converted = new ArrayList<>();
    List<RelRoot> planned = new ArrayList<>();
    List<String> reasons = new ArrayList<>();
    try (Engines engines = new Engines(tables)) {
      Finding finding = trial.judge(engines);
      assertFalse(finding.isFailure, () -> finding.words + ": " + trial.describe(engines));
      try (Hook.Closeable a = Hook.CONVERTED.addThread((Consumer<RelNode>) converted::add);
          Hook.Closeable b =
              Hook.PLAN_BEFORE_IMPLEMENTATION.addThread((Consumer<RelRoot>) planned::add);
          Hook.Closeable c = Decisions.listen(decision -> reasons.add(decision.words()))) {
        engines.whittle(sql, List.of());
      }
    }
    converted.forEach(rel -> assertKeepsTypeAndSettles(rel, sql));
    if (reasons.stream().noneMatch(NestedPropertyTest::isStatedLimit)) {
      for (RelRoot plan : planned) {
        assertEquals(
            List.of(), held(plan.rel, sql), () -> sql + "\n" + RelOptUtil.toString(plan.rel));
      }
    }
  }

  private static boolean isStatedLimit(String reason) {
    return reason.contains("nested-loop join") || reason.contains("non-deterministic call");
  }

  private static void assertKeepsTypeAndSettles(RelNode rel, Sql sql) {
    RelNode pruned = PHASES.run(Phase.NESTED_FIELDS, rel);
    assertEquals(rel.getRowType(), pruned.getRowType(), sql::toString);
    assertSame(pruned, PHASES.run(Phase.NESTED_FIELDS, pruned), sql::toString);
    RelNode shared = WhittlePrograms.optimize(rel);
    assertEquals(
        RelOptUtil.toString(shared),
        RelOptUtil.toString(WhittlePrograms.optimize(shared)),
        sql::toString);
  }

  /** Returns the nested columns that enter an operator that holds rows. */
  private static List<String> held(RelNode rel, Sql sql) {
    List<String> held = new ArrayList<>();
    if (rel instanceof AsofJoin) {
      return held;
    }
    for (RelNode input : rel.getInputs()) {
      if (holdsRowsOf(rel, input)) {
        input.getRowType().getFieldList().stream()
            .filter(field -> hasUnreadParts(field.getType(), sql))
            .forEach(field -> held.add(field.getName() + " in " + rel.getRelTypeName()));
      }
      held.addAll(held(input, sql));
    }
    return held;
  }

  private static boolean holdsRowsOf(RelNode rel, RelNode input) {
    if (rel instanceof Join join
        && !(join instanceof EnumerableNestedLoopJoin)
        && join.isSemiJoin()) {
      // Of its right side, a semi join on equal keys holds only the keys.
      return !(input.equals(join.getRight()) && join.analyzeCondition().isEqui());
    }
    return rel instanceof Join || rel instanceof Sort || rel instanceof Window;
  }

  /** Only UNNEST reads more than leaves, and only of an array. */
  private static boolean hasUnreadParts(RelDataType type, Sql sql) {
    return type.isStruct()
        || type.getKeyType() != null
        || (type.getComponentType() != null && !sql.marked().contains("UNNEST"));
  }
}
