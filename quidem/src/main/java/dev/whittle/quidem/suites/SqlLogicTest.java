package dev.whittle.quidem.suites;

import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.whittle.quidem.suites.Answer.Kind;
import java.io.IOException;
import java.security.NoSuchAlgorithmException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import net.hydromatic.sqllogictest.ISqlTestOperation;
import net.hydromatic.sqllogictest.Main;
import net.hydromatic.sqllogictest.OptionsParser;
import net.hydromatic.sqllogictest.OptionsParser.SuppliedOptions;
import net.hydromatic.sqllogictest.SltSqlStatement;
import net.hydromatic.sqllogictest.SltTestFile;
import net.hydromatic.sqllogictest.SqlTestQuery;

/** Runs a sample of each SQL Logic Test script on Whittle, and on stock where Whittle fails. */
public final class SqlLogicTest {
  /** Calcite joins tables in the written order, and these would be products of many tables. */
  private static final Pattern WIDE_JOIN = Pattern.compile("FROM\\s+t\\d+(\\s*,\\s*t\\d+){3}");

  /** A query of these scripts takes ten times as long to plan, so their sample is a tenth. */
  private static final String LONG_QUERIES = "test/index/";

  private static final SuppliedOptions OPTIONS =
      new OptionsParser(/* exit= */ false, System.out, System.err).getOptions();

  /** What became of one query. */
  private enum Outcome {
    PASSES,
    FAILS_AS_ON_STOCK,
    /** Stock fails too, but not with the same rows or the same error. */
    FAILS_UNLIKE_STOCK,
    FAILS_ONLY_ON_WHITTLE
  }

  private SqlLogicTest() {}

  /** Takes the most queries to run from each script, and a pattern for the scripts' names. */
  public static void main(String[] args) throws Exception {
    int sampleSize = args.length > 0 ? Integer.parseInt(args[0]) : 250;
    Pattern names = Pattern.compile(args.length > 1 ? args[1] : "");
    List<String> scripts =
        new ArrayList<>(Main.getTestList().stream().filter(names.asPredicate()).sorted().toList());
    // A run that is cut short has then still drawn from every part of the suite.
    Collections.shuffle(scripts, new Random(0));
    ExecutorService threads =
        Executors.newFixedThreadPool(
            Runtime.getRuntime().availableProcessors(),
            new ThreadFactoryBuilder().setDaemon(true).build());
    List<Future<Multiset<Outcome>>> runs =
        scripts.stream().map(name -> threads.submit(() -> run(name, sampleSize))).toList();
    Multiset<Outcome> all = TreeMultiset.create();
    for (Future<Multiset<Outcome>> run : runs) {
      all.addAll(run.get());
    }
    System.out.printf("%,d queries of %d scripts: %s%n", all.size(), scripts.size(), all);
    System.exit(all.contains(Outcome.FAILS_ONLY_ON_WHITTLE) ? 1 : 0);
  }

  private static Multiset<Outcome> run(String name, int sampleSize)
      throws IOException, SQLException, NoSuchAlgorithmException {
    SltTestFile script = new SltTestFile(name);
    script.parse(OPTIONS);
    Set<ISqlTestOperation> sample =
        sample(script, name.startsWith(LONG_QUERIES) ? sampleSize / 10 : sampleSize);
    Multiset<Outcome> outcomes = TreeMultiset.create();
    try (ScriptDatabase database = new ScriptDatabase()) {
      for (ISqlTestOperation operation : script.fileContents) {
        if (operation instanceof SltSqlStatement statement && statement.shouldPass) {
          try {
            database.execute(statement.statement);
          } catch (SQLException e) {
            System.out.println(name + " stops at a statement that HSQLDB refuses: " + statement);
            break;
          }
        } else if (operation instanceof SqlTestQuery query && sample.contains(query)) {
          outcomes.add(check(query, database));
        }
      }
    }
    System.out.println(name + ": " + outcomes);
    return outcomes;
  }

  private static Set<ISqlTestOperation> sample(SltTestFile script, int size) {
    List<ISqlTestOperation> queries = new ArrayList<>(script.fileContents);
    queries.removeIf(
        operation ->
            !(operation instanceof SqlTestQuery query)
                || WIDE_JOIN.matcher(query.getQuery()).find());
    Collections.shuffle(queries, new Random(0));
    return queries.stream().limit(size).collect(Collectors.toSet());
  }

  private static Outcome check(SqlTestQuery query, ScriptDatabase database)
      throws SQLException, NoSuchAlgorithmException {
    Answer whittle = Answer.of(database.connection(Engine.WHITTLE), query, OPTIONS);
    if (whittle.kind() == Kind.RIGHT) {
      return Outcome.PASSES;
    }
    Answer stock = Answer.of(database.connection(Engine.STOCK), query, OPTIONS);
    Outcome outcome =
        stock.kind() == Kind.RIGHT
            ? Outcome.FAILS_ONLY_ON_WHITTLE
            : stock.equals(whittle) ? Outcome.FAILS_AS_ON_STOCK : Outcome.FAILS_UNLIKE_STOCK;
    System.out.println(
        "%s %s: %s%n  Whittle: %s%n  stock:   %s"
            .formatted(outcome, query.file, query, brief(whittle), brief(stock)));
    return outcome;
  }

  private static String brief(Answer answer) {
    return "%s %.200s".formatted(answer.kind(), answer.details().replaceAll("\\s+", " "));
  }
}
