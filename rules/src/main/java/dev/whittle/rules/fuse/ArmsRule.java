package dev.whittle.rules.fuse;

import dev.whittle.rules.program.RuleConfig;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** A rule that puts one plan in the place of several arms of a union. */
@API(status = API.Status.INTERNAL)
public abstract class ArmsRule extends FusionRule {
  ArmsRule(RuleConfig<?> config) {
    super(config);
  }

  @Override
  final List<RelNode> parts(RelNode rel) {
    return Arms.of(rel);
  }

  @Override
  final @Nullable RelNode fuse(Place place) {
    Fusion fusion = fusion(place);
    List<RelNode> arms = place.parts();
    List<Integer> twins =
        Twins.find(
            arms,
            this::outline,
            (first, second) -> {
              Obstacle.unless(!place.mayStop(), "a LIMIT may need only the first arm");
              merge(place, fusion, List.of(arms.get(first), arms.get(second)));
              return first;
            },
            obstacle -> decline(place.rel(), obstacle));
    return twins.isEmpty()
        ? null
        : Arms.replace(place, twins, merge(place, fusion, twins.stream().map(arms::get).toList()));
  }

  /** Returns what arms must have in common to be merged, or null for one that cannot be. */
  abstract @Nullable Object outline(RelNode arm);

  /** Returns the rows of some arms, or throws an {@link Obstacle}. */
  abstract RelNode merge(Place place, Fusion fusion, List<RelNode> arms);
}
