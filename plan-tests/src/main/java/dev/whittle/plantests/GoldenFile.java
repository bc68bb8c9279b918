package dev.whittle.plantests;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import dev.whittle.plantests.GoldenCase.Block;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A golden file on disk. Only its diff blocks are ever rewritten. */
final class GoldenFile {
  private final Path path;

  /** The lines as they were read, each with its own line break. */
  private final List<String> original;

  private final List<GoldenCase> cases;

  /** Last case first, so that one edit does not move the lines of the next. */
  private final Map<GoldenCase, List<String>> updates =
      new TreeMap<>(Comparator.comparingInt(golden -> -golden.place().line()));

  private GoldenFile(Path path, String text) {
    this.path = path;
    this.original = List.of(text.split("(?<=\n)|(?<=\r)(?!\n)"));
    this.cases = GoldenParser.parse(path, text.replaceFirst("^\uFEFF", "").lines().toList());
  }

  static GoldenFile read(Path path) {
    try {
      return new GoldenFile(path, Files.readString(path));
    } catch (CharacterCodingException e) {
      throw new Place(path, 1).fail("not UTF-8 text; save the file as UTF-8");
    } catch (IOException e) {
      throw new Place(path, 1).fail("cannot read the file", e);
    }
  }

  List<GoldenCase> cases() {
    return cases;
  }

  /** Saves the file with a new diff for one case. A reader sees the old file or the new one. */
  synchronized void update(GoldenCase golden, List<String> diff) throws IOException {
    updates.put(golden, diff);
    List<String> lines = new ArrayList<>(original);
    updates.forEach((updated, newDiff) -> setDiff(lines, updated, newDiff));
    Path draft = path.resolveSibling(path.getFileName() + ".tmp");
    try {
      // The copy brings the file's permissions.
      Files.copy(path, draft, COPY_ATTRIBUTES, REPLACE_EXISTING);
      Files.writeString(draft, String.join("", lines));
      Files.move(draft, path, ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static String lineBreakOf(String line) {
    return line.replaceFirst("[^\r\n]*", "");
  }

  private static void setDiff(List<String> lines, GoldenCase golden, List<String> diff) {
    String lineBreak = lineBreakOf(lines.get(0));
    String body = String.join(lineBreak, diff) + lineBreak;
    Block old = golden.diff();
    if (old == null) {
      String gap =
          lineBreak.repeat(lineBreakOf(lines.get(golden.lastLine() - 1)).isEmpty() ? 2 : 1);
      lines.add(golden.lastLine(), gap + "```diff" + lineBreak + body + "```" + lineBreak);
    } else {
      int first = old.place().line();
      lines.subList(first, first + old.lines().size()).clear();
      lines.add(first, body);
    }
  }
}
