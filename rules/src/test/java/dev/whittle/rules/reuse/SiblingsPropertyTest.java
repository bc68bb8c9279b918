package dev.whittle.rules.reuse;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.rex.RandomJson;
import dev.whittle.rules.WhittlePrograms;
import dev.whittle.rules.program.Capability;
import dev.whittle.rules.program.RuleChoice;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.calcite.DataContext;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.tools.Program;
import org.apache.calcite.tools.Programs;
import org.apache.calcite.util.Holder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests that sibling calls give what Calcite's own functions do, errors included. {@code
 * -Djson.queries} says how far.
 */
class SiblingsPropertyTest {
  private static final int TEXTS_FOR_A_QUERY = 100;

  private final Object[] row = new Object[1];
  private int rewritten;

  @Test
  void jsonAgreesWithCalcite() throws SQLException {
    int queries = Integer.getInteger("json.queries", 40);
    try (Connection connection = connect()) {
      for (int seed = 0; seed < queries; seed++) {
        RandomJson random = new RandomJson(seed);
        boolean mayFail = seed % 2 == 0;
        compare(
            connection,
            Stream.generate(() -> random.call(mayFail)).limit(2 + seed % 4).collect(joining(", ")),
            Stream.generate(random::text).limit(TEXTS_FOR_A_QUERY).toList());
      }
    }
    assertTrue(rewritten > queries / 2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"INTEGER", "BIGINT", "DOUBLE", "BOOLEAN", "VARCHAR(3)"})
  void eachScalarAgreesUnderEachReturnedType(String type) throws SQLException {
    try (Connection connection = connect()) {
      compare(
          connection,
          "JSON_VALUE(doc, '$.a' RETURNING %s), JSON_VALUE(doc, '$.b')".formatted(type),
          Stream.of("1", "3000000000", "1e30", "1.5", "true", "\"1\"", "null")
              .map("{\"a\": %s}"::formatted)
              .toList());
    }
    assertEquals(1, rewritten);
  }

  @Test
  void aDefaultHoldsBesideACallThatIsNoSibling() throws SQLException {
    try (Connection connection = connect()) {
      compare(
          connection,
          "JSON_VALUE(doc, 'strict $.b[*]' DEFAULT 'r' ON ERROR), JSON_QUERY(doc, '$.b.b'),"
              + " JSON_VALUE(doc, 'strict $.c' DEFAULT 'r' ON ERROR)",
          List.of("{}", "1", "\"a\"", "\"\""));
    }
  }

  @Test
  void anAnswerLongerThanItsTypeStaysAsTheHostGivesIt() throws SQLException {
    try (Connection connection = connect()) {
      compare(
          connection,
          "JSON_VALUE(doc, '$.a.b'), JSON_QUERY(doc, 'strict $.b' WITHOUT ARRAY WRAPPER), JSON_QUERY(doc, 'strict $.b'),"
              + " JSON_VALUE(doc, '$.b' RETURNING VARCHAR(2)), JSON_VALUE(doc, 'lax $[0].b' DEFAULT 'e' ON EMPTY)",
          List.of("{\"b\": 0.125}", "{\"b\": [\"" + "x".repeat(3_000) + "\"]}"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"a(b*)", "(x)|a", "b*", "^$", "(a)(b)", "("})
  void patternsAgreeWithCalcite(String pattern) throws SQLException {
    try (Connection connection = connect()) {
      compare(
          connection,
          "REGEXP_CONTAINS(doc, '%1$s'), REGEXP_EXTRACT(doc, '%1$s')".formatted(pattern),
          Arrays.asList("", null, "abb", "ca", "x", "c"));
    }
    assertEquals(pattern.startsWith("(a") || pattern.equals("(") ? 0 : 1, rewritten);
  }

  private void compare(Connection connection, String columns, List<String> texts)
      throws SQLException {
    String sql = "SELECT " + columns + " FROM t";
    Program ours =
        (planner, rel, traits, views, lattices) -> {
          RelNode plan =
              WhittlePrograms.optimize(
                  rel, RuleChoice.DEFAULT.withCapabilities(Capability.JAVA_FUNCTIONS));
          rewritten += RelOptUtil.toString(plan).contains("_SCAN(") ? 1 : 0;
          return Programs.standard().run(planner, plan, traits, views, lattices);
        };
    PreparedStatement stock = connection.prepareStatement(sql);
    try (Hook.Closeable hook =
        Hook.PROGRAM.addThread((Consumer<Holder<Program>>) holder -> holder.set(ours))) {
      PreparedStatement shared = connection.prepareStatement(sql);
      for (String text : texts) {
        row[0] = text;
        assertEquals(outcome(stock), outcome(shared), () -> sql + "\n" + text);
      }
    }
  }

  /** Of two calls that both fail on a row, Calcite's generator picks which runs first. */
  private static Object outcome(PreparedStatement statement) {
    try (ResultSet rows = statement.executeQuery()) {
      rows.next();
      List<Object> values = new ArrayList<>();
      for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
        values.add(rows.getObject(column));
      }
      return values;
    } catch (SQLException | RuntimeException e) {
      return "fails";
    }
  }

  private Connection connect() throws SQLException {
    Connection connection = DriverManager.getConnection("jdbc:calcite:fun=bigquery");
    connection.unwrap(CalciteConnection.class).getRootSchema().add("T", new OneRow());
    return connection;
  }

  private final class OneRow extends AbstractTable implements ScannableTable {
    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return types.builder().add("DOC", SqlTypeName.VARCHAR).nullable(true).build();
    }

    @Override
    public Enumerable<Object[]> scan(DataContext root) {
      return Linq4j.singletonEnumerable(row);
    }
  }
}
