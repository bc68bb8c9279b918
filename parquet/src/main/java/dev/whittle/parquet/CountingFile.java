package dev.whittle.parquet;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.concurrent.atomic.LongAdder;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A local file that adds what is read to a total. It is open only from a read until {@link #close},
 * so no failure or forgotten enumerator further up can leave it open.
 */
final class CountingFile extends InputStream implements InputFile {
  private final Path path;
  private final LongAdder bytesRead;
  private final BasicFileAttributes atFirst;
  private @Nullable FileChannel channel;
  private long position;

  CountingFile(Path path, LongAdder bytesRead) throws IOException {
    this.path = path;
    this.bytesRead = bytesRead;
    this.atFirst = Files.readAttributes(path, BasicFileAttributes.class);
  }

  @Override
  public long getLength() {
    return atFirst.size();
  }

  @Override
  public SeekableInputStream newStream() {
    return new DelegatingSeekableInputStream(this) {
      @Override
      public long getPos() {
        return position;
      }

      @Override
      public void seek(long target) {
        position = target;
      }
    };
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    if (channel == null) {
      channel = FileChannel.open(path);
      if (channel.size() != atFirst.size()
          || !Files.getLastModifiedTime(path).equals(atFirst.lastModifiedTime())) {
        throw new ParquetFileException(path, "the file changed while it was read");
      }
    }
    int count = channel.read(ByteBuffer.wrap(bytes, offset, length), position);
    position += Math.max(count, 0);
    bytesRead.add(Math.max(count, 0));
    return count;
  }

  /** Closes the file until the next read. */
  @Override
  public void close() throws IOException {
    if (channel != null) {
      channel.close();
      channel = null;
    }
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
