package dev.whittle.benchmarks;

import com.google.common.base.Stopwatch;
import com.google.common.base.Throwables;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Checks that the contenders of each workload agree, times them, and prints them side by side. */
public final class Report {
  /** A run this long has warmed up by its end, and is timed once. */
  private static final Duration SLOW = Duration.ofSeconds(5);

  /** Contenders take turns, so that a slow minute of the machine does not fall on one alone. */
  private static final int ROUNDS = Integer.getInteger("rounds", 2);

  private Report() {}

  /** Takes a regular expression for the names of the workloads to run. */
  public static void main(String[] args) throws Exception {
    System.out.println(
        "| workload | contender | ns | x whittle | bytes allocated | KB held | KB read |");
    System.out.println("|---|---|--:|--:|--:|--:|--:|");
    for (Workload workload : Workload.all()) {
      if (workload.name().matches(args[0])) {
        report(workload);
      }
    }
  }

  private static void report(Workload workload) throws Exception {
    Map<String, String> sizes = new LinkedHashMap<>();
    Set<String> slow = new HashSet<>();
    Set<Long> answers = new HashSet<>();
    for (Map.Entry<String, Workload.Contender> contender : workload.contenders().entrySet()) {
      Callable<Long> job;
      try {
        job = contender.getValue().prepare();
      } catch (SQLException e) {
        String cause = String.valueOf(Throwables.getRootCause(e).getMessage());
        print(workload, contender.getKey(), "fails: " + cause.lines().findFirst().orElse(""));
        continue;
      }
      Stopwatch once = Stopwatch.createStarted();
      String heap = HeapProbe.heldKilobytes(() -> answers.add(job.call()));
      sizes.put(contender.getKey(), heap + " | " + ReadProbe.takeKilobytes());
      if (once.elapsed().compareTo(SLOW) > 0) {
        slow.add(contender.getKey());
      }
      if (answers.size() > 1) {
        throw new IllegalStateException(contender.getKey() + " disagrees on " + workload.name());
      }
    }

    Map<String, RunResult> results = new HashMap<>();
    for (int round = 0; round < ROUNDS; round++) {
      for (String contender : sizes.keySet()) {
        if (round == 0 || !slow.contains(contender)) {
          RunResult result = time(workload, contender, slow.contains(contender));
          results.merge(contender, result, (a, b) -> best(a) < best(b) ? a : b);
        }
      }
    }
    RunResult ours = Objects.requireNonNull(results.get(Workload.WHITTLE));
    for (String contender : sizes.keySet()) {
      RunResult result = Objects.requireNonNull(results.get(contender));
      print(
          workload,
          contender,
          String.format(
              Locale.ROOT,
              "%,.1f | %.2f | %,.1f | %s",
              best(result) / workload.units(),
              best(result) / best(ours),
              Objects.requireNonNull(result.getSecondaryResults().get("gc.alloc.rate.norm"))
                      .getScore()
                  / workload.units(),
              sizes.get(contender)));
    }
  }

  /** The fastest iteration is the one least disturbed by whatever shares the machine. */
  private static double best(RunResult result) {
    return result.getPrimaryResult().getStatistics().getMin();
  }

  private static RunResult time(Workload workload, String contender, boolean slow)
      throws RunnerException {
    return new Runner(
            new OptionsBuilder()
                .include(Timing.class.getName())
                .param("workload", workload.name())
                .param("contender", contender)
                .warmupIterations(slow ? 1 : workload.warmUpSeconds())
                .measurementIterations(slow ? 1 : 5)
                .addProfiler(GCProfiler.class)
                .verbosity(VerboseMode.SILENT)
                .shouldFailOnError(true)
                .build())
        .runSingle();
  }

  private static void print(Workload workload, String contender, String figures) {
    System.out.println("| " + workload.name() + " | " + contender + " | " + figures + " |");
  }
}
