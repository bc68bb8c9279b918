package dev.whittle.flink;

import dev.whittle.flink.Session.Mode;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Runs the {@link Workloads} on stock Flink and with Whittle, and prints what each cost. */
public final class Example {
  private static final Workloads WORKLOADS = new Workloads(Workloads.ROWS);

  private static final int ROUNDS = 5;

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

      runMatch(mode, Workloads.LONG_MATCH)
          .print("one long match: ms in the operator", job -> job.busyMillis("Match"))
          .print("one long match: ms for the job", Job::millis);
      runMatch(mode, Workloads.GUARDED_MATCH)
          .print("guarded aggregate: inputs", Job::calls)
          .print("guarded aggregate: ms in the operator", job -> job.busyMillis("Match"))
          .print("guarded aggregate: ms for the job", Job::millis);
    }
    printCalcs();
    System.exit(0);
  }

  static void printCalcs() {
    System.out.println("streaming, default options");
    printCalc("nine JSON paths of 50,000 texts", Workloads::createLogs, Workloads.JSON);
    printCalc("a costly test before a 1% filter", Workloads::createLogs, Workloads.RARE);
    printCalc("Nexmark's q21 on 200,000 bids", Workloads::createBids, Workloads.CHANNELS);
    printCalc("Nexmark's q22", Workloads::createBids, Workloads.DIRECTORIES);
  }

  /** The Calc is chained to its source and its sink, and hands its records on without a copy. */
  private static void printCalc(String what, Consumer<Session> table, String query) {
    Consumer<Session> chained =
        session ->
            session
                .with(table)
                .set("pipeline.object-reuse", true)
                .set("table.exec.resource.default-parallelism", 1);
    Session stock = Session.stock(Mode.STREAMING).with(chained);
    Session whittle = Session.module(Mode.STREAMING).with(chained);
    Jobs.check(stock.run(query), whittle.run(query));
    Jobs.fastest(() -> new Jobs(stock.drain(query), whittle.drain(query)), Job::chainMillis)
        .print(what + ": ms in the Calc", Job::chainMillis);
  }

  /** One source task keeps the events in order: in batch, Flink 1.20 ignores the ORDER BY. */
  private static Jobs runMatch(Mode mode, String query) {
    Consumer<Session> inOrder =
        session -> session.set("table.exec.resource.default-parallelism", 1);
    return Jobs.fastest(() -> run(mode, query, inOrder), Job::millis);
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

    return Jobs.check(stock, whittle);
  }

  private static void print(String what, double stock, double whittle) {
    System.out.printf("  %-56s %,10.0f %,10.0f %,6.1fx%n", what, stock, whittle, stock / whittle);
  }

  private record Jobs(Job stock, Job whittle) {
    static Jobs check(Job stock, Job whittle) {
      if (!stock.rows().equals(whittle.rows())) {
        throw new AssertionError("The results differ");
      }
      return new Jobs(stock, whittle);
    }

    static Jobs fastest(Supplier<Jobs> round, ToDoubleFunction<Job> time) {
      List<Jobs> rounds = Stream.generate(round).limit(ROUNDS).toList();
      return new Jobs(
          rounds.stream().map(Jobs::stock).min(Comparator.comparingDouble(time)).orElseThrow(),
          rounds.stream().map(Jobs::whittle).min(Comparator.comparingDouble(time)).orElseThrow());
    }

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
