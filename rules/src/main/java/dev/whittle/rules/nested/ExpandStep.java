package dev.whittle.rules.nested;

import dev.whittle.rex.path.PathLayout;
import dev.whittle.rex.path.PathSet;
import dev.whittle.rules.expand.Expand;
import dev.whittle.rules.expand.Expand.Branch;
import dev.whittle.rules.expand.LogicalExpand;
import dev.whittle.rules.leaves.Leaves;
import dev.whittle.rules.leaves.Narrowed;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/** Makes each branch of an Expand give the same leaves. */
final class ExpandStep extends ColumnsStep {
  @Override
  public boolean accepts(RelNode rel) {
    return rel instanceof LogicalExpand;
  }

  @Override
  List<List<RexNode>> branches(RelNode rel) {
    return ((Expand) rel).branches().stream().map(Branch::columns).toList();
  }

  /** The gates and the branch's number stay. */
  @Override
  PathSet fixed(RelNode rel) {
    Expand expand = (Expand) rel;
    PathSet fixed = PathSet.of(List.of()).plusWhole(expand.names().size());
    for (Branch branch : expand.branches()) {
      for (int gate : branch.gates()) {
        fixed = fixed.plusWhole(gate);
      }
    }
    return fixed;
  }

  @Override
  Narrowed rebuild(RelNode rel, List<List<RexNode>> columns, PathSet kept) {
    Expand expand = (Expand) rel;
    PathLayout layout = PathLayout.of(kept);
    List<Branch> branches = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      List<Integer> gates = expand.branches().get(i).gates().asList();
      branches.add(
          new Branch(columns.get(i), ImmutableBitSet.of(Util.transform(gates, layout::columnOf))));
    }
    List<String> names = Util.skipLast(Leaves.names(kept.paths(), expand.getRowType()));
    Expand narrow = LogicalExpand.create(expand.getInput(), branches, names);
    return new Narrowed(
        narrow.copy(narrow.getTraitSet(), narrow.getInput(), branches, expand.sharing()), layout);
  }
}
