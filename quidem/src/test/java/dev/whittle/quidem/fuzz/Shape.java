package dev.whittle.quidem.fuzz;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.type.SqlTypeName;

/**
 * The type of a generated value. Every leaf is an integer, and the fields of a struct are F0, F1
 * and so on. In a table, F0 is unique, so a query can put structs in one order without reading them
 * whole.
 *
 * @param parts the fields of a struct, or the one element of an array or a map
 */
record Shape(Kind kind, Nulls nulls, List<Shape> parts) {
  static final Shape NUMBER = new Shape(Kind.NUMBER, Nulls.DEEP, List.of());
  static final Shape KEY = new Shape(Kind.KEY, Nulls.NONE, List.of());

  /** What a query builds with ROW. */
  static final Shape PAIR = new Shape(Kind.STRUCT, Nulls.NONE, List.of(NUMBER, NUMBER));

  enum Kind {
    NUMBER,
    KEY,
    STRUCT,
    ARRAY,
    MAP
  }

  /** Calcite usually makes the fields of a nullable struct nullable too, but need not. */
  enum Nulls {
    DEEP,
    NONE,
    SHALLOW
  }

  /** Returns a struct. Arrays are only in structs, as Calcite cannot scan an array of structs. */
  static Shape struct(Choices choose, int depth) {
    List<Shape> fields = new ArrayList<>(List.of(KEY, NUMBER));
    for (int i = choose.nextInt(3); i >= 0; i--) {
      fields.add(depth == 0 ? number(choose) : any(choose, depth - 1));
    }
    return new Shape(Kind.STRUCT, nulls(choose), fields);
  }

  static Shape map(Choices choose) {
    return new Shape(Kind.MAP, nulls(choose), List.of(struct(choose, 0)));
  }

  static Shape number(Choices choose) {
    return new Shape(Kind.NUMBER, choose.oneIn(3) ? Nulls.NONE : Nulls.DEEP, List.of());
  }

  private static Shape any(Choices choose, int depth) {
    return switch (choose.nextInt(6)) {
      case 0 -> number(choose);
      case 1, 2 -> struct(choose, depth);
      case 3 -> new Shape(Kind.ARRAY, nulls(choose), List.of(NUMBER));
      case 4 -> new Shape(Kind.ARRAY, Nulls.NONE, List.of(struct(choose, 0).with(Nulls.NONE)));
      default -> map(choose);
    };
  }

  private static Nulls nulls(Choices choose) {
    return choose.of(List.of(Nulls.DEEP, Nulls.DEEP, Nulls.DEEP, Nulls.NONE, Nulls.SHALLOW));
  }

  private Shape with(Nulls other) {
    return new Shape(kind, other, parts);
  }

  boolean isNested() {
    return !parts.isEmpty();
  }

  /** Returns what to append to a value of this shape to get numbers that determine it. */
  List<String> identity() {
    return switch (kind) {
      case NUMBER, KEY -> List.of("");
      case STRUCT -> equals(PAIR) ? List.of(".f0", ".f1", " IS NULL") : List.of(".f0");
      case ARRAY -> List.of("[1]" + parts.get(0).identity().get(0), " IS NULL");
      case MAP -> List.of("['a'].f0");
    };
  }

  RelDataType calciteType(RelDataTypeFactory types) {
    List<RelDataType> inner = parts.stream().map(part -> part.calciteType(types)).toList();
    RelDataType type =
        switch (kind) {
          case NUMBER, KEY -> types.createSqlType(SqlTypeName.INTEGER);
          case STRUCT -> types.createStructType(inner, fieldNames());
          case ARRAY -> types.createArrayType(inner.get(0), -1);
          case MAP -> types.createMapType(types.createSqlType(SqlTypeName.VARCHAR), inner.get(0));
        };
    return switch (nulls) {
      case NONE -> type;
      case DEEP -> types.createTypeWithNullability(type, true);
      case SHALLOW -> types.enforceTypeWithNullability(type, true);
    };
  }

  List<String> fieldNames() {
    return IntStream.range(0, parts.size()).mapToObj(i -> "F" + i).toList();
  }

  String duckDbType() {
    return switch (kind) {
      case NUMBER, KEY -> "INTEGER";
      case STRUCT -> "STRUCT(" + duckDbFields() + ")";
      case ARRAY -> parts.get(0).duckDbType() + "[]";
      case MAP -> "MAP(VARCHAR, " + parts.get(0).duckDbType() + ")";
    };
  }

  String duckDbFields() {
    return IntStream.range(0, parts.size())
        .mapToObj(i -> "F" + i + " " + parts.get(i).duckDbType())
        .collect(joining(", "));
  }

  /** Returns a value as a Calcite table holds it. */
  Object value(Choices choose, IntSupplier keys) {
    return nulls != Nulls.NONE && choose.oneIn(4) ? null : presentValue(choose, keys);
  }

  private Object presentValue(Choices choose, IntSupplier keys) {
    return switch (kind) {
      case NUMBER -> choose.nextInt(4);
      case KEY -> keys.getAsInt();
      case STRUCT -> parts.stream().map(part -> part.value(choose, keys)).toArray();
      case ARRAY -> array(choose, keys);
      case MAP -> {
        Map<String, Object> map = new LinkedHashMap<>();
        map.put("a", parts.get(0).presentValue(choose, keys));
        if (choose.nextBoolean()) {
          map.put("b", parts.get(0).value(choose, keys));
        }
        yield map;
      }
    };
  }

  private List<?> array(Choices choose, IntSupplier keys) {
    int size = choose.nextInt(4);
    if (!parts.get(0).isNested()) {
      return Arrays.asList(size, 0, null).subList(0, size);
    }
    // UNNEST takes each struct as a list.
    return IntStream.range(0, size)
        .mapToObj(i -> Arrays.asList((Object[]) parts.get(0).presentValue(choose, keys)))
        .toList();
  }

  String duckDbLiteral(Object value) {
    if (value == null || !isNested()) {
      return String.valueOf(value);
    }
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(e -> "'" + e.getKey() + "': " + parts.get(0).duckDbLiteral(e.getValue()))
          .collect(joining(", ", "MAP {", "}"));
    }
    List<?> values = value instanceof Object[] array ? Arrays.asList(array) : (List<?>) value;
    return kind == Kind.ARRAY
        ? values.stream().map(parts.get(0)::duckDbLiteral).collect(joining(", ", "[", "]"))
        : IntStream.range(0, parts.size())
            .mapToObj(i -> "'F" + i + "': " + parts.get(i).duckDbLiteral(values.get(i)))
            .collect(joining(", ", "{", "}"));
  }
}
