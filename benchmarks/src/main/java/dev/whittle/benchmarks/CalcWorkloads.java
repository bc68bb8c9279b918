package dev.whittle.benchmarks;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.tools.RelBuilder;

/** Filters and projections. */
final class CalcWorkloads {
  private CalcWorkloads() {}

  static List<Workload> all() {
    return List.of(parse(), rareRows(), rangeJoin(), count(), wide(30), wide(300), wide(3_000));
  }

  private static Workload parse() {
    int rows = 100_000;
    Supplier<RowTable> table =
        () ->
            new RowTable(List.of("TS"), rows, random -> new Object[] {Functions.timestamp(random)});
    String sql = "SELECT parse(ts) + 1, parse(ts) + 2 FROM t WHERE parse(ts) > 0";
    return Engines.both("parse", rows, table, sql)
        .with("loop", () -> parseLoop(table.get().rows()));
  }

  private static Callable<Long> parseLoop(Object[][] rows) {
    return () -> {
      long sum = 0;
      for (Object[] row : rows) {
        long seconds = Functions.parse((String) row[0]);
        if (seconds > 0) {
          sum += (seconds + 1) + (seconds + 2);
        }
      }
      return sum;
    };
  }

  private static Workload rareRows() {
    int rows = 100_000;
    Supplier<RowTable> table =
        () ->
            new RowTable(
                List.of("TS", "K"),
                rows,
                random -> new Object[] {Functions.timestamp(random), random.nextInt(100)});
    return Engines.both(
            "cheap-first", rows, table, "SELECT COUNT(*) FROM t WHERE parse(ts) > 0 AND k = 1")
        .with("loop", () -> rareLoop(table.get().rows()));
  }

  private static Callable<Long> rareLoop(Object[][] rows) {
    return () -> {
      long count = 0;
      for (Object[] row : rows) {
        if ((int) row[1] == 1 && Functions.parse((String) row[0]) > 0) {
          count++;
        }
      }
      return count;
    };
  }

  private static Workload rangeJoin() {
    int rows = 2_000;
    Supplier<RowTable> table =
        () ->
            new RowTable(
                List.of("TS", "SINCE"),
                rows,
                random ->
                    new Object[] {
                      Functions.timestamp(random),
                      (int) Functions.parse(Functions.timestamp(random))
                    });
    String sql =
        "SELECT COUNT(*) FROM t l JOIN t r ON parse(l.ts) BETWEEN r.since AND r.since + 86400";
    return Engines.both("range-join", rows, table, sql)
        .with("loop", () -> rangeLoop(table.get().rows()));
  }

  private static Callable<Long> rangeLoop(Object[][] rows) {
    return () -> {
      int[] starts = Stream.of(rows).mapToInt(row -> (int) row[1]).toArray();
      long count = 0;
      for (Object[] row : rows) {
        long seconds = Functions.parse((String) row[0]);
        for (int start : starts) {
          if (seconds >= start && seconds <= start + 86_400) {
            count++;
          }
        }
      }
      return count;
    };
  }

  private static Workload count() {
    int rows = 2_000_000;
    Supplier<RowTable> table = () -> digits(rows);
    return Engines.both("count", rows, table, "SELECT COUNT(*) FROM t WHERE a > 5 AND b < 5")
        .with("loop", () -> countLoop(table.get().rows()))
        .with("tree-walker", () -> TreeWalker.count(table.get().rows()));
  }

  private static Callable<Long> countLoop(Object[][] rows) {
    return () -> {
      long count = 0;
      for (Object[] row : rows) {
        if ((int) row[0] > 5 && (int) row[1] < 5) {
          count++;
        }
      }
      return count;
    };
  }

  private static Workload wide(int columns) {
    int values = 3_000_000;
    Supplier<RowTable> table = () -> digits(values / columns);
    // Built by hand, as Calcite takes half a minute to convert the widest from SQL.
    Function<RelBuilder, RelNode> plan =
        b -> {
          b.scan("T");
          return b.project(IntStream.range(0, columns).mapToObj(i -> caseColumn(b, i)).toList())
              .build();
        };
    return new Workload("wide-" + columns, values)
        .with("stock", Engines.calcite("jdbc:calcite:", table, plan))
        .with(Workload.WHITTLE, Engines.calcite("jdbc:whittle:", table, plan));
  }

  /** Returns {@code CASE WHEN a > i % 10 THEN a + i ELSE b - i END}. */
  private static RexNode caseColumn(RelBuilder b, int i) {
    return b.call(
        SqlStdOperatorTable.CASE,
        b.greaterThan(b.field("A"), b.literal(i % 10)),
        b.call(SqlStdOperatorTable.PLUS, b.field("A"), b.literal(i)),
        b.call(SqlStdOperatorTable.MINUS, b.field("B"), b.literal(i)));
  }

  private static RowTable digits(int rows) {
    return new RowTable(
        List.of("A", "B"), rows, random -> new Object[] {random.nextInt(10), random.nextInt(10)});
  }
}
