package dev.whittle.rules.nested;

import static java.util.Objects.requireNonNull;

import dev.whittle.rex.path.PathSet;
import dev.whittle.rules.leaves.Narrowed;
import dev.whittle.rules.leaves.Origins;
import dev.whittle.rules.leaves.Splitter;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

/** Takes the leaves below a Filter, a Sort or an Exchange, those that it reads itself included. */
record HandOnStep(Reader kind) implements Step {
  @Override
  public boolean accepts(RelNode rel) {
    return Reader.of(rel) == kind || (kind == Reader.SORT && Reader.of(rel) == Reader.EXCHANGE);
  }

  @Override
  public boolean canBeUndone() {
    return true;
  }

  @Override
  public Narrowed narrow(RelNode rel, PathSet demand, Splitter splitter) {
    Reader reader = requireNonNull(Reader.of(rel));
    PathSet own = reader.reads(rel);
    if (own == null) {
      splitter.decline(() -> Correlation.OBSTACLE);
      return Narrowed.unchanged(rel);
    }
    RelNode input = rel.getInput(0);
    Narrowed leaves = splitter.split(input, demand.union(own), column -> obstacle(input, column));
    return splitter.hasSplit()
        ? new Narrowed(reader.rebuild(rel, leaves, splitter.leaves().operators()), leaves.layout())
        : Narrowed.unchanged(rel);
  }

  /** A Filter holds no rows, so there is no gain in taking apart what has just been made. */
  private @Nullable String obstacle(RelNode input, int column) {
    return kind == Reader.FILTER && Origins.maker(input, column) != null ? "is computed" : null;
  }
}
