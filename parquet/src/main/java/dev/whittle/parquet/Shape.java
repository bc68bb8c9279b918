package dev.whittle.parquet;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.Util;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** A field of a file, and the SQL value that it stands for. */
interface Shape {
  /** Returns the field as the file declares it, less what has been narrowed away. */
  Type stored();

  /** Returns the SQL type, as that of a column of {@code file}. */
  Column column(String name, String file);

  /**
   * Returns the part of this field that gives {@code wanted}, a part of the table's type for it.
   * That may be wider, and have more fields.
   */
  Shape narrow(RelDataType wanted);

  /**
   * Returns the field with just its first leaf, which is enough to tell where a struct around it is
   * NULL.
   */
  Shape firstLeaf();

  /** Returns a converter that hands each value to {@code sink}. */
  Converter converter(Consumer<@Nullable Object> sink);

  /**
   * A group of named fields.
   *
   * @param places where the SQL struct has each field; at {@code width} for one that it lacks
   */
  record Struct(GroupType group, List<Shape> fields, List<Integer> places, int width)
      implements Shape {
    Struct(GroupType group, List<Shape> fields) {
      this(group, fields, Util.range(fields.size()), fields.size());
    }

    @Override
    public GroupType stored() {
      return group.withNewFields(fields.stream().map(Shape::stored).toList());
    }

    private List<String> names() {
      return fields.stream().map(field -> field.stored().getName()).toList();
    }

    @Override
    public Column column(String name, String file) {
      return Column.nested(
          name,
          SqlTypeName.ROW,
          fields.stream().map(field -> field.column(field.stored().getName(), file)).toList(),
          file);
    }

    /**
     * Returns the field that stands for each of some names, or null where the file has none, or one
     * that is always NULL.
     */
    List<@Nullable Shape> find(List<String> wanted) {
      List<String> names = names();
      List<@Nullable Shape> found = new ArrayList<>();
      for (String name : wanted) {
        int index = Column.find(name, names);
        boolean isOurs =
            index >= 0 && (names.get(index).equals(name) || !wanted.contains(names.get(index)));
        found.add(
            !isOurs
                    || (fields.get(index) instanceof Scalar leaf
                        && leaf.typeName() == SqlTypeName.NULL)
                ? null
                : fields.get(index));
      }
      return found;
    }

    @Override
    public Struct narrow(RelDataType wanted) {
      List<Shape> kept = new ArrayList<>();
      List<Integer> at = new ArrayList<>();
      Ord.forEach(
          find(wanted.getFieldNames()),
          (field, place) -> {
            if (field != null) {
              kept.add(field.narrow(wanted.getFieldList().get(place).getType()));
              at.add(place);
            }
          });
      return kept.isEmpty()
          ? probe(wanted.getFieldCount())
          : new Struct(group, kept, at, wanted.getFieldCount());
    }

    private Struct probe(int fieldCount) {
      return new Struct(group, List.of(fields.get(0).firstLeaf()), List.of(fieldCount), fieldCount);
    }

    @Override
    public Struct firstLeaf() {
      return probe(0);
    }

    @Override
    public Converter converter(Consumer<@Nullable Object> sink) {
      return new FieldsConverter(fields, places, width, sink::accept);
    }
  }

  /** A repeated field. Its converter gives the elements, and the group around it gathers them. */
  record Repeated(Shape element) implements Shape {
    @Override
    public Type stored() {
      return element.stored();
    }

    @Override
    public Column column(String name, String file) {
      return Column.nested(name, SqlTypeName.ARRAY, List.of(element.column("[]", file)), file);
    }

    @Override
    public Shape narrow(RelDataType wanted) {
      return new Repeated(element.narrow(requireNonNull(wanted.getComponentType())));
    }

    @Override
    public Shape firstLeaf() {
      return new Repeated(element.firstLeaf());
    }

    @Override
    public Converter converter(Consumer<@Nullable Object> sink) {
      return element.converter(
          value -> sink.accept(value instanceof Object[] struct ? Arrays.asList(struct) : value));
    }
  }

  /** A group that stands for its one field, as do the two outer levels of a list. */
  record Wrapper(GroupType group, Shape content) implements Shape {
    @Override
    public Type stored() {
      return group.withNewFields(content.stored());
    }

    @Override
    public Column column(String name, String file) {
      return content.column(name, file);
    }

    @Override
    public Shape narrow(RelDataType wanted) {
      return new Wrapper(group, content.narrow(wanted));
    }

    @Override
    public Shape firstLeaf() {
      return new Wrapper(group, content.firstLeaf());
    }

    @Override
    public Converter converter(Consumer<@Nullable Object> sink) {
      return new FieldsConverter(List.of(content), List.of(0), 1, values -> sink.accept(values[0]));
    }
  }

  /** A map: a group around repeated pairs. Without a value, each key has NULL. */
  record Pairs(GroupType group, Shape key, @Nullable Shape value) implements Shape {
    private Shape pairs() {
      List<Shape> fields = value == null ? List.of(key) : List.of(key, value);
      return new Repeated(
          new Struct(group.getType(0).asGroupType(), fields, Util.range(fields.size()), 2));
    }

    @Override
    public Type stored() {
      return group.withNewFields(pairs().stored());
    }

    @Override
    public Column column(String name, String file) {
      return Column.nested(
          name,
          SqlTypeName.MAP,
          List.of(
              key.column("{key}", file),
              value == null
                  ? Column.leaf("{value}", SqlTypeName.NULL, file)
                  : value.column("{value}", file)),
          file);
    }

    @Override
    public Shape narrow(RelDataType wanted) {
      return new Pairs(
          group,
          key.narrow(requireNonNull(wanted.getKeyType())),
          value == null ? null : value.narrow(requireNonNull(wanted.getValueType())));
    }

    @Override
    public Shape firstLeaf() {
      return new Pairs(group, key.firstLeaf(), null);
    }

    @Override
    public Converter converter(Consumer<@Nullable Object> sink) {
      return new FieldsConverter(
          List.of(pairs()),
          List.of(0),
          1,
          values -> sink.accept(toMap((List<?>) requireNonNull(values[0]))));
    }

    private static Map<?, ?> toMap(List<?> pairs) {
      Map<Object, Object> map = new LinkedHashMap<>();
      for (Object pair : pairs) {
        map.put(((List<?>) pair).get(0), ((List<?>) pair).get(1));
      }
      return map;
    }
  }
}
