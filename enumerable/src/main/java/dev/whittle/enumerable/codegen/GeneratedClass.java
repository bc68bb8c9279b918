package dev.whittle.enumerable.codegen;

import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.MemberDeclaration;
import org.apache.calcite.linq4j.tree.ParameterExpression;

/**
 * The members of an anonymous class. Its methods stay small, because HotSpot does not compile one
 * of more than 8,000 bytes.
 */
public final class GeneratedClass {
  /** A method is full at this many expression nodes. One takes about 25 bytes, seldom 60. */
  static final int METHOD_SIZE = 80;

  private static final int DISPATCH_FAN_OUT = 8;

  private final List<MemberDeclaration> members = new ArrayList<>();
  private final Queue<Runnable> unwritten = new ArrayDeque<>();
  private int names;

  /** Returns a new identifier. Only letters of the hint are kept: it may come from the query. */
  String name(String hint) {
    return hint.replaceAll("[^A-Za-z_]", "") + "_" + names++;
  }

  public ParameterExpression parameter(String name, Type type) {
    return Expressions.parameter(Modifier.FINAL, type, name(name));
  }

  public ParameterExpression field(String name, Type type) {
    ParameterExpression field = Expressions.parameter(type, name(name));
    members.add(Expressions.fieldDecl(0, field, null));
    return field;
  }

  /** Starts the body of a method, to be passed to {@link #method}. */
  public Block body() {
    return new Block(this);
  }

  /** Declares a method, and returns a call that passes it variables named as its parameters. */
  public Expression method(String hint, Type type, List<ParameterExpression> params, Block body) {
    String name = name(hint);
    members.add(Expressions.methodDecl(Modifier.FINAL, type, name, params, body.build()));
    return call(name, type, params);
  }

  /**
   * Returns a call of a method whose body is written last, in the order of such calls, when it is
   * known what the others read.
   */
  public Expression later(
      String hint, Type type, List<ParameterExpression> params, Consumer<Block> body) {
    String name = name(hint);
    unwritten.add(() -> override(name, type, params, body));
    return call(name, type, params);
  }

  private static Expression call(String name, Type type, List<ParameterExpression> params) {
    // linq4j can call only a method that is already loaded, so the call is passed off as a name.
    String arguments = params.stream().map(param -> param.name).collect(Collectors.joining(", "));
    return Expressions.parameter(type, name + "(" + arguments + ")");
  }

  /** Declares a method that returns the expression that {@code body} gives, and returns a call. */
  public Expression function(
      String hint, List<ParameterExpression> params, Function<Block, Expression> body) {
    Block block = body();
    Expression result = body.apply(block);
    block.returns(result);
    return method(hint, result.type, params, block);
  }

  /** Implements a method of the superclass. */
  public void override(
      String name, Type type, List<ParameterExpression> params, Consumer<Block> body) {
    Block block = body();
    body.accept(block);
    members.add(Expressions.methodDecl(Modifier.PUBLIC, type, name, params, block.build()));
  }

  /**
   * Runs {@code steps} in order. Those that do not fit in {@code block} go into further methods,
   * and may use no local but {@code params}.
   */
  public void sequence(Block block, List<ParameterExpression> params, List<Consumer<Block>> steps) {
    int next = fill(block, steps, 0);
    List<Consumer<Block>> calls = new ArrayList<>();
    while (next < steps.size()) {
      Block part = body();
      next = fill(part, steps, next);
      Expression call = method("part", void.class, params, part);
      calls.add(caller -> caller.run(call));
    }
    if (calls.size() <= METHOD_SIZE) {
      calls.forEach(call -> call.accept(block));
    } else {
      sequence(block, params, calls);
    }
  }

  private static int fill(Block block, List<Consumer<Block>> steps, int start) {
    int next = start;
    // The margin lets the last step in whole, rather than as calls of one-line methods.
    while (next < steps.size() && block.size() < METHOD_SIZE * 3 / 4) {
      block.grow(1);
      steps.get(next++).accept(block);
    }
    return next;
  }

  /** Returns the expression that evaluates only the case that {@code index}, a parameter, picks. */
  public Expression dispatch(
      ParameterExpression index, List<ParameterExpression> params, List<Expression> cases) {
    return dispatch(index, params, cases, 0, cases.size());
  }

  private Expression dispatch(
      ParameterExpression index,
      List<ParameterExpression> params,
      List<Expression> cases,
      int from,
      int to) {
    if (to - from == 1) {
      return cases.get(from);
    }
    int middle = (from + to) / 2;
    Expression choice =
        Expressions.condition(
            Expressions.lessThan(index, Expressions.constant(middle)),
            dispatch(index, params, cases, from, middle),
            dispatch(index, params, cases, middle, to));
    return to - from > DISPATCH_FAN_OUT ? function("pick", params, block -> choice) : choice;
  }

  /** Returns the expression that makes an instance. */
  public Expression instantiate(Class<?> superclass, Expression... arguments) {
    while (!unwritten.isEmpty()) {
      unwritten.remove().run();
    }
    return Expressions.new_(superclass, List.of(arguments), members);
  }
}
