package dev.whittle.rules.leaves;

import dev.whittle.rex.Stability;
import dev.whittle.rex.path.FieldPath;
import dev.whittle.rules.walk.Plans;
import java.util.HashSet;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexNode;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** Looks for the expression that made a struct. */
@API(status = API.Status.INTERNAL)
public final class Origins {
  private Origins() {}

  /**
   * Says why a Project of leaves must not stand above a column, or returns null if it may. Calcite
   * would merge that Project with the one that makes the struct, and copy the call into each leaf.
   */
  public static @Nullable String obstacle(RelNode input, int column) {
    RexNode maker = maker(input, column);
    return maker != null && Stability.of(maker) != Stability.STABLE
        ? "is made by a non-deterministic call"
        : null;
  }

  /** Returns the call that made a column, or null if it comes from beyond Projects. */
  public static @Nullable RexNode maker(RelNode input, int column) {
    Set<RelNode> seen = new HashSet<>();
    RelNode rel = Plans.stripped(input);
    int source = column;
    while (seen.add(rel)) {
      if (rel instanceof Project || rel instanceof Calc) {
        RexNode expression =
            rel instanceof Calc calc
                ? calc.getProgram().expandLocalRef(calc.getProgram().getProjectList().get(source))
                : ((Project) rel).getProjects().get(source);
        FieldPath path = FieldPath.of(expression);
        if (path == null) {
          return expression;
        }
        source = path.column();
      } else if (!(rel instanceof Filter || rel instanceof Sort)) {
        return null;
      }
      rel = Plans.stripped(rel.getInput(0));
    }
    return null;
  }
}
