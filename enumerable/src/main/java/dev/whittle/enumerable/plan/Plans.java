package dev.whittle.enumerable.plan;

import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;

/** Walks over plans. */
final class Plans {
  private Plans() {}

  /** Returns {@code rel} over the mapped inputs; itself if none has changed. */
  static RelNode mapInputs(RelNode rel, UnaryOperator<RelNode> map) {
    List<RelNode> inputs = rel.getInputs().stream().map(map).toList();
    return inputs.equals(rel.getInputs()) ? rel : rel.copy(rel.getTraitSet(), inputs);
  }

  static boolean contains(RelNode rel, Predicate<RelNode> wanted) {
    return wanted.test(rel) || rel.getInputs().stream().anyMatch(input -> contains(input, wanted));
  }
}
