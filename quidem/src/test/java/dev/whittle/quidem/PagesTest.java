package dev.whittle.quidem;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.ObjectArrays;
import java.io.File;
import java.io.FileFilter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests that the manual's Java is code that the build compiles, and that its links lead on. */
class PagesTest {
  private static final Path ROOT = Path.of("..");
  private static final Pattern JAVA = Pattern.compile("(?ms)^```java\n(.*?)^```");
  private static final Pattern LINK = Pattern.compile("]\\((?!https:)([^)]+)\\)");

  private static final StringBuilder SOURCES = new StringBuilder();

  @BeforeAll
  static void readSources() throws IOException {
    FileFilter hasSources = folder -> new File(folder, "src").exists();
    for (File module :
        ObjectArrays.concat(
            ROOT.toFile().listFiles(hasSources),
            ROOT.resolve("examples").toFile().listFiles(hasSources),
            File.class)) {
      try (Stream<Path> files = Files.walk(module.toPath().resolve("src"))) {
        for (Path file : files.filter(path -> path.toString().endsWith(".java")).toList()) {
          SOURCES.append(bare(Files.readString(file)));
        }
      }
    }
  }

  static List<Path> pages() throws IOException {
    List<Path> pages = new ArrayList<>();
    Stream.of("README.md", "CHANGELOG.md", "CONTRIBUTING.md")
        .map(ROOT::resolve)
        .forEach(pages::add);
    try (Stream<Path> files = Files.list(ROOT.resolve("docs"))) {
      files.filter(path -> path.toString().endsWith(".md")).sorted().forEach(pages::add);
    }
    return pages;
  }

  /** Other tests compile the samples of three pages straight from the text. */
  static Stream<Path> pagesWithCopiedSamples() throws IOException {
    List<String> compiled = List.of("command-line.md", "golden-tests.md", "CONTRIBUTING.md");
    return pages().stream().filter(page -> compiled.stream().noneMatch(page::endsWith));
  }

  @ParameterizedTest
  @MethodSource("pagesWithCopiedSamples")
  void eachSampleStandsInASourceFile(Path page) throws IOException {
    assertEquals(
        List.of(), found(JAVA, page).filter(code -> SOURCES.indexOf(bare(code)) < 0).toList());
  }

  @ParameterizedTest
  @MethodSource("pages")
  void eachLinkHasATarget(Path page) throws IOException {
    for (String link : found(LINK, page).toList()) {
      String[] parts = link.split("#");
      Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
      assertTrue(Files.exists(target), link);
      assertTrue(parts.length == 1 || anchors(target).contains(parts[1]), link);
    }
  }

  private static Stream<String> found(Pattern pattern, Path page) throws IOException {
    return pattern.matcher(Files.readString(page)).results().map(result -> result.group(1));
  }

  private static List<String> anchors(Path page) throws IOException {
    return found(Pattern.compile("(?m)^#+ (.*)$"), page)
        .map(title -> title.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  /** Returns code without its line comments and its white space. */
  private static String bare(String code) {
    return code.replaceAll("\\s// .*|\\s", "");
  }
}
