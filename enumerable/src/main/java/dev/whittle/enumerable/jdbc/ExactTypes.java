package dev.whittle.enumerable.jdbc;

import com.google.common.reflect.Reflection;
import dev.whittle.enumerable.time.FineTimes;
import dev.whittle.rules.scan.ExactTable;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.rel.type.DelegatingTypeSystem;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * The connection's type system, with decimals of 38 digits and timestamps of 9. Only a statement
 * that reads an {@link ExactTable} gets it, so that all others have stock's types.
 */
final class ExactTypes extends DelegatingTypeSystem implements ExactTable.FineUnits {
  private static final int DECIMAL_DIGITS = 38;
  private static final int TIMESTAMP_DIGITS = 9;

  /** Has a statement prepared again. The types are fixed before it is known what it reads. */
  static final class Demand extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private ExactTypes(RelDataTypeSystem usual) {
    super(usual);
  }

  static void demandFor(RelOptTable table, RelDataTypeFactory types) {
    ExactTable exact = table.unwrap(ExactTable.class);
    if (exact != null && exact.needsExactTypes() && !FineTimes.areExact(types)) {
      throw new Demand();
    }
  }

  static JavaTypeFactory factory(RelDataTypeFactory usual) {
    return new JavaTypeFactoryImpl(new ExactTypes(usual.getTypeSystem()));
  }

  /** Returns a context, for a statement or for its run, that has another type factory. */
  static <T> T with(JavaTypeFactory types, Class<T> kind, T context) {
    return Reflection.newProxy(
        kind,
        (proxy, method, arguments) ->
            method.getName().equals("getTypeFactory") ? types : method.invoke(context, arguments));
  }

  @Override
  public int getMaxPrecision(SqlTypeName type) {
    return Math.max(
        super.getMaxPrecision(type),
        switch (type) {
          case DECIMAL -> DECIMAL_DIGITS;
          case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> TIMESTAMP_DIGITS;
          default -> Integer.MIN_VALUE;
        });
  }

  @Override
  public int getMaxScale(SqlTypeName type) {
    return type == SqlTypeName.DECIMAL ? getMaxPrecision(type) : super.getMaxScale(type);
  }

  @Override
  @SuppressWarnings("deprecation") // Calcite still asks it
  public int getMaxNumericPrecision() {
    return getMaxPrecision(SqlTypeName.DECIMAL);
  }

  @Override
  @SuppressWarnings("deprecation") // Calcite still asks it
  public int getMaxNumericScale() {
    return getMaxScale(SqlTypeName.DECIMAL);
  }

  @Override
  public RelDataType deriveSumType(RelDataTypeFactory types, RelDataType argument) {
    return SqlTypeUtil.isDecimal(argument)
        ? types.createTypeWithNullability(
            types.createSqlType(
                SqlTypeName.DECIMAL, getMaxPrecision(SqlTypeName.DECIMAL), argument.getScale()),
            argument.isNullable())
        : super.deriveSumType(types, argument);
  }
}
