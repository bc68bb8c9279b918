package dev.whittle.cli.analyze;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;

/** Says at intervals how far a run has come. A short run says nothing. */
public final class Progress implements AutoCloseable {
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final Future<?> task;

  public Progress(Duration interval, PrintWriter err, Supplier<String> state) {
    long start = System.nanoTime();
    Runnable say =
        () -> {
          long seconds = Duration.ofNanos(System.nanoTime() - start).toSeconds();
          err.println(state.get() + " after " + seconds + " s");
        };
    task = timer.scheduleAtFixedRate(say, interval.toMillis(), interval.toMillis(), MILLISECONDS);
  }

  @Override
  public void close() {
    task.cancel(false);
    timer.shutdown();
  }
}
