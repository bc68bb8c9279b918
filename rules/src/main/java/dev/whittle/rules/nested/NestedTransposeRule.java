package dev.whittle.rules.nested;

import dev.whittle.rex.path.PathSet;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.leaves.Narrowed;
import dev.whittle.rules.leaves.Splitter;
import dev.whittle.rules.program.ReplacingRule;
import dev.whittle.rules.program.RuleConfig;
import dev.whittle.rules.walk.Plans;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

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
 * <p>A <i>leaf</i> is a part of a struct, an array or a map, at any depth, that is read as a whole:
 * {@code ship.city}, {@code items[1].sku}, or the one boolean that {@code ship IS NULL} needs. Each
 * {@link Config} names one kind of operator, and adds its own preconditions to these:
 *
 * <ul>
 *   <li>A Project, an Aggregate or an Expand reads the operator's row, with nothing but Filters and
 *       Sorts in between. Only then are all the reads in sight.
 *   <li>Each of them declares the correlation variables that its sub-queries use, as the reads
 *       through a variable must follow the row.
 *   <li>A value that is also used whole stays whole, or its leaves would travel twice.
 *   <li>A value made by a non-deterministic call stays whole, or Calcite's merge rules would copy
 *       the call into each leaf.
 * </ul>
 *
 * <p>Only reads of leaves move. They cannot fail and give NULL for a NULL value, so they may run on
 * rows that are later dropped, and before a row is padded. Every other call stays where it is.
 *
 * <p>The rule ends because each firing takes a nested value out of the operator's row and adds
 * Projects only further down. Calcite has rules that lift such a Project above a Filter or a Sort
 * again, or merge it into one with OVER; where that keeps happening, this rule gives up.
 */
public final class NestedTransposeRule extends ReplacingRule {
  private final Step step;

  private NestedTransposeRule(RuleConfig<NestedTransposeRule> config, Step step) {
    super(config);
    this.step = step;
  }

  private static RuleConfig<NestedTransposeRule> below(Step step, String name) {
    return RuleConfig.<NestedTransposeRule, RelNode>of(
            config -> new NestedTransposeRule(config, step), RelNode.class, ReaderChain::endsRow)
        .withDescription(name);
  }

  @Override
  protected boolean canBeUndone() {
    return step.canBeUndone();
  }

  @Override
  protected boolean applies(RelOptRuleCall call) {
    // Only a semi join reads values that are not in its own row.
    boolean hidesInput =
        (step instanceof JoinStep join && join.semi()) || step instanceof CorrelateStep;
    return hidesInput || Plans.hasNested(call.rel(0).getInput(0));
  }

  private @Nullable ReaderChain locate(RelNode top) {
    ReaderChain whole = ReaderChain.from(top);
    ReaderChain chain = whole == null ? null : step.locate(whole);
    // Below a Project with OVER, leaves go above whatever operator is there.
    return chain != null
            && touchesNested(chain.source())
            && (chain.source().getConvention() == top.getConvention() || step instanceof WindowStep)
        ? chain
        : null;
  }

  @Override
  public void onMatch(RelOptRuleCall call) {

    ReaderChain chain = locate(call.rel(0));
    Operators operators = chain == null ? null : Operators.of(call);
    if (chain == null || operators == null) {
      return;
    }
    Splitter splitter = new Splitter(this, chain.source(), config.choice().operators(), operators);
    PathSet demand = chain.demand();
    if (demand == null) {
      splitter.decline(() -> Correlation.OBSTACLE);
      return;
    }
    Narrowed source = step.narrow(chain.source(), demand, splitter);
    if (splitter.hasSplit()) {
      RelNode rebuilt = chain.rebuild(source, operators);
      splitter.reportSavings();
      replace(call, rebuilt);
    }
  }

  private static boolean touchesNested(RelNode rel) {
    return Plans.hasNested(rel) || rel.getInputs().stream().anyMatch(Plans::hasNested);
  }

  /** Rule configuration. */
  public interface Config {
    /**
     * Takes leaves below an inner or outer join, as in the plan above. Those on a padded side
     * become nullable. Any other type of join is left alone, because its row is not its two sides'.
     * The right side of a RIGHT or FULL join without equality keys is not narrowed to one column,
     * because Calcite's nested-loop join would lose unmatched rows.
     */
    RuleConfig<NestedTransposeRule> JOIN =
        below(new JoinStep(/* semi= */ false), "NestedJoinTransposeRule");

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
    RuleConfig<NestedTransposeRule> SEMI_JOIN =
        below(new JoinStep(/* semi= */ true), "NestedSemiJoinTransposeRule");

    /**
     * Takes leaves in a Project that hands their value on, or builds it with ROW. A value that any
     * other call computes stays whole, or each leaf would compute it again.
     *
     * <pre>{@code
     * Project s.city, x + x                 Project s_city, x + x
     *   Project s := ship, x := f(id)   =>    Project s_city := ship.city, x := f(id)
     * }</pre>
     */
    RuleConfig<NestedTransposeRule> PROJECT =
        below(new ProjectStep(), "NestedProjectTransposeRule");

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
    RuleConfig<NestedTransposeRule> UNION = below(new UnionStep(), "NestedUnionTransposeRule");

    /**
     * Takes leaves below a Filter, and so just above the scan that it filters.
     *
     * <pre>{@code
     * Project ship.city              Project ship_city
     *   Filter ship.zip = 1    =>      Filter ship_zip = 1
     *     Scan orders                    Project ship_city := ship.city, ship_zip := ship.zip
     *                                      Scan orders
     * }</pre>
     */
    RuleConfig<NestedTransposeRule> FILTER =
        below(new HandOnStep(Reader.FILTER), "NestedFilterTransposeRule");

    /** Takes leaves below a Sort, with or without a limit, as below a Filter. A key stays whole. */
    RuleConfig<NestedTransposeRule> SORT =
        below(new HandOnStep(Reader.SORT), "NestedSortTransposeRule");

    /**
     * Takes leaves below a Window, or below a Project with OVER.
     *
     * <pre>{@code
     * Project ship.city, RANK() OVER w        Project ship_city, RANK() OVER w
     *   Scan orders                      =>     Project id, ship_city := ship.city
     *                                             Scan orders
     * }</pre>
     */
    RuleConfig<NestedTransposeRule> WINDOW = below(new WindowStep(), "NestedWindowTransposeRule");

    /**
     * Takes leaves below the Aggregate of a scalar sub-query. A key stays whole, and so does the
     * argument of any function but SINGLE_VALUE, which could take each leaf from another row.
     *
     * <pre>{@code
     * Project s.city                             Project s_city
     *   Aggregate s := SINGLE_VALUE(ship)   =>     Aggregate s_city := SINGLE_VALUE(ship_city)
     * }</pre>
     */
    RuleConfig<NestedTransposeRule> AGGREGATE =
        below(new AggregateStep(), "NestedAggregateTransposeRule");

    /** Takes leaves in each branch of an Expand, as in a Project. */
    RuleConfig<NestedTransposeRule> EXPAND = below(new ExpandStep(), "NestedExpandTransposeRule");

    /**
     * Takes leaves on both sides of a Correlate. Reads through its variable follow the left row.
     *
     * <pre>{@code
     * Project ship.city, tag           Project ship_city, tag
     *   Correlate                 =>     Correlate
     *     Scan orders                      Project ship_city := ship.city, ship_tags := ship.tags
     *     Unnest $cor.ship.tags              Scan orders
     *                                      Unnest $cor.ship_tags
     * }</pre>
     */
    RuleConfig<NestedTransposeRule> CORRELATE =
        below(new CorrelateStep(), "NestedCorrelateTransposeRule");

    /**
     * Makes a correlated UNNEST of structs ask for only the fields that are read. That copies the
     * array, so a join, a sort or a window below must hold it, or a table that takes paths must
     * give it. The copy is made by a Java function, which the engine must be able to call.
     *
     * <pre>{@code
     * Project sku               Project sku
     *   Correlate          =>     Correlate
     *     Join                      Join
     *     Unnest $cor.items         Unnest PICK_FIELDS($cor.items, '100')
     * }</pre>
     */
    RuleConfig<NestedTransposeRule> UNNEST = below(new UnnestStep(), "NestedUnnestTransposeRule");
  }
}
