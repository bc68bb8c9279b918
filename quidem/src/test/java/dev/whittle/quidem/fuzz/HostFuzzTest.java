package dev.whittle.quidem.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.Throwables;
import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.Queries;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.WhittlePrograms;
import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.program.RuleChoice;
import example.engine.Engine;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.tools.Frameworks;
import org.apache.calcite.tools.Program;
import org.apache.calcite.tools.Programs;
import org.apache.calcite.util.Holder;
import org.apache.calcite.util.Util;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the fuzzer's queries in planners that are not the driver's, with and without Whittle. {@code
 * -Dfuzz.seed} and {@code -Dfuzz.queries} say from where and how far.
 */
class HostFuzzTest {
  private static final long FIRST = Long.getLong("fuzz.seed", 0);
  private static final long END = FIRST + Long.getLong("fuzz.queries", 100);

  /**
   * On the first four, the host merges stacks that Whittle could stack or widen again for ever. The
   * fifth pads a struct, and on the last Calcite fails if it is asked for a key.
   */
  private static final long[] HARD = {777, 1885, 3243, 311_333, 300_836, 312_365};

  private static final Program STACKED = WhittlePrograms.stacked(ReusePolicy.DEFAULT);

  private static final List<Program> IN_CALCITE =
      List.of(
          Programs.sequence(Programs.standard(), STACKED),
          Programs.sequence(STACKED, Programs.standard()),
          WhittlePrograms.around(Programs.standard(), RuleChoice.DEFAULT));

  /** Which rows a function fails on is a matter of the host's own rules, so here none fails. */
  private static Sql query(long seed, Tables tables) {
    return new Sql(
        new RandomQueries(new Choices(seed), tables, true)
            .query((int) (seed % 3 / 2))
            .marked()
            .replace("RISKY(", "SEEN("));
  }

  @Test
  void exampleEngineGivesTheSameRowsByEachWayIn() {
    int compared = 0;
    List<Long> failed = new ArrayList<>();
    for (long seed :
        LongStream.concat(LongStream.range(FIRST, END), LongStream.of(HARD)).distinct().toArray()) {
      Tables tables = Tables.random(seed / 100);
      SchemaPlus schema = Engines.addTo(Fixtures.addTo(Frameworks.createRootSchema(false)), tables);
      String sql = query(seed, tables).forCalcite();
      Object expected = rows(new Engine(schema, Engine.Way.NOT_AT_ALL, false, false), sql);
      if (expected instanceof Throwable) {
        continue;
      }
      compared++;
      for (Engine.Way way : Util.skip(List.of(Engine.Way.values()))) {
        Object actual = rows(new Engine(schema, way, seed % 2 == 0, seed % 4 < 2), sql);
        // A constant may have spared the plain plan a function that the engine lacks.
        if (!actual.equals(expected) && !(actual instanceof UnsupportedOperationException)) {
          failed.add(seed);
          System.out.printf(
              "%s at seed %d: %s%n  without: %s%n  with:    %.900s%n",
              way,
              seed,
              sql,
              expected,
              actual instanceof Throwable error
                  ? Throwables.getStackTraceAsString(Throwables.getRootCause(error))
                  : actual);
        }
      }
    }
    System.out.printf("The example engine can run %d of %d queries%n", compared, END - FIRST);
    assertEquals(List.of(), failed);
    assertTrue(compared > (END - FIRST) / 5);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT F(t.a) + d.v.id, F(t.a) + 2 FROM $",
        "SELECT F(t.a) + d.v.id FROM $ WHERE F(t.a) > 0",
        "SELECT F(t.a) + d.v.id FROM $ ORDER BY t.a LIMIT 2",
        "SELECT t.a FROM $ WHERE F(t.a) > t.b + d.k AND (d.v.id > 0 OR t.c = 1)",
        "SELECT COUNT(DISTINCT d.v.id + t.a), COUNT(DISTINCT t.c) FROM $",
        "SELECT t.a FROM $ WHERE d.v.id > t.b UNION ALL SELECT t.a FROM $ WHERE d.v.id < t.b"
      })
  void aMistypedReadOfAPaddedStructIsLeftAlone(String query) {
    SchemaPlus schema = Fixtures.addTo(Frameworks.createRootSchema(false));
    String sql = query.replace("$", "t LEFT JOIN d ON t.a = d.k");
    Object expected = rows(new Engine(schema, Engine.Way.NOT_AT_ALL, true, false), sql);
    assertTrue(expected instanceof List, expected::toString);
    List<String> reasons = new ArrayList<>();
    try (Hook.Closeable listener = Decisions.listen(decision -> reasons.add(decision.words()))) {
      for (Engine.Way way : Engine.Way.values()) {
        assertEquals(expected, rows(new Engine(schema, way, true, false), sql), way.name());
      }
    }
    assertTrue(reasons.contains("a field is read as NOT NULL above an outer join that pads it"));
  }

  private static Object rows(Engine engine, String sql) {
    try {
      RelNode plan = engine.convert(sql);
      plan.getCluster().getPlanner().addListener(new Engines.Steps());
      return engine.optimize(plan).run().stream().map(Arrays::deepToString).sorted().toList();
    } catch (SqlParseException | RuntimeException | AssertionError | StackOverflowError e) {
      return e;
    }
  }

  /** Of a column in the call's place, Calcite would drop the test for NULL and compare a 0. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "F(NULLIF(b, 0))) < a",
        "900) < a",
        "900) < NULLIF(a, 0)",
        "CAST(900 AS BIGINT)) < a"
      })
  void aStackedCoalesceKeepsItsDefault(String rest) throws SQLException {
    for (Program program : IN_CALCITE) {
      Consumer<Holder<Program>> install = holder -> holder.set(program);
      try (Hook.Closeable hook = Hook.PROGRAM.addThread(install);
          Connection stock = Fixtures.stock("")) {
        assertEquals(
            List.of("45"),
            Queries.rows(stock, "SELECT COUNT(*) FROM t WHERE COALESCE(F(NULLIF(b, 0)), " + rest));
      }
    }
  }

  /** Calcite's enumerable plans have orders, merge joins and Calcs, which the example's lack. */
  @Test
  void calcitesPhysicalPlansKeepTheirRows() throws SQLException {
    List<Long> failed = new ArrayList<>();
    for (long first = FIRST; first < END; first += 100) {
      Tables tables = Tables.random(first / 100);
      try (Engines engines = new Engines(tables)) {
        for (long seed = first; seed < Math.min(END, first + 100); seed++) {
          Sql sql = query(seed, tables);
          Program program = IN_CALCITE.get((int) (seed / 3 % IN_CALCITE.size()));
          Consumer<Holder<Program>> install = holder -> holder.set(program);
          Outcome expected = engines.stock(sql);
          try (Hook.Closeable hook = Hook.PROGRAM.addThread(install)) {
            Outcome actual = engines.stock(sql);
            if (expected.ran()
                && !actual.hasRowsOf(expected)
                && !actual.hasRowsOf(engines.duckDb(sql))) {
              failed.add(seed);
              System.out.printf(
                  "At seed %d: %s%n  without: %s%n  with:    %s%n", seed, sql, expected, actual);
            }
          }
        }
      }
    }
    assertEquals(List.of(), failed);
  }
}
