package dev.whittle.rex.runtime;

import java.util.List;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * The values of one column of a batch of rows, or of one field of a struct, in the form that its
 * {@link Kind} names. The arrays are the vector's own, for a table to fill. Where a struct is NULL,
 * so are its fields.
 */
public final class ColumnVector {
  /** Where a vector has its values. */
  public enum Kind {
    /**
     * In {@link #longs}: integers, booleans as 0 and 1, and dates and times as Calcite's numbers.
     */
    LONG,
    /** In {@link #doubles}. */
    DOUBLE,
    /** In the vector of each {@link #field}. */
    STRUCT,
    /** In {@link #objects}, as in a row. */
    OBJECT;

    /** Returns the kind that holds a type. */
    public static Kind of(RelDataType type) {
      return type.isStruct()
          ? STRUCT
          : switch (type.getSqlTypeName()) {
            case BOOLEAN,
                TINYINT,
                SMALLINT,
                INTEGER,
                BIGINT,
                DATE,
                TIME,
                TIMESTAMP,
                TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                LONG;
            case REAL, FLOAT, DOUBLE -> DOUBLE;
            default -> OBJECT;
          };
    }
  }

  private final RelDataType type;
  private final Kind kind;
  private final boolean[] nulls;
  private final long[] longs;
  private final double[] doubles;
  private final @Nullable Object[] objects;
  private final List<ColumnVector> fields;

  /** Creates a vector with room for {@code capacity} values. */
  public ColumnVector(RelDataType type, int capacity) {
    this.type = type;
    this.kind = Kind.of(type);
    this.nulls = new boolean[capacity];
    this.longs = new long[kind == Kind.LONG ? capacity : 0];
    this.doubles = new double[kind == Kind.DOUBLE ? capacity : 0];
    this.objects = new Object[kind == Kind.OBJECT ? capacity : 0];
    this.fields =
        type.isStruct()
            ? type.getFieldList().stream()
                .map(field -> new ColumnVector(field.getType(), capacity))
                .toList()
            : List.of();
  }

  /** Returns the SQL type. */
  public RelDataType type() {
    return type;
  }

  /** Returns where the values are. */
  public Kind kind() {
    return kind;
  }

  /** Returns whether each value is NULL. */
  public boolean[] nulls() {
    return nulls;
  }

  /** Returns the values of {@link Kind#LONG}. */
  public long[] longs() {
    return longs;
  }

  /** Returns the values of {@link Kind#DOUBLE}. */
  public double[] doubles() {
    return doubles;
  }

  /** Returns the values of {@link Kind#OBJECT}. */
  public @Nullable Object[] objects() {
    return objects;
  }

  /** Returns one field of a {@link Kind#STRUCT}. */
  public ColumnVector field(int index) {
    return fields.get(index);
  }

  /** Returns a value as a row would hold it. */
  public @Nullable Object get(int row) {
    if (nulls[row]) {
      return null;
    }
    return switch (kind) {
      case STRUCT -> fieldsAt(row);
      case OBJECT -> objects[row];
      case DOUBLE ->
          type.getSqlTypeName() == SqlTypeName.REAL
              ? (Object) (float) doubles[row]
              : (Object) doubles[row];
      case LONG -> box(longs[row]);
    };
  }

  private Object box(long value) {
    return switch (type.getSqlTypeName()) {
      case BOOLEAN -> value != 0;
      case TINYINT -> (byte) value;
      case SMALLINT -> (short) value;
      case INTEGER, DATE, TIME -> (int) value;
      default -> value;
    };
  }

  /** Returns the first values of a {@link Kind#STRUCT} as rows. Each is made when it is reached. */
  public Enumerable<@Nullable Object[]> rows(int count) {
    return Linq4j.asEnumerable(Util.range(count)).select(row -> fieldsAt(row));
  }

  private @Nullable Object[] fieldsAt(int row) {
    @Nullable Object[] values = new Object[fields.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = fields.get(i).get(row);
    }
    return values;
  }

  /** Sets a value that is as a row would hold it. */
  public void set(int row, @Nullable Object value) {
    nulls[row] = value == null;
    if (kind == Kind.STRUCT) {
      for (int i = 0; i < fields.size(); i++) {
        fields.get(i).set(row, value == null ? null : ((Object[]) value)[i]);
      }
    } else if (kind == Kind.OBJECT) {
      objects[row] = value;
    } else if (value instanceof Boolean flag) {
      longs[row] = flag ? 1 : 0;
    } else if (value instanceof Number number && kind == Kind.LONG) {
      longs[row] = number.longValue();
    } else if (value instanceof Number number) {
      doubles[row] = number.doubleValue();
    }
  }
}
