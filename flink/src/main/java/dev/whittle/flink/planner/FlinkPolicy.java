package dev.whittle.flink.planner;

import dev.whittle.flink.WhittleOptions;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.WhittleRules;
import dev.whittle.rules.host.HostOperators;
import dev.whittle.rules.program.Capability;
import dev.whittle.rules.program.RuleChoice;
import dev.whittle.rules.program.WhittleRule;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.planner.utils.ShortcutUtils;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** What the sharing rules must know of Flink's generated code. */
final class FlinkPolicy {
  /** Nothing else skips an operand: COALESCE and IFNULL are plain functions in Flink. */
  private static final Map<SqlOperator, SqlKind> CONTROL_FLOW =
      Map.of(
          FlinkSqlOperatorTable.AND, SqlKind.AND,
          FlinkSqlOperatorTable.OR, SqlKind.OR,
          FlinkSqlOperatorTable.CASE, SqlKind.CASE,
          FlinkSqlOperatorTable.IF, SqlKind.IF);

  private static final Set<String> CHOICES = Set.of("IF", "COALESCE", "IFNULL");

  /** The types that Flink cannot put in a row, or can only with a serializer of the user's. */
  private static final Set<String> NO_COLUMN = Set.of("RAW", "NULL", "SYMBOL", "DESCRIPTOR");

  /** Sharing adds an operator, which costs more than a few steps on numbers or dates. */
  private static final double ARITHMETIC = 2;

  private final boolean castsHideNull;

  private FlinkPolicy(boolean castsHideNull) {
    this.castsHideNull = castsHideNull;
  }

  /** Flink's AND and OR stop at the operand that decides. */
  private static final HostOperators OPERATORS =
      new HostOperators() {
        @Override
        public boolean skipsOperands() {
          return true;
        }
      };

  /** Returns Flink as a host, with the rules that the user has left on. */
  static RuleChoice choice(RelNode plan) {
    RuleChoice choice =
        switches(plan)
            .withPolicy(of(plan))
            .withOperators(OPERATORS)
            .withCapabilities(Capability.WINDOWS);
    WhittleRules.check(choice);
    return choice;
  }

  static boolean isOn(WhittleRule rule, RelNode plan) {
    return switches(plan).isEnabled(rule);
  }

  private static RuleChoice switches(RelNode plan) {
    String names = ShortcutUtils.unwrapTableConfig(plan).get(WhittleOptions.DISABLED_RULES);
    return RuleChoice.DEFAULT.without(
        Pattern.compile("[\\s,;]+").splitAsStream(names).filter(name -> !name.isEmpty()).toList());
  }

  /** Returns the policy for values that go into a column. */
  static ReusePolicy of(RelNode plan) {
    boolean legacyCasts =
        ShortcutUtils.unwrapTableConfig(plan)
            .get(ExecutionConfigOptions.TABLE_EXEC_LEGACY_CAST_BEHAVIOUR)
            .isEnabled();
    return inPlace(plan).withKeepable(new FlinkPolicy(legacyCasts)::canKeep);
  }

  /** Returns the policy for values that stay in the operator, which may be of any type. */
  static ReusePolicy inPlace(RelNode plan) {
    TableConfig options = ShortcutUtils.unwrapTableConfig(plan);
    boolean pure = options.get(WhittleOptions.PURE_FUNCTIONS);
    return ReusePolicy.DEFAULT
        .withControlFlow(CONTROL_FLOW::get)
        .withCosts(FlinkPolicy::cost)
        .withMutation(UserFunctions.MUTATION)
        .withPureFunctions(function -> pure)
        .withFunctionCosts(options.get(WhittleOptions.FUNCTION_COSTS))
        .withFamilies(isOn(WhittleRules.SIBLING_CALLS, plan) ? BuiltInFamily.all() : List.of())
        .withKeepable(
            expr ->
                expr.template() instanceof RexCall
                    && !expr.isConstant()
                    && !calls(expr, Set.of("JSON")));
  }

  private static boolean calls(Expr expr, Set<String> builtIns) {
    return expr.template() instanceof RexCall call
        && !UserFunctions.isCalledBy(call)
        && builtIns.contains(call.getOperator().getName());
  }

  private static double cost(RexCall call) {
    double usual = ReusePolicy.DEFAULT.cost(call);
    if (UserFunctions.isCalledBy(call)) {
      return usual;
    }
    boolean onNumbers =
        hasFixedWidth(call.getType())
            && call.getOperands().stream().allMatch(operand -> hasFixedWidth(operand.getType()));
    return onNumbers || CHOICES.contains(call.getOperator().getName())
        ? Math.min(usual, ARITHMETIC)
        : usual;
  }

  private static boolean hasFixedWidth(RelDataType type) {
    return SqlTypeUtil.isNumeric(type)
        || SqlTypeUtil.isBoolean(type)
        || SqlTypeUtil.isDatetime(type)
        || SqlTypeUtil.isInterval(type)
        || type.getSqlTypeName() == SqlTypeName.SYMBOL;
  }

  /** The constants that Flink has not folded are syntax, such as DEFAULT or a literal array. */
  private boolean canKeep(Expr expr) {
    return !expr.isConstant() && !buildsJson(expr) && !hidesNull(expr) && fitsColumn(expr.type());
  }

  /**
   * Inside another JSON constructor such a call gives a document, where a column gives a string.
   */
  private static boolean buildsJson(Expr expr) {
    return calls(expr, Set.of("JSON_OBJECT", "JSON_ARRAY", "JSON"));
  }

  /**
   * Flink types these NOT NULL though they can be NULL. {@link NullableColumns} could hold them,
   * but that would add a Calc to jobs whose savepoints fit only their present operators.
   */
  private boolean hidesNull(Expr expr) {
    if (expr.type().isNullable()
        || (expr.template() instanceof RexCall call && UserFunctions.isCalledBy(call))) {
      return false;
    }
    return (expr.kind() == SqlKind.CAST && castsHideNull)
        || (expr.kind() == SqlKind.FIELD_ACCESS && expr.operands().get(0).type().isNullable())
        || expr.operands().stream().anyMatch(this::hidesNull);
  }

  private static boolean fitsColumn(RelDataType type) {
    return !FlinkTypeFactory.isTimeIndicatorType(type)
        && !LogicalTypeChecks.hasNested(
            FlinkTypeFactory.toLogicalType(type),
            part -> NO_COLUMN.contains(part.getTypeRoot().name()));
  }
}
