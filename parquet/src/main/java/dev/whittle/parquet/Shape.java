package dev.whittle.parquet;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.StructKind;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** A field of a file, and the SQL value that it stands for. */
interface Shape {
  /** Returns the field as the file declares it, less what has been narrowed away. */
  Type stored();

  /** Returns the SQL type. The caller makes it nullable. */
  RelDataType sqlType(RelDataTypeFactory types);

  /** Returns the part of this field that gives {@code wanted}, a part of its SQL type. */
  Shape narrow(RelDataType wanted);

  /** Returns a converter that hands each value to {@code sink}. */
  Converter converter(Consumer<@Nullable Object> sink);

  /** Adds the path and the type of each leaf, as text by which two files can be compared. */
  void addLeaves(String path, Map<String, String> leaves);

  /** Every type is nullable, so that the files of a folder need not agree on that. */
  default RelDataType nullableType(RelDataTypeFactory types) {
    return types.createTypeWithNullability(sqlType(types), true);
  }

  /** A group of named fields. */
  record Struct(GroupType group, List<Shape> fields) implements Shape {
    @Override
    public GroupType stored() {
      return group.withNewFields(fields.stream().map(Shape::stored).toList());
    }

    RelDataType rowType(RelDataTypeFactory types) {
      return struct(types, StructKind.FULLY_QUALIFIED);
    }

    /** With this kind, a query can write {@code ship.city} as well as {@code orders.ship.city}. */
    @Override
    public RelDataType sqlType(RelDataTypeFactory types) {
      return struct(types, StructKind.PEEK_FIELDS_NO_EXPAND);
    }

    private RelDataType struct(RelDataTypeFactory types, StructKind kind) {
      RelDataTypeFactory.Builder builder = types.builder().kind(kind);
      for (int i = 0; i < fields.size(); i++) {
        builder.add(group.getFieldName(i), fields.get(i).nullableType(types));
      }
      return builder.build();
    }

    @Override
    public Struct narrow(RelDataType wanted) {
      List<Shape> kept =
          wanted.getFieldList().stream()
              .map(
                  field -> fields.get(group.getFieldIndex(field.getName())).narrow(field.getType()))
              .toList();
      return new Struct(group.withNewFields(kept.stream().map(Shape::stored).toList()), kept);
    }

    @Override
    public Converter converter(Consumer<@Nullable Object> sink) {
      return new FieldsConverter(fields, sink::accept);
    }

    @Override
    public void addLeaves(String path, Map<String, String> leaves) {
      for (int i = 0; i < fields.size(); i++) {
        fields.get(i).addLeaves((path.isEmpty() ? "" : path + ".") + group.getFieldName(i), leaves);
      }
    }
  }

  /** A repeated field. Its converter gives the elements, and the group around it gathers them. */
  record Repeated(Shape element) implements Shape {
    @Override
    public Type stored() {
      return element.stored();
    }

    @Override
    public RelDataType sqlType(RelDataTypeFactory types) {
      return types.createArrayType(element.nullableType(types), -1);
    }

    @Override
    public Shape narrow(RelDataType wanted) {
      return new Repeated(element.narrow(requireNonNull(wanted.getComponentType())));
    }

    @Override
    public Converter converter(Consumer<@Nullable Object> sink) {
      return element.converter(
          value -> sink.accept(value instanceof Object[] struct ? Arrays.asList(struct) : value));
    }

    @Override
    public void addLeaves(String path, Map<String, String> leaves) {
      element.addLeaves(path + "[]", leaves);
    }
  }

  /** A group that stands for its one field, as do the two outer levels of a list. */
  record Wrapper(GroupType group, Shape content) implements Shape {
    @Override
    public Type stored() {
      return group.withNewFields(content.stored());
    }

    @Override
    public RelDataType sqlType(RelDataTypeFactory types) {
      return content.sqlType(types);
    }

    @Override
    public Shape narrow(RelDataType wanted) {
      return new Wrapper(group, content.narrow(wanted));
    }

    @Override
    public Converter converter(Consumer<@Nullable Object> sink) {
      return new FieldsConverter(List.of(content), values -> sink.accept(values[0]));
    }

    @Override
    public void addLeaves(String path, Map<String, String> leaves) {
      content.addLeaves(path, leaves);
    }
  }

  /** A map: a group around repeated pairs. */
  record Pairs(GroupType group, Shape key, Shape value) implements Shape {
    private Shape pairs() {
      return new Repeated(new Struct(group.getType(0).asGroupType(), List.of(key, value)));
    }

    @Override
    public Type stored() {
      return group.withNewFields(pairs().stored());
    }

    @Override
    public RelDataType sqlType(RelDataTypeFactory types) {
      return types.createMapType(key.sqlType(types), value.nullableType(types));
    }

    @Override
    public Shape narrow(RelDataType wanted) {
      return new Pairs(
          group,
          key.narrow(requireNonNull(wanted.getKeyType())),
          value.narrow(requireNonNull(wanted.getValueType())));
    }

    @Override
    public Converter converter(Consumer<@Nullable Object> sink) {
      return new FieldsConverter(
          List.of(pairs()), values -> sink.accept(toMap((List<?>) requireNonNull(values[0]))));
    }

    private static Map<?, ?> toMap(List<?> pairs) {
      Map<Object, Object> map = new LinkedHashMap<>();
      for (Object pair : pairs) {
        map.put(((List<?>) pair).get(0), ((List<?>) pair).get(1));
      }
      return map;
    }

    @Override
    public void addLeaves(String path, Map<String, String> leaves) {
      key.addLeaves(path + "{key}", leaves);
      value.addLeaves(path + "{value}", leaves);
    }
  }
}
