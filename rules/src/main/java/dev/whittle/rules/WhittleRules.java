package dev.whittle.rules;

import com.google.common.collect.ImmutableList;
import dev.whittle.rules.expand.AggregateExpandRule;
import dev.whittle.rules.expand.ExpandHoistRule;
import dev.whittle.rules.match.FilterMatchTransposeRule;
import dev.whittle.rules.match.MatchCurrentRowRule;
import dev.whittle.rules.match.MatchLazyRule;
import dev.whittle.rules.match.MatchLeavesRule;
import dev.whittle.rules.match.MatchPruneRule;
import dev.whittle.rules.match.MatchRules;
import dev.whittle.rules.nested.NestedRules;
import dev.whittle.rules.nested.NestedTransposeRule;
import dev.whittle.rules.nested.RowFoldRule;
import dev.whittle.rules.reuse.CalcCarryRule;
import dev.whittle.rules.reuse.CalcMarkRule;
import dev.whittle.rules.reuse.CalcStackRule;
import dev.whittle.rules.reuse.JoinCallRule;
import dev.whittle.rules.reuse.JoinKeyGuardRule;
import dev.whittle.rules.reuse.JsonLeavesRule;
import dev.whittle.rules.reuse.MatchCarryRule;
import dev.whittle.rules.reuse.SharedPlan;
import dev.whittle.rules.reuse.SiblingCallRule;
import dev.whittle.rules.reuse.SubPlanShareRule;
import dev.whittle.rules.scan.NestedScanRule;
import dev.whittle.rules.scan.NestedTable;
import java.util.List;
import org.apache.calcite.plan.RelOptRule;

/** Whittle's rules. A rule's name is its {@code toString()}. */
public final class WhittleRules {
  /** Takes nested field accesses below inner and outer joins. */
  public static final NestedTransposeRule NESTED_JOIN_TRANSPOSE = NestedRules.JOIN_TRANSPOSE;

  /** Takes nested field accesses below semi and anti joins. */
  public static final NestedTransposeRule NESTED_SEMI_JOIN_TRANSPOSE =
      NestedRules.SEMI_JOIN_TRANSPOSE;

  /** Takes nested field accesses into a Project below. */
  public static final NestedTransposeRule NESTED_PROJECT_TRANSPOSE = NestedRules.PROJECT_TRANSPOSE;

  /** Takes nested field accesses below UNION ALL. */
  public static final NestedTransposeRule NESTED_UNION_TRANSPOSE = NestedRules.UNION_TRANSPOSE;

  /** Offers a {@link NestedTable} the paths that a plan reads. */
  public static final NestedScanRule NESTED_SCAN = NestedScanRule.Config.DEFAULT.toRule();

  /** Takes nested field accesses below a Filter. */
  public static final NestedTransposeRule NESTED_FILTER_TRANSPOSE = NestedRules.FILTER_TRANSPOSE;

  /** Takes nested field accesses below a Sort or a limit. */
  public static final NestedTransposeRule NESTED_SORT_TRANSPOSE = NestedRules.SORT_TRANSPOSE;

  /** Takes nested field accesses below a Window, or a Project with OVER. */
  public static final NestedTransposeRule NESTED_WINDOW_TRANSPOSE = NestedRules.WINDOW_TRANSPOSE;

  /** Takes nested field accesses below the Aggregate of a scalar sub-query. */
  public static final NestedTransposeRule NESTED_AGGREGATE_TRANSPOSE =
      NestedRules.AGGREGATE_TRANSPOSE;

  /** Takes nested field accesses below a Correlate. */
  public static final NestedTransposeRule NESTED_CORRELATE_TRANSPOSE =
      NestedRules.CORRELATE_TRANSPOSE;

  /** Takes nested field accesses into the branches of an Expand. */
  public static final NestedTransposeRule NESTED_EXPAND_TRANSPOSE = NestedRules.EXPAND_TRANSPOSE;

  /** Makes an UNNEST of structs ask for only the fields that are read. */
  public static final NestedTransposeRule NESTED_UNNEST_TRANSPOSE = NestedRules.UNNEST_TRANSPOSE;

  /** Replaces a field of a just-built ROW with its operand. */
  public static final RowFoldRule ROW_FOLD = NestedRules.ROW_FOLD;

  /** Marks the calls that a Calc computes at most once a row. */
  public static final CalcMarkRule CALC_MARK = CalcMarkRule.Config.DEFAULT.toRule();

  /** Computes repeated calls in Projects below their uses, for engines that know no marks. */
  public static final CalcStackRule CALC_STACK = CalcStackRule.Config.DEFAULT.toRule();

  /** Has calls that differ only in constants share their costly step, such as a parse of JSON. */
  public static final SiblingCallRule SIBLING_CALLS = SiblingCallRule.Config.DEFAULT.toRule();

  /**
   * Takes the values of a JSON text below a join or a sort. It is not among {@link #all}, as it may
   * add calls.
   */
  public static final JsonLeavesRule JSON_LEAVES = JsonLeavesRule.Config.DEFAULT.toRule();

  /** Reads a costly value from the filter or join key below that has computed it. */
  public static final CalcCarryRule CALC_CARRY = CalcCarryRule.Config.DEFAULT.toRule();

  /** Turns DISTINCT aggregates and grouping sets into an Expand under plain aggregates. */
  public static final AggregateExpandRule AGGREGATE_EXPAND =
      AggregateExpandRule.Config.DEFAULT.toRule();

  /** Computes what the branches of an Expand share in a Project below it. */
  public static final ExpandHoistRule EXPAND_HOIST = ExpandHoistRule.Config.DEFAULT.toRule();

  /** Has a DEFINE read a costly value that the input of the Match has computed. */
  public static final MatchCarryRule MATCH_CARRY = MatchCarryRule.Config.DEFAULT.toRule();

  /** Runs a call in a join's condition that reads one side once for a row of that side. */
  public static final JoinCallRule JOIN_CALLS = JoinCallRule.Config.DEFAULT.toRule();

  /** Puts a computed key of an outer join back behind the terms that guard it. */
  public static final JoinKeyGuardRule JOIN_KEY_GUARD = JoinKeyGuardRule.Config.DEFAULT.toRule();

  /**
   * Has a repeated sub-plan computed once. It is not among {@link #all}, as the engine must
   * implement {@link SharedPlan}.
   */
  public static final SubPlanShareRule SUB_PLAN_SHARE = SubPlanShareRule.Config.DEFAULT.toRule();

  /** Takes a filter on the partition keys below a Match. */
  public static final FilterMatchTransposeRule FILTER_MATCH_TRANSPOSE = MatchRules.FILTER;

  /** Drops the output columns of a Match that the Project above does not read. */
  public static final MatchPruneRule PROJECT_MATCH_PRUNE = MatchRules.PROJECT_PRUNE;

  /** Narrows the input of a Match to the columns in use. */
  public static final MatchPruneRule MATCH_PRUNE = MatchRules.PRUNE;

  /** Takes nested field accesses below a Match, and into its measures. */
  public static final MatchLeavesRule MATCH_LEAVES = MatchRules.LEAVES;

  /** Has a DEFINE read the incoming row without a look at the match's history. */
  public static final MatchCurrentRowRule MATCH_CURRENT_ROW = MatchRules.CURRENT_ROW;

  /** Marks the aggregates of a DEFINE to run only when evaluation reaches them. */
  public static final MatchLazyRule MATCH_LAZY = MatchRules.LAZY;

  private WhittleRules() {}

  /** Returns every rule that never adds work, and whose result any planner can implement. */
  public static List<RelOptRule> all() {
    return ImmutableList.<RelOptRule>builder()
        .addAll(NestedRules.all())
        .add(
            NESTED_SCAN,
            SIBLING_CALLS,
            CALC_MARK,
            CALC_STACK,
            CALC_CARRY,
            MATCH_CARRY,
            JOIN_CALLS,
            JOIN_KEY_GUARD,
            AGGREGATE_EXPAND,
            EXPAND_HOIST)
        .addAll(MatchRules.all())
        .build();
  }
}
