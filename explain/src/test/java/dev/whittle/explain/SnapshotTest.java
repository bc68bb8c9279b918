package dev.whittle.explain;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.util.Util;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests that the text of other engines is read as people paste it. */
class SnapshotTest {
  private static final String CALCITE =
      """
      EnumerableCalc(expr#0..1=[{inputs}], expr#2=['a)'], A=[$t0])
        EnumerableHashJoin(condition=[=($0, $1)], joinType=[inner])
          EnumerableTableScan(table=[[t]])
          EnumerableTableScan(table=[[u]])
      """;
  private static final String COSTS =
      ": rowcount = 1.0, cumulative cost = {1.0 rows, 2.0 cpu, 0.0 io}, id = 17\n";
  private static final String FLINK =
      """
      == Abstract Syntax Tree ==
      LogicalProject(a=[$0])
      +- LogicalTableScan(table=[[c, d, t]])

      == Optimized Execution Plan ==
      Join(joinType=[InnerJoin], where=[(a = b)])
      :- Exchange(distribution=[hash[a]])
      :  +- TableSourceScan(table=[[c, d, t]], fields=[a])(reuse_id=[1])
      +- Reused(reference_id=[1])
      """;

  private static Snapshot read(String text) {
    return Snapshot.parse(text, false);
  }

  private static String eachLine(String text, String replacement) {
    return text.replaceAll("(?m)^.+$", replacement);
  }

  static Stream<Arguments> pasted() throws SQLException {
    List<UnaryOperator<String>> changes =
        List.of(
            text -> text.replace("\n", "\r\n"),
            text -> text.replace("\n", "\r"),
            text -> "\uFEFF" + text,
            text -> "\n" + text.replace("\n", "\n\n"),
            text -> eachLine(text, "$0  \t"),
            text -> eachLine(text, "    $0"),
            text -> eachLine(text, "> $0"),
            text -> "```text\n" + text + "```\n",
            text -> text.replace("  ", "\u00a0\u00a0"),
            String::strip);
    String snapshot =
        Snapshot.of(Plans.of("SELECT a + 1 FROM t WHERE b IN (SELECT a FROM t)")).toString();
    return Stream.of(CALCITE, FLINK, snapshot)
        .flatMap(text -> changes.stream().map(change -> Arguments.of(text, change.apply(text))));
  }

  @ParameterizedTest
  @MethodSource("pasted")
  void pastedTextIsTheSamePlan(String clean, String pasted) {
    assertEquals(read(clean), read(pasted));
  }

  @Test
  void theBordersOfSqlLineAreNoPartOfThePlan() {
    String rule = "+------+\n";
    assertEquals(
        read(CALCITE),
        read(
            rule
                + "| PLAN |\n"
                + rule
                + "| "
                + CALCITE
                + " |\n"
                + rule
                + "1 row selected (0.1 seconds)"));
    assertEquals(
        read(CALCITE), read(rule + "| PLAN |\n" + rule + eachLine(CALCITE, "| $0   |") + rule));
  }

  @Test
  void costsAndIdsCountOnlyOnRequest() {
    String costed = CALCITE.replace("\n", COSTS);
    assertEquals(read(CALCITE), read(costed));
    assertNotEquals(Snapshot.parse(costed, true), Snapshot.parse(costed.replace("17", "18"), true));
  }

  @Test
  void flinksSectionsAndBranchesAreRead() {
    Map<String, PlanNode> plans = read(FLINK).plans();
    assertEquals(
        List.of("Abstract Syntax Tree", "Optimized Execution Plan"), List.copyOf(plans.keySet()));
    assertEquals(
        List.of("Exchange", "Reused"),
        Util.transform(plans.get("Optimized Execution Plan").inputs(), PlanNode::operator));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "LogicalFilter(condition=[true])~~  select 1 | line 3: expected an operator",
        "LogicalFilter(condition=[true | line 1: this operator's parenthesis is never closed",
        "~ | line 1: there is no plan",
        "-- whittle plans 2~Scan t | line 1: a later release"
      })
  void whatCannotBeReadIsNamedByItsLine(String text, String message) {
    String actual =
        assertThrows(IllegalArgumentException.class, () -> read(text.replace('~', '\n')))
            .getMessage();
    assertTrue(actual.startsWith(message), actual);
  }

  @Test
  void plansThatChangedAlikeAreGrouped() {
    Snapshot merge = read(CALCITE.replace("HashJoin", "MergeJoin"));
    Snapshot hash = read(CALCITE);
    SnapshotDiff diff =
        SnapshotDiff.between(
            Map.of("same", hash, "a", hash, "b", hash, "gone", hash),
            Map.of(
                "same",
                hash,
                "a",
                merge,
                "b",
                merge,
                "new",
                new Snapshot(Map.of("query 1", Snapshot.failure("no table")))));
    assertEquals(
        Map.of("adds MergeJoin", List.of("a", "b"), "removes HashJoin", List.of("a", "b")),
        diff.groups().stream()
            .collect(Collectors.toMap(SnapshotDiff.Group::kind, SnapshotDiff.Group::names)));
    assertEquals(
        "[same] [new] [gone] [new]",
        diff.same() + " " + diff.added() + " " + diff.removed() + " " + diff.failing());
  }
}
