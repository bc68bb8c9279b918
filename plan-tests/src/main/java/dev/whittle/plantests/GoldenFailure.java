package dev.whittle.plantests;

import org.jspecify.annotations.Nullable;

/** A failed check or a malformed file. The message starts with the file and the line. */
final class GoldenFailure extends AssertionError {
  private static final long serialVersionUID = 1L;

  GoldenFailure(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
