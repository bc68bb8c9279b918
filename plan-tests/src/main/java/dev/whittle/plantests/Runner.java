package dev.whittle.plantests;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.tools.Program;
import org.apache.calcite.tools.RelRunner;
import org.apache.calcite.util.Holder;
import org.jspecify.annotations.Nullable;

/** Runs plans for one case. A plan is prepared once, and then runs on whatever its tables hold. */
record Runner(Host host, Connection connection, boolean lacksRules) {
  /** What running a plan gave. */
  record Outcome(Rows rows, @Nullable Throwable error) {}

  /** Takes the maker of a plan, as a planner runs only once. */
  Callable<Outcome> of(Callable<RelNode> plan) {
    Holder<@Nullable PreparedStatement> prepared = Holder.empty();
    Function<RelNode, List<Object[]>> executor = host.executor;
    return () -> {
      host.resetCalls.run();
      try {
        if (executor != null) {
          return new Outcome(Rows.of(executor.apply(plan.call())), null);
        }
        if (prepared.get() == null) {
          prepared.set(prepare(plan));
          host.resetCalls.run();
        }
        return new Outcome(Rows.run(requireNonNull(prepared.get())), null);
      } catch (GoldenFailure e) {
        throw e;
      } catch (SQLException | RuntimeException | ExceptionInInitializerError | AssertionError e) {
        // Generated code computes its constants in a static initializer.
        return new Outcome(new Rows(List.of()), e);
      }
    };
  }

  private PreparedStatement prepare(Callable<RelNode> plan) throws Exception {
    if (host.runners != null) {
      return prepare(plan.call());
    }
    try {
      return prepare(plan.call(), new PlainProgram());
    } catch (SQLException | RuntimeException | AssertionError e) {
      // Some plans, such as those with nested correlation, run only once they are rewritten.
      return rewrittenOrUntrimmed(plan);
    }
  }

  /** RelRunner's trimmer builds an empty Values in another cluster, which no planner takes. */
  private PreparedStatement rewrittenOrUntrimmed(Callable<RelNode> plan) throws Exception {
    try {
      return prepare(plan.call());
    } catch (AssertionError e) {
      RelNode written = plan.call();
      return prepare(
          LogicalValues.createEmpty(written.getCluster(), written.getRowType()),
          (planner, standIn, traits, views, lattices) ->
              new PlainProgram().run(planner, written, traits, views, lattices));
    }
  }

  private PreparedStatement prepare(RelNode plan, Program program) throws SQLException {
    Consumer<Holder<Program>> choose = holder -> holder.set(program);
    try (Hook.Closeable hook = Hook.PROGRAM.addThread(choose)) {
      return prepare(plan);
    }
  }

  private PreparedStatement prepare(RelNode plan) throws SQLException {
    if (lacksRules) {
      RelOptUtil.registerDefaultRules(plan.getCluster().getPlanner(), false, false);
    }
    return connection.unwrap(RelRunner.class).prepareStatement(plan);
  }
}
