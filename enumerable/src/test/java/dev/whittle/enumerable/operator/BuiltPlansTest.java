package dev.whittle.enumerable.operator;

import static org.apache.calcite.sql.fun.SqlStdOperatorTable.CASE;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.MULTIPLY;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.OR;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.PLUS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.Functions;
import dev.whittle.fixture.Queries;
import dev.whittle.rules.WhittlePrograms;
import dev.whittle.rules.expand.Expand.Branch;
import dev.whittle.rules.expand.LogicalExpand;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalUnion;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.tools.Frameworks;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs plans that were built by hand, as they are and after the logical program. */
class BuiltPlansTest {
  private Connection connection;
  private RelBuilder b;

  @BeforeEach
  void scanT() throws SQLException {
    connection = Fixtures.whittle("");
    var schema = connection.unwrap(CalciteConnection.class).getRootSchema();
    b = RelBuilder.create(Frameworks.newConfigBuilder().defaultSchema(schema).build()).scan("T");
    Functions.reset();
  }

  @AfterEach
  void close() throws SQLException {
    connection.close();
  }

  private List<String> rows(RelNode plan, boolean optimize) throws SQLException {
    return Queries.rows(connection, optimize ? WhittlePrograms.optimize(plan) : plan);
  }

  private static <T> List<T> each(int count, IntFunction<T> make) {
    return IntStream.range(0, count).mapToObj(make).toList();
  }

  private static RelNode project(RelNode input, List<RexNode> columns) {
    return LogicalProject.create(input, List.of(), columns, (List<String>) null, Set.of());
  }

  private RexNode plus(RexNode node, int number) {
    return b.call(PLUS, node, b.literal(number));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void tenBranchesWithEighteenCallsMakeOne(boolean optimize) throws SQLException {
    RexNode f = b.call(Fixtures.function("F"), b.field("A"));
    RexNode none = b.getRexBuilder().makeNullLiteral(f.getType());
    List<Branch> branches = new ArrayList<>();
    branches.addAll(each(9, i -> Branch.of(each(9, j -> i == j ? plus(f, i) : none))));
    branches.add(Branch.of(each(9, i -> plus(f, 100 + i))));
    List<String> rows =
        rows(LogicalExpand.create(b.peek(), branches, each(9, i -> "c" + i)), optimize);
    assertEquals(1_000, rows.size());
    assertEquals("null, 11, null, null, null, null, null, null, null, 1", rows.get(1));
    assertEquals("110, 111, 112, 113, 114, 115, 116, 117, 118, 9", rows.get(9));
    assertEquals(100, Functions.calls());
  }

  @Test
  void anArmWithoutRowsStaysInItsPlanner() throws SQLException {
    RelNode none = LogicalFilter.create(b.peek(), b.literal(false));
    b.push(LogicalUnion.create(List.of(none, b.peek()), true));
    assertEquals(List.of("100"), rows(b.aggregate(b.groupKey(), b.count()).build(), false));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void callBehindGatesRunsOnlyForRowsThatPassOne(boolean optimize) throws SQLException {
    RexNode f = b.call(Fixtures.function("F"), b.field("A"));
    List<Branch> branches =
        each(
            2,
            i ->
                new Branch(
                    List.of(b.lessThan(b.field("A"), b.literal(2 + i)), f), ImmutableBitSet.of(0)));
    assertEquals(
        List.of("true, 10, 0", "true, 10, 1", "true, 20, 1"),
        rows(LogicalExpand.create(b.peek(), branches, List.of("wanted", "x")), optimize));
    assertEquals(2, Functions.calls());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void fortyStackedSquares(boolean optimize) throws SQLException {
    RelNode plan = b.project(b.field("B")).build();
    for (int i = 0; i < 40; i++) {
      RexNode x = b.getRexBuilder().makeInputRef(plan, 0);
      plan = project(plan, List.of(b.call(MULTIPLY, x, x)));
    }
    assertEquals(List.of("1", "0"), rows(plan, optimize).subList(0, 2));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void fiveThousandColumns(boolean optimize) throws SQLException {
    RexNode f = b.call(Fixtures.function("F"), b.field("A"));
    List<RexNode> columns =
        each(
            5_000,
            i -> b.call(CASE, b.lessThan(b.field("A"), b.literal(i)), plus(f, i), b.literal(0)));
    String first = rows(project(b.peek(), columns), optimize).get(0);
    assertTrue(first.startsWith("0, 0, 12, 13, ") && first.endsWith(", 5008, 5009"));
    assertEquals(100, Functions.calls());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void threeThousandArms(boolean optimize) throws SQLException {
    RexNode f = b.call(Fixtures.function("F"), b.field("A"));
    List<RexNode> operands = new ArrayList<>();
    for (int i = 3_000; i > 0; i--) {
      operands.addAll(List.of(b.equals(f, b.literal(20 * i)), plus(b.field("A"), i)));
    }
    operands.add(b.literal(-1));
    List<String> rows = rows(project(b.peek(), List.of(b.call(CASE, operands))), optimize);
    assertEquals(List.of("-1", "3", "-1", "6"), rows.subList(0, 4));
    assertEquals(100, Functions.calls());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void twoThousandAlternatives(boolean optimize) throws SQLException {
    RexNode f = b.call(Fixtures.function("F"), b.field("A"));
    RexNode any = b.call(OR, each(2_000, i -> b.equals(plus(f, i), b.literal(2_019))));
    assertEquals(99, rows(LogicalFilter.create(b.peek(), any), optimize).size());
    assertEquals(100, Functions.calls());
  }
}
