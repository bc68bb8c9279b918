package dev.whittle.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Runs the manual's samples. A {@code text} block right after a command is what that prints. */
class ManualTest {
  private static final String CLASS_PATH = System.getProperty("java.class.path");
  private static final Pattern BLOCK =
      Pattern.compile("(?ms)^(`{3,})(\\w*)\n(.*?)^\\1\n(?:\n```(?:text|diff)\n(.*?)^```\n)?");
  private static final Pattern COMMAND =
      Pattern.compile("(?m)^(?:echo \"([^\"]*)\" \\|\\s+)?(?:\\./)?whittle ([^#>\n]+).*\n");

  @TempDir Path folder;

  @TestFactory
  Stream<DynamicTest> theCommandLine() throws IOException {
    return samples("docs/command-line.md").stream()
        .map(
            sample ->
                dynamicTest(sample.code().lines().findFirst().orElseThrow(), () -> run(sample)));
  }

  @Test
  void theDiffInTheReadmeIsReal() throws IOException {
    Sample query = first("sql", samples("README.md"));
    String out = Outcome.piping(query.code(), "explain").out();
    assertTrue(out.contains("\n\n" + query.output() + "\n"), out);
  }

  /** The kit's own tests follow the steps in between. */
  @Test
  void theRuleOfTheWalkThroughShowsItsSteps() throws Exception {
    List<Sample> samples = samples("docs/golden-tests.md");
    compile("LikeToEqualsRule", first("java", samples).code());
    Sample command = first("sh", samples);
    Matcher parts = COMMAND.matcher(command.code());
    assertTrue(parts.matches());
    assertEquals(
        new Outcome(0, command.output() + "\n", ""),
        java(parts.group(1), Main.class.getName() + " " + parts.group(2)));
  }

  @Test
  void aClassPathThatIsNotThereIsNamed() throws Exception {
    assertEquals(
        new Outcome(2, "", "whittle: --classpath: nowhere: no such file or folder\n"),
        java("", Main.class.getName() + " run --classpath nowhere -"));
  }

  @Test
  void generatedCodeSeesTheSchemasAndFunctionsOfTheClassPath() throws Exception {
    compile(
        "Shop",
        """
        public class Shop {
          public final Item[] items = {new Item()};

          public static class Item {
            public final String name = "tea";
          }

          public static String shout(String text) {
            return text + "!";
          }
        }
        """);
    Files.writeString(
        folder.resolve("model.yaml"),
        """
        version: 1.0
        defaultSchema: shop
        schemas:
        - name: shop
          type: custom
          factory: org.apache.calcite.adapter.java.ReflectiveSchema$Factory
          operand: {class: Shop}
        """);
    assertEquals(
        new Outcome(0, "s\n----\ntea!\n(1 row)\n\n", ""),
        java(
            "SELECT shout(name) AS s FROM items",
            Main.class.getName()
                + " run -cp target/classes --model model.yaml --function shout=Shop#shout -"));
  }

  private void run(Sample sample) throws IOException {
    switch (sample.language()) {
      case "sh" -> runCommands(sample);
      case "sql" -> assertEquals("", Outcome.piping(sample.code(), "run").err());
      case "java" ->
          compile(
              "Sample",
              """
              import dev.whittle.explain.*;
              import org.apache.calcite.rel.RelNode;
              class Sample { void run(RelNode before, RelNode after) { %s } }
              """
                  .formatted(sample.code()));
      default -> throw new AssertionError("nothing checks this block: " + sample);
    }
  }

  private static void runCommands(Sample sample) {
    assertEquals("", COMMAND.matcher(sample.code()).replaceAll(""), "not a whittle command");
    for (Matcher command = COMMAND.matcher(sample.code()); command.find(); ) {
      String[] args = command.group(2).replace("examples/", "../examples/").strip().split(" +");
      Outcome outcome = Outcome.withInput(String.valueOf(command.group(1)), args);
      if (sample.output() == null) {
        assertEquals(new Outcome(0, outcome.out(), ""), outcome);
        assertFalse(outcome.out().isEmpty());
      } else {
        assertEquals(sample.output().strip(), (outcome.out() + outcome.err()).strip());
      }
    }
  }

  private void compile(String name, String source) throws IOException {
    Path file = Files.writeString(folder.resolve(name + ".java"), source);
    String classes = Files.createDirectories(folder.resolve("target/classes")).toString();
    String processor = "org.immutables.processor.ProxyProcessor";
    String[] args = {"-cp", CLASS_PATH, "-processor", processor, "-d", classes, file.toString()};
    assertEquals(0, ToolProvider.getSystemJavaCompiler().run(null, null, null, args));
  }

  private Outcome java(String input, String args) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-cp", CLASS_PATH));
    command.addAll(List.of(args.split(" ")));
    Path err = folder.resolve("err.txt");
    Process process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectInput(Files.writeString(folder.resolve("in.txt"), input).toFile())
            .redirectError(err.toFile())
            .start();
    String out = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new Outcome(process.waitFor(), Outcome.unix(out), Outcome.unix(Files.readString(err)));
  }

  private static List<Sample> samples(String page) throws IOException {
    return BLOCK
        .matcher(Files.readString(Path.of("..", page)).replace("\r\n", "\n"))
        .results()
        .map(block -> new Sample(block.group(2), block.group(3), block.group(4)))
        .toList();
  }

  private static Sample first(String language, List<Sample> samples) {
    return samples.stream().filter(s -> s.language().equals(language)).findFirst().orElseThrow();
  }

  private record Sample(String language, String code, String output) {}
}
