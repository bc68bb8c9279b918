package dev.whittle.flink.planner.nodes;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.cep.EventComparator;
import org.apache.flink.cep.nfa.compiler.NFACompiler;
import org.apache.flink.cep.operator.CepOperator;
import org.apache.flink.cep.pattern.Pattern;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.planner.codegen.sort.ComparatorCodeGenerator;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeConfig;
import org.apache.flink.table.planner.plan.nodes.exec.common.CommonExecMatch;
import org.apache.flink.table.planner.plan.nodes.exec.spec.MatchSpec;
import org.apache.flink.table.planner.plan.nodes.exec.utils.ExecNodeUtil;
import org.apache.flink.table.planner.plan.nodes.exec.utils.TransformationMetadata;
import org.apache.flink.table.planner.plan.nodes.physical.common.CommonPhysicalMatch;
import org.apache.flink.table.runtime.operators.match.RowDataEventComparator;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Builds Flink's own pattern operator, with {@link LazyCondition}s for its DEFINEs. The states of
 * the pattern and the operator's ID are those of stock, so each restores the other's savepoints.
 */
final class LazyMatchOperator {
  private final CommonExecMatch node;
  private final MatchSpec spec;
  private final HistoryReads reads;
  private final PlannerBase planner;
  private final ExecNodeConfig config;
  private final ClassLoader classLoader;
  private final RowType eventType;

  LazyMatchOperator(
      CommonExecMatch node,
      MatchSpec spec,
      HistoryReads reads,
      PlannerBase planner,
      ExecNodeConfig config) {
    this.node = node;
    this.spec = spec;
    this.reads = reads;
    this.planner = planner;
    this.config = config;
    this.classLoader = planner.getFlinkContext().getClassLoader();
    this.eventType = (RowType) node.getInputEdges().get(0).getOutputType();
  }

  /** A compiled plan can name only Flink's own nodes, so it gets the stock one. */
  static ExecNode<?> fallBack(CommonPhysicalMatch stock, HistoryReads reads) {
    LoggerFactory.getLogger(LazyMatchOperator.class)
        .warn("A compiled plan cannot be lazy. It computes {} for every event.", reads);
    return stock.translateToExecNode(/* isCompiled= */ true);
  }

  /** Takes all but the conditions from Flink's translation, which has also checked the query. */
  @SuppressWarnings("unchecked")
  Transformation<RowData> inPlaceOf(Transformation<RowData> translated) {
    var stock = (OneInputTransformation<RowData, RowData>) translated;
    var stockOperator = (CepOperator<RowData, RowData, RowData>) stock.getOperator();
    Pattern<RowData, RowData> pattern = pattern();
    OneInputTransformation<RowData, RowData> lazy =
        ExecNodeUtil.createOneInputTransformation(
            (Transformation<RowData>) stock.getInputs().get(0),
            new TransformationMetadata(stock.getUid(), stock.getName(), stock.getDescription()),
            new CepOperator<RowData, RowData, RowData>(
                stock
                    .getInputType()
                    .createSerializer(planner.getExecEnv().getConfig().getSerializerConfig()),
                node.isProcTime(eventType),
                NFACompiler.compileFactory(pattern, /* timeoutHandling= */ false),
                tieBreaker(),
                pattern.getAfterMatchSkipStrategy(),
                stockOperator.getUserFunction(),
                /* lateDataOutputTag= */ null),
            stock.getOutputType(),
            stock.getParallelism(),
            stock.isParallelismConfigured());
    lazy.setStateKeySelector(stock.getStateKeySelector());
    lazy.setStateKeyType(stock.getStateKeyType());
    lazy.setChainingStrategy(stock.getOperatorFactory().getChainingStrategy());
    if (stock.getMaxParallelism() > 0) {
      lazy.setMaxParallelism(stock.getMaxParallelism());
    }
    return lazy;
  }

  /** Has Flink build the pattern without the lazy DEFINEs, and then adds those. */
  @SuppressWarnings("unchecked")
  private Pattern<RowData, RowData> pattern() {
    Tuple2<Pattern<RowData, RowData>, List<String>> translated =
        CommonExecMatch.translatePattern(
            withoutLazyDefinitions(), config, classLoader, planner.createRelBuilder(), eventType);
    List<String> variables = translated.f1;
    for (Pattern<RowData, RowData> step = translated.f0;
        step != null;
        step = (Pattern<RowData, RowData>) step.getPrevious()) {
      String variable = step.getName();
      List<RexCall> deferred = reads.byVariable().get(variable);
      if (deferred != null) {
        List<String> soFar = variables.subList(0, variables.indexOf(variable) + 1);
        RexNode definition = Objects.requireNonNull(spec.getPatternDefinitions().get(variable));
        step.where(
            new LazyCondition(config, classLoader, planner::createRelBuilder, eventType, soFar)
                .generate(definition, deferred));
      }
    }
    return translated.f0;
  }

  private MatchSpec withoutLazyDefinitions() {
    Map<String, RexNode> definitions = new LinkedHashMap<>(spec.getPatternDefinitions());
    definitions.keySet().removeAll(reads.byVariable().keySet());
    return new MatchSpec(
        spec.getPattern(),
        definitions,
        spec.getMeasures(),
        spec.getAfter(),
        spec.getSubsets(),
        spec.isAllRows(),
        spec.getPartition(),
        spec.getOrderKeys(),
        spec.getInterval().orElse(null));
  }

  private @Nullable EventComparator<RowData> tieBreaker() {
    return spec.getOrderKeys().getFieldSize() < 2
        ? null
        : new RowDataEventComparator(
            ComparatorCodeGenerator.gen(
                config, classLoader, "RowDataComparator", eventType, spec.getOrderKeys()));
  }
}
