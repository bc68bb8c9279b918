package example.ignite;

import java.util.Arrays;
import java.util.Locale;
import org.apache.ignite.Ignition;

/** Times a costly function in WHERE and SELECT, on stock Ignite and with Whittle, by turns. */
public final class Benchmark {
  private static final String QUERY = "SELECT id, score(id) FROM many WHERE score(id) >= 5";
  private static final int ROUNDS = 9;

  private Benchmark() {}

  public static void main(String[] args) {
    Grid grid = Grid.INSTANCE;
    grid.sql("CREATE TABLE many (id INT PRIMARY KEY, x INT)");
    grid.sql("INSERT INTO many SELECT CAST(x AS INT), 0 FROM TABLE(SYSTEM_RANGE(1, 20000))");
    long[] stock = new long[ROUNDS];
    long[] whittle = new long[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
      stock[round] = millis(() -> grid.stock(QUERY));
      whittle[round] = millis(() -> grid.whittle(QUERY));
    }
    System.out.printf(
        Locale.ROOT,
        "Medians with planning: stock %d ms, with Whittle %d ms, %.2f times as fast%n",
        median(stock),
        median(whittle),
        (double) median(stock) / median(whittle));
    Ignition.stopAll(/* cancel= */ true);
  }

  private static long millis(Runnable query) {
    long start = System.nanoTime();
    query.run();
    return (System.nanoTime() - start) / 1_000_000;
  }

  private static long median(long[] times) {
    return Arrays.stream(times).sorted().toArray()[times.length / 2];
  }
}
