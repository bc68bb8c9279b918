package dev.whittle.rules.nested;

import static java.util.Objects.requireNonNull;

import dev.whittle.rex.path.PathLayout;
import dev.whittle.rex.path.PathSet;
import dev.whittle.rules.leaves.Leaves;
import dev.whittle.rules.leaves.Narrowed;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.Util;

/** Makes a Project or a Calc give leaves. */
final class ProjectStep extends ColumnsStep {
  @Override
  public boolean accepts(RelNode rel) {
    return Reader.of(rel) == Reader.PROJECT || Reader.of(rel) == Reader.CALC;
  }

  @Override
  List<List<RexNode>> branches(RelNode rel) {
    return List.of(
        requireNonNull(Reader.of(rel))
            .expressions(rel)
            .subList(0, rel.getRowType().getFieldCount()));
  }

  @Override
  PathSet fixed(RelNode rel) {
    return PathSet.of(List.of());
  }

  @Override
  Narrowed rebuild(RelNode rel, List<List<RexNode>> branches, PathSet kept) {
    PathLayout layout = PathLayout.of(kept);
    List<RexNode> columns = new ArrayList<>(Leaves.orDummy(branches.get(0), rel));
    RelDataType row =
        Leaves.rowType(branches.get(0), Leaves.names(kept.paths(), rel.getRowType()), rel);
    RelTraitSet traits = Narrowed.traitsFor(rel, layout);
    if (rel instanceof Project project) {
      return new Narrowed(Leaves.copy(project, project.getInput(), columns, row, traits), layout);
    }
    columns.addAll(Util.skip(Reader.CALC.expressions(rel), rel.getRowType().getFieldCount()));
    return new Narrowed(Leaves.copy((Calc) rel, rel.getInput(0), columns, row, traits), layout);
  }
}
