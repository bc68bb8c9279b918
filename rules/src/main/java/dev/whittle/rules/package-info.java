/** Whittle's logical rules and programs. */
@Value.Style(visibilityString = "PACKAGE")
package dev.whittle.rules;

import org.immutables.value.Value;
