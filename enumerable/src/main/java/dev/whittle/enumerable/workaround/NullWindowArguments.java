package dev.whittle.enumerable.workaround;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.apache.calcite.adapter.enumerable.EnumerableCalc;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.adapter.enumerable.EnumerableRules;
import org.apache.calcite.adapter.enumerable.EnumerableWindow;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.convert.ConverterRule;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rel.logical.LogicalWindow;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexProgramBuilder;
import org.apache.calcite.util.Util;

/** Mends a Window that has NULL among its constants. Calcite has no Java for {@code MAX(NULL)}. */
public final class NullWindowArguments {
  private NullWindowArguments() {}

  /** Makes the constants columns. A Window numbers them after its input, so no reference moves. */
  public static RelNode mend(RelNode rel) {
    if (!(rel instanceof EnumerableWindow window)
        || window.constants.stream().noneMatch(RexLiteral::isNull)) {
      return rel;
    }
    RexBuilder rex = rel.getCluster().getRexBuilder();
    int width = window.getInput().getRowType().getFieldCount();
    RexProgramBuilder below = new RexProgramBuilder(window.getInput().getRowType(), rex);
    below.addIdentity();
    window.constants.forEach(constant -> below.addProject(constant, null));
    RelNode input = EnumerableCalc.create(window.getInput(), below.getProgram());
    List<RelDataTypeField> fields = rel.getRowType().getFieldList();
    RelDataType row =
        rex.getTypeFactory()
            .builder()
            .addAll(input.getRowType().getFieldList())
            .addAll(Util.skip(fields, width))
            .uniquify()
            .build();
    RelNode wider = window(window, input, List.of(), row, window.groups);
    RexProgramBuilder above = new RexProgramBuilder(row, rex);
    fields.forEach(
        field ->
            above.addProject(
                field.getIndex() + (field.getIndex() < width ? 0 : window.constants.size()),
                field.getName()));
    return EnumerableCalc.create(wider, above.getProgram());
  }

  /** Makes an {@link EnumerableWindow}, whose constructor is not public. */
  public static RelNode window(
      Window like,
      RelNode input,
      List<RexLiteral> constants,
      RelDataType row,
      List<Window.Group> groups) {
    // The rule cannot read the traits of an input that has several orders.
    RelNode unordered =
        new SingleRel(
            like.getCluster(),
            like.getCluster().traitSetOf(EnumerableConvention.INSTANCE),
            input) {};
    RelNode logical =
        LogicalWindow.create(
            like.getCluster().traitSetOf(Convention.NONE), unordered, constants, row, groups);
    return requireNonNull(((ConverterRule) EnumerableRules.ENUMERABLE_WINDOW_RULE).convert(logical))
        .copy(like.getTraitSet(), List.of(input));
  }
}
