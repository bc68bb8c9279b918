package dev.whittle.rules.decision;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.runtime.Hook;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * Tells a listener what Whittle's rules decide. Calcite's own listeners hear that a rule did not
 * fire, but not why.
 */
public final class Decisions {
  private static final ThreadLocal<@Nullable Consumer<Decision>> LISTENER = new ThreadLocal<>();

  private Decisions() {}

  /** Hands {@code listener} each decision made on this thread, until the result is closed. */
  public static Hook.Closeable listen(Consumer<Decision> listener) {
    Consumer<Decision> outer = LISTENER.get();
    LISTENER.set(outer == null ? listener : outer.andThen(listener));
    return () -> LISTENER.set(outer);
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
    if (LISTENER.get() != null) {
      reasons.get().forEach(reason -> declined(rule, rel, () -> reason));
    }
  }

  private static void report(RelOptRule rule, RelNode rel, boolean fired, Supplier<String> words) {
    Consumer<Decision> listener = LISTENER.get();
    if (listener != null) {
      listener.accept(new Decision(rule.toString(), rel, fired, words.get()));
    }
  }
}
