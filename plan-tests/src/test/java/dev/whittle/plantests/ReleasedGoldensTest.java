package dev.whittle.plantests;

import dev.whittle.fixture.Fixtures;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.calcite.rel.rules.CoreRules;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;

/** Runs golden files as the release wrote them. They are never updated. */
class ReleasedGoldensTest {
  @TestFactory
  Stream<DynamicNode> goldens() {
    return Goldens.in(Path.of("src/test/resources/released"))
        .mode(UpdateMode.CHECK)
        .connection(() -> Fixtures.stock(""))
        .runner(() -> Fixtures.whittle(""))
        .rules(CoreRules.FILTER_INTO_JOIN)
        .tests();
  }
}
