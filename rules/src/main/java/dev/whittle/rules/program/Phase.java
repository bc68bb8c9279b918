package dev.whittle.rules.program;

import java.util.Locale;
import org.apiguardian.api.API;

/** The steps in which Whittle's programs run its rules, in order. */
@API(status = API.Status.INTERNAL)
public enum Phase {
  GUARD_JOIN_KEYS,
  ROW_PATTERNS,
  READ_ONCE,
  NESTED_FIELDS,
  NESTED_SCANS,
  CALL_LESS,
  JOIN_CALLS,
  SHARE_CALLS,
  EXPAND_AGGREGATES,
  SHARE_SUB_PLANS;

  /** Returns the name as the manual has it. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
