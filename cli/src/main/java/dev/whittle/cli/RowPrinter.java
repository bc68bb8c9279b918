package dev.whittle.cli;

import dev.whittle.cli.engine.Cells;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;

/** Prints a result as a table. The first rows set the widths, so that the rest can stream. */
final class RowPrinter {
  private static final int ROWS_MEASURED = 1000;

  private RowPrinter() {}

  static void print(Cells rows, PrintWriter out) throws SQLException {
    List<String> labels = rows.labels();
    List<List<String>> first = new ArrayList<>();
    while (first.size() < ROWS_MEASURED && rows.next()) {
      first.add(texts(rows));
    }
    List<String> rules = new ArrayList<>();
    for (int column = 0; column < labels.size(); column++) {
      int width = labels.get(column).length();
      for (List<String> row : first) {
        width = Math.max(width, row.get(column).length());
      }
      rules.add("-".repeat(width));
    }
    out.println(line(labels, rules));
    out.println(String.join("-+-", rules));
    first.forEach(row -> out.println(line(row, rules)));
    long count = first.size();
    while (count >= ROWS_MEASURED && rows.next()) {
      out.println(line(texts(rows), rules));
      count++;
    }
    out.println("(" + count + (count == 1 ? " row)" : " rows)"));
  }

  private static List<String> texts(Cells cells) throws SQLException {
    return cells.read().stream().map(cell -> Objects.requireNonNullElse(cell, "NULL")).toList();
  }

  private static String line(List<String> cells, List<String> rules) {
    StringJoiner line = new StringJoiner(" | ");
    for (int column = 0; column < cells.size(); column++) {
      String cell = cells.get(column);
      boolean last = column == cells.size() - 1;
      int padding = last ? 0 : Math.max(rules.get(column).length() - cell.length(), 0);
      line.add(cell + " ".repeat(padding));
    }
    return line.toString();
  }
}
