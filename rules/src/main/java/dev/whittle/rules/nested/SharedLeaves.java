package dev.whittle.rules.nested;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.whittle.rex.path.PathSet;
import dev.whittle.rules.host.HostOperators;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.leaves.Narrowed;
import dev.whittle.rules.reuse.SharedPlan;
import dev.whittle.rules.walk.Plans;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

/**
 * Takes leaves into the places of a {@link SharedPlan}. They must keep equal rows, so each gives
 * what any of them is asked for, and no rule that sees one place can do it.
 */
final class SharedLeaves {
  private SharedLeaves() {}

  static RelNode narrow(RelNode plan, RelOptRule rule) {
    Map<String, PathSet> demands = new HashMap<>();
    Multiset<String> unseen = HashMultiset.create();
    Plans.everywhere(
        plan,
        rel -> {
          ReaderChain chain = chain(rel);
          PathSet demand = chain == null ? null : chain.demand();
          if (rel instanceof SharedPlan place) {
            unseen.add(place.key());
          } else if (chain != null && demand != null) {
            unseen.remove(key(chain));
            demands.merge(key(chain), demand, PathSet::union);
          }
          return rel;
        });
    demands.keySet().removeAll(unseen.elementSet());
    // A Project that is left with nothing to do goes, and the one above then meets its source.
    Set<RelNode> narrowed = new HashSet<>();
    return demands.isEmpty()
        ? plan
        : Plans.everywhere(
            plan,
            rel -> {
              ReaderChain chain = chain(rel);
              PathSet demand = chain == null ? null : demands.get(key(chain));
              if (chain == null || demand == null || narrowed.contains(chain.source())) {
                return rel;
              }
              RelNode place = chain.source();
              Narrowed leaves =
                  Narrowed.toLeaves(rule, place, place.getInput(0), demand, HostOperators.STANDARD);
              if (leaves == null) {
                return rel;
              }
              RelNode narrow =
                  new SharedPlan(leaves.rel().getTraitSet().simplify(), leaves.rel(), key(chain));
              narrowed.add(narrow);
              return chain.rebuild(new Narrowed(narrow, leaves.layout()), Operators.logical());
            });
  }

  private static @Nullable ReaderChain chain(RelNode top) {
    ReaderChain chain =
        ReaderChain.endsRow(top) && top.getConvention() == Convention.NONE
            ? ReaderChain.from(top)
            : null;
    return chain != null && chain.source() instanceof SharedPlan ? chain : null;
  }

  private static String key(ReaderChain chain) {
    return ((SharedPlan) chain.source()).key();
  }
}
