package dev.whittle.plantests;

import dev.whittle.plantests.Bullets.Name;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.tools.Program;
import org.jspecify.annotations.Nullable;

/** Knows the rules by name, and runs those that a case asks for. */
final class Optimizer {
  /** Ends rules that undo each other, so that the case fails instead of hanging. */
  private static final int MATCH_LIMIT = 500;

  private static final String CORE_RULES = "CoreRules.";

  private final Map<String, RelOptRule> rules = new LinkedHashMap<>();
  @Nullable Program program;
  Function<RuleLog, AutoCloseable> subscribe = log -> () -> {};

  void add(RelOptRule rule) {
    RelOptRule other = rules.put(rule.toString(), rule);
    if (other != null && !other.equals(rule)) {
      throw new IllegalArgumentException("two rules are named " + rule);
    }
  }

  Set<String> names() {
    return rules.keySet();
  }

  /** Applies the {@code given:} rules, which make the plan that the diff starts from. */
  RelNode prepare(GoldenCase golden, RelNode plan) {
    List<Name> given = golden.bullets().given;
    return given.isEmpty() || isOnly("none", given)
        ? plan
        : hep(golden, given.stream().map(this::find).toList(), plan, new Trace());
  }

  /** Applies the rules under test. */
  RelNode optimize(GoldenCase golden, RelNode plan, Trace trace) throws Exception {
    List<RelOptRule> chosen = chosen(golden);
    try (AutoCloseable subscription = subscribe.apply(trace)) {
      if (chosen != null) {
        return hep(golden, chosen, plan, trace);
      }
      if (program == null) {
        return hep(golden, List.copyOf(rules.values()), plan, trace);
      }
      RelOptPlanner planner = plan.getCluster().getPlanner();
      planner.addListener(trace);
      return program.run(planner, plan, plan.getTraitSet(), List.of(), List.of());
    }
  }

  /** Returns the rule that a bullet is about, which must be one that runs. */
  RelOptRule findRunning(GoldenCase golden, Name name) {
    List<RelOptRule> chosen = chosen(golden);
    RelOptRule rule = find(name);
    if (chosen == null ? program == null && !rules.containsValue(rule) : !chosen.contains(rule)) {
      throw name.place().fail(name.text() + " does not run here; name it in a \"rules:\" bullet");
    }
    return rule;
  }

  /** Returns the rules of the {@code rules:} bullet or the file's name, or null for all. */
  private @Nullable List<RelOptRule> chosen(GoldenCase golden) {
    List<Name> names = golden.bullets().rules;
    if (!names.isEmpty()) {
      return isOnly("all", names) ? null : names.stream().map(this::find).toList();
    }
    String fileName = golden.place().file().getFileName().toString();
    RelOptRule namesake = rules.get(fileName.replaceFirst("(?i)\\.md$", ""));
    return namesake == null ? null : List.of(namesake);
  }

  private static boolean isOnly(String word, List<Name> names) {
    return names.size() == 1 && names.get(0).text().equals(word);
  }

  private RelOptRule find(Name name) {
    String text = name.text();
    if (text.startsWith(CORE_RULES)) {
      try {
        return (RelOptRule) CoreRules.class.getField(text.substring(CORE_RULES.length())).get(null);
      } catch (ReflectiveOperationException e) {
        throw name.place().fail("Calcite has no " + text);
      }
    }
    RelOptRule rule = rules.get(text);
    if (rule == null) {
      throw name.place().fail("no rule \"" + text + "\"; the rules are " + names());
    }
    return rule;
  }

  private static RelNode hep(GoldenCase golden, List<RelOptRule> rules, RelNode plan, Trace trace) {
    HepPlanner planner =
        new HepPlanner(
            HepProgram.builder().addMatchLimit(MATCH_LIMIT).addRuleCollection(rules).build());
    planner.addListener(trace);
    planner.setRoot(plan);
    RelNode result = planner.findBestExp();
    if (trace.transformations() >= MATCH_LIMIT) {
      throw golden.place().fail("the rules do not settle in " + MATCH_LIMIT + " steps: " + rules);
    }
    return result;
  }
}
