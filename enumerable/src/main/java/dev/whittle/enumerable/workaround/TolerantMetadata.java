package dev.whittle.enumerable.workaround;

import org.apache.calcite.plan.RelOptPredicateList;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.CyclicMetadataException;
import org.apache.calcite.rel.metadata.RelMetadataQuery;

/**
 * Knows no predicates of an operator whose condition is such as {@code NULL < x}. Calcite's rules
 * leave that of a CASE that is always NULL, and its metadata then fails the query.
 */
public final class TolerantMetadata extends RelMetadataQuery {
  @Override
  public RelOptPredicateList getPulledUpPredicates(RelNode rel) {
    try {
      return super.getPulledUpPredicates(rel);
    } catch (CyclicMetadataException e) {
      return RelOptPredicateList.EMPTY;
    } catch (AssertionError e) {
      if (!String.valueOf(e.getMessage()).startsWith("Comparison with NULL")) {
        throw e;
      }
      // The cache still marks the question as open, which the next caller would take for a cycle.
      clearCache(rel.stripped());
      return RelOptPredicateList.EMPTY;
    }
  }
}
