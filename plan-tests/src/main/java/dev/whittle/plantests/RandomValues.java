package dev.whittle.plantests;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Range;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.Calendar;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.avatica.util.DateTimeUtils;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.runtime.SqlFunctions;
import org.apache.calcite.util.DateString;
import org.apache.calcite.util.NlsString;
import org.apache.calcite.util.Sarg;
import org.jspecify.annotations.Nullable;

/**
 * Picks values from so few that they often meet: small ones, NULL, and those around some literals.
 */
final class RandomValues {
  private final Set<BigDecimal> numbers =
      new TreeSet<>(List.of(BigDecimal.ZERO, BigDecimal.ONE, BigDecimal.valueOf(2)));
  private final Set<Long> days = new TreeSet<>(List.of(0L, 1L));
  private final Set<String> texts = new TreeSet<>(List.of("", "a"));

  RandomValues(List<RexLiteral> literals) {
    literals.forEach(literal -> add(literal.getValue()));
  }

  private void add(@Nullable Object value) {
    if (value instanceof Sarg<?> ranges) {
      for (Range<?> range : ranges.rangeSet.asRanges()) {
        add(range.hasLowerBound() ? range.lowerEndpoint() : null);
        add(range.hasUpperBound() ? range.upperEndpoint() : null);
      }
    } else if (value instanceof BigDecimal number) {
      numbers.addAll(List.of(number.subtract(BigDecimal.ONE), number, number.add(BigDecimal.ONE)));
      // A number may be a year that is compared with an EXTRACT.
      if (number.intValue() > 1_000 && number.intValue() < 3_000) {
        addDay(LocalDate.of(number.intValue(), 1, 1).toEpochDay());
        addDay(LocalDate.of(number.intValue(), 12, 31).toEpochDay());
      }
    } else if (value instanceof NlsString text) {
      texts.addAll(
          List.of(
              text.getValue(),
              text.getValue().replace("%", "").replace('_', 'a'),
              text.getValue() + "a"));
    } else if (value instanceof Calendar time) {
      addDay(Math.floorDiv(time.getTimeInMillis(), DateTimeUtils.MILLIS_PER_DAY));
    } else if (value instanceof DateString date) {
      addDay(date.getDaysSinceEpoch());
    }
  }

  private void addDay(long day) {
    days.addAll(List.of(day - 1, day, day + 1));
  }

  @Nullable Object[] struct(RelDataType type, Random random) {
    return type.getFieldList().stream().map(field -> value(field.getType(), random)).toArray();
  }

  /** Returns a value in the form that Calcite's generated code reads. */
  private @Nullable Object value(RelDataType type, Random random) {
    if (type.isNullable() && random.nextInt(4) == 0) {
      return null;
    }
    // Half of the numbers are 0 or 1, or keys would seldom match.
    BigDecimal number =
        random.nextBoolean() ? BigDecimal.valueOf(random.nextInt(2)) : any(numbers, random);
    return switch (type.getSqlTypeName()) {
      case BOOLEAN -> random.nextBoolean();
      case TINYINT -> number.byteValue();
      case SMALLINT -> number.shortValue();
      case INTEGER -> number.intValue();
      case BIGINT -> number.longValue();
      case REAL -> number.floatValue();
      case FLOAT, DOUBLE -> number.doubleValue();
      case DECIMAL ->
          number
              .setScale(type.getScale(), RoundingMode.DOWN)
              .remainder(BigDecimal.TEN.pow(type.getPrecision() - type.getScale()));
      case CHAR -> SqlFunctions.truncateOrPad(any(texts, random), type.getPrecision());
      case VARCHAR ->
          SqlFunctions.truncate(
              any(texts, random),
              type.getPrecision() < 0 ? Integer.MAX_VALUE : type.getPrecision());
      case BINARY, VARBINARY -> new ByteString(new byte[] {number.byteValue()});
      case DATE -> any(days, random).intValue();
      case TIME -> 1_000 * random.nextInt(2);
      case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          any(days, random) * DateTimeUtils.MILLIS_PER_DAY - 1_000L * random.nextInt(2);
      case ROW -> struct(type, random);
      case ARRAY, MULTISET ->
          Stream.generate(() -> value(requireNonNull(type.getComponentType()), random))
              .limit(random.nextInt(3))
              .toList();
      case MAP ->
          Collections.singletonMap(
              value(requireNonNull(type.getKeyType()), random),
              value(requireNonNull(type.getValueType()), random));
      default ->
          throw new IllegalArgumentException(
              "the kit cannot make a value of the type " + type + "; give the table data");
    };
  }

  private static <T> T any(Set<T> values, Random random) {
    return List.copyOf(values).get(random.nextInt(values.size()));
  }
}
