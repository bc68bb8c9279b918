package example.engine;

import java.util.List;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;

/** An operator that the engine can run. */
public interface Physical extends RelNode {
  Convention CONVENTION = new Convention.Impl("Own", Physical.class);

  /** Computes all rows. */
  List<Object[]> run();

  /** Computes the rows of an input. */
  default List<Object[]> rowsOf(int input) {
    return ((Physical) getInput(input)).run();
  }

  /** Returns the traits of the operator that implements a logical one. */
  static RelTraitSet traits(RelNode logical) {
    return logical.getCluster().traitSetOf(CONVENTION);
  }
}
