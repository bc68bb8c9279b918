package dev.whittle.rules.nested;

import dev.whittle.rex.path.FieldPath;
import dev.whittle.rex.path.PathLayout;
import dev.whittle.rex.path.PathSet;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.validate.SqlValidatorUtil;

/** Builds the Projects that give each path a column. Unlike RelBuilder, it inlines nothing. */
final class Leaves {
  private Leaves() {}

  /** Puts a Project above {@code input} that gives just {@code kept}. */
  static Narrowed take(RelNode input, PathSet kept) {
    return new Narrowed(project(input, kept.paths()), PathLayout.of(kept));
  }

  static List<RexNode> reads(RelNode input, List<FieldPath> paths) {
    RexBuilder rex = input.getCluster().getRexBuilder();
    return paths.stream().map(path -> path.toRex(rex, input.getRowType())).toList();
  }

  static Project project(RelNode input, List<FieldPath> paths) {
    return project(input, reads(input, paths), names(paths, input.getRowType()));
  }

  static Project project(RelNode input, List<RexNode> expressions, List<String> names) {
    if (expressions.isEmpty()) {
      // Few engines run a row of no columns. Calcite's field trimmer makes the same stand-in.
      RexNode zero = input.getCluster().getRexBuilder().makeExactLiteral(BigDecimal.ZERO);
      return LogicalProject.create(input, List.of(), List.of(zero), List.of("DUMMY"), Set.of());
    }
    return LogicalProject.create(input, List.of(), expressions, names, Set.of());
  }

  /** Names {@code info.geo.lat} {@code info_geo_lat}, unless a real column has that name. */
  static List<String> names(List<FieldPath> paths, RelDataType row) {
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    paths.stream().filter(FieldPath::isWhole).forEach(path -> taken.addAll(path.names(row)));
    List<String> names = new ArrayList<>();
    for (FieldPath path : paths) {
      String name = String.join("_", path.names(row));
      names.add(
          path.isWhole()
              ? name
              : SqlValidatorUtil.uniquify(name, taken, SqlValidatorUtil.EXPR_SUGGESTER));
    }
    return names;
  }
}
