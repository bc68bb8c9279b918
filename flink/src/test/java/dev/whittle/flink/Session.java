package dev.whittle.flink;

import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.CompiledPlan;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TablePipeline;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** A table environment on the {@link Cluster}, with the {@link Functions}. */
final class Session {
  /** How Flink runs a query. */
  enum Mode {
    BATCH,
    STREAMING
  }

  final TableEnvironment tables;

  private Session(Mode mode) {
    tables =
        StreamTableEnvironment.create(
            Cluster.environment(),
            mode == Mode.BATCH
                ? EnvironmentSettings.inBatchMode()
                : EnvironmentSettings.inStreamingMode());
    set("table.exec.resource.default-parallelism", Cluster.PARALLELISM);
    Functions.register(tables);
  }

  static Session stock(Mode mode) {
    return new Session(mode);
  }

  /** Returns a session in which Whittle is installed, with its default options. */
  static Session installed(Mode mode) {
    Session session = new Session(mode);
    WhittleFlink.install(session.tables);
    return session;
  }

  /** Returns a session that has loaded the module. */
  static Session module(Mode mode) {
    return new Session(mode).execute("LOAD MODULE whittle");
  }

  /** Returns a session with every rule on that the stacked shape has. */
  static Session whittle(Mode mode) {
    return installed(mode)
        .set(WhittleOptions.NESTED_FIELDS, true)
        .set(WhittleOptions.SHARE_IN_PLACE, false);
  }

  Session set(ConfigOption<Boolean> option, boolean value) {
    tables.getConfig().set(option, value);
    return this;
  }

  Session set(String key, Object value) {
    tables.getConfig().set(key, value.toString());
    return this;
  }

  Session with(Consumer<Session> setUp) {
    setUp.accept(this);
    return this;
  }

  Session execute(String statement) {
    tables.executeSql(statement);
    return this;
  }

  Session table(String name, String columns, Feed feed) {
    return execute(
        "CREATE TABLE %s (%s) WITH ('connector' = 'memory', 'feed' = '%s')"
            .formatted(name, columns, feed.id));
  }

  Job start(String query) {
    return new Job(insert(query));
  }

  Job run(String query) {
    return start(query).await();
  }

  /** Runs a query, and drops its rows. */
  Job drain(String query) {
    return new Job(
            tables.sqlQuery(query).insertInto(TableDescriptor.forConnector("blackhole").build()))
        .await();
  }

  CompiledPlan compile(String query) {
    return insert(query).compilePlan();
  }

  private TablePipeline insert(String query) {
    return tables.sqlQuery(query).insertInto(TableDescriptor.forConnector("memory").build());
  }

  /** Returns the physical plan of a statement, from the top down, without indentation. */
  List<String> plan(String statement, ExplainDetail... details) {
    return tables
        .explainSql(statement, details)
        .replace("default_catalog, default_database, ", "")
        .lines()
        .dropWhile(line -> !line.contains("Optimized Physical Plan"))
        .skip(1)
        .takeWhile(line -> !line.isBlank())
        .map(line -> line.replaceFirst("^[ :+-]*", ""))
        .toList();
  }

  /** Returns the names of the operators of the job that a query would be, without their numbers. */
  List<String> operators(String query) {
    return Pattern.compile("\"type\" : \"([A-Za-z]+)")
        .matcher(tables.explainSql(query, ExplainDetail.JSON_EXECUTION_PLAN))
        .results()
        .map(name -> name.group(1))
        .toList();
  }
}
