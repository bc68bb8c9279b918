package dev.whittle.rules;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.whittle.rules.program.Capability.EXPAND;
import static dev.whittle.rules.program.Capability.JAVA_FUNCTIONS;
import static dev.whittle.rules.program.Capability.MARKED_CALC;
import static dev.whittle.rules.program.Capability.MARKED_MATCH;
import static dev.whittle.rules.program.Capability.SHARED_PLAN;
import static dev.whittle.rules.program.Phase.CALL_LESS;
import static dev.whittle.rules.program.Phase.EXPAND_AGGREGATES;
import static dev.whittle.rules.program.Phase.GUARD_JOIN_KEYS;
import static dev.whittle.rules.program.Phase.NESTED_FIELDS;
import static dev.whittle.rules.program.Phase.NESTED_SCANS;
import static dev.whittle.rules.program.Phase.READ_ONCE;
import static dev.whittle.rules.program.Phase.ROW_PATTERNS;
import static dev.whittle.rules.program.Phase.SHARE_CALLS;
import static dev.whittle.rules.program.Phase.SHARE_SUB_PLANS;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import dev.whittle.rules.defer.CheapTestsFirstRule;
import dev.whittle.rules.defer.DeferCallRule;
import dev.whittle.rules.defer.GroupCallRule;
import dev.whittle.rules.expand.AggregateExpandRule;
import dev.whittle.rules.expand.ExpandHoistRule;
import dev.whittle.rules.fuse.JoinFusionRule;
import dev.whittle.rules.fuse.RollupFusionRule;
import dev.whittle.rules.fuse.UnionFactorRule;
import dev.whittle.rules.fuse.UnionFusionRule;
import dev.whittle.rules.fuse.WindowFusionRule;
import dev.whittle.rules.match.FilterMatchTransposeRule;
import dev.whittle.rules.match.MatchCurrentRowRule;
import dev.whittle.rules.match.MatchLazyRule;
import dev.whittle.rules.match.MatchLeavesRule;
import dev.whittle.rules.match.MatchPruneRule;
import dev.whittle.rules.nested.NestedTransposeRule;
import dev.whittle.rules.nested.RowFoldRule;
import dev.whittle.rules.program.Capability;
import dev.whittle.rules.program.Phase;
import dev.whittle.rules.program.RuleChoice;
import dev.whittle.rules.program.RuleConfig;
import dev.whittle.rules.program.WhittleRule;
import dev.whittle.rules.reuse.CalcCarryRule;
import dev.whittle.rules.reuse.CalcMarkRule;
import dev.whittle.rules.reuse.CalcStackRule;
import dev.whittle.rules.reuse.JoinCallRule;
import dev.whittle.rules.reuse.JoinKeyGuardRule;
import dev.whittle.rules.reuse.JsonLeavesRule;
import dev.whittle.rules.reuse.MatchCarryRule;
import dev.whittle.rules.reuse.SiblingCallRule;
import dev.whittle.rules.reuse.SubPlanShareRule;
import dev.whittle.rules.scan.NestedScanRule;
import dev.whittle.rules.scan.NestedTable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptRule;
import org.apiguardian.api.API;

/**
 * The catalogue of Whittle's rules, in the order in which they run. A rule's name is its {@code
 * toString()}.
 */
public final class WhittleRules {
  private static final ListMultimap<Phase, WhittleRule> CATALOGUE =
      MultimapBuilder.enumKeys(Phase.class).arrayListValues().build();

  /** Puts a computed key of an outer join back behind the terms that guard it. */
  public static final JoinKeyGuardRule JOIN_KEY_GUARD =
      add(GUARD_JOIN_KEYS, JoinKeyGuardRule.Config.DEFAULT);

  /** Takes a filter on the partition keys below a Match. */
  public static final FilterMatchTransposeRule FILTER_MATCH_TRANSPOSE =
      add(ROW_PATTERNS, FilterMatchTransposeRule.Config.DEFAULT);

  /** Drops the output columns of a Match that the Project above does not read. */
  public static final MatchPruneRule PROJECT_MATCH_PRUNE =
      add(ROW_PATTERNS, MatchPruneRule.Config.PROJECT);

  /** Narrows the input of a Match to the columns in use. */
  public static final MatchPruneRule MATCH_PRUNE = add(ROW_PATTERNS, MatchPruneRule.Config.DEFAULT);

  /** Takes nested field accesses below a Match, and into its measures. */
  public static final MatchLeavesRule MATCH_LEAVES =
      add(ROW_PATTERNS, MatchLeavesRule.Config.DEFAULT);

  /** Has a DEFINE read the incoming row without a look at the match's history. */
  public static final MatchCurrentRowRule MATCH_CURRENT_ROW =
      add(ROW_PATTERNS, MatchCurrentRowRule.Config.DEFAULT);

  /** Marks the aggregates of a DEFINE to run only when evaluation reaches them. */
  public static final MatchLazyRule MATCH_LAZY =
      add(ROW_PATTERNS, MatchLazyRule.Config.DEFAULT.withNeeds(MARKED_MATCH));

  /** Has a DEFINE read a costly value that the input of the Match has computed. */
  public static final MatchCarryRule MATCH_CARRY = add(ROW_PATTERNS, MatchCarryRule.Config.DEFAULT);

  /** Computes the arms of a union that read the same input in one pass. */
  public static final UnionFusionRule UNION_FUSION = add(READ_ONCE, UnionFusionRule.Config.DEFAULT);

  /** Turns a rollup that is written as a union into grouping sets. */
  public static final RollupFusionRule ROLLUP_FUSION =
      add(READ_ONCE, RollupFusionRule.Config.DEFAULT);

  /** Joins a computed table once with a whole union, where each arm joins it in the same way. */
  public static final UnionFactorRule UNION_FACTOR = add(READ_ONCE, UnionFactorRule.Config.DEFAULT);

  /** Computes aggregates of the same input in one pass, if a join pairs their groups. */
  public static final JoinFusionRule JOIN_FUSION = add(READ_ONCE, JoinFusionRule.Config.DEFAULT);

  /** Computes the total of some groups in a window over them. */
  public static final WindowFusionRule WINDOW_FUSION =
      add(READ_ONCE, WindowFusionRule.Config.DEFAULT.withNeeds(Capability.WINDOWS));

  /** Replaces a field of a just-built ROW with its operand. */
  public static final RowFoldRule ROW_FOLD = add(NESTED_FIELDS, RowFoldRule.Config.DEFAULT);

  /** Takes nested field accesses into a Project below. */
  public static final NestedTransposeRule NESTED_PROJECT_TRANSPOSE =
      add(NESTED_FIELDS, NestedTransposeRule.Config.PROJECT);

  /** Takes nested field accesses below a Sort or a limit. */
  public static final NestedTransposeRule NESTED_SORT_TRANSPOSE =
      add(NESTED_FIELDS, NestedTransposeRule.Config.SORT);

  /** Takes nested field accesses below a Window, or a Project with OVER. */
  public static final NestedTransposeRule NESTED_WINDOW_TRANSPOSE =
      add(NESTED_FIELDS, NestedTransposeRule.Config.WINDOW);

  /** Takes nested field accesses below inner and outer joins. */
  public static final NestedTransposeRule NESTED_JOIN_TRANSPOSE =
      add(NESTED_FIELDS, NestedTransposeRule.Config.JOIN);

  /** Takes nested field accesses below semi and anti joins. */
  public static final NestedTransposeRule NESTED_SEMI_JOIN_TRANSPOSE =
      add(NESTED_FIELDS, NestedTransposeRule.Config.SEMI_JOIN);

  /** Takes nested field accesses below UNION ALL. */
  public static final NestedTransposeRule NESTED_UNION_TRANSPOSE =
      add(NESTED_FIELDS, NestedTransposeRule.Config.UNION);

  /** Makes an UNNEST of structs ask for only the fields that are read. */
  public static final NestedTransposeRule NESTED_UNNEST_TRANSPOSE =
      add(NESTED_FIELDS, NestedTransposeRule.Config.UNNEST.withNeeds(JAVA_FUNCTIONS));

  /** Takes nested field accesses below a Correlate. */
  public static final NestedTransposeRule NESTED_CORRELATE_TRANSPOSE =
      add(NESTED_FIELDS, NestedTransposeRule.Config.CORRELATE);

  /** Takes nested field accesses below the Aggregate of a scalar sub-query. */
  public static final NestedTransposeRule NESTED_AGGREGATE_TRANSPOSE =
      add(NESTED_FIELDS, NestedTransposeRule.Config.AGGREGATE);

  /** Takes nested field accesses into the branches of an Expand. */
  public static final NestedTransposeRule NESTED_EXPAND_TRANSPOSE =
      add(NESTED_FIELDS, NestedTransposeRule.Config.EXPAND);

  /** Takes nested field accesses below a Filter. */
  public static final NestedTransposeRule NESTED_FILTER_TRANSPOSE =
      add(NESTED_FIELDS, NestedTransposeRule.Config.FILTER);

  /** Offers a {@link NestedTable} the paths that a plan reads. */
  public static final NestedScanRule NESTED_SCAN = add(NESTED_SCANS, NestedScanRule.Config.DEFAULT);

  /** Computes a costly function of the group keys once a group. */
  public static final GroupCallRule GROUP_CALLS = add(CALL_LESS, GroupCallRule.Config.DEFAULT);

  /** Computes a costly column after an operator that only drops rows. */
  public static final DeferCallRule DEFER_CALLS = add(CALL_LESS, DeferCallRule.Config.DEFAULT);

  /** Runs the cheap operands of an AND or an OR before the costly ones. */
  public static final CheapTestsFirstRule CHEAP_TESTS_FIRST =
      add(CALL_LESS, CheapTestsFirstRule.Config.DEFAULT);

  /** Takes the values of a JSON text below a join or a sort. It is off, as it may add calls. */
  public static final JsonLeavesRule JSON_LEAVES =
      add(Phase.JOIN_CALLS, JsonLeavesRule.Config.DEFAULT.withIsOnByDefault(false));

  /** Runs a call in a join's condition that reads one side once for a row of that side. */
  public static final JoinCallRule JOIN_CALLS = add(Phase.JOIN_CALLS, JoinCallRule.Config.DEFAULT);

  /** Has calls that differ only in constants share their costly step, such as a parse of JSON. */
  public static final SiblingCallRule SIBLING_CALLS =
      add(SHARE_CALLS, SiblingCallRule.Config.DEFAULT);

  /** Marks the calls that a Calc computes at most once a row. */
  public static final CalcMarkRule CALC_MARK =
      add(SHARE_CALLS, CalcMarkRule.Config.DEFAULT.withNeeds(MARKED_CALC));

  /** Computes repeated calls in Projects below their uses, for engines that know no marks. */
  public static final CalcStackRule CALC_STACK = add(SHARE_CALLS, CalcStackRule.Config.DEFAULT);

  /** Reads a costly value from the filter or join key below that has computed it. */
  public static final CalcCarryRule CALC_CARRY = add(SHARE_CALLS, CalcCarryRule.Config.DEFAULT);

  /** Turns DISTINCT aggregates and grouping sets into an Expand under plain aggregates. */
  public static final AggregateExpandRule AGGREGATE_EXPAND =
      add(EXPAND_AGGREGATES, AggregateExpandRule.Config.DEFAULT.withNeeds(EXPAND));

  /** Computes what the branches of an Expand share in a Project below it. */
  public static final ExpandHoistRule EXPAND_HOIST =
      add(EXPAND_AGGREGATES, ExpandHoistRule.Config.DEFAULT);

  /** Has a repeated sub-plan computed once. */
  public static final SubPlanShareRule SUB_PLAN_SHARE =
      add(SHARE_SUB_PLANS, SubPlanShareRule.Config.DEFAULT.withNeeds(SHARED_PLAN));

  private WhittleRules() {}

  private static <R extends WhittleRule> R add(Phase phase, RuleConfig<R> config) {
    R rule = config.toRule();
    CATALOGUE.put(phase, rule);
    return rule;
  }

  /**
   * Returns the rules that are on by default, in a form that is safe in any engine: one that needs
   * a {@link Capability} fires only where the planner proves it.
   */
  public static List<RelOptRule> all() {
    return of(RuleChoice.DEFAULT);
  }

  /**
   * Returns the rules of a choice.
   *
   * @throws IllegalArgumentException if the choice names a rule that is not here
   */
  public static List<RelOptRule> of(RuleChoice choice) {
    check(choice);
    return Stream.of(Phase.values()).<RelOptRule>flatMap(phase -> of(choice, phase)).toList();
  }

  static Stream<WhittleRule> of(RuleChoice choice, Phase phase) {
    return CATALOGUE.get(phase).stream().filter(choice::isEnabled).map(choice::configure);
  }

  /** Throws if a choice names a rule that is not here. */
  @API(status = API.Status.INTERNAL)
  public static void check(RuleChoice choice) {
    List<String> known = catalogue().stream().map(RelOptRule::toString).toList();
    for (String name : choice.names()) {
      checkArgument(
          known.contains(name),
          "There is no rule '%s'. The rules are %s",
          name,
          String.join(", ", known));
    }
  }

  /** Returns each constant of this class, whether or not it is on by default. */
  public static List<WhittleRule> catalogue() {
    return List.copyOf(CATALOGUE.values());
  }
}
