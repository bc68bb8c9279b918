package dev.whittle.explain;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests how the plans of two releases are compared. */
class UpgradeTest {
  private static final String SCAN = "LogicalTableScan(table=[[T]])";

  /** Takes operators from the top down, each the only input of the one before. */
  private static Snapshot chain(String... operators) {
    return Snapshot.parse(
        IntStream.range(0, operators.length)
            .mapToObj(depth -> "  ".repeat(depth) + operators[depth])
            .collect(joining("\n")),
        false);
  }

  private static PlanDiff diff(Snapshot before, Snapshot after) {
    return SnapshotDiff.between(Map.of("q", before), Map.of("q", after)).changed().get("q");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      -5                 | -5.00      | writes the same number differently
      'a'                | 'a  '      | pads a text differently
      0.6666666666666667 | 0.66666666 | CHANGES THE CONSTANT 0.6666666666666667 to 0.66666666
      'a'                | 'b'        | CHANGES THE CONSTANT 'a' to 'b'
      $3                 | $2         | READS ANOTHER COLUMN in Filter
      7:INTEGER          | 7:BIGINT   | turns the type INTEGER into the type BIGINT
      """)
  void aChangeIsNamedByWhatItDoes(String before, String after, String kind) {
    String filter = "LogicalFilter(condition=[>($0, %s)])";
    assertEquals(
        Set.of(kind),
        diff(chain(filter.formatted(before), SCAN), chain(filter.formatted(after), SCAN)).kinds());
  }

  @Test
  void aDroppedColumnIsOneChange() {
    Snapshot before =
        chain(
            "LogicalSort(sort0=[$1], dir0=[ASC])",
            "LogicalAggregate(group=[{2}], S=[SUM($3)])",
            "EnumerableCalc(expr#0..3=[{inputs}], expr#4=[1], expr#5=[>($t3, $t4)], expr#6=[=($t2, $cor0.A)], expr#7=[OR($t5, $t6)], A=[$t1], A2=[$t1], B=[$t2], C=[$t3], $condition=[$t7])",
            "LogicalProject(X=[$0], A=[$1], B=[$2], C=[$3])",
            SCAN);
    Function<String, Snapshot> after =
        key ->
            chain(
                "LogicalSort(sort0=[$1], dir0=[ASC])",
                "LogicalAggregate(group=[{%s}], S=[SUM($3)])".formatted(key),
                "EnumerableCalc(expr#0..2=[{inputs}], expr#3=[1], expr#4=[>($t2, $t3)], expr#5=[=($t1, $cor4.A)], expr#6=[OR($t4, $t5)], A=[$t0], A2=[$t0], B=[$t1], C=[$t2], $condition=[$t6])",
                "LogicalProject(A=[$1], B=[$2], C=[$3])",
                SCAN);
    PlanDiff diff = diff(before, after.apply("2"));
    assertEquals(Set.of("drops a column"), diff.kinds());
    assertEquals(
        List.of(
            "  ... 2 operators are the same",
            "      EnumerableCalc",
            "-       LogicalProject",
            "+       LogicalProject",
            "          LogicalTableScan"),
        diff.folded().lines().stream()
            .map(line -> line.toString().replaceFirst("\\(.*", ""))
            .toList());
    assertTrue(
        diff(before, after.apply("1")).kinds().contains("READS ANOTHER COLUMN in Aggregate"));
  }

  @Test
  void aNumberThatShouldHaveChangedIsShown() {
    String filter = "LogicalFilter(condition=[>($1, 0)])";
    PlanDiff diff =
        diff(
            chain(filter, "LogicalProject(A=[$0], B=[$1], C=[$2])", SCAN),
            chain(filter, "LogicalProject(B=[$1], C=[$2])", SCAN));
    assertTrue(
        diff.toString().contains("+   | reads: other columns under the same numbers"),
        diff::toString);
  }

  @Test
  void theSidesOfASelfJoinAreToldApart() {
    String join =
        "LogicalProject(A=[$%d])\n  LogicalJoin(condition=[true], joinType=[inner])\n"
            + ("    LogicalProject(A=[$0])\n      " + SCAN + "\n").repeat(2);
    assertEquals(
        Set.of("READS ANOTHER COLUMN in Project"),
        diff(Snapshot.parse(join.formatted(0), false), Snapshot.parse(join.formatted(1), false))
            .kinds());
  }

  @Test
  void aTerminalMarksTheChangedWords() {
    PlanDiff diff =
        diff(
            chain("LogicalFilter(condition=[>($0, 5)])", SCAN),
            chain("LogicalFilter(condition=[>($0, 6)])", SCAN));
    assertTrue(
        new DiffText(80, true)
            .unified(diff)
            .contains("+ LogicalFilter(condition=[>($0, \u001b[7m6\u001b[27m)])"));
  }
}
