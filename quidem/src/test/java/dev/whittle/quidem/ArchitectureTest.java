package dev.whittle.quidem;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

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
        .mayOnlyAccessLayers("rules")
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
        .resideInAPackage("dev.whittle.enumerable.matcher")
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
