package dev.whittle.rules.volcano;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.ImmutableList;
import com.google.common.math.IntMath;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.path.FieldPath;
import dev.whittle.rules.walk.Plans;
import dev.whittle.rules.walk.SharesCalls;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptCost;
import org.apache.calcite.plan.volcano.RelSubset;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.AbstractRelNode;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.metadata.BuiltInMetadata;
import org.apache.calcite.rel.metadata.ChainedRelMetadataProvider;
import org.apache.calcite.rel.metadata.JaninoRelMetadataProvider;
import org.apache.calcite.rel.metadata.MetadataDef;
import org.apache.calcite.rel.metadata.MetadataHandler;
import org.apache.calcite.rel.metadata.ReflectiveRelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexLocalRef;
import org.apache.calcite.rex.RexNode;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * Adds two charges to a host's own costs: for the costly calls that an operator runs, and for the
 * width of the rows that a join or a sort holds. Calcite's costs count only rows, so they prefer
 * one operator that repeats a call to two that share it.
 */
@API(status = API.Status.INTERNAL)
public final class CallCosts implements BuiltInMetadata.NonCumulativeCost.Handler {
  /** Handing a row to another operator, which Calcite counts as 1, takes a few additions. */
  private static final double ROWS_PER_ADDITION = 0.25;

  private static final double ROWS_PER_HELD_VALUE = 0.02;
  private static final int VALUES_PER_COLLECTION = 10;

  /** Calcite compiles Java for each provider that it has not seen. */
  private static final LoadingCache<Map.Entry<RelMetadataProvider, ReusePolicy>, Provider>
      PROVIDERS =
          CacheBuilder.newBuilder()
              .maximumSize(64)
              .build(
                  CacheLoader.from(
                      key ->
                          new Provider(key.getKey(), new CallCosts(key.getKey(), key.getValue()))));

  private final BuiltInMetadata.NonCumulativeCost.Handler host;
  private final ReusePolicy policy;

  private CallCosts(RelMetadataProvider host, ReusePolicy policy) {
    this.host =
        JaninoRelMetadataProvider.of(host).revise(BuiltInMetadata.NonCumulativeCost.Handler.class);
    this.policy = policy;
  }

  /** Returns whether the planner of a cluster hears of the charges. */
  public static boolean areHeard(RelOptCluster cluster) {
    RelOptCost cost = cluster.getMetadataQuery().getNonCumulativeCost(new Probe(cluster));
    return cost != null && cost.isInfinite();
  }

  /** An operator that is free, unless the charges are heard. */
  private static final class Probe extends AbstractRelNode {
    Probe(RelOptCluster cluster) {
      super(cluster, cluster.traitSet());
    }
  }

  /** Puts the charges on top of a cluster's metadata provider, unless they are there. */
  public static void charge(RelOptCluster cluster, ReusePolicy policy) {
    if (!areCharged(cluster)) {
      cluster.setMetadataProvider(
          PROVIDERS.getUnchecked(Map.entry(requireNonNull(cluster.getMetadataProvider()), policy)));
      cluster.invalidateMetadataQuery();
    }
  }

  public static boolean areCharged(RelOptCluster cluster) {
    return requireNonNull(cluster.getMetadataProvider())
        .handlers(BuiltInMetadata.NonCumulativeCost.Handler.class)
        .stream()
        .anyMatch(CallCosts.class::isInstance);
  }

  @Override
  public @Nullable RelOptCost getNonCumulativeCost(RelNode rel, RelMetadataQuery mq) {
    if (rel instanceof Probe) {
      return rel.getCluster().getPlanner().getCostFactory().makeInfiniteCost();
    }
    RelOptCost own = host.getNonCumulativeCost(rel, mq);
    double charge = own == null || own.isInfinite() ? 0 : forCalls(rel, mq) + forWidth(rel, mq);
    return own == null || charge == 0
        ? own
        : own.plus(rel.getCluster().getPlanner().getCostFactory().makeCost(charge, charge, 0));
  }

  private double forCalls(RelNode rel, RelMetadataQuery mq) {
    double all = perRow(rel, policy);
    if (all == 0) {
      return 0;
    }
    // A Calc runs its columns only on the rows that pass, and a join its condition on each pair.
    double condition =
        rel instanceof Calc calc
            ? price(
                runs(rel, Stream.ofNullable(calc.getProgram().getCondition()).toList(), policy),
                policy)
            : all;
    double rowsIn = rel.getInputs().stream().mapToDouble(mq::getRowCount).max().orElse(0);
    return ROWS_PER_ADDITION
        * (condition * (rel instanceof Join ? Math.max(rowsIn, mq.getRowCount(rel)) : rowsIn)
            + (all - condition) * mq.getRowCount(rel));
  }

  /** Returns what the costly calls of an operator take for one row, in additions. */
  public static double perRow(RelNode rel, ReusePolicy policy) {
    return price(costlyCalls(rel, policy), policy);
  }

  /** Returns the costly calls of an operator, each with how often it may run for one row. */
  public static Map<RexCall, Integer> costlyCalls(RelNode rel, ReusePolicy policy) {
    return runs(rel, Plans.expressions(rel), policy);
  }

  private static double price(Map<RexCall, Integer> runs, ReusePolicy policy) {
    return runs.entrySet().stream()
        .mapToDouble(call -> policy.cost(call.getKey()) * call.getValue())
        .sum();
  }

  /** Unless an operator shares calls, each use counts. */
  private static Map<RexCall, Integer> runs(
      RelNode rel, List<? extends RexNode> roots, ReusePolicy policy) {
    List<RexNode> locals = rel instanceof Calc calc ? calc.getProgram().getExprList() : List.of();
    int[] uses = new int[locals.size()];
    Map<RexCall, Integer> runs = new LinkedHashMap<>();
    roots.forEach(root -> count(root, 1, uses, runs));
    // An expression of a program reads only earlier ones.
    for (int i = locals.size() - 1; i >= 0; i--) {
      if (uses[i] > 0) {
        count(locals.get(i), uses[i], uses, runs);
      }
    }
    runs.keySet().removeIf(call -> !policy.isCostly(call));
    if (runs.values().stream().anyMatch(times -> times > 1) && sharesCalls(rel)) {
      runs.replaceAll((call, times) -> 1);
    }
    return runs;
  }

  private static void count(RexNode node, int times, int[] uses, Map<RexCall, Integer> runs) {
    if (node instanceof RexLocalRef ref && ref.getIndex() < uses.length) {
      uses[ref.getIndex()] = IntMath.saturatedAdd(uses[ref.getIndex()], times);
    } else if (node instanceof RexFieldAccess access) {
      count(access.getReferenceExpr(), times, uses, runs);
    } else if (node instanceof RexCall call) {
      runs.merge(call, times, IntMath::saturatedAdd);
      call.getOperands().forEach(operand -> count(operand, times, uses, runs));
    }
  }

  /** What a host makes of a marked Calc shares too, whatever its class. */
  private static boolean sharesCalls(RelNode rel) {
    if (rel instanceof SharesCalls sharing) {
      return sharing.sharesCalls();
    }
    if (!(rel instanceof Calc calc)
        || rel.getConvention() == Convention.NONE
        || !(rel.getCluster().getPlanner() instanceof VolcanoPlanner volcano)) {
      return false;
    }
    return Optional.ofNullable(volcano.getSubset(rel))
        .map(RelSubset::getOriginal)
        .map(volcano::getSubset)
        .stream()
        .flatMap(logical -> logical.getRelList().stream())
        .anyMatch(
            other ->
                other instanceof SharesCalls
                    && other instanceof Calc marked
                    && marked.getProgram().equals(calc.getProgram()));
  }

  private static double forWidth(RelNode rel, RelMetadataQuery mq) {
    return rel instanceof Join
            || (rel instanceof Sort sort && !sort.getCollation().getKeys().isEmpty())
        ? ROWS_PER_HELD_VALUE
            * rel.getInputs().stream()
                .mapToDouble(input -> mq.getRowCount(input) * values(input.getRowType()))
                .sum()
        : 0;
  }

  private static int values(RelDataType type) {
    if (type.isStruct()) {
      return type.getFieldList().stream().mapToInt(field -> values(field.getType())).sum();
    }
    return FieldPath.isNested(type) ? VALUES_PER_COLLECTION : 1;
  }

  /** Hides the host's handlers of cost, or one for a narrower class of operator would win. */
  private static final class Provider extends ChainedRelMetadataProvider {
    private final CallCosts costs;

    Provider(RelMetadataProvider host, CallCosts costs) {
      super(
          ImmutableList.of(
              ReflectiveRelMetadataProvider.reflectiveSource(
                  costs, BuiltInMetadata.NonCumulativeCost.Handler.class),
              host));
      this.costs = costs;
    }

    @Override
    public List<MetadataHandler<?>> handlers(Class<? extends MetadataHandler<?>> kind) {
      return kind == BuiltInMetadata.NonCumulativeCost.Handler.class
          ? List.of(costs)
          : super.handlers(kind);
    }
  }

  @Override
  public MetadataDef<BuiltInMetadata.NonCumulativeCost> getDef() {
    return BuiltInMetadata.NonCumulativeCost.DEF;
  }
}
