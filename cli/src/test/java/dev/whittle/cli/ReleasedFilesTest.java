package dev.whittle.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Sets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the command to the files that a release wrote. */
class ReleasedFilesTest {
  @Test
  void everyKeyOfExplainsJsonIsStillThereWithItsType() throws IOException {
    Path folder = Path.of("src/test/resources/released");
    JsonNode released = new ObjectMapper().readTree(folder.resolve("explain.json").toFile());
    JsonNode present =
        Outcome.json(Files.readString(folder.resolve("explain.sql")), "--steps", "--analyze");
    assertEquals(
        Set.of(), Sets.difference(keys("", released.get("statements")), keys("", present)));
  }

  @Test
  void aStoredSnapshotIsTheSameAsTodays(@TempDir Path today) {
    Outcome.of("snapshot", "--stock", "src/test/resources/released/queries", today.toString());
    assertEquals(
        "2 same, 0 changed, 0 added, 0 removed, 1 failing",
        Outcome.of("diff", "src/test/resources/released/plans", today.toString())
            .out()
            .lines()
            .findFirst()
            .orElseThrow());
  }

  /** The inputs of a plan are plans, and how deep one is does not belong to the format. */
  private static Set<String> keys(String path, JsonNode node) {
    Set<String> keys = new TreeSet<>(Set.of(path + ": " + node.getNodeType()));
    if (node.isArray()) {
      node.forEach(item -> keys.addAll(keys(path.replaceFirst("\\.inputs$", ""), item)));
    }
    node.properties()
        .forEach(field -> keys.addAll(keys(path + "." + field.getKey(), field.getValue())));
    return keys;
  }
}
