package dev.whittle.cli;

import dev.whittle.cli.engine.ExtraRules;
import dev.whittle.cli.engine.RuleNames;
import dev.whittle.cli.engine.Rules;
import dev.whittle.cli.script.BadInput;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Option;

/** The options that choose the rules. */
final class RuleOptions {
  private static final String COMMAS = "\\s*,\\s*";

  @Option(
      names = "--enable",
      paramLabel = "RULE",
      split = COMMAS,
      splitSynopsisLabel = ",",
      description =
          "Rules to switch on: Whittle's by name, Calcite's as CoreRules.FILTER_MERGE, and your"
              + " own by class or constant, as com.acme.MyRule.")
  private List<String> enabled = new ArrayList<>();

  @Option(
      names = "--disable",
      paramLabel = "RULE",
      split = COMMAS,
      splitSynopsisLabel = ",",
      description = "Rules of Whittle's to switch off, or all.")
  private List<String> disabled = new ArrayList<>();

  /** Returns the rules that the options ask for. */
  Rules resolve() {
    List<String> ours = RuleNames.ofWhittle();
    Set<String> off = new HashSet<>();
    for (String name : disabled) {
      if (name.equals("all")) {
        off.addAll(ours);
      } else if (!ours.contains(name)) {
        throw RuleNames.unknown(name, ours, "--disable takes all, or names from `whittle rules`");
      } else if (enabled.contains(name)) {
        throw new BadInput(name + " is both enabled and disabled");
      } else {
        off.add(name);
      }
    }
    return new Rules(
        Rules.DEFAULT.without(off).with(enabled.stream().filter(ours::contains).toList()),
        new ExtraRules(
            enabled.stream()
                .filter(name -> !ours.contains(name))
                .flatMap(name -> RuleNames.load(name).stream())
                .distinct()
                .toList()));
  }
}
