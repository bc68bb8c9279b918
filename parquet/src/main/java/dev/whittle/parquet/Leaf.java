package dev.whittle.parquet;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import dev.whittle.rex.runtime.ColumnVector;
import dev.whittle.rules.scan.Batch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.util.Util;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * A field of a file that fills one vector of a batch: a scalar outside any list, or a whole list or
 * map.
 *
 * @param structs the groups around it, the file's row first
 * @param vectors the vector of each of those
 * @param target the vector of the field, or null if it is read only to tell where those are NULL
 */
record Leaf(
    List<Shape.Struct> structs,
    List<ColumnVector> vectors,
    Shape shape,
    @Nullable ColumnVector target) {
  /** Fills a batch from the pages of one row group. */
  interface Reader {
    void read(int rows) throws IOException;
  }

  /**
   * Returns the leaves of a file that a batch needs. Fills each vector that the file lacks with its
   * constant, or with NULL.
   */
  static List<Leaf> of(Shape.Struct row, Batch batch, Map<String, @Nullable Object> constants) {
    List<Leaf> leaves = new ArrayList<>();
    add(List.of(row), List.of(batch.row()), constants, leaves);
    return leaves;
  }

  private static void add(
      List<Shape.Struct> structs,
      List<ColumnVector> vectors,
      Map<String, @Nullable Object> constants,
      List<Leaf> leaves) {
    Shape.Struct struct = Util.last(structs);
    List<String> names = Util.last(vectors).type().getFieldNames();
    int before = leaves.size();
    Ord.forEach(
        struct.find(names),
        (field, index) -> {
          ColumnVector vector = Util.last(vectors).field(index);
          if (field == null) {
            IntStream.range(0, vector.nulls().length)
                .forEach(row -> vector.set(row, constants.get(names.get(index))));
          } else if (field instanceof Shape.Struct inner) {
            add(plus(structs, inner), plus(vectors, vector), Map.of(), leaves);
          } else {
            leaves.add(new Leaf(structs, vectors, field.narrow(vector.type()), vector));
          }
        });
    if (leaves.size() == before && structs.size() > 1) {
      leaves.add(new Leaf(structs, vectors, struct.fields().get(0).firstLeaf(), null));
    }
  }

  private static <T> List<T> plus(List<T> list, T last) {
    return ImmutableList.<T>builder().addAll(list).add(last).build();
  }

  /** Returns the file's row with just this field. */
  Shape.Struct row() {
    Shape inner = shape;
    for (Shape.Struct struct : Lists.reverse(structs)) {
      inner = new Shape.Struct(struct.group(), List.of(inner));
    }
    return (Shape.Struct) inner;
  }

  MessageType schema() {
    return new MessageType(structs.get(0).group().getName(), row().stored().getFields());
  }

  /**
   * Returns a reader that has parquet-java assemble each value, which it can do for any field and
   * any choice of pages.
   */
  Reader assembling(PageReadStore pages, FileMetaData file) {
    RecordReader<@Nullable Object[]> records =
        new ColumnIOFactory(file.getCreatedBy())
            .getColumnIO(schema(), file.getSchema())
            .getRecordReader(pages, new RowMaterializer(row()));
    return rows -> {
      for (int row = 0; row < rows; row++) {
        Object value = records.read();
        for (ColumnVector struct : vectors) {
          struct.nulls()[row] = value == null;
          value = value == null ? null : ((Object[]) value)[0];
        }
        if (target != null) {
          target.set(row, value);
        }
      }
    };
  }
}
