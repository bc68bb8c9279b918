package dev.whittle.benchmarks;

import static java.util.stream.Collectors.joining;

import dev.whittle.parquet.ParquetTable;
import dev.whittle.rules.WhittleRules;
import dev.whittle.rules.scan.Batch;
import dev.whittle.rules.scan.BatchTable;
import dev.whittle.rules.scan.LeafFilter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.calcite.DataContext;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.linq4j.AbstractEnumerable;
import org.apache.calcite.linq4j.DelegatingEnumerator;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.Statistic;
import org.apache.calcite.schema.impl.AbstractTable;
import org.jspecify.annotations.Nullable;

/** Queries over nested files that DuckDB writes, with its default settings. */
final class ParquetWorkloads {
  private static final int ROWS = 100_000;
  private static final int GROUPS = 5;
  private static final int LEAVES_IN_GROUP = 10;
  private static final int EVENTS = 1_000_000;

  private static final String SQL =
      "SELECT a.s.g0.f0, a.s.g3.f3, b.s.g1.f6, b.s.g4.f9 FROM a JOIN b ON a.id = b.id";

  private ParquetWorkloads() {}

  static List<Workload> all() {
    String allRules = WhittleRules.all().stream().map(Object::toString).collect(joining(","));
    Map<String, String> wide = Map.of("a", wide("a"), "b", wide("b"));
    List<Workload> all = new ArrayList<>();
    all.add(
        new Workload("parquet-join", ROWS)
            .with("rules off", calcite(allRules, wide, SQL))
            .with("scan rule off", calcite(WhittleRules.NESTED_SCAN.toString(), wide, SQL))
            .with(Workload.WHITTLE, calcite("", wide, SQL))
            .with("duckdb", duckDb(wide, SQL)));
    for (int rows : List.of(EVENTS, 10 * EVENTS)) {
      all.add(
          events(
              "parquet-self-join",
              rows,
              "SELECT SUM(x.s.n + y.s.n) FROM e x JOIN e y ON x.id = y.id"));
      all.add(
          events(
              "parquet-distinct",
              rows,
              "SELECT COUNT(DISTINCT e.s.n), COUNT(DISTINCT e.s.u) FROM e"));
      all.add(
          events(
              "parquet-range",
              rows,
              "SELECT SUM(e.s.n) FROM e WHERE id BETWEEN 500000 AND 510000"));
    }
    return all;
  }

  private static Workload events(String name, int rows, String sql) {
    Map<String, String> tables =
        Map.of(
            "e",
            "SELECT i AS id, {n: (i %% 100)::INT, u: (hash(i) %% %d)::INT, pad: md5(i::VARCHAR)} AS s FROM range(%d) AS r(i)"
                .formatted(rows / 10, rows));
    return new Workload(rows == EVENTS ? name : name + "-10x", rows)
        .with(Workload.WHITTLE, calcite("", tables, sql))
        .with("duckdb", duckDb(tables, sql));
  }

  /** Takes each table's name, and the query with which DuckDB makes it. */
  private static Workload.Contender calcite(
      String disabledRules, Map<String, String> tables, String sql) {
    return () -> {
      Connection connection =
          DriverManager.getConnection("jdbc:whittle:lex=JAVA;disabledRules=" + disabledRules);
      for (Map.Entry<String, String> table : tables.entrySet()) {
        connection
            .unwrap(CalciteConnection.class)
            .getRootSchema()
            .add(table.getKey(), new Probed(ParquetTable.open(write(table.getValue()))));
      }
      return Engines.job(connection.prepareStatement(sql));
    };
  }

  private static Workload.Contender duckDb(Map<String, String> tables, String sql) {
    return () -> {
      Connection connection = DriverManager.getConnection("jdbc:duckdb:");
      try (Statement statement = connection.createStatement()) {
        statement.execute("SET threads = 1");
        for (Map.Entry<String, String> table : tables.entrySet()) {
          statement.execute(
              "CREATE VIEW %s AS FROM '%s'".formatted(table.getKey(), write(table.getValue())));
        }
      }
      return Engines.job(connection.prepareStatement(sql));
    };
  }

  private static Path write(String query) throws IOException, SQLException {
    Path file = Files.createTempFile("whittle-", ".parquet");
    file.toFile().deleteOnExit();
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement()) {
      statement.execute("COPY (%s) TO '%s'".formatted(query, file));
    }
    return file;
  }

  /** Returns a table of a key and a struct of 50 leaves. */
  private static String wide(String name) {
    String struct =
        IntStream.range(0, GROUPS)
            .mapToObj(group -> "g%d: %s".formatted(group, group(name + group)))
            .collect(joining(", ", "{", "}"));
    return "SELECT i::INT AS id, %s AS s FROM range(%d) AS r(i)".formatted(struct, ROWS);
  }

  /** Integers, doubles and texts take turns. Each value is a hash of its row and its place. */
  private static String group(String seed) {
    List<String> kinds =
        List.of("(hash(%s) %% 1000000)::INT", "hash(%s) / 1e15", "md5(hash(%s)::VARCHAR)");
    return IntStream.range(0, LEAVES_IN_GROUP)
        .mapToObj(
            leaf ->
                "f%d: %s"
                    .formatted(
                        leaf,
                        kinds.get(leaf % kinds.size()).formatted("'" + seed + leaf + "' || i")))
        .collect(joining(", ", "{", "}"));
  }

  /** Tells the probes when a scan ends. */
  private static final class Probed extends AbstractTable implements BatchTable {
    private final ParquetTable table;

    Probed(ParquetTable table) {
      this.table = table;
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return table.getRowType(types);
    }

    @Override
    public Statistic getStatistic() {
      return table.getStatistic();
    }

    @Override
    public Enumerable<@Nullable Object[]> scan(DataContext root) {
      return scan(root, getRowType(root.getTypeFactory()));
    }

    @Override
    public Enumerable<Batch> batches(
        DataContext root, RelDataType rowType, List<LeafFilter> filters) {
      return new AbstractEnumerable<>() {
        @Override
        public Enumerator<Batch> enumerator() {
          long before = table.bytesRead();
          return new DelegatingEnumerator<>(table.batches(root, rowType, filters).enumerator()) {
            @Override
            public boolean moveNext() {
              if (super.moveNext()) {
                return true;
              }
              // The reader has let go of its buffers, so what is live is what the plan holds.
              HeapProbe.atEndOfTable();
              ReadProbe.add(table.bytesRead() - before);
              return false;
            }
          };
        }
      };
    }
  }
}
