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

/** Holds {@code explain --format json} to what the release wrote for the same script. */
class ReleasedJsonTest {
  @Test
  void everyKeyIsStillThereWithItsType() throws IOException {
    Path folder = Path.of("src/test/resources/released");
    JsonNode released = new ObjectMapper().readTree(folder.resolve("explain.json").toFile());
    JsonNode present =
        Outcome.json(Files.readString(folder.resolve("explain.sql")), "--steps", "--analyze");
    assertEquals(
        Set.of(), Sets.difference(keys("", released.get("statements")), keys("", present)));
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
