package dev.whittle.flink;

import org.apache.flink.FlinkVersion;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;

/** Puts Whittle's rules into the planner of Apache Flink. */
public final class WhittleFlink {

  private WhittleFlink() {}

  /**
   * Applies the rules to every later query of an environment, batch or streaming. {@link
   * WhittleOptions} turn each on or off. A planner configuration that is already set is kept, and a
   * second call changes nothing.
   *
   * @throws ValidationException if the rules cannot run in this environment
   */
  public static void install(TableEnvironment environment) {
    Releases.check(FlinkVersion.current().toString());
    if (!(environment instanceof TableEnvironmentImpl flink)) {
      throw new ValidationException(
          "Whittle needs the environment that Flink created, not a wrapper of it: " + environment);
    }
    PlannerClassLoader.installerFor(flink.getPlanner().getClass())
        .accept(environment.getConfig(), false);
  }
}
