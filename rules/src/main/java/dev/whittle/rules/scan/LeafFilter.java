package dev.whittle.rules.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.BoundType;
import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import com.google.common.primitives.Doubles;
import dev.whittle.rex.Stability;
import dev.whittle.rex.path.FieldPath;
import dev.whittle.rex.path.Hop;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUnknownAs;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.DateString;
import org.apache.calcite.util.NlsString;
import org.apache.calcite.util.Sarg;
import org.apache.calcite.util.TimeString;
import org.apache.calcite.util.TimestampString;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * What a filter demands of one column, or of one field of a struct. A table can test it against the
 * least and the greatest of some rows.
 */
public final class LeafFilter {
  private final List<String> path;
  private final RangeSet<Key> values;
  private final boolean passesNull;
  private final boolean isApproximate;

  /** A number, or a text as UTF-8. */
  private record Key(BigDecimal number, ByteString text) implements Comparable<Key> {
    static Key of(Object value) {
      if (value instanceof String string) {
        return of(new ByteString(string.getBytes(UTF_8)));
      }
      if (value instanceof ByteString bytes) {
        return new Key(BigDecimal.ZERO, bytes);
      }
      BigDecimal number =
          value instanceof BigDecimal decimal
              ? decimal
              : value instanceof Double || value instanceof Float
                  ? new BigDecimal(
                      Doubles.constrainToRange(
                          ((Number) value).doubleValue(), -Double.MAX_VALUE, Double.MAX_VALUE))
                  : BigDecimal.valueOf(
                      value instanceof Boolean flag
                          ? Boolean.compare(flag, false)
                          : ((Number) value).longValue());
      return new Key(number, ByteString.EMPTY);
    }

    @Override
    public int compareTo(Key other) {
      int order = number.compareTo(other.number);
      return order != 0 ? order : text.compareTo(other.text);
    }

    /** Planners tell scans apart by this. */
    @Override
    public String toString() {
      return text.length() > 0 ? "x'" + text + "'" : number.toPlainString();
    }
  }

  private LeafFilter(
      List<String> path, RangeSet<Key> values, boolean passesNull, boolean isApproximate) {
    this.path = path;
    this.values = values;
    this.passesNull = passesNull;
    this.isApproximate = isApproximate;
  }

  /** Returns the names that lead to the leaf, the column's first. */
  public List<String> path() {
    return path;
  }

  /** Returns whether a row passes in which the leaf is NULL. */
  public boolean passesNull() {
    return passesNull;
  }

  /** Returns whether any value passes. */
  public boolean passesValues() {
    return !values.isEmpty();
  }

  /**
   * Returns whether a value from {@code least} to {@code greatest} may pass. They are as a row
   * holds them, but a text may also be the bytes of its UTF-8, in their order. They need not count
   * NaN.
   */
  public boolean mayPass(Object least, Object greatest) {
    if (isApproximate
        && (Double.isNaN(((Number) least).doubleValue())
            || Double.isNaN(((Number) greatest).doubleValue())
            || (passesValues() && !values.span().hasUpperBound()))) {
      return true;
    }
    Key low = Key.of(least);
    Key high = Key.of(greatest);
    return low.compareTo(high) > 0 || values.intersects(Range.closed(low, high));
  }

  @Override
  public String toString() {
    return String.join(".", path) + " in " + values + (passesNull() ? " or NULL" : "");
  }

  /**
   * Returns the filters among the terms of a condition. There are none if leaving out rows would
   * change what a non-deterministic call gives.
   */
  @API(status = API.Status.INTERNAL)
  public static List<LeafFilter> of(List<RexNode> terms, RelDataType row) {
    return terms.stream().anyMatch(term -> Stability.of(term) == Stability.VOLATILE)
        ? List.of()
        : List.copyOf(
            terms.stream()
                .map(term -> of(term, row))
                .filter(Objects::nonNull)
                .collect(
                    Collectors.toMap(
                        LeafFilter::path, filter -> filter, LeafFilter::and, LinkedHashMap::new))
                .values());
  }

  private LeafFilter and(LeafFilter other) {
    return new LeafFilter(
        path,
        ImmutableRangeSet.copyOf(values).intersection(other.values),
        passesNull && other.passesNull,
        isApproximate);
  }

  private static @Nullable LeafFilter of(RexNode term, RelDataType row) {
    if (!(term instanceof RexCall call) || call.getOperands().isEmpty()) {
      return null;
    }
    if (call.isA(SqlKind.OR)) {
      return union(
          call.getOperands().stream().map(arm -> Optional.ofNullable(of(arm, row))).toList());
    }
    boolean isReversed =
        call.getOperands().size() == 2 && call.getOperands().get(0) instanceof RexLiteral;
    RexNode leaf = withoutWidening(call.getOperands().get(isReversed ? 1 : 0));
    // A fine timestamp is compared as the number that holds it.
    FieldPath path =
        FieldPath.of(leaf.isA(SqlKind.REINTERPRET) ? ((RexCall) leaf).getOperands().get(0) : leaf);
    if (path == null
        || FieldPath.isNested(leaf.getType())
        || !path.hops().stream().allMatch(Hop.Field.class::isInstance)) {
      return null;
    }
    RangeSet<Key> values =
        call.isA(SqlKind.IS_NULL)
            ? ImmutableRangeSet.of()
            : call.isA(SqlKind.IS_NOT_NULL) ? ImmutableRangeSet.of(Range.all()) : null;
    boolean passesNull = call.isA(SqlKind.IS_NULL);
    if (call.getOperands().size() == 2
        && call.getOperands().get(isReversed ? 0 : 1) instanceof RexLiteral literal
        && literal.getValueAs(Comparable.class) != null
        && isComparable(leaf.getType(), literal.getType())) {
      Comparable<?> value = requireNonNull(literal.getValueAs(Comparable.class));
      passesNull = value instanceof Sarg<?> search && search.nullAs == RexUnknownAs.TRUE;
      values =
          value instanceof Sarg<?> search
              ? ranges(search, leaf.getType())
              : ranges(
                  isReversed ? call.getKind().reverse() : call.getKind(),
                  key(value, leaf.getType()));
    }
    return values == null
        ? null
        : new LeafFilter(
            path.names(row), values, passesNull, SqlTypeUtil.isApproximateNumeric(leaf.getType()));
  }

  private static @Nullable LeafFilter union(List<Optional<LeafFilter>> arms) {
    LeafFilter first = arms.get(0).orElse(null);
    if (first == null
        || !arms.stream().allMatch(arm -> arm.isPresent() && arm.get().path.equals(first.path))) {
      return null;
    }
    RangeSet<Key> values = TreeRangeSet.create();
    arms.forEach(arm -> values.addAll(arm.orElseThrow().values));
    return new LeafFilter(
        first.path,
        values,
        arms.stream().anyMatch(arm -> arm.orElseThrow().passesNull()),
        first.isApproximate);
  }

  private static RexNode withoutWidening(RexNode node) {
    return node.isA(SqlKind.CAST)
            && SqlTypeUtil.isExactNumeric(node.getType())
            && RexUtil.isLosslessCast(node)
        ? ((RexCall) node).getOperands().get(0)
        : node;
  }

  /** A REAL and its literal may be rounded to each other in more than one way. */
  private static boolean isComparable(RelDataType leaf, RelDataType literal) {
    return SqlTypeUtil.isExactNumeric(leaf)
        ? SqlTypeUtil.isExactNumeric(literal)
        : leaf.getSqlTypeName() == SqlTypeName.DOUBLE
            ? SqlTypeUtil.isNumeric(literal) && literal.getSqlTypeName() != SqlTypeName.REAL
            : leaf.getSqlTypeName() == SqlTypeName.VARCHAR
                ? SqlTypeUtil.isCharacter(literal)
                    && (leaf.getCollation() == null || leaf.getCollation().getCollator() == null)
                : SqlTypeUtil.isDatetime(leaf) && leaf.getSqlTypeName() == literal.getSqlTypeName();
  }

  private static @Nullable Key key(Comparable<?> literal, RelDataType leaf) {
    if (literal instanceof NlsString text) {
      // Below the surrogates, Java's order of text is that of UTF-8. Calcite may trim a literal.
      return text.getValue().chars().allMatch(c -> c < Character.MIN_SURROGATE)
              && !text.getValue().endsWith(" ")
          ? Key.of(text.getValue())
          : null;
    }
    if (literal instanceof Number number) {
      return !Double.isFinite(number.doubleValue())
          ? null
          : Key.of(SqlTypeUtil.isApproximateNumeric(leaf) ? (Object) number.doubleValue() : number);
    }
    return literal instanceof DateString date
        ? Key.of(date.getDaysSinceEpoch())
        : literal instanceof TimeString time
            ? Key.of(time.getMillisOfDay())
            : literal instanceof TimestampString timestamp
                ? Key.of(timestamp.getMillisSinceEpoch())
                : null;
  }

  private static @Nullable RangeSet<Key> ranges(SqlKind comparison, @Nullable Key key) {
    return key == null
        ? null
        : switch (comparison) {
          case EQUALS -> ImmutableRangeSet.of(Range.singleton(key));
          case NOT_EQUALS -> ImmutableRangeSet.of(Range.singleton(key)).complement();
          case LESS_THAN -> ImmutableRangeSet.of(Range.lessThan(key));
          case LESS_THAN_OR_EQUAL -> ImmutableRangeSet.of(Range.atMost(key));
          case GREATER_THAN -> ImmutableRangeSet.of(Range.greaterThan(key));
          case GREATER_THAN_OR_EQUAL -> ImmutableRangeSet.of(Range.atLeast(key));
          default -> null;
        };
  }

  private static @Nullable RangeSet<Key> ranges(Sarg<?> search, RelDataType leaf) {
    RangeSet<Key> all = TreeRangeSet.create();
    for (Range<?> range : search.rangeSet.asRanges()) {
      RangeSet<Key> above =
          !range.hasLowerBound()
              ? ImmutableRangeSet.of(Range.all())
              : ranges(
                  range.lowerBoundType() == BoundType.OPEN
                      ? SqlKind.GREATER_THAN
                      : SqlKind.GREATER_THAN_OR_EQUAL,
                  key(range.lowerEndpoint(), leaf));
      RangeSet<Key> below =
          !range.hasUpperBound()
              ? ImmutableRangeSet.of(Range.all())
              : ranges(
                  range.upperBoundType() == BoundType.OPEN
                      ? SqlKind.LESS_THAN
                      : SqlKind.LESS_THAN_OR_EQUAL,
                  key(range.upperEndpoint(), leaf));
      if (above == null || below == null) {
        return null;
      }
      all.addAll(above.subRangeSet(below.span()));
    }
    return all;
  }
}
