package dev.whittle.enumerable.workaround;

import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.validate.SqlQualified;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql2rel.SqlRexContext;
import org.apache.calcite.util.Util;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * Reads {@code t.s.f} as a field of the column {@code t.s}. Calcite types only a whole column by
 * the join that it comes through, and so misses that an outer join makes the field nullable.
 */
@API(status = API.Status.INTERNAL)
public final class PaddedFields {
  private PaddedFields() {}

  /** Returns null if the name is not that of a nested field. */
  public static @Nullable RexNode convert(
      SqlIdentifier name, SqlValidatorScope scope, SqlRexContext context) {
    SqlQualified qualified = name.names.size() < 3 ? null : scope.fullyQualify(name);
    if (qualified == null || qualified.suffix().size() < 2) {
      return null;
    }
    RexNode value =
        context.convertExpression(qualified.identifier.getComponent(0, qualified.prefixLength + 1));
    for (String field : Util.skip(qualified.suffix())) {
      value = context.getRexBuilder().makeFieldAccess(value, field, true);
    }
    return value;
  }
}
