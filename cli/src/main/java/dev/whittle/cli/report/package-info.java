/** What {@code whittle explain} found, and the formats that it is written in. */
@NullMarked
package dev.whittle.cli.report;

import org.jspecify.annotations.NullMarked;
