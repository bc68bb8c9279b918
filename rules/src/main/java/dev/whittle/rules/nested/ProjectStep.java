package dev.whittle.rules.nested;

import static java.util.Objects.requireNonNull;

import dev.whittle.rex.path.FieldPath;
import dev.whittle.rex.path.PathLayout;
import dev.whittle.rex.path.PathSet;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** Makes a Project that hands a struct on give its leaves instead. */
final class ProjectStep implements Step {
  @Override
  public boolean accepts(RelNode rel) {
    return rel instanceof LogicalProject;
  }

  @Override
  public List<RexNode> expressions(RelNode rel) {
    return ((Project) rel).getProjects();
  }

  @Override
  public Narrowed narrow(RelNode rel, PathSet demand, Splitter splitter) {
    Project project = (Project) rel;
    PathSet kept =
        splitter.split(project.getRowType(), demand, column -> obstacle(project, column));
    if (kept == null) {
      return Narrowed.unchanged(project);
    }
    // Each call stays where it is, read or not, and so runs as often as before.
    for (int column = 0; column < project.getProjects().size(); column++) {
      if (source(project, column) == null) {
        kept = kept.plusWhole(column);
      }
    }
    List<RexNode> expressions = kept.paths().stream().map(path -> give(project, path)).toList();
    List<String> names = Leaves.names(kept, project.getRowType());
    return new Narrowed(
        Leaves.project(project.getInput(), project.getHints(), expressions, names),
        PathLayout.of(kept));
  }

  private static @Nullable String obstacle(Project project, int column) {
    return source(project, column) == null ? "is computed" : Origins.obstacle(project, column);
  }

  private static RexNode give(Project project, FieldPath path) {
    if (path.isWhole()) {
      return project.getProjects().get(path.column());
    }
    return requireNonNull(source(project, path.column()))
        .plus(path.fields())
        .toRex(project.getCluster().getRexBuilder(), project.getInput().getRowType());
  }

  /** Returns the path of the input that a column hands on, or null if it is computed. */
  private static @Nullable FieldPath source(Project project, int column) {
    RexNode expression = project.getProjects().get(column);
    FieldPath path = FieldPath.of(expression);
    return path == null || path.hidesNull(expression, project.getInput().getRowType())
        ? null
        : path;
  }
}
