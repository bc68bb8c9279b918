package dev.whittle.parquet;

import static dev.whittle.parquet.Engines.WHITTLE;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.airlift.compress.lz4.Lz4Compressor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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

  @Test
  void mapWithoutValues() throws Exception {
    ParquetTable table =
        write(
            "optional group m (MAP) { repeated group key_value { required int32 key; } }",
            row -> row.addGroup("m").addGroup("key_value").append("key", 7));
    assertEquals(List.of("[[7=null]]"), Engines.calcite(WHITTLE, table, "SELECT m FROM t"));
  }

  @Test
  void halfPrecision() throws Exception {
    ParquetTable table =
        Written.table(
            folder.resolve("half.parquet"),
            "required fixed_len_byte_array(2) h (FLOAT16);",
            options -> options,
            1 << 16,
            (row, bits) ->
                row.add(
                    "h",
                    Binary.fromConstantByteArray(new byte[] {(byte) bits, (byte) (bits >> 8)})));
    assertEquals(
        Engines.duckDb(folder.resolve("half.parquet"), "SELECT h FROM t"),
        Engines.calcite(WHITTLE, table, "SELECT h FROM t"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"GEOMETRY", "GEOGRAPHY"})
  void shapesAreTheirBytes(String type) throws Exception {
    String point = "0101000000000000000000f03f0000000000000040";
    ParquetTable table =
        write(
            "required binary g (" + type + ");",
            row -> row.add("g", Binary.fromConstantByteArray(HexFormat.of().parseHex(point))));
    assertEquals(List.of("[" + point + "]"), Engines.calcite(WHITTLE, table, "SELECT g FROM t"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void olderLz4(boolean isFramed) throws Exception {
    ParquetTable table =
        Written.table(
            folder.resolve("lz4.parquet"),
            "required int32 n;",
            options ->
                options
                    .withCompressionCodec(CompressionCodecName.LZ4)
                    .withCodecFactory(new OlderLz4(isFramed)),
            5_000,
            (row, i) -> row.add("n", i / 3));
    assertEquals(List.of("[4164167]"), Engines.calcite(WHITTLE, table, "SELECT SUM(n) FROM t"));
  }

  /** Compresses as Hadoop does, with two sizes before the block, or as early Arrow did, without. */
  private record OlderLz4(boolean isFramed)
      implements CompressionCodecFactory, CompressionCodecFactory.BytesInputCompressor {
    @Override
    public BytesInput compress(BytesInput page) throws IOException {
      byte[] plain = page.toInputStream().readAllBytes();
      Lz4Compressor lz4 = new Lz4Compressor();
      byte[] block = new byte[lz4.maxCompressedLength(plain.length)];
      int length = lz4.compress(plain, 0, plain.length, block, 0, block.length);
      byte[] sizes =
          isFramed
              ? ByteBuffer.allocate(8).putInt(plain.length).putInt(length).array()
              : new byte[0];
      return BytesInput.concat(BytesInput.from(sizes), BytesInput.from(block, 0, length));
    }

    @Override
    public CompressionCodecName getCodecName() {
      return CompressionCodecName.LZ4;
    }

    @Override
    public BytesInputCompressor getCompressor(CompressionCodecName name) {
      return this;
    }

    @Override
    public BytesInputDecompressor getDecompressor(CompressionCodecName name) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void release() {}
  }

  @SafeVarargs
  private ParquetTable write(String fields, Consumer<Group>... rows) throws IOException {
    return Written.table(
        folder.resolve("old.parquet"),
        fields,
        options -> options,
        rows.length,
        (row, i) -> rows[i].accept(row));
  }
}
