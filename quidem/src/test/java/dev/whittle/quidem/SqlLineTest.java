package dev.whittle.quidem;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlline.SqlLine;

/** Tests the driver under a real client, which finds it by its URL and reads its metadata. */
class SqlLineTest {
  private static final String MODEL =
      """
      {version: '1.0', defaultSchema: 'S', schemas: [{name: 'S', tables: [
        {name: 'TICKS', type: 'view', sql: 'SELECT * FROM (VALUES (1, 5), (2, 3), (3, 4)) v(i, price)'}]}]}
      """;

  private static final String SCRIPT =
      """
      !tables
      !columns TICKS
      SELECT * FROM ticks MATCH_RECOGNIZE (ORDER BY i MEASURES MIN(price) AS bottom
        PATTERN (S D+ U+) DEFINE D AS price < PREV(price), U AS price > PREV(price));
      EXPLAIN PLAN FOR SELECT COUNT(DISTINCT i), COUNT(DISTINCT price) FROM ticks;
      """;

  @Test
  void listsTablesAndRunsQueries(@TempDir Path folder) throws IOException {
    Path model = Files.writeString(folder.resolve("model.json"), MODEL);
    Path script = Files.writeString(folder.resolve("script.sql"), SCRIPT);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    SqlLine client = new SqlLine();
    client.setOutputStream(bytes);
    client.setErrorStream(bytes);
    String[] arguments = {
      "-u",
      "jdbc:whittle:model=" + model,
      "-n",
      "",
      "-p",
      "",
      "--outputFormat=csv",
      "--run=" + script
    };

    SqlLine.Status status = client.begin(arguments, InputStream.nullInputStream(), false);

    String output = bytes.toString(UTF_8);
    assertEquals(SqlLine.Status.OK, status, output);
    assertTrue(output.contains("'S','TICKS','VIEW'"), output);
    assertTrue(output.contains("'S','TICKS','PRICE'"), output);
    assertTrue(output.lines().anyMatch("'3'"::equals), output);
    assertTrue(output.contains("CompiledExpand"), output);
  }
}
