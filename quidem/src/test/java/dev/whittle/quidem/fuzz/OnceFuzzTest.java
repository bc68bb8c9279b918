package dev.whittle.quidem.fuzz;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.whittle.fixture.Fixtures;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.schema.impl.ScalarFunctionImpl;
import org.junit.jupiter.api.Test;

/**
 * Puts a traced call on a unique column into join conditions, sub-queries, WITH tables, UNNESTs and
 * patterns. It must run at most once for each row, on no row that stock Calcite spares it, and
 * leave the answer as it is.
 */
public class OnceFuzzTest {
  private static final ThreadLocal<Multiset<List<Integer>>> CALLS =
      ThreadLocal.withInitial(HashMultiset::create);

  /** Gives its second argument. The first tells the written calls apart. */
  public static Integer traced(int tag, Integer value) {
    CALLS.get().add(Arrays.asList(tag, value));
    return value;
  }

  private record Run(List<String> rows, Multiset<List<Integer>> calls) {}

  @Test
  void eachCallRunsOnceARow() throws SQLException {
    long first = Long.getLong("fuzz.seed", 0);
    List<String> failures = new ArrayList<>();
    try (Connection stock = connect(Fixtures.stock(""));
        Connection ours = connect(Fixtures.whittle(""))) {
      for (long seed = first; seed < first + Long.getLong("fuzz.queries", 80); seed++) {
        String sql = new Queries(new Random(new SplittableRandom(seed).nextLong())).query();
        Run actual = run(ours, sql);
        // Stock Calcite runs no pattern, so the same query without the calls has the answer.
        boolean isPattern = sql.contains("MATCH_RECOGNIZE");
        Run expected =
            isPattern ? run(ours, sql.replaceAll("TRACED\\(\\d, ", "(")) : run(stock, sql);
        if (!expected.rows.equals(actual.rows)
            || actual.calls.size() > actual.calls.elementSet().size()
            || !(isPattern || expected.calls.containsAll(actual.calls))) {
          failures.add("seed %d: %s\n  %s\n  %s".formatted(seed, sql, expected, actual));
        }
      }
    }
    failures.forEach(System.out::println);
    assertEquals(0, failures.size());
  }

  private static Connection connect(Connection connection) throws SQLException {
    connection
        .unwrap(CalciteConnection.class)
        .getRootSchema()
        .add("TRACED", ScalarFunctionImpl.create(OnceFuzzTest.class, "traced"));
    return connection;
  }

  private static Run run(Connection connection, String sql) throws SQLException {
    CALLS.remove();
    List<String> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      while (result.next()) {
        rows.add(result.getString(1) + " " + result.getString(2));
      }
    }
    Collections.sort(rows);
    return new Run(rows, CALLS.get());
  }

  private record Queries(Random random) {
    String query() {
      return switch (random.nextInt(8)) {
        case 0, 1, 2 -> join();
        case 3 ->
            "SELECT o.a, 0 FROM %s o WHERE %s EXISTS (SELECT 1 FROM %s i WHERE i.a %s TRACED(1, o.a))"
                .formatted(table(), of("", "NOT"), table(), of("<", ">", "<>"));
        case 4 ->
            "SELECT a, b FROM %s WHERE a %s IN (SELECT NULLIF(TRACED(1, a), %d) FROM %s)"
                .formatted(table(), of("", "NOT"), random.nextInt(20), table());
        case 5 ->
            "WITH w AS (SELECT b, TRACED(1, a) AS x FROM %s) ".formatted(table())
                + of(
                    "SELECT MIN(x), 0 FROM w UNION ALL SELECT MAX(x), b FROM w GROUP BY b",
                    "SELECT p.x, q.b FROM w p JOIN w q ON p.x = q.x",
                    "SELECT b, SUM(x) FROM w GROUP BY GROUPING SETS ((b), (b))");
        case 6 ->
            "SELECT e, %s FROM %s o, UNNEST(ARRAY[%s, 1, o.c]) AS u (e)"
                .formatted(
                    of("TRACED(1, o.a)", "CASE WHEN e > 2 THEN TRACED(1, o.a) END"),
                    table(),
                    of("o.b", "TRACED(1, o.a)"));
        default ->
            """
            SELECT x, y FROM %s MATCH_RECOGNIZE (%s ORDER BY a MEASURES %s AS x, COUNT(*) AS y %s AFTER MATCH SKIP %s
              PATTERN (S P+) DEFINE P AS %s)"""
                .formatted(
                    table(),
                    of("", "PARTITION BY b"),
                    of("SUM(TRACED(1, P.a))", "TRACED(1, LAST(P.a))", "TRACED(1, S.a)"),
                    of("", "ONE ROW PER MATCH"),
                    of("TO NEXT ROW", "PAST LAST ROW"),
                    of(
                        "TRACED(1, P.a) > S.a",
                        "TRACED(1, P.a) > PREV(TRACED(1, P.a))",
                        "P.c > 0 AND SUM(TRACED(1, P.a)) < 30"));
      };
    }

    private String join() {
      String condition =
          Stream.generate(
                  () ->
                      of(
                          "TRACED(1, l.a) < r.a",
                          "l.a > TRACED(2, r.a)",
                          "TRACED(1, l.a) <> TRACED(2, r.a)",
                          "l.c <> r.c",
                          "TRACED(1, l.a) + r.b > 4"))
              .limit(1 + random.nextInt(3))
              .collect(
                  joining(
                      of(" AND ", " OR "),
                      of("(", "(", "l.b = r.b AND (", "TRACED(1, l.a) = r.a AND ("),
                      ")"));
      return "SELECT %s, %s FROM %s l %s JOIN %s r ON %s"
          .formatted(
              of("l.a", "TRACED(1, l.a)"),
              of("r.a", "TRACED(2, r.a)"),
              table(),
              of("", "", "LEFT", "RIGHT", "FULL"),
              table(),
              condition);
    }

    private String table() {
      return "(SELECT * FROM t WHERE a <= " + random.nextInt(9) + ")";
    }

    private String of(String... options) {
      return options[random.nextInt(options.length)];
    }
  }
}
