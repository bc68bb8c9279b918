/** Golden plan tests in Markdown, for anyone's rules. Start at {@link Goldens}. */
@NullMarked
package dev.whittle.plantests;

import org.jspecify.annotations.NullMarked;
