package dev.whittle.cli;

import dev.whittle.cli.script.BadInput;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Runs the command in a second JVM, for the two things that can be set only when one starts.
 *
 * <ul>
 *   <li>The class path. Calcite compiles queries against its own class loader, so a user's classes
 *       must be in that one.
 *   <li>Leave to use {@code sun.misc.Unsafe}, as Calcite's JDBC layer does. JDK 24 and later warn
 *       of that otherwise, and a jar's manifest cannot give it.
 * </ul>
 */
final class Relaunch {
  private static final String RELAUNCHED = "whittle.relaunched";
  private static final String UNSAFE = "sun.misc.unsafe.memory.access";
  private static final int FIRST_JDK_TO_WARN = 24;

  private Relaunch() {}

  static boolean isNeeded(List<String> classPath) {
    boolean wouldWarn =
        Runtime.version().feature() >= FIRST_JDK_TO_WARN && System.getProperty(UNSAFE) == null;
    return !Boolean.getBoolean(RELAUNCHED) && (wouldWarn || !classPath.isEmpty());
  }

  /** Returns the exit code of the second JVM. */
  static int run(List<String> classPath, List<String> args)
      throws IOException, InterruptedException {
    classPath.forEach(Relaunch::check);
    List<String> entries = new ArrayList<>(List.of(System.getProperty("java.class.path")));
    entries.addAll(classPath);
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-D" + RELAUNCHED + "=true", "-D" + UNSAFE + "=allow"));
    command.add("--enable-native-access=ALL-UNNAMED");
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-cp", String.join(File.pathSeparator, entries), Main.class.getName()));
    command.addAll(args);
    ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
    // The input arguments already hold these.
    builder.environment().keySet().removeAll(Set.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
    Process process = builder.start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
    return process.waitFor();
  }

  /** Java passes over an entry that is not there, and the error would then name only a class. */
  private static void check(String entry) {
    if (!Files.exists(Path.of(entry.replaceFirst("\\*$", "")))) {
      throw new BadInput("--classpath: " + entry + ": no such file or folder");
    }
  }
}
