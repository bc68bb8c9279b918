package dev.whittle.flink;

import static dev.whittle.flink.Session.Mode.BATCH;
import static dev.whittle.flink.Session.Mode.STREAMING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.flink.Session.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.module.Module;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests {@code LOAD MODULE whittle}. {@code .ci/flink-cluster} does so through the SQL client. */
class ModuleIT {
  private final Workloads workloads = new Workloads(10);

  private static boolean shares(Session session) {
    return session.plan(Workloads.THREE_USES).toString().contains("shared=");
  }

  @Test
  void loadingUnloadingAndOptionsTakeEffectAtOnce() {
    Session session = Session.stock(STREAMING).with(workloads::create);
    assertFalse(shares(session));
    assertTrue(shares(session.execute("LOAD MODULE whittle")));
    assertFalse(shares(session.execute("UNLOAD MODULE whittle")));
    assertTrue(shares(session.execute("LOAD MODULE whittle")));
    assertFalse(shares(session.set(WhittleOptions.SHARED_CALLS, false)));
  }

  @Test
  void aCatalogWithItsOwnFactoryIsCovered() {
    Session session = Session.module(BATCH);
    session.tables.registerCatalog(
        "lake",
        new GenericInMemoryCatalog("lake") {
          @Override
          public Optional<Factory> getFactory() {
            return Optional.of(new MemoryConnector());
          }
        });
    assertTrue(shares(session.execute("USE CATALOG lake").with(workloads::create)));
  }

  /** The gateway keeps a session's modules, and plans each statement in a new environment. */
  @Test
  void theModuleReachesAnEnvironmentThatHasNotLoadedIt() {
    Module module =
        FactoryUtil.createModule(
            "whittle", Map.of(), TableConfig.getDefault(), getClass().getClassLoader());
    Session session = Session.stock(STREAMING).with(workloads::create);
    session.tables.loadModule("whittle", module);
    assertEquals(10, session.run(Workloads.THREE_USES).calls());
  }

  @Test
  void anotherReleaseIsRefusedWithThoseThatAreSupported() {
    String message =
        assertThrows(ValidationException.class, () -> Releases.check("2.1")).getMessage();
    assertTrue(
        message.contains("this is Flink 2.1")
            && message.contains("{1.20=whittle-flink-1.20.jar, 2.2="),
        message);
  }

  @ParameterizedTest
  @EnumSource
  void statementSetKeepsStocksReuse(Mode mode) {
    List<List<String>> results = new ArrayList<>();
    for (Session session : List.of(Session.stock(mode), Session.module(mode))) {
      StatementSet set =
          session
              .with(workloads::create)
              .set(WhittleOptions.NARROW_STATE, true)
              .execute("CREATE TABLE results (x STRING, y BIGINT) WITH ('connector' = 'memory')")
              .execute(
                  "CREATE TEMPORARY VIEW v AS SELECT twice(id) AS x, twice(id) + 1 AS y, ship FROM orders WHERE twice(id) > 2")
              .tables
              .createStatementSet()
              .addInsertSql("INSERT INTO results SELECT ship.city, x FROM v")
              .addInsertSql(
                  "INSERT INTO results SELECT ship.city, SUM(y) FROM v GROUP BY ship.city")
              .addInsertSql(
                  "INSERT INTO results SELECT UPPER(ship.note), id FROM orders WHERE UPPER(ship.note) > 'A'");
      results.add(
          Pattern.compile("TableSourceScan|Reused")
              .matcher(set.explain().replaceFirst("(?s).*Execution Plan", ""))
              .results()
              .map(MatchResult::group)
              .toList());
      results.add(new Job(set).await().rows());
    }
    assertEquals(results.subList(0, 2), results.subList(2, 4));
  }

  @Test
  void changelogIntoAnUpsertSinkHasStocksPlanAndRows() {
    Feed changes =
        new Feed(
            List.of(
                Row.of(1, Row.of(1, "a")),
                Row.of(2, Row.of(2, "b")),
                Row.ofKind(RowKind.UPDATE_BEFORE, 1, Row.of(1, "a")),
                Row.ofKind(RowKind.UPDATE_AFTER, 1, Row.of(5, "a")),
                Row.ofKind(RowKind.DELETE, 2, Row.of(2, "b"))));
    String insert =
        "INSERT INTO latest SELECT id, twice(s.n) + 1 FROM changes WHERE twice(s.n) > 0";
    List<Object> results = new ArrayList<>();
    for (Session session : List.of(Session.stock(STREAMING), Session.module(STREAMING))) {
      session
          .set(WhittleOptions.NARROW_STATE, true)
          .table("changes", "id INT PRIMARY KEY NOT ENFORCED, s ROW<n INT, t STRING>", changes)
          .execute(
              "CREATE TABLE latest (id INT PRIMARY KEY NOT ENFORCED, n INT) WITH ('connector' = 'memory', 'upsert' = 'true')");
      results.add(
          session
              .plan(insert, ExplainDetail.CHANGELOG_MODE)
              .get(0)
              .replaceAll("fields=\\[.*?]", ""));
      results.add(new Job(session.tables.createStatementSet().addInsertSql(insert)).await().rows());
    }
    assertEquals(results.subList(0, 2), results.subList(2, 4));
    assertEquals(List.of("[1, 11]"), results.get(1));
  }
}
