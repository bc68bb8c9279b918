package dev.whittle.flink;

import dev.whittle.flink.Session.Mode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.api.ValidationException;

/** Times in batch the queries of TPC-DS that {@code TpcdsReport} has left in a folder. */
public final class Tpcds {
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
          List<Job> jobs =
              Stream.of(stock, whittle, whittle, stock).map(session -> session.run(query)).toList();
          double before = Math.min(jobs.get(0).millis(), jobs.get(3).millis());
          double ratio = Math.min(jobs.get(1).millis(), jobs.get(2).millis()) / before;
          System.out.printf(
              Locale.ROOT,
              "| %s | %,.0f | %.2f%s |%n",
              name,
              before,
              ratio,
              jobs.get(0).rows().equals(jobs.get(1).rows()) ? "" : ", OTHER ROWS");
          logs.add(Math.log(ratio));
        }
      } catch (SqlParserException | ValidationException e) {
        System.out.printf(
            "| %s | Flink refuses it: %.80s | |%n",
            name, e.getMessage().lines().findFirst().orElse(""));
      }
    }
    System.out.printf(
        Locale.ROOT,
        "| geometric mean of %d | | %.2f |%n",
        logs.size(),
        Math.exp(logs.stream().mapToDouble(log -> log).average().orElse(0)));
    System.exit(0);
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
