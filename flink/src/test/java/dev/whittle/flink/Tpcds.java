package dev.whittle.flink;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.whittle.flink.Session.Mode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.api.ValidationException;

/** Times in batch the queries of TPC-DS that {@code TpcdsReport} has left in a folder. */
public final class Tpcds {
  private static final int ROUNDS = Integer.getInteger("rounds", 7);

  private Tpcds() {}

  public static void main(String[] args) throws IOException {
    Path folder = Path.of(args[0]).toAbsolutePath();
    System.out.println("| query | Flink: ms | x that, with Whittle |\n|---|--:|--:|");
    List<Double> logs = new ArrayList<>();
    for (Path file : files(folder, (args.length > 1 ? args[1] : "Q.*") + "\\.sql")) {
      String name = file.getFileName().toString().replace(".sql", "");
      String query = lowerCase(Files.readString(file)).replaceAll("\"(.*?)\"", "`$1`");
      Session stock = tables(Session.stock(Mode.BATCH), folder);
      Session whittle = tables(Session.module(Mode.BATCH), folder);
      try {
        if (scans(stock, query) > scans(whittle, query)) {
          logs.add(Math.log(duel(name, query, stock, whittle)));
        }
      } catch (SqlParserException | ValidationException | CompletionException e) {
        System.out.printf(
            "| %s | Flink fails: %.80s | |%n", name, e.getMessage().lines().findFirst().orElse(""));
      }
    }
    System.out.printf(
        Locale.ROOT,
        "| geometric mean of %d | | %.2f |%n",
        logs.size(),
        Math.exp(logs.stream().mapToDouble(log -> log).average().orElse(0)));
    System.exit(0);
  }

  /** The two take turns, and the fastest run of each counts. Only stock may fail. */
  private static double duel(String name, String query, Session stock, Session whittle) {
    long before = Long.MAX_VALUE;
    long after = Long.MAX_VALUE;
    for (int round = 0; round < ROUNDS; round++) {
      Job own = stock.run(query);
      Job lean = assertDoesNotThrow(() -> whittle.run(query), name);
      assertEquals(own.rows(), lean.rows(), name);
      before = Math.min(before, own.millis());
      after = Math.min(after, lean.millis());
    }
    System.out.printf(Locale.ROOT, "| %s | %,d | %.2f |%n", name, before, (double) after / before);
    return (double) after / before;
  }

  /** Flink's names have a case. */
  private static String lowerCase(String query) {
    return Pattern.compile("'[^']*'|\\w+")
        .matcher(query)
        .replaceAll(
            word ->
                Matcher.quoteReplacement(
                    word.group().startsWith("'")
                        ? word.group()
                        : word.group().toLowerCase(Locale.ROOT)));
  }

  private static long scans(Session session, String query) {
    return session.plan(query).stream().filter(line -> line.startsWith("TableSourceScan")).count();
  }

  private static Session tables(Session session, Path folder) throws IOException {
    for (Path file : files(folder, ".*\\.ddl")) {
      session.execute(
          "%s WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv', 'csv.field-delimiter' = '|', 'csv.null-literal' = '')"
              .formatted(
                  Files.readString(file).replace("VARCHAR", "STRING"),
                  file.toString().replaceFirst("ddl$", "csv")));
    }
    return session;
  }

  private static List<Path> files(Path folder, String names) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> file.getFileName().toString().matches(names)).sorted().toList();
    }
  }
}
