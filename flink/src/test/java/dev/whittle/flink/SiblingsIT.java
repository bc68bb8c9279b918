package dev.whittle.flink;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.whittle.flink.Session.Mode;
import dev.whittle.rex.RandomJson;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

/**
 * Tests that sibling calls give what Flink's own functions do. {@code -Djson.queries} says how far.
 */
class SiblingsIT {
  private static final int TEXTS_FOR_A_QUERY = 500;

  private static Comparison compare(Mode mode, List<String> texts, String query) {
    Feed feed = Workloads.feed(texts.size(), i -> Row.of(i, texts.get(i)));
    return Comparison.ofModule(
        mode, session -> session.table("t", "id INT, doc STRING", feed), query);
  }

  @Test
  void jsonAgreesWithFlink() {
    for (int seed = 0; seed < Integer.getInteger("json.queries", 3); seed++) {
      RandomJson random = new RandomJson(seed);
      compare(
              Mode.values()[seed % 2],
              Stream.generate(random::text).limit(TEXTS_FOR_A_QUERY).toList(),
              Stream.generate(() -> random.call(/* mayFail= */ false))
                  .limit(12)
                  .collect(joining(", ", "SELECT id, ", " FROM t")))
          .assertPlanHas("JSON_SCAN");
    }
  }

  @Test
  void typedValuesAndErrorsAreFlinks() {
    List<String> texts =
        List.of(
            "{\"n\": 7, \"d\": 1.50, \"b\": true}",
            "{}",
            "{\"n\": null, \"d\": -1e3, \"b\": false}");
    compare(
            Mode.STREAMING,
            texts,
            """
        SELECT JSON_VALUE(doc, '$.n' RETURNING INT), JSON_VALUE(doc, '$.d' RETURNING DOUBLE), JSON_VALUE(doc, '$.b' RETURNING BOOLEAN),
          CASE WHEN id = 0 THEN JSON_VALUE(doc, '$.n' ERROR ON ERROR) END FROM t""")
        .assertPlanHas("JSON_SCAN");
    assertThrows(
        CompletionException.class,
        () ->
            Session.module(Mode.STREAMING)
                .set("restart-strategy.type", "none")
                .table("t", "id INT, doc STRING", new Feed(List.of(Row.of(1, "{}"))))
                .run(
                    "SELECT JSON_VALUE(doc, '$.a'), JSON_VALUE(doc, '$.n' ERROR ON ERROR) FROM t"));
  }

  @Test
  void groupsOfOnePatternMatchOnce() {
    compare(
            Mode.BATCH,
            Arrays.asList("ab-12", "", null, "x-", "none"),
            """
        SELECT id, REGEXP_EXTRACT(doc, '(\\w+)-(\\d+)?', 1), REGEXP_EXTRACT(doc, '(\\w+)-(\\d+)?', 2),
          REGEXP_EXTRACT(doc, '(\\w+)-(\\d+)?'), REGEXP(doc, '(\\w+)-(\\d+)?') FROM t""")
        .assertPlanHas("REGEXP_SCAN");
  }

  @Test
  void piecesOfOneTextAreSplitOnce() {
    compare(
            Mode.STREAMING,
            Arrays.asList("a/b/c/d", "", null, "/", "a//", "none", "a::b:::c"),
            """
        SELECT id, SPLIT_INDEX(doc, '/', 0), SPLIT_INDEX(doc, '/', 2), SPLIT_INDEX(doc, '/', 9), SPLIT_INDEX(doc, '/', -1),
          SPLIT_INDEX(doc, '::', 1), SPLIT_INDEX(doc, '::', 2), SPLIT_INDEX(doc, '', 0), SPLIT_INDEX(doc, 47, 1) FROM t""")
        .assertPlanHas("shared=[SPLIT_SCAN(doc, _UTF-16LE'/'), SPLIT_SCAN(doc, _UTF-16LE'::')]");
  }

  @Test
  void partsOfOneUrlAreParsedOnce() {
    compare(
            Mode.BATCH,
            Arrays.asList(
                "http://u:p@h:80/a/b?k=1&kk=&k=2#r",
                "https://h",
                "http://h?xk=3&k",
                "file:/a?",
                "no url",
                "",
                null),
            """
        SELECT id, PARSE_URL(doc, 'HOST'), PARSE_URL(doc, 'PATH'), PARSE_URL(doc, 'QUERY'), PARSE_URL(doc, 'REF'), PARSE_URL(doc, 'FILE'),
          PARSE_URL(doc, 'PROTOCOL'), PARSE_URL(doc, 'AUTHORITY'), PARSE_URL(doc, 'USERINFO'), PARSE_URL(doc, 'host'),
          PARSE_URL(doc, 'QUERY', 'k'), PARSE_URL(doc, 'QUERY', 'kk'), PARSE_URL(doc, 'PATH', 'k') FROM t""")
        .assertPlanHas("HOST&PATH&QUERY&REF&FILE&PROTOCOL&AUTHORITY&USERINFO&?k&?kk'");
  }

  @Test
  void anyLetterMayBeInAKeyAndADefaultNeedsNoParse() {
    compare(
            Mode.STREAMING,
            Arrays.asList(
                "{\"größe\": 1, \"東京\": \"x\", \"n\": 2}",
                "{\"größe\": null, \"n\": {}}",
                "[]",
                "{",
                null),
            """
        SELECT id, JSON_VALUE(doc, '$.größe' DEFAULT 'none' ON ERROR), JSON_VALUE(doc, 'lax $.東京' DEFAULT 'none' ON EMPTY),
          JSON_VALUE(doc, 'lax $.n' RETURNING INT DEFAULT 7 ON EMPTY DEFAULT 8 ON ERROR) FROM t""")
        .assertPlanHas("gr%C3%B6%C3%9Fe");
  }

  @Test
  void theRuleCanBeSwitchedOff() {
    assertFalse(
        Session.module(Mode.STREAMING)
            .set(WhittleOptions.DISABLED_RULES.key(), "SiblingCallRule")
            .with(Workloads::createLogs)
            .plan(Workloads.JSON)
            .toString()
            .contains("JSON_SCAN"));
  }
}
