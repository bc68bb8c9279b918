package dev.whittle.quidem.suites;

import dev.whittle.rules.WhittlePrograms;
import dev.whittle.rules.walk.Plans;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.util.Util;

/** Counts the scans of TPC-DS's fact tables, before and after {@code WhittlePrograms.optimize}. */
public final class TpcdsScans {
  private TpcdsScans() {}

  /** Takes a regular expression for the names of the queries, such as Q9. */
  public static void main(String[] args) throws SQLException {
    int queries = 0;
    int spare = 0;
    int removed = 0;
    try (Connection connection = new TpcdsDatabase(1).connect(Engine.STOCK)) {
      for (TpcdsQuery query : TpcdsQuery.named(args.length > 0 ? args[0] : ".*")) {
        RelNode plan = query.plan(connection);
        List<String> before = factScans(plan);
        int after = factScans(WhittlePrograms.optimize(plan)).size();
        int tables = Set.copyOf(before).size();
        if (before.size() > tables) {
          System.out.printf(
              "%s: %d scans of %d tables become %d%n", query, before.size(), tables, after);
        }
        queries += after < before.size() ? 1 : 0;
        spare += before.size() - tables;
        removed += before.size() - after;
      }
    }
    System.out.printf(
        "%d queries have fewer scans. %d of the %d beyond one for each table have gone.%n",
        queries, removed, spare);
  }

  private static List<String> factScans(RelNode plan) {
    return Plans.scans(plan).stream().map(Util::last).filter(TpcdsDatabase::isFact).toList();
  }
}
