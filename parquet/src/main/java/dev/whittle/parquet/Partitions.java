package dev.whittle.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.whittle.rules.scan.LeafFilter;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/** The columns that folder names such as {@code day=1} give to the files under them. */
final class Partitions {
  private static final String NULL = "__HIVE_DEFAULT_PARTITION__";
  private static final Pattern ESCAPES = Pattern.compile("(%\\p{XDigit}{2})++");
  private static final List<SqlTypeName> TYPES =
      List.of(SqlTypeName.BIGINT, SqlTypeName.DATE, SqlTypeName.TIMESTAMP, SqlTypeName.VARCHAR);

  private final Path root;
  private final Map<String, SqlTypeName> types = new LinkedHashMap<>();

  /** Takes the names of the files' own columns, which hide keys of the same names. */
  Partitions(Path root, List<Path> files, List<String> stored) {
    this.root = root;
    Map<String, String> spellings = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    SetMultimap<String, String> texts = LinkedHashMultimap.create();
    files.forEach(
        file ->
            texts(file)
                .forEach(
                    (key, text) ->
                        texts.put(spellings.computeIfAbsent(key, first -> first), text)));
    texts
        .asMap()
        .forEach(
            (key, values) -> {
              if (Column.find(key, stored) < 0) {
                types.put(
                    key,
                    TYPES.stream()
                        .filter(
                            type ->
                                values.stream()
                                    .allMatch(
                                        text -> text.equals(NULL) || parse(text, type) != null))
                        .findFirst()
                        .orElseThrow());
              }
            });
  }

  private Map<String, String> texts(Path file) {
    Map<String, String> texts = new LinkedHashMap<>();
    Path relative = root.relativize(file);
    for (int i = 0; i < relative.getNameCount() - 1; i++) {
      String[] parts = relative.getName(i).toString().split("=", 2);
      if (parts.length == 2 && !parts[0].isEmpty()) {
        texts.put(unescape(parts[0]), unescape(parts[1]));
      }
    }
    return texts;
  }

  /** A plus sign stands for itself, unlike in a URL. */
  private static String unescape(String name) {
    return ESCAPES
        .matcher(name)
        .replaceAll(escapes -> Matcher.quoteReplacement(URLDecoder.decode(escapes.group(), UTF_8)));
  }

  /**
   * Returns null unless the value would be written as the same text, so {@code 007} is no number.
   */
  private static @Nullable Object parse(String text, SqlTypeName type) {
    try {
      return switch (type) {
        case BIGINT ->
            String.valueOf(Long.parseLong(text)).equals(text) ? Long.valueOf(text) : null;
        case DATE ->
            text.length() == "2000-01-01".length()
                ? Integer.valueOf((int) LocalDate.parse(text).toEpochDay())
                : null;
        case TIMESTAMP ->
            LocalDateTime.parse(text.replace(' ', 'T')).toInstant(ZoneOffset.UTC).toEpochMilli();
        default -> text;
      };
    } catch (NumberFormatException | DateTimeParseException e) {
      return null;
    }
  }

  List<Column> columns() {
    return types.entrySet().stream()
        .map(key -> Column.leaf(key.getKey(), key.getValue(), root.toString()))
        .toList();
  }

  /** Returns the value of each key for a file. */
  Map<String, @Nullable Object> of(Path file) {
    Map<String, String> texts = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    texts.putAll(texts(file));
    Map<String, @Nullable Object> values = new HashMap<>();
    types.forEach(
        (key, type) ->
            values.put(
                key,
                texts.getOrDefault(key, NULL).equals(NULL)
                    ? null
                    : parse(texts.getOrDefault(key, NULL), type)));
    return values;
  }

  /** Returns whether a file with these values may have a row that passes. */
  static boolean mayPass(Map<String, @Nullable Object> values, List<LeafFilter> filters) {
    return filters.stream()
        .filter(filter -> values.containsKey(filter.path().get(0)))
        .allMatch(
            filter -> {
              Object value = values.get(filter.path().get(0));
              return value == null ? filter.passesNull() : filter.mayPass(value, value);
            });
  }
}
