package example.ignite;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import javassist.CannotCompileException;
import javassist.ClassPool;
import javassist.CtClass;
import javassist.NotFoundException;
import javassist.expr.ExprEditor;
import javassist.expr.MethodCall;
import org.apache.calcite.tools.Program;
import org.apache.ignite.internal.processors.query.calcite.exec.rel.Node;
import org.apache.ignite.internal.processors.query.calcite.prepare.PlannerPhase;
import org.apache.ignite.internal.processors.query.calcite.prepare.QueryPlan;

/**
 * Makes the one-line change that Ignite's committers would, as Ignite has no hook for a program. It
 * also counts the rows that nodes send.
 */
public final class Weaver {
  static final AtomicLong ROWS_SENT = new AtomicLong();

  /** Gives the program for a phase, given Ignite's own. */
  static volatile BiFunction<PlannerPhase, Program, Program> programs = (phase, own) -> own;

  private static final String ENGINE = "org.apache.ignite.internal.processors.query.calcite.";

  private Weaver() {}

  /** Changes two of Ignite's classes. Neither may have been loaded yet. */
  static void weave() throws NotFoundException, CannotCompileException {
    ClassPool pool = ClassPool.getDefault();
    CtClass planner = pool.get(ENGINE + "prepare.IgnitePlanner");
    planner.instrument(
        new ExprEditor() {
          @Override
          public void edit(MethodCall call) throws CannotCompileException {
            if (call.getMethodName().equals("getProgram")) {
              call.replace("$_ = example.ignite.Weaver.program($0, $proceed($$));");
            }
          }
        });
    planner.toClass(QueryPlan.class);
    CtClass outbox = pool.get(ENGINE + "exec.rel.Outbox");
    outbox.getDeclaredMethod("push").insertBefore("example.ignite.Weaver.countRow();");
    outbox.toClass(Node.class);
  }

  public static Program program(PlannerPhase phase, Program own) {
    return programs.apply(phase, own);
  }

  public static void countRow() {
    ROWS_SENT.incrementAndGet();
  }
}
