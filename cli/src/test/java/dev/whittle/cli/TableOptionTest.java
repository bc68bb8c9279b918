package dev.whittle.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code --table NAME=FILE}. */
class TableOptionTest {
  @TempDir private static Path folder;
  private static String orders;

  @BeforeAll
  static void write() throws SQLException {
    Path file = folder.resolve("my orders=1.parquet");
    orders = "orders=" + file;
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement()) {
      statement.execute(
          """
          COPY (SELECT 12345678901234567890123.45 AS total,
            {'city': 'Oslo', 'due': {'on': DATE '2025-01-31', 'at': TIME '08:00:00.5'}} AS ship,
            [{'at': TIMESTAMP '2025-01-31 08:00:00'}, NULL] AS stops,
            MAP {DATE '2025-02-01': [0.00000010]} AS rates) TO '%s'"""
              .formatted(file));
    }
  }

  @Test
  void runPrintsNestedDatesAndWideDecimals() throws IOException {
    Outcome outcome = command("run", "SELECT total + 1, ship, stops, rates FROM Orders", orders);
    assertEquals(
        "12345678901234567890124.45 | {Oslo, {2025-01-31, 08:00:00.500}}"
            + " | [{2025-01-31 08:00:00.0}, null] | {2025-02-01=[0.00000010]}",
        outcome.out().lines().skip(2).findFirst().orElse(outcome.err()));
  }

  @Test
  void explainShowsWhatIsRead() throws IOException {
    Outcome outcome = command("explain", "SELECT ship.city FROM orders WHERE total > 1", orders);
    assertTrue(outcome.out().contains("Scan orders read: total, ship.city\n"), outcome::toString);
  }

  @Test
  void badTablesAreRefused() throws IOException {
    Path gone = folder.resolve("gone.parquet");
    assertEquals(
        new Outcome(2, "", "whittle: " + gone + ": no such file or folder\n"),
        command("run", "VALUES 1", "t=" + gone));
    assertEquals(
        new Outcome(
            2,
            "",
            "whittle: --table takes NAME=FILE, such as orders=orders.parquet, not t.parquet\n"),
        command("run", "VALUES 1", "t.parquet"));
    assertEquals(
        new Outcome(2, "", "whittle: table 'orders' exists\n"),
        command("run", "VALUES 1", orders, orders));
  }

  private static Outcome command(String name, String sql, String... tables) throws IOException {
    List<String> args = new ArrayList<>(List.of(name));
    for (String table : tables) {
      args.addAll(List.of("--table", table));
    }
    args.add(Files.writeString(folder.resolve("q.sql"), sql).toString());
    return Outcome.of(args.toArray(String[]::new));
  }
}
