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
  private final int width;
  private final Consumer<@Nullable Object[]> sink;
  private @Nullable Object[] values = {};

  /**
   * Takes the place of each field among {@code width} values. One whose place is past them is read
   * and dropped.
   */
  @SuppressWarnings({"unchecked", "NullAway"}) // start() puts a list in each repeated field
  FieldsConverter(
      List<Shape> fields, List<Integer> places, int width, Consumer<@Nullable Object[]> sink) {
    this.sink = sink;
    this.width = width;
    this.converters = new Converter[fields.size()];
    this.repeated =
        IntStream.range(0, fields.size())
            .filter(index -> fields.get(index) instanceof Shape.Repeated)
            .map(places::get)
            .filter(place -> place < width)
            .toArray();
    for (int i = 0; i < converters.length; i++) {
      int place = places.get(i);
      converters[i] =
          fields
              .get(i)
              .converter(
                  place == width
                      ? value -> {}
                      : fields.get(i) instanceof Shape.Repeated
                          ? value -> ((List<Object>) values[place]).add(value)
                          : value -> values[place] = value);
    }
  }

  @Override
  public Converter getConverter(int field) {
    return converters[field];
  }

  @Override
  public void start() {
    values = new Object[width];
    for (int place : repeated) {
      values[place] = new ArrayList<>();
    }
  }

  @Override
  public void end() {
    sink.accept(values);
  }
}
