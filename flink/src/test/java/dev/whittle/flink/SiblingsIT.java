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
        mode,
        session ->
            session.set(WhittleOptions.SIBLING_CALLS, true).table("t", "id INT, doc STRING", feed),
        query);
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
                .set(WhittleOptions.SIBLING_CALLS, true)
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
  void byDefaultTheTaskManagersNeedNoJar() {
    assertFalse(
        Session.module(Mode.STREAMING)
            .with(Workloads::createLogs)
            .plan(Workloads.JSON)
            .toString()
            .contains("JSON_SCAN"));
  }
}
