package dev.whittle.rules.decision;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.runtime.Hook;
import org.apiguardian.api.API;

/**
 * Tells a listener what Whittle's rules decide. Calcite's own listeners hear that a rule did not
 * fire, but not why.
 */
public final class Decisions {
  static final ThreadLocal<List<Observer>> OBSERVERS = ThreadLocal.withInitial(List::of);

  private Decisions() {}

  /** Hands {@code listener} each decision made on this thread, until the result is closed. */
  public static Hook.Closeable listen(Consumer<Decision> listener) {
    return new Observer() {
      @Override
      public void decided(Decision decision) {
        listener.accept(decision);
      }
    }.listen();
  }

  /** Reports what a rule saved. The words are built only if someone listens. */
  @API(status = API.Status.INTERNAL)
  public static void fired(RelOptRule rule, RelNode rel, Supplier<String> saving) {
    report(rule, rel, true, saving);
  }

  /** Reports why a rule left something alone. The words are built only if someone listens. */
  @API(status = API.Status.INTERNAL)
  public static void declined(RelOptRule rule, RelNode rel, Supplier<String> reason) {
    report(rule, rel, false, reason);
  }

  /** Reports several reasons. They are worked out only if someone listens. */
  @API(status = API.Status.INTERNAL)
  public static void declinedEach(RelOptRule rule, RelNode rel, Supplier<List<String>> reasons) {
    if (!OBSERVERS.get().isEmpty()) {
      reasons.get().forEach(reason -> declined(rule, rel, () -> reason));
    }
  }

  private static void report(RelOptRule rule, RelNode rel, boolean fired, Supplier<String> words) {
    OBSERVERS
        .get()
        .forEach(
            observer -> observer.decided(new Decision(rule.toString(), rel, fired, words.get())));
  }
}
