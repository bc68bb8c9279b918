package example.engine;

import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.WhittlePlanners;
import dev.whittle.rules.expand.Expand;
import dev.whittle.rules.reuse.MarkedCalc;
import dev.whittle.rules.reuse.SharedCall;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.util.ImmutableBitSet;

/** The engine's implementations of Whittle's two operators. An engine can do without them. */
public final class SharingOperators {
  public static final List<RelOptRule> CONVERTERS =
      List.of(
          WhittlePlanners.converter(
              MarkedCalc.class,
              Physical.CONVENTION,
              (calc, input) -> new OwnMarkedCalc(input, calc.getProgram(), calc.policy())),
          WhittlePlanners.converter(
              Expand.class,
              Physical.CONVENTION,
              (expand, input) ->
                  new OwnExpand(input, expand.branches(), expand.names(), expand.sharing())));

  private SharingOperators() {}

  private static Interpreter interpreter(Object[] row, List<SharedCall> shared) {
    return new Interpreter(row, shared.stream().map(SharedCall::expression).toList());
  }

  private static final class OwnMarkedCalc extends MarkedCalc implements Physical {
    OwnMarkedCalc(RelNode input, RexProgram program, ReusePolicy policy) {
      super(input.getCluster(), Physical.traits(input), List.of(), input, program, policy);
    }

    @Override
    public MarkedCalc copy(RelTraitSet traits, RelNode input, RexProgram program) {
      return new OwnMarkedCalc(input, program, policy());
    }

    @Override
    public RelNode withHints(List<RelHint> hints) {
      return this;
    }

    @Override
    public List<Object[]> run() {
      Steps steps = steps();
      return rowsOf(0).stream()
          .map(row -> interpreter(row, steps.shared()))
          .filter(row -> steps.condition() == null || row.holds(steps.condition()))
          .map(row -> row.values(steps.projects()))
          .toList();
    }
  }

  private static final class OwnExpand extends Expand implements Physical {
    OwnExpand(RelNode input, List<Branch> branches, List<String> names, ReusePolicy sharing) {
      super(input.getCluster(), Physical.traits(input), input, branches, names, sharing);
    }

    @Override
    public Expand copy(
        RelTraitSet traits, RelNode input, List<Branch> branches, ReusePolicy sharing) {
      return new OwnExpand(input, branches, names(), sharing);
    }

    @Override
    public List<Object[]> run() {
      Steps steps = steps();
      List<Object[]> rows = new ArrayList<>();
      for (Object[] input : rowsOf(0)) {
        Interpreter row = interpreter(input, steps.shared());
        Ord.forEach(
            steps.branches(),
            (branch, number) -> {
              Object[] values = new Object[branch.columns().size() + 1];
              branch.gates().forEach(gate -> values[gate] = row.value(branch.columns().get(gate)));
              if (branch.gates().isEmpty() || Arrays.asList(values).contains(true)) {
                ImmutableBitSet.range(branch.columns().size())
                    .except(branch.gates())
                    .forEach(column -> values[column] = row.value(branch.columns().get(column)));
                values[branch.columns().size()] = (long) number;
                rows.add(values);
              }
            });
      }
      return rows;
    }
  }
}
