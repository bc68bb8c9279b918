package dev.whittle.parquet;

import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.RecordMaterializer;
import org.jspecify.annotations.Nullable;

/** Hands Parquet's reader the row that its converters have just built. */
final class RowMaterializer extends RecordMaterializer<@Nullable Object[]> {
  private final GroupConverter root;
  private @Nullable Object[] row = {};

  RowMaterializer(Shape.Struct shape) {
    root =
        new FieldsConverter(shape.fields(), shape.places(), shape.width(), values -> row = values);
  }

  @Override
  public @Nullable Object[] getCurrentRecord() {
    return row;
  }

  @Override
  public GroupConverter getRootConverter() {
    return root;
  }
}
