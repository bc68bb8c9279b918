/** A Calcite table over Parquet files. */
@NullMarked
package dev.whittle.parquet;

import org.jspecify.annotations.NullMarked;
