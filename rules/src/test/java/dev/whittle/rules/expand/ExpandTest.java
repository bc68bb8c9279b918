package dev.whittle.rules.expand;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.rules.WhittlePrograms;
import dev.whittle.rules.expand.Expand.Branch;
import java.io.IOException;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.externalize.RelJsonReader;
import org.apache.calcite.rel.externalize.RelJsonWriter;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.tools.Frameworks;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;
import org.junit.jupiter.api.Test;

/** Tests the operator itself. The goldens test its rules. */
class ExpandTest {
  private final RelBuilder b =
      RelBuilder.create(
              Frameworks.newConfigBuilder()
                  .defaultSchema(Frameworks.createRootSchema(true))
                  .build())
          .values(new String[] {"a", "b"}, 1, 2, 3, 4);
  private final RexNode abs = b.call(SqlStdOperatorTable.ABS, b.field("a"));
  private final RexNode none = b.getRexBuilder().makeNullLiteral(abs.getType());
  private final RexNode test = b.greaterThan(b.field("b"), b.literal(2));

  private Expand gated() {
    return LogicalExpand.create(
        b.peek(),
        List.of(
            new Branch(List.of(abs, test), ImmutableBitSet.of(1)),
            new Branch(List.of(abs, b.not(test)), ImmutableBitSet.of(1)),
            Branch.of(List.of(none, b.literal(false)))),
        List.of("x", "wanted"));
  }

  @Test
  void columnIsNullableIfAnyBranchIs() {
    assertEquals(
        "RecordType(INTEGER x, BOOLEAN NOT NULL wanted, INTEGER NOT NULL $e) NOT NULL",
        gated().getRowType().getFullTypeString());
  }

  @Test
  void gatedBranchCountsForHalfTheRows() {
    Expand expand = gated();
    var metadata = expand.getCluster().getMetadataQuery();
    assertEquals(4, expand.estimateRowCount(metadata));
    assertEquals(12, expand.computeSelfCost(new VolcanoPlanner(), metadata).getCpu());
  }

  @Test
  void survivesJsonWithItsGatesAndMarks() throws IOException {
    RelNode marked = WhittlePrograms.optimize(gated());
    String explained = RelOptUtil.toString(marked);
    assertTrue(explained.contains("gates=[[[wanted], [wanted], []]], lazy=[[ABS($0)]]"), explained);

    RelJsonWriter json = new RelJsonWriter();
    marked.explain(json);
    RelNode read =
        new RelJsonReader(b.getCluster(), b.getRelOptSchema(), null).read(json.asString());
    assertEquals(explained, RelOptUtil.toString(read));
    assertEquals(marked.getRowType(), read.getRowType());
  }

  @Test
  void branchesThatDisagreeAreRefusedInWords() {
    assertEquals(
        "Column x is INTEGER in one branch and BOOLEAN in another",
        refusal(Branch.of(List.of(abs)), Branch.of(List.of(test))));
    assertEquals(
        "A branch has 2 columns for the 1 names [x]", refusal(Branch.of(List.of(abs, abs))));
    assertEquals("An Expand needs a branch", refusal());
  }

  private String refusal(Branch... branches) {
    return assertThrows(
            IllegalArgumentException.class,
            () -> LogicalExpand.create(b.peek(), List.of(branches), List.of("x")))
        .getMessage();
  }
}
