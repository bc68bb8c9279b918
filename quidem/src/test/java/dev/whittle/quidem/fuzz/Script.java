package dev.whittle.quidem.fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The choices that made one part of a statement. Each part within it has a script of its own, so a
 * change to one leaves the others as they were.
 *
 * @param kind the same for parts that can stand in for each other
 */
record Script(Object kind, List<Integer> numbers, List<Script> parts) {
  static Script empty(Object kind) {
    return new Script(kind, new ArrayList<>(), new ArrayList<>());
  }

  /** Returns the scripts that are one step simpler, those with the greater steps first. */
  Stream<Script> simpler() {
    return Stream.of(
            Stream.of(empty(kind)),
            within().filter(part -> part.kind.equals(kind)),
            indexes(parts).map(i -> new Script(kind, numbers, with(parts, i, List.of()))),
            indexes(numbers).map(i -> new Script(kind, with(numbers, i, List.of(0)), parts)),
            indexes(parts).flatMap(i -> parts.get(i).simpler().map(part -> withPart(i, part))))
        .flatMap(scripts -> scripts);
  }

  private Stream<Script> within() {
    return parts.stream().flatMap(part -> Stream.concat(Stream.of(part), part.within()));
  }

  private Script withPart(int index, Script part) {
    return new Script(kind, numbers, with(parts, index, List.of(part)));
  }

  private static Stream<Integer> indexes(List<?> list) {
    return IntStream.range(0, list.size()).boxed();
  }

  private static <T> List<T> with(List<T> list, int index, List<T> replacement) {
    List<T> changed = new ArrayList<>(list);
    changed.remove(index);
    changed.addAll(index, replacement);
    return changed;
  }
}
