package dev.whittle.benchmarks.tpch;

import dev.whittle.quidem.suites.Engine;
import dev.whittle.quidem.suites.TpchDatabase;
import dev.whittle.quidem.suites.TpchQuery;
import dev.whittle.rules.WhittlePlanners;
import dev.whittle.rules.WhittlePrograms;
import dev.whittle.rules.program.RuleChoice;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.DefaultRelMetadataProvider;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.tools.Program;
import org.apache.calcite.tools.Programs;
import org.apache.calcite.util.Holder;

/** Prints the time that stock Calcite's Volcano takes on TPC-H once it is set up for Whittle. */
public final class VolcanoReport {
  private static final Duration DUEL = Duration.ofMillis(Long.getLong("millis", 3_000));

  /** Only the time inside the planner counts. */
  private static final boolean IN_VOLCANO = "in".equals(System.getenv("WAY"));

  private static long nanosPlanning;

  private VolcanoReport() {}

  /** Takes a regular expression for the names of the queries, such as Q1. */
  public static void main(String[] args) throws SQLException {
    System.out.println("| query | Volcano: ms | x that, with Whittle |\n|---|--:|--:|");
    try (Connection connection = new TpchDatabase(0.001).connect(Engine.STOCK)) {
      List<TpchQuery> queries = TpchQuery.named(args[0]);
      for (TpchQuery query : queries) {
        duel(query, connection);
      }
      double logs = 0;
      for (TpchQuery query : queries) {
        Duel duel = duel(query, connection);
        System.out.printf("| %s | %s |%n", query, duel);
        logs += Math.log(duel.ratio());
      }
      System.out.printf(
          Locale.ROOT, "| geometric mean | | %.2f |%n", Math.exp(logs / queries.size()));
    }
  }

  private static Duel duel(TpchQuery query, Connection connection) throws SQLException {
    return Duel.of(
        () -> plan(query, connection, false),
        () -> plan(query, connection, true),
        DUEL,
        () -> nanosPlanning);
  }

  private static void plan(TpchQuery query, Connection connection, boolean withWhittle)
      throws SQLException {
    Program volcano =
        (planner, rel, traits, views, lattices) -> {
          Program own =
              (same, plan, required, noViews, noLattices) -> {
                planner.setRoot(planner.changeTraits(plan, required));
                return planner.findBestExp();
              };
          long start = System.nanoTime();
          if (withWhittle && IN_VOLCANO) {
            WhittlePlanners.setUp(rel.getCluster());
          }
          Program program =
              withWhittle && !IN_VOLCANO ? WhittlePrograms.around(own, RuleChoice.DEFAULT) : own;
          RelNode best = program.run(planner, rel, traits, views, lattices);
          nanosPlanning += System.nanoTime() - start;
          return best;
        };
    Consumer<Holder<Program>> install =
        holder ->
            holder.set(
                Programs.sequence(
                    Programs.subQuery(DefaultRelMetadataProvider.INSTANCE),
                    Programs.decorrelate(),
                    Programs.trim(),
                    volcano));
    try (Hook.Closeable hook = Hook.PROGRAM.addThread(install)) {
      query.prepare(connection, "EXPLAIN PLAN FOR " + query.sql()).close();
    }
  }
}
