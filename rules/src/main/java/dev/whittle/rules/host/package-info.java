/** New operators, traits and hints in a host's own classes. */
@NullMarked
package dev.whittle.rules.host;

import org.jspecify.annotations.NullMarked;
