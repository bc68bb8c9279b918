package example.engine;

import dev.whittle.plantests.Goldens;
import dev.whittle.rules.WhittleRules;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;

/** Golden tests of the converter rules, through the engine's own front end and interpreter. */
class ConvertersTest {
  @TestFactory
  Stream<DynamicNode> goldens() {
    Engine engine = new Engine(Shop.schema(), Engine.Way.NOT_AT_ALL, true, false);
    return Goldens.in(
            Path.of(System.getProperty("example.folder", "."), "src/test/resources/goldens"))
        .frontEnd(engine::convert)
        .convention(Physical.CONVENTION, List.of())
        .rules(OwnOperators.CONVERTERS)
        .rules(SharingOperators.CONVERTERS)
        .rules(WhittleRules.all())
        .executor(
            plan -> (plan instanceof Physical physical ? physical : engine.optimize(plan)).run())
        .calls(name -> (int) Shop.CALLS.get(), () -> Shop.CALLS.set(0))
        .tests();
  }
}
