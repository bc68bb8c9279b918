package dev.whittle.rules.reuse;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.RexTrees;
import dev.whittle.rex.RexWriter;
import dev.whittle.rules.host.HostOperators;
import dev.whittle.rules.host.HostOperators.Scan;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.host.Traits;
import dev.whittle.rules.program.RuleChoice;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * Shows the rules what a host's scans hold, as a Filter and a Project above a bare scan. Afterwards
 * each scan takes in the Filter and the Project that then stand on it.
 */
@API(status = API.Status.INTERNAL)
public final class OpenScans {
  private final HostOperators host;
  private final ReusePolicy policy;

  /** The scan that each bare one was made from. */
  private final IdentityHashMap<RelNode, TableScan> originals = new IdentityHashMap<>();

  public OpenScans(RuleChoice choice) {
    this.host = choice.operators();
    this.policy = choice.policy();
  }

  /** Opens the scans that hold a costly call, and the logical ones that share their table. */
  public RelNode open(RelNode plan) {
    if (host.equals(HostOperators.STANDARD)) {
      return plan;
    }
    Multiset<List<String>> tables = Plans.scans(plan);
    // Bare scans of one table are equal, so that the rules can tell that they are twins.
    Map<List<String>, ImmutableBitSet> columnsOfTwins = new HashMap<>();
    for (TableScan scan : Iterables.filter(Plans.all(plan), TableScan.class)) {
      List<String> table = scan.getTable().getQualifiedName();
      if (scan.getConvention() == Convention.NONE && tables.count(table) > 1) {
        columnsOfTwins.merge(table, columns(scan), ImmutableBitSet::union);
      }
    }
    // A host tells apart what a scan holds and what reads an outer row, so these must not mix.
    List<RelNode> correlated =
        Plans.all(plan).stream()
            .filter(rel -> !rel.getVariablesSet().isEmpty() && rel.getInputs().size() == 2)
            .flatMap(rel -> Plans.all(rel.getInput(1)).stream())
            .toList();
    Supplier<@Nullable Operators> operators = Suppliers.memoize(() -> Operators.in(plan));
    return Plans.bottomUp(
        plan,
        rel -> {
          if (!(rel instanceof TableScan scan)
              || rel.getConvention() != plan.getConvention()
              || correlated.contains(rel)) {
            return rel;
          }
          Scan parts = host.open(scan);
          ImmutableBitSet shared = columnsOfTwins.get(scan.getTable().getQualifiedName());
          Operators maker =
              parts != null && (shared != null || isCostly(parts)) ? operators.get() : null;
          return parts == null || maker == null
              ? rel
              : open(scan, parts, requireNonNullElse(shared, columns(scan)), maker);
        });
  }

  private boolean isCostly(Scan parts) {
    List<RexNode> held = new ArrayList<>(Stream.ofNullable(parts.condition()).toList());
    held.addAll(requireNonNullElse(parts.projects(), List.of()));
    return RexTrees.calls(held).stream().anyMatch(policy::isCostly);
  }

  private ImmutableBitSet columns(TableScan scan) {
    Scan parts = host.open(scan);
    return requireNonNullElse(
        parts == null ? null : parts.columns(),
        ImmutableBitSet.range(scan.getTable().getRowType().getFieldCount()));
  }

  private RelNode open(TableScan scan, Scan parts, ImmutableBitSet columns, Operators operators) {
    ExprGraph graph = new ExprGraph();
    List<Expr> all = graph.columns(rowType(scan, columns));
    List<Expr> read = columns(scan).asList().stream().map(columns::indexOf).map(all::get).toList();
    List<Expr> projects = parts.projects() == null ? read : graph.read(parts.projects(), read);
    RelTraitSet traits = Traits.move(scan, column -> all.indexOf(projects.get(column)));
    RelNode bare = host.close(scan, new Scan(columns, null, null), rowType(scan, columns), traits);
    originals.put(bare, scan);
    Expr condition = parts.condition() == null ? null : graph.read(parts.condition(), read);
    return new Layer(bare, all, condition, projects, scan.getRowType())
        .write(scan, scan.getTraitSet(), operators);
  }

  private static RelDataType rowType(TableScan scan, ImmutableBitSet columns) {
    List<RelDataTypeField> fields = scan.getTable().getRowType().getFieldList();
    return scan.getCluster()
        .getTypeFactory()
        .createStructType(Lists.transform(columns.asList(), fields::get));
  }

  /** Closes the scans that {@link #open} has opened. */
  public RelNode close(RelNode rel) {
    if (originals.isEmpty() || !Layer.isLayer(rel)) {
      return originals.isEmpty() ? rel : Plans.mapInputs(rel, this::close);
    }
    // A second Filter is there to spare its terms the rows that the first drops.
    Layer layer =
        Layer.fuse(
            new ExprGraph(),
            rel,
            policy,
            below ->
                rel instanceof Project
                    && below instanceof Filter
                    && originals.containsKey(below.getInput(0)));
    TableScan scan = originals.get(layer.input());
    if (scan == null) {
      return Plans.mapInputs(rel, this::close);
    }
    Set<Expr> nodes = Expr.postOrder(layer.roots());
    List<Expr> read = new ArrayList<>(layer.inputs().stream().filter(nodes::contains).toList());
    if (read.isEmpty()) {
      read.add(layer.inputs().get(0));
    }
    ImmutableBitSet open = columns((TableScan) layer.input());
    ImmutableBitSet columns =
        ImmutableBitSet.of(Lists.transform(read, e -> open.nth(layer.inputs().indexOf(e))));
    RexWriter writer = RexWriter.over(read);
    RexNode condition = layer.condition() == null ? null : writer.write(layer.condition());
    boolean isIdentity =
        layer.projects().equals(read) && rowType(scan, columns).equals(rel.getRowType());
    Scan parts = new Scan(columns, condition, isIdentity ? null : writer.write(layer.projects()));
    // A scan knows no marks, and runs no window call or sub-query.
    boolean isPlain = !(rel instanceof MarkedCalc) && !layer.isPinned();
    // A host may expect no Filter above a column that its scan computes, so new ones stay outside.
    if (isPlain
        && (parts.equals(host.open(scan))
            || layer.projects().stream().noneMatch(Expr::isComputed))) {
      return host.close(scan, parts, rel.getRowType(), rel.getTraitSet());
    }
    RelNode narrow =
        host.close(
            scan,
            new Scan(columns, isPlain ? condition : null, null),
            rowType(scan, columns),
            Traits.move(layer.input(), column -> columns.indexOf(open.nth(column))));
    return new Layer(
            narrow, read, isPlain ? null : layer.condition(), layer.projects(), rel.getRowType())
        .write(rel, rel.getTraitSet(), requireNonNull(Operators.in(rel)));
  }
}
