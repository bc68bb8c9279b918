package dev.whittle.enumerable.codegen;

import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.adapter.enumerable.AggContext;
import org.apache.calcite.adapter.enumerable.AggImpState;
import org.apache.calcite.adapter.enumerable.AggImplementor;
import org.apache.calcite.adapter.enumerable.EnumUtils;
import org.apache.calcite.adapter.enumerable.RexToLixTranslator;
import org.apache.calcite.adapter.enumerable.StrictAggImplementor;
import org.apache.calcite.adapter.enumerable.impl.AggAddContextImpl;
import org.apache.calcite.adapter.enumerable.impl.AggResultContextImpl;
import org.apache.calcite.linq4j.tree.BlockBuilder;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Has Calcite write the Java of an aggregate function, on state and arguments of ours. */
public final class AggregateFunction {
  private static final int CODE_SIZE = 3;

  /** Others, such as ARG_MAX, need their arguments boxed just as their signature has them. */
  private static final Set<SqlKind> TAKES_PRIMITIVES =
      Set.of(SqlKind.COUNT, SqlKind.SUM, SqlKind.SUM0, SqlKind.AVG, SqlKind.MIN, SqlKind.MAX);

  private final Translator translator;
  private final AggregateCall call;
  private final List<RelDataType> argTypes;
  private final AggImplementor implementor;
  private final Signature signature = new Signature();
  private final List<Type> stateTypes;

  /** The call's filter is left to the caller. */
  public AggregateFunction(Translator translator, AggregateCall call, RelDataType inputType) {
    this.translator = translator;
    this.call = call;
    this.argTypes = SqlTypeUtil.projectTypes(inputType, call.getArgList());
    this.implementor = new AggImpState(0, IntegerSums.exact(call), false).implementor;
    this.stateTypes = implementor.getStateType(signature);
  }

  public List<Type> stateTypes() {
    return stateTypes;
  }

  public void reset(List<Expression> state, Block block) {
    block.grow(1);
    if (!state.isEmpty()) {
      block.splice(builder -> implementor.implementReset(signature, context(builder, state)));
    }
  }

  public void add(List<Expression> state, List<Value> args, Block block) {
    block.grow(CODE_SIZE);
    if (!(implementor instanceof StrictAggImplementor)) {
      addArguments(state, args, false, block);
      return;
    }
    // Testing for NULL here lets the arguments stay primitive.
    List<Expression> known =
        args.stream()
            .filter(Value::mayBeNull)
            .<Expression>map(v -> Expressions.not(v.isNull()))
            .toList();
    boolean unbox = TAKES_PRIMITIVES.contains(call.getAggregation().getKind());
    block.when(Expressions.foldAnd(known), inner -> addArguments(state, args, unbox, inner));
  }

  private void addArguments(List<Expression> state, List<Value> args, boolean unbox, Block block) {
    List<RexNode> refs = new ArrayList<>();
    List<Expression> inputs = new ArrayList<>();
    for (int i = 0; i < args.size(); i++) {
      RelDataType type = argTypes.get(i);
      Type unboxed = translator.notNullJavaType(type);
      boolean primitive = unbox && Primitive.is(unboxed);
      refs.add(new RexInputRef(i, primitive ? translator.notNull(type) : type));
      inputs.add(
          block.let("arg", primitive ? args.get(i).as(unboxed) : asArgument(args.get(i), type)));
    }
    block.splice(
        builder ->
            implementor.implementAdd(
                signature,
                new AggAddContextImpl(builder, state) {
                  @Override
                  public List<RexNode> rexArguments() {
                    return refs;
                  }

                  @Override
                  public @Nullable RexNode rexFilterArgument() {
                    return null;
                  }

                  @Override
                  public RexToLixTranslator rowTranslator() {
                    return translator.over(currentBlock(), inputs);
                  }
                }));
  }

  /** A field or an element is a plain Object, where Calcite's functions expect a column's class. */
  private Expression asArgument(Value value, RelDataType type) {
    Expression java = translator.asOperand(value, type);
    return java.type.equals(Object.class)
        ? EnumUtils.convert(java, Primitive.box(translator.javaType(type)))
        : java;
  }

  public Value result(List<Expression> state, Block block) {
    block.grow(CODE_SIZE);
    Expression java =
        block.splice(
            true, builder -> implementor.implementResult(signature, context(builder, state)));
    return Value.of(block.let("result", java));
  }

  private AggResultContextImpl context(BlockBuilder builder, List<Expression> state) {
    return new AggResultContextImpl(builder, call, state, null, null) {
      @Override
      public RexToLixTranslator resultTranslator() {
        return translator.over(currentBlock(), List.of());
      }
    };
  }

  /** The call's types. Only GROUPING asks for keys, and with one grouping set it needs none. */
  private final class Signature implements AggContext {
    @Override
    public SqlAggFunction aggregation() {
      return call.getAggregation();
    }

    @Override
    public RelDataType returnRelType() {
      return call.type;
    }

    @Override
    public Type returnType() {
      return translator.javaType(call.type);
    }

    @Override
    public List<RelDataType> parameterRelTypes() {
      return argTypes;
    }

    @Override
    public List<Type> parameterTypes() {
      return argTypes.stream().map(translator::javaType).toList();
    }

    @Override
    public List<Integer> keyOrdinals() {
      return List.of();
    }

    @Override
    public List<RelDataType> keyRelTypes() {
      return List.of();
    }

    @Override
    public List<Type> keyTypes() {
      return List.of();
    }

    @Override
    public List<ImmutableBitSet> groupSets() {
      return List.of(ImmutableBitSet.of());
    }
  }
}
