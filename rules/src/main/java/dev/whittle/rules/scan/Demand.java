package dev.whittle.rules.scan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rel.type.RelDataTypeFieldImpl;
import org.apache.calcite.rel.type.RelRecordType;
import org.apache.calcite.sql.type.ArraySqlType;
import org.apache.calcite.sql.type.MapSqlType;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * What is needed of a value: all of it, or some of its fields. The demand on an array or a map is
 * that on each of its values.
 */
final class Demand {
  private final NavigableMap<Integer, Demand> fields = new TreeMap<>();
  private boolean whole;

  /** Adds a field to the demand, as yet with nothing inside it. */
  Demand field(int index) {
    return whole ? this : fields.computeIfAbsent(index, absent -> new Demand());
  }

  void needWhole() {
    whole = true;
  }

  boolean isEmpty() {
    return !whole && fields.isEmpty();
  }

  /** Returns where a needed field stands once the others are gone. */
  int positionOf(int index) {
    return whole ? index : fields.headMap(index).size();
  }

  /**
   * Returns {@code type} without the fields that are not needed. It goes around the type factory,
   * which would make each field of a nullable struct nullable.
   */
  RelDataType narrow(RelDataType type) {
    if (whole) {
      return type;
    }
    if (type instanceof ArraySqlType array) {
      return new ArraySqlType(narrow(array.getComponentType()), type.isNullable());
    }
    if (type instanceof MapSqlType map) {
      return new MapSqlType(map.getKeyType(), narrow(map.getValueType()), type.isNullable());
    }
    return type.isStruct() && type.getFieldCount() > 0 ? narrowStruct(type) : type;
  }

  private RelDataType narrowStruct(RelDataType struct) {
    // A table finds the fields by name.
    if (new HashSet<>(struct.getFieldNames()).size() < struct.getFieldCount()) {
      needWhole();
      return struct;
    }
    // Only whether it is NULL matters, but Calcite cannot run a struct of no fields.
    if (fields.isEmpty()) {
      field(cheapestField(struct));
    }
    List<RelDataTypeField> kept = new ArrayList<>();
    fields.forEach(
        (index, demand) -> {
          RelDataTypeField field = struct.getFieldList().get(index);
          kept.add(
              new RelDataTypeFieldImpl(
                  field.getName(), kept.size(), demand.narrow(field.getType())));
        });
    return kept.equals(struct.getFieldList())
        ? struct
        : new RelRecordType(struct.getStructKind(), kept, struct.isNullable());
  }

  private static int cheapestField(RelDataType struct) {
    return struct.getFieldList().stream()
        .min(Comparator.comparingInt(field -> bulk(field.getType())))
        .orElseThrow()
        .getIndex();
  }

  private static int bulk(RelDataType type) {
    if (SqlTypeUtil.isNumeric(type)
        || SqlTypeUtil.isBoolean(type)
        || SqlTypeUtil.isDatetime(type)) {
      return 0;
    }
    return SqlTypeUtil.isString(type) ? 1 : type.isStruct() ? 2 : 3;
  }
}
