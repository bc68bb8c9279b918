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
import org.apache.calcite.rel.hint.RelHint;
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
    RexBuilder rex = input.getCluster().getRexBuilder();
    RelDataType row = input.getRowType();
    List<RexNode> reads = kept.paths().stream().map(path -> path.toRex(rex, row)).toList();
    return new Narrowed(project(input, List.of(), reads, names(kept, row)), PathLayout.of(kept));
  }

  static RelNode project(
      RelNode input, List<RelHint> hints, List<RexNode> expressions, List<String> names) {
    if (expressions.isEmpty()) {
      // Few engines run a row of no columns. Calcite's field trimmer makes the same stand-in.
      RexNode zero = input.getCluster().getRexBuilder().makeExactLiteral(BigDecimal.ZERO);
      return LogicalProject.create(input, hints, List.of(zero), List.of("DUMMY"), Set.of());
    }
    return LogicalProject.create(input, hints, expressions, names, Set.of());
  }

  /** Names {@code info.geo.lat} {@code info_geo_lat}, unless a real column has that name. */
  static List<String> names(PathSet kept, RelDataType row) {
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    kept.paths().stream().filter(FieldPath::isWhole).forEach(path -> taken.addAll(path.names(row)));
    List<String> names = new ArrayList<>();
    for (FieldPath path : kept.paths()) {
      String name = String.join("_", path.names(row));
      names.add(
          path.isWhole()
              ? name
              : SqlValidatorUtil.uniquify(name, taken, SqlValidatorUtil.EXPR_SUGGESTER));
    }
    return names;
  }
}
