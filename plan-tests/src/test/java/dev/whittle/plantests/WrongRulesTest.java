package dev.whittle.plantests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.plantests.GoldenCase.Block;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelProtoDataType;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.Statistic;
import org.apache.calcite.schema.Statistics;
import org.apache.calcite.schema.Table;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.tools.Program;
import org.apache.calcite.util.ImmutableBitSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Has a program replace the plan of one query with that of another, and tests that the kit, with
 * its default settings, tells the wrong rewrites from the right ones. No table has data.
 */
class WrongRulesTest {
  @TempDir Path folder;

  /** The second query is the first, with the text before the arrow replaced by that after it. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      SELECT x FROM u                                                     | u -> u WHERE x IS NOT NULL
      SELECT u.id FROM u LEFT JOIN v ON u.x = v.x WHERE v.y IS NULL       | WHERE -> AND
      SELECT u.id FROM u LEFT JOIN v ON u.x = v.x AND u.d > 1             | AND -> WHERE
      SELECT x FROM u ORDER BY x                                          | ORDER BY x ->
      SELECT x FROM u LIMIT 5                                             | LIMIT 5 ->
      SELECT id FROM u ORDER BY id LIMIT 10                               | LIMIT 10 ->
      SELECT x FROM u WHERE x > 1 LIMIT 5                                 | u WHERE x > 1 LIMIT 5 -> (SELECT * FROM u LIMIT 5) WHERE x > 1
      SELECT id FROM u WHERE x = 7 ORDER BY id LIMIT 10                   | u WHERE -> (SELECT * FROM u ORDER BY id LIMIT 10) WHERE
      SELECT x FROM u GROUP BY x HAVING COUNT(*) > 10                     | > 10 -> >= 10
      SELECT id FROM u WHERE d > 5                                        | > 5 -> >= 6
      SELECT id FROM u WHERE f > 5                                        | > 5 -> >= 6
      SELECT CAST(FLOOR(d) AS DECIMAL(9, 2)) FROM u                       | FLOOR(d) -> d
      SELECT ABS(x) FROM u                                                | ABS(x) -> x
      SELECT LOWER(s) FROM u                                              | LOWER(s) -> s
      SELECT TRIM(s) FROM u                                               | TRIM(s) -> s
      SELECT d FROM u WHERE x = 17 AND id = 42 AND s = 'foo'              | x = 17 -> FALSE
      SELECT id FROM u WHERE x > ?                                        | x > ? -> FALSE
      SELECT s FROM (SELECT s, x FROM u ORDER BY x DESC LIMIT 50)         | DESC -> ASC
      SELECT id FROM u WHERE x = x                                        | x = x -> TRUE
      SELECT x FROM u UNION SELECT y FROM v                               | UNION -> UNION ALL
      SELECT COUNT(x) FROM u                                              | (x) -> (*)
      SELECT id FROM u WHERE x NOT IN (SELECT y FROM v)                   | x NOT IN (SELECT y FROM v) -> NOT EXISTS (SELECT 1 FROM v WHERE y = u.x)
      SELECT id FROM u WHERE x IN (SELECT y FROM v)                       | WHERE x IN (SELECT y FROM v) -> JOIN v ON u.x = y
      SELECT x, SUM(DISTINCT d) FROM u GROUP BY ROLLUP (x)                | DISTINCT d -> d
      SELECT COUNT(*) FROM u WHERE x > 3                                  | 3 -> 3 GROUP BY 'one'
      SELECT id FROM u WHERE NOT (x > 1 AND s = 'a')                      | NOT (x > 1 AND s = 'a') -> (x > 1 AND s = 'a') IS NOT TRUE
      SELECT id FROM u ORDER BY id LIMIT 3 OFFSET 4                       | OFFSET 4 -> OFFSET 3
      SELECT x FROM u ORDER BY x NULLS FIRST                              | FIRST -> LAST
      SELECT x FROM u EXCEPT ALL SELECT y FROM v                          | EXCEPT ALL -> EXCEPT
      SELECT id, RANK() OVER (ORDER BY x) FROM u                          | RANK -> DENSE_RANK
      SELECT id, SUM(id) OVER (ORDER BY id ROWS 3 PRECEDING) FROM u       | 3 PRECEDING -> UNBOUNDED PRECEDING
      SELECT id FROM u WHERE s LIKE 'ab%c'                                | LIKE 'ab%c' -> = 'abc'
      SELECT id FROM u WHERE EXTRACT(YEAR FROM t) = 2020                  | EXTRACT(YEAR FROM t) = 2020 -> t BETWEEN TIMESTAMP '2020-01-01 00:00:00' AND TIMESTAMP '2020-12-31 00:00:00'
      SELECT id FROM u WHERE x / 2 > 3                                    | x / 2 > 3 -> x > 6
      SELECT AVG(d) FROM u                                                | AVG(d) -> CAST(SUM(d) / COUNT(*) AS DECIMAL(9, 2))
      SELECT id, (SELECT COUNT(*) FROM v WHERE y = u.x) FROM u            | (SELECT COUNT(*) FROM v WHERE y = u.x) FROM u -> n FROM u LEFT JOIN (SELECT y, COUNT(*) AS n FROM v GROUP BY y) ON y = x
      SELECT id FROM u WHERE SUBSTRING(s FROM 1 FOR 3) = 'abc'            | SUBSTRING(s FROM 1 FOR 3) -> s
      SELECT u.id FROM u JOIN v ON u.x = v.x OR u.id = v.y                | OR u.id = v.y -> UNION ALL SELECT u.id FROM u JOIN v ON u.id = v.y
      """)
  void aWrongRewriteIsCaught(String query, String change) throws IOException {
    String failure = failure(query, change);
    assertTrue(
        failure.matches("(?s).*:1: the (order of the )?rows changed on these rows:\n.*"), failure);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      SELECT id FROM u ORDER BY x LIMIT 2                                 | FROM u -> FROM (SELECT * FROM u ORDER BY id DESC LIMIT 999)
      SELECT x FROM (SELECT x FROM u UNION ALL SELECT y FROM v) LIMIT 2   | x FROM u UNION ALL SELECT y FROM v -> y AS x FROM v UNION ALL SELECT x FROM u
      SELECT id, RAND() FROM u WHERE RAND() < 0.5                         | < 0.5 -> < 0.5 AND TRUE
      SELECT id, CURRENT_TIMESTAMP FROM u WHERE t < CURRENT_TIMESTAMP     | t < CURRENT_TIMESTAMP -> CURRENT_TIMESTAMP > t
      SELECT id FROM u TABLESAMPLE BERNOULLI(50)                          | TABLESAMPLE BERNOULLI(50) -> WHERE RAND() < 0.5
      SELECT id, grid, grid[1] FROM w WHERE CARDINALITY(grid) > 0         | > 0 -> >= 1
      SELECT id, lines[1].n, lines FROM w WHERE id > ?                    | id > ? -> ? < id
      SELECT SUM(f), AVG(f) FROM u WHERE f <> 0.1                         | FROM u -> FROM (SELECT * FROM u ORDER BY f LIMIT 999)
      SELECT ANY_VALUE(x), LISTAGG(s) FROM u                              | FROM u -> FROM (SELECT * FROM u WHERE TRUE)
      """)
  void aRightRewriteRaisesNoAlarm(String query, String change) throws IOException {
    assertEquals("", failure(query, change));
  }

  @Test
  void aFailureHasTheSmallestTablesAndBothResults() throws IOException {
    String failure = failure("SELECT y FROM v WHERE y > 4711", "> -> >=");
    assertTrue(
        failure.matches(
            "(?s).*rows:\nINSERT INTO V \\(X, Y\\) VALUES\n  \\(\\S+, 4711\\);\nbefore: \\[]\n after: \\[\\[4711]]\n.*"),
        failure);
  }

  @Test
  void aCaseThatGivesNoRowProvesNothing() throws IOException {
    assertTrue(
        failure("SELECT x FROM u WHERE x > 1 AND x < 1", "> -> >=")
            .endsWith("or the case proves nothing"));
  }

  private String failure(String query, String change) throws IOException {
    String[] texts = change.split(" ->", -1);
    Files.writeString(
        folder.resolve("case.md"),
        "## A case\n```sql\n%s\n```\n- declines: FilterToCalcRule\n- unchecked: names, a test\n- unchecked: nullability, a test\n"
            .formatted(query));
    Block other =
        new Block(
            new Place(folder, 1),
            List.of(
                query.replaceFirst(Pattern.quote(texts[0]), Matcher.quoteReplacement(texts[1]))));
    Host host = new Host();
    host.schema = WrongRulesTest::tables;
    Program rewrite =
        (planner, rel, traits, views, lattices) -> {
          try (Connection connection = host.connect()) {
            return host.plan(
                connection, new GoldenCase("", other.place(), other, new Bullets(), null, 1));
          } catch (Exception e) {
            throw new IllegalStateException(e);
          }
        };
    return String.join(
        "\n",
        GoldenFolder.failures(
            Goldens.in(folder)
                .schema(WrongRulesTest::tables)
                .rules(CoreRules.FILTER_TO_CALC)
                .program(rewrite)
                .mode(UpdateMode.UPDATE)));
  }

  static void tables(SchemaPlus root) {
    root.add(
        "U",
        table(
            true,
            types ->
                types
                    .builder()
                    .add("ID", SqlTypeName.INTEGER)
                    .add("X", SqlTypeName.INTEGER)
                    .nullable(true)
                    .add("D", SqlTypeName.DECIMAL, 9, 2)
                    .nullable(true)
                    .add("F", SqlTypeName.DOUBLE)
                    .nullable(true)
                    .add("S", SqlTypeName.VARCHAR)
                    .nullable(true)
                    .add("T", SqlTypeName.TIMESTAMP)
                    .nullable(true)
                    .build()));
    root.add(
        "V",
        table(
            false,
            types ->
                types
                    .builder()
                    .add("X", SqlTypeName.INTEGER)
                    .nullable(true)
                    .add("Y", SqlTypeName.INTEGER)
                    .nullable(true)
                    .build()));
    root.add(
        "W",
        table(
            true,
            types -> {
              RelDataType number =
                  types.createTypeWithNullability(types.createSqlType(SqlTypeName.INTEGER), true);
              RelDataType numbers =
                  types.createTypeWithNullability(types.createArrayType(number, -1), true);
              return types
                  .builder()
                  .add("ID", SqlTypeName.INTEGER)
                  .add("UNREAD", SqlTypeName.ANY)
                  .add(
                      "SPAN",
                      types.createSqlIntervalType(
                          new SqlIntervalQualifier(
                              org.apache.calcite.avatica.util.TimeUnit.DAY,
                              null,
                              SqlParserPos.ZERO)))
                  .add("GRID", types.createArrayType(numbers, -1))
                  .add(
                      "LINES",
                      types.createArrayType(
                          types.builder().add("N", number).add("MORE", numbers).build(), -1))
                  .build();
            }));
  }

  private static Table table(boolean hasKey, RelProtoDataType row) {
    return new AbstractTable() {
      @Override
      public RelDataType getRowType(RelDataTypeFactory types) {
        return row.apply(types);
      }

      @Override
      public Statistic getStatistic() {
        return Statistics.of(100, hasKey ? List.of(ImmutableBitSet.of(0)) : List.of());
      }
    };
  }
}
