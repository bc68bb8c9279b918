package dev.whittle.flink.planner;

import dev.whittle.rex.RexTrees;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.Pair;
import org.apache.calcite.util.Util;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.codegen.CodeGenUtils;
import org.apache.flink.table.planner.codegen.CodeGeneratorContext;
import org.apache.flink.table.planner.codegen.ExprCodeGenerator;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.planner.utils.ShortcutUtils;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import scala.Option;

/**
 * Makes the columns that Whittle adds keep their NULLs.
 *
 * <p>Inside a Calc, each value has a null flag whatever its type. But Flink writes a NOT NULL
 * column without a look at that flag, and its code generator calls many values NOT NULL that are
 * not. So a column is retyped as nullable, and retyped back where it is read, with REINTERPRET,
 * which runs no code.
 */
final class NullableColumns {
  private final RelNode input;
  private final RexBuilder rex;

  /** Takes the operator below the columns. */
  NullableColumns(RelNode input) {
    this.input = input;
    this.rex = input.getCluster().getRexBuilder();
  }

  /** Rewrites a stack, which is given lowest first. */
  List<Level> protect(List<Level> stack) {
    List<List<RelDataType>> types = new ArrayList<>();
    List<RelDataType> below = RelOptUtil.getFieldTypeList(input.getRowType());
    for (Level level : Util.skipLast(stack)) {
      below = generatedTypes(level.projects(), below);
      types.add(below);
    }
    List<Level> levels = new ArrayList<>(stack);
    for (int i = levels.size() - 1; i > 0; i--) {
      // Each column gets a safe twin after the others. Those that nothing reads go again.
      Level lower = levels.get(i - 1);
      List<RelDataType> generated = types.get(i - 1);
      List<RexNode> twins =
          Pair.zip(lower.projects(), generated).stream()
              .map(column -> twin(column.left, column.right))
              .toList();
      Level reader = readTwins(levels.get(i), lower, twins, generated);
      Level doubled =
          new Level(
              concat(lower.projects(), twins),
              concat(lower.names(), lower.names()),
              lower.condition());
      levels.set(i - 1, doubled.select(reader.columnsRead()));
      levels.set(i, reader.over(reader.columnsRead()));
    }
    return levels;
  }

  /** Returns an expression over the input in a form that is written with a test for NULL. */
  RexNode protect(RexNode column) {
    List<RelDataType> row = RelOptUtil.getFieldTypeList(input.getRowType());
    return twin(column, generatedTypes(List.of(column), row).get(0));
  }

  /** A column that is only handed on stays a read or a cast, through which Flink follows keys. */
  private Level readTwins(
      Level upper, Level lower, List<RexNode> twins, List<RelDataType> generated) {
    Level safe =
        upper.map(
            ref -> {
              RexNode twin = twins.get(ref.getIndex());
              return twin.equals(lower.projects().get(ref.getIndex()))
                  ? ref
                  : retype(
                      new RexInputRef(twins.size() + ref.getIndex(), twin.getType()),
                      generated.get(ref.getIndex()));
            });
    List<RexNode> projects =
        Pair.zip(upper.projects(), safe.projects()).stream()
            .map(
                column ->
                    lower.handsOn(column.left)
                            && RexTrees.columns(List.of(column.left)).stream()
                                .allMatch(
                                    ref -> ref.getType().equals(generated.get(ref.getIndex())))
                        ? handOn(column.left, twins)
                        : column.right)
            .toList();
    return new Level(projects, upper.names(), safe.condition());
  }

  /** A source that projects a NOT NULL field of a NULL row gives a NULL, which a cast shows. */
  private static RexNode handOn(RexNode read, List<RexNode> twins) {
    return read.getType().isNullable()
        ? read.accept(
            RexTrees.onColumns(
                ref ->
                    ref.getType().isNullable()
                        ? ref
                        : new RexInputRef(
                            twins.size() + ref.getIndex(), twins.get(ref.getIndex()).getType())))
        : read;
  }

  private RexNode twin(RexNode column, RelDataType generated) {
    if ((generated.isNullable() && column.getType().isNullable())
        || UserFunctions.givesPrimitive(column)
        || FlinkTypeFactory.isTimeIndicatorType(column.getType())) {
      return column;
    }
    RelDataType nullable = rex.getTypeFactory().createTypeWithNullability(column.getType(), true);
    return column instanceof RexInputRef && !column.getType().isNullable()
        ? RexTrees.cast(nullable, column, rex)
        : retype(column, nullable);
  }

  /** Asks Flink's code generator, whose types may differ in nullability from those of the plan. */
  private List<RelDataType> generatedTypes(List<RexNode> columns, List<RelDataType> row) {
    ExprCodeGenerator generator =
        new ExprCodeGenerator(
                new CodeGeneratorContext(
                    ShortcutUtils.unwrapTableConfig(input), ShortcutUtils.unwrapClassLoader(input)),
                /* nullableInput= */ false)
            .bindInput(
                RowType.of(
                    row.stream().map(FlinkTypeFactory::toLogicalType).toArray(LogicalType[]::new)),
                CodeGenUtils.DEFAULT_INPUT1_TERM(),
                Option.empty());
    List<RelDataType> types = new ArrayList<>();
    for (RexNode column : columns) {
      boolean nullable =
          column instanceof RexInputRef ref
              ? row.get(ref.getIndex()).isNullable()
              : generator.generateExpression(column).resultType().isNullable();
      types.add(
          nullable == column.getType().isNullable()
              ? column.getType()
              : rex.getTypeFactory().createTypeWithNullability(column.getType(), nullable));
    }
    return types;
  }

  private RexNode retype(RexNode value, RelDataType type) {
    return rex.makeCall(type, FlinkSqlOperatorTable.REINTERPRET, List.of(value));
  }

  private static <T> List<T> concat(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
