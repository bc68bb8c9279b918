package dev.whittle.rules.decision;

import org.apache.calcite.rel.RelNode;
import org.apiguardian.api.API;

/**
 * One change that a rule made.
 *
 * @param matched the operator that the rule matched
 * @param before the plan, or the part of it that the rule saw
 */
@API(status = API.Status.INTERNAL)
public record Firing(String rule, RelNode matched, RelNode before, RelNode after) {}
