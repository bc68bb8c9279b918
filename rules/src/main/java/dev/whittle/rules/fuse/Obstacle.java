package dev.whittle.rules.fuse;

/** Says why some plans stay apart. */
final class Obstacle extends RuntimeException {
  private static final long serialVersionUID = 1L;

  Obstacle(String reason) {
    super(reason, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
  }

  static void unless(boolean holds, String reason) {
    if (!holds) {
      throw new Obstacle(reason);
    }
  }
}
