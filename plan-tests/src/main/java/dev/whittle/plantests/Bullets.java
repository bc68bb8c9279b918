package dev.whittle.plantests;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Enums;
import dev.whittle.explain.Notation;
import dev.whittle.explain.PlanNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.plan.hep.HepMatchOrder;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

/** What the bullets of a case ask for. */
final class Bullets {
  static final List<String> KEYS =
      List.of(
          "fires",
          "declines",
          "calls",
          "rows",
          "plan",
          "given",
          "rules",
          "notation",
          "convention",
          "unchecked",
          "order",
          "limit",
          "converter");

  /** The bullets that may stand before the first case, for all the cases of a file. */
  static final List<String> FILE_KEYS =
      List.of("given", "rules", "notation", "convention", "order", "limit", "converter");

  private static final Pattern BULLET = Pattern.compile("(\\w+):\\s*(\\S.*)");
  private static final Pattern CALLS = Pattern.compile("(\\S+)\\s+(\\d{1,9})\\s*->\\s*(\\d{1,9})");
  private static final Pattern UNCHECKED = Pattern.compile("unchecked,\\s*\\S.*");

  final List<Name> fires = new ArrayList<>();
  final List<Decline> declines = new ArrayList<>();
  final List<Calls> calls = new ArrayList<>();
  final List<Name> given = new ArrayList<>();
  final List<Name> rules = new ArrayList<>();
  @Nullable Name plan;
  boolean rowsUnchecked;
  @Nullable Notation notation;
  @Nullable Name convention;
  @Nullable HepMatchOrder matchOrder;
  @Nullable Integer matchLimit;

  /** Of {@code expand}, {@code decorrelate} and {@code trim}, the converter's steps that are on. */
  final Set<String> converter = new HashSet<>();

  /** Of {@code names}, {@code nullability} and {@code second run}, the checks that are off. */
  final Set<String> unchecked = new HashSet<>();

  /** The name of a rule or a plan, and where it is written. */
  record Name(Place place, String text) {}

  /** A rule that declines, and a part of its reason, which may be empty. */
  record Decline(Name rule, String reason) {}

  /** How often a function runs in the plan before and in the plan after. */
  record Calls(Place place, String function, int before, int after) {}

  /** Reads one bullet, without its dash. */
  void add(Place place, String text, List<String> allowedKeys) {
    Matcher bullet = BULLET.matcher(text);
    if (!bullet.matches() || !allowedKeys.contains(bullet.group(1))) {
      throw place.fail(
          "cannot read the bullet \"%s\"; expected \"KEY: VALUE\", where KEY is one of %s"
              .formatted(text, String.join(", ", allowedKeys)));
    }
    String value = bullet.group(2);
    switch (bullet.group(1)) {
      case "fires" -> fires.addAll(names(place, value));
      case "given" -> given.addAll(names(place, value));
      case "rules" -> rules.addAll(names(place, value));
      case "declines" -> addDecline(place, value);
      case "calls" -> addCalls(place, value);
      case "rows" -> setRows(place, value);
      case "notation" ->
          notation =
              Enums.getIfPresent(Notation.class, value.toUpperCase(Locale.ROOT))
                  .toJavaUtil()
                  .orElseThrow(() -> place.fail("the notations are qualified, names and calcite"));
      case "convention" -> convention = new Name(place, value);
      case "unchecked" -> addUnchecked(place, value);
      case "plan" -> setPlan(place, value);
      case "order" ->
          matchOrder =
              Enums.getIfPresent(
                      HepMatchOrder.class, value.toUpperCase(Locale.ROOT).replace(' ', '_'))
                  .toJavaUtil()
                  .orElseThrow(
                      () -> place.fail("the orders are " + List.of(HepMatchOrder.values())));
      case "limit" ->
          matchLimit = Integer.valueOf(checked(value, "[1-9]\\d?", place, "a number from 1 to 99"));
      case "converter" ->
          names(place, value)
              .forEach(
                  step ->
                      converter.add(
                          checked(
                              step.text(),
                              "expand|decorrelate|trim|none",
                              place,
                              "expand, decorrelate, trim or none")));
      default -> throw new IllegalArgumentException(text);
    }
  }

  private static String checked(String value, String form, Place place, String expected) {
    if (!value.matches(form)) {
      throw place.fail("expected " + expected + ", not \"" + value + "\"");
    }
    return value;
  }

  /** Takes from the file's bullets what this case does not say itself. */
  void inherit(Bullets file) {
    matchOrder = matchOrder != null ? matchOrder : file.matchOrder;
    matchLimit = matchLimit != null ? matchLimit : file.matchLimit;
    if (converter.isEmpty()) {
      converter.addAll(file.converter);
    }
    notation = notation != null ? notation : file.notation;
    convention = convention != null ? convention : file.convention;
    if (given.isEmpty()) {
      given.addAll(file.given);
    }
    if (rules.isEmpty()) {
      rules.addAll(file.rules);
    }
  }

  boolean expectsToFire(String rule) {
    return fires.stream().anyMatch(name -> name.text().equals(rule));
  }

  boolean expectsToDecline(String rule) {
    return declines.stream().anyMatch(decline -> decline.rule().text().equals(rule));
  }

  private static List<Name> names(Place place, String list) {
    return Pattern.compile(",").splitAsStream(list).map(n -> new Name(place, n.strip())).toList();
  }

  private void addDecline(Place place, String value) {
    String[] parts = value.split(",", 2);
    String reason = parts.length > 1 ? parts[1].strip() : "";
    declines.add(new Decline(new Name(place, parts[0].strip()), reason));
  }

  private void addCalls(Place place, String value) {
    Matcher counts = CALLS.matcher(value);
    if (!counts.matches()) {
      throw place.fail("expected \"calls: FUNCTION BEFORE -> AFTER\", such as \"calls: f 2 -> 1\"");
    }
    int before = Integer.parseInt(counts.group(2));
    calls.add(new Calls(place, counts.group(1), before, Integer.parseInt(counts.group(3))));
  }

  private void setRows(Place place, String value) {
    if (!UNCHECKED.matcher(value).matches()) {
      throw place.fail("expected \"rows: unchecked, WHY\"");
    }
    rowsUnchecked = true;
  }

  private void setPlan(Place place, String value) {
    if (plan != null) {
      throw place.fail("the case already names a plan");
    }
    plan = new Name(place, value);
  }

  private void addUnchecked(Place place, String value) {
    Matcher check = Pattern.compile("(names|nullability|second run),\\s*\\S.*").matcher(value);
    if (!check.matches()) {
      throw place.fail(
          "expected \"unchecked: CHECK, WHY\", where CHECK is names, nullability or second run");
    }
    unchecked.add(check.group(1));
  }

  PlanNode describe(RelNode plan) {
    return requireNonNullElse(notation, Notation.NAMES).describe(plan);
  }
}
