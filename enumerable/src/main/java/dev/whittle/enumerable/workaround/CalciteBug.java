package dev.whittle.enumerable.workaround;

import dev.whittle.enumerable.codegen.IntegerSums;

/**
 * The faults of Calcite that the driver steers around, each in one class of this package. A test
 * shows each on stock Calcite, and so fails when an upgrade lets the class go.
 */
enum CalciteBug {
  /** An ASOF join whose condition begins with the left side takes the farthest candidate. */
  ASOF_JOIN_TAKES_FARTHEST(AsofJoins.class, "1.42.0"),
  /** The simplifier takes the NOT NULL cast of a COALESCE from behind its guard. */
  COALESCE_READS_ZERO(NullableArms.class, "1.42.0"),
  /** The trimmer and the decorrelator miss what a Calc reads of a correlation variable. */
  CORRELATED_CALC_IS_TRIMMED(CorrelatedCalcs.class, "1.42.0"),
  /** The converter merges a Project that has a correlated sub-query, and keeps its old input. */
  CORRELATED_PROJECT_IS_MERGED(CorrelatedProjects.class, "1.42.0"),
  /** The trimmer renumbers correlated reads by the wrong operator. */
  CORRELATED_READ_IS_RENUMBERED(Trimmer.class, "1.42.0"),
  /** The decorrelator makes an EXISTS true, loses NULL keys, or leaves a variable unbound. */
  DECORRELATOR_LOSES_ROWS(Decorrelation.class, "1.42.0"),
  /** A window function ignores DISTINCT. */
  DISTINCT_WINDOW_COUNTS_ALL(DistinctWindows.class, "1.42.0"),
  /** Rules assume that a ROLLUP over no rows gives none. */
  EMPTY_TOTAL_IS_LOST(EmptyTotals.class, "1.42.0"),
  /** GROUPING over unique keys becomes an INTEGER. */
  GROUPING_IS_MISTYPED(GroupingConstants.class, "1.42.0"),
  /** SUM, AVG and the variances add integers in the type of their argument, and wrap. */
  INTEGER_SUM_WRAPS(IntegerSums.class, "1.42.0"),

  /** A nested-loop join merges equal unmatched rows of one column. */
  LOOP_JOIN_MERGES_ROWS(LoopJoins.class, "1.42.0"),
  /** Metadata fails on a comparison with a CASE that is always NULL. */
  NULL_COMPARISON_FAILS(TolerantMetadata.class, "1.42.0"),
  /** A field of a NULL literal does not compile. */
  NULL_STRUCT_FAILS(NullStructs.class, "1.42.0"),
  /** A window function of a NULL literal does not compile. */
  NULL_WINDOW_ARGUMENT_FAILS(NullWindowArguments.class, "1.42.0"),
  /** A nested field on the padded side of an outer join is typed NOT NULL. */
  PADDED_FIELD_IS_NOT_NULL(PaddedFields.class, "1.42.0"),
  /** A match of REGEXP_EXTRACT_ALL is typed as long as its text. */
  REGEXP_MATCH_IS_PADDED(RegexpMatches.class, "1.42.0"),
  /** GROUPING SETS with both an empty and a repeated set are mistyped. */
  REPEATED_SET_IS_MISTYPED(RepeatedSets.class, "1.42.0"),

  /** A comparison of structs goes by identity, or does not compile. */
  STRUCT_COMPARISON_FAILS(StructComparisons.class, "1.42.0"),

  /** Structs are hashed by identity, and have no order. */
  STRUCT_KEYS_ARE_ALL_DISTINCT(StructKeys.class, "1.42.0"),

  /** The validator refuses IN on a struct, and the only field of an unnested one. */
  STRUCT_LEVELS_ARE_CONFUSED(StructNames.class, "1.42.0"),

  /** A literal outside Latin-1 is refused. */
  WIDE_LITERAL_IS_REFUSED(WideLiterals.class, "1.42.0"),

  /** A Window keeps its order on columns that have moved. */
  WINDOW_KEEPS_OLD_ORDER(SortedWindows.class, "1.42.0");

  final Class<?> workaround;
  final String lastSeenIn;

  CalciteBug(Class<?> workaround, String lastSeenIn) {
    this.workaround = workaround;
    this.lastSeenIn = lastSeenIn;
  }
}
