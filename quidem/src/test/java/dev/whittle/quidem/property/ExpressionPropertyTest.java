package dev.whittle.quidem.property;

import static org.apache.calcite.sql.type.SqlTypeName.INTEGER;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.MemoryTable;
import dev.whittle.fixture.Queries;
import dev.whittle.quidem.Traced;
import dev.whittle.quidem.property.RandomExpressions.Term;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.ScalarFunctionImpl;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs random expressions through the driver and through a tree-walker. The table holds only the
 * rows on which the walker throws nothing, so any error is a new one.
 */
class ExpressionPropertyTest {
  private static final Integer[] VALUES = {null, 0, 1, 2};

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("seeds", 150));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void makesNoCallThatTheWalkerSkipsAndNoneTwice(long seed) throws SQLException {
    RandomExpressions random = new RandomExpressions(new Random(seed));
    Term<Boolean> where = random.condition(2);
    List<Term<?>> columns = List.of(random.number(3), random.condition(2), random.number(2));

    List<Object[]> table = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    Set<String> allowed = new HashSet<>();
    for (int id = 0; id < 64; id++) {
      Integer[] row = {id, VALUES[id % 4], VALUES[id / 4 % 4], VALUES[id / 16]};
      try {
        if (Boolean.TRUE.equals(where.on(row))) {
          expected.add(
              columns.stream()
                  .map(c -> String.valueOf(c.on(row)))
                  .collect(Collectors.joining(", ")));
        }
        table.add(row);
        allowed.addAll(Traced.take());
      } catch (ArithmeticException e) {
        Traced.take();
      }
    }

    String sql =
        "SELECT %s FROM v WHERE %s"
            .formatted(
                columns.stream().map(Term::sql).collect(Collectors.joining(", ")), where.sql());
    try (Connection connection = connect(table)) {
      assertEquals(expected, assertDoesNotThrow(() -> Queries.rows(connection, sql), sql), sql);
    }
    Multiset<String> calls = Traced.take();
    assertEquals(Set.of(), Sets.difference(calls.elementSet(), allowed), sql);
    assertEquals(calls.elementSet().size(), calls.size(), sql);
  }

  private static Connection connect(List<Object[]> rows) throws SQLException {
    Connection connection = Fixtures.whittle("");
    SchemaPlus schema = connection.unwrap(CalciteConnection.class).getRootSchema();
    schema.add("SEEN", ScalarFunctionImpl.create(Traced.class, "seen"));
    schema.add("RISKY", ScalarFunctionImpl.create(Traced.class, "risky"));
    schema.add(
        "V",
        new MemoryTable(
            types -> {
              var builder = types.builder().add("ID", INTEGER);
              List.of("X", "Y", "Z").forEach(name -> builder.add(name, INTEGER).nullable(true));
              return builder.build();
            },
            rows));
    return connection;
  }
}
