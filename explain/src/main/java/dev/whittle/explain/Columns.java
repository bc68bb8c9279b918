package dev.whittle.explain;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.jspecify.annotations.Nullable;

/** The names of the columns that an operator refers to by number. */
final class Columns {
  private static final Pattern PLAIN_NAME = Pattern.compile("[\\p{L}_$][\\p{L}\\p{N}_$]*");

  private final List<String> names;
  private final List<@Nullable String> qualified;

  private Columns(List<String> names) {
    this(names, List.of());
  }

  private Columns(List<String> names, List<@Nullable String> qualified) {
    this.names = names;
    this.qualified = qualified;
  }

  static Columns givenBy(RelNode rel) {
    return new Columns(rel.getRowType().getFieldNames());
  }

  /** Returns these columns with qualified names for some. One that two columns have is no name. */
  Columns qualified(List<@Nullable String> labels) {
    Multiset<@Nullable String> counts = HashMultiset.create(labels);
    return new Columns(
        names,
        labels.stream()
            .<@Nullable String>map(label -> counts.count(label) == 1 ? label : null)
            .toList());
  }

  /** Returns whether {@code text} is the column that is named {@code name} without its table. */
  boolean isSame(String name, String text) {
    int column = qualified.indexOf(text);
    return column >= 0 && quote(names.get(column)).equals(name);
  }

  static Columns readBy(RelNode rel) {
    if (rel instanceof TableScan scan) {
      return new Columns(scan.getTable().getRowType().getFieldNames());
    }
    if (rel instanceof Join join && join.getJoinType().projectsRight()) {
      // The operators above know the columns by these names.
      return new Columns(join.getRowType().getFieldNames());
    }
    List<String> names = new ArrayList<>();
    rel.getInputs().forEach(input -> names.addAll(input.getRowType().getFieldNames()));
    return new Columns(SqlValidatorUtil.uniquify(names, true));
  }

  /** Returns a name as SQL writes it: in double quotes unless it is one word. */
  static String quote(String name) {
    return PLAIN_NAME.matcher(name).matches() ? name : '"' + name.replace("\"", "\"\"") + '"';
  }

  /** Returns a column's name, or its number if the inputs have no such column. */
  String name(int index) {
    String label = index < qualified.size() ? qualified.get(index) : null;
    if (label != null) {
      return label;
    }
    return index < names.size() ? quote(names.get(index)) : "$" + index;
  }

  List<String> names(Iterable<Integer> indexes) {
    List<String> result = new ArrayList<>();
    indexes.forEach(index -> result.add(name(index)));
    return result;
  }

  String tuple(Iterable<Integer> indexes) {
    return "(" + String.join(", ", names(indexes)) + ")";
  }

  List<String> sortKeys(RelCollation collation) {
    return collation.getFieldCollations().stream()
        .map(key -> sortKey(name(key.getFieldIndex()), key.direction, key.nullDirection))
        .toList();
  }

  /** Spells out only what differs from the default. */
  static String sortKey(
      String key, RelFieldCollation.Direction direction, RelFieldCollation.NullDirection nulls) {
    boolean usualNulls =
        nulls == RelFieldCollation.NullDirection.UNSPECIFIED
            || nulls == direction.defaultNullDirection();
    return key + (direction.isDescending() ? " DESC" : "") + (usualNulls ? "" : " NULLS " + nulls);
  }
}
