package dev.whittle.rex;

import com.google.common.collect.Lists;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.sql.SqlCollation;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;
import org.apiguardian.api.API;

/**
 * Knows how a value can change after it has been computed: a function changes its operand in place,
 * or gives the same object again with other contents.
 *
 * @param types the types whose values can change
 * @param changesOperands the calls that may write to an operand of such a type
 * @param reusesResult the calls that may overwrite an earlier result of such a type
 */
@API(status = API.Status.INTERNAL)
public record Mutation(
    Predicate<RelDataType> types,
    Predicate<RexCall> changesOperands,
    Predicate<RexCall> reusesResult) {
  /** Nothing is known of a user's function, so it may do either. */
  static final Mutation CALCITE =
      new Mutation(
          Mutation::isMutable,
          call -> changesFirstOperand(call) || isUserFunction(call),
          Mutation::isUserFunction);

  /** All of Calcite's functions that write to their first operand. REVERSE is Spark's. */
  private static final Set<String> IN_PLACE =
      Set.of(
          "ARRAY_REVERSE",
          "REVERSE",
          "SORT_ARRAY",
          "ST_SETSRID",
          "JSON_INSERT",
          "JSON_REMOVE",
          "JSON_REPLACE",
          "JSON_SET");

  /** Returns whether a value of this type is an object that can change, such as a list. */
  public static boolean isMutable(RelDataType type) {

    return !SqlTypeUtil.isAtomic(type)
        && !SqlTypeUtil.isInterval(type)
        && !SqlTypeUtil.isNull(type)
        && type.getSqlTypeName() != SqlTypeName.SYMBOL;
  }

  /**
   * Returns whether equal values of a type are the same. Fractions and collated texts may differ.
   */
  public static boolean isExact(RelDataType type) {
    SqlCollation collation = type.getCollation();
    return SqlTypeUtil.isIntType(type)
        || SqlTypeUtil.isDatetime(type)
        || SqlTypeUtil.isBoolean(type)
        || (SqlTypeUtil.isCharacter(type)
            && (collation == null || collation.getCollator() == null));
  }

  /** Returns whether {@code call} is known to change its first operand. */
  public static boolean changesFirstOperand(RexCall call) {
    return !call.getOperands().isEmpty()
        && isMutable(call.getOperands().get(0).getType())
        && IN_PLACE.contains(call.getOperator().getName().toUpperCase(Locale.ROOT));
  }

  private static boolean isUserFunction(RexCall call) {
    return call.getOperator() instanceof SqlFunction function
        && (function instanceof SqlUserDefinedFunction
            || function.getFunctionType().isUserDefined())
        && !(function instanceof JavaFunction);
  }

  Mutation except(Predicate<SqlOperator> pure) {
    Predicate<RexCall> impure = call -> !pure.test(call.getOperator());
    return new Mutation(types, changesOperands.and(impure), reusesResult.and(impure));
  }

  /**
   * Returns the nodes whose value could change between two of its uses in one row.
   *
   * @param nodes all nodes of an operator, operands first
   */
  Set<Expr> unsafeAmong(List<Expr> nodes) {
    Set<Expr> unsafe = new HashSet<>();
    // A mutable result may be its operand, a view of it or a part of it.
    for (Expr node : Lists.reverse(nodes)) {
      if (node.operands().stream().anyMatch(this::canChange)
          && (unsafe.contains(node)
              || (node.template() instanceof RexCall call && changesOperands.test(call)))) {
        node.operands().stream().filter(this::canChange).forEach(unsafe::add);
      }
    }
    // It takes a second call to overwrite the result of the first.
    if (nodes.stream().filter(this::isReused).count() > 1) {
      unsafe.addAll(borrowedAmong(nodes));
    }
    return unsafe;
  }

  /** Returns whether {@code expr} may give an object that a later call overwrites. */
  boolean isBorrowed(Expr expr) {
    return canChange(expr)
        && borrowedAmong(Expr.postOrder(List.of(expr), node -> !canChange(node))).contains(expr);
  }

  private Set<Expr> borrowedAmong(Collection<Expr> nodes) {
    Set<Expr> borrowed = new HashSet<>();
    for (Expr node : nodes) {
      if (isReused(node)
          || (canChange(node) && node.operands().stream().anyMatch(borrowed::contains))) {
        borrowed.add(node);
      }
    }
    return borrowed;
  }

  private boolean canChange(Expr expr) {
    return types.test(expr.type());
  }

  private boolean isReused(Expr expr) {
    return expr.template() instanceof RexCall call && canChange(expr) && reusesResult.test(call);
  }
}
