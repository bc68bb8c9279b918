package dev.whittle.rules.nested;

import dev.whittle.rex.Stability;
import dev.whittle.rex.path.FieldPath;
import dev.whittle.rex.path.Hop;
import dev.whittle.rules.program.ReplacingRule;
import dev.whittle.rules.program.RuleConfig;
import dev.whittle.rules.walk.Plans;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlKind;

/**
 * Replaces a field of a just-built ROW with the operand that gives it, in a Project, a Filter or a
 * join condition.
 *
 * <pre>{@code
 * Project ROW(ship, f(id)).EXPR$0.city   =>   Project ship.city
 * }</pre>
 *
 * <p>A field of a CASE, a COALESCE or a CAST of structs likewise becomes one of their fields.
 *
 * <p>The other operands no longer run. So a ROW that holds a non-deterministic call stays, as the
 * values of later calls would change.
 *
 * <p>The rule ends because each firing removes a call that gives a struct.
 */
public final class RowFoldRule extends ReplacingRule {
  private RowFoldRule(RuleConfig<RowFoldRule> config) {
    super(config);
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    RelNode rel = call.rel(0);
    Folder folder = new Folder(rel);
    RelNode folded = rel.accept(folder);
    if (!folder.fields.isEmpty()) {
      fire(
          call,
          folded,
          () -> "reads " + String.join(", ", folder.fields) + " without building a ROW");
    }
  }

  static boolean buildsRow(RelNode rel) {
    return Plans.hasExpressions(rel)
        && Plans.calls(rel).stream().anyMatch(call -> call.isA(SqlKind.ROW) || isChoice(call));
  }

  private static boolean isChoice(RexNode node) {
    return node.getType().isStruct()
        && node.isA(Set.of(SqlKind.CASE, SqlKind.COALESCE, SqlKind.CAST))
        && FieldPath.of(node) == null;
  }

  /** Folds from the inside out. */
  private final class Folder extends RexShuttle {
    private final RelNode rel;
    private final Set<String> fields = new LinkedHashSet<>();

    Folder(RelNode rel) {
      this.rel = rel;
    }

    @Override
    public RexNode visitFieldAccess(RexFieldAccess original) {
      RexFieldAccess access = (RexFieldAccess) super.visitFieldAccess(original);
      if (!Parts.isRow(access.getReferenceExpr())) {
        RexNode part =
            isChoice(access.getReferenceExpr()) && !(rel instanceof Join)
                ? Parts.of(
                    access.getReferenceExpr(),
                    List.of(new Hop.Field(access.getField().getIndex())),
                    rel.getInput(0))
                : null;
        if (part == null || (part.getType().isNullable() && !access.getType().isNullable())) {
          return access;
        }
        fields.add(access.getField().getName());
        return Parts.withType(part, access.getType(), rel.getCluster().getRexBuilder());
      }
      RexNode row = access.getReferenceExpr();
      if (Stability.of(row) == Stability.VOLATILE) {
        decline(rel, () -> "the ROW holds a non-deterministic call");
        return access;
      }
      fields.add(access.getField().getName());
      RexBuilder rex = rel.getCluster().getRexBuilder();
      return Parts.withType(
          Parts.field(row, access.getField().getIndex(), rex), access.getType(), rex);
    }
  }

  /** Rule configuration. */
  public interface Config {
    RuleConfig<RowFoldRule> DEFAULT =
        RuleConfig.of(RowFoldRule::new, RelNode.class, RowFoldRule::buildsRow);
  }
}
