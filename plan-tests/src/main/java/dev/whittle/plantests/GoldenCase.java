package dev.whittle.plantests;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One {@code ##} section of a golden file.
 *
 * @param place the heading
 * @param sql the query, unless a {@code plan:} bullet names the plan
 * @param diff the expected diff, unless it is not written yet
 * @param lastLine the last line of the query and the bullets, after which a new diff goes
 */
record GoldenCase(
    String title,
    Place place,
    @Nullable Block sql,
    Bullets bullets,
    @Nullable Block diff,
    int lastLine) {

  /**
   * A fenced block.
   *
   * @param place the opening fence
   * @param lines what stands between the fences
   */
  record Block(Place place, List<String> lines) {}
}
