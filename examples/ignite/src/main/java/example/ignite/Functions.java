package example.ignite;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.hash.Hashing;
import org.apache.ignite.cache.query.annotations.QuerySqlFunction;

/** The functions of the example's SQL. */
public final class Functions {
  /** Each call since the last query began, as its text. */
  static final Multiset<String> CALLS = ConcurrentHashMultiset.create();

  private Functions() {}

  @QuerySqlFunction(deterministic = true)
  public static Integer f(Integer x) {
    CALLS.add("f(" + x + ")");
    return x == null ? null : x / 2;
  }

  /** Turns NULL into a value, and fails for 13. */
  @QuerySqlFunction(deterministic = true)
  public static Integer g(Integer x) {
    CALLS.add("g(" + x + ")");
    return x == null ? 7 : x + 1 / (x - 13);
  }

  /** Ignite takes a function for non-deterministic unless it says otherwise. */
  @QuerySqlFunction
  public static Integer tick(Integer x) {
    CALLS.add("tick(" + x + ")");
    return x;
  }

  /** Takes some tens of microseconds, as a model's score might. */
  @QuerySqlFunction(deterministic = true)
  public static int score(int x) {
    int hash = x;
    for (int round = 0; round < 500; round++) {
      hash = Hashing.sha256().hashInt(hash).asInt();
    }
    return Math.floorMod(hash, 100);
  }
}
