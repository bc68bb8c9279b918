package dev.whittle.parquet;

import static java.util.function.UnaryOperator.identity;

import com.google.common.base.Utf8;
import com.google.common.math.LongMath;
import com.google.common.primitives.UnsignedLong;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.LocalDate;
import java.util.UUID;
import java.util.function.LongUnaryOperator;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.avatica.util.DateTimeUtils;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.BsonLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.EnumLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.GeographyLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.GeometryLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.JsonLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UnknownLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/** Says which SQL type each of Parquet's scalar types is, and how its values are decoded. */
final class Scalars {
  /** The decoding that changes nothing, which a reader may skip. */
  static final LongUnaryOperator AS_STORED = LongUnaryOperator.identity();

  /** Calcite writes a year with four digits. */
  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();

  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

  private Scalars() {}

  /** Returns null for a type that is not supported. */
  static @Nullable Scalar of(PrimitiveType type) {
    LogicalTypeAnnotation annotation = type.getLogicalTypeAnnotation();
    if (annotation == null
        || annotation instanceof BsonLogicalTypeAnnotation
        || annotation instanceof GeometryLogicalTypeAnnotation
        || annotation instanceof GeographyLogicalTypeAnnotation) {
      return plain(type);
    }
    if (annotation instanceof UnknownLogicalTypeAnnotation) {
      return new Scalar(type, SqlTypeName.NULL, identity());
    }
    if (annotation instanceof Float16LogicalTypeAnnotation) {
      return new Scalar(type, SqlTypeName.REAL, bytes -> half((Binary) bytes));
    }
    if (annotation instanceof StringLogicalTypeAnnotation
        || annotation instanceof EnumLogicalTypeAnnotation
        || annotation instanceof JsonLogicalTypeAnnotation) {
      return new Scalar(type, SqlTypeName.VARCHAR, text -> text((Binary) text, type));
    }
    if (annotation instanceof UUIDLogicalTypeAnnotation) {
      return new Scalar(type, SqlTypeName.VARCHAR, bytes -> uuid((Binary) bytes));
    }
    if (annotation instanceof IntLogicalTypeAnnotation integer) {
      return integer(type, integer);
    }
    if (annotation instanceof DecimalLogicalTypeAnnotation decimal) {
      return new Scalar(type, SqlTypeName.DECIMAL, digits -> decimal(digits, decimal, type));
    }
    if (annotation instanceof DateLogicalTypeAnnotation) {
      return Scalar.ofInteger(
          type, SqlTypeName.DATE, days -> within(days, FIRST_DAY, LAST_DAY, type));
    }
    if (annotation instanceof TimeLogicalTypeAnnotation) {
      return time(type, SqlTypeName.TIME, Column.MILLIS, false);
    }
    if (annotation instanceof TimestampLogicalTypeAnnotation timestamp) {
      return time(
          type,
          timestamp.isAdjustedToUTC()
              ? SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE
              : SqlTypeName.TIMESTAMP,
          digits(type),
          false);
    }
    return null;
  }

  /** Returns how many digits a time has after the second, and 0 for any other type. */
  static int digits(PrimitiveType type) {
    LogicalTypeAnnotation annotation = type.getLogicalTypeAnnotation();
    LogicalTypeAnnotation.TimeUnit unit =
        annotation instanceof TimeLogicalTypeAnnotation time
            ? time.getUnit()
            : annotation instanceof TimestampLogicalTypeAnnotation timestamp
                ? timestamp.getUnit()
                : null;
    if (unit == null) {
      // In nanoseconds, INT96 could not hold 9999-12-31, which is common.
      return type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.INT96 ? 6 : 0;
    }
    return switch (unit) {
      case MILLIS -> 3;
      case MICROS -> 6;
      case NANOS -> 9;
    };
  }

  /**
   * Returns a leaf whose values count the unit of a precision. One that has finer digits is cut, or
   * fails.
   */
  static Scalar time(PrimitiveType type, SqlTypeName name, int precision, boolean cuts) {
    long perDay = DateTimeUtils.SECONDS_PER_DAY * LongMath.pow(10, precision);
    long least = name == SqlTypeName.TIME ? 0 : LongMath.saturatedMultiply(FIRST_DAY, perDay);
    long greatest =
        LongMath.saturatedMultiply(name == SqlTypeName.TIME ? 1 : LAST_DAY + 1, perDay) - 1;
    boolean isInt96 = type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.INT96;
    int finer = (isInt96 ? 9 : digits(type)) - precision;
    long factor = LongMath.pow(10, Math.abs(finer));
    LongUnaryOperator scale =
        finer <= 0
            ? ticks -> LongMath.saturatedMultiply(ticks, factor)
            : ticks -> cuts ? Math.floorDiv(ticks, factor) : whole(ticks, factor, type);
    if (!isInt96) {
      return Scalar.ofInteger(
          type, name, ticks -> within(scale.applyAsLong(ticks), least, greatest, type));
    }
    return new Scalar(
        type,
        name,
        value -> {
          // The timestamp of Hive and Spark: nanoseconds into the day, then the Julian day.
          ByteBuffer bytes = ((Binary) value).toByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
          long ofDay = scale.applyAsLong(bytes.getLong());
          long days = (long) bytes.getInt() - DateTimeUtils.EPOCH_JULIAN;
          return within(
              LongMath.saturatedAdd(LongMath.saturatedMultiply(days, perDay), ofDay),
              least,
              greatest,
              type);
        });
  }

  private static long whole(long ticks, long ticksPerUnit, PrimitiveType type) {
    if (ticks % ticksPerUnit != 0) {
      throw new UnsupportedOperationException(
          "column %s has a time with more digits than its SQL type holds here. The driver reads timestamps whole; ParquetTable.cuttingTimes() drops the digits"
              .formatted(type.getName()));
    }
    return ticks / ticksPerUnit;
  }

  private static Scalar plain(PrimitiveType type) {
    return switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> new Scalar(type, SqlTypeName.BOOLEAN, identity());
      case INT32 -> Scalar.ofInteger(type, SqlTypeName.INTEGER, AS_STORED);
      case INT64 -> Scalar.ofInteger(type, SqlTypeName.BIGINT, AS_STORED);
      case FLOAT -> new Scalar(type, SqlTypeName.REAL, identity());
      case DOUBLE -> new Scalar(type, SqlTypeName.DOUBLE, identity());
      case INT96 -> time(type, SqlTypeName.TIMESTAMP, digits(type), false);
      case BINARY, FIXED_LEN_BYTE_ARRAY ->
          new Scalar(
              type, SqlTypeName.VARBINARY, bytes -> new ByteString(((Binary) bytes).getBytes()));
    };
  }

  /** An unsigned integer becomes the next wider type. */
  private static Scalar integer(PrimitiveType type, IntLogicalTypeAnnotation integer) {
    long least = integer.isSigned() ? -(1L << (integer.getBitWidth() - 1)) : 0;
    LongUnaryOperator small =
        n -> within(n, least, least + (1L << integer.getBitWidth()) - 1, type);
    return switch (integer.isSigned() ? integer.getBitWidth() : 2 * integer.getBitWidth()) {
      case Byte.SIZE -> Scalar.ofInteger(type, SqlTypeName.TINYINT, small);
      case Short.SIZE -> Scalar.ofInteger(type, SqlTypeName.SMALLINT, small);
      case Integer.SIZE ->
          Scalar.ofInteger(type, SqlTypeName.INTEGER, integer.isSigned() ? AS_STORED : small);
      case Long.SIZE ->
          Scalar.ofInteger(
              type,
              SqlTypeName.BIGINT,
              integer.isSigned() ? AS_STORED : n -> Integer.toUnsignedLong((int) n));
      default ->
          new Scalar(
              type,
              SqlTypeName.DECIMAL,
              n -> new BigDecimal(UnsignedLong.fromLongBits((Long) n).bigIntegerValue()));
    };
  }

  private static BigDecimal decimal(
      Object digits, DecimalLogicalTypeAnnotation decimal, PrimitiveType type) {
    BigDecimal value =
        digits instanceof Binary bytes
            ? new BigDecimal(new BigInteger(bytes.getBytes()), decimal.getScale())
            : BigDecimal.valueOf(((Number) digits).longValue(), decimal.getScale());
    if (value.precision() > decimal.getPrecision()) {
      throw outOfRange(type);
    }
    return value;
  }

  private static String text(Binary bytes, PrimitiveType type) {
    String text = bytes.toStringUsingUTF8();
    if (text.indexOf('\uFFFD') >= 0 && !Utf8.isWellFormed(bytes.getBytes())) {
      throw new UnsupportedOperationException(
          "column " + type.getName() + " has a text that is not UTF-8");
    }
    return text;
  }

  /** One bit of sign, five of exponent and ten of fraction. */
  private static float half(Binary bytes) {
    int bits = bytes.toByteBuffer().order(ByteOrder.LITTLE_ENDIAN).getShort();
    int exponent = (bits >> 10) & 31;
    int fraction = bits & 1023;
    float size =
        exponent == 31
            ? (fraction == 0 ? Float.POSITIVE_INFINITY : Float.NaN)
            : Math.scalb((float) (exponent == 0 ? 2 * fraction : 1024 + fraction), exponent - 25);
    return bits < 0 ? -size : size;
  }

  private static long within(long value, long least, long greatest, PrimitiveType type) {
    if (value < least || value > greatest) {
      throw outOfRange(type);
    }
    return value;
  }

  private static UnsupportedOperationException outOfRange(PrimitiveType type) {
    return new UnsupportedOperationException(
        "column " + type.getName() + " has a value that is out of range for its SQL type");
  }

  private static String uuid(Binary value) {
    ByteBuffer bytes = ByteBuffer.wrap(value.getBytes());
    return new UUID(bytes.getLong(), bytes.getLong()).toString();
  }
}
