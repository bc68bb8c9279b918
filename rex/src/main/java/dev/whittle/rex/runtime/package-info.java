/**
 * The Java functions that plans call. They know nothing of Calcite, so they also run where it is
 * absent.
 */
@NullMarked
package dev.whittle.rex.runtime;

import org.jspecify.annotations.NullMarked;
