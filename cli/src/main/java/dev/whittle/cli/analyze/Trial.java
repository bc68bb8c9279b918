package dev.whittle.cli.analyze;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.whittle.cli.engine.Cells;
import dev.whittle.cli.engine.Engine;
import dev.whittle.cli.engine.Prepared;
import dev.whittle.cli.report.Analysis.Run;
import dev.whittle.cli.script.Problem;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The runs of one query through one driver. */
final class Trial implements AutoCloseable {
  private final Engine engine;
  private final String sql;
  private final Probe probe = new Probe();
  private @Nullable Prepared query;
  private @Nullable RowDigest rows;
  private @Nullable String error;
  private Map<String, Long> calls = Map.of();
  private double millis;

  Trial(Engine engine, String sql) {
    this.engine = engine;
    this.sql = sql;
  }

  /** Runs the query for its rows, its calls and a first time. */
  void run() {
    try {
      query = engine.prepare(sql, probe::attachTo);
      rows = new RowDigest(query.plan());
      for (Cells cells = query.execute(); cells.next(); ) {
        rows.add(cells.read());
      }
      calls = probe.calls();
      millis = probe.millis();
    } catch (Exception | AssertionError | LinkageError | StackOverflowError e) {
      error = Problem.of(e).message();
    }
  }

  /** Runs it again for a better time: the first run pays for loading and compiling code. */
  void repeat() throws SQLException {
    if (error == null) {
      requireNonNull(query).drain();
      millis = Math.min(millis, probe.millis());
    }
  }

  /** Says how far the first run has come. Another thread asks, and may see figures that lag. */
  String state() {
    long called = probe.calls().values().stream().mapToLong(Long::longValue).sum();
    long read = rows == null ? 0 : rows.count();
    return String.format(Locale.ROOT, "%s: %,d rows and %,d calls", engine.name(), read, called);
  }

  @Nullable String error() {
    return error;
  }

  double millis() {
    return millis;
  }

  RowDigest rows() {
    return requireNonNull(rows);
  }

  Survey survey() {
    return Survey.of(requireNonNull(query).plan().rel);
  }

  /** Returns the plan's functions that have no call in its code, such as those that are inlined. */
  Set<String> uncounted() {
    return error == null ? Sets.difference(survey().functions(), calls.keySet()) : Set.of();
  }

  Run figures(Set<String> without) {
    return error != null
        ? new Run(0, 0, Map.of(), error)
        : new Run(rows().count(), millis, Maps.filterKeys(calls, f -> !without.contains(f)), null);
  }

  @Override
  public void close() throws SQLException {
    if (query != null) {
      query.close();
    }
  }
}
