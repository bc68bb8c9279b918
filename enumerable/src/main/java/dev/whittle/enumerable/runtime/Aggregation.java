package dev.whittle.enumerable.runtime;

import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.jspecify.annotations.Nullable;

/** The base of a compiled Aggregate. Groups come out lane by lane, in the order first seen. */
public abstract class Aggregation extends Loop {
  private final List<List<Object>> groups = new ArrayList<>();

  protected Aggregation(DataContext context, int laneCount) {
    super(context);
    for (int lane = 0; lane < laneCount; lane++) {
      groups.add(new ArrayList<>());
    }
  }

  /** Reads all rows. The loop is generated so that the JIT sees one query. */
  public abstract void consume();

  public abstract @Nullable Object result(int lane, Object group);

  public final void addGroup(int lane, Object group) {
    groups.get(lane).add(group);
  }

  /** Aggregates at once, as Calcite does. Result rows are made only as they are read. */
  public final Enumerable<@Nullable Object> run() {
    try {
      open();
      consume();
    } finally {
      close();
    }
    List<Enumerable<@Nullable Object>> results = new ArrayList<>();
    for (List<Object> laneGroups : groups) {
      int lane = results.size();
      results.add(Linq4j.asEnumerable(laneGroups).select(group -> result(lane, group)));
    }
    return results.size() == 1 ? results.get(0) : Linq4j.concat(results);
  }
}
