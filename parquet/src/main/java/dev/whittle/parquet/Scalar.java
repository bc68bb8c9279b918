package dev.whittle.parquet;

import java.math.RoundingMode;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.runtime.SqlFunctions;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/**
 * A leaf.
 *
 * @param decode turns a stored value into the one that Calcite's generated code reads
 * @param decodeInteger does the same without a box, if both are integers; otherwise null
 * @param cutsTimes whether a time drops the digits that a wanted type lacks
 */
record Scalar(
    PrimitiveType stored,
    SqlTypeName typeName,
    UnaryOperator<Object> decode,
    @Nullable LongUnaryOperator decodeInteger,
    boolean cutsTimes)
    implements Shape {
  private static final int UNSIGNED_LONG_DIGITS = 20;

  Scalar(PrimitiveType stored, SqlTypeName typeName, UnaryOperator<Object> decode) {
    this(stored, typeName, decode, null, false);
  }

  static Scalar ofInteger(PrimitiveType stored, SqlTypeName typeName, LongUnaryOperator decode) {
    return new Scalar(
        stored,
        typeName,
        value -> box(decode.applyAsLong(((Number) value).longValue()), typeName),
        decode,
        false);
  }

  Scalar cutting(boolean cuts) {
    return new Scalar(stored, typeName, decode, decodeInteger, cuts);
  }

  /** Returns a leaf whose values are not looked at. */
  static Scalar raw(PrimitiveType stored) {
    return new Scalar(stored, SqlTypeName.ANY, UnaryOperator.identity());
  }

  private static Object box(long value, SqlTypeName type) {
    return switch (type) {
      case TINYINT -> (byte) value;
      case SMALLINT -> (short) value;
      case INTEGER, DATE, TIME -> (int) value;
      default -> value;
    };
  }

  @Override
  public Column column(String name, String file) {
    if (stored.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal) {
      return Column.decimal(name, decimal.getPrecision(), decimal.getScale(), file);
    }
    if (Scalars.digits(stored) > 0) {
      return Column.time(name, typeName, Scalars.digits(stored), file);
    }
    return typeName == SqlTypeName.DECIMAL
        ? Column.decimal(name, UNSIGNED_LONG_DIGITS, 0, file)
        : Column.leaf(name, typeName, file);
  }

  @Override
  public Scalar narrow(RelDataType wanted) {
    SqlTypeName type = wanted.getSqlTypeName();
    if (type == SqlTypeName.DECIMAL
        && (typeName != type || column("", "").scale() < wanted.getScale())) {
      return new Scalar(
          stored,
          type,
          value ->
              SqlFunctions.toBigDecimal(decode.apply(value))
                  .setScale(wanted.getScale(), RoundingMode.UNNECESSARY));
    }
    if (Scalars.digits(stored) > 0) {
      return Scalars.time(stored, typeName, wanted.getPrecision(), cutsTimes);
    }
    if (type == typeName || typeName == SqlTypeName.NULL) {
      return this;
    }
    return type != SqlTypeName.DOUBLE && decodeInteger != null
        ? ofInteger(stored, type, decodeInteger)
        : new Scalar(stored, type, value -> ((Number) decode.apply(value)).doubleValue());
  }

  @Override
  public Shape firstLeaf() {
    return raw(stored);
  }

  @Override
  public Converter converter(Consumer<@Nullable Object> sink) {
    return new PrimitiveConverter() {
      @Override
      public void addBinary(Binary value) {
        sink.accept(decode.apply(value));
      }

      @Override
      public void addBoolean(boolean value) {
        sink.accept(decode.apply(value));
      }

      @Override
      public void addDouble(double value) {
        sink.accept(decode.apply(value));
      }

      @Override
      public void addFloat(float value) {
        sink.accept(decode.apply(value));
      }

      @Override
      public void addInt(int value) {
        sink.accept(decode.apply(value));
      }

      @Override
      public void addLong(long value) {
        sink.accept(decode.apply(value));
      }
    };
  }
}
