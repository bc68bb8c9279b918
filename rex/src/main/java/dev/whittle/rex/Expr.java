package dev.whittle.rex;

import com.google.common.collect.ImmutableList;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apiguardian.api.API;

/**
 * A node of an {@link ExprGraph}. Expressions that must give the same value are the same object, so
 * comparing them costs nothing, however large they are.
 */
@API(status = API.Status.INTERNAL)
public final class Expr {
  private static final Set<SqlKind> TESTS =
      Set.of(
          SqlKind.AND,
          SqlKind.OR,
          SqlKind.NOT,
          SqlKind.SEARCH,
          SqlKind.IS_NULL,
          SqlKind.IS_NOT_NULL,
          SqlKind.IS_TRUE,
          SqlKind.IS_NOT_TRUE,
          SqlKind.IS_FALSE,
          SqlKind.IS_NOT_FALSE);

  private final RexNode template;
  private final List<Expr> operands;
  private final Stability stability;
  private final boolean readsRow;
  private final boolean readsOuterRow;
  private final boolean pinned;
  private final int depth;

  Expr(RexNode template, List<Expr> operands, Stability ownStability, boolean ownPinned) {
    this.template = template;
    this.operands = operands;
    Stability least = ownStability;
    boolean reads = ownPinned || template instanceof RexInputRef;
    boolean readsOuter = template instanceof RexFieldAccess && operands.isEmpty();
    boolean anyPinned = ownPinned;
    int deepest = 0;
    for (Expr operand : operands) {
      least = least.and(operand.stability);
      reads |= operand.readsRow;
      readsOuter |= operand.readsOuterRow;
      anyPinned |= operand.pinned;
      deepest = Math.max(deepest, operand.depth);
    }
    this.stability =
        !reads && !readsOuter && template instanceof RexCall call
            ? least.and(Stability.onConstants(call.getOperator()))
            : least;
    this.readsOuterRow = readsOuter;
    this.readsRow = reads;
    this.pinned = anyPinned;
    this.depth = deepest + 1;
  }

  /** Returns the node that this was read from. Its own operands mean nothing here. */
  public RexNode template() {
    return template;
  }

  public List<Expr> operands() {
    return operands;
  }

  public RelDataType type() {
    return template.getType();
  }

  public SqlKind kind() {
    return template.getKind();
  }

  /** Returns the stability of the least stable call in this expression. */
  public Stability stability() {
    return stability;
  }

  public boolean isStable() {
    return stability == Stability.STABLE;
  }

  /** Returns whether the value is the same for every row. */
  public boolean isConstant() {
    return !readsRow && isStable();
  }

  /**
   * Returns whether this holds a node that cannot be rewritten over another input: a window call, a
   * sub-query, or a lambda that reads a column.
   */
  public boolean isPinned() {
    return pinned;
  }

  /** Returns whether there is anything to compute: this is a call or a field access. */
  public boolean isComputed() {
    return template instanceof RexCall || !operands.isEmpty();
  }

  public int depth() {
    return depth;
  }

  /** Returns whether this is computed from some values, and from no other column. */
  public boolean readsOnly(List<Expr> values) {
    return !isConstant()
        && !pinned
        && postOrder(List.of(this), values::contains).stream()
            .allMatch(node -> values.contains(node) || !(node.template instanceof RexInputRef));
  }

  /** Returns the terms of nested ANDs, in the order in which they run. */
  public List<Expr> conjuncts() {
    Set<Expr> seen = new LinkedHashSet<>();
    collect(this, expr -> expr.kind() != SqlKind.AND, seen);
    return seen.stream().filter(expr -> expr.kind() != SqlKind.AND).toList();
  }

  public static List<Expr> concat(List<Expr> first, List<Expr> second) {
    return ImmutableList.<Expr>builder().addAll(first).addAll(second).build();
  }

  /** Returns each node under {@code roots} once, operands first. */
  public static Set<Expr> postOrder(Collection<Expr> roots) {
    return postOrder(roots, expr -> false);
  }

  /** As {@link #postOrder(Collection)}, but does not look inside a node that counts as a leaf. */
  public static Set<Expr> postOrder(Collection<Expr> roots, Predicate<Expr> isLeaf) {
    Set<Expr> order = new LinkedHashSet<>();
    roots.forEach(root -> collect(root, isLeaf, order));
    return order;
  }

  private static void collect(Expr expr, Predicate<Expr> isLeaf, Set<Expr> order) {
    if (order.contains(expr)) {
      return;
    }
    if (!isLeaf.test(expr)) {
      for (Expr operand : expr.operands) {
        collect(operand, isLeaf, order);
      }
    }
    order.add(expr);
  }

  /** Returns how many nodes some expressions have as trees. */
  public static double treeSize(List<Expr> roots) {
    Map<Expr, Double> sizes = new HashMap<>();
    for (Expr expr : postOrder(roots)) {
      sizes.put(expr, 1 + expr.operands.stream().mapToDouble(e -> sizes.getOrDefault(e, 0d)).sum());
    }
    return roots.stream().mapToDouble(root -> sizes.getOrDefault(root, 0d)).sum();
  }

  /** Suggests a name for a column that holds this value. */
  public String columnName() {
    if (kind() == SqlKind.CASE) {
      return operands.get(1).columnName();
    }
    String name = template instanceof RexCall call ? call.getOperator().getName() : "";
    return name.matches("\\w+") ? "$" + name.toLowerCase(Locale.ROOT) : "$shared";
  }

  /** Returns a short text for messages, given the names of the graph's columns. */
  public String describe(List<String> columnNames) {
    return new ExprText(columnNames).of(this);
  }

  @Override
  public String toString() {
    return describe(List.of());
  }

  /** Returns whether this only reads, compares and combines values, and so may run on any row. */
  public boolean cannotFail() {
    return postOrder(List.of(this)).stream().allMatch(Expr::isHarmlessStep);
  }

  boolean isHarmlessStep() {
    return isStable()
        && (!isComputed()
            || kind() == SqlKind.FIELD_ACCESS
            || kind().belongsTo(SqlKind.BINARY_COMPARISON)
            || TESTS.contains(kind())
            || isWidening()
            || isSmallConstant());
  }

  /** Such as {@code 2000 + 1}, which not every host has folded. */
  private boolean isSmallConstant() {
    return (kind() == SqlKind.PLUS || kind() == SqlKind.MINUS)
        && type().getSqlTypeName() == SqlTypeName.INTEGER
        && operands.stream()
            .allMatch(
                operand ->
                    operand.template instanceof RexLiteral literal
                        && literal.getValue() instanceof BigDecimal number
                        && number.precision() < 9);
  }

  private boolean isWidening() {
    return RexUtil.isLosslessCast(template)
        && SqlTypeUtil.isExactNumeric(type())
        && (type().isNullable() || !operands.get(0).type().isNullable());
  }

  /**
   * As {@link #columnName()}, with the first column that is read, given the graph's column names.
   */
  public String columnName(List<String> columnNames) {
    Expr value = kind() == SqlKind.CASE ? operands.get(1) : this;
    String column =
        postOrder(List.of(value)).stream()
            .filter(
                e -> e.template instanceof RexInputRef ref && ref.getIndex() < columnNames.size())
            .findFirst()
            .map(e -> e.describe(columnNames))
            .orElse("value");
    return value.isComputed() ? columnName() + "_" + column : "$" + column;
  }
}
