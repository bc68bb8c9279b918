package dev.whittle.parquet;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.jspecify.annotations.Nullable;

/** Gathers the values of a group's fields. A field that the reader never calls stays NULL. */
final class FieldsConverter extends GroupConverter {
  private final Converter[] converters;
  private final int[] repeated;
  private final Consumer<@Nullable Object[]> sink;
  private @Nullable Object[] values = {};

  @SuppressWarnings({"unchecked", "NullAway"}) // start() puts a list in each repeated field
  FieldsConverter(List<Shape> fields, Consumer<@Nullable Object[]> sink) {
    this.sink = sink;
    this.converters = new Converter[fields.size()];
    this.repeated =
        IntStream.range(0, fields.size())
            .filter(index -> fields.get(index) instanceof Shape.Repeated)
            .toArray();
    for (int i = 0; i < converters.length; i++) {
      int index = i;
      converters[i] =
          fields.get(i) instanceof Shape.Repeated
              ? fields.get(i).converter(value -> ((List<Object>) values[index]).add(value))
              : fields.get(i).converter(value -> values[index] = value);
    }
  }

  @Override
  public Converter getConverter(int field) {
    return converters[field];
  }

  @Override
  public void start() {
    values = new Object[converters.length];
    for (int index : repeated) {
      values[index] = new ArrayList<>();
    }
  }

  @Override
  public void end() {
    sink.accept(values);
  }
}
