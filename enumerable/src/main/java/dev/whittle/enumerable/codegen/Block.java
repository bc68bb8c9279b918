package dev.whittle.enumerable.codegen;

import dev.whittle.rex.Expr;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.calcite.linq4j.tree.BlockBuilder;
import org.apache.calcite.linq4j.tree.BlockStatement;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.GotoStatement;
import org.apache.calcite.linq4j.tree.MemberDeclaration;
import org.apache.calcite.linq4j.tree.NewExpression;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.linq4j.tree.Shuttle;
import org.apache.calcite.linq4j.tree.Statement;
import org.apache.calcite.runtime.RandomFunction;
import org.jspecify.annotations.Nullable;

/** Statements of a generated method, kept in the order in which they are added. */
public final class Block {
  /** It is passed off as a name, which Calcite does not move to a static field. */
  private static final Expression NEW_GENERATOR =
      Expressions.parameter(RandomFunction.class, "new " + RandomFunction.class.getName() + "()");

  private final GeneratedClass owner;
  private final List<Statement> statements = new ArrayList<>();

  /** The number of expression nodes in the whole method; nested blocks share the counter. */
  private final int[] size;

  /** The columns and kept values that are already in locals of this block, or of one around it. */
  private final Map<Expr, Value> columns;

  Block(GeneratedClass owner) {
    this(owner, new int[1], Map.of());
  }

  private Block(GeneratedClass owner, int[] size, Map<Expr, Value> columns) {
    this.columns = new HashMap<>(columns);
    this.owner = owner;
    this.size = size;
  }

  /** Returns how many expression nodes the method holds. */
  int size() {
    return size[0];
  }

  /** Counts code that is as large as {@code nodes} expression nodes. */
  public void grow(int nodes) {
    size[0] += nodes;
  }

  /** Reads a column or a kept value, unless a local in scope already holds it. */
  Value once(Expr expr, Supplier<Value> reader) {
    Value value = columns.get(expr);
    if (value == null) {
      value = reader.get();
      columns.put(expr, value);
    }
    return value;
  }

  public void add(Statement statement) {
    statements.add(statement);
  }

  public void run(Expression expression) {
    add(Expressions.statement(expression));
  }

  public void assign(Expression target, Expression value) {
    run(Expressions.assign(target, value));
  }

  public void returns(Expression value) {
    add(Expressions.return_(null, value));
  }

  public void increment(Expression counter) {
    assign(counter, Expressions.add(counter, Expressions.constant(1)));
  }

  public void loop(Expression condition, Consumer<Block> body) {
    add(Expressions.while_(condition, nested(body)));
  }

  public void repeat(int times, Consumer<Block> body) {
    ParameterExpression turn = Expressions.parameter(int.class, owner.name("turn"));
    add(
        Expressions.for_(
            Expressions.declare(0, turn, Expressions.constant(0)),
            Expressions.lessThan(turn, Expressions.constant(times)),
            Expressions.preIncrementAssign(turn),
            nested(body)));
  }

  /** Adds code whose failure is thrown only if {@code matters} then gives true. */
  public void attempt(Consumer<Block> body, Function<Block, Expression> matters) {
    ParameterExpression failure = owner.parameter("failure", RuntimeException.class);
    add(
        Expressions.tryCatch(
            nested(body),
            Expressions.catch_(
                failure,
                nested(
                    failed ->
                        failed.when(
                            matters.apply(failed),
                            sure -> sure.add(Expressions.throw_(failure)))))));
  }

  /** Declares a final local. */
  public ParameterExpression let(String name, Expression value) {
    ParameterExpression local = Expressions.parameter(value.type, owner.name(name));
    add(Expressions.declare(Modifier.FINAL, local, value));
    return local;
  }

  /** Declares a local that may be assigned again. */
  public ParameterExpression variable(String name, Type type, Expression initial) {
    ParameterExpression local = Expressions.parameter(type, owner.name(name));
    add(Expressions.declare(0, local, initial));
    return local;
  }

  /** Declares a local that starts as zero, false or null. */
  public ParameterExpression variable(String name, Type type) {
    return variable(name, type, Value.zero(type));
  }

  public BlockStatement nested(Consumer<Block> body) {
    Block inner = new Block(owner, size, columns);
    body.accept(inner);
    return inner.build();
  }

  public void when(Expression test, Consumer<Block> then) {
    if (test.equals(Value.TRUE)) {
      then.accept(this);
    } else {
      add(Expressions.ifThen(test, nested(then)));
    }
  }

  public void when(Expression test, Consumer<Block> then, Consumer<Block> otherwise) {
    add(Expressions.ifThenElse(test, nested(then), nested(otherwise)));
  }

  /**
   * Adds what one of Calcite's generators writes, and returns the expression that it gives.
   *
   * @param optimize whether to inline temporaries. Calcite then also moves any operation on
   *     literals to a static field, where it runs whether or not a row needs it.
   */
  Expression splice(boolean optimize, Function<BlockBuilder, Expression> generator) {
    BlockBuilder builder = builder(optimize);
    builder.add(Expressions.return_(null, generator.apply(builder)));
    List<Statement> written = builder.toBlock().statements;
    statements.addAll(written.subList(0, written.size() - 1));
    return Objects.requireNonNull(((GotoStatement) written.get(written.size() - 1)).expression);
  }

  /**
   * Returns a call that Calcite has written, with a generator of random numbers of its own. Calcite
   * would make one static field for all calls of a class.
   */
  Expression withOwnGenerator(Supplier<Expression> call) {
    int start = statements.size();
    Expression java = call.get();
    Expression generator = owner.field("random", RandomFunction.class);
    Shuttle own =
        new Shuttle() {
          @Override
          public Expression visit(
              NewExpression made,
              List<Expression> arguments,
              @Nullable List<MemberDeclaration> members) {
            return made.type.equals(RandomFunction.class)
                ? generator
                : super.visit(made, arguments, members);
          }
        };
    statements.subList(start, statements.size()).replaceAll(statement -> statement.accept(own));
    statements.add(
        start,
        Expressions.ifThen(
            Expressions.equal(generator, Value.NULL),
            Expressions.statement(Expressions.assign(generator, NEW_GENERATOR))));
    return java.accept(own);
  }

  /** Adds the statements that one of Calcite's generators writes. */
  void splice(Consumer<BlockBuilder> generator) {
    BlockBuilder builder = builder(true);
    generator.accept(builder);
    statements.addAll(builder.toBlock().statements);
  }

  private BlockBuilder builder(boolean optimize) {
    return new BlockBuilder(optimize) {
      @Override
      public String newName(String suggestion) {
        return owner.name(suggestion);
      }
    };
  }

  BlockStatement build() {
    return Expressions.block(statements);
  }
}
