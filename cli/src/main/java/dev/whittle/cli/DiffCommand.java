package dev.whittle.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.whittle.cli.report.Explanation;
import dev.whittle.cli.report.Report;
import dev.whittle.cli.script.BadInput;
import dev.whittle.cli.script.Script;
import dev.whittle.explain.Snapshot;
import dev.whittle.explain.SnapshotDiff;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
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
    Map<String, Snapshot> before = read(old);
    Map<String, Snapshot> after = read(current);
    if (before.isEmpty() && after.isEmpty()) {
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
            diff.changed().values().stream().mapToInt(Map::size).sum(),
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
    diff.changed()
        .forEach(
            (change, group) ->
                report.addGroup(group.size() + " alike: " + change, List.copyOf(group.keySet())));
    diff.changed().values().stream()
        .flatMap(group -> group.keySet().stream())
        .forEach(
            name ->
                report.add(
                    new Explanation(
                        new Explanation.Source(name, 0, ""),
                        new Explanation.Plans(
                            old.toString(),
                            requireNonNull(before.get(name)).asPlan(),
                            current.toString(),
                            requireNonNull(after.get(name)).asPlan()),
                        null,
                        List.of(),
                        List.of(),
                        null)));
    report.finish();
    out.flush();
    return diff.hasChanges() ? 1 : 0;
  }

  private Map<String, Snapshot> read(Path path) {
    Map<String, Path> files =
        Files.isDirectory(path)
            ? Maps.filterKeys(Script.filesIn(path), name -> !name.matches("(?i).*\\.(sql|md)"))
            : Map.of(current.toString(), path);
    return ImmutableMap.copyOf(
        Maps.transformValues(
            files,
            file -> {
              try {
                return Snapshot.parse(
                    Script.text(file, "a plan may have %d MB at most"), withCostsAndIds);
              } catch (IllegalArgumentException e) {
                throw new BadInput(file + ": " + e.getMessage());
              }
            }));
  }
}
