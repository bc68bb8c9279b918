package dev.whittle.quidem.fuzz;

import dev.whittle.quidem.fuzz.Shape.Kind;
import dev.whittle.quidem.fuzz.Shape.Nulls;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** A few tiny tables of random nested shapes. Column F0 is unique, and F1 and F2 are numbers. */
record Tables(List<Table> all) {
  /** The table that DML changes. It has two nullable numbers, F0 and F1. */
  static final String TARGET = "TARGET";

  record Table(String name, Shape row, List<Object[]> rows) {}

  static Tables random(long seed) {
    Choices choose = new Choices(seed);
    List<Table> tables = new ArrayList<>();
    for (int size : List.of(5, 4, 3, choose.nextInt(3))) {
      List<Shape> columns = new ArrayList<>(List.of(Shape.KEY, Shape.NUMBER, Shape.number(choose)));
      columns.add(Shape.struct(choose, choose.oneIn(3) ? 2 : 1));
      if (choose.nextBoolean()) {
        columns.add(choose.oneIn(3) ? Shape.map(choose) : Shape.struct(choose, 0));
      }
      Shape row = new Shape(Kind.STRUCT, Nulls.NONE, columns);
      AtomicInteger keys = new AtomicInteger(size);
      List<Object[]> rows =
          IntStream.range(0, size)
              .mapToObj(
                  id -> {
                    Object[] values = (Object[]) row.value(choose, keys::getAndIncrement);
                    values[0] = id;
                    return values;
                  })
              .toList();
      tables.add(new Table("T" + tables.size(), row, rows));
    }
    return new Tables(tables);
  }

  /** Returns the rows that {@link #TARGET} has before each statement. */
  static List<Object[]> targetRows() {
    return List.of(new Object[] {0, 1}, new Object[] {1, null}, new Object[] {2, 2});
  }
}
