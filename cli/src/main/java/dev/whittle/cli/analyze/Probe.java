package dev.whittle.cli.analyze;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.calcite.linq4j.AbstractEnumerable;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

/** Counts the calls of one plan and times it. Generated code calls most of these methods. */
public final class Probe {
  /** Rows are timed in batches, so that reading the clock costs next to nothing. */
  private static final int BATCH = 256;

  private final List<String> functions = new ArrayList<>();
  private long[] calls = {};
  private long started;
  private long nanos;

  /** Returns a plan that runs the enumerable {@code plan} under this probe. */
  public RelNode attachTo(RelNode plan) {
    return new Probed(plan, this);
  }

  /** Returns the calls of the last run, for each function that the code has a call of. */
  public Map<String, Long> calls() {
    Map<String, Long> byName = new TreeMap<>();
    for (int i = 0; i < calls.length; i++) {
      byName.put(functions.get(i), calls[i]);
    }
    return byName;
  }

  /** Returns the time that the last run spent in the plan, not in reading its result. */
  public double millis() {
    return nanos / 1e6;
  }

  int counterOf(String function) {
    if (!functions.contains(function)) {
      functions.add(function);
      calls = new long[functions.size()];
    }
    return functions.indexOf(function);
  }

  public void start() {
    Arrays.fill(calls, 0);
    started = System.nanoTime();
  }

  public boolean countBoolean(int counter, boolean result) {
    calls[counter]++;
    return result;
  }

  public long countLong(int counter, long result) {
    calls[counter]++;
    return result;
  }

  public double countDouble(int counter, double result) {
    calls[counter]++;
    return result;
  }

  public @Nullable Object countObject(int counter, @Nullable Object result) {
    calls[counter]++;
    return result;
  }

  /** Takes over the plan's result. An aggregate has done its work by now. */
  public Enumerable<@Nullable Object> time(Enumerable<?> rows) {
    nanos = System.nanoTime() - started;
    return new AbstractEnumerable<>() {
      @Override
      public Enumerator<@Nullable Object> enumerator() {
        return new Batches(rows);
      }
    };
  }

  /** Asks for each row once. JDBC asks once a column, and Calcite's Calc computes it each time. */
  private final class Batches implements Enumerator<@Nullable Object> {
    private final Enumerator<?> source;
    private final List<@Nullable Object> batch = new ArrayList<>();
    private int position;
    private boolean exhausted;

    Batches(Enumerable<?> rows) {
      long start = System.nanoTime();
      source = rows.enumerator();
      nanos += System.nanoTime() - start;
    }

    @Override
    public boolean moveNext() {
      if (++position >= batch.size()) {
        position = 0;
        refill();
      }
      return position < batch.size();
    }

    private void refill() {
      batch.clear();
      long start = System.nanoTime();
      while (!exhausted && batch.size() < BATCH) {
        exhausted = !source.moveNext();
        if (!exhausted) {
          batch.add(source.current());
        }
      }
      nanos += System.nanoTime() - start;
    }

    @Override
    @SuppressWarnings("NullAway") // a row of one column may be NULL
    public @Nullable Object current() {
      return batch.get(position);
    }

    @Override
    public void reset() {
      throw new UnsupportedOperationException("JDBC reads a result once");
    }

    @Override
    public void close() {
      source.close();
    }
  }
}
