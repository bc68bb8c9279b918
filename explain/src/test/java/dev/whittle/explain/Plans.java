package dev.whittle.explain;

import static org.apache.calcite.sql.type.SqlTypeName.INTEGER;
import static org.apache.calcite.sql.type.SqlTypeName.VARCHAR;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.schema.impl.AbstractTable;

/** Makes plans over {@code t(a, b, s ROW(city, zip))}. */
final class Plans {
  private Plans() {}

  static RelNode of(String sql, RelOptRule... rules) throws SQLException {
    List<RelNode> plans = new ArrayList<>();
    try (Connection connection = DriverManager.getConnection("jdbc:calcite:lex=JAVA");
        Hook.Closeable hook = Hook.CONVERTED.addThread((Consumer<RelNode>) plans::add)) {
      connection.unwrap(CalciteConnection.class).getRootSchema().add("t", new NestedTable());
      connection.prepareStatement("EXPLAIN PLAN WITHOUT IMPLEMENTATION FOR " + sql).close();
    }
    HepPlanner planner =
        new HepPlanner(HepProgram.builder().addRuleCollection(List.of(rules)).build());
    planner.setRoot(plans.get(0));
    return planner.findBestExp();
  }

  private static final class NestedTable extends AbstractTable {
    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      RelDataType address = types.builder().add("city", VARCHAR).add("zip", INTEGER).build();
      return types
          .builder()
          .add("a", INTEGER)
          .add("b", INTEGER)
          .nullable(true)
          .add("s", address)
          .build();
    }
  }
}
