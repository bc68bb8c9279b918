package dev.whittle.parquet;

import com.google.common.io.CountingInputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.LongAdder;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;

/** A local file whose streams, as they close, add what they have read to a total. */
record CountingFile(Path path, LongAdder bytesRead) implements InputFile {
  @Override
  public long getLength() throws IOException {
    return Files.size(path);
  }

  @Override
  public SeekableInputStream newStream() throws IOException {
    FileChannel channel = FileChannel.open(path);
    CountingInputStream bytes = new CountingInputStream(Channels.newInputStream(channel));
    return new DelegatingSeekableInputStream(bytes) {
      @Override
      public long getPos() throws IOException {
        return channel.position();
      }

      @Override
      public void seek(long position) throws IOException {
        channel.position(position);
      }

      @Override
      public void close() throws IOException {
        if (channel.isOpen()) {
          bytesRead.add(bytes.getCount());
        }
        super.close();
      }
    };
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
