package dev.whittle.quidem.suites;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rel.rules.JoinPushThroughJoinRule;
import org.apache.calcite.runtime.Hook;

/** One of the 22 queries of TPC-H, as the generator's jar has them. */
public record TpchQuery(int number) {
  /** The scale factor of the answers in that jar. */
  public static final double ANSWERED_SCALE = 0.01;

  static final int COPIES = 10;

  /** These join six tables or more, whose orders Calcite would search for minutes or hours. */
  private static final Set<Integer> WIDE_JOINS = Set.of(2, 5, 7, 8, 9);

  private static final List<RelOptRule> JOIN_SEARCH =
      List.of(CoreRules.JOIN_COMMUTE, JoinPushThroughJoinRule.LEFT, JoinPushThroughJoinRule.RIGHT);

  private static final String TABLE_NAME =
      TpchTable.getTables().stream()
          .map(TpchTable::getTableName)
          .collect(Collectors.joining("|", "\\b(", ")\\b"));

  /** Returns the queries whose names, Q1 to Q22, match a regular expression. */
  public static List<TpchQuery> named(String names) {
    return IntStream.rangeClosed(1, 22)
        .mapToObj(TpchQuery::new)
        .filter(query -> query.toString().matches(names))
        .toList();
  }

  /** Returns the query, with Trino's own syntax put into Calcite's. */
  public String sql() {
    return read("sql")
        .replaceAll("(?s)CREATE OR REPLACE VIEW (\\w+) AS(.*?);", "WITH $1 AS ($2)")
        .replace(";", "")
        .replaceAll("date\\(('.*?')\\)", "DATE $1")
        .replaceAll("\\bvalue\\b", "\"value\"");
  }

  /** Returns a union of ten copies. Each has its own tables, or the planner would see only one. */
  public String tenfold() {
    return IntStream.range(0, COPIES)
        .mapToObj(copy -> "SELECT * FROM (" + sql().replaceAll(TABLE_NAME, "$0" + copy) + ")")
        .collect(Collectors.joining("\nUNION ALL\n"));
  }

  /**
   * Prepares {@link #sql} or {@link #tenfold}. A wide join stays in the order that it is written.
   */
  public PreparedStatement prepare(Connection connection, String sql) throws SQLException {
    return WIDE_JOINS.contains(number)
        ? prepareInWrittenOrder(connection, sql)
        : connection.prepareStatement(sql);
  }

  static PreparedStatement prepareInWrittenOrder(Connection connection, String sql)
      throws SQLException {
    Consumer<RelOptPlanner> remove = planner -> JOIN_SEARCH.forEach(planner::removeRule);
    try (Hook.Closeable ignored = Hook.PLANNER.addThread(remove)) {
      return connection.prepareStatement(sql);
    }
  }

  /** Returns the published rows at {@link #ANSWERED_SCALE}. */
  List<List<String>> answer() {
    return read("result")
        .lines()
        .filter(line -> !line.startsWith("--") && !line.isBlank())
        .map(line -> Splitter.on('|').splitToList(line.replaceFirst("\\|$", "")))
        .toList();
  }

  private String read(String extension) {
    try {
      return Resources.toString(
          Resources.getResource(TpchTable.class, "queries/q" + number + "." + extension), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String toString() {
    return "Q" + number;
  }
}
