package dev.whittle.flink;

import java.util.Map;
import java.util.ResourceBundle;
import java.util.TreeMap;
import org.apache.flink.table.api.ValidationException;

/**
 * The releases of Flink that there is a jar for. The rules build on the planner's own classes,
 * which change in each.
 */
final class Releases {
  private static final Map<String, String> JARS =
      new TreeMap<>(
          Map.of(
              "1.20",
              "whittle-flink-1.20.jar",
              "2.2",
              "whittle-flink-2.2.jar",
              "2.3",
              "whittle-flink.jar"));

  /** The build writes this file, which also survives in a job's own jar. */
  static final String BUILT_FOR =
      ResourceBundle.getBundle("dev.whittle.flink.build").getString("release");

  private Releases() {}

  static void check(String running) {
    if (!running.equals(BUILT_FOR)) {
      throw new ValidationException(
          "This jar of Whittle is for Flink %s, and this is Flink %s. The supported releases and their jars are %s."
              .formatted(BUILT_FOR, running, JARS));
    }
  }
}
