package dev.whittle.rules.expand;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.whittle.rex.Expr;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.util.ImmutableBitSet;

/** The cells of an Expand that is being laid out: columns first, then branches. */
final class BranchTable {
  private final List<String> names = new ArrayList<>();
  private final List<Expr> blanks = new ArrayList<>();
  private final List<List<Expr>> branches = new ArrayList<>();
  private final List<ImmutableBitSet> gates = new ArrayList<>();

  /** The columns that one kind of branch fills. Other branches leave them blank. */
  final class Section {
    private final Map<Expr, Integer> values = new HashMap<>();
    private final Map<Expr, Integer> flags = new HashMap<>();

    int value(Expr value, String name, Expr blank) {
      return values.computeIfAbsent(value, key -> column(name, blank));
    }

    int flag(Expr condition, Expr blank) {
      return flags.computeIfAbsent(condition, key -> column("$if" + names.size(), blank));
    }

    ImmutableBitSet flags() {
      return ImmutableBitSet.of(flags.values());
    }

    void fill(Map<Integer, Expr> cells) {
      values.forEach((value, column) -> cells.put(column, value));
      flags.forEach((value, column) -> cells.put(column, value));
    }
  }

  /** Adds a column that holds {@code blank} in the branches that do not fill it. */
  int column(String name, Expr blank) {
    names.add(name);
    blanks.add(blank);
    return names.size() - 1;
  }

  void branch(Map<Integer, Expr> cells, ImmutableBitSet branchGates) {
    List<Expr> branch = new ArrayList<>(blanks);
    cells.forEach(branch::set);
    branches.add(branch);
    gates.add(branchGates);
  }

  int width() {
    return names.size();
  }

  /** Makes the Expand. What several cells compute stays below it, so that no work is added. */
  Expand build(ExpandInput input) {
    Multiset<Expr> cells = HashMultiset.create();
    Set<Expr> below = new LinkedHashSet<>();
    for (List<Expr> branch : branches) {
      branch.stream()
          .filter(cell -> cell.isComputed() && cells.add(cell, 1) > 0)
          .forEach(below::add);
    }
    ExpandInput.Split split = input.split(below, branches, gates);
    return LogicalExpand.create(
        split.input(), split.branches(), SqlValidatorUtil.uniquify(names, true));
  }
}
