package dev.whittle.rules.scan;

import org.apiguardian.api.API;

/** A table whose values may have more digits than Calcite's default types hold. */
@API(status = API.Status.INTERNAL)
public interface ExactTable extends BatchTable {
  /**
   * Marks a type system under which a timestamp of precision {@code p > 3} is a count of {@code
   * 10^-p} seconds. Under any other it is one of milliseconds.
   */
  interface FineUnits {}

  /** Returns whether a column has a decimal of over 19 digits, or a timestamp of over 3. */
  boolean needsExactTypes();
}
