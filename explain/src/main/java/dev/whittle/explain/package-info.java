/** Prints any Calcite plan with column names, and compares two plans node by node. */
@NullMarked
package dev.whittle.explain;

import org.jspecify.annotations.NullMarked;
