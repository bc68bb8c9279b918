package dev.whittle.cli.engine;

import dev.whittle.cli.script.BadInput;
import dev.whittle.cli.script.Problem;
import dev.whittle.rules.WhittleRules;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rel.rules.PruneEmptyRules;
import org.jspecify.annotations.Nullable;

/** Finds rules by the names that {@code --enable} and {@code --disable} take. */
public final class RuleNames {
  private static final List<Class<?>> CALCITE_HOLDERS =
      List.of(CoreRules.class, PruneEmptyRules.class);

  private RuleNames() {}

  public static List<String> ofWhittle() {
    return WhittleRules.catalogue().stream().map(RelOptRule::toString).toList();
  }

  /** Returns names such as {@code CoreRules.FILTER_MERGE}. */
  public static List<String> ofCalcite() {
    return CALCITE_HOLDERS.stream()
        .flatMap(holder -> constants(holder).map(f -> holder.getSimpleName() + "." + f.getName()))
        .sorted()
        .toList();
  }

  /** Returns the rule of a constant, or the rules of a class. */
  public static List<RelOptRule> load(String name) {
    try {
      Class<?> type = findClass(name);
      if (type != null) {
        return rulesOf(type);
      }
      int dot = name.lastIndexOf('.');
      String prefix = name.substring(0, dot + 1);
      Class<?> holder = dot < 0 ? null : findClass(name.substring(0, dot));
      if (holder == null) {
        throw unknown(
            name,
            Stream.concat(ofWhittle().stream(), ofCalcite().stream()).toList(),
            "`whittle rules` lists them; a rule of your own needs its full class name and"
                + " --classpath");
      }
      for (Field field : constants(holder).toList()) {
        if (name.equals(prefix + field.getName())) {
          return List.of((RelOptRule) field.get(null));
        }
      }
      throw unknown(
          name,
          constants(holder).map(field -> prefix + field.getName()).toList(),
          holder.getName() + " has no such public constant");
    } catch (ReflectiveOperationException | LinkageError e) {
      throw new BadInput("cannot load the rule '" + name + "': " + Problem.of(e).message());
    }
  }

  /** Returns the error for a name that is not one of {@code known}. */
  public static BadInput unknown(String name, List<String> known, String otherwise) {
    String closest = Spelling.closest(name, known);
    return new BadInput(
        "no rule '"
            + name
            + "'; "
            + (closest == null ? otherwise : "did you mean " + closest + "?"));
  }

  private static @Nullable Class<?> findClass(String name) {
    for (Class<?> holder : CALCITE_HOLDERS) {
      if (holder.getSimpleName().equals(name)) {
        return holder;
      }
    }
    try {
      return Class.forName(name);
    } catch (ClassNotFoundException e) {
      return null;
    }
  }

  /** Follows the ways in which Calcite's own rules are made. */
  private static List<RelOptRule> rulesOf(Class<?> type) throws ReflectiveOperationException {
    List<RelOptRule> rules = new ArrayList<>();
    for (Field field : constants(type).toList()) {
      rules.add((RelOptRule) field.get(null));
    }
    if (!rules.isEmpty()) {
      return rules;
    }
    for (Class<?> nested : type.getDeclaredClasses()) {
      for (Field field : nested.getDeclaredFields()) {
        if (field.getName().equals("DEFAULT") && field.get(null) instanceof RelRule.Config config) {
          return List.of(config.toRule());
        }
      }
    }
    if (RelOptRule.class.isAssignableFrom(type)
        && Arrays.stream(type.getConstructors()).anyMatch(c -> c.getParameterCount() == 0)) {
      return List.of(type.asSubclass(RelOptRule.class).getConstructor().newInstance());
    }
    throw new BadInput(
        type.getName()
            + " gives no rule; it needs a public constant that holds one, a Config.DEFAULT, or a"
            + " public constructor without parameters");
  }

  private static Stream<Field> constants(Class<?> holder) {
    return Arrays.stream(holder.getFields())
        .filter(field -> Modifier.isStatic(field.getModifiers()))
        .filter(field -> RelOptRule.class.isAssignableFrom(field.getType()))
        .filter(field -> !field.isAnnotationPresent(Deprecated.class))
        .sorted(Comparator.comparing(Field::getName));
  }
}
