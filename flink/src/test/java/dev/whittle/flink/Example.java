package dev.whittle.flink;

import dev.whittle.flink.Session.Mode;
import java.util.Locale;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;

/** Runs the {@link Workloads} on stock Flink and with Whittle, and prints what each cost. */
public final class Example {
  private static final Workloads WORKLOADS = new Workloads(Workloads.ROWS);

  private static final int WARM_UP_ROUNDS = 2;

  private Example() {}

  public static void main(String[] args) throws InterruptedException, TimeoutException {
    System.out.printf("%-58s %10s %10s %7s%n", "", "stock", "Whittle", "ratio");
    for (Mode mode : Mode.values()) {
      System.out.printf("%s, %,d rows%n", mode.name().toLowerCase(Locale.ROOT), Workloads.ROWS);
      ToDoubleFunction<Job> callsARow = job -> (double) job.calls() / Workloads.ROWS;
      run(mode, Workloads.THREE_USES).print("a function used three times: calls a row", callsARow);
      run(mode, Workloads.ROLLUP).print("rollup of 18 aggregates: calls a row", callsARow);
      run(mode, Workloads.ROLLUP, session -> session.set(Workloads.SPLIT_DISTINCT, true))
          .print("the same with distinct split", callsARow);
      run(mode, Workloads.JOIN).print("join of structs: bytes in", job -> job.bytesInto("Join"));
      if (mode == Mode.STREAMING) {
        print(
            "join of structs: checkpointed bytes",
            WORKLOADS.joinState(Session.stock(mode).with(WORKLOADS::create)),
            WORKLOADS.joinState(
                Session.module(mode)
                    .set(WhittleOptions.NARROW_STATE, true)
                    .with(WORKLOADS::create)));
        printState("Top-N", Workloads.TOP_N, "Rank");
        printState("deduplication", Workloads.DEDUPLICATION, "Deduplicate");
      }
      Consumer<Session> logs =
          session ->
              session.with(Workloads::createLogs).set("pipeline.operator-chaining.enabled", false);

      for (int round = 0; round < WARM_UP_ROUNDS; round++) {
        run(mode, Workloads.JSON, logs);
      }
      run(mode, Workloads.JSON, logs)
          .print("nine JSON paths of 100,000 texts: ms in the Calc", job -> job.busyMillis("Calc"));
      runWarm(mode, Workloads.LONG_MATCH)
          .print("one long match: ms in the operator", job -> job.busyMillis("Match"))
          .print("one long match: ms for the job", Job::millis);
      runWarm(mode, Workloads.GUARDED_MATCH)
          .print("guarded aggregate: inputs", Job::calls)
          .print("guarded aggregate: ms in the operator", job -> job.busyMillis("Match"))
          .print("guarded aggregate: ms for the job", Job::millis);
    }
    System.exit(0);
  }

  /** A round on fewer rows gives the JIT its time. */
  private static Jobs runWarm(Mode mode, String query) {
    Workloads fewer = new Workloads(Workloads.ROWS / 4);
    Session.stock(mode).with(fewer::create).run(query);
    Session.module(mode).set(WhittleOptions.NARROW_STATE, true).with(fewer::create).run(query);
    return run(mode, query);
  }

  private static Jobs run(Mode mode, String query) {
    return run(mode, query, session -> {});
  }

  private static Jobs run(Mode mode, String query, Consumer<Session> setUp) {
    Job stock = Session.stock(mode).with(WORKLOADS::create).with(setUp).run(query);
    Job whittle =
        Session.module(mode)
            .set(WhittleOptions.NARROW_STATE, true)
            .with(WORKLOADS::create)
            .with(setUp)
            .run(query);
    if (!stock.rows().equals(whittle.rows())) {
      throw new AssertionError("The results differ for " + query);
    }
    return new Jobs(stock, whittle);
  }

  private static void print(String what, double stock, double whittle) {
    System.out.printf("  %-56s %,10.0f %,10.0f %,6.1fx%n", what, stock, whittle, stock / whittle);
  }

  private record Jobs(Job stock, Job whittle) {
    Jobs print(String what, ToDoubleFunction<Job> figure) {
      Example.print(what, figure.applyAsDouble(stock), figure.applyAsDouble(whittle));
      return this;
    }
  }

  private static void printState(String what, String query, String operator)
      throws InterruptedException, TimeoutException {
    print(
        what + " of structs: checkpointed bytes",
        WORKLOADS.state(Session.stock(Mode.STREAMING).with(WORKLOADS::create), query, operator),
        WORKLOADS.state(
            Session.module(Mode.STREAMING)
                .set(WhittleOptions.NARROW_STATE, true)
                .with(WORKLOADS::create),
            query,
            operator));
  }
}
