package dev.whittle.quidem;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.fixture.Fixtures;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.WhittlePlanners;
import dev.whittle.rules.WhittlePrograms;
import dev.whittle.rules.WhittleSqlConverter;
import dev.whittle.rules.walk.Plans;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.apache.calcite.rel.type.RelDataTypeSystemImpl;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlDialect;
import org.apache.calcite.sql.dialect.DuckDBSqlDialect;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.tools.Frameworks;
import org.apache.calcite.tools.RelRunners;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that a fused measure is the one that an engine gives whose types are not Calcite's. */
class OtherTypesTest {
  private static final String OF_GROUPS =
      "WITH w AS (SELECT a, MAX(a) AS m FROM t GROUP BY a) SELECT v FROM w, (SELECT AVG(m) AS v FROM w)";
  private static final String OF_ROWS =
      "SELECT v FROM (SELECT c, MAX(a) AS m FROM t GROUP BY c), (SELECT AVG(a) AS v FROM t)";

  @ParameterizedTest
  @ValueSource(
      strings = {
        OF_GROUPS,
        OF_ROWS,
        "SELECT v FROM (SELECT b, AVG(a) AS v FROM t WHERE a < 5 OR a = 13 GROUP BY b) AS x JOIN (SELECT b, MAX(a) AS m FROM t WHERE a = 9 GROUP BY b) AS y ON x.b = y.b",
        "WITH w AS (SELECT a, c, MAX(a) AS m FROM t GROUP BY a, c) SELECT v FROM w JOIN (SELECT c, AVG(m) AS v FROM w GROUP BY c) AS y ON w.c = y.c WHERE a = 1",
        "SELECT v FROM (SELECT c, MAX(a) AS m FROM t GROUP BY c), (SELECT SUM(a + 2000000000) AS v FROM t)"
      })
  void isTheSameInDuckDb(String sql) throws Exception {
    SqlDialect dialect = DuckDBSqlDialect.DEFAULT;
    RelNode plan = optimized(sql, RelDataTypeSystem.DEFAULT);
    String text =
        new WhittleSqlConverter(dialect, ReusePolicy.DEFAULT)
            .visitRoot(plan)
            .asStatement()
            .toSqlString(dialect)
            .getSql();
    assertEquals(1, Plans.scans(plan).size());
    try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duckDb.createStatement()) {
      statement.execute(
          "CREATE TABLE t AS SELECT a, a % 2 AS b, a % 5 AS c FROM range(1, 101) AS r(a)");
      assertEquals(first(statement.executeQuery(sql)), first(statement.executeQuery(text)), text);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {OF_GROUPS, OF_ROWS})
  void keepsItsFractionWhereAvgIsDouble(String sql) throws Exception {
    RelNode plan = optimized(sql, new DoubleAverages());
    assertEquals(1, Plans.scans(plan).size());
    assertEquals(50.5, first(RelRunners.run(plan).executeQuery()));
  }

  @Test
  void staysApartWhereAvgHasMoreDigitsThanDivision() throws Exception {
    assertEquals(2, Plans.scans(optimized(OF_GROUPS, new DecimalAverages())).size());
  }

  @Test
  void castThatRoundsQuotientStaysInSql() throws Exception {
    Project plain = (Project) optimized("SELECT a / 3.0 FROM t", RelDataTypeSystem.DEFAULT);
    RexBuilder rex = plain.getCluster().getRexBuilder();
    RexNode quotient = plain.getProjects().get(0);
    RexNode cast =
        rex.makeCall(
            rex.getTypeFactory().createTypeWithNullability(quotient.getType(), true),
            SqlStdOperatorTable.CAST,
            List.of(quotient));
    RelNode plan =
        LogicalProject.create(plain.getInput(), List.of(), List.of(cast), List.of("Q"), Set.of());
    String text =
        new WhittleSqlConverter(DuckDBSqlDialect.DEFAULT, ReusePolicy.DEFAULT)
            .visitRoot(plan)
            .asStatement()
            .toString();
    assertTrue(text.startsWith("SELECT CAST(`A` / 3.0 AS DECIMAL"), text);
  }

  /** Calcite makes a type system anew, by its class's name. */
  public static final class DoubleAverages extends RelDataTypeSystemImpl {
    @Override
    public RelDataType deriveAvgAggType(RelDataTypeFactory types, RelDataType argument) {
      return types.createSqlType(SqlTypeName.DOUBLE);
    }
  }

  /** Has an AVG of six decimals. */
  public static final class DecimalAverages extends RelDataTypeSystemImpl {
    @Override
    public RelDataType deriveAvgAggType(RelDataTypeFactory types, RelDataType argument) {
      return types.createSqlType(SqlTypeName.DECIMAL, 19, 6);
    }
  }

  private static RelNode optimized(String sql, RelDataTypeSystem types) throws Exception {
    return WhittlePrograms.optimize(
        WhittlePlanners.convert(
                Frameworks.newConfigBuilder()
                    .defaultSchema(Fixtures.addTo(Frameworks.createRootSchema(false)))
                    .typeSystem(types)
                    .build(),
                sql)
            .project());
  }

  private static double first(ResultSet rows) throws SQLException {
    try (rows) {
      rows.next();
      return rows.getDouble(1);
    }
  }
}
