package dev.whittle.quidem.fuzz;

import java.util.ArrayList;
import java.util.List;

/** Makes arrays and maps that one clause uses again and again, and changes or overwrites. */
final class RandomCollections {
  private final Choices choose;
  private final Scope scope;
  private final List<String> arrays = new ArrayList<>();
  private String map;

  RandomCollections(Choices choose, Scope scope) {
    this.choose = choose;
    this.scope = scope;
  }

  /** Returns a number that is read from a collection. */
  String number() {
    String index = choose.of("[1]", "[2]");
    return switch (choose.nextInt(6)) {
      case 0 -> map() + choose.of("['a']", "['b']");
      case 1 ->
          "CAST(REUSED(%s, %s)%s AS INTEGER)"
              .formatted(scope.repeatedLeaf(), scope.repeatedLeaf(), index);
      case 2 -> Sql.either("ARRAY_REVERSE(", "list_reverse(") + array() + ")" + index;
      case 3 ->
          Sql.either("SORT_ARRAY(", "list_sort(")
              + array()
              + Sql.either(")", ", 'ASC', 'NULLS FIRST')")
              + index;
      default -> array() + index;
    };
  }

  private String array() {
    if (arrays.isEmpty() || choose.oneIn(4)) {
      String pair = "ARRAY[%s, %s]".formatted(scope.leaf(), scope.leaf());
      arrays.add(
          switch (choose.nextInt(3)) {
            case 0 -> "(" + pair + ")";
            case 1 -> "ARRAY_APPEND(" + pair + ", 1)";
            default -> "MAP_VALUES(" + map() + ")";
          });
    }
    return choose.of(arrays);
  }

  private String map() {
    if (map == null) {
      map =
          "("
              + Sql.either("MAP['a', ", "MAP {'a': ")
              + scope.leaf()
              + Sql.either(", 'b', ", ", 'b': ")
              + scope.leaf()
              + Sql.either("]", "}")
              + ")";
    }
    return map;
  }
}
