package dev.whittle.explain;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.sql.SqlExplainLevel;
import org.apache.calcite.util.Pair;
import org.jspecify.annotations.Nullable;

/** Collects what an operator says of itself in EXPLAIN, as objects and without its inputs. */
final class Terms implements RelWriter {
  private final List<Term> terms = new ArrayList<>();

  private Terms() {}

  /** One attribute of an operator. */
  record Term(String name, @Nullable Object value) {}

  static List<Term> of(Consumer<RelWriter> explainer) {
    Terms writer = new Terms();
    explainer.accept(writer);
    return writer.terms;
  }

  @Override
  public RelWriter item(String term, @Nullable Object value) {
    if (!(value instanceof RelNode)) {
      terms.add(new Term(term, value));
    }
    return this;
  }

  @Override
  public void explain(RelNode rel, List<Pair<String, @Nullable Object>> values) {
    values.forEach(value -> item(value.left, value.right));
  }

  @Override
  public SqlExplainLevel getDetailLevel() {
    return SqlExplainLevel.EXPPLAN_ATTRIBUTES;
  }

  @Override
  public RelWriter done(RelNode node) {
    return this;
  }
}
