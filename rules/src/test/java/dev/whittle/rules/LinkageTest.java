package dev.whittle.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The rules are compiled against one Calcite and run on others, which must have all that they name.
 */
class LinkageTest {
  @Test
  void everyMemberOfCalciteThatIsUsedExists() {
    List<JavaAccess<?>> uses =
        new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .importPackages("dev.whittle")
                .stream()
                .flatMap(type -> type.getAccessesFromSelf().stream())
                .filter(
                    use ->
                        use.getTargetOwner().getName().startsWith("org.apache.calcite")
                            && !use.getTargetOwner().isArray())
                .toList();
    assertTrue(uses.size() > 1_000);
    assertEquals(
        List.of(),
        uses.stream()
            .filter(use -> use.getTarget().resolveMember().isEmpty() && !isOfObject(use))
            .map(JavaAccess::getDescription)
            .toList());
  }

  private static boolean isOfObject(JavaAccess<?> use) {
    return Stream.of(Object.class.getMethods())
        .anyMatch(method -> method.getName().equals(use.getName()));
  }
}
