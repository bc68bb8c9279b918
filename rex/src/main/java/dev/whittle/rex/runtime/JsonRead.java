package dev.whittle.rex.runtime;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a {@link JsonScan} finds out of a text.
 *
 * @param limit the longest text that may be the answer
 */
@API(status = API.Status.INTERNAL)
public record JsonRead(Kind kind, int limit, String path) {
  /** The paths that have one answer at most: names and indexes, without a wildcard or a filter. */
  private static final Pattern STEP =
      Pattern.compile(
          "\\.([\\p{L}_][\\p{L}\\p{M}\\w-]*+)|\\['([\\p{L}\\p{M}\\w-]++)']|\\[(0|[1-9]\\d{0,5})]");

  /** A literal of Calcite's holds only Latin-1 by default. */
  private static final Pattern NOT_ASCII = Pattern.compile("\\P{ASCII}+");

  private static final int MAX_STEPS = 50;

  /** What is asked of the value at a path. Each gives NULL if there is no such value. */
  public enum Kind {
    /** A scalar, as text. */
    TEXT,
    INT,
    LONG,
    DOUBLE,
    BOOLEAN,
    /** An object or an array, written anew. */
    JSON,
    /** The word {@code object}, {@code array} or {@code scalar}. */
    SHAPE
  }

  /** Returns the names and indexes of a path without a mode, or null if a scan cannot follow it. */
  public static @Nullable List<Object> steps(String path) {
    List<Object> steps = new ArrayList<>();
    int end = 1;
    for (Matcher step = STEP.matcher(path);
        end < path.length() && step.region(end, path.length()).lookingAt();
        end = step.end()) {
      steps.add(
          step.group(3) != null
              ? Integer.valueOf(step.group(3))
              : Objects.requireNonNullElse(step.group(1), step.group(2)));
    }
    return path.startsWith("$") && end == path.length() && steps.size() <= MAX_STEPS ? steps : null;
  }

  static JsonRead parse(String text) {
    String[] parts = text.split(":", 3);
    return new JsonRead(
        Kind.valueOf(parts[0].toUpperCase(Locale.ROOT)),
        parts.length == 3 ? Integer.parseInt(parts[1]) : Integer.MAX_VALUE,
        URLDecoder.decode(parts[parts.length - 1], StandardCharsets.UTF_8));
  }

  /** Returns the form that a plan holds, such as {@code text:2000:$.user.name}. */
  @Override
  public String toString() {
    return kind.name().toLowerCase(Locale.ROOT)
        + (limit == Integer.MAX_VALUE ? ":" : ":" + limit + ":")
        + NOT_ASCII
            .matcher(path)
            .replaceAll(letters -> URLEncoder.encode(letters.group(), StandardCharsets.UTF_8));
  }
}
