package dev.whittle.quidem;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.whittle.fixture.Fixtures;
import dev.whittle.plantests.Goldens;
import dev.whittle.rules.decision.Decisions;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.apache.calcite.plan.RelOptRule;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Compiles the rule of CONTRIBUTING.md into a copy of the catalogue, and runs its golden file. */
class ContributingTest {
  private static final Path CATALOGUE =
      Path.of("../rules/src/main/java/dev/whittle/rules/WhittleRules.java");

  @TempDir Path folder;

  @TestFactory
  Stream<DynamicNode> theFirstRulePassesItsGolden() throws Exception {
    List<String> java = blocks("```", "java");
    String catalogue = Files.readString(CATALOGUE).replace("WhittleRules", "TrialRules");
    // A reader who follows the page has added the entry already.
    if (!catalogue.contains("LENGTH_TEST")) {
      catalogue =
          catalogue
              .replaceFirst("(?m)^import ", "import dev.whittle.rules.defer.LengthTestRule; $0")
              .replace("private TrialRules()", java.get(1) + "private TrialRules()");
    }
    compile(write("LengthTestRule.java", java.get(0)), write("TrialRules.java", catalogue));
    write("LengthTestRule.md", blocks("````", "markdown").get(0));

    // It stays open, as the tests that this method returns load further classes.
    ClassLoader loader =
        new URLClassLoader(new URL[] {folder.toUri().toURL()}, getClass().getClassLoader());
    Object rule =
        loader.loadClass("dev.whittle.rules.TrialRules").getField("LENGTH_TEST").get(null);
    return Goldens.in(folder)
        .connection(() -> Fixtures.stock(""))
        .rules((RelOptRule) rule)
        .trace(
            log ->
                Decisions.listen(
                    decision -> {
                      if (!decision.fired()) {
                        log.declined(decision.rule(), decision.words());
                      }
                    }))
        .demandCoverage()
        .tests();
  }

  private static List<String> blocks(String fence, String language) throws IOException {
    return Pattern.compile("(?ms)^" + fence + language + "\n(.*?)^" + fence + "$")
        .matcher(Files.readString(Path.of("../CONTRIBUTING.md")))
        .results()
        .map(block -> block.group(1))
        .toList();
  }

  private String write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text).toString();
  }

  private void compile(String rule, String catalogue) {
    String classPath = System.getProperty("java.class.path");
    String[] args = {"-cp", classPath, "-proc:none", "-d", folder.toString(), rule, catalogue};
    assertEquals(0, ToolProvider.getSystemJavaCompiler().run(null, null, null, args));
  }
}
