package dev.whittle.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassReader;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassVisitor;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Handle;
import org.apache.flink.shaded.asm9.org.objectweb.asm.MethodVisitor;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Type;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The rules are compiled against a newer Calcite and Guava than Flink has. This checks that every
 * method and field that the jar names is there, whether or not another test reaches it.
 */
@Tag("planner-jar")
class LinkageIT {
  private final Set<String> missing = new TreeSet<>();
  private int checked;

  @Test
  void jarLinksAgainstFlinksPlanner() throws Exception {
    File file =
        new File(WhittleFlink.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    try (JarFile jar = new JarFile(file)) {
      for (JarEntry entry : jar.stream().filter(e -> e.getName().endsWith(".class")).toList()) {
        assertTrue(entry.getName().startsWith("dev/whittle/flink/"), entry::getName);
        new ClassReader(jar.getInputStream(entry))
            .accept(
                new ClassVisitor(Opcodes.ASM9) {
                  @Override
                  public MethodVisitor visitMethod(
                      int access, String name, String type, String signature, String[] thrown) {
                    return new References();
                  }
                },
                0);
      }
    }
    assertEquals(Set.of(), missing);
    assertTrue(checked > 1_000);
  }

  private void check(String owner, String name, String descriptor) {
    if (!owner.startsWith("org/apache/")) {
      return;
    }
    checked++;
    try {
      Class<?> type = Class.forName(owner.replace('/', '.'), false, getClass().getClassLoader());
      if (Stream.concat(members(type), members(Object.class))
          .noneMatch((name + descriptor)::equals)) {
        missing.add(owner + "." + name + descriptor);
      }
    } catch (ClassNotFoundException e) {
      missing.add(owner);
    }
  }

  private static Stream<String> members(Class<?> type) {
    return Stream.of(
            Arrays.stream(type.getDeclaredFields())
                .map(f -> f.getName() + Type.getDescriptor(f.getType())),
            Arrays.stream(type.getDeclaredMethods())
                .map(m -> m.getName() + Type.getMethodDescriptor(m)),
            Arrays.stream(type.getDeclaredConstructors())
                .map(c -> "<init>" + Type.getConstructorDescriptor(c)),
            Stream.concat(
                    Stream.ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()))
                .flatMap(LinkageIT::members))
        .flatMap(members -> members);
  }

  private final class References extends MethodVisitor {
    References() {
      super(Opcodes.ASM9);
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
      check(owner, name, descriptor);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      check(owner, name, descriptor);
    }

    @Override
    public void visitInvokeDynamicInsn(
        String name, String descriptor, Handle bootstrap, Object... arguments) {
      for (Object argument : arguments) {
        if (argument instanceof Handle target) {
          check(target.getOwner(), target.getName(), target.getDesc());
        }
      }
    }
  }
}
