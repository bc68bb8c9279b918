package dev.whittle.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.whittle.cli.report.Explanation;
import dev.whittle.cli.report.Report;
import dev.whittle.cli.script.BadInput;
import dev.whittle.cli.script.Script;
import dev.whittle.explain.PlanDiff;
import dev.whittle.explain.Snapshot;
import dev.whittle.explain.SnapshotDiff;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code whittle diff}. */
@Command(
    name = "diff",
    description =
        "Compares two files or two folders of plans: snapshots, or the text of Calcite's or Flink's EXPLAIN.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class DiffCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private ReportOptions reportOptions;

  @Option(
      names = "--costs-and-ids",
      description = "Compares the costs and ids in EXPLAIN text too.")
  private boolean withCostsAndIds;

  @Option(
      names = "--all",
      description = "Shows the diff of each file, and not one example of each change.")
  private boolean showsAll;

  @Parameters(index = "0", paramLabel = "OLD")
  private Path old;

  @Parameters(index = "1", paramLabel = "NEW")
  private Path current;

  @Override
  public Integer call() {
    if (Files.exists(old)
        && Files.exists(current)
        && Files.isDirectory(old) != Files.isDirectory(current)) {
      throw new BadInput("give two files or two folders");
    }
    Map<String, String> unreadable = new TreeMap<>();
    Map<String, Snapshot> before = read(old, unreadable);
    Map<String, Snapshot> after = read(current, unreadable);
    before.keySet().removeAll(unreadable.keySet());
    after.keySet().removeAll(unreadable.keySet());
    if (before.isEmpty() && after.isEmpty() && unreadable.isEmpty()) {
      throw new BadInput("neither folder has a plan; write them with whittle snapshot");
    }
    SnapshotDiff diff = SnapshotDiff.between(before, after);

    PrintWriter out = spec.commandLine().getOut();
    Report report = reportOptions.open(out);
    report.addSummary(
        ImmutableMap.of(
            "same",
            diff.same().size(),
            "changed",
            diff.changed().size(),
            "added",
            diff.added().size(),
            "removed",
            diff.removed().size(),
            "failing",
            diff.failing().size()));
    ImmutableMap.of("Added", diff.added(), "Removed", diff.removed(), "Failing", diff.failing())
        .forEach(
            (heading, names) -> {
              if (!names.isEmpty()) {
                report.addGroup(heading, names);
              }
            });
    unreadable.forEach((name, cause) -> report.addGroup("Cannot be read: " + cause, List.of(name)));
    BiConsumer<String, PlanDiff> show =
        (name, shown) ->
            report.add(
                new Explanation(
                    new Explanation.Source(name, 0, ""),
                    new Explanation.Plans(
                        old.toString(),
                        requireNonNull(before.get(name)).asPlan(),
                        current.toString(),
                        requireNonNull(after.get(name)).asPlan(),
                        shown),
                    null,
                    List.of(),
                    List.of(),
                    null));
    boolean isJson = reportOptions.format() == Report.Format.JSON;
    boolean showsExamples = !showsAll && !isJson && diff.changed().size() > 1;
    for (SnapshotDiff.Group group : diff.groups()) {
      report.addGroup(group.names().size() + " alike: " + group.kind(), group.names());
      if (showsExamples) {
        show.accept(group.names().get(0), group.example());
      }
    }
    if (!showsExamples) {
      diff.changed().forEach((name, whole) -> show.accept(name, isJson ? whole : whole.folded()));
    }
    report.finish();
    out.flush();
    return !unreadable.isEmpty() ? 2 : diff.hasChanges() ? 1 : 0;
  }

  /** In a folder, a file that cannot be read is added to {@code unreadable}, with its cause. */
  private Map<String, Snapshot> read(Path path, Map<String, String> unreadable) {
    Map<String, Path> files =
        Files.isDirectory(path)
            ? Maps.filterKeys(Script.filesIn(path), name -> !name.matches("(?i).*\\.(sql|md)"))
            : Map.of(current.toString(), path);
    Map<String, Snapshot> plans = new HashMap<>();
    files.forEach(
        (name, file) -> {
          try {
            plans.put(name, read(file));
          } catch (BadInput e) {
            if (!Files.isDirectory(path)) {
              throw e;
            }
            unreadable.put(name, String.valueOf(e.getMessage()));
          }
        });
    return plans;
  }

  private Snapshot read(Path file) {
    try {
      return Snapshot.parse(Script.text(file, "a plan may have %d MB at most"), withCostsAndIds);
    } catch (IllegalArgumentException e) {
      throw new BadInput(file + ": " + e.getMessage());
    }
  }
}
