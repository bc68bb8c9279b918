package dev.whittle.rules.nested;

import dev.whittle.rex.path.PathSet;
import dev.whittle.rules.decision.Attempts;
import dev.whittle.rules.host.Hints;
import dev.whittle.rules.host.Operators;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.rules.SubstitutionRule;
import org.immutables.value.Value;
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
@Value.Enclosing
public final class NestedTransposeRule extends RelRule<NestedTransposeRule.Config>
    implements SubstitutionRule {
  private final Attempts attempts = new Attempts();

  private NestedTransposeRule(Config config) {
    super(config);
  }

  /** Volcano's default cost is blind to the width of a row, and would keep the plan as it was. */
  @Override
  public boolean autoPruneOld() {
    return true;
  }

  @Override
  public boolean matches(RelOptRuleCall call) {
    // Only a semi join reads values that are not in its own row.
    boolean hidesInput =
        config.operator() == Operator.SEMI_JOIN || config.operator() == Operator.CORRELATE;
    return Operators.mayRewrite(call)
        && (hidesInput || NestedRules.hasNested(call.rel(0).getInput(0)));
  }

  private @Nullable ReaderChain locate(RelNode top) {
    ReaderChain whole = ReaderChain.from(top);
    ReaderChain chain = whole == null ? null : config.operator().step.locate(whole);
    // Below a Project with OVER, leaves go above whatever operator is there.
    return chain != null
            && touchesNested(chain.source())
            && (chain.source().getConvention() == top.getConvention()
                || config.operator() == Operator.WINDOW)
        ? chain
        : null;
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    Step step = config.operator().step;
    ReaderChain chain = locate(call.rel(0));
    Operators operators = chain == null ? null : Operators.of(call);
    if (chain == null || operators == null) {
      return;
    }
    Splitter splitter = new Splitter(this, chain.source(), config.keepWhole(), operators);
    PathSet demand = chain.demand();
    if (demand == null) {
      splitter.decline(() -> Correlation.OBSTACLE);
      return;
    }
    Narrowed source = step.narrow(chain.source(), demand, splitter);
    if (splitter.hasSplit() && (!step.canBeUndone() || attempts.allow(call, call.rel(0)))) {
      RelNode rebuilt = chain.rebuild(source, operators);
      splitter.reportSavings();
      call.transformTo(Hints.keep(call.rel(0), rebuilt));
    }
  }

  private static boolean touchesNested(RelNode rel) {
    return NestedRules.hasNested(rel) || rel.getInputs().stream().anyMatch(NestedRules::hasNested);
  }

  /** The kinds of operator that leaves can go below. */
  @SuppressWarnings("ImmutableEnumChecker") // a step has no state
  public enum Operator {
    JOIN(new JoinStep(/* semi= */ false)),
    SEMI_JOIN(new JoinStep(/* semi= */ true)),
    PROJECT(new ProjectStep()),
    UNION(new UnionStep()),
    FILTER(new HandOnStep(Reader.FILTER)),
    SORT(new HandOnStep(Reader.SORT)),
    WINDOW(new WindowStep()),
    AGGREGATE(new AggregateStep()),
    EXPAND(new ExpandStep()),
    CORRELATE(new CorrelateStep()),
    UNNEST(new UnnestStep());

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
     * Takes leaves in a Project that hands their value on, or builds it with ROW. A value that any
     * other call computes stays whole, or each leaf would compute it again.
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
    Config FILTER = of(Operator.FILTER, "NestedFilterTransposeRule");

    /** Takes leaves below a Sort, with or without a limit, as below a Filter. A key stays whole. */
    Config SORT = of(Operator.SORT, "NestedSortTransposeRule");

    /**
     * Takes leaves below a Window, or below a Project with OVER.
     *
     * <pre>{@code
     * Project ship.city, RANK() OVER w        Project ship_city, RANK() OVER w
     *   Scan orders                      =>     Project id, ship_city := ship.city
     *                                             Scan orders
     * }</pre>
     */
    Config WINDOW = of(Operator.WINDOW, "NestedWindowTransposeRule");

    /**
     * Takes leaves below the Aggregate of a scalar sub-query. A key stays whole, and so does the
     * argument of any function but SINGLE_VALUE, which could take each leaf from another row.
     *
     * <pre>{@code
     * Project s.city                             Project s_city
     *   Aggregate s := SINGLE_VALUE(ship)   =>     Aggregate s_city := SINGLE_VALUE(ship_city)
     * }</pre>
     */
    Config AGGREGATE = of(Operator.AGGREGATE, "NestedAggregateTransposeRule");

    /** Takes leaves in each branch of an Expand, as in a Project. */
    Config EXPAND = of(Operator.EXPAND, "NestedExpandTransposeRule");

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
    Config CORRELATE = of(Operator.CORRELATE, "NestedCorrelateTransposeRule");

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
    Config UNNEST = of(Operator.UNNEST, "NestedUnnestTransposeRule");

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

    /** Returns a configuration that matches only one class of operator at its top. */
    default Config withOperandFor(Class<? extends RelNode> operator) {
      return withOperandSupplier(
              b -> b.operand(operator).predicate(ReaderChain::endsRow).anyInputs())
          .as(Config.class);
    }

    @Override
    default NestedTransposeRule toRule() {
      return new NestedTransposeRule(this);
    }
  }
}
