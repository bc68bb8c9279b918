package dev.whittle.flink;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.DayOfWeek;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.functions.AggregateFunction;
import org.apache.flink.table.functions.AsyncScalarFunction;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.functions.python.PythonEnv;
import org.apache.flink.table.functions.python.PythonFunction;
import org.apache.flink.types.Row;

/** User functions that count their calls. The cluster is in this JVM, so a static will do. */
public final class Functions {
  static final AtomicLong CALLS = new AtomicLong();

  private Functions() {}

  static void register(TableEnvironment tables) {
    tables.createTemporarySystemFunction("twice", Twice.class);
    tables.createTemporarySystemFunction("echo", Echo.class);
    tables.createTemporarySystemFunction("tenth", Tenth.class);
    tables.createTemporarySystemFunction("draw", Draw.class);
    tables.createTemporarySystemFunction("pair", Pair.class);
    tables.createTemporarySystemFunction("reused", Reused.class);
    tables.createTemporarySystemFunction("to_day", ToDay.class);
    tables.createTemporarySystemFunction("to_buffer", ToBuffer.class);
    tables.createTemporarySystemFunction("grow", Grow.class);
    tables.createTemporarySystemFunction("later", Later.class);
    tables.createTemporarySystemFunction("py", Python.class);
    tables.createTemporarySystemFunction("total", Total.class);
  }

  /** Gives NULL for NULL. */
  public static final class Twice extends ScalarFunction {
    public Integer eval(Integer x) {
      CALLS.incrementAndGet();
      return x == null ? null : 2 * x;
    }
  }

  /** Gives its text, so that the work on that text can be counted. */
  public static final class Echo extends ScalarFunction {
    public String eval(String text) {
      CALLS.incrementAndGet();
      return text;
    }
  }

  /** Is NOT NULL, and fails for NULL and for 0. */
  public static final class Tenth extends ScalarFunction {
    public int eval(Integer x) {
      CALLS.incrementAndGet();
      return 10 / x;
    }
  }

  /** Says that it is not deterministic, but gives its argument. */
  public static final class Draw extends ScalarFunction {
    public Integer eval(Integer x) {
      CALLS.incrementAndGet();
      return x;
    }

    @Override
    public boolean isDeterministic() {
      return false;
    }
  }

  /** Gives a NULL row for NULL. */
  public static final class Pair extends ScalarFunction {
    public @DataTypeHint("ROW<n INT NOT NULL, s STRING>") Row eval(Integer x) {
      CALLS.incrementAndGet();
      return x == null ? null : Row.of(x, "s" + x);
    }
  }

  /** Gives the same array each time, filled with its argument. */
  public static final class Reused extends ScalarFunction {
    private final Long[] buffer = new Long[1];

    public Long[] eval(Long x) {
      CALLS.incrementAndGet();
      buffer[0] = x;
      return buffer;
    }
  }

  /** Gives its argument, asynchronously. */
  public static final class Later extends AsyncScalarFunction {
    public void eval(CompletableFuture<Integer> result, Integer x) {
      CALLS.incrementAndGet();
      result.complete(x);
    }
  }

  /** Can be planned as a Python function, but not run. */
  public static final class Python extends ScalarFunction implements PythonFunction {
    public Integer eval(Integer x) {
      throw new UnsupportedOperationException();
    }

    @Override
    public byte[] getSerializedPythonFunction() {
      return new byte[0];
    }

    @Override
    public PythonEnv getPythonEnv() {
      return new PythonEnv(PythonEnv.ExecType.PROCESS);
    }
  }

  /** SUM, which counts its inputs and must have been opened. */
  public static final class Total extends AggregateFunction<Long, Sum> {
    private transient AtomicLong calls;

    @Override
    public void open(FunctionContext context) {
      calls = CALLS;
    }

    @Override
    public Sum createAccumulator() {
      return new Sum();
    }

    public void accumulate(Sum sum, Integer x) {
      calls.incrementAndGet();
      sum.value += x == null ? 0 : x;
    }

    @Override
    public Long getValue(Sum sum) {
      return sum.value;
    }
  }

  /** The accumulator of {@link Total}. */
  public static final class Sum {
    public long value;
  }

  /** Gives a RAW value that cannot change. */
  public static final class ToDay extends ScalarFunction {
    public @DataTypeHint(value = "RAW", bridgedTo = DayOfWeek.class) DayOfWeek eval(Integer x) {
      CALLS.incrementAndGet();
      return DayOfWeek.of(x);
    }
  }

  /** Gives a RAW value that can change. */
  public static final class ToBuffer extends ScalarFunction {
    public @DataTypeHint(value = "RAW", bridgedTo = StringBuilder.class) StringBuilder eval(
        Integer x) {
      CALLS.incrementAndGet();
      return new StringBuilder().append(x);
    }
  }

  /** Reads a RAW value, and changes it if it can. */
  public static final class Grow extends ScalarFunction {
    public int eval(
        @DataTypeHint(value = "RAW", bridgedTo = DayOfWeek.class) DayOfWeek day, Integer by) {
      return day.getValue() + by;
    }

    public int eval(
        @DataTypeHint(value = "RAW", bridgedTo = StringBuilder.class) StringBuilder text,
        Integer by) {
      return text.append(by).length();
    }
  }

  /** Gives its argument, and notes the call in a file, for a cluster in another JVM. */
  public static final class Logged extends ScalarFunction {
    public Integer eval(String file, Integer x) throws IOException {
      Files.writeString(
          Path.of(file), x + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
      return x;
    }
  }
}
