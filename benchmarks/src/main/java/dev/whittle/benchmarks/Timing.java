package dev.whittle.benchmarks;

import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** Times one contender, in a JVM of its own. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(time = 1)
@Measurement(time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Fork(
    value = 1,
    jvmArgs = {"-Xms3g", "-Xmx3g", "-XX:+UseParallelGC", "-XX:+AlwaysPreTouch"})
public class Timing {
  @Param("")
  public String workload = "";

  @Param("")
  public String contender = "";

  private Callable<Long> job = () -> 0L;

  @Setup
  public void prepare() throws Exception {
    Workload chosen =
        Workload.all().stream().filter(w -> w.name().equals(workload)).findAny().orElseThrow();
    job = Objects.requireNonNull(chosen.contenders().get(contender)).prepare();
  }

  @Benchmark
  public long run() throws Exception {
    return job.call();
  }
}
