package dev.whittle.parquet;

import com.github.luben.zstd.Zstd;
import io.airlift.compress.lz4.Lz4Decompressor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.brotli.dec.BrotliInputStream;
import org.xerial.snappy.Snappy;

/** Decompresses pages. Parquet's own factory would start Hadoop, and need its many dependencies. */
final class Codecs implements CompressionCodecFactory {
  private static final Map<CompressionCodecName, Codec> CODECS =
      Map.of(
          CompressionCodecName.UNCOMPRESSED, (page, size) -> page,
          CompressionCodecName.SNAPPY, (page, size) -> Snappy.uncompress(page),
          CompressionCodecName.ZSTD, (page, size) -> Zstd.decompress(page, size),
          CompressionCodecName.LZ4_RAW, Codecs::lz4,
          CompressionCodecName.GZIP,
              (page, size) -> drain(new GZIPInputStream(new ByteArrayInputStream(page))),
          CompressionCodecName.BROTLI,
              (page, size) -> drain(new BrotliInputStream(new ByteArrayInputStream(page))));

  static boolean supports(CompressionCodecName name) {
    return CODECS.containsKey(name);
  }

  private static byte[] lz4(byte[] page, int size) {
    byte[] plain = new byte[size];
    int length = new Lz4Decompressor().decompress(page, 0, page.length, plain, 0, size);
    return length == size ? plain : Arrays.copyOf(plain, length);
  }

  private static byte[] drain(InputStream stream) throws IOException {
    try (stream) {
      return stream.readAllBytes();
    }
  }

  @Override
  public BytesInputDecompressor getDecompressor(CompressionCodecName name) {
    return Objects.requireNonNull(CODECS.get(name));
  }

  @Override
  public BytesInputCompressor getCompressor(CompressionCodecName name) {
    throw new UnsupportedOperationException("files are only read");
  }

  @Override
  public void release() {}

  private interface Codec extends BytesInputDecompressor {
    byte[] expand(byte[] page, int size) throws IOException;

    @Override
    default BytesInput decompress(BytesInput page, int size) throws IOException {
      // Writers store a page of nothing but NULLs as no bytes, which no codec accepts.
      byte[] plain = size == 0 ? new byte[0] : expand(page.toInputStream().readAllBytes(), size);
      if (plain.length != size) {
        throw new IOException("a page has " + plain.length + " bytes instead of " + size);
      }
      return BytesInput.from(plain);
    }

    @Override
    default void decompress(ByteBuffer page, int pageSize, ByteBuffer plain, int size) {
      throw new UnsupportedOperationException("pages are read on the heap");
    }

    @Override
    default void release() {}
  }
}
