package dev.whittle.rules.nested;

import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/** Lets a host keep a struct whole for reasons of its own, such as that it is a key. */
@FunctionalInterface
public interface KeepWhole {
  /** Says why {@code operator} must carry {@code struct} whole, or returns null if it need not. */
  @Nullable String reason(RelNode operator, RelDataType struct);
}
