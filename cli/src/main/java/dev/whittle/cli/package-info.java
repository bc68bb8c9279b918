/** The {@code whittle} command. */
@NullMarked
package dev.whittle.cli;

import org.jspecify.annotations.NullMarked;
