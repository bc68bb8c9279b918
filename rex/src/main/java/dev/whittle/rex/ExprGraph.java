package dev.whittle.rex;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexLocalRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.schema.impl.ReflectiveFunctionBase;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;
import org.apiguardian.api.API;

/**
 * Reads expressions into a graph in which equal ones are one node.
 *
 * <p>Equal means the same operator, operands and full type. A call that is not {@link
 * Stability#STABLE} equals no other, unless both have the same {@link CallSite}. Reading takes time
 * linear in the number of distinct objects read.
 */
@API(status = API.Status.INTERNAL)
public final class ExprGraph {
  /**
   * Every walk of the graph recurses; this depth fits a default thread stack with room to spare.
   */
  public static final int MAX_DEPTH = 1_000;

  private final Map<Key, Expr> interned = new HashMap<>();
  private int columnCount;

  /** Makes a new leaf for each field of a row. Leaves are numbered in the order of their making. */
  public List<Expr> columns(RelDataType rowType) {
    return rowType.getFieldList().stream().map(field -> column(field.getType())).toList();
  }

  public Expr column(RelDataType type) {
    return new Expr(new RexInputRef(columnCount++, type), List.of(), Stability.STABLE, false);
  }

  /** Reads expressions whose input references stand for {@code inputs}. */
  public List<Expr> read(List<? extends RexNode> nodes, List<Expr> inputs) {
    Reader reader = new Reader(inputs, List.of());
    return nodes.stream().map(node -> reader.read(node, 1)).toList();
  }

  public Expr read(RexNode node, List<Expr> inputs) {
    return new Reader(inputs, List.of()).read(node, 1);
  }

  /** Reads a program. The result has a node for each entry of its expression list. */
  public List<Expr> read(RexProgram program, List<Expr> inputs) {
    List<Expr> locals = new ArrayList<>();
    Reader reader = new Reader(inputs, locals);
    program.getExprList().forEach(node -> locals.add(reader.read(node, 1)));
    return locals;
  }

  /** Returns the node with the operator and type of {@code template}, on other operands. */
  public Expr call(RexCall template, List<Expr> operands) {
    SqlOperator operator = template.getOperator();
    Stability stability = Stability.of(operator);
    if (stability != Stability.STABLE && !(operator instanceof CallSite)) {
      return checked(new Expr(template, List.copyOf(operands), stability, false));
    }
    return intern(identity(operator), template, List.copyOf(operands), stability);
  }

  /**
   * Rewrites every node under {@code roots}, with the keys of {@code replacements} replaced.
   *
   * @return what each node has become
   */
  public Map<Expr, Expr> replace(List<Expr> roots, Map<Expr, Expr> replacements) {
    return replace(roots, replacements, UnaryOperator.identity());
  }

  /** Rewrites each node under {@code roots} after its operands. */
  public List<Expr> transform(List<Expr> roots, UnaryOperator<Expr> rewrite) {
    return roots.stream().map(replace(roots, Map.of(), rewrite)::get).toList();
  }

  private Map<Expr, Expr> replace(
      List<Expr> roots, Map<Expr, Expr> replacements, UnaryOperator<Expr> rewrite) {
    Map<Expr, Expr> result = new HashMap<>(replacements);
    for (Expr expr : Expr.postOrder(roots, replacements::containsKey)) {
      if (!result.containsKey(expr)) {
        List<Expr> operands = expr.operands().stream().map(result::get).toList();
        result.put(
            expr,
            rewrite.apply(
                operands.equals(expr.operands()) ? expr : copy(expr.template(), operands)));
      }
    }
    return result;
  }

  /** Returns the replacements that turn each of {@code from} into its peer in {@code to}. */
  public static Map<Expr, Expr> pairs(List<Expr> from, List<Expr> to) {
    Map<Expr, Expr> pairs = new HashMap<>();
    for (int i = 0; i < from.size(); i++) {
      pairs.put(from.get(i), to.get(i));
    }
    return pairs;
  }

  /** Returns {@code roots} with the keys of {@code replacements} replaced. */
  public List<Expr> rewrite(List<Expr> roots, Map<Expr, Expr> replacements) {
    return roots.stream().map(replace(roots, replacements)::get).toList();
  }

  private Expr copy(RexNode template, List<Expr> operands) {
    return template instanceof RexFieldAccess access
        ? intern(access.getField().getIndex(), access, operands, Stability.STABLE)
        : call((RexCall) template, operands);
  }

  /** Operators are equal by name, but two schemas may each have a function of one name. */
  private static Object identity(SqlOperator operator) {
    if (operator instanceof SqlUserDefinedFunction udf) {
      return List.of(
          operator,
          udf.getFunction() instanceof ReflectiveFunctionBase java
              ? java.method
              : udf.getFunction());
    }
    SqlIdentifier id = operator instanceof SqlFunction named ? named.getSqlIdentifier() : null;
    return id == null ? operator : List.of(operator, id.names);
  }

  private Expr intern(Object head, RexNode template, List<Expr> operands, Stability stability) {
    return interned.computeIfAbsent(
        new Key(head, template.getType(), operands),
        key -> checked(new Expr(template, operands, stability, false)));
  }

  private static Expr checked(Expr expr) {
    checkDepth(expr.depth());
    return expr;
  }

  private static void checkDepth(int depth) {
    if (depth > MAX_DEPTH) {
      throw new IllegalArgumentException(
          "An expression is nested more than " + MAX_DEPTH + " levels deep");
    }
  }

  /** Reads a node that has no operands of ours: a parameter, a lambda, or a kind unknown here. */
  private Expr opaque(RexNode node) {
    Stability stability = Stability.of(node);
    boolean pinned = node instanceof RexOver || node instanceof RexSubQuery || readsColumn(node);
    return pinned || stability != Stability.STABLE
        ? new Expr(node, List.of(), stability, pinned)
        : intern(List.of(node.getClass(), node.toString()), node, List.of(), stability);
  }

  private static boolean readsColumn(RexNode node) {
    boolean[] found = {node instanceof RexInputRef};
    node.accept(
        new RexShuttle() {
          @Override
          public RexNode visitInputRef(RexInputRef ref) {
            found[0] = true;
            return ref;
          }

          @Override
          public RexNode visitLocalRef(RexLocalRef ref) {
            found[0] = true;
            return ref;
          }
        });
    return found[0];
  }

  private record Key(Object head, RelDataType type, List<Expr> operands) {}

  /** Reads the expressions of one operator. */
  private final class Reader {
    private final List<Expr> inputs;
    private final List<Expr> locals;
    private final IdentityHashMap<RexNode, Expr> seen = new IdentityHashMap<>();

    Reader(List<Expr> inputs, List<Expr> locals) {
      this.inputs = inputs;
      this.locals = locals;
    }

    Expr read(RexNode node, int depth) {
      Expr expr = seen.get(node);
      if (expr == null) {
        checkDepth(depth);
        expr = readUnseen(node, depth);
        // One RAND() object in two places of a tree is two calls.
        if (expr.stability().compareTo(Stability.PER_ROW) <= 0) {
          seen.put(node, expr);
        }
      }
      return expr;
    }

    private Expr readUnseen(RexNode node, int depth) {
      if (node.getClass() == RexInputRef.class) {
        return inputs.get(((RexInputRef) node).getIndex());
      }
      if (node instanceof RexLocalRef ref) {
        return locals.get(ref.getIndex());
      }
      if (node instanceof RexLiteral) {
        return intern(node, node, List.of(), Stability.STABLE);
      }
      if (node instanceof RexFieldAccess access
          && !(access.getReferenceExpr() instanceof RexCorrelVariable)) {
        Expr struct = read(access.getReferenceExpr(), depth + 1);
        // A program holds the variable apart from its field, but only the field is a value.
        return struct.template() instanceof RexCorrelVariable variable
            ? opaque(RexWriter.onStruct(access, variable))
            : copy(access, List.of(struct));
      }
      if (node instanceof RexCall call
          && !(node instanceof RexOver)
          && !(node instanceof RexSubQuery)) {
        List<Expr> operands = new ArrayList<>();
        for (RexNode operand : call.getOperands()) {
          operands.add(read(operand, depth + 1));
        }
        return call(call, operands);
      }
      return opaque(node);
    }
  }
}
