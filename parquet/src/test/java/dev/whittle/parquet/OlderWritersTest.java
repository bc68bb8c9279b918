package dev.whittle.parquet;

import static dev.whittle.parquet.Engines.WHITTLE;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The forms that Hive, Avro, Thrift and Protocol Buffers write, and DuckDB does not. */
class OlderWritersTest {
  @TempDir private Path folder;

  @Test
  void listsOfOneAndTwoLevels() throws Exception {
    ParquetTable table =
        write(
            """
            repeated group bare { required int32 a; required int32 b; }
            required group ints (LIST) { repeated int32 array; }
            optional group avro (LIST) { repeated group array { required int32 a; } }
            optional group thrift (LIST) { repeated group thrift_tuple { required int32 a; } }
            optional group hive (MAP) { repeated group map (MAP_KEY_VALUE) {
              required binary key (UTF8); optional int32 value; } }""",
            row -> {
              row.addGroup("bare").append("a", 1).append("b", 2);
              row.addGroup("bare").append("a", 3).append("b", 4);
              row.addGroup("ints").append("array", 5).append("array", 6);
              row.addGroup("avro").addGroup("array").append("a", 7);
              row.addGroup("thrift").addGroup("thrift_tuple").append("a", 8);
              row.addGroup("hive").addGroup("map").append("key", "k").append("value", 9);
            },
            row -> row.addGroup("ints"));
    assertEquals(
        List.of("[0, null, 0, null, null, null, null]", "[2, 4, 2, 6, 7, 8, 9]"),
        Engines.calcite(
            WHITTLE,
            table,
            "SELECT CARDINALITY(bare), bare[2].b, CARDINALITY(ints), ints[2], avro[1].a,"
                + " thrift[1].a, hive['k'] FROM t"));
  }

  @Test
  void timestampOf96Bits() throws Exception {
    ParquetTable table =
        write(
            "required int96 ts;",
            row -> row.add("ts", new NanoTime(2_451_545, 43_200_250_000_000L)));
    assertEquals(
        List.of("[2000-01-01 12:00:00.25]"), Engines.calcite(WHITTLE, table, "SELECT ts FROM t"));
  }

  @SafeVarargs
  private ParquetTable write(String fields, Consumer<Group>... rows) throws IOException {
    MessageType schema = MessageTypeParser.parseMessageType("message m {" + fields + "}");
    Path file = folder.resolve("old.parquet");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withConf(new PlainParquetConfiguration())
            .withType(schema)
            .build()) {
      for (Consumer<Group> fill : rows) {
        Group row = new SimpleGroup(schema);
        fill.accept(row);
        writer.write(row);
      }
    }
    return ParquetTable.open(file);
  }
}
