package dev.whittle.explain;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.ImmutableSet;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.adapter.enumerable.EnumerableFilter;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelDistributions;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.tools.Frameworks;
import org.apache.calcite.tools.RelBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests that a diff misses nothing, and shows only the details that differ. */
class DetailsTest {
  /** Each choice is one thing in which two plans can differ, with a word that shows each side. */
  private static final List<List<String>> SHOWN =
      List.of(
          List.of("LogicalFilter", "EnumerableFilter"),
          List.of("", "hints: FAST"),
          List.of("1: INTEGER", "1: BIGINT"),
          List.of("single", "hash"),
          List.of("", "sorted by"),
          List.of("> 1", "< 1"),
          List.of("", "DISTINCT"),
          List.of("", "APPROX"),
          List.of("inner", "left"),
          List.of("INTEGER NOT NULL", "type of n: INTEGER"));

  private static RelNode plan(BitSet choices) {
    RelBuilder b =
        RelBuilder.create(
            Frameworks.newConfigBuilder()
                .defaultSchema(Frameworks.createRootSchema(false))
                .build());
    RexBuilder rex = b.getRexBuilder();
    RelDataTypeFactory types = b.getTypeFactory();
    RelDataType integer = types.createSqlType(SqlTypeName.INTEGER);
    RelNode rows =
        LogicalValues.createEmpty(b.getCluster(), types.builder().add("a", integer).build());
    RexNode a = rex.makeInputRef(rows, 0);
    RexNode one =
        rex.makeExactLiteral(
            BigDecimal.ONE, choices.get(2) ? types.createSqlType(SqlTypeName.BIGINT) : integer);
    RexNode condition =
        rex.makeCall(
            choices.get(5) ? SqlStdOperatorTable.LESS_THAN : SqlStdOperatorTable.GREATER_THAN,
            a,
            one);
    RelTraitSet traits =
        rows.getCluster()
            .traitSetOf(Convention.NONE)
            .plus(choices.get(3) ? RelDistributions.hash(List.of(0)) : RelDistributions.SINGLETON)
            .replace(choices.get(4) ? RelCollations.of(0) : RelCollations.EMPTY);
    RelNode filter =
        choices.get(0)
            ? new EnumerableFilter(
                b.getCluster(), traits.replace(EnumerableConvention.INSTANCE), rows, condition)
            : new LogicalFilter(b.getCluster(), traits, rows, condition, ImmutableSet.of());
    RelNode join =
        LogicalJoin.create(
            filter,
            rows,
            choices.get(1) ? List.of(RelHint.builder("FAST").build()) : List.of(),
            rex.makeLiteral(true),
            Set.of(),
            choices.get(8) ? JoinRelType.LEFT : JoinRelType.INNER);
    RelNode count =
        b.push(join)
            .aggregate(
                b.groupKey(),
                b.count(b.field(0)).distinct(choices.get(6)).approximate(choices.get(7)))
            .build();
    RexNode n = rex.makeDynamicParam(types.createTypeWithNullability(integer, choices.get(9)), 0);
    return LogicalProject.create(count, List.of(), List.of(n), List.of("n"), Set.of());
  }

  private static String lines(PlanDiff diff, PlanDiff.Change change) {
    return diff.lines().stream()
        .filter(line -> line.change() == change)
        .map(PlanDiff.Line::text)
        .collect(joining("\n"));
  }

  @ParameterizedTest
  @EnumSource(Notation.class)
  void plansDifferJustWhereTheirMakingDoes(Notation notation) {
    Random random = new Random(1);
    for (int round = 0; round < 20 * SHOWN.size(); round++) {
      int choice = round % SHOWN.size();
      BitSet first = BitSet.valueOf(new long[] {random.nextLong()});
      first.clear(choice);
      if (choice == 7) {
        first.set(6); // RelBuilder counts rows where the argument is NOT NULL, unless DISTINCT.
      }
      BitSet second = (BitSet) first.clone();
      second.set(choice);
      PlanNode before = notation.describe(plan(first));
      assertFalse(PlanDiff.between(before, notation.describe(plan(first))).hasChanges());
      PlanDiff diff = PlanDiff.between(before, notation.describe(plan(second)));
      assertTrue(diff.hasChanges(), () -> SHOWN.get(choice) + " in\n" + diff);
      if (notation != Notation.CALCITE) {
        assertTrue(
            lines(diff, PlanDiff.Change.REMOVED).contains(SHOWN.get(choice).get(0)),
            diff::toString);
        assertTrue(
            lines(diff, PlanDiff.Change.ADDED).contains(SHOWN.get(choice).get(1)), diff::toString);
      }
    }
  }

  @Test
  void equalDetailsAreNotShown() {
    RelNode plan = plan(BitSet.valueOf(new long[] {-1}));
    assertEquals(PlanNode.of(plan).toString().indent(2), PlanDiff.between(plan, plan).toString());
  }

  @Test
  void aSnapshotKeepsEveryDetail() {
    for (long bits = 0; bits < 1 << SHOWN.size(); bits += 37) {
      Snapshot snapshot = Snapshot.of(plan(BitSet.valueOf(new long[] {bits})));
      assertEquals(snapshot, Snapshot.parse(snapshot.toString(), false));
    }
  }

  @Test
  void columnsAreQualifiedWhereTablesMeet() throws SQLException {
    assertEquals(
        """
        Project t.a, t2.a
          Join inner on t.b = t2.a
            Scan t
            Scan t as t2
        """,
        PlanNode.qualified(Plans.of("SELECT x.a, y.a FROM t x JOIN t y ON x.b = y.a")).toString());
  }
}
