package dev.whittle.rules.nested;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.whittle.rex.path.FieldPath;
import dev.whittle.rex.path.PathSet;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.host.Traits;
import dev.whittle.rules.leaves.Narrowed;
import dev.whittle.rules.leaves.Splitter;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

/**
 * All that reads one operator's row: a Project, an Aggregate or an Expand, where the row ends, and
 * the Filters and Sorts that hand the row on to it.
 *
 * @param readers from the top down
 * @param source the operator that makes the row
 */
record ReaderChain(List<RelNode> readers, RelNode source) {
  static boolean endsRow(RelNode rel) {
    Reader reader = Reader.of(rel);
    return reader != null && !reader.handsRowOn;
  }

  private static boolean handsRowOn(RelNode rel) {
    Reader reader = Reader.of(rel);
    return reader != null && reader.handsRowOn;
  }

  /**
   * Follows the row down from {@code top}. Returns null where the planner hides its source.
   *
   * <p>In Volcano this sees only the first member of each set. The later ones include Projects over
   * each other's sets, as after a join is commuted; replacing each by the other would leave no
   * plan.
   */
  static @Nullable ReaderChain from(RelNode top) {
    if (leadsInCircle(top)) {
      return null;
    }
    List<RelNode> readers = new ArrayList<>();
    RelNode rel = top;
    do {
      readers.add(rel);
      RelNode input = rel.getInput(0);
      rel = Plans.stripped(input);
      // The first member may lack an order that the reader asks of the set.
      if (!rel.getTraitSet().satisfies(input.getTraitSet())) {
        return null;
      }
    } while (handsRowOn(rel) && rel.getConvention() == top.getConvention());
    return new ReaderChain(readers, rel);
  }

  /** Once Volcano has merged sets, even their first members can be each other's inputs. */
  private static boolean leadsInCircle(RelNode top) {
    Set<RelNode> seen = new HashSet<>();
    for (RelNode rel = top; Reader.of(rel) != null; rel = Plans.stripped(rel.getInput(0))) {
      if (!seen.add(rel)) {
        return true;
      }
    }
    return false;
  }

  /** Ends the chain at the first operator below its top that is wanted. Returns null if none is. */
  @Nullable ReaderChain downTo(Predicate<RelNode> wanted) {
    for (int i = 1; i < readers.size(); i++) {
      if (wanted.test(readers.get(i))) {
        return new ReaderChain(readers.subList(0, i), readers.get(i));
      }
    }
    return wanted.test(source) ? this : null;
  }

  /** Returns the parts of the source's row that are read, or null if some are out of sight. */
  @Nullable PathSet demand() {
    List<FieldPath> paths = new ArrayList<>();
    for (RelNode rel : readers) {
      PathSet reads = kind(rel).reads(rel);
      if (reads == null) {
        return null;
      }
      paths.addAll(reads.paths());
    }
    readers.stream()
        .skip(1)
        .flatMap(rel -> Traits.keys(rel).stream())
        .map(FieldPath::whole)
        .forEach(paths::add);
    return Splitter.withTraitKeys(PathSet.of(paths), source);
  }

  /** Rebuilds the readers above a narrower source. The result has the top reader's row type. */
  RelNode rebuild(Narrowed narrowSource, Operators operators) {
    RelNode rebuilt = narrowSource.rel();
    for (RelNode rel : Lists.reverse(readers)) {
      rebuilt = kind(rel).rebuild(rel, new Narrowed(rebuilt, narrowSource.layout()), operators);
    }
    return rebuilt;
  }

  private static Reader kind(RelNode rel) {
    return requireNonNull(Reader.of(rel));
  }
}
