package dev.whittle.rules.expand;

import com.google.common.collect.ImmutableList;
import dev.whittle.rex.RexTrees;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.host.Traits;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptPredicateList;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelDistribution;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalUnion;
import org.apache.calcite.rel.metadata.BuiltInMetadata;
import org.apache.calcite.rel.metadata.ChainedRelMetadataProvider;
import org.apache.calcite.rel.metadata.Metadata;
import org.apache.calcite.rel.metadata.MetadataDef;
import org.apache.calcite.rel.metadata.MetadataHandler;
import org.apache.calcite.rel.metadata.ReflectiveRelMetadataProvider;
import org.apache.calcite.rel.metadata.RelColumnOrigin;
import org.apache.calcite.rel.metadata.RelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexTableInputRef;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Pair;
import org.apache.calcite.util.Util;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * Answers Calcite's questions about an {@link Expand}. Its own handlers know nothing of one, or
 * take it for an operator that keeps its input's rows and columns.
 *
 * <p>An Expand gives the rows of a UNION ALL of its branches, so most answers are that union's.
 */
@API(status = API.Status.INTERNAL)
public final class ExpandMetadata implements MetadataHandler<Metadata> {
  public static final RelMetadataProvider PROVIDER =
      ChainedRelMetadataProvider.of(
          Stream.<MetadataDef<?>>of(
                  BuiltInMetadata.ColumnOrigin.DEF,
                  BuiltInMetadata.ExpressionLineage.DEF,
                  BuiltInMetadata.TableReferences.DEF,
                  BuiltInMetadata.AllPredicates.DEF,
                  BuiltInMetadata.Predicates.DEF,
                  BuiltInMetadata.RowCount.DEF,
                  BuiltInMetadata.MaxRowCount.DEF,
                  BuiltInMetadata.MinRowCount.DEF,
                  BuiltInMetadata.DistinctRowCount.DEF,
                  BuiltInMetadata.PopulationSize.DEF,
                  BuiltInMetadata.Selectivity.DEF,
                  BuiltInMetadata.ColumnUniqueness.DEF,
                  BuiltInMetadata.Collation.DEF,
                  BuiltInMetadata.Distribution.DEF,
                  BuiltInMetadata.Size.DEF)
              .map(ExpandMetadata::source)
              .toList());

  private final MetadataDef<?> kind;

  private ExpandMetadata(MetadataDef<?> kind) {
    this.kind = kind;
  }

  @SuppressWarnings("unchecked")
  private static RelMetadataProvider source(MetadataDef<?> kind) {
    return ReflectiveRelMetadataProvider.reflectiveSource(
        new ExpandMetadata(kind),
        (Class<? extends MetadataHandler<Metadata>>) (Class<?>) kind.handlerClass);
  }

  @Override
  @SuppressWarnings("unchecked")
  public MetadataDef<Metadata> getDef() {
    return (MetadataDef<Metadata>) kind;
  }

  private static List<RelNode> branches(Expand expand) {
    RexBuilder rex = expand.getCluster().getRexBuilder();
    List<RelNode> branches = new ArrayList<>();
    for (Expand.Branch branch : expand.branches()) {
      List<RexNode> columns = new ArrayList<>(branch.columns());
      columns.add(ExpansionOutput.number(rex, branches.size()));
      RelNode rows =
          branch.gates().isEmpty()
              ? expand.getInput()
              : Operators.logical()
                  .filter(
                      expand.getInput(),
                      RexUtil.composeDisjunction(
                          rex, Util.transform(branch.gates().asList(), columns::get)));
      branches.add(
          LogicalProject.create(
              rows,
              List.of(),
              Pair.zip(columns, expand.getRowType().getFieldList()).stream()
                  .map(
                      column ->
                          column.left.getType().equals(column.right.getType())
                              ? column.left
                              : RexTrees.cast(column.right.getType(), column.left, rex))
                  .toList(),
              expand.getRowType(),
              Set.of()));
    }
    return branches;
  }

  private static RelNode union(Expand expand) {
    List<RelNode> branches = branches(expand);
    return branches.size() == 1 ? branches.get(0) : LogicalUnion.create(branches, true);
  }

  /** Returns the input column that every branch gives at a position, or -1. */
  private static int handedOn(Expand expand, int column) {
    return column < expand.names().size()
            && expand.branches().get(0).columns().get(column) instanceof RexInputRef ref
            && expand.branches().stream()
                .allMatch(branch -> branch.columns().get(column).equals(ref))
        ? ref.getIndex()
        : -1;
  }

  public @Nullable Set<RelColumnOrigin> getColumnOrigins(
      Expand rel, RelMetadataQuery mq, int column) {
    return mq.getColumnOrigins(union(rel), column);
  }

  /** A union would number the table of each branch anew, where an Expand reads it once. */
  public @Nullable Set<RexNode> getExpressionLineage(
      Expand rel, RelMetadataQuery mq, RexNode expression) {
    Set<RexNode> lineage = new LinkedHashSet<>();
    for (RelNode branch : branches(rel)) {
      Set<RexNode> own = mq.getExpressionLineage(branch, expression);
      if (own == null) {
        return null;
      }
      lineage.addAll(own);
    }
    return lineage;
  }

  /** The total row of a ROLLUP, and the branches of an Expand's fallback, come from no table. */
  public @Nullable Set<RexTableInputRef.RelTableRef> getTableReferences(
      Values values, RelMetadataQuery mq) {
    List<String> names = values.getRowType().getFieldNames();
    return names.equals(List.of(ExpansionOutput.TOTAL)) || names.equals(List.of(Expand.BRANCH_ID))
        ? Set.of()
        : null;
  }

  public @Nullable Set<RexTableInputRef.RelTableRef> getTableReferences(
      Expand rel, RelMetadataQuery mq) {
    return mq.getTableReferences(rel.getInput());
  }

  public @Nullable RelOptPredicateList getAllPredicates(Expand rel, RelMetadataQuery mq) {
    return mq.getAllPredicates(rel.getInput());
  }

  public RelOptPredicateList getPredicates(Expand rel, RelMetadataQuery mq) {
    return mq.getPulledUpPredicates(union(rel));
  }

  public Double getRowCount(Expand rel, RelMetadataQuery mq) {
    return rel.estimateRowCount(mq);
  }

  public @Nullable Double getMaxRowCount(Expand rel, RelMetadataQuery mq) {
    return mq.getMaxRowCount(union(rel));
  }

  public @Nullable Double getMinRowCount(Expand rel, RelMetadataQuery mq) {
    return mq.getMinRowCount(union(rel));
  }

  public @Nullable Double getDistinctRowCount(
      Expand rel, RelMetadataQuery mq, ImmutableBitSet keys, @Nullable RexNode predicate) {
    return mq.getDistinctRowCount(union(rel), keys, predicate);
  }

  public @Nullable Double getPopulationSize(Expand rel, RelMetadataQuery mq, ImmutableBitSet keys) {
    return mq.getPopulationSize(union(rel), keys);
  }

  public @Nullable Double getSelectivity(
      Expand rel, RelMetadataQuery mq, @Nullable RexNode predicate) {
    return mq.getSelectivity(union(rel), predicate);
  }

  /** Rows of different branches differ in their number, and may differ in nothing else. */
  public @Nullable Boolean areColumnsUnique(
      Expand rel, RelMetadataQuery mq, ImmutableBitSet columns, boolean ignoreNulls) {
    boolean tellsBranchesApart = rel.branches().size() == 1 || columns.get(rel.names().size());
    return (tellsBranchesApart
            && branches(rel).stream()
                .allMatch(
                    branch ->
                        Boolean.TRUE.equals(mq.areColumnsUnique(branch, columns, ignoreNulls))))
        ? true
        : null;
  }

  /** An engine may emit the branches in any order. */
  public ImmutableList<RelCollation> collations(Expand rel, RelMetadataQuery mq) {
    return ImmutableList.of();
  }

  public RelDistribution distribution(Expand rel, RelMetadataQuery mq) {
    List<Integer> sources =
        IntStream.range(0, rel.names().size()).mapToObj(column -> handedOn(rel, column)).toList();
    return mq.distribution(rel.getInput()).apply(Traits.mapping(rel.getInput(), sources::indexOf));
  }

  public @Nullable Double averageRowSize(Expand rel, RelMetadataQuery mq) {
    return mq.getAverageRowSize(union(rel));
  }

  public @Nullable List<@Nullable Double> averageColumnSizes(Expand rel, RelMetadataQuery mq) {
    return mq.getAverageColumnSizes(union(rel));
  }
}
