package dev.whittle.rules.nested;

import dev.whittle.rex.path.PathLayout;
import dev.whittle.rex.path.PathSet;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rex.RexNode;

/** Makes a Project give leaves. */
final class ProjectStep extends ColumnsStep {
  @Override
  public boolean accepts(RelNode rel) {
    return rel instanceof LogicalProject;
  }

  @Override
  List<List<RexNode>> branches(RelNode rel) {
    return List.of(((Project) rel).getProjects());
  }

  @Override
  PathSet fixed(RelNode rel) {
    return PathSet.of(List.of());
  }

  @Override
  Narrowed rebuild(RelNode rel, List<List<RexNode>> branches, PathSet kept) {
    Project project = (Project) rel;
    List<String> names = Leaves.names(kept.paths(), project.getRowType());
    Project leaves = Leaves.project(project.getInput(), branches.get(0), names);
    return new Narrowed(
        LogicalProject.create(
            leaves.getInput(),
            project.getHints(),
            leaves.getProjects(),
            leaves.getRowType(),
            project.getVariablesSet()),
        PathLayout.of(kept));
  }
}
