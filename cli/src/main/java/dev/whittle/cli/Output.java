package dev.whittle.cli;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/**
 * Standard output, on which a failed write ends the command. A {@link java.io.PrintWriter} would
 * only note the failure, and the query would run on.
 */
final class Output extends FilterOutputStream {
  /** A write has failed. */
  static final class Failure extends UncheckedIOException {
    private static final long serialVersionUID = 1L;

    private Failure(IOException cause) {
      super("cannot write the output: " + cause.getMessage(), cause);
    }

    /** Returns whether the reader has all that it wants, as {@code head} does. */
    boolean isClosedPipe() {
      return String.valueOf(getMessage()).endsWith("Broken pipe");
    }
  }

  Output(OutputStream out) {
    super(out);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    try {
      out.write(bytes, offset, length);
    } catch (IOException e) {
      throw new Failure(e);
    }
  }
}
