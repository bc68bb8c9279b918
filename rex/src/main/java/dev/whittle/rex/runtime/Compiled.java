package dev.whittle.rex.runtime;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * Keeps what has been made of the constants of plans. It has no Guava to use where Flink runs it.
 */
final class Compiled<T> {
  private static final int MAX_SIZE = 1_000;

  private final Map<String, T> known = new ConcurrentHashMap<>();
  private final Function<String, T> compile;

  Compiled(Function<String, T> compile) {
    this.compile = compile;
  }

  T get(String source) {
    T found = known.get(source);
    if (found == null && known.size() >= MAX_SIZE) {
      known.clear();
    }
    return found != null ? found : known.computeIfAbsent(source, compile);
  }
}
