package dev.whittle.quidem;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.whittle.fixture.Fixtures;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.runtime.Hook;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Looks at what enters the joins of the plan that the driver runs. */
class NestedJoinsTest {
  private static final String LEAVES = "SELECT l.nested.name, r.info.city FROM l ";

  @ParameterizedTest
  @ValueSource(
      strings = {
        LEAVES + "JOIN r ON l.id = r.id",
        LEAVES + "LEFT JOIN r ON l.id = r.id",
        LEAVES + "RIGHT JOIN r ON l.id = r.id",
        LEAVES + "FULL JOIN r ON l.id = r.id",
        LEAVES + "JOIN r ON l.nested.score = r.info.geo.lon",
        LEAVES + "FULL JOIN r ON l.nested.score < r.info.geo.lat",
        LEAVES + ", r WHERE l.id = r.id AND l.nested.note <> r.info.note",
        LEAVES + "LEFT JOIN r ON l.id = r.id WHERE r.info.note IS NULL",
        LEAVES + "JOIN r ON l.id = r.id JOIN d ON d.v.m.a = l.id",
        LEAVES + "LEFT JOIN r ON l.id = r.id LEFT JOIN n ON n.r.a > l.nested.score",
        LEAVES + "JOIN r ON l.id = r.id WHERE l.nested.score IN (SELECT a FROM t)",
        LEAVES + "JOIN r ON l.id = r.id WHERE EXISTS (SELECT 1 FROM t WHERE t.a = l.id)",
        "SELECT l.nested.name, TICK() FROM l JOIN r ON l.id = r.id",
        "SELECT x.nested.name FROM (SELECT * FROM l JOIN d ON l.id = d.k) AS x WHERE x.v.m.a = 1",
        "SELECT r.info.city, COUNT(DISTINCT l.nested.name) FROM l JOIN r ON l.id = r.id"
            + " GROUP BY ROLLUP (r.info.city)"
      })
  void noStructEntersAJoinUnlessTheRulesAreOff(String sql) throws SQLException {
    assertEquals(List.of(), structsJoined(sql, ""));
    assertNotEquals(List.of(), structsJoined(sql, "disabledRules=NestedJoinTransposeRule"));
  }

  private static List<String> structsJoined(String sql, String properties) throws SQLException {
    List<RelRoot> plans = new ArrayList<>();
    try (Connection connection = Fixtures.whittle(properties);
        Hook.Closeable ignored =
            Hook.PLAN_BEFORE_IMPLEMENTATION.addThread((Consumer<RelRoot>) plans::add)) {
      connection.prepareStatement(sql).close();
    }
    return structsJoined(plans.get(0).rel);
  }

  private static List<String> structsJoined(RelNode rel) {
    List<String> structs = new ArrayList<>();
    for (RelNode input : rel.getInputs()) {
      if (rel instanceof Join) {
        input.getRowType().getFieldList().stream()
            .filter(field -> field.getType().isStruct())
            .forEach(field -> structs.add(field.getName()));
      }
      structs.addAll(structsJoined(input));
    }
    return structs;
  }
}
