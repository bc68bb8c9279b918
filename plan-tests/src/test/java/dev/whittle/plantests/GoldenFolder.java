package dev.whittle.plantests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.Functions;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.rules.CoreRules;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.io.TempDir;

/** A folder with one golden file, which a test writes and has the kit run. */
abstract class GoldenFolder {
  static final String FILTERED = "SELECT a FROM t WHERE F(a) > 980";

  @TempDir Path folder;

  Goldens base() {
    return Goldens.in(folder)
        .schema(Fixtures::addTo)
        .calls(Functions::calls, Functions::reset)
        .mode(UpdateMode.CHECK);
  }

  Goldens kit() {
    return base().rules(CoreRules.FILTER_TO_CALC);
  }

  static String golden(String sql, String... bullets) {
    StringBuilder text = new StringBuilder("## A case\n\n```sql\n" + sql + "\n```\n\n");
    Stream.of(bullets).forEach(bullet -> text.append("- ").append(bullet).append('\n'));
    return text.toString();
  }

  static String windows(String text) {
    return "\uFEFF" + text.replace("\n", "\r\n");
  }

  void write(String text) throws IOException {
    Files.writeString(folder.resolve("my cases.md"), text);
  }

  String read() throws IOException {
    return Files.readString(folder.resolve("my cases.md"));
  }

  void assertFails(Goldens kit, String start) {
    List<String> failures = failures(kit);
    assertEquals(1, failures.size(), failures::toString);
    assertTrue(
        failures.get(0).startsWith(folder + File.separator + "my cases.md" + start),
        failures.get(0));
  }

  static List<String> failures(Goldens kit) {
    List<String> failures = new ArrayList<>();
    kit.tests().forEach(node -> run(node, failures));
    return failures;
  }

  private static void run(DynamicNode node, List<String> failures) {
    if (node instanceof DynamicContainer container) {
      container.getChildren().forEach(child -> run(child, failures));
      return;
    }
    try {
      ((DynamicTest) node).getExecutable().execute();
    } catch (AssertionError e) {
      failures.add(e.getMessage());
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  /** A rule that makes any change that it is told to. */
  static final class Wrong extends RelOptRule {
    private final UnaryOperator<RelNode> change;

    @SuppressWarnings("deprecation")
    Wrong(Class<? extends RelNode> operator, UnaryOperator<RelNode> change) {
      super(operand(operator, any()), "Wrong");
      this.change = change;
    }

    @Override
    public void onMatch(RelOptRuleCall call) {
      call.transformTo(change.apply(call.rel(0)));
    }
  }
}
