package dev.whittle.flink;

import static dev.whittle.flink.Session.Mode.STREAMING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.flink.Session.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.slf4j.event.Level;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.impl.StaticLoggerBinder;

/** Tests the sharing outside a Calc, and the advice where there is none. Each text is another. */
class OtherOperatorsIT {
  private static final Feed LOGS =
      Workloads.feed(
          100,
          i ->
              Row.of(
                  i,
                  i % 10,
                  "{\"a\": %d, \"b\": \"x\"}".formatted(i),
                  new Integer[] {1, 2, 3, 4},
                  Row.of("c", "n")));
  private static final Feed UPSERTS =
      Workloads.feed(100, i -> Row.ofKind(RowKind.UPDATE_AFTER, i, "text " + i));

  private static void tables(Session session) {
    String columns =
        "id INT, k INT, doc STRING, four ARRAY<INT>, ship ROW<city STRING, note STRING>";
    session
        .table("logs", columns + ", pt AS PROCTIME()", LOGS)
        .table("upserts", "id INT PRIMARY KEY NOT ENFORCED, doc STRING", UPSERTS)
        .execute(
            "CREATE TABLE dimension (%s) WITH ('connector' = 'memory', 'lookup' = 'true', 'feed' = '%s')"
                .formatted(columns, LOGS.id))
        .execute("CREATE TABLE results (x STRING) WITH ('connector' = 'memory')");
  }

  private static Comparison compare(Mode mode, String query) {
    assertEquals(
        Session.stock(mode).with(OtherOperatorsIT::tables).operators(query),
        Session.module(mode).with(OtherOperatorsIT::tables).operators(query));
    return Comparison.ofModule(mode, OtherOperatorsIT::tables, query);
  }

  @ParameterizedTest
  @EnumSource
  void theOuterRowOfATableFunctionIsParsedOnce(Mode mode) {
    compare(mode, "SELECT JSON_VALUE(echo(doc), '$.a'), n FROM logs, UNNEST(four) AS u (n)")
        .assertCalls(400, 100)
        .assertPlanHas("shared=[echo(doc), JSON_VALUE(");
  }

  @Test
  void theRecordThatArrivesAtAJoinIsParsedOnce() {
    Comparison both =
        compare(
            STREAMING,
            "SELECT l.id, r.id FROM logs l JOIN logs r ON l.k = r.k AND JSON_VALUE(echo(l.doc), '$.a') < JSON_VALUE(echo(r.doc), '$.a')");
    // Each of the 1,000 pairs has a stored row, and each of 200 records arrives once.
    assertEquals(2_000, both.stock().calls());
    assertTrue(both.whittle().calls() <= 1_200, () -> both.whittle().calls() + " calls");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      echo(d.doc) LIKE '%7%' OR echo(d.doc) LIKE '%1%'
      echo(l.doc) LIKE '%7%' OR echo(l.doc) LIKE '%1%'
      echo(l.doc) < d.doc OR echo(l.doc) = d.doc
      """)
  void aLookupJoinSharesInEachOfItsFilters(String filter) {
    Comparison both =
        compare(
            STREAMING,
            "SELECT l.id, d.k FROM logs l LEFT JOIN dimension FOR SYSTEM_TIME AS OF l.pt d ON l.id = d.id AND (%s)"
                .formatted(filter));
    assertTrue(both.stock().calls() > 180);
    assertEquals(100, both.whittle().calls(), both.plan()::toString);
  }

  @Test
  void changelogNormalizeSharesInItsFilter() {
    Comparison both =
        compare(
            STREAMING, "SELECT id FROM upserts WHERE echo(doc) LIKE '%7%' OR echo(doc) LIKE '%1%'");
    assertEquals(
        Releases.BUILT_FOR.equals("1.20"),
        both.plan().stream().noneMatch(line -> line.matches("ChangelogNormalize.*condition.*")));
    both.assertCalls(181, 100);
  }

  @Test
  void aCompiledPlanHasStocksCondition() {
    String query =
        "SELECT l.id FROM logs l JOIN logs r ON l.k = r.k AND JSON_VALUE(l.doc, '$.a') < JSON_VALUE(r.doc, '$.a') || JSON_VALUE(r.doc, '$.b')";
    String plan =
        Session.module(STREAMING).with(OtherOperatorsIT::tables).compile(query).asJsonString();
    assertFalse(plan.contains("JSON_SCAN"));
    assertEquals(
        Session.stock(STREAMING).with(OtherOperatorsIT::tables).run(query).rows(),
        new Job(
                Session.stock(STREAMING)
                    .with(OtherOperatorsIT::tables)
                    .tables
                    .loadPlan(PlanReference.fromJsonString(plan)))
            .await()
            .rows());
  }

  @Test
  void theDebugLogSaysWhyARuleDeclined() {
    Session session = Session.module(STREAMING).with(OtherOperatorsIT::tables);
    String log =
        logged(
            Level.DEBUG,
            () -> session.plan("SELECT id FROM logs WHERE echo(doc) > '' AND 10 / k > 1"));
    assertTrue(log.contains("CheapTestsFirstRule: a cheap test may fail"), log);
  }

  @ParameterizedTest
  @EnumSource
  void eachTermOfAFilterFindsItsColumns(Mode mode) {
    compare(
        mode,
        "SELECT id, doc, ship.city FROM logs WHERE NULLIF(k, 3) < 5 AND (id > 90 OR ship.note = 'n') AND echo(doc) LIKE '%1%' AND four[2] = 2");
  }

  @Test
  void aFilterThatIsAlsoAColumnRunsOnce() {
    String test = "k > 1 AND echo(doc) LIKE '%1%'";
    Session session = Session.module(STREAMING).with(OtherOperatorsIT::tables);
    assertEquals(
        session.run("SELECT id FROM logs WHERE " + test).calls(),
        session.run("SELECT id, %s FROM logs WHERE %s".formatted(test, test)).calls());
  }

  private static String advice(Runnable planning) {
    return logged(Level.WARN, planning);
  }

  private static String logged(Level level, Runnable planning) {
    StaticLoggerBinder.EVENTS.clear();
    planning.run();
    return StaticLoggerBinder.EVENTS.stream()
        .filter(event -> event.getLevel() == level)
        .map(
            event ->
                MessageFormatter.arrayFormat(event.getMessage(), event.getArgumentArray())
                    .getMessage())
        .collect(Collectors.joining("\n"));
  }

  @Test
  void aViewThatSeveralSinksReadGetsAdviceThatWorks() {
    String option = "table.optimizer.reuse-optimize-block-with-digest-enabled";
    Session session =
        Session.module(STREAMING)
            .with(OtherOperatorsIT::tables)
            .execute(
                "CREATE TEMPORARY VIEW parsed AS SELECT k, JSON_VALUE(echo(doc), '$.a') AS a, JSON_VALUE(echo(doc), '$.b') AS b FROM logs");
    List<String> arms =
        List.of(
            "SELECT a FROM parsed WHERE k >= 0",
            "SELECT b FROM parsed",
            "SELECT a || b FROM parsed");
    Supplier<StatementSet> inserts =
        () -> {
          StatementSet set = session.tables.createStatementSet();
          arms.forEach(arm -> set.addInsertSql("INSERT INTO results " + arm));
          return set;
        };
    List<String> advices =
        new ArrayList<>(List.of(advice(() -> session.plan(String.join(" UNION ALL ", arms)))));
    // Flink 1.20 runs the view once by itself.
    if (new Job(inserts.get()).await().calls() > 100) {
      advices.add(advice(inserts.get()::explain));
    } else {
      assertEquals("", advice(inserts.get()::explain));
    }
    for (String advice : advices) {
      assertTrue(
          advice.contains("`JSON_VALUE(echo(doc), ")
              && advice.contains(option)
              && advice.contains("savepoints will not restore"),
          advice);
    }
    assertEquals("", advice(() -> session.plan(arms.get(0))));
    session.set(option, true);
    assertEquals("", advice(inserts.get()::explain));
    assertEquals(100, new Job(inserts.get()).await().calls());
  }

  @Test
  void stateThatCouldBeNarrowerGetsAdvice() {
    Session session = Session.module(STREAMING).with(OtherOperatorsIT::tables);
    Runnable join =
        () -> session.plan("SELECT l.ship.city FROM logs l JOIN upserts u ON l.id = u.id");
    assertTrue(
        advice(join)
            .matches(
                "(?s).*narrow-state-enabled.* carries ship.city in place of ship.*savepoints.*"),
        advice(join));
    session.set(WhittleOptions.NARROW_STATE, true);
    assertEquals("", advice(join));
  }
}
