package dev.whittle.parquet;

import java.util.List;
import java.util.function.Consumer;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.jspecify.annotations.Nullable;

/** Reads a file's schema, with the forms of lists and maps that older writers use. */
record Shapes(boolean cutsTimes) {

  Shape.Struct struct(GroupType group) {
    return new Shape.Struct(group, group.getFields().stream().map(this::field).toList());
  }

  private Shape field(Type type) {
    return type.isRepetition(Repetition.REPEATED) ? new Shape.Repeated(value(type)) : value(type);
  }

  /** Returns the shape of one value of a field, however many the field has. */
  private Shape value(Type type) {
    if (type.isPrimitive()) {
      Scalar scalar = Scalars.of(type.asPrimitiveType());
      return scalar == null ? new Unsupported(type) : scalar.cutting(cutsTimes);
    }
    GroupType group = type.asGroupType();
    LogicalTypeAnnotation annotation = group.getLogicalTypeAnnotation();
    if (annotation == null && group.getFieldCount() > 0) {
      return struct(group);
    }
    if (group.getFieldCount() != 1 || !group.getType(0).isRepetition(Repetition.REPEATED)) {
      return new Unsupported(group);
    }
    Type repeated = group.getType(0);
    if (annotation instanceof ListLogicalTypeAnnotation) {
      return new Shape.Wrapper(group, new Shape.Repeated(element(group, repeated)));
    }
    if ((annotation instanceof MapLogicalTypeAnnotation
            || annotation instanceof MapKeyValueTypeAnnotation)
        && repeated instanceof GroupType pair
        && (pair.getFieldCount() == 1 || pair.getFieldCount() == 2)) {
      return new Shape.Pairs(
          group, field(pair.getType(0)), pair.getFieldCount() == 1 ? null : field(pair.getType(1)));
    }
    return new Unsupported(group);
  }

  /** In a list of two levels, the repeated field is the element. In one of three, it holds it. */
  private Shape element(GroupType list, Type repeated) {
    if (repeated instanceof GroupType middle
        && middle.getFieldCount() == 1
        && !middle.getType(0).isRepetition(Repetition.REPEATED)
        && !middle.getName().equals("array")
        && !middle.getName().equals(list.getName() + "_tuple")) {
      return new Shape.Wrapper(middle, value(middle.getType(0)));
    }
    return value(repeated);
  }

  /** A field that only a query that reads it fails on. */
  private record Unsupported(Type stored) implements Shape {
    private String typeName() {
      LogicalTypeAnnotation annotation = stored.getLogicalTypeAnnotation();
      return annotation == null ? "ROW()" : annotation.toString();
    }

    @Override
    public Column column(String name, String file) {
      return new Column(name, SqlTypeName.ANY, -1, 0, List.of(), typeName(), file);
    }

    @Override
    public Shape firstLeaf() {
      return stored.isPrimitive()
          ? Scalar.raw(stored.asPrimitiveType())
          : new Shapes(false).struct(stored.asGroupType()).firstLeaf();
    }

    @Override
    public Shape narrow(RelDataType wanted) {
      throw refusal();
    }

    @Override
    public Converter converter(Consumer<@Nullable Object> sink) {
      throw refusal();
    }

    private UnsupportedOperationException refusal() {
      return new UnsupportedOperationException(
          "column %s has the type %s, which is not supported"
              .formatted(stored.getName(), typeName()));
    }
  }
}
