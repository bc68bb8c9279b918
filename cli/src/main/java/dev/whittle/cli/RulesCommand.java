package dev.whittle.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import dev.whittle.cli.engine.RuleNames;
import dev.whittle.cli.engine.Rules;
import dev.whittle.rules.WhittleRules;
import dev.whittle.rules.program.WhittleRule;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code whittle rules}. */
@Command(name = "rules", description = "Lists the rules that --enable and --disable take.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class RulesCommand implements Callable<Integer> {
  private static final Pattern TABLE_ROW =
      Pattern.compile("^\\| `(\\w+)` \\| (.+) \\|$", Pattern.MULTILINE);

  @Spec private CommandSpec spec;

  @Option(names = "--calcite", description = "Lists Calcite's rules instead of Whittle's.")
  private boolean calcite;

  @Override
  public Integer call() throws IOException {
    PrintWriter out = spec.commandLine().getOut();
    if (calcite) {
      RuleNames.ofCalcite().forEach(out::println);
    } else {
      List<String> names = RuleNames.ofWhittle();
      Map<String, String> descriptions = descriptions();
      int width = names.stream().mapToInt(String::length).max().orElseThrow();
      for (WhittleRule rule : WhittleRules.catalogue()) {
        String name = rule.toString();
        String state = Rules.DEFAULT.isEnabled(rule) ? "on " : "off";
        String gap = " ".repeat(width - name.length() + 2);
        out.println(name + gap + state + "  " + descriptions.getOrDefault(name, ""));
      }
    }
    out.flush();
    return ExitCode.OK;
  }

  /** Reads the manual's table of rules, which the build puts in the jar. */
  private static Map<String, String> descriptions() throws IOException {
    String manual =
        Resources.toString(Resources.getResource(RulesCommand.class, "rules.md"), UTF_8);
    Map<String, String> descriptions = new HashMap<>();
    TABLE_ROW
        .matcher(manual)
        .results()
        .forEach(row -> descriptions.putIfAbsent(row.group(1), withoutLinks(row.group(2))));
    return descriptions;
  }

  private static String withoutLinks(String markdown) {
    return markdown.replaceAll("\\[([^]]*)]\\([^)]*\\)", "$1");
  }
}
