package dev.whittle.cli;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.whittle.cli.engine.Prepared;
import dev.whittle.cli.engine.Rules;
import dev.whittle.cli.schema.Database;
import dev.whittle.cli.script.BadInput;
import dev.whittle.cli.script.Problem;
import dev.whittle.cli.script.Script;
import dev.whittle.cli.script.Statement;
import dev.whittle.explain.PlanNode;
import dev.whittle.explain.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code whittle snapshot}. */
@Command(
    name = "snapshot",
    description =
        "Writes the plans of a folder of SQL files, one text file for each, for whittle diff.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class SnapshotCommand extends ScriptCommand {
  private static final String SUFFIX = ".plan";

  @Parameters(index = "1", paramLabel = "OUT", description = "The folder for the plans.")
  private Path target;

  @Option(names = "--stock", description = "Writes the plans of stock Calcite.")
  private boolean stock;

  private final Map<String, PlanNode> plans = new LinkedHashMap<>();

  @Override
  void run(Path source, Rules rules) throws SQLException {
    Map<String, Path> files =
        Files.isDirectory(source)
            ? Maps.filterKeys(Script.filesIn(source), name -> name.matches("(?i).*\\.sql"))
            : Map.of(String.valueOf(source.getFileName()), source);
    if (files.isEmpty()) {
      throw new BadInput(source + ": no .sql files");
    }
    if (Files.isRegularFile(target)) {
      throw new BadInput(target + ": is a file, and the plans need a folder");
    }
    Map<String, List<Statement>> scripts = new TreeMap<>();
    withDatabase(
        rules,
        database ->
            files.forEach(
                (name, file) ->
                    scripts.put(
                        name.replaceFirst("(?i)\\.sql$", "") + SUFFIX,
                        Script.read(file, database.stock().config().quoting()))));
    // A file without a query sets up tables for all the others. One with both keeps its own.
    List<Statement> setUp =
        scripts.values().stream()
            .filter(script -> script.stream().allMatch(SnapshotCommand::changesTables))
            .flatMap(List::stream)
            .toList();
    scripts.values().removeIf(script -> script.stream().allMatch(SnapshotCommand::changesTables));
    List<Map<String, List<Statement>>> batches =
        Lists.newArrayList(
            List.of(
                Maps.filterValues(
                    scripts, script -> script.stream().noneMatch(SnapshotCommand::changesTables))));
    Sets.difference(scripts.keySet(), batches.get(0).keySet())
        .forEach(name -> batches.add(Maps.filterKeys(scripts, name::equals)));
    for (Map<String, List<Statement>> batch : batches) {
      withDatabase(
          rules,
          database -> {
            runAll(setUp, database);
            batch.forEach((name, script) -> write(name, script, database));
          });
    }
    if (Files.isDirectory(source) && Files.isDirectory(target)) {
      removeOthersThan(scripts.keySet());
    }
    out()
        .println(
            scripts.size() + (scripts.size() == 1 ? " file" : " files") + " written to " + target);
  }

  private static boolean changesTables(Statement statement) {
    return statement.isCreate() || statement.isUpdate();
  }

  private void write(String name, List<Statement> script, Database database) {
    plans.clear();
    runAll(script, database);
    Path file = target.resolve(name);
    try {
      Files.createDirectories(file.toAbsolutePath().getParent());
      Files.writeString(file, new Snapshot(plans).toString());
    } catch (IOException e) {
      throw new BadInput(file + ": cannot write the file: " + Problem.of(e).message());
    }
  }

  /** Removes the snapshots of SQL files that have gone, and no other file. */
  private void removeOthersThan(Set<String> written) {
    Script.filesIn(target)
        .forEach(
            (name, file) -> {
              if (name.endsWith(SUFFIX)
                  && !written.contains(name)
                  && Script.text(file, "a plan may have %d MB at most").startsWith(Snapshot.HEADER)
                  && !file.toFile().delete()) {
                throw new BadInput(file + ": cannot remove the file");
              }
            });
  }

  @Override
  void handle(Statement statement, Database database) throws SQLException {
    if (statement.isExplain()) {
      throw new BadInput("this statement has no plan; write the query without EXPLAIN");
    }
    try (Prepared query =
        (stock ? database.stockEngine() : database.whittleEngine()).prepare(statement.sql())) {
      add(PlanNode.qualified(query.plan().rel));
    }
  }

  @Override
  void failed(Statement statement, Problem problem) {
    add(Snapshot.failure(problem.message()));
  }

  private void add(PlanNode plan) {
    plans.put("query " + (plans.size() + 1), plan);
  }
}
