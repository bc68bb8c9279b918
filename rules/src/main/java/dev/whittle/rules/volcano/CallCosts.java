package dev.whittle.rules.volcano;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.ImmutableList;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.path.FieldPath;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptCost;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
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
            ? new Prices(rel, policy)
                .of(Stream.ofNullable(calc.getProgram().getCondition()).toList())
            : all;
    double rowsIn = rel.getInputs().stream().mapToDouble(mq::getRowCount).max().orElse(0);
    return ROWS_PER_ADDITION
        * (condition * (rel instanceof Join ? Math.max(rowsIn, mq.getRowCount(rel)) : rowsIn)
            + (all - condition) * mq.getRowCount(rel));
  }

  /** Returns what the costly calls of an operator take for one row, in additions. */
  public static double perRow(RelNode rel, ReusePolicy policy) {
    List<RexNode> roots = new ArrayList<>();
    if (rel instanceof Calc calc) {
      Stream.concat(
              Stream.ofNullable(calc.getProgram().getCondition()),
              calc.getProgram().getProjectList().stream())
          .forEach(roots::add);
    } else if (rel instanceof Project project) {
      roots.addAll(project.getProjects());
    } else if (rel instanceof Filter filter) {
      roots.add(filter.getCondition());
    } else if (rel instanceof Join join) {
      roots.add(join.getCondition());
    } else if (rel instanceof SharesCalls other) {
      roots.addAll(other.expressions());
    }
    return new Prices(rel, policy).of(roots);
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

  /** Prices the expressions of one operator. Unless it shares calls, each use counts. */
  private static final class Prices {
    private final ReusePolicy policy;
    private final List<RexNode> locals;
    private final boolean shares;
    private final Map<RexNode, Double> known = new HashMap<>();

    Prices(RelNode rel, ReusePolicy policy) {
      this.policy = policy;
      this.locals = rel instanceof Calc calc ? calc.getProgram().getExprList() : List.of();
      this.shares = rel instanceof SharesCalls sharing && sharing.sharesCalls();
    }

    double of(List<? extends RexNode> nodes) {
      double sum = 0;
      for (RexNode node : nodes) {
        sum += of(node instanceof RexLocalRef ref ? locals.get(ref.getIndex()) : node);
      }
      return sum;
    }

    private double of(RexNode node) {
      if (node instanceof RexFieldAccess access) {
        return of(List.of(access.getReferenceExpr()));
      }
      if (!(node instanceof RexCall call)) {
        return 0;
      }
      Double earlier = known.get(node);
      if (earlier != null) {
        return shares ? 0 : earlier;
      }
      double own = policy.cost(call);
      double price = (own >= ReusePolicy.WORTH_SHARING ? own : 0) + of(call.getOperands());
      known.put(node, price);
      return price;
    }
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
