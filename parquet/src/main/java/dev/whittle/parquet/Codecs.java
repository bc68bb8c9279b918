package dev.whittle.parquet;

import com.github.luben.zstd.Zstd;
import com.google.common.io.ByteStreams;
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
          CompressionCodecName.UNCOMPRESSED,
          (page, size) -> page,
          CompressionCodecName.SNAPPY,
          (page, size) -> Snappy.uncompress(page),
          CompressionCodecName.ZSTD,
          (page, size) -> Zstd.decompress(page, size),
          CompressionCodecName.LZ4_RAW,
          Codecs::lz4,
          CompressionCodecName.LZ4,
          Codecs::olderLz4,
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

  /**
   * Hadoop's writers put this codec's blocks in frames, and older ones of Arrow wrote one bare
   * block. Only the bytes tell which.
   */
  private static byte[] olderLz4(byte[] page, int size) {
    try {
      byte[] plain = new byte[size];
      ByteBuffer frames = ByteBuffer.wrap(page);
      for (int done = 0; done < size; ) {
        // A frame has its plain size, and then blocks, each after its own size.
        for (int end = done + frames.getInt(); done < end; ) {
          int length = frames.getInt();
          done +=
              new Lz4Decompressor()
                  .decompress(page, frames.position(), length, plain, done, size - done);
          frames.position(frames.position() + length);
        }
      }
      return frames.hasRemaining() ? lz4(page, size) : plain;
    } catch (RuntimeException notFramed) {
      return lz4(page, size);
    }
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
      byte[] stored = new byte[Math.toIntExact(page.size())];
      ByteStreams.readFully(page.toInputStream(), stored);
      // Writers store a page of nothing but NULLs as no bytes, which no codec accepts.
      byte[] plain = size == 0 ? new byte[0] : expand(stored, size);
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
