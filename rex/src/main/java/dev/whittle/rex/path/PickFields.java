package dev.whittle.rex.path;

import static java.util.Objects.requireNonNull;

import dev.whittle.rex.JavaFunction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.runtime.SqlFunctions;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.util.ImmutableBitSet;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * {@code PICK_FIELDS(array, '101')} keeps the first and third field of each struct in an array.
 * Calcite can run no function that does this, so it is a Java function.
 */
@API(status = API.Status.INTERNAL)
public final class PickFields {
  private static final SqlOperator OPERATOR = new Operator();

  /** The function, as a plan holds it. */
  public static final class Operator extends JavaFunction {
    public Operator() {
      super(
          "PICK_FIELDS",
          binding ->
              type(
                  binding.getOperandType(0),
                  requireNonNull(binding.getOperandLiteralValue(1, String.class)),
                  new RexBuilder(binding.getTypeFactory())),
          PickFields.class,
          "pick");
    }
  }

  private PickFields() {}

  /** Runs the function. A NULL element gives a struct of NULLs, which is how UNNEST reads it. */
  public static @Nullable List<?> pick(@Nullable List<?> array, String mask) {
    if (array == null) {
      return null;
    }
    int[] fields = fields(mask).toArray();
    List<List<@Nullable Object>> picked = new ArrayList<>(array.size());
    for (Object element : array) {
      @Nullable Object[] values = new Object[fields.length];
      for (int i = 0; i < fields.length; i++) {
        values[i] = SqlFunctions.structAccess(element, fields[i], null);
      }
      picked.add(Arrays.asList(values));
    }
    return picked;
  }

  static RexNode call(RexNode array, ImmutableBitSet fields, RexBuilder rex) {
    StringBuilder mask = new StringBuilder("0".repeat(element(array.getType()).getFieldCount()));
    fields.forEach(field -> mask.setCharAt(field, '1'));
    return rex.makeCall(OPERATOR, array, rex.makeLiteral(mask.toString()));
  }

  public static boolean isCalledBy(RexCall call) {
    return call.getOperator() instanceof Operator;
  }

  static ImmutableBitSet fields(RexCall call) {
    String mask = requireNonNull(RexLiteral.stringValue(call.getOperands().get(1)));
    return ImmutableBitSet.of(fields(mask).toArray());
  }

  private static IntStream fields(String mask) {
    return IntStream.range(0, mask.length()).filter(field -> mask.charAt(field) == '1');
  }

  private static RelDataType type(RelDataType array, String mask, RexBuilder rex) {
    RelDataTypeFactory types = rex.getTypeFactory();
    RexNode element = new RexInputRef(0, element(array));
    RelDataTypeFactory.Builder picked = types.builder();
    for (int index : fields(mask).toArray()) {
      RelDataTypeField field = element.getType().getFieldList().get(index);
      picked.add(field.getName(), rex.makeFieldAccess(element, index).getType());
    }
    return types.createTypeWithNullability(
        types.createArrayType(picked.build(), -1), array.isNullable());
  }

  private static RelDataType element(RelDataType array) {
    return requireNonNull(array.getComponentType());
  }
}
