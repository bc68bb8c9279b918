package dev.whittle.quidem.suites;

import com.google.common.base.Throwables;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Holds Whittle's answers to TPC-DS against stock's. */
public final class Tpcds {
  private static final int SECONDS = 15;

  private Tpcds() {}

  /** Takes a regular expression for the names of the queries, such as Q9. */
  public static void main(String[] args) throws InterruptedException {
    TpcdsDatabase database = new TpcdsDatabase(0.01);
    database.load();
    Multiset<String> findings = TreeMultiset.create();
    for (TpcdsQuery query : TpcdsQuery.named(args.length > 0 ? args[0] : ".*")) {
      Object stock = run(query, database, Engine.STOCK);
      Object ours = stock instanceof List ? run(query, database, Engine.WHITTLE) : stock;
      String finding =
          !(stock instanceof List)
              ? "stock does not run"
              : stock.equals(ours) ? "equal to stock's" : "UNLIKE stock's";
      findings.add(finding);
      System.out.printf(
          "%s: %s, %.200s%n",
          query, finding, ours instanceof List<?> rows ? rows.size() + " rows" : ours);
    }
    System.out.println(findings);
    System.exit(findings.contains("UNLIKE stock's") ? 1 : 0);
  }

  /**
   * Returns the rows or the error. Joins stay in their written order, which some queries cannot
   * afford.
   */
  @SuppressWarnings("deprecation") // nothing else stops a join of stock's
  private static Object run(TpcdsQuery query, TpcdsDatabase database, Engine engine)
      throws InterruptedException {
    FutureTask<List<List<String>>> task =
        new FutureTask<>(
            () -> {
              try (Connection connection = database.connect(engine);
                  PreparedStatement statement =
                      TpchQuery.prepareInWrittenOrder(connection, query.sql())) {
                return Tpch.rows(statement).stream()
                    .sorted(Comparator.comparing(Object::toString))
                    .toList();
              }
            });
    Thread thread = new Thread(task);
    thread.start();
    try {
      return task.get(engine == Engine.STOCK ? SECONDS : 4 * SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      thread.stop();
      return Throwables.getRootCause(e).toString().lines().findFirst().orElse("");
    }
  }
}
