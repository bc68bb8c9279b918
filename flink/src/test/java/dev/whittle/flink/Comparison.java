package dev.whittle.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.flink.Session.Mode;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** One query, run on stock Flink and with Whittle, with the same rows from both. */
record Comparison(Job stock, Job whittle, List<String> plan) {
  static Comparison of(Mode mode, Consumer<Session> setUp, String query) {
    return of(Session::whittle, mode, setUp, query);
  }

  static Comparison ofModule(Mode mode, Consumer<Session> setUp, String query) {
    return of(Session::module, mode, setUp, query);
  }

  private static Comparison of(
      Function<Mode, Session> start, Mode mode, Consumer<Session> setUp, String query) {
    Job stock = Session.stock(mode).with(setUp).run(query);
    Session session = start.apply(mode).with(setUp);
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
