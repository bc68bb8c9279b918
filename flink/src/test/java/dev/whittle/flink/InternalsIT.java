package dev.whittle.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassReader;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassVisitor;
import org.apache.flink.shaded.asm9.org.objectweb.asm.MethodVisitor;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Fails when a release changes a method whose work the package {@code planner.nodes} does in its
 * place. Read the new source then, and change the copy and the list here together.
 */
@Tag("planner-jar")
class InternalsIT {
  private static final String NODES = "org.apache.flink.table.planner.plan.nodes.";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """

      physical.stream.StreamPhysicalCalc | translateToExecNode | getProjectList getCondition expandLocalRef unwrapTableConfig getRowType toLogicalRowType getRelDetailedDescription
      physical.batch.BatchPhysicalCalc | translateToExecNode | getProjectList getCondition expandLocalRef unwrapTableConfig getRowType toLogicalRowType getRelDetailedDescription
      physical.stream.StreamPhysicalMatch | translateToExecNode | unwrapTableConfig createMatchSpec getRowType toLogicalRowType getRelDetailedDescription
      """)
  void methodMakesTheCallsThatItDid(String owner, String method, String calls) throws IOException {
    Set<String> found = new LinkedHashSet<>();
    new ClassReader(NODES + owner)
        .accept(
            new ClassVisitor(Opcodes.ASM9) {
              @Override
              public MethodVisitor visitMethod(
                  int access, String name, String type, String signature, String[] thrown) {
                return !name.equals(method)
                    ? null
                    : new MethodVisitor(Opcodes.ASM9) {
                      @Override
                      public void visitMethodInsn(
                          int opcode,
                          String target,
                          String called,
                          String descriptor,
                          boolean isInterface) {
                        if (target.startsWith("org/apache")
                            && !called.equals("getLogicalMatch")
                            && !called.startsWith("<")) {
                          found.add(called);
                        }
                      }
                    };
              }
            },
            0);
    assertEquals(calls, String.join(" ", found));
  }
}
