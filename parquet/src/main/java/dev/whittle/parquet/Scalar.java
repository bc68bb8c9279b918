package dev.whittle.parquet;

import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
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
 */
record Scalar(PrimitiveType stored, SqlTypeName typeName, UnaryOperator<Object> decode)
    implements Shape {
  /** Calcite keeps times in milliseconds. */
  private static final int TIME_DIGITS = 3;

  private static final int UNSIGNED_LONG_DIGITS = 20;

  @Override
  public RelDataType sqlType(RelDataTypeFactory types) {
    if (stored.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal) {
      return types.createSqlType(typeName, decimal.getPrecision(), decimal.getScale());
    }
    return switch (typeName) {
      case DECIMAL -> types.createSqlType(typeName, UNSIGNED_LONG_DIGITS, 0);
      case TIME, TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          types.createSqlType(typeName, TIME_DIGITS);
      default -> types.createSqlType(typeName);
    };
  }

  @Override
  public Shape narrow(RelDataType wanted) {
    return this;
  }

  @Override
  public void addLeaves(String path, Map<String, String> leaves) {
    boolean decimal = stored.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation;
    leaves.put(
        path, decimal ? stored.getLogicalTypeAnnotation().toString() : typeName.getSpaceName());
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
        sink.accept(value);
      }

      @Override
      public void addDouble(double value) {
        sink.accept(value);
      }

      @Override
      public void addFloat(float value) {
        sink.accept(value);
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
