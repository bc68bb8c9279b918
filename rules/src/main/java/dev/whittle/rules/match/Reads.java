package dev.whittle.rules.match;

import dev.whittle.rex.RexTrees;
import dev.whittle.rex.Stability;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexPatternFieldRef;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.runtime.CalciteException;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apiguardian.api.API;

/**
 * Takes the expressions of a Match apart into what they {@link Read}, and ordinary expressions over
 * that. Equal reads are listed once.
 *
 * <pre>
 * B.v &lt; PREV(B.v) AND SUM(A.v) &gt; 9    =&gt;    $0 &lt; $1 AND $3 &gt; 9
 * </pre>
 */
@API(status = API.Status.INTERNAL)
public final class Reads {
  private final RexBuilder rexBuilder;
  private final Variables variables;
  private final List<Read> reads = new ArrayList<>();
  private final Map<Read, Integer> indexes = new HashMap<>();

  public Reads(Match match) {
    this.rexBuilder = match.getCluster().getRexBuilder();
    this.variables = new Variables(match);
  }

  /** Returns what the input references of the expressions so far stand for. */
  public List<Read> all() {
    return Collections.unmodifiableList(reads);
  }

  /**
   * Returns an expression without navigations or aggregates, over {@link #all}.
   *
   * @throws CalciteException if the expression uses a form that has no meaning here
   */
  public RexNode extract(RexNode expression) {
    return expression.accept(new Extractor(false));
  }

  /** Returns the aggregate calls of some expressions as they are written, each once. */
  public static List<RexNode> aggregates(Collection<RexNode> expressions) {
    Map<String, RexNode> found = new LinkedHashMap<>();
    new NavigationShuttle() {
      @Override
      RexNode visitAggregate(RexCall call) {
        found.putIfAbsent(call.toString(), call);
        return call;
      }
    }.apply(List.copyOf(expressions));
    return List.copyOf(found.values());
  }

  /** Returns whether the operands of a call may be of another row than the incoming one. */
  public static boolean readsOtherRows(RexCall call) {
    return call.getOperator().isAggregator()
        || call.isA(Set.of(SqlKind.PREV, SqlKind.NEXT, SqlKind.FIRST, SqlKind.LAST));
  }

  /** Returns the error for a form that Whittle refuses. */
  public static CalciteException unsupported(String form) {
    return new CalciteException("MATCH_RECOGNIZE does not support " + form, null);
  }

  private RexNode ref(Read read) {
    boolean isVolatile =
        read instanceof Read.Aggregation aggregation
            && Stability.of(aggregation.call()) == Stability.VOLATILE;
    int index = isVolatile ? reads.size() : indexes.computeIfAbsent(read, key -> reads.size());
    if (index == reads.size()) {
      reads.add(read);
    }
    return new RexInputRef(index, read.type());
  }

  /** Returns the one variable whose columns a call reads. */
  private String variableOf(RexCall call) {
    Set<String> named =
        RexTrees.columns(List.of(call)).stream()
            .filter(RexPatternFieldRef.class::isInstance)
            .map(variables::of)
            .collect(Collectors.toSet());
    if (named.size() > 1) {
      throw unsupported("columns of different variables in one " + call.getOperator().getName());
    }
    return named.stream().findAny().orElse(Position.ANY);
  }

  /** Replaces the reads of one expression. */
  private final class Extractor extends NavigationShuttle {
    private final boolean inAggregate;

    /** The variable of the navigation around the node being visited. */
    private String navigated = Position.ANY;

    Extractor(boolean inAggregate) {
      this.inAggregate = inAggregate;
    }

    private Position rowOf(String variable) {
      return inAggregate ? position() : position().of(variable);
    }

    @Override
    public RexNode visitInputRef(RexInputRef column) {
      return ref(new Read.Column(rowOf(variables.of(column)), column.getIndex(), column.getType()));
    }

    @Override
    public RexNode visitCall(RexCall call) {
      return switch (call.getKind()) {
        case CLASSIFIER -> ref(new Read.Classifier(rowOf(navigated), call.getType()));
        case MATCH_NUMBER -> ref(new Read.MatchNumber(call.getType()));
        default -> super.visitCall(call);
      };
    }

    @Override
    RexNode visitNavigation(RexCall call) {
      if (inAggregate && !position().isRelativeToCurrent()) {
        throw unsupported(call.getOperator().getName() + " inside an aggregate");
      }
      RexNode operand = call.getOperands().get(0);
      if (call.getOperands().size() < 2) {
        return operand.accept(this);
      }
      String variable = variableOf(call);
      String outer = navigated;
      navigated = variable;
      RexNode value = operand.accept(this);
      navigated = outer;
      if (value instanceof RexInputRef || isNavigation(operand)) {
        return value;
      }
      // Without the row, PREV(COALESCE(x, 0)) is NULL and not 0.
      RelDataTypeFactory types = rexBuilder.getTypeFactory();
      RelDataType type = types.createTypeWithNullability(value.getType(), true);
      Read exists = new Read.Exists(rowOf(variable), types.createSqlType(SqlTypeName.BOOLEAN));
      return rexBuilder.makeCall(
          type,
          SqlStdOperatorTable.CASE,
          List.of(ref(exists), value, rexBuilder.makeNullLiteral(type)));
    }

    @Override
    RexNode visitAggregate(RexCall call) {
      if (inAggregate || !position().withFinal(false).equals(Position.CURRENT)) {
        throw unsupported(call.getOperator().getName() + " inside an aggregate or a navigation");
      }
      RexCall over = call.clone(call.getType(), new Extractor(true).apply(call.getOperands()));
      return ref(new Read.Aggregation(variableOf(call), position().isFinal(), over));
    }

    @Override
    RexNode visitBadOffset(RexCall call) {
      throw unsupported(
          "an offset of " + call.getOperator().getName() + " that is not a whole number from 0 up");
    }

    @Override
    public RexNode visitCorrelVariable(RexCorrelVariable variable) {
      throw unsupported("a column of an outer query");
    }

    @Override
    public RexNode visitSubQuery(RexSubQuery subQuery) {
      throw unsupported("a sub-query");
    }

    @Override
    public RexNode visitOver(RexOver over) {
      throw unsupported("OVER");
    }
  }
}
