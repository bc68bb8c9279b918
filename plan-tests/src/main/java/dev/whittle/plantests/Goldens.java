package dev.whittle.plantests;

import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.google.common.collect.ImmutableList;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.tools.Program;
import org.apache.calcite.tools.RelBuilder;
import org.junit.jupiter.api.DynamicNode;

/**
 * Turns a folder of Markdown files into JUnit tests, one for each case.
 *
 * <pre>
 * &#64;TestFactory
 * Stream&lt;DynamicNode&gt; goldens() {
 *   return Goldens.in(Path.of("src/test/resources/goldens"))
 *       .schema(root -&gt; root.add("EMP", new EmpTable()))
 *       .rules(CoreRules.FILTER_INTO_JOIN)
 *       .tests();
 * }
 * </pre>
 *
 * <p>Beside its bullets and its diff, each case checks that the row type and the rows stay the
 * same, and that a second run changes nothing. {@code -Dgoldens.update} rewrites the diff blocks.
 */
public final class Goldens {
  private final Path folder;
  private final Host host = new Host();
  private final Optimizer optimizer = new Optimizer();
  private UpdateMode mode = UpdateMode.fromEnvironment();
  private boolean demandCoverage;

  private Goldens(Path folder) {
    this.folder = folder;
  }

  /** Starts from the {@code .md} files in and under {@code folder}, other than READMEs. */
  public static Goldens in(Path folder) {
    return new Goldens(folder);
  }

  /** Adds tables and functions to the root schema of each connection. */
  public Goldens schema(Consumer<SchemaPlus> schema) {
    host.schema = schema;
    return this;
  }

  /**
   * Opens the connections that convert SQL and run plans, instead of a plain {@code jdbc:calcite:}.
   * Each must unwrap to {@code CalciteConnection}. The kit closes them.
   */
  public Goldens connection(Callable<Connection> connections) {
    host.connections = connections;
    return this;
  }

  /**
   * Opens other connections to run the plans, for rules that make operators which Calcite cannot
   * run. Each must have the same tables, and unwrap to {@code CalciteConnection} and {@code
   * RelRunner}. The kit closes them.
   */
  public Goldens runner(Callable<Connection> runners) {
    host.runners = runners;
    return this;
  }

  /** A host's own way from SQL to a logical plan. */
  @FunctionalInterface
  public interface FrontEnd {
    /** Returns a plan in a new cluster, whose planner has not run yet. */
    RelNode convert(String sql) throws Exception;
  }

  /** Converts SQL with your parser, validator, operator table, type system and catalog. */
  public Goldens frontEnd(FrontEnd frontEnd) {
    host.frontEnd = frontEnd;
    return this;
  }

  /** Runs plans with your engine. The function is given logical plans as well as physical ones. */
  public Goldens executor(Function<RelNode, List<Object[]>> executor) {
    host.executor = executor;
    return this;
  }

  /**
   * Lets a case name a convention, to which Volcano converts with these rules and those of the
   * case.
   */
  public Goldens convention(Convention convention, Iterable<? extends RelOptRule> rules) {
    optimizer.targets.put(
        convention.getName(), new Optimizer.Target(convention, ImmutableList.copyOf(rules)));
    return this;
  }

  /** Compares rows only on the tables' own data. A case over a table without any then fails. */
  public Goldens ownRowsOnly() {
    host.generatesRows = false;
    return this;
  }

  /** Compares rows on generated data too, as the kit does unless told {@link #ownRowsOnly}. */
  public Goldens generateRows() {
    return generateRows(table -> false);
  }

  /** As {@link #generateRows()}, and names the mock tables that only seem to have data. */
  public Goldens generateRows(Predicate<RelOptTable> isMock) {
    host.generatesRows = true;
    host.isMock = isMock;
    return this;
  }

  /** Adds rules under test. Cases know a rule by its {@code toString()}. */
  public Goldens rules(RelOptRule... rules) {
    return rules(List.of(rules));
  }

  /** Adds rules under test. Cases know a rule by its {@code toString()}. */
  public Goldens rules(Iterable<? extends RelOptRule> rules) {
    rules.forEach(optimizer::add);
    return this;
  }

  /** Runs {@code program} where a case asks for all rules, instead of one {@code HepPlanner}. */
  public Goldens program(Program program) {
    optimizer.program = program;
    return this;
  }

  /** Names a plan, for cases that have a {@code plan:} bullet instead of SQL. */
  public Goldens plan(String name, Function<RelBuilder, RelNode> plan) {
    host.plans.put(name, plan);
    return this;
  }

  /**
   * Connects the rules' own reports to the kit. {@code subscribe} is called before the rules run,
   * on the same thread, and its result is closed after.
   */
  public Goldens trace(Function<RuleLog, AutoCloseable> subscribe) {
    optimizer.subscribe = subscribe;
    return this;
  }

  /**
   * Lets cases have {@code calls:} bullets.
   *
   * @param count returns how often the function with a given name ran since the last reset
   * @param reset is called before each plan runs
   */
  public Goldens calls(ToIntFunction<String> count, Runnable reset) {
    host.countCalls = count;
    host.resetCalls = reset;
    return this;
  }

  /** Adds a test that each rule has a case where it fires and a case where it declines. */
  public Goldens demandCoverage() {
    demandCoverage = true;
    return this;
  }

  Goldens mode(UpdateMode mode) {
    this.mode = mode;
    return this;
  }

  /** Returns the tests, for a {@code @TestFactory} method. A malformed file is one that fails. */
  public Stream<DynamicNode> tests() {
    List<DynamicNode> tests = new ArrayList<>();
    List<GoldenCase> cases = new ArrayList<>();
    for (Path path : paths()) {
      String name = folder.relativize(path).toString();
      try {
        GoldenFile file = GoldenFile.read(path);
        cases.addAll(file.cases());
        tests.add(
            dynamicContainer(name, path.toUri(), file.cases().stream().map(c -> test(file, c))));
      } catch (GoldenFailure malformed) {
        tests.add(
            dynamicTest(
                name,
                () -> {
                  throw malformed;
                }));
      }
    }
    if (demandCoverage) {
      tests.add(dynamicTest("Each rule fires and declines", () -> checkCoverage(cases)));
    }
    return tests.stream();
  }

  private DynamicNode test(GoldenFile file, GoldenCase golden) {
    return dynamicTest(
        golden.title(),
        golden.place().toUri(),
        () -> mode.checkDiff(file, golden, new CaseRun(golden, host, optimizer).run()));
  }

  private List<Path> paths() {
    if (!Files.isDirectory(folder)) {
      throw new IllegalArgumentException(folder.toAbsolutePath() + " is not a folder");
    }
    try (Stream<Path> all = Files.walk(folder)) {
      List<Path> paths = all.filter(Goldens::isGoldenFile).sorted().toList();
      if (paths.isEmpty()) {
        throw new IllegalArgumentException(folder.toAbsolutePath() + " holds no golden files");
      }
      return paths;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean isGoldenFile(Path path) {
    String name = String.valueOf(path.getFileName()).toLowerCase(Locale.ROOT);
    return name.endsWith(".md") && !name.equals("readme.md");
  }

  private void checkCoverage(List<GoldenCase> cases) {
    List<String> gaps = new ArrayList<>();
    for (String rule : optimizer.names()) {
      if (cases.stream().noneMatch(golden -> golden.bullets().expectsToFire(rule))) {
        gaps.add("no case says \"fires: " + rule + "\"");
      }
      if (cases.stream().noneMatch(golden -> golden.bullets().expectsToDecline(rule))) {
        gaps.add("no case says \"declines: " + rule + "\"");
      }
    }
    if (!gaps.isEmpty()) {
      throw new AssertionError(folder + ": " + String.join("; ", gaps));
    }
  }
}
