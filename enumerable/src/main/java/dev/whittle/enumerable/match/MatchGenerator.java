package dev.whittle.enumerable.match;

import dev.whittle.enumerable.codegen.Block;
import dev.whittle.enumerable.codegen.Cell;
import dev.whittle.enumerable.codegen.ExprCompiler;
import dev.whittle.enumerable.codegen.GeneratedClass;
import dev.whittle.enumerable.codegen.HeldColumns;
import dev.whittle.enumerable.codegen.OutputRow;
import dev.whittle.enumerable.codegen.Sharing;
import dev.whittle.enumerable.codegen.Translator;
import dev.whittle.enumerable.codegen.Value;
import dev.whittle.enumerable.match.runtime.MatchEnumerator;
import dev.whittle.enumerable.match.runtime.MatchSpec;
import dev.whittle.enumerable.match.runtime.Partitions;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.path.FieldPath;
import dev.whittle.rules.match.Read;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.adapter.enumerable.JavaRowFormat;
import org.apache.calcite.adapter.enumerable.PhysType;
import org.apache.calcite.adapter.enumerable.PhysTypeImpl;
import org.apache.calcite.linq4j.AbstractEnumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.linq4j.tree.BlockBuilder;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Writes the {@link MatchEnumerator} that runs a Match. */
final class MatchGenerator {
  /** What the parts of the generated class share. */
  record Context(
      GeneratedClass owner,
      Translator translator,
      PhysType input,
      MatchExpressions expressions,
      SpecBuilder spec,
      ReusePolicy policy,
      HeldColumns held,
      Map<Expr, Function<Expression, Cell>> cells,
      Map<Integer, HeldColumns.Column> numbers) {
    ExprCompiler compiler(MatchReader reader, Sharing shared) {
      return new ExprCompiler(owner, translator, expressions.graph(), reader, shared);
    }
  }

  private final CompiledMatch match;
  private final Context context;
  private final GeneratedClass owner = new GeneratedClass();
  private final Map<String, Expr> definitions = new HashMap<>();
  private final List<Expr> measures;
  private final TallyGenerator tallies;

  private MatchGenerator(CompiledMatch match, Translator translator, PhysType input) {
    MatchExpressions expressions = new MatchExpressions(match);
    match
        .getPatternDefinitions()
        .forEach((name, node) -> definitions.put(name, expressions.add(node)));
    this.match = match;
    this.measures = match.getMeasures().values().stream().map(expressions::add).toList();
    this.context =
        new Context(
            owner,
            translator,
            input,
            expressions,
            new SpecBuilder(match),
            match.policy(),
            new HeldColumns(owner, translator),
            new HashMap<>(),
            new TreeMap<>());
    this.tallies = new TallyGenerator(context);
  }

  static EnumerableRel.Result implement(CompiledMatch match, EnumerableRelImplementor implementor) {
    EnumerableRel.Result source =
        implementor.visitChild(
            match, 0, (EnumerableRel) match.getInput(), EnumerableRel.Prefer.ARRAY);
    PhysType output =
        PhysTypeImpl.of(implementor.getTypeFactory(), match.getRowType(), JavaRowFormat.ARRAY);
    BlockBuilder builder = new BlockBuilder();
    List<RelDataType> types = RelOptUtil.getFieldTypeList(match.getInput().getRowType());
    Expression partitions =
        Expressions.new_(
            Partitions.class,
            builder.append("input", source.block, false),
            source.physType.generateAccessor(match.getPartitionKeys().asList()),
            Expressions.constant(
                match.getPartitionKeys().asList().stream()
                    .anyMatch(
                        key ->
                            FieldPath.isNested(types.get(key))
                                || SqlTypeUtil.isApproximateNumeric(types.get(key)))),
            source.physType.generateComparator(match.getOrderKeys()));

    MatchGenerator generator =
        new MatchGenerator(match, new Translator(implementor), source.physType);
    Expression spec = implementor.stash(generator.generate(output), MatchSpec.class);
    Expression enumerator =
        generator.owner.instantiate(MatchEnumerator.class, spec, partitions, DataContext.ROOT);
    GeneratedClass enumerable = new GeneratedClass();
    enumerable.override(
        "enumerator", Enumerator.class, List.of(), body -> body.returns(enumerator));
    builder.add(enumerable.instantiate(AbstractEnumerable.class));
    return implementor.result(output, builder.toBlock());
  }

  private MatchSpec generate(PhysType output) {
    chooseNumbers();
    holds();
    project(new OutputRow(owner, output));
    time();
    tallies.generate();
    open();
    return context.spec.build(tallies.specs(), match.limits());
  }

  /**
   * The numbers that the DEFINEs test are copied into arrays. In one plain loop the processor
   * fetches many rows at once, which it cannot between the matcher's branches.
   */
  private void chooseNumbers() {
    for (Expr leaf : context.expressions.leaves(List.copyOf(definitions.values()))) {
      if (context.expressions.read(leaf) instanceof Read.Column column
          && SqlTypeUtil.isIntType(leaf.type())) {
        context.numbers.computeIfAbsent(
            column.index(),
            index ->
                context.held.column(
                    context.input.getRowType().getFieldList().get(index).getType()));
      }
    }
  }

  private void open() {
    MatchReader reader = new MatchReader(context, null, true);
    ParameterExpression rows = owner.parameter("rows", int.class);
    owner.override(
        "open",
        void.class,
        List.of(rows),
        body -> {
          context.held.allocate(
              body.let("places", Expressions.add(rows, Expressions.constant(1))), body);
          ParameterExpression row = body.variable("row", int.class);
          body.loop(
              Expressions.lessThan(row, rows),
              each -> {
                owner.sequence(
                    each,
                    List.of(row),
                    context.numbers.entrySet().stream()
                        .<Consumer<Block>>map(
                            number ->
                                part ->
                                    number
                                        .getValue()
                                        .store(row, reader.field(row, number.getKey(), part), part))
                        .toList());
                each.increment(row);
              });
        });
  }

  private void holds() {
    MatchReader reader = new MatchReader(context, tallies, true);
    Sharing shared = new Sharing();
    definitions
        .values()
        .forEach(
            condition -> context.expressions.share(List.of(condition), context.policy, shared));
    ExprCompiler compiler = context.compiler(reader, shared);
    List<Expression> tests = new ArrayList<>();
    for (String variable : context.spec.variables()) {
      Expr condition = definitions.get(variable);
      tests.add(
          condition == null
              ? Value.TRUE
              : owner.function(
                  "holds", reader.parameters(), block -> test(condition, compiler, block)));
    }
    ParameterExpression variable = owner.parameter("variable", int.class);
    List<ParameterExpression> params = List.of(variable, reader.current());
    owner.override(
        "holds",
        boolean.class,
        params,
        body -> {
          compiler.nextRow(body);
          body.returns(owner.dispatch(variable, params, tests));
        });
  }

  private Expression test(Expr condition, ExprCompiler compiler, Block block) {
    if (!match.isLazy()) {
      context.expressions.leaves(List.of(condition)).stream()
          .filter(leaf -> context.expressions.read(leaf) instanceof Read.Aggregation)
          .forEach(aggregate -> compiler.value(aggregate, block));
    }
    return compiler.test(condition, block);
  }

  private void project(OutputRow output) {
    MatchReader reader = new MatchReader(context, tallies, false);
    ExprCompiler compiler =
        context.compiler(
            reader, context.expressions.share(measures, context.policy, new Sharing()));
    Map<Integer, Function<Block, Expression>> fields = new LinkedHashMap<>();
    for (int column : match.clauses().passed()) {
      fields.put(
          fields.size(), block -> reader.unconverted(MatchReader.call("shown"), column, block));
    }
    for (Expr measure : measures) {
      int index = fields.size();
      fields.put(index, block -> output.field(index, compiler.value(measure, block)));
    }
    Expression row = output.row(reader.parameters(), output.newArray(), fields);
    owner.override(
        "project",
        Object.class,
        reader.parameters(),
        body -> {
          compiler.nextRow(body);
          body.returns(row);
        });
  }

  private void time() {
    MatchReader reader = new MatchReader(context, null, true);
    owner.override(
        "time",
        Long.class,
        reader.parameters(),
        body ->
            body.returns(
                match.getInterval() == null
                    ? Value.NULL
                    : reader
                        .column(reader.current(), match.getOrderKeys().getKeys().get(0), body)
                        .as(Long.class)));
  }
}
