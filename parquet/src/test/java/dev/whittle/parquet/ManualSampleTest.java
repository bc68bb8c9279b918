package dev.whittle.parquet;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.schema.SchemaPlus;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the code of the page on Parquet. */
class ManualSampleTest {
  @Test
  void addsAFileToAConnection(@TempDir Path folder) throws Exception {
    Engines.write(folder.resolve("orders.parquet"), "SELECT {'city': 'Lima'} AS ship", "");

    Connection connection = DriverManager.getConnection("jdbc:whittle:lex=JAVA");
    SchemaPlus schema = connection.unwrap(CalciteConnection.class).getRootSchema();
    schema.add("orders", ParquetTable.open(folder.resolve("orders.parquet")));

    try (connection) {
      ResultSet result =
          connection.createStatement().executeQuery("SELECT o.ship.city FROM orders o");
      result.next();
      assertEquals("Lima", result.getString(1));
    }
  }
}
