package dev.whittle.flink.planner.nodes;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.tools.RelBuilder;
import org.apache.flink.cep.pattern.conditions.IterativeCondition;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.UpdatableRowData;
import org.apache.flink.table.planner.codegen.CodeGenUtils;
import org.apache.flink.table.planner.codegen.CodeGeneratorContext;
import org.apache.flink.table.planner.codegen.GenerateUtils;
import org.apache.flink.table.planner.codegen.GeneratedExpression;
import org.apache.flink.table.planner.codegen.MatchCodeGenerator;
import org.apache.flink.table.planner.utils.JavaScalaConversionUtil;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import scala.Option;

/**
 * Generates one DEFINE so that it reads earlier events only where evaluation gets to them.
 *
 * <p>Flink's generator fetches events and computes aggregates at the top of a condition. So each
 * read becomes a condition of its own, a <i>fetcher</i>, which the DEFINE calls at the point of
 * use. A condition returns only a boolean, so a fetcher is given the event with spare fields, and
 * leaves its values there. All of this is generated code: a task manager needs no class of Whittle.
 */
final class LazyCondition {
  private static final String EVENT = CodeGenUtils.DEFAULT_INPUT1_TERM();
  private static final String WIDE_EVENT = UpdatableRowData.class.getName();

  private final ReadableConfig config;
  private final ClassLoader classLoader;
  private final Supplier<RelBuilder> relBuilder;
  private final RowType eventType;
  private final List<String> variables;

  /** Takes the variables of the pattern up to the one that is defined. */
  LazyCondition(
      ReadableConfig config,
      ClassLoader classLoader,
      Supplier<RelBuilder> relBuilder,
      RowType eventType,
      List<String> variables) {
    this.config = config;
    this.classLoader = classLoader;
    this.relBuilder = relBuilder;
    this.eventType = eventType;
    this.variables = variables;
  }

  IterativeCondition<RowData> generate(RexNode definition, List<RexCall> deferred) {
    Definition generator = new Definition(new CodeGeneratorContext(config, classLoader));
    deferred.stream()
        .collect(
            Collectors.groupingBy(
                LazyCondition::sharedWork, LinkedHashMap::new, Collectors.toList()))
        .values()
        .forEach(generator::defer);
    return generator.generateIterativeCondition(definition);
  }

  /** Aggregates of one computed argument go together, so that it runs once, as it does in stock. */
  private static String sharedWork(RexCall read) {
    boolean computes = read.getOperands().stream().anyMatch(RexCall.class::isInstance);
    return (read.getOperator().isAggregator() && computes ? read.getOperands() : read).toString();
  }

  private class Generator extends MatchCodeGenerator {
    final CodeGeneratorContext code;

    Generator(CodeGeneratorContext code) {
      super(
          code,
          relBuilder.get(),
          /* nullableInput= */ false,
          JavaScalaConversionUtil.toScala(variables),
          Option.apply(variables.get(variables.size() - 1)),
          CodeGenUtils.DEFAULT_COLLECTOR_TERM());
      this.code = code;
      bindInput(eventType, EVENT, Option.empty());
    }
  }

  /** Generates the condition that puts the values of some reads after the fields of the event. */
  private final class Fetcher extends Generator {
    private final RexNode reads;
    private final List<LogicalType> fields = new ArrayList<>(eventType.getChildren());

    Fetcher(List<RexCall> reads) {
      super(new CodeGeneratorContext(config, classLoader));
      this.reads = relBuilder.get().getRexBuilder().makeCall(SqlStdOperatorTable.ROW, reads);
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // the root, and not a ROW that the user wrote
    public GeneratedExpression visitCall(RexCall call) {
      if (call != reads) {
        return super.visitCall(call);
      }
      StringBuilder body = new StringBuilder();
      for (RexNode read : call.getOperands()) {
        GeneratedExpression value = generateExpression(read);
        body.append(
            """
            %s
            if (%s) {
              ((%s) %s).setField(%s, null);
            } else {
              ((%3$s) %4$s).setField(%5$s, (%s) %s);
            }
            """
                .formatted(
                    value.code(),
                    value.nullTerm(),
                    WIDE_EVENT,
                    EVENT,
                    fields.size(),
                    CodeGenUtils.primitiveTypeTermForType(value.resultType()),
                    value.resultTerm()));
        fields.add(value.resultType());
      }
      return new GeneratedExpression(
          "true", "false", body.toString(), new BooleanType(), Option.empty());
    }
  }

  /** Generates the DEFINE itself. */
  private final class Definition extends Generator {
    /** By text, because Calcite finds A.x equal to B.x. */
    private final Map<String, Supplier<GeneratedExpression>> deferred = new HashMap<>();

    Definition(CodeGeneratorContext code) {
      super(code);
    }

    void defer(List<RexCall> reads) {
      Fetcher generator = new Fetcher(reads);
      String fetcher =
          code.addReusableObject(
              generator.generateIterativeCondition(generator.reads), "fetcher", null);
      code.addReusableOpenStatement(fetcher + ".setRuntimeContext(getRuntimeContext());");
      code.addReusableOpenStatement(fetcher + ".open(openContext);");
      code.addReusableCloseStatement(fetcher + ".close();");
      String values = CodeGenUtils.newName(code, "values");
      String fetchedFor = CodeGenUtils.newName(code, "fetchedFor");
      code.addReusableMember("private %s %s;".formatted(WIDE_EVENT, values));
      code.addReusableMember("private Object %s;".formatted(fetchedFor));
      // Flink makes a context for each event and partial match, and may ask about it many times.
      String fetch =
          """
          if (%1$s != %2$s) {
            %3$s = new %4$s(%5$s, %6$s);
            %7$s.filter(%3$s, %2$s);
            %1$s = %2$s;
          }
          """
              .formatted(
                  fetchedFor,
                  contextTerm(),
                  values,
                  WIDE_EVENT,
                  EVENT,
                  generator.fields.size(),
                  fetcher);
      RowType wideType = RowType.of(generator.fields.toArray(LogicalType[]::new));
      for (int i = 0; i < reads.size(); i++) {
        int field = eventType.getFieldCount() + i;
        deferred.put(
            reads.get(i).toString(),
            () ->
                CustomCall.after(
                    fetch, GenerateUtils.generateFieldAccess(code, wideType, values, field)));
      }
    }

    @Override
    public GeneratedExpression visitCall(RexCall call) {
      Supplier<GeneratedExpression> read = deferred.get(call.toString());
      return read == null ? super.visitCall(call) : read.get();
    }
  }
}
