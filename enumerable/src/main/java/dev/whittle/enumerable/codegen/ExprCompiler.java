package dev.whittle.enumerable.codegen;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.Mutation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Turns expressions into Java that runs them left to right, and skips what SQL lets it skip.
 *
 * <p>A shared node becomes a <i>slot</i>: its first use for a row computes the value, and keeps it
 * in a {@link Cell}. So does a constant, which is kept for all rows.
 *
 * <p>A repeated value that may change is kept no longer than Calcite's generator keeps it: within
 * one <i>scope</i>, which is a condition, an arm of a CASE, or the rest of the operator.
 */
public final class ExprCompiler {
  private static final int SMALL_CASE = 16;

  private final GeneratedClass owner;
  private final Translator translator;
  private final RowReader row;
  private final Lowering lowering;
  private final NestedCasts casts;
  private final ControlFlow controlFlow;
  private final Set<Expr> shared;
  private final Set<Expr> scoped;
  private Map<Expr, Slot> scope = new HashMap<>();
  private boolean countsRows;
  private final Map<Expr, Slot> slots = new HashMap<>();
  private final Map<Expr, Integer> sizes = new HashMap<>();

  /** Counts rows from 1. A slot notes the row for which it was filled, so none is ever cleared. */
  private final ParameterExpression rowNumber;

  public ExprCompiler(
      GeneratedClass owner,
      Translator translator,
      ExprGraph graph,
      RowReader row,
      Sharing sharing) {
    this.owner = owner;
    this.translator = translator;
    this.row = row;
    this.shared = new HashSet<>(sharing.perRow());
    this.scoped = sharing.perScope();
    this.casts = new NestedCasts(translator, graph);
    this.lowering = new Lowering(graph, translator.rexBuilder());
    this.controlFlow = new ControlFlow(this, translator);
    this.rowNumber = owner.field("rowNumber", long.class);
  }

  /** Adds what must run before each row's expressions. Call it after compiling them. */
  public void nextRow(Block block) {
    if (countsRows) {
      block.assign(rowNumber, Expressions.add(rowNumber, Expressions.constant(1L)));
    }
  }

  /** Compiles code that shares no mutable value with the code around it. */
  public <T> T inScope(Supplier<T> compile) {
    Map<Expr, Slot> outer = scope;
    scope = new HashMap<>();
    T result = compile.get();
    scope = outer;
    return result;
  }

  /** Adds the code that computes {@code expr}. */
  public Value value(Expr expr, Block block) {
    if (isSlot(expr)) {
      return scoped.contains(expr)
          ? slot(expr).call(block)
          : block.once(expr, () -> slot(expr).call(block));
    }
    if (fits(expr, block)) {
      return compute(expr, block);
    }
    Block body = owner.body();
    Value value = compute(expr, body);
    Expression nullField = keepNullFlag(value, body);
    body.returns(value.java());
    return method(value, nullField, body).call(block);
  }

  /** Adds the code that tests whether {@code condition} is TRUE. Use the result once, at once. */
  public Expression test(Expr condition, Block block) {
    if (isSlot(condition)) {
      return value(condition, block).isTrue();
    }
    if (fits(condition, block)) {
      return computeTest(condition, block);
    }
    block.grow(1);
    return owner.function("test", row.parameters(), body -> computeTest(condition, body));
  }

  private Expression computeTest(Expr condition, Block block) {
    switch (condition.kind()) {
      case AND, OR -> {
        block.grow(1);
        if (needsNoBranch(condition)) {
          Expression all =
              condition.operands().stream()
                  .<Expression>map(term -> block.let("holds", test(term, block)))
                  .reduce(condition.kind() == SqlKind.AND ? Expressions::and : Expressions::or)
                  .orElseThrow();
          // linq4j takes the result of & for an int.
          return Expressions.notEqual(all, Value.FALSE);
        }
        return controlFlow.test(
            condition.kind() == SqlKind.AND, lowering.operands(condition), block);
      }
      case SEARCH -> {
        return test(expandSearch(condition), block);
      }
      default -> {
        return compute(condition, block).isTrue();
      }
    }
  }

  /**
   * Returns whether a few tests of integers are all that an AND or an OR could skip. To run them
   * costs less than a branch that goes either way.
   */
  private boolean needsNoBranch(Expr logic) {
    List<Expr> terms = logic.operands();
    if (size(logic) > SMALL_CASE
        || !terms.stream().allMatch(term -> term.kind().belongsTo(SqlKind.BINARY_COMPARISON))) {
      return false;
    }
    List<Expr> atHand = terms.get(0).operands();
    return Expr.postOrder(Util.skip(terms), this::isSlot).stream()
        .allMatch(
            node ->
                isSlot(node) ? atHand.contains(node) && isInteger(node) : isPlainArithmetic(node));
  }

  private static boolean isPlainArithmetic(Expr node) {
    return node.operands().stream().allMatch(ExprCompiler::isInteger)
        && switch (node.kind()) {
          case INPUT_REF, LITERAL, PLUS, MINUS -> isInteger(node);
          case CAST -> node.type().getSqlTypeName() == SqlTypeName.BIGINT;
          default -> node.kind().belongsTo(SqlKind.BINARY_COMPARISON);
        };
  }

  private static boolean isInteger(Expr node) {
    return node.type().getSqlTypeName() == SqlTypeName.INTEGER
        || node.type().getSqlTypeName() == SqlTypeName.BIGINT;
  }

  private Value column(Expr column, Block block) {
    return block.once(column, () -> row.read(column, block));
  }

  private Value compute(Expr expr, Block block) {
    block.grow(1);
    if (expr.template() instanceof RexInputRef) {
      return column(expr, block);
    }
    if (lowering.isAlwaysNull(expr)) {
      return new Value(Value.NULL, Value.TRUE);
    }
    if (!expr.isComputed()) {
      return translator.leaf(expr.template(), ExprCompiler::noInput, block);
    }
    Expr simpler = lowering.withMapsKeyType(row.resolve(expr));
    if (!simpler.equals(expr)) {
      return compute(simpler, block);
    }
    List<Expr> operands = expr.operands();
    if (NestedCasts.isNeeded(expr)) {
      return casts.cast(value(operands.get(0), block), operands.get(0).type(), expr.type(), block);
    }

    return switch (expr.kind()) {
      case AND, OR -> controlFlow.logic(expr.kind() == SqlKind.AND, lowering.operands(expr), block);
      case CASE -> caseWhen(expr, block);
      case COALESCE -> controlFlow.coalesce(expr.type(), lowering.operands(expr), block);
      case SEARCH -> value(expandSearch(expr), block);
      case IS_TRUE -> bool(test(operands.get(0), block), block);
      case IS_NOT_TRUE -> bool(Expressions.not(test(operands.get(0), block)), block);
      case IS_NULL -> bool(value(operands.get(0), block).isNull(), block);
      case IS_NOT_NULL -> bool(Expressions.not(value(operands.get(0), block).isNull()), block);
      default -> {
        List<@Nullable Value> values = new ArrayList<>();
        for (Expr operand : operands) {
          values.add(Translator.staysInline(operand) ? null : value(operand, block));
        }
        Value first = values.isEmpty() ? null : values.get(0);
        if (first != null
            && expr.template() instanceof RexCall call
            && Mutation.changesFirstOperand(call)) {
          values.set(0, first.copied("toChange", block));
        }
        yield translator.call(expr, values, block);
      }
    };
  }

  private Value caseWhen(Expr expr, Block block) {
    List<Expr> operands = lowering.caseOperands(expr, shared::add);
    // With its numbers read ahead, the JIT can run a small CASE without a branch.
    if (size(expr) <= SMALL_CASE) {
      Expr.postOrder(operands, this::isSlot).stream()
          .filter(
              e ->
                  e.template() instanceof RexInputRef
                      && !isSlot(e)
                      && SqlTypeUtil.isIntType(e.type()))
          .forEach(column -> column(column, block));
    }
    return controlFlow.caseWhen(expr.type(), operands, block);
  }

  private static Expression noInput(Object builder, int index, @Nullable Object storageType) {
    throw new IllegalStateException("A lambda or sub-query reads column " + index);
  }

  private static Value bool(Expression java, Block block) {
    return Value.of(block.let("value", java));
  }

  private Expr expandSearch(Expr search) {
    Expr tested = search.operands().get(0);
    if (tested.isComputed()) {
      shared.add(tested);
    }
    return lowering.expandSearch(search);
  }

  private boolean isSlot(Expr expr) {
    return shared.contains(expr) || scoped.contains(expr) || isKeptForAllRows(expr);
  }

  private static boolean isKeptForAllRows(Expr expr) {
    return expr.isConstant()
        && !(expr.template() instanceof RexLiteral)
        && !Mutation.isMutable(expr.type())
        && !SqlTypeUtil.isNull(expr.type());
  }

  private boolean fits(Expr expr, Block block) {
    int size = size(expr);
    return size == 1 || block.size() == 0 || block.size() + size <= GeneratedClass.METHOD_SIZE;
  }

  private int size(Expr expr) {
    Integer size = sizes.get(expr);
    if (size == null) {
      size = 1;
      for (Expr operand : expr.operands()) {
        size = Math.min(size + (isSlot(operand) ? 1 : size(operand)), GeneratedClass.METHOD_SIZE);
      }
      sizes.put(expr, size);
    }
    return size;
  }

  private Slot slot(Expr expr) {
    Map<Expr, Slot> known = shared.contains(expr) || !scoped.contains(expr) ? slots : scope;
    Slot slot = known.get(expr);
    if (slot == null) {
      slot = declareSlot(expr);
      known.put(expr, slot);
    }
    return slot;
  }

  private Slot declareSlot(Expr expr) {
    Cell cell =
        isKeptForAllRows(expr) ? Cell.until(Expressions.constant(1L), owner) : row.cell(expr);
    if (cell == null) {
      countsRows = true;
      cell = Cell.until(rowNumber, owner);
    }
    Block fill = owner.body();
    Value computed = compute(expr, fill);
    cell.store(scoped.contains(expr) ? computed.copied("toKeep", fill) : computed, fill);
    return new Slot(cell, owner.method("fill", void.class, row.parameters(), fill));
  }

  /** A value that is computed at its first use. */
  private record Slot(Cell cell, Expression fill) {
    Value call(Block block) {
      block.grow(1);
      block.when(cell.isEmpty(), empty -> empty.run(fill));
      return cell.load(block);
    }
  }

  private @Nullable Expression keepNullFlag(Value value, Block block) {
    if (!value.hasNullFlag()) {
      return null;
    }
    Expression field = owner.field("keptIsNull", boolean.class);
    block.assign(field, value.isNull());
    return field;
  }

  private Method method(Value value, @Nullable Expression nullField, Block body) {
    return new Method(
        owner.method("compute", value.java().type, row.parameters(), body), nullField);
  }

  /** A method that computes a value. A primitive that may be NULL leaves its flag in a field. */
  private record Method(Expression invocation, @Nullable Expression nullField) {
    Value call(Block block) {
      block.grow(1);
      Expression java = block.let("value", invocation);
      return nullField == null ? Value.of(java) : new Value(java, block.let("isNull", nullField));
    }
  }
}
