package dev.whittle.cli.analyze;

import static java.util.stream.Collectors.joining;

import dev.whittle.cli.engine.ExtraRules;
import dev.whittle.cli.report.Explanation;
import dev.whittle.cli.report.Explanation.Note;
import dev.whittle.cli.report.Explanation.Step;
import dev.whittle.enumerable.barrier.Barriers;
import dev.whittle.enumerable.operator.CompiledCalc;
import dev.whittle.explain.PlanNode;
import dev.whittle.rules.WhittleRules;
import dev.whittle.rules.decision.Decision;
import dev.whittle.rules.decision.Firing;
import dev.whittle.rules.decision.Observer;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.adapter.enumerable.EnumerableCalc;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.runtime.Hook;

/** Records what the rules decide and do on this thread, until it is closed. */
final class Journal implements Observer, AutoCloseable {
  private static final int MOST_TABLES_NAMED = 3;

  private final List<String> extraRules;
  private final Function<RelNode, PlanNode> printer;
  private final boolean keepsSteps;
  private final Set<Note> notes = new LinkedHashSet<>();
  private final List<Step> steps = new ArrayList<>();
  private final Hook.Closeable listening;

  /** A rule says what it saves just before it fires. */
  private final List<Decision> announced = new ArrayList<>();

  Journal(ExtraRules extra, Function<RelNode, PlanNode> printer, boolean keepsSteps) {
    this.extraRules = extra.rules().stream().map(RelOptRule::toString).toList();
    this.printer = printer;
    this.keepsSteps = keepsSteps;
    listening = listen();
  }

  @Override
  public boolean wantsFirings() {
    return keepsSteps || !extraRules.isEmpty();
  }

  List<Note> notes() {
    List<Note> all = new ArrayList<>(notes);
    for (String rule : extraRules) {
      if (notes.stream().noneMatch(note -> note.rule().equals(rule))) {
        all.add(new Note(rule, "", false, "matched nothing that it could rewrite"));
      }
    }
    return all;
  }

  List<Step> steps() {
    return steps;
  }

  @Override
  public void close() {
    listening.close();
  }

  @Override
  public void decided(Decision decision) {
    String where = where(decision.rel());
    // A real obstacle is reported before the rule fires. Afterwards it only finds its own work
    // done.
    if (decision.fired()
        || notes.stream()
            .noneMatch(
                note ->
                    note.fired()
                        && note.rule().equals(decision.rule())
                        && note.where().equals(where))) {
      notes.add(new Note(decision.rule(), where, decision.fired(), decision.words()));
    }
    if (decision.fired()) {
      announced.add(decision);
    }
  }

  @Override
  public void fired(Firing firing) {
    List<String> words =
        announced.stream()
            .filter(d -> d.rule().equals(firing.rule()))
            .map(Decision::words)
            .toList();
    announced.clear();
    if (words.isEmpty() && extraRules.contains(firing.rule())) {
      notes.add(new Note(firing.rule(), where(firing.matched()), true, "rewrote it"));
    }
    if (keepsSteps) {
      boolean marks = firing.rule().equals(WhittleRules.CALC_MARK.toString());
      PlanNode before = print(unmarked(firing.before()));
      PlanNode after = print(marks ? firing.after() : unmarked(firing.after()));
      steps.add(
          new Step(firing.rule(), words, new Explanation.Plans("before", before, "after", after)));
    }
  }

  private PlanNode print(RelNode plan) {
    return printer.apply(Barriers.remove(plan));
  }

  /** A compiled Calc always prints its marks. They belong to the last step, which reports them. */
  private static RelNode unmarked(RelNode plan) {
    return Plans.bottomUp(
        plan,
        rel ->
            rel instanceof CompiledCalc calc
                ? new EnumerableCalc(
                    calc.getCluster(), calc.getTraitSet(), calc.getInput(), calc.getProgram())
                : rel);
  }

  /** Names an operator by the tables under it, which stay the same while the plan changes. */
  private static String where(RelNode rel) {
    List<String> tables =
        Plans.operators(rel)
            .filter(TableScan.class::isInstance)
            .map(scan -> tableName((TableScan) scan))
            .distinct()
            .toList();
    String operator = PlanNode.operatorOf(rel);
    if (tables.isEmpty()) {
      return operator;
    }
    String more = tables.size() > MOST_TABLES_NAMED ? ", ..." : "";
    return tables.stream().limit(MOST_TABLES_NAMED).collect(joining(", ", operator + " of ", more));
  }

  /** A narrowed table has its paths after its name, as {@code read=[...]}. */
  private static String tableName(TableScan scan) {
    List<String> name = scan.getTable().getQualifiedName();
    return name.stream().filter(part -> !part.contains("=[")).reduce(name.get(0), (a, b) -> b);
  }
}
