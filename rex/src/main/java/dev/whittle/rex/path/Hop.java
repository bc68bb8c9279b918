package dev.whittle.rex.path;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * One step from a nested value to a part of it. No hop can fail, so it may run on a row that is
 * later dropped.
 */
@API(status = API.Status.INTERNAL)
public sealed interface Hop {
  /** Fields come first, in the order of their struct. */
  Comparator<Hop> ORDER =
      Comparator.<Hop>comparingInt(hop -> hop instanceof Field f ? f.index() : Integer.MAX_VALUE)
          .thenComparing(Hop::toString);

  /** Returns the expression that takes this hop from {@code value}. */
  RexNode from(RexNode value, RexBuilder rex);

  /** Returns the type that this hop reaches, though not its nullability. */
  RelDataType reaches(RelDataType value);

  /** Returns a word for a column's name. */
  String word(RelDataType value);

  /** Returns the text that follows the value in a message. */
  String suffix(RelDataType value);

  /** Returns the hop that a node takes from its first operand, or null if it does anything else. */
  static @Nullable Hop of(RexNode node) {
    if (node instanceof RexFieldAccess access) {
      return new Field(access.getField().getIndex());
    }
    if (node instanceof RexCall call && PickFields.isCalledBy(call)) {
      return new Pick(PickFields.fields(call));
    }
    // By name, as OFFSET and ORDINAL are of the kind ITEM too, and throw past the end.
    if (node instanceof RexCall call
        && call.isA(SqlKind.ITEM)
        && call.getOperator().getName().equals("ITEM")
        && call.getOperands().get(1) instanceof RexLiteral key
        && Item.isSafe(call.getOperands().get(0).getType(), key)) {
      return new Item(key);
    }
    return null;
  }

  /** To the field of a struct at a position. */
  record Field(int index) implements Hop {
    @Override
    public RexNode from(RexNode value, RexBuilder rex) {
      return rex.makeFieldAccess(value, index);
    }

    @Override
    public RelDataType reaches(RelDataType value) {
      return value.getFieldList().get(index).getType();
    }

    @Override
    public String word(RelDataType value) {
      return value.getFieldList().get(index).getName();
    }

    @Override
    public String suffix(RelDataType value) {
      return "." + word(value);
    }
  }

  /** To the element of an array or the value of a map at a constant, or to NULL if it has none. */
  record Item(RexLiteral key) implements Hop {
    /** Flink refuses an index below 1, and a sorted map throws on a key of another class. */
    private static boolean isSafe(RelDataType container, RexLiteral key) {
      SqlTypeName keyType = key.getType().getSqlTypeName();
      if (key.isNull()) {
        return false;
      }
      if (container.getSqlTypeName() == SqlTypeName.ARRAY) {
        return container.getComponentType() != null
            && keyType == SqlTypeName.INTEGER
            && RexLiteral.intValue(key) >= 1;
      }
      RelDataType keys = container.getKeyType();
      return keys != null
          && (keys.getSqlTypeName() == keyType
              || (SqlTypeUtil.isCharacter(keys) && SqlTypeUtil.isCharacter(key.getType())));
    }

    @Override
    public RexNode from(RexNode value, RexBuilder rex) {
      return rex.makeCall(SqlStdOperatorTable.ITEM, value, key);
    }

    @Override
    public RelDataType reaches(RelDataType value) {
      RelDataType element = value.getComponentType();
      return element != null ? element : requireNonNull(value.getValueType());
    }

    @Override
    public String word(RelDataType value) {
      return String.valueOf(key.getValue2());
    }

    @Override
    public String suffix(RelDataType value) {
      return "[" + key + "]";
    }
  }

  /** From an array of structs to an array of some of their fields. It ends a path. */
  record Pick(ImmutableBitSet fields) implements Hop {
    @Override
    public RexNode from(RexNode value, RexBuilder rex) {
      return PickFields.call(value, fields, rex);
    }

    @Override
    public RelDataType reaches(RelDataType value) {
      return value;
    }

    @Override
    public String word(RelDataType value) {
      return "PICKED";
    }

    @Override
    public String suffix(RelDataType value) {
      RelDataType element = requireNonNull(value.getComponentType());
      return fields.asList().stream().map(element.getFieldNames()::get).toList().toString();
    }
  }

  /**
   * To a boolean that says whether the value is there. Where an outer join pads it, NULL means
   * FALSE. It ends a path.
   */
  record Presence() implements Hop {
    @Override
    public RexNode from(RexNode value, RexBuilder rex) {
      return rex.makeCall(SqlStdOperatorTable.IS_NOT_NULL, value);
    }

    @Override
    public RelDataType reaches(RelDataType value) {
      return value;
    }

    @Override
    public String word(RelDataType value) {
      return "PRESENT";
    }

    @Override
    public String suffix(RelDataType value) {
      return " IS NOT NULL";
    }
  }
}
