package dev.whittle.rules.fuse;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import com.google.common.collect.Sets;
import dev.whittle.rex.Expr;
import dev.whittle.rules.fuse.Cover.View;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.util.Util;

/** Applies the filters of a cover's views, so that an operator above sees no further rows. */
final class Narrowing {
  private Narrowing() {}

  /** Drops the rows that no view has. The views are left with only such terms as cannot fail. */
  static Cover exact(Cover cover, Writer writer) {
    return narrow(cover, writer, /* isExact= */ true);
  }

  /** As {@link #exact}, but drops only the rows that all views or the table itself can tell. */
  static Cover rough(Cover cover, Writer writer) {
    return narrow(cover, writer, /* isExact= */ false);
  }

  private static Cover narrow(Cover cover, Writer writer, boolean isExact) {
    List<Expr> common = common(cover.views());
    List<List<Expr>> own =
        cover.views().stream()
            .map(
                view ->
                    view.filter().stream()
                        .filter(term -> !common.contains(term))
                        .map(writer::plain)
                        .distinct()
                        .toList())
            .toList();
    List<List<Expr>> safe =
        own.stream().map(terms -> terms.stream().filter(Expr::cannotFail).toList()).toList();
    List<Expr> terms = new ArrayList<>(common);
    if (cover.rel() instanceof TableScan scan) {
      terms.addAll(ScanCosts.prunableTerms(scan, cover.inputs(), safe, writer));
    }

    Map<Expr, Expr> flags = new LinkedHashMap<>();
    List<List<Expr>> tests = new ArrayList<>();
    List<View> views = new ArrayList<>();
    for (int i = 0; i < own.size(); i++) {
      List<Expr> filter = safe.get(i);
      boolean isSafe = filter.equals(own.get(i));
      tests.add(isSafe ? filter : List.of(writer.guarded(own.get(i))));
      if (!isSafe) {
        Expr test = tests.get(i).get(0);
        // It runs once to drop the rows that no view has, and once to tell whose the others are.
        Obstacle.unless(
            !Risks.callsFunction(test), "a function in one of the filters would run twice");
        Obstacle.unless(
            own.get(i).stream().allMatch(term -> term.cannotFail() || !readsOnlyKeys(term, cover)),
            "a test of the keys may fail, and could no longer go below the aggregate");
        filter =
            Expr.concat(
                filter,
                List.of(flags.computeIfAbsent(test, unused -> writer.graph().column(test.type()))));
      }
      views.add(new View(filter, cover.views().get(i).columns()));
    }
    if (isExact) {
      terms.addAll(Expr.concat(writer.anyOf(safe.stream()), writer.anyOf(tests.stream())));
    }
    Cover rows = writer.withColumns(writer.where(cover, terms), flags);
    List<Expr> passed = isExact ? writer.anyOf(views.stream().map(View::filter)) : List.of();
    return new Cover(
        rows.rel(), rows.inputs(), views, Sets.union(rows.known(), Set.copyOf(passed)));
  }

  private static boolean readsOnlyKeys(Expr term, Cover cover) {
    return cover.rel() instanceof Aggregate groups
        && term.readsOnly(cover.inputs().subList(0, groups.getGroupCount()));
  }

  /** Returns the terms of all views that no term of just some views guards. */
  private static List<Expr> common(List<View> views) {
    Set<Expr> common = new LinkedHashSet<>(views.get(0).filter());
    views.forEach(view -> common.retainAll(view.filter()));
    for (int size = -1; size != common.size(); ) {
      size = common.size();
      for (View view : views) {
        view.filter().stream()
            .dropWhile(common::contains)
            .filter(term -> !term.cannotFail())
            .toList()
            .forEach(common::remove);
      }
    }
    return List.copyOf(common);
  }

  /**
   * Narrows a cover, and computes the columns of its views that must not move above a join.
   *
   * @param stays picks those columns
   */
  static Cover compute(Cover wide, Writer writer, Predicate<Expr> stays) {
    Cover cover = exact(wide, writer);
    Multimap<Expr, View> readers = LinkedHashMultimap.create();
    cover
        .views()
        .forEach(
            view ->
                view.columns().stream()
                    .filter(stays)
                    .filter(e -> !cover.inputs().contains(e))
                    .forEach(e -> readers.put(e, view)));
    List<Expr> values = new ArrayList<>();
    List<Expr> columns = new ArrayList<>();
    Map<Expr, Expr> reads = new HashMap<>();
    for (Expr column : readers.keySet()) {
      boolean isFree = column.cannotFail() || readers.get(column).containsAll(cover.views());
      values.add(
          isFree
              ? column
              : writer.when(writer.anyOf(readers.get(column).stream().map(View::filter)), column));
      columns.add(writer.graph().column(Util.last(values).type()));
      reads.put(column, writer.cast(Util.last(columns), column.type()));
    }
    List<View> views =
        cover.views().stream()
            .map(
                view ->
                    new View(
                        view.filter(),
                        view.columns().stream().map(e -> reads.getOrDefault(e, e)).toList()))
            .toList();
    Set<Expr> read = Expr.postOrder(views.stream().flatMap(view -> view.roots().stream()).toList());
    List<Expr> kept =
        cover.inputs().stream()
            .filter(
                input ->
                    read.contains(input)
                        || (columns.isEmpty()
                            && input.equals(cover.inputs().get(0))
                            && Collections.disjoint(read, cover.inputs())))
            .toList();
    return new Cover(
        writer.select(cover.rel(), cover.inputs(), List.of(), Expr.concat(kept, values)),
        Expr.concat(kept, columns),
        views,
        cover.known());
  }
}
