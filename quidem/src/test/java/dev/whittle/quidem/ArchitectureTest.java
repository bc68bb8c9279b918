package dev.whittle.quidem;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaPackage;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the directions in which modules and packages may depend on each other. */
class ArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .importPaths(
              Stream.of(
                      "rex",
                      "rules",
                      "enumerable",
                      "parquet",
                      "explain",
                      "plan-tests",
                      "cli",
                      "flink")
                  .map(module -> Path.of("..", module, "target", "classes"))
                  .toList());

  @Test
  void modulesDependOneWay() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .withOptionalLayers(true)
        .layer("rex")
        .definedBy("dev.whittle.rex..")
        .layer("rules")
        .definedBy("dev.whittle.rules..")
        .layer("enumerable")
        .definedBy("dev.whittle.enumerable..")
        .layer("parquet")
        .definedBy("dev.whittle.parquet..")
        .layer("flink")
        .definedBy("dev.whittle.flink..")
        .layer("explain")
        .definedBy("dev.whittle.explain..")
        .layer("kit")
        .definedBy("dev.whittle.plantests..")
        .layer("cli")
        .definedBy("dev.whittle.cli..")
        .whereLayer("rex")
        .mayNotAccessAnyLayer()
        .whereLayer("explain")
        .mayNotAccessAnyLayer()
        .whereLayer("rules")
        .mayOnlyAccessLayers("rex")
        .whereLayer("enumerable")
        .mayOnlyAccessLayers("rex", "rules")
        .whereLayer("parquet")
        .mayOnlyAccessLayers("rex", "rules")
        .whereLayer("flink")
        .mayOnlyAccessLayers("rex", "rules")
        .whereLayer("flink")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("kit")
        .mayOnlyAccessLayers("explain")
        .whereLayer("cli")
        .mayNotBeAccessedByAnyLayer()
        .check(CLASSES);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    enumerable.runtime       |
    enumerable.codegen       | runtime
    enumerable.operator      | codegen runtime
    enumerable.barrier       | operator
    enumerable.time          | barrier runtime
    enumerable.workaround    | barrier runtime
    enumerable.match.nfa     |
    enumerable.match.runtime | match.nfa runtime
    enumerable.match.sql     |
    enumerable.match         | match.nfa match.runtime codegen runtime
    enumerable.plan          | barrier time workaround codegen operator runtime match match.nfa
    cli.report               |
    cli.script               | report
    cli.engine               | script
    cli.schema               | script engine
    cli.analyze              | script engine schema report
    """)
  void packageUsesOnlyThoseBelowIt(String name, String below) {
    String module = "dev.whittle." + name.substring(0, name.indexOf('.'));
    Set<String> allowed =
        Stream.of(Objects.toString(below, "").split(" "))
            .map(other -> module + "." + other)
            .collect(Collectors.toSet());
    JavaPackage own = CLASSES.getPackage("dev.whittle." + name);
    assertEquals(
        List.of(),
        own.getPackageDependenciesFromThisPackage().stream()
            .map(JavaPackage::getName)
            .filter(other -> other.startsWith(module) && !allowed.contains(other))
            .toList());
  }

  @Test
  void packagesHaveNoCycles() {
    slices().matching("dev.whittle.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void rexKnowsNoOperators() {
    noClasses()
        .that()
        .resideInAPackage("dev.whittle.rex..")
        .should()
        .dependOnClassesThat()
        .areAssignableTo("org.apache.calcite.rel.RelNode")
        .check(CLASSES);
  }

  @Test
  void theMatcherKnowsOnlyRowsAndConditions() {
    noClasses()
        .that()
        .resideInAPackage("dev.whittle.enumerable.match.nfa")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.calcite..", "dev.whittle.rex..", "dev.whittle.rules..")
        .check(CLASSES);
  }

  /** Flink's default class loader hides its planner, and Calcite, from the application. */
  @Test
  void flinkEntryPointKnowsNoPlanner() {
    noClasses()
        .that()
        .resideInAPackage("dev.whittle.flink")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.calcite..", "..planner..", "dev.whittle.r*..")
        .allowEmptyShould(true)
        .check(CLASSES);
  }

  @Test
  void rulesKnowNoEngine() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.whittle.rex..", "dev.whittle.rules..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.calcite.adapter..", "org.apache.flink..")
        .check(CLASSES);
  }
}
