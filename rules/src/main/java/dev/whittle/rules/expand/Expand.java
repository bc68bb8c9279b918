package dev.whittle.rules.expand;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.RexWriter;
import dev.whittle.rex.Verdict;
import dev.whittle.rules.program.Capability;
import dev.whittle.rules.reuse.SharedCall;
import dev.whittle.rules.walk.SharesCalls;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptCost;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.externalize.RelJsonWriter;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Pair;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * Emits one row for each input row and branch: the branch's columns, and then its number.
 *
 * @see LogicalExpand#create
 */
@Capability.Needs(Capability.EXPAND)
public abstract class Expand extends SingleRel implements SharesCalls {
  /** The name of the last field, which numbers the branches from 0. */
  public static final String BRANCH_ID = "$e";

  private static final double GATE_SELECTIVITY = 0.5;

  private final ImmutableList<Branch> branches;
  private final @Nullable ReusePolicy sharing;

  /**
   * One output row for each input row.
   *
   * @param columns expressions over the input row
   * @param gates boolean columns. If there are any they run first, and unless one is TRUE the other
   *     columns do not run and the branch emits nothing.
   */
  public record Branch(List<RexNode> columns, ImmutableBitSet gates) {
    /** Checks the gates. */
    public Branch {
      columns = List.copyOf(columns);
      for (int gate : gates) {
        checkArgument(
            gate < columns.size()
                && columns.get(gate).getType().getSqlTypeName() == SqlTypeName.BOOLEAN,
            "Gate %s is not a boolean column of its branch",
            gate);
      }
    }

    /** Returns a branch that emits a row for every input row. */
    public static Branch of(List<? extends RexNode> columns) {
      return new Branch(List.copyOf(columns), ImmutableBitSet.of());
    }
  }

  /**
   * Creates an Expand.
   *
   * @param names a name for each column of a branch
   * @param sharing the policy by which branches share calls, or null if each runs alone
   */
  protected Expand(
      RelOptCluster cluster,
      RelTraitSet traits,
      RelNode input,
      List<Branch> branches,
      List<String> names,
      @Nullable ReusePolicy sharing) {
    super(cluster, traits, input);
    this.branches = ImmutableList.copyOf(branches);
    this.sharing = sharing;
    this.rowType = rowType(cluster.getTypeFactory(), branches, names);
  }

  private static RelDataType rowType(
      RelDataTypeFactory types, List<Branch> branches, List<String> names) {
    checkArgument(!branches.isEmpty(), "An Expand needs a branch");
    for (Branch branch : branches) {
      checkArgument(
          branch.columns.size() == names.size(),
          "A branch has %s columns for the %s names %s",
          branch.columns.size(),
          names.size(),
          names);
    }
    RelDataTypeFactory.Builder row = types.builder();
    for (int i = 0; i < names.size(); i++) {
      RelDataType type = branches.get(0).columns.get(i).getType();
      for (Branch branch : branches) {
        RelDataType other = branch.columns.get(i).getType();
        if (!other.equals(type)) {
          RelDataType nullable = types.createTypeWithNullability(type, true);
          checkArgument(
              types.createTypeWithNullability(other, true).equals(nullable),
              "Column %s is %s in one branch and %s in another",
              names.get(i),
              type,
              other);
          type = nullable;
        }
      }
      row.add(names.get(i), type);
    }
    return row.add(BRANCH_ID, SqlTypeName.INTEGER).uniquify().build();
  }

  /** Returns the branches, in the order of their numbers. */
  public List<Branch> branches() {
    return branches;
  }

  /** Returns the name of each column of a branch. */
  public List<String> names() {
    return getRowType().getFieldNames().subList(0, getRowType().getFieldCount() - 1);
  }

  /** Returns the policy by which branches share calls, or null if each runs alone. */
  public @Nullable ReusePolicy sharing() {
    return sharing;
  }

  /** Creates an operator of the same class with the same names. */
  public abstract Expand copy(
      RelTraitSet traits, RelNode input, List<Branch> branches, @Nullable ReusePolicy sharing);

  @Override
  public final Expand copy(RelTraitSet traits, List<RelNode> inputs) {
    return copy(traits, sole(inputs), branches, sharing);
  }

  /** Reads each branch into a graph. */
  @API(status = API.Status.INTERNAL)
  public List<List<Expr>> read(ExprGraph graph, List<Expr> inputs) {
    return branches.stream().map(branch -> graph.read(branch.columns, inputs)).toList();
  }

  /** Judges all branches together, given the result of {@link #read}. */
  @API(status = API.Status.INTERNAL)
  public Verdict verdict(List<List<Expr>> columns, ReusePolicy policy) {
    List<Expr> always = new ArrayList<>();
    List<Expr> guarded = new ArrayList<>();
    for (int b = 0; b < branches.size(); b++) {
      ImmutableBitSet gates = branches.get(b).gates;
      for (int i = 0; i < columns.get(b).size(); i++) {
        (gates.isEmpty() || gates.get(i) ? always : guarded).add(columns.get(b).get(i));
      }
    }
    return Verdict.of(always, guarded, policy);
  }

  /**
   * What an engine needs in order to run an Expand.
   *
   * @param shared the calls that the branches share for one input row, each after those that it
   *     reads
   */
  public record Steps(List<SharedCall> shared, List<Branch> branches) {}

  /** Returns the branches with each shared call as a reference. */
  public Steps steps() {
    if (sharing == null) {
      return new Steps(List.of(), branches);
    }
    ExprGraph graph = new ExprGraph();
    List<Expr> inputs = graph.columns(input.getRowType());
    List<List<Expr>> columns = read(graph, inputs);
    Verdict verdict = verdict(columns, sharing);
    RexWriter writer = RexWriter.over(inputs);
    List<SharedCall> shared =
        SharedCall.of(
            verdict,
            columns.stream().flatMap(List::stream).toList(),
            Set.copyOf(verdict.shared()),
            writer);
    return new Steps(
        shared,
        Pair.zip(columns, branches).stream()
            .map(branch -> new Branch(writer.write(branch.left), branch.right.gates))
            .toList());
  }

  @API(status = API.Status.INTERNAL)
  @Override
  public boolean sharesCalls() {
    return sharing != null;
  }

  @API(status = API.Status.INTERNAL)
  @Override
  public List<RexNode> expressions() {
    return branches.stream().flatMap(branch -> branch.columns.stream()).toList();
  }

  /** Returns the calls that the branches share, each computed by the first use that runs. */
  public List<RexNode> lazy() {
    if (sharing == null) {
      return List.of();
    }
    ExprGraph graph = new ExprGraph();
    List<Expr> inputs = graph.columns(input.getRowType());
    return RexWriter.over(inputs).write(verdict(read(graph, inputs), sharing).shared());
  }

  @Override
  public RelNode accept(RexShuttle shuttle) {
    List<Branch> visited =
        branches.stream().map(b -> new Branch(shuttle.apply(b.columns), b.gates)).toList();
    return visited.equals(branches) ? this : copy(traitSet, input, visited, sharing);
  }

  @Override
  public double estimateRowCount(RelMetadataQuery mq) {
    return mq.getRowCount(input)
        * branches.stream().mapToDouble(b -> b.gates.isEmpty() ? 1 : GATE_SELECTIVITY).sum();
  }

  @Override
  public @Nullable RelOptCost computeSelfCost(RelOptPlanner planner, RelMetadataQuery mq) {
    // Calcite 1.36's metadata takes any operator of one input to keep its row count.
    double rows = estimateRowCount(mq);
    return planner.getCostFactory().makeCost(rows, rows * getRowType().getFieldCount(), 0);
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    List<RexNode> lazy = lazy();
    boolean json = writer instanceof RelJsonWriter;
    List<List<RexNode>> columns = branches.stream().map(Branch::columns).toList();
    List<?> gates =
        branches.stream()
            .map(b -> json ? b.gates : b.gates.asList().stream().map(names()::get).toList())
            .toList();
    return super.explainTerms(writer)
        .item("fields", names())
        // Calcite's JSON reader takes no list of lists of expressions.
        .item("branches", json ? columns.stream().flatMap(List::stream).toList() : columns)
        .itemIf("gates", gates, json || branches.stream().anyMatch(b -> !b.gates.isEmpty()))
        .itemIf("lazy", lazy, !lazy.isEmpty());
  }
}
