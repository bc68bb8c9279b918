package dev.whittle.plantests;

import java.net.URI;
import java.nio.file.Path;

/** A line of a golden file, counted from 1. */
record Place(Path file, int line) {
  GoldenFailure fail(String message) {
    return new GoldenFailure(this + ": " + message, null);
  }

  GoldenFailure fail(String message, Throwable error) {
    Throwable root = error;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    return new GoldenFailure(this + ": " + message + ": " + root, error);
  }

  /** Returns the form from which JUnit lets an IDE jump to the line. */
  URI toUri() {
    return URI.create(file.toUri() + "?line=" + line);
  }

  @Override
  public String toString() {
    return file + ":" + line;
  }
}
