package dev.whittle.rules.walk;

import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apiguardian.api.API;

/** Walks over plans. */
@API(status = API.Status.INTERNAL)
public final class Plans {
  private Plans() {}

  /** Returns {@code rel} over the mapped inputs; itself if none has changed. */
  public static RelNode mapInputs(RelNode rel, UnaryOperator<RelNode> map) {
    List<RelNode> inputs = rel.getInputs().stream().map(map).toList();
    return inputs.equals(rel.getInputs()) ? rel : rel.copy(rel.getTraitSet(), inputs);
  }

  /** Rewrites each operator after its inputs. */
  public static RelNode bottomUp(RelNode rel, UnaryOperator<RelNode> rewrite) {
    return rewrite.apply(mapInputs(rel, input -> bottomUp(input, rewrite)));
  }

  public static boolean contains(RelNode rel, Predicate<RelNode> wanted) {
    return wanted.test(rel) || rel.getInputs().stream().anyMatch(input -> contains(input, wanted));
  }
}
