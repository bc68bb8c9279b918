package dev.whittle.enumerable.operator;

import static java.util.Objects.requireNonNull;

import dev.whittle.enumerable.codegen.Block;
import dev.whittle.enumerable.codegen.Cell;
import dev.whittle.enumerable.codegen.ExprCompiler;
import dev.whittle.enumerable.codegen.GeneratedClass;
import dev.whittle.enumerable.codegen.RowReader;
import dev.whittle.enumerable.codegen.Translator;
import dev.whittle.enumerable.codegen.Value;
import dev.whittle.enumerable.runtime.Loop;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprBuilder;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.Mutation;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.Stability;
import dev.whittle.rex.Verdict;
import dev.whittle.rules.reuse.Layer;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.adapter.enumerable.JavaRowFormat;
import org.apache.calcite.linq4j.tree.ClassDeclarationFinder;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.jspecify.annotations.Nullable;

/**
 * Scans, Calcs, joins, UNNESTs and an Expand that run in one loop of one generated class, with no
 * rows between them.
 */
final class LoopGenerator implements RowReader {
  /**
   * An Aggregate has code of its own for each lane, which takes longer to compile than it saves.
   */
  private static final int MAX_LANES = 64;

  private static final Expression SELF = Expressions.parameter(Loop.class, "this");
  private static final int ROWS_BETWEEN_POLLS = 64;

  final GeneratedClass owner = new GeneratedClass();

  /** The class that outlasts a run of the loop, or {@link #owner} if the loop runs once. */
  final GeneratedClass outer;

  final KeptValues kept = new KeptValues(owner);
  final ExprGraph graph = new ExprGraph();
  final ExprBuilder builder;
  final Translator translator;
  final EnumerableRelImplementor implementor;
  final EnumerableRel.Prefer prefer;

  private final Map<Expr, Function<Block, Value>> readers = new HashMap<>();
  private final Map<Expr, Supplier<Expression>> unconverted = new HashMap<>();
  private final Map<Expr, Parts> parts = new HashMap<>();
  private @Nullable ExprCompiler compiler;

  /** The format of the one input, if that is an enumerable. */
  JavaRowFormat format = JavaRowFormat.ARRAY;

  /** One output row for each row that passes the gate. */
  record Lane(@Nullable Expr gate, List<Expr> columns) {}

  /** What a loop gives to the operator at its top. */
  record Output(Rows rows, List<Lane> lanes) {
    Output(Rows rows) {
      this(rows, List.of(new Lane(null, rows.columns())));
    }
  }

  LoopGenerator(
      EnumerableRelImplementor implementor,
      EnumerableRel.Prefer prefer,
      @Nullable GeneratedClass outer) {
    this.outer = outer == null ? owner : outer;
    this.implementor = implementor;
    this.prefer = prefer;
    this.translator = new Translator(implementor);
    this.builder = new ExprBuilder(graph, implementor.getRexBuilder());
  }

  /** Returns the rows of the operator whose loop this is. */
  Output own(RelNode rel) {
    return rel instanceof CompiledExpand expand
        ? expand(expand)
        : new Output(rel instanceof CompiledCalc calc ? calc(calc) : rows(rel));
  }

  /** Returns the input of an Aggregate, which may take the branches of an Expand as lanes. */
  Output below(RelNode rel, boolean manyLanes) {
    if (rel instanceof CompiledAggregate distinct && DistinctCursor.canRun(distinct)) {
      return new Output(DistinctCursor.rows(distinct, this));
    }
    return rel instanceof CompiledExpand expand
            && manyLanes
            && expand.branches().size() <= MAX_LANES
        ? expand(expand)
        : new Output(rows(rel));
  }

  /** Returns the rows of an operator, which joins the loop if it can. */
  Rows rows(RelNode rel) {
    // In the loop, a column runs only when it is read. A non-deterministic one must run for every
    // row.
    if (rel instanceof CompiledCalc calc && !mustRunAlone(calc)) {
      return calc(calc);
    }
    if (rel instanceof CompiledTableScan scan) {
      return BatchCursor.rows(scan, null, this);
    }
    if (rel instanceof CompiledJoin join) {
      return JoinCursor.rows(join, this);
    }
    if (rel instanceof CompiledUnnest unnest) {
      return UnnestCursor.rows(unnest, this);
    }
    return InputCursor.rows(rel, this);
  }

  private static boolean mustRunAlone(CompiledCalc calc) {
    Layer layer = Layer.read(new ExprGraph(), calc);
    return layer.namesUnstableValue(calc.policy())
        || layer.conjuncts().stream().anyMatch(term -> term.stability() == Stability.PER_ROW);
  }

  /** As {@link #rows}, for an operator that gives each of its rows to several. */
  Rows outerRows(RelNode rel, ReusePolicy policy) {
    // Equal objects that two operators make must stay two.
    boolean makesObjects =
        rel instanceof CompiledCalc calc
            && Expr.postOrder(Layer.read(new ExprGraph(), calc).roots()).stream()
                .anyMatch(
                    node -> node.template() instanceof RexCall && Mutation.isMutable(node.type()));
    Rows rows = makesObjects ? InputCursor.rows(rel, this) : rows(rel);
    rows.columns().stream()
        .filter(column -> column.isComputed() && policy.isCostly(column, leaf -> false))
        .forEach(column -> kept.keep(column, rows.level()));
    return rows;
  }

  private Rows calc(CompiledCalc calc) {
    RelNode input = calc.getInput();
    // A Calc that stands on another could not be merged with it.
    Rows below =
        input instanceof CompiledCalc
            ? InputCursor.rows(input, this)
            : input instanceof CompiledTableScan scan
                ? BatchCursor.rows(scan, calc, this)
                : rows(input);
    Layer layer = Layer.read(graph, calc, below.columns());
    kept.share(layer.roots(), layer.verdict(calc.policy()), below.level());
    kept.keepAcrossRows(layer.roots(), calc.policy());
    return new Rows(
        below.cursor(), below.level(), and(below.condition(), layer.condition()), layer.projects());
  }

  /** Reads the parts of a struct where an input has them, so that the struct is never made. */
  @Override
  public Expr resolve(Expr node) {
    boolean isNullTest = node.kind() == SqlKind.IS_NULL || node.kind() == SqlKind.IS_NOT_NULL;
    Parts struct =
        !parts.isEmpty()
                && node.operands().size() == 1
                && (isNullTest || node.template() instanceof RexFieldAccess)
            ? parts.get(resolve(node.operands().get(0)))
            : null;
    if (struct == null) {
      return node;
    }
    if (node.template() instanceof RexFieldAccess access) {
      return struct.fields.get(access.getField().getIndex());
    }
    return node.kind() == SqlKind.IS_NULL
        ? struct.isNull
        : builder.test(SqlStdOperatorTable.NOT, struct.isNull);
  }

  private record Parts(List<Expr> fields, Expr isNull) {}

  void holdsParts(Expr struct, List<Expr> fields, Expr isNull) {
    parts.put(struct, new Parts(fields, isNull));
  }

  @Nullable Expr and(@Nullable Expr first, @Nullable Expr second) {
    return first == null ? second : second == null ? first : builder.and(List.of(first, second));
  }

  private Output expand(CompiledExpand expand) {
    Rows below = rows(expand.getInput());
    List<List<Expr>> branches = expand.read(graph, below.columns());
    below.columns().stream()
        .filter(Expr::isComputed)
        .forEach(column -> kept.keep(column, below.level()));
    ReusePolicy policy = expand.sharing();
    Verdict verdict = expand.verdict(branches, policy == null ? ReusePolicy.DEFAULT : policy);
    kept.shareUnstable(verdict, below.level());
    if (policy != null) {
      verdict.shared().forEach(call -> kept.keep(call, below.level()));
    }
    List<Lane> lanes = new ArrayList<>();
    for (List<Expr> branch : branches) {
      List<Expr> gates =
          expand.branches().get(lanes.size()).gates().asList().stream().map(branch::get).toList();
      gates.stream().filter(Expr::isComputed).forEach(gate -> kept.keep(gate, below.level()));
      List<Expr> withId = new ArrayList<>(branch);
      withId.add(
          builder.constant(
              implementor.getRexBuilder().makeExactLiteral(BigDecimal.valueOf(lanes.size()))));
      lanes.add(new Lane(gates.isEmpty() ? null : builder.or(gates), withId));
    }
    return new Output(below, lanes);
  }

  Expr leaf(RelDataType type, Level level, Function<Block, Value> reader) {
    Expr leaf = graph.column(type);
    kept.addLeaf(leaf, level);
    readers.put(leaf, reader);
    return leaf;
  }

  /** Returns a leaf that is NULL on a padded row, and otherwise {@code column}. */
  Expr orNull(Expr column, Expression isPresent, Level level) {
    RelDataType type = translator.types().enforceTypeWithNullability(column.type(), true);
    return leaf(
        type,
        level,
        block -> {
          ParameterExpression value = block.variable("padded", objectType(type));
          block.when(
              isPresent,
              present -> present.assign(value, compiler().value(column, present).as(value.type)));
          return Value.of(block.let("value", value));
        });
  }

  /** A struct may be an array, a list or a user's object. */
  Type objectType(RelDataType type) {
    return type.isStruct() ? Object.class : Primitive.box(translator.notNullJavaType(type));
  }

  /** Notes that an input holds a leaf as the very object that an output row would. */
  void holdsObject(Expr leaf, Supplier<Expression> object) {
    unconverted.put(leaf, object);
  }

  @Nullable Expression unconverted(Expr column) {
    Supplier<Expression> object = unconverted.get(column);
    return object == null ? null : object.get();
  }

  /** Returns the compiler. Call it once all operators have joined the loop. */
  ExprCompiler compiler() {
    if (compiler == null) {
      compiler = new ExprCompiler(owner, translator, graph, this, kept.sharing);
    }
    return compiler;
  }

  /** Adds the code that tests a condition or a gate, which may be absent. */
  Expression test(@Nullable Expr condition, Block block) {
    return condition == null
        ? Value.TRUE
        : compiler().inScope(() -> compiler().test(condition, block));
  }

  /** Returns a call that moves to the next row that passes, and says whether there is one. */
  Expression next(Rows rows) {
    Expression passes = owner.function("passes", List.of(), block -> test(rows.condition(), block));
    Block body = owner.body();
    whileRows(
        rows.level(),
        rows.cursor().advance(),
        body,
        row -> row.when(passes, passed -> passed.returns(Value.TRUE)));
    body.returns(Value.FALSE);
    return owner.method("nextPassing", boolean.class, List.of(), body);
  }

  /**
   * Adds a loop that asks now and then whether the statement has been cancelled. It asks between
   * runs of rows, as HotSpot keeps fields in registers only in a counted loop that does not.
   */
  void whileRows(Level level, Expression hasRow, Block block, Consumer<Block> body) {
    Expression due = owner.field("pollAt", long.class);
    Expression goesOn = block.variable("goesOn", boolean.class, Value.TRUE);
    block.loop(
        goesOn,
        run -> {
          run.when(
              Expressions.greaterThanOrEqual(level.counter(), due),
              now -> {
                now.assign(
                    due,
                    Expressions.add(level.counter(), Expressions.constant(ROWS_BETWEEN_POLLS)));
                now.run(call("poll"));
              });
          run.repeat(
              ROWS_BETWEEN_POLLS,
              row -> {
                row.when(
                    Expressions.not(hasRow),
                    end -> {
                      end.assign(goesOn, Value.FALSE);
                      end.add(Expressions.break_(null));
                    });
                body.accept(row);
              });
        });
  }

  /** Returns a call of a method of {@link Loop}. */
  static Expression call(String method, Expression... arguments) {
    return Expressions.call(SELF, method, arguments);
  }

  /** Returns the expression that makes the loop. */
  Expression instantiate(Class<? extends Loop> base, Rows rows, int lanes) {
    owner.override("open", void.class, List.of(), body -> body.run(rows.cursor().open()));
    // Calcite's functions keep their parsed patterns in objects that it expects to be made once.
    return owner
        .instantiate(base, DataContext.ROOT, Expressions.constant(lanes))
        .accept(ClassDeclarationFinder.create());
  }

  @Override
  public List<ParameterExpression> parameters() {
    return List.of();
  }

  @Override
  public Value read(Expr column, Block block) {
    return requireNonNull(readers.get(column)).apply(block);
  }

  @Override
  public Cell cell(Expr expr) {
    return kept.cell(expr);
  }
}
