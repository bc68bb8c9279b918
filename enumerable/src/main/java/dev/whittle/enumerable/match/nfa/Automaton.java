package dev.whittle.enumerable.match.nfa;

import com.google.common.base.Equivalence;
import com.google.common.collect.Lists;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A pattern as a graph of states. Bounded repeats are written out, so that a state and a row say
 * all there is to say of how a match can go on. That is what lets a failure be remembered.
 */
public final class Automaton {
  private static final int MAX_STATES = 100_000;

  /** Takes a row if {@code variable} is one; else tries {@code next}, then {@code otherwise}. */
  static final class State {
    static final int CHOICE = -1;
    static final int ACCEPT = -2;

    final int number;
    final int variable;
    boolean isExcluded;
    State next = this;
    State otherwise = this;

    private State(int number, int variable) {
      this.number = number;
      this.variable = variable;
    }
  }

  private final List<State> states = new ArrayList<>();
  private final State entry;

  /** Throws {@link Budget.Exceeded} if the pattern needs too many states. */
  public Automaton(Pattern pattern) {
    State accept = newState(State.ACCEPT);
    entry = new Compiler(false).compile(pattern, accept, accept);
  }

  /** Returns the variables whose rows depend on a choice, and not just on where a match begins. */
  BitSet chosenVariables() {
    State first = entry;
    while (first.variable >= 0) {
      first = first.next;
    }
    BitSet variables = new BitSet();
    BitSet seen = new BitSet();
    Deque<State> pending = new ArrayDeque<>(List.of(first));
    while (!pending.isEmpty()) {
      State state = pending.remove();
      if (!seen.get(state.number)) {
        seen.set(state.number);
        pending.addAll(List.of(state.next, state.otherwise));
        if (state.variable >= 0) {
          variables.set(state.variable);
        }
      }
    }
    return variables;
  }

  State entry() {
    return entry;
  }

  State[] states() {
    return states.toArray(State[]::new);
  }

  private State newState(int variable) {
    checkSize(states.size());
    State state = new State(states.size(), variable);
    states.add(state);
    return state;
  }

  private static void checkSize(int size) {
    if (size >= MAX_STATES) {
      throw new Budget.Exceeded(
          String.format(
              Locale.ROOT,
              "The pattern is too large: with its counted repeats and PERMUTEs written out, it has over %,d states",
              MAX_STATES));
    }
  }

  private static boolean canBeEmpty(Pattern pattern) {
    if (pattern instanceof Pattern.Repeat repeat) {
      return repeat.min() == 0 || canBeEmpty(repeat.body());
    }
    if (pattern instanceof Pattern.Alternation alternation) {
      return alternation.options().stream().anyMatch(Automaton::canBeEmpty);
    }
    if (pattern instanceof Pattern.Sequence sequence) {
      return sequence.parts().stream().allMatch(Automaton::canBeEmpty);
    }
    if (pattern instanceof Pattern.Permutation permutation) {
      return permutation.parts().stream().allMatch(Automaton::canBeEmpty);
    }
    return pattern instanceof Pattern.Exclusion exclusion && canBeEmpty(exclusion.body());
  }

  /**
   * Where to go on: from {@code empty} if the innermost round of a repeat has taken no row so far,
   * else from {@code taken}. An optional round that takes no row is the last, so every loop ends.
   */
  private record Exits(State empty, State taken) {}

  /** Compiles back to front. */
  private final class Compiler {
    private final boolean excludes;
    private final Map<List<Object>, State> compiled = new HashMap<>();

    Compiler(boolean excludes) {
      this.excludes = excludes;
    }

    State compile(Pattern pattern, State empty, State taken) {
      Exits exits = new Exits(canBeEmpty(pattern) ? empty : taken, taken);
      // The orders of a PERMUTE are many and alike, and would collide if hashed by value.
      List<Object> key =
          List.of(
              pattern instanceof Pattern.Sequence ? Equivalence.identity().wrap(pattern) : pattern,
              exits);
      State state = compiled.get(key);
      if (state == null) {
        state = build(pattern, exits);
        compiled.put(key, state);
      }
      return state;
    }

    private State build(Pattern pattern, Exits exits) {
      if (pattern instanceof Pattern.Variable variable) {
        State state = newState(variable.number());
        state.isExcluded = excludes;
        state.next = exits.taken;
        return state;
      }
      if (pattern instanceof Pattern.Sequence sequence) {
        Exits rest = exits;
        for (Pattern part : Lists.reverse(sequence.parts())) {
          rest = before(part, rest);
        }
        return rest.empty;
      }
      if (pattern instanceof Pattern.Alternation alternation) {
        return firstOf(alternation.options(), exits);
      }
      if (pattern instanceof Pattern.Permutation permutation) {
        return firstOf(orders(permutation.parts()), exits);
      }
      if (pattern instanceof Pattern.Exclusion exclusion) {
        return new Compiler(true).compile(exclusion.body(), exits.empty, exits.taken);
      }
      return repeat((Pattern.Repeat) pattern, exits);
    }

    private Exits before(Pattern part, Exits rest) {
      return new Exits(
          compile(part, rest.empty, rest.taken), compile(part, rest.taken, rest.taken));
    }

    private State firstOf(List<Pattern> options, Exits exits) {
      State later = compile(options.get(options.size() - 1), exits.empty, exits.taken);
      for (Pattern option : Lists.reverse(options.subList(0, options.size() - 1))) {
        State choice = newState(State.CHOICE);
        choice.next = compile(option, exits.empty, exits.taken);
        choice.otherwise = later;
        later = choice;
      }
      return later;
    }

    /** Orders may share their first part only if it has no choice of its own to prefer. */
    private List<Pattern> orders(List<Pattern> parts) {
      if (parts.size() == 1) {
        return parts;
      }
      List<Pattern> orders = new ArrayList<>();
      for (int i = 0; i < parts.size(); i++) {
        Pattern first = parts.get(i);
        List<Pattern> others = new ArrayList<>(parts);
        others.remove(i);
        for (Pattern rest :
            first instanceof Pattern.Variable
                ? List.of(new Pattern.Permutation(others))
                : orders(others)) {
          orders.add(new Pattern.Sequence(List.of(first, rest)));
        }
        checkSize(orders.size());
      }
      return orders;
    }

    private State repeat(Pattern.Repeat repeat, Exits exits) {
      checkSize(Math.max(repeat.min(), repeat.max()));
      State later = exits.taken;
      if (repeat.max() < 0) {
        later = newState(State.CHOICE);
        offerRound(later, repeat, exits.taken, later);
      }
      for (int round = repeat.max(); round > repeat.min() + 1; round--) {
        later = offerRound(newState(State.CHOICE), repeat, exits.taken, later);
      }
      Exits rest = exits;
      if (repeat.max() != repeat.min()) {
        State taken =
            repeat.max() < 0
                ? later
                : offerRound(newState(State.CHOICE), repeat, exits.taken, later);
        State empty =
            exits.empty.equals(exits.taken)
                ? taken
                : offerRound(newState(State.CHOICE), repeat, exits.empty, later);
        rest = new Exits(empty, taken);
      }
      for (int round = 0; round < repeat.min(); round++) {
        rest = before(repeat.body(), rest);
      }
      return rest.empty;
    }

    private State offerRound(State choice, Pattern.Repeat repeat, State exit, State again) {
      State round = compile(repeat.body(), exit, again);
      choice.next = repeat.greedy() ? round : exit;
      choice.otherwise = repeat.greedy() ? exit : round;
      return choice;
    }
  }
}
