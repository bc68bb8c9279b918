package dev.whittle.plantests;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Iterables;
import dev.whittle.plantests.Bullets.Name;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.hep.HepMatchOrder;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.tools.Program;
import org.jspecify.annotations.Nullable;

/** Knows the rules by name, and runs those that a case asks for. */
final class Optimizer {
  /** Ends rules that undo each other, so that the case fails instead of hanging. */
  private static final int MATCH_LIMIT = 500;

  /** Where Calcite has its classes of rule constants. */
  private static final List<String> PACKAGES =
      Stream.of(
              "rel.rules",
              "rel.rules.materialize",
              "rel.stream",
              "adapter.enumerable",
              "interpreter")
          .map(name -> "org.apache.calcite." + name + ".")
          .toList();

  final Map<String, Target> targets = new TreeMap<>();

  /** A convention, and the rules that Volcano has in every case that names it. */
  record Target(Convention convention, List<RelOptRule> rules) {}

  private final Map<String, RelOptRule> rules = new LinkedHashMap<>();
  @Nullable Program program;
  Function<RuleLog, AutoCloseable> subscribe = log -> () -> {};

  void add(RelOptRule rule) {
    RelOptRule other = rules.put(nameOf(rule), rule);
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
        : hep(golden, new Bullets(), given.stream().map(this::find).toList(), plan, new Trace());
  }

  /** Applies the rules under test. */
  RelNode optimize(GoldenCase golden, RelNode plan, Trace trace) throws Exception {
    List<RelOptRule> chosen = chosen(golden);
    try (AutoCloseable subscription = subscribe.apply(trace)) {
      Name convention = golden.bullets().convention;
      if (convention != null) {
        return volcano(convention, chosen != null ? chosen : rules.values(), plan, trace);
      }
      if (chosen != null) {
        return hep(golden, golden.bullets(), chosen, plan, trace);
      }
      if (program == null) {
        return hep(golden, golden.bullets(), List.copyOf(rules.values()), plan, trace);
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
    if (golden.bullets().convention == null
        && (chosen == null
            ? program == null && !rules.containsValue(rule)
            : !chosen.contains(rule))) {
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
    int dot = text.lastIndexOf('.');
    if (dot > 0 && !rules.containsKey(text)) {
      return PACKAGES.stream()
          .map(prefix -> constant(prefix + text.substring(0, dot), text.substring(dot + 1)))
          .flatMap(Optional::stream)
          .findFirst()
          .orElseThrow(() -> name.place().fail("Calcite has no " + text));
    }
    RelOptRule rule = rules.get(text);
    if (rule == null) {
      throw name.place().fail("no rule \"" + text + "\"; the rules are " + names());
    }
    return rule;
  }

  private static RelNode hep(
      GoldenCase golden, Bullets settings, List<RelOptRule> rules, RelNode plan, Trace trace) {
    HepPlanner planner =
        new HepPlanner(
            HepProgram.builder()
                .addMatchOrder(requireNonNullElse(settings.matchOrder, HepMatchOrder.DEPTH_FIRST))
                .addMatchLimit(requireNonNullElse(settings.matchLimit, MATCH_LIMIT))
                .addRuleCollection(rules)
                .build());
    planner.setExecutor(plan.getCluster().getPlanner().getExecutor());
    planner.addListener(trace);
    planner.setRoot(plan);
    RelNode result = planner.findBestExp();
    if (trace.transformations() >= MATCH_LIMIT) {
      throw golden.place().fail("the rules do not settle in " + MATCH_LIMIT + " steps: " + rules);
    }
    return result;
  }

  private static Optional<RelOptRule> constant(String className, String field) {
    try {
      return Optional.of((RelOptRule) Class.forName(className).getField(field).get(null));
    } catch (ReflectiveOperationException | ClassCastException e) {
      return Optional.empty();
    }
  }

  /** Runs the plan's own planner, with just the target's rules and those of the case. */
  private RelNode volcano(
      Name convention, Collection<RelOptRule> chosen, RelNode plan, Trace trace) {
    Target target = targets.get(convention.text());
    if (target == null) {
      throw convention
          .place()
          .fail(
              "no convention \""
                  + convention.text()
                  + "\"; the conventions are "
                  + targets.keySet());
    }
    RelOptPlanner planner = plan.getCluster().getPlanner();
    planner.getRules().forEach(planner::removeRule);
    Iterables.concat(target.rules(), chosen).forEach(planner::addRule);
    planner.addListener(trace);
    planner.setRoot(
        planner.changeTraits(plan, plan.getTraitSet().replace(target.convention()).simplify()));
    return planner.findBestExp();
  }

  /** A converter rule's text ends in its conventions, as {@code (in:NONE,out:ENUMERABLE)}. */
  private static String nameOf(RelOptRule rule) {
    return rule.toString().replaceFirst("\\(in:.*,out:.*\\)$", "");
  }
}
