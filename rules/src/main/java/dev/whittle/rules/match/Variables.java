package dev.whittle.rules.match;

import static java.util.Objects.requireNonNull;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apiguardian.api.API;

/** The variables and subsets of a Match. */
@API(status = API.Status.INTERNAL)
public final class Variables {
  private final List<String> names;
  private final Map<String, ? extends Set<String>> subsets;

  public Variables(Match match) {
    Set<String> found = new LinkedHashSet<>();
    collect(match.getPattern(), found);
    found.addAll(match.getPatternDefinitions().keySet());
    names = List.copyOf(found);
    subsets = match.getSubsets();
  }

  private static void collect(RexNode pattern, Set<String> found) {
    if (!(pattern instanceof RexCall call)) {
      found.add(name(pattern));
    } else if (call.isA(SqlKind.PATTERN_QUANTIFIER)) {
      collect(call.getOperands().get(0), found);
    } else {
      call.getOperands().forEach(part -> collect(part, found));
    }
  }

  /** Reads a variable as a plan names it in a pattern or after SKIP TO. */
  public static String name(RexNode literal) {
    return requireNonNull(RexLiteral.stringValue(literal));
  }

  /** Returns the variables, without the subsets, in the order of their first use. */
  public List<String> names() {
    return names;
  }

  /** Returns the variables whose rows a variable, a subset or {@link Position#ANY} stands for. */
  public Set<String> members(String name) {
    Set<String> subset = subsets.get(name);
    if (subset == null) {
      return name.equals(Position.ANY) ? Set.copyOf(names) : Set.of(name);
    }
    Set<String> members = new HashSet<>();
    subset.forEach(part -> members.addAll(part.equals(name) ? Set.of() : members(part)));
    return members;
  }

  /** Calcite qualifies a plain column with the name of its table. */
  String of(RexInputRef ref) {
    String name = VariableRef.variableOf(ref);
    return names.contains(name) || subsets.containsKey(name) ? name : Position.ANY;
  }
}
