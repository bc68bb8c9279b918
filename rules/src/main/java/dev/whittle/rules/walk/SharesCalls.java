package dev.whittle.rules.walk;

import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apiguardian.api.API;

/** An operator that may compute a repeated call only once a row. */
@API(status = API.Status.INTERNAL)
public interface SharesCalls extends RelNode {
  boolean sharesCalls();

  /** Returns what it evaluates for each row, unless it is a Calc. */
  default List<RexNode> expressions() {
    return List.of();
  }
}
