/** Measures a plan as it runs, without changing what the planner chose. */
@NullMarked
package dev.whittle.cli.analyze;

import org.jspecify.annotations.NullMarked;
