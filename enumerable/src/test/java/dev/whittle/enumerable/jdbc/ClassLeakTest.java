package dev.whittle.enumerable.jdbc;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.Queries;
import java.lang.management.ClassLoadingMXBean;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests that the classes of a query go with it. {@code -Dleak.queries} sets how many run. */
class ClassLeakTest {
  private static final int COUNT = Integer.getInteger("leak.queries", 160);

  private static final List<String> SHAPES =
      List.of(
          "SELECT F(a) + %d, TICK() FROM t WHERE F(a) = 10 OR a < 0",
          "SELECT COUNT(DISTINCT a + %d), COUNT(DISTINCT c) FROM t",
          "SELECT l.nested.score + %d FROM l JOIN r ON l.id = r.id AND r.id = 1",
          "SELECT * FROM t MATCH_RECOGNIZE (MEASURES SUM(a + %d) AS s PATTERN (^ A) DEFINE A AS TRUE)");

  @Test
  void unloadsTheClassesOfClosedStatements() throws SQLException {
    ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
    try (Connection connection = Fixtures.whittle("")) {
      run(connection, 0, 20 * SHAPES.size());
      System.gc();
      int before = classes.getLoadedClassCount();
      long unloadedBefore = classes.getUnloadedClassCount();

      run(connection, 20 * SHAPES.size(), COUNT);
      System.gc();
      int kept = classes.getLoadedClassCount() - before;
      long unloaded = classes.getUnloadedClassCount() - unloadedBefore;

      // Each query makes at least two classes. The JVM makes a few for itself, for reflection.
      String counts = kept + " kept, " + unloaded + " unloaded";
      assertTrue(unloaded >= 2L * COUNT && kept < 70, counts);
      System.out.println(COUNT + " queries: " + counts);
    }
  }

  private static void run(Connection connection, int first, int count) throws SQLException {
    for (int i = first; i < first + count; i++) {
      String sql = SHAPES.get(i % SHAPES.size()).formatted(i);
      assertEquals(1, Queries.rows(connection, sql).size());
    }
  }
}
