package example.ignite;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.calcite.tools.Program;
import org.apache.ignite.Ignite;
import org.apache.ignite.Ignition;
import org.apache.ignite.cache.query.SqlFieldsQuery;
import org.apache.ignite.calcite.CalciteQueryEngineConfiguration;
import org.apache.ignite.configuration.CacheConfiguration;
import org.apache.ignite.configuration.IgniteConfiguration;
import org.apache.ignite.configuration.SqlConfiguration;
import org.apache.ignite.internal.IgniteEx;
import org.apache.ignite.internal.processors.query.calcite.CalciteQueryProcessor;
import org.apache.ignite.internal.processors.query.calcite.prepare.PlannerPhase;
import org.apache.ignite.internal.processors.query.calcite.util.Commons;
import org.apache.ignite.logger.NullLogger;
import org.apache.ignite.spi.discovery.tcp.TcpDiscoverySpi;
import org.apache.ignite.spi.discovery.tcp.ipfinder.vm.TcpDiscoveryVmIpFinder;

/** Two nodes of Ignite on loopback, with some tables. They stop with the JVM. */
final class Grid {
  static final int EVENTS = 200;
  static final Grid INSTANCE = new Grid();

  private final Ignite node;

  /** What a query gave. */
  record Result(List<String> rows, Multiset<String> calls, long rowsSent) {}

  private Grid() {
    try {
      Weaver.weave();
      // The nodes find each other in this object, and so meet no other cluster.
      TcpDiscoveryVmIpFinder nodes = new TcpDiscoveryVmIpFinder(/* shared= */ true);
      node = start("first", nodes);
      start("second", nodes);
    } catch (Exception e) {
      throw new IllegalStateException("Ignite did not start", e);
    }
    sql("CREATE TABLE ev (id INT PRIMARY KEY, x INT, k INT, n INT, doc VARCHAR)");
    sql("CREATE INDEX ev_k ON ev (k)");
    sql("CREATE TABLE dim (id INT PRIMARY KEY, x INT, k INT, n INT)");
    sql("CREATE TABLE few (id INT PRIMARY KEY, x INT, k INT, n INT) WITH \"template=replicated\"");
    for (int id = 0; id < EVENTS; id++) {
      sql(
          "INSERT INTO ev VALUES (?, ?, ?, ?, ?)",
          id,
          id,
          id % 20,
          id % 3 == 0 ? null : id % 17,
          "{\"a\": %d, \"b\": \"t\"}".formatted(id));
    }
    for (int id = 0; id < 20; id++) {
      sql("INSERT INTO dim VALUES (?, ?, ?, ?)", id, 5 * id, id % 4, id % 5 == 0 ? null : id);
    }
    sql("CREATE TABLE bands (id INT PRIMARY KEY, x INT) WITH \"template=replicated\"");
    sql("INSERT INTO bands SELECT id, x FROM dim");
    sql("INSERT INTO few VALUES (1, 13, 1, NULL), (2, 4, 1, 13), (30, 9, 2, 2)");
  }

  private static Ignite start(String name, TcpDiscoveryVmIpFinder nodes) throws IOException {
    return Ignition.start(
        new IgniteConfiguration()
            .setIgniteInstanceName(name)
            .setLocalHost("127.0.0.1")
            .setWorkDirectory(
                Files.createDirectories(Path.of("target", name)).toAbsolutePath().toString())
            .setGridLogger(new NullLogger())
            .setDiscoverySpi(new TcpDiscoverySpi().setIpFinder(nodes))
            .setConnectorConfiguration(null)
            .setClientConnectorConfiguration(null)
            .setSqlConfiguration(
                new SqlConfiguration()
                    .setQueryEnginesConfiguration(
                        new CalciteQueryEngineConfiguration().setDefault(true)))
            .setCacheConfiguration(
                new CacheConfiguration<>("functions")
                    .setSqlSchema("PUBLIC")
                    .setSqlFunctionClasses(Functions.class)));
  }

  /** Has later queries planned afresh, with other programs. */
  void plan(BiFunction<PlannerPhase, Program, Program> programs) {
    Weaver.programs = programs;
    Commons.lookupComponent(((IgniteEx) node).context(), CalciteQueryProcessor.class)
        .queryPlanCache()
        .clear();
  }

  Result stock(String query) {
    return run((phase, own) -> own, query);
  }

  Result whittle(String query) {
    return run(WhittleInIgnite::program, query);
  }

  Result run(BiFunction<PlannerPhase, Program, Program> programs, String query) {
    plan(programs);
    Functions.CALLS.clear();
    Weaver.ROWS_SENT.set(0);
    List<String> rows = sql(query).stream().map(List::toString).sorted().toList();
    // A node may still be working ahead, so the counts can grow while they are copied.
    return new Result(rows, HashMultiset.create(Functions.CALLS), Weaver.ROWS_SENT.get());
  }

  List<List<?>> sql(String statement, Object... arguments) {
    return node.cache("functions").query(new SqlFieldsQuery(statement).setArgs(arguments)).getAll();
  }
}
