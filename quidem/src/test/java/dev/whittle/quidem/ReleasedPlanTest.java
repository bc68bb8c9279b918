package dev.whittle.quidem;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.Queries;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.externalize.RelJsonReader;
import org.apache.calcite.rel.externalize.RelJsonWriter;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.tools.Frameworks;
import org.apache.calcite.tools.RelBuilder;
import org.junit.jupiter.api.Test;

/** Reads and runs a plan that the release wrote with {@link RelJsonWriter}. */
class ReleasedPlanTest {
  @Test
  void expandAndMarkedCalcAreReadWhole() throws Exception {
    String json = Files.readString(Path.of("src/test/resources/released/plan.json"));
    try (Connection connection = Fixtures.whittle("")) {
      SchemaPlus schema = connection.unwrap(CalciteConnection.class).getRootSchema();
      RelBuilder builder =
          RelBuilder.create(Frameworks.newConfigBuilder().defaultSchema(schema).build());
      RelNode plan =
          new RelJsonReader(builder.getCluster(), builder.getRelOptSchema(), schema).read(json);
      String text = RelOptUtil.toString(plan);
      assertTrue(
          text.contains("LogicalExpand(") && text.contains("gates=") && text.contains("eager="),
          text);
      assertEquals(
          List.of("true, 2, 0", "true, 3, 1", "true, 3, 1"), Queries.rows(connection, plan));
    }
  }
}
