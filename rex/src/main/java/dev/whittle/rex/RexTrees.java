package dev.whittle.rex;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.calcite.plan.RelOptPredicateList;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexPatternFieldRef;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSimplify;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apiguardian.api.API;

/** Walks over expressions as trees. These are shuttles, because a visitor skips lambda bodies. */
@API(status = API.Status.INTERNAL)
public final class RexTrees {
  private RexTrees() {}

  /** Returns a shuttle that rewrites each call after its operands. */
  public static RexShuttle onCalls(Function<RexCall, RexNode> rewrite) {
    return new RexShuttle() {
      @Override
      public RexNode visitCall(RexCall call) {
        return rewrite.apply((RexCall) super.visitCall(call));
      }
    };
  }

  /** Returns a shuttle that rewrites each read of a column, those of pattern variables included. */
  public static RexShuttle onColumns(Function<RexInputRef, RexNode> rewrite) {
    return new RexShuttle() {
      @Override
      public RexNode visitInputRef(RexInputRef ref) {
        return rewrite.apply(ref);
      }

      @Override
      public RexNode visitPatternFieldRef(RexPatternFieldRef ref) {
        return rewrite.apply(ref);
      }
    };
  }

  /** Returns the calls in some expressions, operands first. */
  public static List<RexCall> calls(Iterable<? extends RexNode> nodes) {
    return collect(nodes, RexTrees::onCalls);
  }

  /** Returns the reads of columns in some expressions. */
  public static List<RexInputRef> columns(Iterable<? extends RexNode> nodes) {
    return collect(nodes, RexTrees::onColumns);
  }

  private static <T extends RexNode> List<T> collect(
      Iterable<? extends RexNode> nodes, Function<Function<T, RexNode>, RexShuttle> walk) {
    List<T> found = new ArrayList<>();
    walk.apply(
            node -> {
              found.add(node);
              return node;
            })
        .visitEach(nodes);
    return found;
  }

  /** Returns a condition as Calcite's rules would simplify it. */
  public static RexNode simplified(RexNode condition, RexBuilder rex) {
    return new RexSimplify(rex, RelOptPredicateList.EMPTY, RexUtil.EXECUTOR)
        .simplifyUnknownAsFalse(condition);
  }

  /** Makes a CAST as written, in a way that every release of Calcite has. */
  public static RexNode cast(RelDataType type, RexNode value, RexBuilder rex) {
    return rex.makeCall(type, SqlStdOperatorTable.CAST, List.of(value));
  }
}
