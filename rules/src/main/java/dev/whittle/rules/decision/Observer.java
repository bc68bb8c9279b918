package dev.whittle.rules.decision;

import com.google.common.collect.ImmutableList;
import java.util.List;
import org.apache.calcite.runtime.Hook;
import org.apiguardian.api.API;

/** Hears what the rules decide and do, on the thread that it {@linkplain #listen listens} to. */
@API(status = API.Status.INTERNAL)
public interface Observer {
  /** Hears what a rule saves, just before it fires, or why it declines. */
  default void decided(Decision decision) {}

  /** Hears of each firing, if {@link #wantsFirings}. */
  default void fired(Firing firing) {}

  /** Returns whether it is worth a copy of the plan at each firing. */
  default boolean wantsFirings() {
    return false;
  }

  /** Starts to listen to this thread, until the result is closed. */
  default Hook.Closeable listen() {
    List<Observer> outer = Decisions.OBSERVERS.get();
    Decisions.OBSERVERS.set(ImmutableList.<Observer>builder().addAll(outer).add(this).build());
    return () -> Decisions.OBSERVERS.set(outer);
  }
}
