package dev.whittle.parquet;

import static java.util.function.UnaryOperator.identity;

import com.google.common.primitives.UnsignedLong;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.avatica.util.DateTimeUtils;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.BsonLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.EnumLogicalTypeAnnotation;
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
  private Scalars() {}

  /** Returns null for a type that is not supported. */
  static @Nullable Scalar of(PrimitiveType type) {
    LogicalTypeAnnotation annotation = type.getLogicalTypeAnnotation();
    if (annotation == null
        || annotation instanceof UnknownLogicalTypeAnnotation
        || annotation instanceof BsonLogicalTypeAnnotation) {
      return plain(type);
    }
    if (annotation instanceof StringLogicalTypeAnnotation
        || annotation instanceof EnumLogicalTypeAnnotation
        || annotation instanceof JsonLogicalTypeAnnotation) {
      return new Scalar(type, SqlTypeName.VARCHAR, text -> ((Binary) text).toStringUsingUTF8());
    }
    if (annotation instanceof UUIDLogicalTypeAnnotation) {
      return new Scalar(type, SqlTypeName.VARCHAR, bytes -> uuid((Binary) bytes));
    }
    if (annotation instanceof IntLogicalTypeAnnotation integer) {
      return integer(type, integer);
    }
    if (annotation instanceof DecimalLogicalTypeAnnotation decimal) {
      return new Scalar(type, SqlTypeName.DECIMAL, digits -> decimal(digits, decimal.getScale()));
    }
    if (annotation instanceof DateLogicalTypeAnnotation) {
      return new Scalar(type, SqlTypeName.DATE, identity());
    }
    if (annotation instanceof TimeLogicalTypeAnnotation time) {
      return new Scalar(type, SqlTypeName.TIME, ticks -> (int) millis(ticks, time.getUnit()));
    }
    if (annotation instanceof TimestampLogicalTypeAnnotation timestamp) {
      return new Scalar(
          type,
          timestamp.isAdjustedToUTC()
              ? SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE
              : SqlTypeName.TIMESTAMP,
          ticks -> millis(ticks, timestamp.getUnit()));
    }
    return null;
  }

  private static Scalar plain(PrimitiveType type) {
    return switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> new Scalar(type, SqlTypeName.BOOLEAN, identity());
      case INT32 -> new Scalar(type, SqlTypeName.INTEGER, identity());
      case INT64 -> new Scalar(type, SqlTypeName.BIGINT, identity());
      case FLOAT -> new Scalar(type, SqlTypeName.REAL, identity());
      case DOUBLE -> new Scalar(type, SqlTypeName.DOUBLE, identity());
      case INT96 -> new Scalar(type, SqlTypeName.TIMESTAMP, bytes -> int96((Binary) bytes));
      case BINARY, FIXED_LEN_BYTE_ARRAY ->
          new Scalar(
              type, SqlTypeName.VARBINARY, bytes -> new ByteString(((Binary) bytes).getBytes()));
    };
  }

  /** An unsigned integer becomes the next wider type. */
  private static Scalar integer(PrimitiveType type, IntLogicalTypeAnnotation integer) {
    return switch (integer.isSigned() ? integer.getBitWidth() : 2 * integer.getBitWidth()) {
      case Byte.SIZE -> new Scalar(type, SqlTypeName.TINYINT, n -> ((Integer) n).byteValue());
      case Short.SIZE -> new Scalar(type, SqlTypeName.SMALLINT, n -> ((Integer) n).shortValue());
      case Integer.SIZE -> new Scalar(type, SqlTypeName.INTEGER, identity());
      case Long.SIZE ->
          new Scalar(
              type,
              SqlTypeName.BIGINT,
              integer.isSigned() ? identity() : n -> Integer.toUnsignedLong((Integer) n));
      default ->
          new Scalar(
              type,
              SqlTypeName.DECIMAL,
              n -> new BigDecimal(UnsignedLong.fromLongBits((Long) n).bigIntegerValue()));
    };
  }

  private static BigDecimal decimal(Object digits, int scale) {
    return digits instanceof Binary bytes
        ? new BigDecimal(new BigInteger(bytes.getBytes()), scale)
        : BigDecimal.valueOf(((Number) digits).longValue(), scale);
  }

  private static long millis(Object ticks, LogicalTypeAnnotation.TimeUnit unit) {
    long count = ((Number) ticks).longValue();
    return switch (unit) {
      case MILLIS -> count;
      case MICROS -> Math.floorDiv(count, 1_000);
      case NANOS -> Math.floorDiv(count, 1_000_000);
    };
  }

  /** The timestamp of Hive and Spark: nanoseconds into the day, then the Julian day. */
  private static long int96(Binary value) {
    ByteBuffer bytes = value.toByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
    long millis = TimeUnit.NANOSECONDS.toMillis(bytes.getLong());
    return millis + TimeUnit.DAYS.toMillis((long) bytes.getInt() - DateTimeUtils.EPOCH_JULIAN);
  }

  private static String uuid(Binary value) {
    ByteBuffer bytes = ByteBuffer.wrap(value.getBytes());
    return new UUID(bytes.getLong(), bytes.getLong()).toString();
  }
}
