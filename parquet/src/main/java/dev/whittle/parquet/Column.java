package dev.whittle.parquet;

import dev.whittle.rules.scan.ExactTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.apache.calcite.rel.type.StructKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * The type of a column or of a part of one, over all the files of a table.
 *
 * @param parts the fields of a ROW, the element of an ARRAY, or the key and the value of a MAP
 * @param label the type as a message names it
 * @param file a file in which it has this type
 */
record Column(
    String name,
    SqlTypeName type,
    int precision,
    int scale,
    List<Column> parts,
    String label,
    String file) {
  private static final int NONE = -1;
  private static final int MAX_DIGITS = 38;
  static final int MILLIS = 3;
  private static final Map<SqlTypeName, Integer> DIGITS =
      Map.of(
          SqlTypeName.TINYINT,
          3,
          SqlTypeName.SMALLINT,
          5,
          SqlTypeName.INTEGER,
          10,
          SqlTypeName.BIGINT,
          19);

  static Column nested(String name, SqlTypeName type, List<Column> parts, String file) {
    return new Column(name, type, NONE, 0, parts, type.getName(), file);
  }

  static Column leaf(String name, SqlTypeName type, String file) {
    return new Column(name, type, NONE, 0, List.of(), type.getSpaceName(), file);
  }

  static Column time(String name, SqlTypeName type, int precision, String file) {
    return new Column(name, type, precision, 0, List.of(), type.getSpaceName(), file);
  }

  /** Returns whether Calcite's default types would lose digits of this one's. */
  boolean needsExactTypes() {
    return type == SqlTypeName.DECIMAL
        ? precision > RelDataTypeSystem.DEFAULT.getMaxPrecision(type)
        : (precision > MILLIS && type != SqlTypeName.TIME)
            || parts.stream().anyMatch(Column::needsExactTypes);
  }

  static Column decimal(String name, int precision, int scale, String file) {
    return new Column(
        name,
        SqlTypeName.DECIMAL,
        precision,
        scale,
        List.of(),
        "DECIMAL(%s, %s)".formatted(precision, scale),
        file);
  }

  /**
   * Returns the place of a name among others: of the same, or else of the only one that differs in
   * case; or -1.
   */
  static int find(String name, List<String> names) {
    int exact = names.indexOf(name);
    int[] alike =
        exact >= 0
            ? new int[] {exact}
            : IntStream.range(0, names.size())
                .filter(i -> names.get(i).equalsIgnoreCase(name))
                .toArray();
    return alike.length == 1 ? alike[0] : -1;
  }

  List<String> partNames() {
    return parts.stream().map(Column::name).toList();
  }

  Column withParts(List<Column> others) {
    return new Column(name, type, precision, scale, others, label, file);
  }

  /**
   * Returns the type that holds this one's values and another's.
   *
   * @param mayGrow false if this type is already in use; then the other's further fields are
   *     ignored, and a wider number is a conflict
   * @throws ParquetFileException if there is none
   */
  Column merge(Column other, String path, boolean mayGrow) {
    if (other.type == SqlTypeName.NULL || (type == SqlTypeName.NULL && mayGrow)) {
      return other.type == SqlTypeName.NULL ? this : other.named(name);
    }
    if (type == other.type && !parts.isEmpty()) {
      return withParts(mergeParts(other, path, mayGrow));
    }
    Column wider =
        !label.equals(other.label) ? widest(other) : other.precision > precision ? other : this;
    if (wider == null || (!mayGrow && !wider.label.equals(label))) {
      throw new ParquetFileException(
          Path.of(other.file),
          "column %s is %s here, but %s in %s"
              .formatted(path, other.label, label, mayGrow ? file : "the table as it was opened"));
    }
    return wider.named(name);
  }

  private Column named(String other) {
    return new Column(other, type, precision, scale, parts, label, file);
  }

  private List<Column> mergeParts(Column other, String path, boolean mayGrow) {
    List<Column> merged = new ArrayList<>(parts);
    List<String> ours = partNames();
    List<String> theirs = other.partNames();
    for (Column part : other.parts) {
      int index = find(part.name, ours);
      if (index >= 0 && theirs.get(Math.max(0, find(ours.get(index), theirs))).equals(part.name)) {
        merged.set(
            index,
            parts
                .get(index)
                .merge(
                    part,
                    type == SqlTypeName.ROW && !path.isEmpty()
                        ? path + "." + part.name
                        : path + part.name,
                    mayGrow));
      } else if (mayGrow) {
        merged.add(part);
      }
    }
    return merged;
  }

  /** Returns the type of number that loses nothing of either, or null. */
  private @Nullable Column widest(Column other) {
    if (isExact() && other.isExact()) {
      int fraction = Math.max(scale, other.scale);
      int digits = Math.max(wholeDigits(), other.wholeDigits()) + fraction;
      return type != SqlTypeName.DECIMAL && other.type != SqlTypeName.DECIMAL
          ? (wholeDigits() >= other.wholeDigits() ? this : other)
          : digits <= MAX_DIGITS ? decimal(name, digits, fraction, file) : null;
    }
    return fitsDouble() && other.fitsDouble()
        ? leaf(name, SqlTypeName.DOUBLE, other.type == SqlTypeName.DOUBLE ? other.file : file)
        : null;
  }

  private boolean isExact() {
    return type == SqlTypeName.DECIMAL || DIGITS.containsKey(type);
  }

  private int wholeDigits() {
    return DIGITS.getOrDefault(type, precision - scale);
  }

  private boolean fitsDouble() {
    return SqlTypeName.APPROX_TYPES.contains(type)
        || (DIGITS.containsKey(type) && type != SqlTypeName.BIGINT);
  }

  RelDataType rowType(RelDataTypeFactory types) {
    return struct(types, StructKind.FULLY_QUALIFIED);
  }

  /** Every type is nullable, so that the files of a folder need not agree on that. */
  private RelDataType nullableType(RelDataTypeFactory types) {
    return types.createTypeWithNullability(sqlType(types), true);
  }

  private RelDataType sqlType(RelDataTypeFactory types) {
    return switch (type) {
      // With this kind, a query can write ship.city as well as orders.ship.city.
      case ROW -> struct(types, StructKind.PEEK_FIELDS_NO_EXPAND);
      case ARRAY -> types.createArrayType(parts.get(0).nullableType(types), -1);
      case MAP ->
          types.createMapType(parts.get(0).sqlType(types), parts.get(1).nullableType(types));
      case DECIMAL -> types.createSqlType(type, precision, scale);
      case NULL -> types.createSqlType(SqlTypeName.INTEGER);
      case TIME -> types.createSqlType(type, MILLIS);
      case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          types.createSqlType(
              type, types.getTypeSystem() instanceof ExactTable.FineUnits ? precision : MILLIS);
      default -> types.createSqlType(type);
    };
  }

  private RelDataType struct(RelDataTypeFactory types, StructKind kind) {
    RelDataTypeFactory.Builder builder = types.builder().kind(kind);
    parts.forEach(part -> builder.add(part.name, part.nullableType(types)));
    return builder.build();
  }
}
