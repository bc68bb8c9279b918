package dev.whittle.rex;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexLocalRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.rex.RexShuttle;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * Writes nodes of a graph back as Calcite's, exactly: nothing is simplified, reordered or merged.
 */
@API(status = API.Status.INTERNAL)
public final class RexWriter {
  private final Map<Expr, RexNode> written = new HashMap<>();
  private final UnaryOperator<RexNode> register;

  private RexWriter(UnaryOperator<RexNode> register) {
    this.register = register;
  }

  /** Returns a writer of trees over an input whose columns hold the values {@code inputs}. */
  public static RexWriter over(List<Expr> inputs) {
    RexWriter writer = new RexWriter(UnaryOperator.identity());
    for (int i = 0; i < inputs.size(); i++) {
      writer.bind(inputs.get(i), new RexInputRef(i, inputs.get(i).type()));
    }
    return writer;
  }

  /** Writes a program over an input whose columns hold the values {@code inputs}. */
  public static RexProgram program(
      RelDataType inputType,
      List<Expr> inputs,
      @Nullable Expr condition,
      List<Expr> projects,
      RelDataType outputType) {
    List<RexNode> exprs = new ArrayList<>();
    RexWriter writer =
        new RexWriter(
            node -> {
              exprs.add(node);
              return new RexLocalRef(exprs.size() - 1, node.getType());
            });
    for (int i = 0; i < inputs.size(); i++) {
      writer.bind(inputs.get(i), writer.register.apply(RexInputRef.of(i, inputType)));
    }
    List<RexLocalRef> refs = projects.stream().map(e -> (RexLocalRef) writer.write(e)).toList();
    RexLocalRef conditionRef = condition == null ? null : (RexLocalRef) writer.write(condition);
    return new RexProgram(inputType, exprs, refs, conditionRef, outputType);
  }

  /** Returns a program as a Calc must have it. One pass may leave what it has simplified away. */
  public static RexProgram normalized(RexProgram program, RexBuilder rex) {
    return program.normalize(rex, null).normalize(rex, null);
  }

  /** A literal stays a literal even if a column holds it: some operators take nothing else. */
  private void bind(Expr input, RexNode ref) {
    if (!(input.template() instanceof RexLiteral)) {
      written.putIfAbsent(input, ref);
    }
  }

  /** Has {@code expr} written as {@code ref} from now on. */
  public void name(Expr expr, RexNode ref) {
    written.put(expr, ref);
  }

  public List<RexNode> write(List<Expr> exprs) {
    List<RexNode> nodes = new ArrayList<>();
    for (Expr expr : exprs) {
      nodes.add(write(expr));
    }
    return nodes;
  }

  public RexNode write(Expr expr) {
    RexNode node = written.get(expr);
    if (node == null) {
      node = register.apply(withOperands(expr, write(expr.operands())));
      written.put(expr, node);
    }
    return node;
  }

  /** Returns the top node of {@code expr} on other operands. Its type stays. */
  public static RexNode withOperands(Expr expr, List<RexNode> operands) {
    if (operands.isEmpty()) {
      return expr.template();
    }
    if (expr.template() instanceof RexCall call) {
      return call.clone(call.getType(), operands);
    }
    return onStruct((RexFieldAccess) expr.template(), operands.get(0));
  }

  static RexNode onStruct(RexFieldAccess access, RexNode struct) {
    return access.accept(new StructReplacer(access, struct));
  }

  /** Only a shuttle can copy a field access and keep its type; RexBuilder derives a new one. */
  private static final class StructReplacer extends RexShuttle {
    private final RexFieldAccess access;
    private final RexNode struct;

    StructReplacer(RexFieldAccess access, RexNode struct) {
      this.access = access;
      this.struct = struct;
    }

    @Override
    public RexNode visitFieldAccess(RexFieldAccess node) {
      return node.equals(access) ? super.visitFieldAccess(node) : struct;
    }

    @Override
    public RexNode visitCall(RexCall node) {
      return struct;
    }

    @Override
    public RexNode visitInputRef(RexInputRef node) {
      return struct;
    }

    @Override
    public RexNode visitLocalRef(RexLocalRef node) {
      return struct;
    }

    @Override
    public RexNode visitLiteral(RexLiteral node) {
      return struct;
    }

    @Override
    public RexNode visitDynamicParam(RexDynamicParam node) {
      return struct;
    }
  }
}
