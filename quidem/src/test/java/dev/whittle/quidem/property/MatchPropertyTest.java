package dev.whittle.quidem.property;

import static dev.whittle.quidem.property.NaiveMatch.less;
import static java.util.stream.Collectors.joining;
import static org.apache.calcite.sql.type.SqlTypeName.INTEGER;
import static org.apache.calcite.sql.type.SqlTypeName.TIMESTAMP;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.MemoryTable;
import dev.whittle.fixture.Queries;
import dev.whittle.quidem.property.NaiveMatch.Formula;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.jdbc.CalciteConnection;
import org.junit.jupiter.api.Test;

/** Runs random patterns over many small partitions, beside two matchers that share no code. */
class MatchPropertyTest {
  private static final int QUERIES = Integer.getInteger("queries", 120);
  private static final int PARTITIONS = 25;

  /** In a condition, @ is the variable being defined. */
  private static final List<Formula<Boolean>> CONDITIONS =
      List.of(
          new Formula<>("TRUE", m -> true),
          new Formula<>("@.v < 3", m -> less(m.current(0), 3)),
          new Formula<>("v > 0", m -> less(0, m.current(0))),
          new Formula<>(
              "@.v > PREV(@.v) OR v > 2",
              m -> less(m.current(-1), m.current(0)) || less(2, m.current(0))),
          new Formula<>("NEXT(v, 2) < 3", m -> less(m.current(2), 3)),
          new Formula<>("COALESCE(SUM(A.v), 0) < 5", m -> !less(4, m.sum(m.rows("A")))),
          new Formula<>(
              "v < 2 OR SUM(B.v) > 2", m -> less(m.current(0), 2) || less(2, m.sum(m.rows("B")))),
          new Formula<>(
              "v > 0 AND COUNT(U.i) < 3", m -> less(0, m.current(0)) && m.rows("AB").size() < 3),
          new Formula<>(
              "v = 1 OR COUNT(*) > 2", m -> Objects.equals(m.current(0), 1) || m.seen > 2),
          new Formula<>(
              "v > FIRST(v) OR v < 2",
              m -> less(m.first("ABC", 0), m.current(0)) || less(m.current(0), 2)),
          new Formula<>(
              "v > 1 OR A.v < LAST(B.v, 1)",
              m -> less(1, m.current(0)) || less(m.last("A", 0, 0), m.last("B", 1, 0))),
          new Formula<>(
              "v < 2 OR PREV(C.v) > 1", m -> less(m.current(0), 2) || less(1, m.last("C", 0, -1))),
          new Formula<>(
              "v < 1 OR PREV(CLASSIFIER()) = 'B'",
              m -> less(m.current(0), 1) || (m.seen > 1 && m.variables.get(m.seen - 2) == 'B')),
          new Formula<>(
              "v > 1 OR MATCH_NUMBER() = 2", m -> less(1, m.current(0)) || m.number == 2));

  private static final List<Formula<Object>> MEASURES =
      List.of(
          new Formula<>("MATCH_NUMBER()", m -> m.number),
          new Formula<>("CLASSIFIER()", m -> m.seen == 0 ? null : m.variables.get(m.seen - 1)),
          new Formula<>("COUNT(*)", m -> m.seen),
          new Formula<>("SUM(A.v)", m -> m.sum(m.rows("A"))),
          new Formula<>("FINAL SUM(U.v)", m -> m.sum(m.rows("AB", m.taken()))),
          new Formula<>("FIRST(C.v, 1)", m -> m.first("C", 1)),
          new Formula<>("NEXT(A.v)", m -> m.last("A", 0, 1)),
          new Formula<>("B.v", m -> m.last("B", 0, 0)),
          new Formula<>(
              "LISTAGG(CLASSIFIER(), '')",
              m ->
                  m.seen == 0
                      ? null
                      : m.variables.stream()
                          .limit(m.seen)
                          .map(String::valueOf)
                          .collect(joining())));

  private static final String RULES_OFF =
      "disabledRules=MatchCurrentRowRule,MatchLazyRule,MatchPruneRule,ProjectMatchPruneRule";

  @Test
  void agreesWithNaiveBacktracking() throws SQLException {
    int rowCount = 0;
    for (int seed = 0; seed < QUERIES; seed++) {
      Random random = new Random(seed * 7919L);
      List<List<Integer>> partitions = partitions(random, true);
      Query query = Query.of(random);
      List<String> expected = new ArrayList<>();
      for (int key = 0; key < partitions.size(); key++) {
        query.run(key, partitions.get(key), expected);
      }
      assertEquals(
          expected,
          run(query.sql(), partitions, seed % 4 == 0 ? RULES_OFF : ""),
          "seed " + seed + ": " + query.sql());
      rowCount += expected.size();
    }
    assertTrue(rowCount > 20 * QUERIES, "the queries must find matches");
  }

  @Test
  void agreesWithRegularExpressions() throws SQLException {
    Map<Character, String> classes = Map.of('A', "[01]", 'B', "[12]", 'C', "[023]");
    for (int seed = 0; seed < QUERIES; seed++) {
      Random random = new Random(seed * 104729L);
      List<List<Integer>> partitions = partitions(random, false);
      RandomPattern pattern =
          Stream.generate(() -> RandomPattern.of(random, 4))
              .filter(RandomPattern::meansTheSameInJava)
              .findFirst()
              .orElseThrow();
      List<String> expected = new ArrayList<>();
      for (int key = 0; key < partitions.size(); key++) {
        String text = partitions.get(key).stream().map(String::valueOf).collect(joining());
        Matcher matcher = Pattern.compile(pattern.regex(classes)).matcher(text);
        while (matcher.find() && matcher.start() < text.length()) {
          expected.add(
              key
                  + ", "
                  + (matcher.group().isEmpty() ? null : matcher.start())
                  + ", "
                  + matcher.group().length());
        }
      }
      String sql =
          """
          SELECT * FROM x MATCH_RECOGNIZE (PARTITION BY k ORDER BY i MEASURES FIRST(i) AS f, COUNT(*) AS n
          AFTER MATCH SKIP PAST LAST ROW PATTERN (%s) DEFINE A AS v < 2, B AS v IN (1, 2), C AS v <> 1)"""
              .formatted(withEveryVariable(pattern));
      assertEquals(expected, run(sql, partitions, ""), "seed " + seed + ": " + sql);
    }
  }

  /** A variable may be defined and read only if the pattern names it. */
  private static String withEveryVariable(RandomPattern pattern) {
    return "(" + pattern.sql() + ") A{0} B{0} C{0}";
  }

  private static List<List<Integer>> partitions(Random random, boolean withNulls) {
    return Stream.generate(
            () ->
                Stream.<Integer>generate(
                        () -> withNulls && random.nextInt(10) == 0 ? null : random.nextInt(4))
                    .limit(1 + random.nextInt(9))
                    .toList())
        .limit(PARTITIONS)
        .toList();
  }

  /** Gives the rows of each partition in reverse, a minute apart. */
  private static List<String> run(String sql, List<List<Integer>> partitions, String properties)
      throws SQLException {
    List<Object[]> rows = new ArrayList<>();
    for (int key = 0; key < partitions.size(); key++) {
      for (int i = partitions.get(key).size() - 1; i >= 0; i--) {
        rows.add(Fixtures.row(partitions.get(key).get(i), 60_000L * i, i, key));
      }
    }
    try (Connection connection = Fixtures.whittle(properties)) {
      connection
          .unwrap(CalciteConnection.class)
          .getRootSchema()
          .add(
              "X",
              new MemoryTable(
                  types ->
                      types
                          .builder()
                          .add("V", INTEGER)
                          .nullable(true)
                          .add("TS", TIMESTAMP)
                          .add("I", INTEGER)
                          .add("K", INTEGER)
                          .build(),
                  rows));
      return Queries.rows(connection, sql);
    }
  }

  /** A random query. {@code minutes} is that of WITHIN, or -1. */
  private record Query(
      RandomPattern pattern,
      Map<Character, Formula<Boolean>> conditions,
      boolean fromStart,
      boolean toEnd,
      boolean allRows,
      boolean skipsPast,
      int minutes) {
    static Query of(Random random) {
      Map<Character, Formula<Boolean>> conditions = new TreeMap<>();
      for (char variable : "ABC".toCharArray()) {
        conditions.put(variable, CONDITIONS.get(random.nextInt(CONDITIONS.size())));
      }
      return new Query(
          RandomPattern.of(random, 3),
          conditions,
          random.nextInt(8) == 0,
          random.nextInt(4) == 0,
          random.nextBoolean(),
          random.nextBoolean(),
          random.nextInt(4) == 0 ? random.nextInt(5) : -1);
    }

    String sql() {
      return "SELECT k, %s%s FROM x MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts MEASURES %s %s PER MATCH AFTER MATCH SKIP %s PATTERN (%s%s%s) %s SUBSET U = (A, B) DEFINE %s)"
          .formatted(
              allRows ? "i, " : "",
              IntStream.range(0, MEASURES.size()).mapToObj(i -> "m" + i).collect(joining(", ")),
              IntStream.range(0, MEASURES.size())
                  .mapToObj(i -> MEASURES.get(i).sql() + " AS m" + i)
                  .collect(joining(", ")),
              allRows ? "ALL ROWS" : "ONE ROW",
              skipsPast ? "PAST LAST ROW" : "TO NEXT ROW",
              fromStart ? "^ " : "",
              withEveryVariable(pattern),
              toEnd ? " $" : "",
              minutes < 0 ? "" : "WITHIN INTERVAL '" + minutes + "' MINUTE",
              conditions.entrySet().stream()
                  .map(entry -> ("@ AS " + entry.getValue().sql()).replace('@', entry.getKey()))
                  .collect(joining(", ")));
    }

    void run(int key, List<Integer> values, List<String> output) {
      int number = 1;
      int start = 0;
      while (start < (fromStart ? 1 : values.size())) {
        NaiveMatch match = new NaiveMatch(values, start, number, conditions);
        boolean found =
            pattern.match(
                match,
                false,
                () ->
                    (!toEnd || match.start + match.taken() == values.size())
                        && (minutes < 0 || match.taken() - 1 <= minutes));
        if (found) {
          show(key, match, output);
          number++;
        }
        start += found && skipsPast ? Math.max(1, match.taken()) : 1;
      }
    }

    private void show(int key, NaiveMatch match, List<String> output) {
      for (match.seen = allRows ? Math.min(1, match.taken()) : match.taken();
          match.seen <= match.taken();
          match.seen++) {
        if (!allRows || match.seen == 0 || !match.excluded.get(match.seen - 1)) {
          String row = allRows ? match.start + Math.max(0, match.seen - 1) + ", " : "";
          output.add(
              key
                  + ", "
                  + row
                  + MEASURES.stream()
                      .map(m -> String.valueOf(m.java().apply(match)))
                      .collect(joining(", ")));
        }
      }
    }
  }
}
