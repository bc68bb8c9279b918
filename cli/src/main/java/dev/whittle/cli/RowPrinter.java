package dev.whittle.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.whittle.cli.engine.Cells;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.sql.validate.SqlValidatorUtil;

/** Prints a result while it is being read. */
final class RowPrinter {
  private static final int ROWS_MEASURED = 1000;

  private RowPrinter() {}

  /** The first rows set the widths, so that the rest can stream. */
  static void table(Cells rows, PrintWriter out) throws SQLException {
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
    out.println();
  }

  /** Quotes each text, so that the empty one differs from NULL. */
  static void csv(Cells rows, PrintWriter out) throws SQLException {
    out.println(rows.labels().stream().map(RowPrinter::quote).collect(joining(",")));
    while (rows.next()) {
      StringJoiner line = new StringJoiner(",");
      Ord.forEach(
          rows.read(),
          (cell, column) ->
              line.add(cell == null ? "" : rows.isNumberOrBoolean(column) ? cell : quote(cell)));
      out.println(line);
    }
  }

  private static String quote(String text) {
    return '"' + text.replace("\"", "\"\"") + '"';
  }

  /** Prints an array that has an object on each line. */
  static void json(Cells rows, PrintWriter out) throws SQLException {
    List<String> keys = SqlValidatorUtil.uniquify(rows.labels(), true);
    String separator = "";
    out.print("[");
    try {
      for (; rows.next(); separator = ",") {
        ObjectNode row = JsonNodeFactory.instance.objectNode();
        Ord.forEach(rows.readJson(), (value, column) -> row.set(keys.get(column), value));
        out.println(separator);
        out.print(row);
      }
    } finally {
      // The results that follow a failed query must still parse.
      out.println();
      out.println("]");
    }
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
