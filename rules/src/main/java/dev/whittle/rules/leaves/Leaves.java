package dev.whittle.rules.leaves;

import dev.whittle.rex.path.FieldPath;
import dev.whittle.rex.path.PathLayout;
import dev.whittle.rex.path.PathSet;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.walk.Plans;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apiguardian.api.API;

/** Builds the Projects that give each path a column, in the host's classes. */
@API(status = API.Status.INTERNAL)
public record Leaves(Operators operators) {
  public static final Leaves LOGICAL = new Leaves(Operators.logical());

  /** Puts a Project above {@code input} that gives just {@code kept}. */
  public Narrowed take(RelNode input, PathSet kept) {
    return new Narrowed(project(input, kept.paths()), PathLayout.of(kept));
  }

  public static List<RexNode> reads(RelNode input, List<FieldPath> paths) {
    RexBuilder rex = input.getCluster().getRexBuilder();
    return paths.stream().map(path -> path.toRex(rex, input.getRowType())).toList();
  }

  public RelNode project(RelNode input, List<FieldPath> paths) {
    return project(input, reads(input, paths), names(paths, input.getRowType()));
  }

  public RelNode project(RelNode input, List<RexNode> columns, List<String> names) {
    return operators.project(input, orDummy(columns, input), rowType(columns, names, input));
  }

  /** Few engines run a row of no columns. Calcite's field trimmer makes the same stand-in. */
  public static List<RexNode> orDummy(List<RexNode> columns, RelNode rel) {
    return columns.isEmpty()
        ? List.of(rel.getCluster().getRexBuilder().makeExactLiteral(BigDecimal.ZERO))
        : columns;
  }

  public static RelDataType rowType(List<RexNode> columns, List<String> names, RelNode rel) {
    return RexUtil.createStructType(
        rel.getCluster().getTypeFactory(),
        orDummy(columns, rel),
        columns.isEmpty() ? List.of("DUMMY") : names,
        SqlValidatorUtil.F_SUGGESTER);
  }

  /** Copies a Project. A logical one derives its traits anew. */
  public static RelNode copy(
      Project project, RelNode input, List<RexNode> columns, RelDataType row, RelTraitSet traits) {
    return project.copy(
        project instanceof LogicalProject
            ? Plans.project(input, columns, row).getTraitSet()
            : traits,
        input,
        columns,
        row);
  }

  /** Copies a Calc, given its columns and then its condition, if it has one. */
  public static RelNode copy(
      Calc calc, RelNode input, List<RexNode> expressions, RelDataType row, RelTraitSet traits) {
    int width = row.getFieldCount();
    return calc.copy(
        traits,
        input,
        RexProgram.create(
            input.getRowType(),
            expressions.subList(0, width),
            expressions.size() > width ? expressions.get(width) : null,
            row,
            calc.getCluster().getRexBuilder()));
  }

  /** Names {@code info.geo.lat} {@code info_geo_lat}, unless a real column has that name. */
  public static List<String> names(List<FieldPath> paths, RelDataType row) {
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
