package dev.whittle.rules.nested;

import static org.apache.calcite.sql.type.SqlTypeName.BIGINT;
import static org.apache.calcite.sql.type.SqlTypeName.INTEGER;
import static org.apache.calcite.sql.type.SqlTypeName.VARCHAR;

import dev.whittle.rules.WhittleRules;
import dev.whittle.rules.program.WhittleRule;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.calcite.DataContext;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelProtoDataType;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.tools.FrameworkConfig;
import org.apache.calcite.tools.Frameworks;
import org.apache.calcite.tools.Planner;

/**
 * Tables with structs, and stock Calcite to plan and run SQL on them.
 *
 * <pre>
 * L(ID, NESTED)   NESTED is a nullable ROW(NAME, SCORE, NOTE)
 * W(ID, NESTED)   the same, but SCORE is a BIGINT
 * R(ID, INFO)     INFO is a nullable ROW(CITY, GEO ROW(LAT, LON))
 * D(V, K)         V is ROW(ID, M ROW(A, B)), nothing nullable
 * </pre>
 */
final class StructTables {
  static final List<WhittleRule> RULES =
      WhittleRules.catalogue().stream()
          .filter(rule -> rule instanceof NestedTransposeRule || rule instanceof RowFoldRule)
          .toList();

  private StructTables() {}

  /** What a query gave: its column types, its rows in order, and the plan that ran. */
  record Run(List<String> columns, List<String> rows, RelNode plan) {}

  static FrameworkConfig config() {
    return Frameworks.newConfigBuilder()
        .defaultSchema(addTo(Frameworks.createRootSchema(true)))
        .build();
  }

  /** Returns the plan as the JDBC driver converts it, with its structs whole. */
  static RelNode converted(String sql) throws SQLException {
    List<RelNode> plans = new ArrayList<>();
    try (Connection connection = connect();
        Hook.Closeable ignored = Hook.CONVERTED.addThread((Consumer<RelNode>) plans::add)) {
      connection.prepareStatement("EXPLAIN PLAN WITHOUT IMPLEMENTATION FOR " + sql).close();
    }
    return plans.get(0);
  }

  /** Returns the plan from {@link Planner#rel}, which flattens structs. */
  static RelNode flattened(String sql) throws Exception {
    Planner planner = Frameworks.getPlanner(config());
    return planner.rel(planner.validate(planner.parse(sql))).project();
  }

  static Run run(String sql) throws SQLException {
    List<RelRoot> plans = new ArrayList<>();
    try (Connection connection = connect();
        Hook.Closeable ignored =
            Hook.PLAN_BEFORE_IMPLEMENTATION.addThread((Consumer<RelRoot>) plans::add);
        ResultSet result = connection.createStatement().executeQuery(sql)) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        List<String> values = new ArrayList<>();
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          values.add(result.getString(column));
        }
        rows.add(String.join(", ", values));
      }
      RelNode plan = plans.get(0).rel;
      List<String> columns =
          plan.getRowType().getFieldList().stream()
              .map(field -> field.getType().getFullTypeString())
              .toList();
      return new Run(columns, rows, plan);
    }
  }

  private static Connection connect() throws SQLException {
    Connection connection = DriverManager.getConnection("jdbc:calcite:");
    addTo(connection.unwrap(CalciteConnection.class).getRootSchema());
    return connection;
  }

  private static SchemaPlus addTo(SchemaPlus schema) {
    schema.add(
        "L",
        new Rows(
            types -> keyed(types, "NESTED", nested(types, INTEGER)),
            row(1, row("ant", 70, "x")),
            row(2, row("bee", null, "y")),
            row(3, null)));
    schema.add(
        "W",
        new Rows(
            types -> keyed(types, "NESTED", nested(types, BIGINT)), row(1, row("w", 5L, "z"))));
    schema.add(
        "R",
        new Rows(
            types -> keyed(types, "INFO", info(types)),
            row(1, row("Oslo", row(60, 11))),
            row(3, row("Lima", null)),
            row(7, null)));
    schema.add(
        "D",
        new Rows(
            types ->
                types
                    .builder()
                    .add("V", keyed(types, "M", pair(types, "A", "B")))
                    .add("K", INTEGER)
                    .build(),
            row(row(900, row(1, 2)), 1),
            row(row(800, row(3, 4)), 2)));
    return schema;
  }

  private static RelDataType nested(RelDataTypeFactory types, SqlTypeName score) {
    return types.createTypeWithNullability(
        types.builder().add("NAME", VARCHAR).add("SCORE", score).add("NOTE", VARCHAR).build(),
        true);
  }

  private static RelDataType info(RelDataTypeFactory types) {
    return types.createTypeWithNullability(
        types.builder().add("CITY", VARCHAR).add("GEO", pair(types, "LAT", "LON")).build(), true);
  }

  private static RelDataType pair(RelDataTypeFactory types, String first, String second) {
    return types.builder().add(first, INTEGER).add(second, INTEGER).build();
  }

  private static RelDataType keyed(RelDataTypeFactory types, String name, RelDataType type) {
    return types.builder().add("ID", INTEGER).add(name, type).build();
  }

  private static Object[] row(Object... values) {
    return values;
  }

  /** A table over fixed rows. */
  private static final class Rows extends AbstractTable implements ScannableTable {
    private final RelProtoDataType rowType;
    private final Object[][] rows;

    Rows(RelProtoDataType rowType, Object[]... rows) {
      this.rowType = rowType;
      this.rows = rows;
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return rowType.apply(types);
    }

    @Override
    public Enumerable<Object[]> scan(DataContext root) {
      return Linq4j.asEnumerable(rows);
    }
  }
}
