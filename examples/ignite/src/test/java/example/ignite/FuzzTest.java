package example.ignite;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.Throwables;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.collect.TreeMultiset;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Runs random queries with and without Whittle. {@code -Dfuzz.seed} and {@code -Dfuzz.queries} say
 * which.
 */
class FuzzTest {
  private static final long FIRST = Long.getLong("fuzz.seed", 0);
  private static final long COUNT = Long.getLong("fuzz.queries", 100);

  private static final int RETRIES = 8;

  @Test
  void noOtherRowNoNewErrorAndNoFurtherCall() {
    Multiset<String> findings = TreeMultiset.create();
    for (long seed = FIRST; seed < FIRST + COUNT; seed++) {
      String query = new RandomQuery(seed).query(1);
      String finding = judge(query);
      findings.add(finding);
      if (finding.startsWith("WORSE")) {
        System.out.printf("%s at seed %d: %s%n", finding, seed, query);
      }
    }
    System.out.println(findings);
    assertEquals(
        List.of(), findings.stream().filter(finding -> finding.startsWith("WORSE")).toList());
    assertTrue(findings.count("fewer calls") > COUNT / 10, "too few queries have a call to save");
  }

  private static String judge(String query) {
    String finding = compare(query);
    // Nodes work ahead, and a query that ends early stops them wherever they are.
    for (int run = 0;
        run < RETRIES && finding.matches("WORSE: (more rows are sent|a further call)");
        run++) {
      finding = compare(query);
    }
    return finding;
  }

  private static String compare(String query) {
    Grid.Result stock;
    Grid.Result whittle;
    try {
      stock = Grid.INSTANCE.stock(query);
    } catch (RuntimeException | AssertionError | StackOverflowError e) {
      return "stock fails";
    }
    try {
      whittle = Grid.INSTANCE.whittle(query);
    } catch (RuntimeException | AssertionError | StackOverflowError e) {
      return "WORSE: " + Throwables.getRootCause(e);
    }
    if (!stock.rows().equals(whittle.rows())) {
      return "WORSE: other rows";
    }
    if (whittle.rowsSent() > stock.rowsSent()) {
      return "WORSE: more rows are sent";
    }
    if (!Multisets.containsOccurrences(stock.calls(), whittle.calls())) {
      return "WORSE: a further call";
    }
    return whittle.calls().size() < stock.calls().size() ? "fewer calls" : "the same";
  }
}
