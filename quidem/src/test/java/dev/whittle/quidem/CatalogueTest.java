package dev.whittle.quidem;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.whittle.rules.WhittleRules;
import dev.whittle.rules.program.Capability;
import dev.whittle.rules.program.Phase;
import dev.whittle.rules.program.RuleChoice;
import dev.whittle.rules.program.WhittleRule;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the manual's tables of rules and capabilities to the code. */
class CatalogueTest {
  private static final Pattern PHASE_OR_RULE =
      Pattern.compile(
          "(?m)^\\| (?:\\*\\*(.+)\\*\\* \\||`(\\w+)` \\| .+?((?: Needs `\\w+`\\.)?(?: Off by default\\.)?)) \\|$");

  @Test
  void theManualListsTheRulesAsTheCatalogueDoes() throws Exception {
    List<String> expected = new ArrayList<>();
    for (Phase phase : Phase.values()) {
      expected.add(phase.toString());
      rulesOf(phase).forEach(rule -> expected.add(rule + notes(rule)));
    }
    assertEquals(
        String.join("\n", expected),
        String.join(
            "\n",
            found(PHASE_OR_RULE, section("rules.md", "# Rules"))
                .map(row -> row.group(1) != null ? row.group(1) : row.group(2) + row.group(3))
                .toList()));
  }

  @Test
  void theManualListsEachCapability() throws IOException {
    assertEquals(
        Stream.of(Capability.values()).map(Capability::name).toList(),
        found(Pattern.compile("(?m)^\\| `(\\w+)` \\|"), section("embedding.md", "## Capabilities"))
            .map(row -> row.group(1))
            .toList());
  }

  private static String notes(WhittleRule rule) {
    Capability needs = rule.config.needs();
    return (needs == null ? "" : " Needs `" + needs + "`.")
        + (rule.config.isOnByDefault() ? "" : " Off by default.");
  }

  /** Which phase a rule is in is no part of the API. */
  private static Stream<WhittleRule> rulesOf(Phase phase) throws ReflectiveOperationException {
    List<String> names = WhittleRules.catalogue().stream().map(Object::toString).toList();
    Method of = WhittleRules.class.getDeclaredMethod("of", RuleChoice.class, Phase.class);
    of.setAccessible(true);
    return ((Stream<?>) of.invoke(null, RuleChoice.DEFAULT.with(names), phase))
        .map(WhittleRule.class::cast);
  }

  private static Stream<MatchResult> found(Pattern pattern, String text) {
    return pattern.matcher(text).results();
  }

  /** Returns the text from a heading to the next one. */
  private static String section(String page, String heading) throws IOException {
    String text = Files.readString(Path.of("../docs", page));
    int start = text.indexOf(heading + "\n");
    return text.substring(start, text.indexOf("\n#", start));
  }
}
