package dev.whittle.rules.nested;

import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.rules.SubstitutionRule;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.immutables.value.Value;

/**
 * Moves nested field accesses below an operator, so that it carries the leaves that are read and
 * not the structs around them.
 *
 * <pre>{@code
 * Project name                     Project name
 *   Filter ship.city <> city         Filter ship_city <> city
 *     Join customer_id = id    =>      Join customer_id = id
 *       Scan orders                      Project customer_id, ship_city := ship.city
 *       Scan customers                     Scan orders
 *                                        Scan customers
 * }</pre>
 *
 * <p>A <i>leaf</i> is a field, at any depth, that is read as a whole. Each {@link Config} names one
 * kind of operator, and adds its own preconditions to these:
 *
 * <ul>
 *   <li>A Project or an Aggregate reads the operator's row, with nothing but Filters and Sorts in
 *       between. Only then are all the reads in sight.
 *   <li>None of them sets a correlation variable or holds a correlated sub-query, which would read
 *       the row by position from elsewhere.
 *   <li>A struct that is also used whole stays whole, or its leaves would travel twice.
 *   <li>A struct made by a non-deterministic call stays whole, or Calcite's merge rules would copy
 *       the call into each leaf.
 * </ul>
 *
 * <p>Only field accesses move. They cannot fail and give NULL for a NULL struct, so they may run on
 * rows that are later dropped, and before a row is padded. Every call stays where it is.
 *
 * <p>The rule ends because each firing takes a struct out of the operator's row and adds Projects
 * only further down. It adds none directly below a Filter or a Sort, where {@code
 * FilterProjectTransposeRule} and {@code SortProjectTransposeRule} would lift it again.
 */
@Value.Enclosing
public final class NestedTransposeRule extends RelRule<NestedTransposeRule.Config>
    implements SubstitutionRule {
  private NestedTransposeRule(Config config) {
    super(config);
  }

  /** Volcano's default cost is blind to the width of a row, and would keep the plan as it was. */
  @Override
  public boolean autoPruneOld() {
    return true;
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    Step step = config.operator().step;
    ReaderChain chain = ReaderChain.from(call.rel(0));
    if (chain == null || !step.accepts(chain.source()) || !touchesStruct(chain.source())) {
      return;
    }
    Splitter splitter = new Splitter(this, chain.source(), config.keepWhole());
    if (isCorrelated(chain, step)) {
      splitter.decline(() -> "a correlated sub-query reads the row by position");
      return;
    }
    Narrowed source = step.narrow(chain.source(), chain.demand(), splitter);
    if (splitter.hasSplit()) {
      RelNode rebuilt = chain.rebuild(source);
      splitter.reportSavings();
      call.transformTo(rebuilt);
    }
  }

  private static boolean touchesStruct(RelNode rel) {
    return hasStruct(rel) || rel.getInputs().stream().anyMatch(NestedTransposeRule::hasStruct);
  }

  static boolean hasStruct(RelNode rel) {
    return rel.getRowType().getFieldList().stream().anyMatch(field -> field.getType().isStruct());
  }

  private static boolean isCorrelated(ReaderChain chain, Step step) {
    if (!chain.source().getVariablesSet().isEmpty()
        || chain.readers().stream().anyMatch(rel -> !rel.getVariablesSet().isEmpty())) {
      return true;
    }
    // Not every operator declares the variables that its sub-queries use.
    List<RelNode> subQueries = new ArrayList<>();
    RexShuttle finder =
        new RexShuttle() {
          @Override
          public RexNode visitSubQuery(RexSubQuery subQuery) {
            subQueries.add(subQuery.rel);
            return super.visitSubQuery(subQuery);
          }
        };
    finder.visitEach(chain.expressions());
    finder.visitEach(step.expressions(chain.source()));
    return subQueries.stream().anyMatch(rel -> !RelOptUtil.getVariablesUsed(rel).isEmpty());
  }

  /** The kinds of operator that leaves can go below. */
  @SuppressWarnings("ImmutableEnumChecker") // a step has no state
  public enum Operator {
    JOIN(new JoinStep(/* semi= */ false)),
    SEMI_JOIN(new JoinStep(/* semi= */ true)),
    PROJECT(new ProjectStep()),
    UNION(new UnionStep());

    private final Step step;

    Operator(Step step) {
      this.step = step;
    }
  }

  /** Rule configuration. */
  @Value.Immutable(singleton = false)
  public interface Config extends RelRule.Config {
    /**
     * Takes leaves below an inner or outer join, as in the plan above. Those on a padded side
     * become nullable. Any other type of join is left alone, because its row is not its two sides'.
     * The right side of a RIGHT or FULL join without equality keys is not narrowed to one column,
     * because Calcite's nested-loop join would lose unmatched rows.
     */
    Config JOIN = of(Operator.JOIN, "NestedJoinTransposeRule");

    /**
     * Takes leaves below a semi or anti join. The right side keeps what the condition reads.
     *
     * <pre>{@code
     * Project id                       Project id
     *   Join semi ship.zip = zip   =>    Join semi ship_zip = zip
     *     Scan orders                      Project id, ship_zip := ship.zip
     *     Scan zones                         Scan orders
     *                                      Scan zones
     * }</pre>
     */
    Config SEMI_JOIN = of(Operator.SEMI_JOIN, "NestedSemiJoinTransposeRule");

    /**
     * Takes leaves in a Project that hands their struct on. A struct that the Project computes
     * stays whole, or each leaf would compute it again.
     *
     * <pre>{@code
     * Project s.city, x + x                 Project s_city, x + x
     *   Project s := ship, x := f(id)   =>    Project s_city := ship.city, x := f(id)
     * }</pre>
     */
    Config PROJECT = of(Operator.PROJECT, "NestedProjectTransposeRule");

    /**
     * Takes leaves below a UNION ALL. A plain UNION is left alone, because it compares whole rows.
     * A struct whose type differs between the inputs stays whole, as its leaves would need casts.
     *
     * <pre>{@code
     * Project ship.city        Project ship_city
     *   Union all         =>     Union all
     *     Scan orders              Project ship_city := ship.city
     *     Scan returns               Scan orders
     *                              Project ship_city := ship.city
     *                                Scan returns
     * }</pre>
     */
    Config UNION = of(Operator.UNION, "NestedUnionTransposeRule");

    private static Config of(Operator operator, String name) {
      return ImmutableNestedTransposeRule.Config.builder()
          .operator(operator)
          .description(name)
          .operandSupplier(
              b -> b.operand(RelNode.class).predicate(ReaderChain::endsRow).anyInputs())
          .build();
    }

    /** The kind of operator that leaves go below. */
    Operator operator();

    /** Picks the structs that the host needs whole. By default there are none. */
    @Value.Default
    default KeepWhole keepWhole() {
      return (operator, struct) -> null;
    }

    /** Sets {@link #keepWhole()}. */
    Config withKeepWhole(KeepWhole keepWhole);

    @Override
    default NestedTransposeRule toRule() {
      return new NestedTransposeRule(this);
    }
  }
}
