package dev.whittle.rules.program;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.whittle.rules.walk.Plans;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;

/**
 * Above an outer join, Calcite's converter types a NOT NULL field of a padded struct as if the
 * struct were not padded. Calcite then fails to take that read past any Project, or into a Calc, so
 * no rule may add one anywhere below it.
 */
final class MistypedReads {
  /** Each match asks about the same root. */
  private static final LoadingCache<RelNode, Boolean> PLANS =
      CacheBuilder.newBuilder()
          .weakKeys()
          .build(CacheLoader.from(plan -> Plans.operators(plan).anyMatch(MistypedReads::hasOne)));

  private MistypedReads() {}

  static boolean areIn(RelNode plan) {
    return PLANS.getUnchecked(plan);
  }

  private static boolean hasOne(RelNode rel) {
    if (!Plans.hasExpressions(rel) || rel.getInputs().stream().noneMatch(Plans::hasNested)) {
      return false;
    }
    List<RelDataTypeField> columns =
        rel.getInputs().stream().flatMap(in -> in.getRowType().getFieldList().stream()).toList();
    boolean[] found = {false};
    rel.accept(
        new RexShuttle() {
          @Override
          public RexNode visitFieldAccess(RexFieldAccess access) {
            found[0] |=
                access.getReferenceExpr() instanceof RexInputRef ref
                    && !columns
                        .get(ref.getIndex())
                        .getType()
                        .getFieldList()
                        .contains(access.getField());
            return super.visitFieldAccess(access);
          }
        });
    return found[0];
  }
}
