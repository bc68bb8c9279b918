package dev.whittle.enumerable.workaround;

import dev.whittle.enumerable.runtime.Sums;
import org.jspecify.annotations.Nullable;

/**
 * The faults of Calcite 1.42 that the driver steers around, each in one class. A test shows each on
 * stock Calcite, and so fails when an upgrade lets the class go.
 */
enum CalciteBug {
  /** An ASOF join whose condition begins with the left side takes the farthest candidate. */
  ASOF_JOIN_TAKES_FARTHEST(
      AsofJoins.class,
      "SELECT x.a FROM (SELECT id, 1 AS b FROM r WHERE id = 7) AS r ASOF JOIN t AS x MATCH_CONDITION r.id >= x.a ON r.b = x.b"),
  /** The simplifier takes the NOT NULL cast of a COALESCE from behind its guard. */
  COALESCE_READS_ZERO(
      NullableArms.class,
      "SELECT x FROM (VALUES (NULL, NULL, 1), (2, 1, 1)) AS v(x, z, y) WHERE COALESCE(x, z) <> y"),
  /** The trimmer and the decorrelator miss what a Calc reads of a correlation variable. */
  CORRELATED_CALC_IS_TRIMMED(CorrelatedCalcs.class, null),
  /** The converter merges a Project that has a correlated sub-query, and keeps its old input. */
  CORRELATED_PROJECT_IS_MERGED(
      CorrelatedProjects.class,
      "SELECT (SELECT MAX(a) FROM t WHERE a < v.p), v.p, v.q FROM (SELECT y + 1 AS p, x AS q FROM (VALUES (10, 2), (20, 4)) AS w(x, y)) AS v"),
  /** The trimmer renumbers correlated reads by the wrong operator. */
  CORRELATED_READ_IS_RENUMBERED(
      Trimmer.class,
      "SELECT m FROM (SELECT (SELECT MAX(l.id) FROM l WHERE l.id < t.c) AS m, a FROM t WHERE a < 4) WHERE m > 0"),
  /** The decorrelator makes an EXISTS true, loses NULL keys, or leaves a variable unbound. */
  DECORRELATOR_LOSES_ROWS(
      Decorrelation.class,
      "SELECT (SELECT COUNT(*) FROM t WHERE t.a = l.id) FROM l WHERE EXISTS (SELECT 1 FROM t WHERE a > 500)"),
  /** A window function ignores DISTINCT: CALCITE-4635. */
  DISTINCT_WINDOW_COUNTS_ALL(
      DistinctWindows.class, "SELECT COUNT(DISTINCT z) OVER () FROM t WHERE a < 3"),
  /** Rules assume that a ROLLUP over no rows gives none. */
  EMPTY_TOTAL_IS_LOST(
      EmptyTotals.class, "SELECT b, COUNT(*) FROM t WHERE a > a GROUP BY ROLLUP (b)"),
  /** GROUPING over unique keys becomes an INTEGER. */
  GROUPING_IS_MISTYPED(
      GroupingConstants.class,
      "SELECT a + 1, GROUPING(a) FROM (VALUES (1), (2)) AS v(a) GROUP BY a"),
  /** SUM, AVG and the variances add integers in the type of their argument, and wrap. */
  INTEGER_SUM_WRAPS(Sums.class, "SELECT AVG(2000000000 + z) FROM t"),

  /** A nested-loop join merges equal unmatched rows of one column. */
  LOOP_JOIN_MERGES_ROWS(
      LoopJoins.class, "SELECT COUNT(*) FROM l RIGHT JOIN (SELECT b FROM t) AS x ON l.id < x.b"),
  /** Metadata fails on a comparison with a CASE that is always NULL. */
  NULL_COMPARISON_FAILS(
      TolerantMetadata.class,
      "SELECT GROUPING(a) FROM (SELECT a FROM t WHERE NOT (CASE WHEN a <> a THEN 2 END > b)) GROUP BY a"),
  /** A field of a NULL literal does not compile. */
  NULL_STRUCT_FAILS(
      NullStructs.class,
      "SELECT x.info, x.info.geo.lat FROM l LEFT JOIN (SELECT * FROM r WHERE id > id) AS x ON l.id < x.id WHERE l.id = 1"),
  /** A window function of a NULL literal does not compile. */
  NULL_WINDOW_ARGUMENT_FAILS(
      NullWindowArguments.class, "SELECT MAX(CAST(NULL AS INTEGER)) OVER () FROM d"),
  /** A nested field on the padded side of an outer join is typed NOT NULL. */
  PADDED_FIELD_IS_NOT_NULL(
      PaddedFields.class, "SELECT d.v.m.a FROM (VALUES (1), (9)) AS l(k) LEFT JOIN d ON l.k = d.k"),
  /** A match of REGEXP_EXTRACT_ALL is typed as long as its text. */
  REGEXP_MATCH_IS_PADDED(
      RegexpMatches.class,
      "SELECT s FROM (VALUES ('ba'), ('dc')) AS v(s) WHERE REGEXP_EXTRACT_ALL(s, '[a-z]')[1] = 'b'"),
  /** GROUPING SETS with both an empty and a repeated set are mistyped. */
  REPEATED_SET_IS_MISTYPED(
      RepeatedSets.class,
      "SELECT z, MAX(a), GROUP_ID() FROM t GROUP BY GROUPING SETS ((z), (), (z))"),

  /** A comparison of structs goes by identity, or does not compile. */
  STRUCT_COMPARISON_FAILS(
      StructComparisons.class, "SELECT l.id, r.id FROM n AS l JOIN n AS r ON l.r = r.r"),

  /** Structs are hashed by identity, and have no order. */
  STRUCT_KEYS_ARE_ALL_DISTINCT(StructKeys.class, "SELECT COUNT(DISTINCT ROW(b, c)) FROM t"),

  /** The validator refuses IN on a struct, and the only field of an unnested one. */
  STRUCT_LEVELS_ARE_CONFUSED(
      StructNames.class, "SELECT id FROM n WHERE r IN (SELECT r FROM n WHERE id = 3)"),

  /** A literal outside Latin-1 is refused. */
  WIDE_LITERAL_IS_REFUSED(WideLiterals.class, "SELECT '東京' || a FROM t WHERE a = 1"),

  /** A Window keeps its order on columns that have moved. */
  WINDOW_KEEPS_OLD_ORDER(SortedWindows.class, null);

  final Class<?> workaround;

  /** A small query on the tests' tables that shows it, or null if it takes a built plan. */
  final @Nullable String query;

  CalciteBug(Class<?> workaround, @Nullable String query) {
    this.workaround = workaround;
    this.query = query;
  }
}
