package dev.whittle.plantests;

import dev.whittle.explain.PlanDiff;
import dev.whittle.plantests.GoldenCase.Block;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What becomes of a diff block that is missing or out of date. */
enum UpdateMode {
  CHECK,
  UPDATE,
  /** An update was asked for on a build server, where nobody would review it. */
  REFUSED;

  private static final String PROPERTY = "goldens.update";

  static UpdateMode fromEnvironment() {
    return of(System.getProperty(PROPERTY), System.getenv("CI"));
  }

  static UpdateMode of(@Nullable String flag, @Nullable String ci) {
    if (flag == null || flag.equals("false")) {
      return CHECK;
    }
    return ci == null || ci.isEmpty() ? UPDATE : REFUSED;
  }

  void checkDiff(GoldenFile file, GoldenCase golden, PlanDiff diff) throws IOException {
    if (this == REFUSED) {
      throw golden.place().fail("-D" + PROPERTY + " is refused while the variable CI is set");
    }
    List<String> actual = diff.toString().lines().toList();
    Block block = golden.diff();
    List<String> expected =
        block == null ? List.of() : block.lines().stream().map(String::stripTrailing).toList();
    if (actual.equals(expected)) {
      return;
    }
    if (this == UPDATE) {
      file.update(golden, actual);
      return;
    }
    String found = "The rules give:\n" + diff + "To accept it, run: mvn test -D" + PROPERTY;
    if (block == null) {
      throw golden.place().fail("the case has no diff block.\n" + found);
    }
    int same = 0;
    while (same < Math.min(expected.size(), actual.size())
        && expected.get(same).equals(actual.get(same))) {
      same++;
    }
    throw new Place(block.place().file(), block.place().line() + 1 + same)
        .fail(
            "the diff is out of date from this line.\nThe file has:\n%s\n%s"
                .formatted(String.join("\n", expected), found));
  }
}
