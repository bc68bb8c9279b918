package dev.whittle.benchmarks;

import static java.util.stream.Collectors.joining;

import dev.whittle.parquet.ParquetTable;
import dev.whittle.rules.WhittleRules;
import dev.whittle.rules.scan.NestedTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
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

/**
 * A join of two Parquet tables. Each has a key and a struct of 50 leaves, of which two are read.
 */
final class ParquetWorkloads {
  private static final int ROWS = 100_000;
  private static final int GROUPS = 5;
  private static final int LEAVES_IN_GROUP = 10;
  private static final List<String> TABLES = List.of("a", "b");

  private static final String SQL =
      "SELECT a.s.g0.f0, a.s.g3.f3, b.s.g1.f6, b.s.g4.f9 FROM a JOIN b ON a.id = b.id";

  private ParquetWorkloads() {}

  static List<Workload> all() {
    String allRules = WhittleRules.all().stream().map(Object::toString).collect(joining(","));
    return List.of(
        new Workload("parquet-join", ROWS)
            .with("rules off", calcite(allRules))
            .with("scan rule off", calcite(WhittleRules.NESTED_SCAN.toString()))
            .with(Workload.WHITTLE, calcite(""))
            .with("duckdb", duckDb()));
  }

  private static Workload.Contender calcite(String disabledRules) {
    return () -> {
      Connection connection =
          DriverManager.getConnection("jdbc:whittle:lex=JAVA;disabledRules=" + disabledRules);
      for (String name : TABLES) {
        Probed table = new Probed(ParquetTable.open(write(name)));
        connection.unwrap(CalciteConnection.class).getRootSchema().add(name, table);
      }
      return Engines.job(connection.prepareStatement(SQL));
    };
  }

  private static Workload.Contender duckDb() {
    return () -> {
      Connection connection = DriverManager.getConnection("jdbc:duckdb:");
      try (Statement statement = connection.createStatement()) {
        statement.execute("SET threads = 1");
        for (String name : TABLES) {
          statement.execute("CREATE VIEW %s AS FROM '%s'".formatted(name, write(name)));
        }
      }
      return Engines.job(connection.prepareStatement(SQL));
    };
  }

  /** Has DuckDB write a table, with its default settings. */
  private static Path write(String name) throws IOException, SQLException {
    Path file = Files.createTempFile("whittle-" + name, ".parquet");
    file.toFile().deleteOnExit();
    String struct =
        IntStream.range(0, GROUPS)
            .mapToObj(group -> "g%d: %s".formatted(group, group(name + group)))
            .collect(joining(", ", "{", "}"));
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement()) {
      statement.execute(
          "COPY (SELECT i::INT AS id, %s AS s FROM range(%d) AS r(i)) TO '%s'"
              .formatted(struct, ROWS, file));
    }
    return file;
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
  private static final class Probed extends AbstractTable implements NestedTable {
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
    public Enumerable<@Nullable Object[]> scan(DataContext root, RelDataType rowType) {
      return new AbstractEnumerable<>() {
        @Override
        public Enumerator<@Nullable Object[]> enumerator() {
          long before = table.bytesRead();
          return new DelegatingEnumerator<>(table.scan(root, rowType).enumerator()) {
            @Override
            public boolean moveNext() {
              if (super.moveNext()) {
                return true;
              }
              // The reader has let go of its buffers, so what is live is what the join holds.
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
