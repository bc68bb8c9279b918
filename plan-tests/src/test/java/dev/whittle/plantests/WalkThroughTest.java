package dev.whittle.plantests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Follows the manual's walk-through, in a JVM of its own, as generated code must see the schema.
 */
class WalkThroughTest {
  private static final String CLASS_PATH = System.getProperty("java.class.path");

  @TempDir Path project;

  @Test
  void theDependencyIsThisModule() throws IOException {
    String pom = Files.readString(Path.of("pom.xml"));
    for (String element : List.of("groupId", "artifactId", "version")) {
      String line = blocks("xml").get(0).lines().filter(l -> l.contains(element)).toList().get(0);
      assertTrue(pom.contains(line.strip()), line);
    }
  }

  @Test
  void anUpdateWritesTheDiffsThatTheManualShows() throws Exception {
    String shown = blocks("markdown").get(0);
    Path golden = write(shown.replaceAll("(?s)\n```diff\n.*?```\n", ""));
    compile(blocks("java").get(0));
    assertEquals("3 passed", update());
    assertEquals(shown, Files.readString(golden));
  }

  @Test
  void theWrongRuleFailsForItsRows() throws Exception {
    write(blocks("markdown").get(0));
    compile(blocks("java").get(0).replace("Table.EQUALS", "Table.NOT_EQUALS"));
    String output = update();
    assertTrue(output.contains("LikeToEqualsRule.md:3: the rows changed"), output);
  }

  private Path write(String golden) throws IOException {
    Path folder = Files.createDirectories(project.resolve("src/test/resources/goldens"));
    return Files.writeString(folder.resolve("LikeToEqualsRule.md"), golden);
  }

  private void compile(String rule) throws IOException {
    String[] args = {
      "-cp",
      CLASS_PATH,
      "-processor",
      "org.immutables.processor.ProxyProcessor",
      "-d",
      project.toString(),
      Files.writeString(project.resolve("LikeToEqualsRule.java"), rule).toString(),
      Files.writeString(project.resolve("GoldensTest.java"), blocks("java").get(1)).toString()
    };
    assertEquals(0, ToolProvider.getSystemJavaCompiler().run(null, null, null, args));
  }

  private String update() throws IOException, InterruptedException {
    ProcessBuilder java =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-Dsun.misc.unsafe.memory.access=allow",
            "-Dgoldens.update",
            "-cp",
            CLASS_PATH + File.pathSeparator + project,
            Runner.class.getName());
    java.environment().remove("CI");
    Process process = java.directory(project.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    process.waitFor();
    return output;
  }

  private static List<String> blocks(String language) throws IOException {
    return Pattern.compile("(?ms)^(`{3,})" + language + "\n(.*?)^\\1$")
        .matcher(Files.readString(Path.of("../docs/golden-tests.md")).replace("\r\n", "\n"))
        .results()
        .map(block -> block.group(2))
        .toList();
  }

  /** Runs the walk-through's test factory, and stops at the first failure. */
  static final class Runner {
    private Runner() {}

    public static void main(String[] args) throws Throwable {
      Class<?> test = Class.forName("com.acme.GoldensTest");
      Object nodes = test.getMethod("goldens").invoke(test.getConstructor().newInstance());
      System.out.print(run((Stream<?>) nodes) + " passed");
    }

    private static int run(Stream<?> nodes) throws Throwable {
      int passed = 0;
      for (Object node : nodes.toList()) {
        if (node instanceof DynamicContainer file) {
          passed += run(file.getChildren());
        } else {
          ((DynamicTest) node).getExecutable().execute();
          passed++;
        }
      }
      return passed;
    }
  }
}
