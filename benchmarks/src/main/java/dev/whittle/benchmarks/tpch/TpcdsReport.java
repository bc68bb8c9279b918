package dev.whittle.benchmarks.tpch;

import com.google.common.math.Stats;
import dev.whittle.quidem.suites.Engine;
import dev.whittle.quidem.suites.TpcdsDatabase;
import dev.whittle.quidem.suites.TpcdsQuery;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.WhittlePrograms;
import dev.whittle.rules.WhittleSqlConverter;
import dev.whittle.rules.walk.Plans;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.StringJoiner;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.sql.SqlDialect;
import org.apache.calcite.sql.dialect.DuckDBSqlDialect;

/**
 * Times TPC-DS in DuckDB, as SQL that is written from Calcite's plan with the rules off and on. It
 * leaves the tables and the changed queries in a folder, for the benchmark on Flink.
 */
public final class TpcdsReport {
  private static final Duration DUEL = Duration.ofMillis(Long.getLong("millis", 3_000));
  private static final String SCALE = Objects.requireNonNullElse(System.getenv("SCALE"), "1");
  private static final Path FOLDER = Path.of("benchmarks", "target", "tpcds-" + SCALE);

  private TpcdsReport() {}

  /** Takes a regular expression for the names of the queries, such as Q9. */
  public static void main(String[] args) throws SQLException, IOException {
    TpcdsDatabase database = new TpcdsDatabase(Double.parseDouble(SCALE));
    System.out.println("| query | DuckDB, rules off: ms | x that, with them on |\n|---|--:|--:|");
    try (Connection calcite = database.connect(Engine.STOCK);
        Connection duckDb = DriverManager.getConnection("jdbc:duckdb:")) {
      for (String table : database.export(FOLDER)) {
        execute(duckDb, Files.readString(FOLDER.resolve(table + ".ddl")));
        execute(
            duckDb,
            "COPY %s FROM '%s' (DELIMITER '|', HEADER false)"
                .formatted(table, FOLDER.resolve(table + ".csv")));
      }
      execute(duckDb, "SET threads = 1");
      List<Double> logs = new ArrayList<>();
      double off = 0;
      double on = 0;
      for (TpcdsQuery query : TpcdsQuery.named(args[0])) {
        try {
          Duel duel = duel(query, calcite, duckDb);
          off += duel.stockMillis();
          on += duel.stockMillis() * duel.ratio();
          if (duel.noise() >= 0) {
            System.out.printf("| %s | %s |%n", query, duel);
            logs.add(Math.log(duel.ratio()));
          }
        } catch (SQLException e) {
          System.out.printf(
              "| %s | fails: %.100s | |%n",
              query, String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
        }
      }
      System.out.printf(
          Locale.ROOT,
          "| geometric mean of %d | | %.2f |%n| all that run, summed | %,.0f | %.2f |%n",
          logs.size(),
          Math.exp(Stats.meanOf(logs)),
          off,
          on / off);
    }
  }

  /** A query that reads no fewer tables with the rules is run once, and has a noise below 0. */
  private static Duel duel(TpcdsQuery query, Connection calcite, Connection duckDb)
      throws SQLException, IOException {
    RelNode plan = query.plan(calcite);
    RelNode lean = WhittlePrograms.optimize(plan);
    String off = sql(plan);
    long start = System.nanoTime();
    List<String> rows = execute(duckDb, off);
    if (Plans.scans(lean).size() == Plans.scans(plan).size()) {
      return new Duel((System.nanoTime() - start) / 1e6, 1, -1);
    }
    Files.writeString(FOLDER.resolve(query + ".sql"), query.sql());
    String on = sql(lean);
    if (!rows.equals(execute(duckDb, on))) {
      throw new IllegalStateException("The rules have changed the rows of " + query);
    }
    return Duel.of(() -> execute(duckDb, off), () -> execute(duckDb, on), DUEL);
  }

  private static String sql(RelNode plan) {
    SqlDialect dialect = DuckDBSqlDialect.DEFAULT;
    return new WhittleSqlConverter(dialect, ReusePolicy.DEFAULT)
        .visitRoot(plan)
        .asStatement()
        .toSqlString(dialect)
        .getSql();
  }

  /** Returns the rows, sorted, with their numbers rounded: DuckDB divides in floating point. */
  private static List<String> execute(Connection duckDb, String sql) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Statement statement = duckDb.createStatement();
        ResultSet result = statement.execute(sql) ? statement.getResultSet() : null) {
      while (result != null && result.next()) {
        StringJoiner row = new StringJoiner("|");
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(
              result.getObject(i) instanceof Number number
                  ? String.format(Locale.ROOT, "%.5g", number.doubleValue())
                  : result.getString(i));
        }
        rows.add(row.toString());
      }
    }
    return rows.stream().sorted().toList();
  }
}
