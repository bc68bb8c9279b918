package example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.plantests.Goldens;
import dev.whittle.rules.WhittleRules;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Runs a query through the driver, and checks a golden plan. */
class EngineTest {
  private static final String LONGEST_RISE =
      """
      WITH t(i, price) AS (VALUES (1, 5), (2, 6), (3, 7), (4, 2), (5, 3))
      SELECT MAX(n) FROM t MATCH_RECOGNIZE (ORDER BY i MEASURES COUNT(*) AS n
        PATTERN (S U+) DEFINE U AS price > PREV(price))""";

  @Test
  void findsTheLongestRise() throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:whittle:");
        ResultSet result = connection.createStatement().executeQuery(LONGEST_RISE)) {
      assertTrue(result.next());
      assertEquals(3, result.getInt(1));
    }
  }

  @TestFactory
  Stream<DynamicNode> goldens() {
    return Goldens.in(Path.of("src/test/resources/goldens")).rules(WhittleRules.CALC_STACK).tests();
  }
}
