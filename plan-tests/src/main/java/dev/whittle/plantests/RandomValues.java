package dev.whittle.plantests;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Range;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.avatica.util.DateTimeUtils;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.runtime.SqlFunctions;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.DateString;
import org.apache.calcite.util.NlsString;
import org.apache.calcite.util.Sarg;
import org.apache.calcite.util.TimestampString;
import org.jspecify.annotations.Nullable;

/**
 * Picks values from so few that they often meet: small ones, NULL, and those around some literals.
 */
final class RandomValues {
  private static final BigDecimal HALF = new BigDecimal("0.5");

  /** A literal's own value stands several times, so that a row may equal several of them. */
  private static final int WEIGHT = 6;

  private final List<BigDecimal> numbers = new ArrayList<>();
  private final List<Long> days = new ArrayList<>();
  private final List<String> texts = new ArrayList<>();

  /** Returns the values that any column may have. */
  static RandomValues small() {
    RandomValues values = new RandomValues();
    DoubleStream.of(0, 0, 0, 0, 1, 1, 1, 1, 1, 2, 2, -1, -2, 0.5, 1.5, -1.5)
        .mapToObj(BigDecimal::valueOf)
        .forEach(values.numbers::add);
    values.days.addAll(List.of(0L, 1L, 400L));
    values.texts.addAll(List.of("", "a", "a", "a", "b", "A", " a ", "aB"));
    return values;
  }

  /** Returns the value that stands for a parameter or a clock, or null if the type has none. */
  static @Nullable Object constant(RelDataType type, int choice) {
    RandomValues values = new RandomValues();
    values.numbers.add(BigDecimal.valueOf(1 + choice));
    values.days.add(1L + choice);
    values.texts.add(choice % 2 == 0 ? "a" : "b");
    return SqlTypeUtil.isAtomic(type) ? values.scalar(type, new Random(choice)) : null;
  }

  void addAround(@Nullable Object literal) {
    if (literal instanceof Sarg<?> ranges) {
      for (Range<?> range : ranges.rangeSet.asRanges()) {
        addAround(range.hasLowerBound() ? range.lowerEndpoint() : null);
        addAround(range.hasUpperBound() ? range.upperEndpoint() : null);
      }
    } else if (literal instanceof Number written) {
      BigDecimal number = new BigDecimal(written.toString());
      numbers.addAll(Collections.nCopies(WEIGHT, number));
      numbers.addAll(
          List.of(
              number.negate(), number.add(number).add(BigDecimal.ONE), number.movePointRight(1)));
      Stream.of(BigDecimal.ONE, HALF, number.ulp())
          .forEach(step -> numbers.addAll(List.of(number.add(step), number.subtract(step))));
      // A number may be a year that is compared with an EXTRACT.
      if (number.intValue() > 1_000 && number.intValue() < 3_000) {
        addDay(LocalDate.of(number.intValue(), 1, 1).toEpochDay());
        addDay(LocalDate.of(number.intValue(), 12, 31).toEpochDay());
      }
    } else if (literal instanceof NlsString written) {
      String text = written.getValue();
      texts.addAll(Collections.nCopies(WEIGHT, text.replace("%", "").replace('_', 'a')));
      texts.addAll(
          List.of(
              text,
              text,
              text.replace('%', 'b'),
              text + "a",
              " " + text + " ",
              text.toUpperCase(Locale.ROOT),
              text.toLowerCase(Locale.ROOT)));
    } else if (literal instanceof Calendar time) {
      addDay(Math.floorDiv(time.getTimeInMillis(), DateTimeUtils.MILLIS_PER_DAY));
    } else if (literal instanceof DateString date) {
      addDay(date.getDaysSinceEpoch());
    } else if (literal instanceof TimestampString time) {
      addDay(Math.floorDiv(time.getMillisSinceEpoch(), DateTimeUtils.MILLIS_PER_DAY));
    }
  }

  private void addDay(long day) {
    days.addAll(List.of(day - 1, day, day, day + 1));
  }

  /** Returns a value in the form that Calcite's generated code reads. */
  @Nullable Object value(RelDataType type, Random random) {
    if (type.isNullable() && random.nextInt(5) == 0) {
      return null;
    }
    return switch (type.getSqlTypeName()) {
      case ROW ->
          type.getFieldList().stream().map(field -> value(field.getType(), random)).toArray();
      case ARRAY, MULTISET ->
          Stream.generate(() -> value(requireNonNull(type.getComponentType()), random))
              .limit(random.nextInt(3))
              .toList();
      case MAP ->
          Collections.singletonMap(
              value(requireNonNull(type.getKeyType()), random),
              value(requireNonNull(type.getValueType()), random));
      default -> scalar(type, random);
    };
  }

  /** Returns null for a type that the kit does not know. */
  private @Nullable Object scalar(RelDataType type, Random random) {
    BigDecimal number = any(numbers, BigDecimal.ONE, random);
    String text = any(texts, "a", random);
    long day = any(days, 0L, random);
    return switch (type.getSqlTypeName()) {
      case BOOLEAN -> random.nextBoolean();
      case TINYINT -> number.byteValue();
      case SMALLINT -> number.shortValue();
      case INTEGER, ANY -> number.intValue();
      case BIGINT -> number.longValue();
      case REAL -> number.floatValue();
      case FLOAT, DOUBLE -> number.doubleValue();
      case DECIMAL ->
          number
              .setScale(type.getScale(), RoundingMode.DOWN)
              .remainder(BigDecimal.TEN.pow(type.getPrecision() - type.getScale()));
      case CHAR -> SqlFunctions.truncateOrPad(text, type.getPrecision());
      case VARCHAR ->
          SqlFunctions.truncate(
              text, type.getPrecision() < 0 ? Integer.MAX_VALUE : type.getPrecision());
      case BINARY, VARBINARY -> new ByteString(new byte[] {number.byteValue()});
      case DATE -> (int) day;
      case TIME -> 1_000 * random.nextInt(2);
      case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          day * DateTimeUtils.MILLIS_PER_DAY - 1_000L * random.nextInt(2);
      default -> null;
    };
  }

  private static <T> T any(List<T> values, T otherwise, Random random) {
    return values.isEmpty() ? otherwise : values.get(random.nextInt(values.size()));
  }
}
