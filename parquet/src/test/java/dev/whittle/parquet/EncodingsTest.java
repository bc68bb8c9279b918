package dev.whittle.parquet;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each encoding and page version that parquet-java writes, with and without what is optional. */
class EncodingsTest {
  private static final String FIELDS =
      """
      required int64 id; optional boolean flag; optional int32 small; optional float f; optional double d;
      optional binary text (STRING); optional fixed_len_byte_array(3) code;
      optional group s { required int64 n; optional group inner { optional int32 x; } }
      optional group list (LIST) { repeated group list { optional int32 element; } }""";

  @TempDir private Path folder;

  static Stream<Arguments> writers() {
    Map<String, UnaryOperator<ExampleParquetWriter.Builder>> options =
        Map.of(
            "dictionary", writer -> writer,
            "dictionary that overflows", writer -> writer.withDictionaryPageSize(200),
            "plain or delta", writer -> writer.withDictionaryEncoding(false),
            "byte stream split",
                writer -> writer.withDictionaryEncoding(false).withByteStreamSplitEncoding(true),
            "no statistics or checksums",
                writer -> writer.withStatisticsEnabled(false).withPageWriteChecksumEnabled(false));
    return Stream.of(ParquetProperties.WriterVersion.values())
        .flatMap(
            version ->
                options.entrySet().stream()
                    .map(
                        option ->
                            Arguments.of(version, Named.of(option.getKey(), option.getValue()))));
  }

  @ParameterizedTest
  @MethodSource("writers")
  void givesDuckDbsRows(
      ParquetProperties.WriterVersion version, UnaryOperator<ExampleParquetWriter.Builder> options)
      throws Exception {
    Path file = folder.resolve("t.parquet");
    ParquetTable table =
        Written.table(
            file,
            FIELDS,
            writer -> options.apply(writer.withWriterVersion(version).withPageRowCountLimit(300)),
            2_500,
            EncodingsTest::fill);
    for (String sql :
        List.of("SELECT * FROM t", "SELECT * FROM t WHERE id BETWEEN 1190 AND 1210")) {
      assertEquals(Engines.duckDb(file, sql), Engines.calcite(Engines.WHITTLE, table, sql));
    }
  }

  /** Some pages have no NULL, some have a few, and some have nothing else. */
  private static void fill(Group row, int i) {
    row.add("id", (long) i);
    if (i < 700 || (i > 1_000 && i < 2_000 && i % 7 > 0)) {
      row.append("flag", i % 3 == 0)
          .append("small", i % 90 - 45)
          .append("f", i / 8f)
          .append("d", -i / 3.0)
          .append("text", "żółw " + i % 400)
          .append("code", "%03d".formatted(i % 500));
      Group struct = row.addGroup("s").append("n", (long) i << 33);
      if (i % 5 > 0) {
        struct.addGroup("inner").append("x", i);
      }
      Group list = row.addGroup("list");
      IntStream.range(0, i % 3)
          .forEach(element -> list.addGroup("list").append("element", element));
    }
  }
}
