package dev.whittle.quidem;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import dev.whittle.plantests.Goldens;
import dev.whittle.rules.WhittlePlanners;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.Statistic;
import org.apache.calcite.schema.Statistics;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.tools.Frameworks;
import org.apache.calcite.util.ImmutableBitSet;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the golden kit over each of Calcite's {@code CoreRules}, on the queries that it fires on.
 * {@code -Dcore.rules} names the rules, and is {@code .*} for all.
 */
class CoreRulesTest {
  private static final int QUERIES_FOR_A_RULE = Integer.getInteger("core.queries", 8);

  /** Most rules match only what others have made. */
  private static final List<List<String>> PREPARATIONS =
      Stream.of(
              "",
              "FILTER_INTO_JOIN AGGREGATE_PROJECT_MERGE PROJECT_REMOVE",
              "FILTER_SUB_QUERY_TO_CORRELATE PROJECT_SUB_QUERY_TO_CORRELATE PROJECT_MERGE FILTER_PROJECT_TRANSPOSE",
              "PROJECT_TO_LOGICAL_PROJECT_AND_WINDOW PROJECT_TO_SEMI_JOIN SORT_PROJECT_TRANSPOSE",
              "PROJECT_TO_CALC FILTER_TO_CALC")
          .map(Splitter.on(' ').omitEmptyStrings()::splitToList)
          .toList();

  @TempDir Path folder;

  private static Stream<String> queries(String file) throws IOException {
    return Files.readAllLines(Path.of("src/test/resources/core-rules", file)).stream();
  }

  @Test
  void eachWrongResultIsInTheManual() throws Exception {
    String manual = Files.readString(Path.of("../docs/testing.md"));
    Set<String> unlisted = new TreeSet<>();
    Multiset<String> counts = TreeMultiset.create();
    for (Field rule : CoreRules.class.getFields()) {
      if (!rule.getName()
          .matches(System.getProperty("core.rules", "JOIN_EXPAND_OR_TO_UNION_RULE|FILTER_MERGE"))) {
        continue;
      }
      List<String> cases = cases(rule.getName());
      counts.add(cases.isEmpty() ? "rules that fire on no query" : "rules that fire");
      for (String golden : cases) {
        String failure = failure(golden);
        boolean isWrong = failure.contains("rows changed");
        counts.add(
            isWrong
                ? "cases with wrong rows"
                : failure.contains(":1: ") ? "cases that fail otherwise" : "cases that pass");
        if (failure.contains(":1: ")) {
          System.out.printf("%s: %s%n%s%n", rule.getName(), golden, failure);
        }
        if (isWrong && !manual.contains("`" + rule.getName() + "`")) {
          unlisted.add(rule.getName());
        }
      }
    }
    System.out.println(counts);
    assertTrue(counts.contains("cases with wrong rows") && counts.contains("cases that pass"));
    assertEquals(Set.of(), unlisted);
  }

  private static List<String> cases(String rule) throws Exception {
    List<String> cases = new ArrayList<>();
    for (Map.Entry<String, List<RelNode>> query : Plans.ALL.entrySet()) {
      IntStream.range(0, PREPARATIONS.size())
          .filter(i -> !PREPARATIONS.get(i).contains(rule) && fires(rule, query.getValue().get(i)))
          .limit(1)
          .mapToObj(
              i ->
                  PREPARATIONS.get(i).stream()
                      .map(name -> "- given: CoreRules." + name + "\n")
                      .collect(joining()))
          .forEach(
              given ->
                  cases.add(
                      "## A case\n```sql\n%s\n```\n%s- rules: CoreRules.%s\n- fires: CoreRules.%3$s\n- limit: 3\n- unchecked: names, rows\n- unchecked: nullability, rows\n"
                          .formatted(query.getKey(), given, rule)));
    }
    Collections.shuffle(cases, new Random(0));
    return cases.subList(0, Math.min(cases.size(), QUERIES_FOR_A_RULE));
  }

  private static boolean fires(String rule, RelNode plan) {
    try {
      return !apply(List.of(rule), 1, plan).deepEquals(plan);
    } catch (RuntimeException | AssertionError e) {
      return true;
    }
  }

  private static RelNode apply(List<String> rules, int limit, RelNode plan) {
    HepPlanner planner =
        new HepPlanner(
            HepProgram.builder()
                .addMatchLimit(limit)
                .addRuleCollection(Lists.transform(rules, CoreRulesTest::rule))
                .build());
    planner.setExecutor(RexUtil.EXECUTOR);
    planner.setRoot(plan);
    return planner.findBestExp();
  }

  private static RelOptRule rule(String name) {
    try {
      return (RelOptRule) CoreRules.class.getField(name).get(null);
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException(e);
    }
  }

  /** A case that passes every check still lacks its diff, and fails at a later line. */
  private String failure(String golden) throws IOException {
    Files.writeString(folder.resolve("case.md"), golden);
    DynamicContainer file =
        (DynamicContainer)
            Goldens.in(folder).schema(CoreRulesTest::tables).tests().findFirst().orElseThrow();
    DynamicTest test = (DynamicTest) file.getChildren().findFirst().orElseThrow();
    String message =
        String.valueOf(assertThrows(Throwable.class, test.getExecutable()).getMessage());
    return message.contains("goldens.update") ? "" : message;
  }

  /** The tables T and U have a key K, and the nullable columns A, B and S. */
  private static SchemaPlus tables(SchemaPlus root) {
    for (String name : List.of("T", "U")) {
      root.add(
          name,
          new AbstractTable() {
            @Override
            public RelDataType getRowType(RelDataTypeFactory types) {
              return types
                  .builder()
                  .add("K", SqlTypeName.INTEGER)
                  .add("A", SqlTypeName.INTEGER)
                  .nullable(true)
                  .add("B", SqlTypeName.INTEGER)
                  .nullable(true)
                  .add("S", SqlTypeName.VARCHAR)
                  .nullable(true)
                  .build();
            }

            @Override
            public Statistic getStatistic() {
              return Statistics.of(100, List.of(ImmutableBitSet.of(0)));
            }
          });
    }
    return root;
  }

  /** Each query's plan after each preparation. */
  private static final class Plans {
    static final Map<String, List<RelNode>> ALL = new LinkedHashMap<>();

    static {
      try {
        for (String query : queries("queries.sql").toList()) {
          RelNode plan =
              WhittlePlanners.convert(
                      Frameworks.newConfigBuilder()
                          .defaultSchema(tables(Frameworks.createRootSchema(false)))
                          .build(),
                      query)
                  .rel;
          ALL.put(query, PREPARATIONS.stream().map(rules -> apply(rules, 500, plan)).toList());
        }
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
