package dev.whittle.rules.decision;

import org.apache.calcite.rel.RelNode;

/**
 * What a rule made of one operator, in words.
 *
 * @param rule the rule's name, such as {@code CalcMarkRule}
 * @param rel the operator that the rule looked at
 * @param fired whether the rule changed the plan
 * @param words what was saved, or why the rule declined
 */
public record Decision(String rule, RelNode rel, boolean fired, String words) {}
