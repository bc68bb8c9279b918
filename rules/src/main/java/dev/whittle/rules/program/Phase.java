package dev.whittle.rules.program;

import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.tools.Program;
import org.apiguardian.api.API;

/** One named step of a {@link Pipeline}. It keeps the types of the plan's columns. */
@API(status = API.Status.INTERNAL)
public record Phase(String name, Program program) {
  /** Returns a phase that needs no planner. */
  public static Phase of(String name, UnaryOperator<RelNode> rewrite) {
    return new Phase(name, (planner, rel, traits, views, lattices) -> rewrite.apply(rel));
  }
}
