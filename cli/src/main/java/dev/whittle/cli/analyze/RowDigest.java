package dev.whittle.cli.analyze;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.hash.Hashing;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Pair;
import org.jspecify.annotations.Nullable;

/** Enough of a result to compare it with another, in bounded memory. */
public final class RowDigest {
  private static final int MOST_KEPT = 20_000;

  // Sums of floating-point numbers depend on their order in the last digits.
  private static final MathContext DOUBLE_DIGITS = new MathContext(10);
  private static final MathContext REAL_DIGITS = new MathContext(5);

  private final RelDataType rowType;
  private final List<Integer> sortKeys;
  private final Multiset<String> kept = LinkedHashMultiset.create();
  private long count;
  private long rowsHash;
  private long orderHash;

  public RowDigest(RelRoot root) {
    rowType = root.validatedRowType;
    List<Integer> shown = Pair.left(root.fields);
    sortKeys =
        root.collation.getKeys().stream().map(shown::indexOf).takeWhile(i -> i >= 0).toList();
  }

  public void add(List<@Nullable String> cells) {
    List<String> values = new ArrayList<>();
    for (int i = 0; i < cells.size(); i++) {
      values.add(literal(cells.get(i), rowType.getFieldList().get(i).getType()));
    }
    String row = "(" + String.join(", ", values) + ")";
    if (++count <= MOST_KEPT) {
      kept.add(row);
    }
    rowsHash += hash(row);
    if (!sortKeys.isEmpty()) {
      orderHash =
          hash(orderHash + sortKeys.stream().map(values::get).collect(joining(",", ":", "")));
    }
  }

  long count() {
    return count;
  }

  public boolean hasSameRowsAs(RowDigest other) {
    return count == other.count && rowsHash == other.rowsHash;
  }

  /** Compares the sort keys of each position, since rows with equal keys may come in any order. */
  public boolean hasSameOrderAs(RowDigest other) {
    return orderHash == other.orderHash;
  }

  /** Returns a row that {@code other} lacks; null if there is none, or too many rows to tell. */
  public @Nullable String rowMissingFrom(RowDigest other) {
    return other.count > MOST_KEPT
        ? null
        : Iterables.getFirst(Multisets.difference(kept, other.kept), null);
  }

  private static String literal(@Nullable String text, RelDataType type) {
    if (text == null) {
      return "NULL";
    }
    if (SqlTypeUtil.isApproximateNumeric(type) && Double.isFinite(Double.parseDouble(text))) {
      MathContext digits = type.getSqlTypeName() == SqlTypeName.REAL ? REAL_DIGITS : DOUBLE_DIGITS;
      return String.valueOf(new BigDecimal(text, digits).doubleValue());
    }
    return SqlTypeUtil.isCharacter(type) ? "'" + text.replace("'", "''") + "'" : text;
  }

  private static long hash(String text) {
    return Hashing.murmur3_128().hashString(text, UTF_8).asLong();
  }
}
