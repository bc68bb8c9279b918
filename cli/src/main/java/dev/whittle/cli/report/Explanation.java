package dev.whittle.cli.report;

import dev.whittle.explain.PlanDiff;
import dev.whittle.explain.PlanNode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that is known of one query.
 *
 * @param stockError why stock Calcite cannot prepare the query
 * @param analysis what happened when both plans ran, if they did
 */
public record Explanation(
    Source source,
    Plans plans,
    @Nullable String stockError,
    List<Note> notes,
    List<Step> steps,
    @Nullable Analysis analysis) {

  public Explanation with(Analysis measured) {
    return new Explanation(source, plans, stockError, notes, steps, measured);
  }

  List<Note> notes(boolean fired) {
    return notes.stream().filter(note -> note.fired() == fired).toList();
  }

  /** Returns whether the only step shows all that the diff does. */
  boolean isOneStep() {
    return steps.size() == 1 && steps.get(0).plans().diff().lines().equals(plans.diff().lines());
  }

  /** Returns what a reader must know to make sense of the diff. */
  List<String> remarks() {
    List<String> remarks = new ArrayList<>();
    if (!plans.diff().hasChanges()) {
      remarks.add(stockError == null ? "The plan is the same." : "This is Whittle's plan.");
    }
    // An analysis has the same error among its findings.
    if (stockError != null && (analysis == null || analysis.stock().error() == null)) {
      remarks.add("Stock Calcite fails: " + stockError);
    }
    return remarks;
  }

  /** A statement, and where it starts; or a whole file, with line 0 and no SQL. */
  public record Source(String file, int line, String sql) {
    String place() {
      return line == 0 ? file : file + ":" + line;
    }
  }

  /** Two plans to compare, each with a title. */
  public record Plans(
      String beforeTitle, PlanNode before, String afterTitle, PlanNode after, PlanDiff diff) {
    public Plans(String beforeTitle, PlanNode before, String afterTitle, PlanNode after) {
      this(beforeTitle, before, afterTitle, after, PlanDiff.between(before, after));
    }
  }

  /**
   * What a rule saved, or why it declined. Code in {@code words} stands between backticks.
   *
   * @param where the operator that the rule looked at, or empty for the whole plan
   */
  public record Note(String rule, String where, boolean fired, String words) {
    String subject() {
      return where.isEmpty() ? rule : rule + " at " + where;
    }
  }

  /** One firing of a rule. */
  public record Step(String rule, List<String> words, Plans plans) {}
}
