package dev.whittle.rules.nested;

import dev.whittle.rex.path.PathLayout;
import dev.whittle.rex.path.PathSet;
import dev.whittle.rules.leaves.Narrowed;
import dev.whittle.rules.leaves.Origins;
import dev.whittle.rules.leaves.Splitter;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Takes the same leaves from each input of a UNION ALL. */
final class UnionStep implements Step {
  @Override
  public boolean accepts(RelNode rel) {
    return rel instanceof Union;
  }

  @Override
  public Narrowed narrow(RelNode rel, PathSet demand, Splitter splitter) {
    Union union = (Union) rel;
    if (!union.all) {
      splitter.decline(() -> "UNION compares whole rows");
      return Narrowed.unchanged(union);
    }
    PathSet kept = splitter.split(union.getRowType(), demand, column -> obstacle(union, column));
    if (kept == null) {
      return Narrowed.unchanged(union);
    }
    List<RelNode> inputs =
        union.getInputs().stream().map(input -> splitter.leaves().take(input, kept).rel()).toList();
    PathLayout layout = PathLayout.of(kept);
    return new Narrowed(union.copy(Narrowed.traitsFor(union, layout), inputs, true), layout);
  }

  private static @Nullable String obstacle(RelNode union, int column) {
    for (RelNode input : union.getInputs()) {
      if (!sameLeafTypes(typeOf(input.getRowType(), column), typeOf(union.getRowType(), column))) {
        return "differs in type between the inputs";
      }
      String obstacle = Origins.obstacle(input, column);
      if (obstacle != null) {
        return obstacle;
      }
    }
    return null;
  }

  private static boolean sameLeafTypes(RelDataType a, RelDataType b) {
    if (!a.isStruct() || !b.isStruct()) {
      return SqlTypeUtil.equalSansNullability(a, b);
    }
    return a.getFieldCount() == b.getFieldCount()
        && IntStream.range(0, a.getFieldCount())
            .allMatch(field -> sameLeafTypes(typeOf(a, field), typeOf(b, field)));
  }

  private static RelDataType typeOf(RelDataType struct, int field) {
    return struct.getFieldList().get(field).getType();
  }
}
