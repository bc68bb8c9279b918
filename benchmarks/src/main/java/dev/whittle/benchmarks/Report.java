package dev.whittle.benchmarks;

import com.google.common.base.Throwables;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Checks that the contenders of each workload agree, times them, and prints them side by side. */
public final class Report {
  private Report() {}

  /** Takes a regular expression for the names of the workloads to run. */
  public static void main(String[] args) throws Exception {
    System.out.println("| workload | contender | ns | x whittle | bytes allocated | KB held |");
    System.out.println("|---|---|--:|--:|--:|--:|");
    for (Workload workload : Workload.all()) {
      if (workload.name().matches(args[0])) {
        report(workload);
      }
    }
  }

  private static void report(Workload workload) throws Exception {
    Map<String, String> held = new LinkedHashMap<>();
    long expected =
        Objects.requireNonNull(workload.contenders().get(Workload.WHITTLE)).prepare().call();
    for (Map.Entry<String, Workload.Contender> contender : workload.contenders().entrySet()) {
      Callable<Long> job;
      try {
        job = contender.getValue().prepare();
      } catch (SQLException e) {
        String cause = String.valueOf(Throwables.getRootCause(e).getMessage());
        print(workload, contender.getKey(), "fails: " + cause.lines().findFirst().orElse(""));
        continue;
      }
      if (job.call() != expected) {
        throw new IllegalStateException(contender.getKey() + " disagrees on " + workload.name());
      }
      held.put(contender.getKey(), HeapProbe.heldKilobytes(job));
    }

    RunResult ours = time(workload, Workload.WHITTLE);
    for (String contender : held.keySet()) {
      RunResult result = contender.equals(Workload.WHITTLE) ? ours : time(workload, contender);
      print(
          workload,
          contender,
          String.format(
              Locale.ROOT,
              "%,.1f | %.2f | %,.1f | %s",
              median(result) / workload.units(),
              median(result) / median(ours),
              Objects.requireNonNull(result.getSecondaryResults().get("gc.alloc.rate.norm"))
                      .getScore()
                  / workload.units(),
              held.get(contender)));
    }
  }

  private static double median(RunResult result) {
    return result.getPrimaryResult().getStatistics().getPercentile(50);
  }

  private static RunResult time(Workload workload, String contender) throws RunnerException {
    return new Runner(
            new OptionsBuilder()
                .include(Timing.class.getName())
                .param("workload", workload.name())
                .param("contender", contender)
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
