package dev.whittle.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.flink.Session.Mode;
import java.util.List;
import java.util.function.Consumer;

/** One query, run on stock Flink and with Whittle, with the same rows from both. */
record Comparison(Job stock, Job whittle, List<String> plan) {
  static Comparison of(Mode mode, Consumer<Session> setUp, String query) {
    Job stock = Session.stock(mode).with(setUp).run(query);
    Session session = Session.whittle(mode).with(setUp);
    List<String> plan = session.plan(query);
    Job whittle = session.run(query);
    assertFalse(stock.rows().isEmpty(), "The query gives no rows to compare");
    assertEquals(stock.rows(), whittle.rows(), () -> String.join("\n", plan));
    return new Comparison(stock, whittle, plan);
  }

  Comparison assertCalls(long onStock, long withWhittle) {
    assertEquals(
        List.of(onStock, withWhittle),
        List.of(stock.calls(), whittle.calls()),
        () -> String.join("\n", plan));
    return this;
  }

  Comparison assertPlanHas(String text) {
    assertPlanHas(text, plan);
    return this;
  }

  static void assertPlanHas(String text, List<String> plan) {
    String whole = String.join("\n", plan);
    assertTrue(whole.contains(text), () -> "No " + text + " in\n" + whole);
  }
}
