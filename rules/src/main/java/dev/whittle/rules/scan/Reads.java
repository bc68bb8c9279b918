package dev.whittle.rules.scan;

import dev.whittle.rex.RexTrees;
import dev.whittle.rex.path.Hop;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.ArraySqlType;
import org.apache.calcite.sql.type.MapSqlType;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * What some expressions read of a row. A <i>read</i> is a column, followed by any number of steps
 * into a field, an element or a map value. No step moves or goes; only the types along it narrow.
 */
final class Reads {
  private final Demand row = new Demand();
  private boolean correlated;

  Reads(List<RexNode> expressions) {
    new Collector().visitEach(expressions);
  }

  Demand demand() {
    return row;
  }

  /** Returns whether a sub-query may read the row too, through a correlation variable. */
  boolean isCorrelated() {
    return correlated;
  }

  /** Turns one of the expressions into the same over the narrowed row. */
  RexNode rewrite(RexNode expression, RexBuilder rex) {
    return expression.accept(new Rewriter(rex));
  }

  /** Returns the demand on the value that a read gives, or null if {@code node} is no read. */
  private @Nullable Demand demandOn(RexNode node) {
    if (node instanceof RexInputRef column) {
      return row.field(column.getIndex());
    }
    if (node instanceof RexFieldAccess access) {
      Demand struct = demandOn(access.getReferenceExpr());
      return struct == null ? null : struct.field(access.getField().getIndex());
    }
    return node instanceof RexCall call && isStep(call)
        ? demandOn(call.getOperands().get(0))
        : null;
  }

  private static boolean isStep(RexCall call) {
    if (call.getKind() == SqlKind.ITEM) {
      RelDataType from = call.getOperands().get(0).getType();
      return from instanceof ArraySqlType || from instanceof MapSqlType;
    }
    return call.getKind() == SqlKind.CAST
        && SqlTypeUtil.equalSansNullability(call.getType(), call.getOperands().get(0).getType());
  }

  private static boolean ignoresContents(RexCall call) {
    return call.getKind() == SqlKind.IS_NULL
        || call.getKind() == SqlKind.IS_NOT_NULL
        || call.getOperator().equals(SqlStdOperatorTable.CARDINALITY);
  }

  /** A shuttle, not a visitor, so that it reaches just the nodes that a rewrite will reach. */
  private final class Collector extends RexShuttle {
    @Override
    public RexNode visitInputRef(RexInputRef column) {
      row.field(column.getIndex()).needWhole();
      return column;
    }

    @Override
    public RexNode visitFieldAccess(RexFieldAccess access) {
      return collectWhole(access) ? access : super.visitFieldAccess(access);
    }

    @Override
    public RexNode visitCall(RexCall call) {
      if (Hop.of(call) instanceof Hop.Pick pick) {
        Demand array = collect(call.getOperands().get(0));
        if (array != null) {
          pick.fields().forEach(field -> array.field(field).needWhole());
          return call;
        }
      }
      boolean collected =
          ignoresContents(call) ? collect(call.getOperands().get(0)) != null : collectWhole(call);
      return collected ? call : super.visitCall(call);
    }

    @Override
    public RexNode visitSubQuery(RexSubQuery subQuery) {
      correlated |= !RelOptUtil.getVariablesUsed(subQuery.rel).isEmpty();
      return super.visitSubQuery(subQuery);
    }

    private boolean collectWhole(RexNode node) {
      Demand demand = collect(node);
      if (demand != null) {
        demand.needWhole();
      }
      return demand != null;
    }

    private @Nullable Demand collect(RexNode node) {
      Demand demand = demandOn(node);
      if (demand != null) {
        collectIndexes(node);
      }
      return demand;
    }

    private void collectIndexes(RexNode read) {
      if (read instanceof RexFieldAccess access) {
        collectIndexes(access.getReferenceExpr());
      } else if (read instanceof RexCall step) {
        collectIndexes(step.getOperands().get(0));
        visitEach(step.getOperands().subList(1, step.getOperands().size()));
      }
    }
  }

  /** Gives each read its new positions and types. */
  private final class Rewriter extends RexShuttle {
    private final RexBuilder rex;

    Rewriter(RexBuilder rex) {
      this.rex = rex;
    }

    @Override
    public RexNode visitInputRef(RexInputRef column) {
      int index = column.getIndex();
      return new RexInputRef(row.positionOf(index), row.field(index).narrow(column.getType()));
    }

    @Override
    public RexNode visitFieldAccess(RexFieldAccess access) {
      Demand struct = demandOn(access.getReferenceExpr());
      if (struct == null) {
        return super.visitFieldAccess(access);
      }
      int index = access.getField().getIndex();
      RexNode read =
          rex.makeFieldAccess(access.getReferenceExpr().accept(this), struct.positionOf(index));
      RelDataType type = struct.field(index).narrow(access.getType());
      return read.getType().equals(type) ? read : RexTrees.cast(type, read, rex);
    }

    @Override
    public RexNode visitCall(RexCall call) {
      if (Hop.of(call) instanceof Hop.Pick pick) {
        RexNode operand = call.getOperands().get(0);
        Demand array = demandOn(operand);
        if (array != null) {
          List<Integer> moved = pick.fields().asList().stream().map(array::positionOf).toList();
          return new Hop.Pick(ImmutableBitSet.of(moved)).from(operand.accept(this), rex);
        }
      }
      Demand demand = demandOn(call);
      return demand == null
          ? super.visitCall(call)
          : call.clone(demand.narrow(call.getType()), apply(call.getOperands()));
    }
  }
}
