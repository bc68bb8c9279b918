package dev.whittle.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.whittle.rules.scan.LeafFilter;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** The values that folder names such as {@code day=1} give to the files under them. */
final class Partitions {
  private static final String NULL = "__HIVE_DEFAULT_PARTITION__";
  private static final Pattern ESCAPES = Pattern.compile("(%\\p{XDigit}{2})++");
  private static final Pattern NUMBER =
      Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d{1,2})?");

  private final Path root;
  private final List<Column> columns = new ArrayList<>();

  /** Takes the names of the files' own columns. A key of such a name has that column's type. */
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
                columns.add(
                    column(key, values.stream().filter(text -> !text.equals(NULL)).toList()));
              }
            });
  }

  /** A key has a type only if that loses nothing of its texts, so {@code 007} is no number. */
  private Column column(String key, List<String> texts) {
    String file = root.toString();
    if (all(texts, text -> String.valueOf(Long.parseLong(text)).equals(text))) {
      return Column.leaf(key, SqlTypeName.BIGINT, file);
    }
    if (all(
            texts,
            text ->
                NUMBER.matcher(text).matches()
                    && BigDecimal.valueOf(Double.parseDouble(text)).compareTo(new BigDecimal(text))
                        == 0)
        && texts.stream().map(Double::valueOf).distinct().count() == texts.size()) {
      return Column.leaf(key, SqlTypeName.DOUBLE, file);
    }
    if (all(texts, text -> LocalDate.parse(text).getYear() <= 9999)) {
      return Column.leaf(key, SqlTypeName.DATE, file);
    }
    return all(texts, text -> time(text).get(ChronoField.NANO_OF_SECOND) % 1_000 == 0)
        ? Column.time(
            key,
            SqlTypeName.TIMESTAMP,
            all(texts, text -> time(text).get(ChronoField.NANO_OF_SECOND) % 1_000_000 == 0)
                ? Column.MILLIS
                : 6,
            file)
        : Column.leaf(key, SqlTypeName.VARCHAR, file);
  }

  private static boolean all(List<String> texts, Predicate<String> fits) {
    try {
      return texts.stream().allMatch(fits);
    } catch (NumberFormatException | DateTimeParseException e) {
      return false;
    }
  }

  private static LocalDateTime time(String text) {
    return LocalDateTime.parse(text.replace(' ', 'T'));
  }

  private Map<String, String> texts(Path file) {
    Map<String, String> texts = new LinkedHashMap<>();
    // A URI has the bytes of a name. As text, a path has only what the locale can spell.
    List<String> names = Splitter.on('/').splitToList(file.toUri().getPath());
    for (String name : Util.skipLast(Util.last(names, root.relativize(file).getNameCount()))) {
      String[] parts = name.split("=", 2);
      if (parts.length == 2 && !parts[0].isEmpty()) {
        texts.put(unescape(parts[0], file), unescape(parts[1], file));
      }
    }
    return texts;
  }

  /** A plus sign stands for itself, unlike in a URL. */
  private static String unescape(String name, Path file) {
    String text =
        ESCAPES
            .matcher(name)
            .replaceAll(
                escapes -> Matcher.quoteReplacement(URLDecoder.decode(escapes.group(), UTF_8)));
    if (text.indexOf('\uFFFD') >= 0) {
      throw new ParquetFileException(file, "the name of a partition is not UTF-8");
    }
    return text;
  }

  /** Returns the keys that no file has as a column. */
  List<Column> columns() {
    return columns;
  }

  /**
   * Returns the value that a file's folders give to each of the {@code wanted} columns of a row.
   */
  Map<String, @Nullable Object> of(Path file, RelDataType row, Predicate<String> wanted) {
    Map<String, String> texts = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    texts.putAll(texts(file));
    Map<String, @Nullable Object> values = new HashMap<>();
    for (RelDataTypeField field : row.getFieldList()) {
      String text = texts.getOrDefault(field.getName(), NULL);
      try {
        if (wanted.test(field.getName())) {
          values.put(field.getName(), text.equals(NULL) ? null : parse(text, field.getType()));
        }
      } catch (IllegalArgumentException | ArithmeticException | DateTimeParseException e) {
        throw new ParquetFileException(
            file,
            "the partition %s=%s is no %s".formatted(field.getName(), text, field.getType()),
            e);
      }
    }
    return values;
  }

  private static Object parse(String text, RelDataType type) {
    return switch (type.getSqlTypeName()) {
      case VARCHAR -> text;
      case BOOLEAN ->
          List.of("false", "true").contains(text)
              ? (Object) Boolean.valueOf(text)
              : Integer.parseInt(text) != 0;
      case TINYINT -> Byte.valueOf(text);
      case SMALLINT -> Short.valueOf(text);
      case INTEGER -> Integer.valueOf(text);
      case BIGINT -> Long.valueOf(text);
      case REAL, DOUBLE -> Double.valueOf(text);
      case DECIMAL -> new BigDecimal(text).setScale(type.getScale(), RoundingMode.UNNECESSARY);
      case DATE -> Math.toIntExact(LocalDate.parse(text).toEpochDay());
      case TIMESTAMP ->
          BigDecimal.valueOf(time(text).toEpochSecond(ZoneOffset.UTC))
              .add(BigDecimal.valueOf(time(text).get(ChronoField.NANO_OF_SECOND), 9))
              .movePointRight(type.getPrecision())
              .longValueExact();
      default -> throw new IllegalArgumentException("A folder's name cannot say it");
    };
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
