package dev.whittle.enumerable.workaround;

import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.type.SqlTypeName;

/**
 * Types the matches of REGEXP_EXTRACT_ALL as VARCHAR. In a CHAR(n) text, Calcite takes each for a
 * CHAR(n) too. It then pads what a match is compared with, but not the match, so none is equal.
 */
public final class RegexpMatches {
  private RegexpMatches() {}

  public static RelDataType retype(SqlNode node, RelDataType type, RelDataTypeFactory types) {
    RelDataType match = type.getComponentType();
    if (match == null
        || match.getSqlTypeName() != SqlTypeName.CHAR
        || !(node instanceof SqlCall call)
        || !call.getOperator().equals(SqlLibraryOperators.REGEXP_EXTRACT_ALL)) {
      return type;
    }
    RelDataType text = types.createSqlType(SqlTypeName.VARCHAR, match.getPrecision());
    return types.createTypeWithNullability(
        types.createArrayType(types.createTypeWithNullability(text, match.isNullable()), -1),
        type.isNullable());
  }
}
