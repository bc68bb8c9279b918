package dev.whittle.enumerable.match;

import static java.util.Objects.requireNonNull;

import dev.whittle.enumerable.codegen.AggregateFunction;
import dev.whittle.enumerable.codegen.Block;
import dev.whittle.enumerable.codegen.ExprCompiler;
import dev.whittle.enumerable.codegen.GeneratedClass;
import dev.whittle.enumerable.codegen.Sharing;
import dev.whittle.enumerable.codegen.Value;
import dev.whittle.enumerable.match.runtime.MatchEnumerator;
import dev.whittle.enumerable.match.runtime.MatchSpec;
import dev.whittle.rex.Expr;
import dev.whittle.rules.match.Read;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.Util;

/**
 * Writes the aggregates of a Match. Those of one variable run together, as one tally, unless an
 * argument has to be computed: that happens only for an aggregate that is asked for.
 */
final class TallyGenerator {
  /** Keeps a tally's methods small. */
  private static final int MAX_MEMBERS = 8;

  /** Their states are a few values that are never changed in place. */
  private static final Set<SqlKind> CAN_REWIND =
      Set.of(
          SqlKind.COUNT,
          SqlKind.SUM,
          SqlKind.SUM0,
          SqlKind.MIN,
          SqlKind.MAX,
          SqlKind.ANY_VALUE,
          SqlKind.BIT_AND,
          SqlKind.BIT_OR,
          SqlKind.BIT_XOR);

  /** What aggregates must agree on to run together. */
  private record Key(MatchSpec.Running running, List<Expr> computed, boolean isFinal) {}

  /** One aggregate, whose state starts at {@code offset} in that of its tally. */
  private record Member(
      int tally, int offset, AggregateFunction function, List<Expr> arguments, boolean canRewind) {
    int end() {
      return offset + function.stateTypes().size();
    }
  }

  private final MatchGenerator.Context context;
  private final List<MatchSpec.Running> specs = new ArrayList<>();
  private final List<List<Member>> tallies = new ArrayList<>();
  private final Map<Expr, Member> members = new HashMap<>();

  TallyGenerator(MatchGenerator.Context context) {
    this.context = context;
    Map<Key, Integer> open = new HashMap<>();
    for (Expr leaf : context.expressions().aggregates()) {
      Read.Aggregation read = (Read.Aggregation) context.expressions().read(leaf);
      List<Expr> arguments = context.expressions().arguments(read);
      Key key = key(read, arguments);
      Integer tally = open.get(key);
      if (tally == null || tallies.get(tally).size() == MAX_MEMBERS) {
        tally = tallies.size();
        open.put(key, tally);
        specs.add(key.running);
        tallies.add(new ArrayList<>());
      }
      List<Member> together = tallies.get(tally);
      int offset = together.isEmpty() ? 0 : Util.last(together).end();
      Member member =
          new Member(tally, offset, function(read.call()), arguments, key.running.canRewind());
      together.add(member);
      members.put(leaf, member);
    }
  }

  private Key key(Read.Aggregation read, List<Expr> arguments) {
    boolean readsPath =
        context.expressions().leaves(arguments).stream()
            .anyMatch(leaf -> context.expressions().read(leaf) instanceof Read.Classifier);
    boolean canRewind = read.call().isA(CAN_REWIND);
    return new Key(
        new MatchSpec.Running(context.spec().set(read.variable(), readsPath), canRewind),
        // Any other function may be costly, or may throw.
        canRewind
            ? arguments.stream().filter(Expr::isComputed).toList()
            : List.of(context.expressions().graph().column(read.type())),
        read.isFinal() && !canRewind);
  }

  private AggregateFunction function(RexCall call) {
    SqlAggFunction function = (SqlAggFunction) call.getOperator();
    RelDataTypeFactory types = context.translator().types();
    // A navigation is NULL where its row is missing, whatever its type says.
    List<RelDataType> argumentTypes =
        call.getOperands().stream()
            .map(operand -> types.createTypeWithNullability(operand.getType(), true))
            .toList();
    boolean hasValueOfNoRows = call.isA(SqlKind.COUNT) || call.isA(SqlKind.SUM0);
    AggregateCall aggregate =
        AggregateCall.create(
            function,
            false,
            false,
            false,
            List.of(),
            Util.range(argumentTypes.size()),
            -1,
            null,
            RelCollations.EMPTY,
            hasValueOfNoRows
                ? call.getType()
                : types.createTypeWithNullability(call.getType(), true),
            null);
    return new AggregateFunction(
        context.translator(), aggregate, RexUtil.createStructType(types, refs(argumentTypes)));
  }

  private static List<RexNode> refs(List<RelDataType> types) {
    return IntStream.range(0, types.size())
        .<RexNode>mapToObj(i -> new RexInputRef(i, types.get(i)))
        .toList();
  }

  List<MatchSpec.Running> specs() {
    return specs;
  }

  /** Adds the code that gives an aggregate's value over the rows up to {@code upTo}. */
  Value result(Expr leaf, Expression upTo, Block block) {
    Member member = requireNonNull(members.get(leaf));
    Expression tally = MatchReader.call("tally", Expressions.constant(member.tally));
    Expression state = block.let("state", Expressions.call(tally, "state", upTo));
    Value value = member.function.result(load(member, state, block), block);
    if (member.canRewind || Primitive.is(value.java().type)) {
      return value;
    }
    Expression copy = Expressions.call(MatchEnumerator.class, "detach", value.java());
    return Value.of(block.let("result", Expressions.convert_(copy, value.java().type)));
  }

  /** Implements the methods that start a tally and add a row to it. */
  void generate() {
    GeneratedClass owner = context.owner();
    MatchReader reader = new MatchReader(context, null, true);
    Sharing shared = new Sharing();
    for (List<Member> tally : tallies) {
      context
          .expressions()
          .share(
              tally.stream().flatMap(m -> m.arguments.stream()).toList(), context.policy(), shared);
    }
    ExprCompiler compiler = context.compiler(reader, shared);
    ParameterExpression number = owner.parameter("tally", int.class);
    ParameterExpression state = owner.parameter("state", Object[].class);
    List<ParameterExpression> params = List.of(number, state, reader.current());
    List<Expression> starts = new ArrayList<>();
    List<Expression> adds = new ArrayList<>();
    for (List<Member> tally : tallies) {
      starts.add(
          owner.function("start", List.of(), block -> store(tally, block, m -> start(m, block))));
      adds.add(
          owner.function(
              "add", params, block -> store(tally, block, m -> add(m, state, compiler, block))));
    }
    owner.override(
        "startTally",
        Object[].class,
        List.of(number),
        body ->
            body.returns(
                starts.isEmpty() ? Value.NULL : owner.dispatch(number, List.of(number), starts)));
    owner.override(
        "addToTally",
        Object[].class,
        params,
        body -> {
          compiler.nextRow(body);
          body.returns(adds.isEmpty() ? Value.NULL : owner.dispatch(number, params, adds));
        });
  }

  private static List<Expression> start(Member member, Block block) {
    List<Expression> locals =
        member.function.stateTypes().stream()
            .<Expression>map(type -> block.variable("part", type))
            .toList();
    member.function.reset(locals, block);
    return locals;
  }

  private static List<Expression> add(
      Member member, Expression state, ExprCompiler compiler, Block block) {
    List<Expression> locals = load(member, state, block);
    member.function.add(
        locals, member.arguments.stream().map(arg -> compiler.value(arg, block)).toList(), block);
    return locals;
  }

  private static List<Expression> load(Member member, Expression state, Block block) {
    List<Expression> locals = new ArrayList<>();
    for (Type type : member.function.stateTypes()) {
      Expression part =
          Expressions.arrayIndex(state, Expressions.constant(member.offset + locals.size()));
      Expression typed = Expressions.convert_(part, Primitive.box(type));
      locals.add(
          block.variable("part", type, Primitive.is(type) ? Expressions.unbox(typed) : typed));
    }
    return locals;
  }

  private static Expression store(
      List<Member> tally, Block block, Function<Member, List<Expression>> parts) {
    List<Expression> boxed = new ArrayList<>();
    tally.forEach(member -> parts.apply(member).forEach(part -> boxed.add(Expressions.box(part))));
    return block.let("state", Expressions.newArrayInit(Object.class, boxed));
  }
}
