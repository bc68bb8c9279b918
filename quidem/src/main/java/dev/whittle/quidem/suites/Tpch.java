package dev.whittle.quidem.suites;

import com.google.common.collect.Streams;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;

/** Holds Whittle's answers to TPC-H against stock's, and against the published ones. */
public final class Tpch {
  private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?(E-?\\d+)?");

  /** The published answers round an average to cents, where Calcite cuts it. */
  private static final BigDecimal TOLERANCE = new BigDecimal("0.01");

  private Tpch() {}

  /** Takes a regular expression for the names of the queries, such as Q1. */
  public static void main(String[] args) throws SQLException {
    TpchDatabase database = new TpchDatabase(TpchQuery.ANSWERED_SCALE);
    int failures = 0;
    for (TpchQuery query : TpchQuery.named(args.length > 0 ? args[0] : ".*")) {
      List<List<String>> rows = run(query, database, Engine.WHITTLE);
      boolean asStock = rows.equals(run(query, database, Engine.STOCK));
      boolean asPublished = agree(rows, query.answer(), (a, b) -> agree(a, b, Tpch::isClose));
      System.out.printf(
          "%s: %d rows, %s stock's, %s the published ones%n",
          query, rows.size(), asStock ? "equal to" : "UNLIKE", asPublished ? "equal to" : "UNLIKE");
      failures += (asStock && asPublished) ? 0 : 1;
    }
    System.exit(failures == 0 ? 0 : 1);
  }

  private static List<List<String>> run(TpchQuery query, TpchDatabase database, Engine engine)
      throws SQLException {
    try (Connection connection = database.connect(engine);
        PreparedStatement statement = query.prepare(connection, query.sql())) {
      return rows(statement);
    }
  }

  static List<List<String>> rows(PreparedStatement statement) throws SQLException {
    try (ResultSet result = statement.executeQuery()) {
      List<List<String>> rows = new ArrayList<>();
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(String.valueOf(result.getObject(i)));
        }
        rows.add(row);
      }
      return rows;
    }
  }

  private static <T> boolean agree(List<T> ours, List<T> theirs, BiPredicate<T, T> same) {
    return ours.size() == theirs.size()
        && Streams.zip(ours.stream(), theirs.stream(), same::test).allMatch(Boolean::booleanValue);
  }

  private static boolean isClose(String ours, String published) {
    boolean areNumbers = NUMBER.matcher(ours).matches() && NUMBER.matcher(published).matches();
    return areNumbers
        ? new BigDecimal(ours).subtract(new BigDecimal(published)).abs().compareTo(TOLERANCE) <= 0
        : ours.strip().equals(published.strip());
  }
}
