package dev.whittle.enumerable.match;

import static java.util.Objects.requireNonNull;

import dev.whittle.enumerable.match.nfa.Automaton;
import dev.whittle.enumerable.match.nfa.Budget;
import dev.whittle.enumerable.match.nfa.Pattern;
import dev.whittle.enumerable.match.runtime.MatchSpec;
import dev.whittle.rules.match.Position;
import dev.whittle.rules.match.Reads;
import dev.whittle.rules.match.Variables;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlMatchRecognize;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.jspecify.annotations.Nullable;

/**
 * Translates the clauses of a Match that are not expressions, and numbers the sets that are read.
 */
final class SpecBuilder {
  private final Match match;
  private final Variables variables;
  private final List<BitSet> sets = new ArrayList<>();

  SpecBuilder(Match match) {
    this.match = match;
    this.variables = new Variables(match);
  }

  List<String> variables() {
    return variables.names();
  }

  /**
   * Returns the number of a variable's set of rows.
   *
   * @param byPath whether even the set of all rows must count as a read of who took them
   */
  int set(String variable, boolean byPath) {
    BitSet members = new BitSet();
    if (byPath || !variable.equals(Position.ANY)) {
      variables.members(variable).forEach(name -> members.set(variables().indexOf(name)));
    }
    if (!sets.contains(members)) {
      sets.add(members);
    }
    return sets.indexOf(members);
  }

  MatchSpec build(List<MatchSpec.Running> tallies, Budget.Limits limits) {
    MatchSpec.Skip skip = skip();
    return new MatchSpec(
        new Automaton(pattern(match.getPattern())),
        variables(),
        List.copyOf(sets),
        tallies,
        match.isStrictStart(),
        match.isStrictEnd(),
        match.isAllRows(),
        skip,
        within(),
        limits);
  }

  private MatchSpec.Skip skip() {
    if (match.getAfter() instanceof RexCall call) {
      String variable = Variables.name(call.getOperands().get(0));
      MatchSpec.Target target =
          call.isA(SqlKind.SKIP_TO_FIRST) ? MatchSpec.Target.FIRST : MatchSpec.Target.LAST;
      return new MatchSpec.Skip(target, variable, set(variable, false));
    }
    boolean past =
        ((RexLiteral) match.getAfter()).getValue()
            == SqlMatchRecognize.AfterOption.SKIP_PAST_LAST_ROW;
    return new MatchSpec.Skip(
        past ? MatchSpec.Target.PAST_LAST_ROW : MatchSpec.Target.NEXT_ROW, "", -1);
  }

  private MatchSpec.@Nullable Within within() {
    if (!(match.getInterval() instanceof RexLiteral interval)) {
      return null;
    }
    boolean inMonths = interval.getType().getFamily() == SqlTypeFamily.INTERVAL_YEAR_MONTH;
    return new MatchSpec.Within(requireNonNull(interval.getValueAs(Long.class)), inMonths);
  }

  private Pattern pattern(RexNode node) {
    if (!(node instanceof RexCall call)) {
      return new Pattern.Variable(variables().indexOf(Variables.name(node)));
    }
    List<RexNode> operands = call.getOperands();
    return switch (call.getKind()) {
      case PATTERN_CONCAT -> new Pattern.Sequence(chain(call));
      case PATTERN_ALTER -> new Pattern.Alternation(chain(call));
      case PATTERN_PERMUTE ->
          new Pattern.Permutation(operands.stream().map(this::pattern).toList());
      case PATTERN_EXCLUDED -> new Pattern.Exclusion(pattern(operands.get(0)));
      case PATTERN_QUANTIFIER -> repeat(operands);
      default -> throw Reads.unsupported(call.getOperator().getName() + " in a pattern");
    };
  }

  /** The parser nests {@code A B C} to the left. */
  private List<Pattern> chain(RexCall call) {
    List<Pattern> parts = new ArrayList<>();
    for (RexNode operand : call.getOperands()) {
      parts.addAll(
          operand.isA(call.getKind()) ? chain((RexCall) operand) : List.of(pattern(operand)));
    }
    return parts;
  }

  private Pattern repeat(List<RexNode> operands) {
    int min = Math.max(0, RexLiteral.intValue(operands.get(1)));
    int max = RexLiteral.intValue(operands.get(2));
    if (max >= 0 && max < min) {
      throw Reads.unsupported(
          "the quantifier {%d,%d}, whose bounds are the wrong way round".formatted(min, max));
    }
    return new Pattern.Repeat(pattern(operands.get(0)), min, max, !operands.get(3).isAlwaysTrue());
  }
}
