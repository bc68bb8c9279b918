package dev.whittle.flink.planner.nodes;

import static java.util.Objects.requireNonNull;

import dev.whittle.flink.WhittleOptions;
import dev.whittle.rex.JavaFunction;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.calcite.rex.RexCall;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.codegen.CodeGenUtils;
import org.apache.flink.table.planner.codegen.CodeGeneratorContext;
import org.apache.flink.table.planner.codegen.ExprCodeGenerator;
import org.apache.flink.table.planner.codegen.GeneratedExpression;
import scala.Option;

/**
 * Calls the step of a family, which takes two texts and gives a list of texts. Its classes travel
 * in the job beside Flink's generated code, so a TaskManager needs no jar of Whittle.
 */
final class ShippedStep {
  private static final Pattern SHIPPED = Pattern.compile("dev/whittle/flink/shipped/[\\w$]+");

  /** On a Java that is too old for the classes, the step gives NULL, and Flink's functions run. */
  private static final String LOAD =
      """
      try {
        %s = new org.codehaus.commons.compiler.util.reflect.ByteArrayClassLoader(%s, getClass().getClassLoader())
            .loadClass("%s").getMethod("%s", new Class[] {String.class, String.class});
      } catch (LinkageError e) {
        %1$s = null;
      }
      """;

  private static final String CALL =
      """
      %2$s
      %3$s
      java.util.List %1$sTexts = (%4$s || %5$s == null) ? null
          : (java.util.List) %5$s.invoke(null, new Object[] {%6$s.toString(), %7$s.toString()});
      Object[] %1$s = new Object[%1$sTexts == null ? 0 : %1$sTexts.size()];
      for (int %1$sAt = 0; %1$sAt < %1$s.length; %1$sAt++) {
        %1$s[%1$sAt] = %8$s.fromString((String) %1$sTexts.get(%1$sAt));
      }
      """;

  private ShippedStep() {}

  /** Has the operator load the step, and returns the field that then holds it. */
  static String load(RexCall call, CodeGeneratorContext context) {
    java.lang.reflect.Method method = ((JavaFunction) call.getOperator()).method();
    String owner = method.getDeclaringClass().getName();
    Map<String, byte[]> classes = new HashMap<>();
    addWithAllThatItUses(owner, classes);
    String step = CodeGenUtils.newName(context, "step");
    String shipped = context.addReusableObject(classes, "classes", Map.class.getName());
    context.addReusableMember("private transient java.lang.reflect.Method " + step + ";");
    context.addReusableInitStatement(LOAD.formatted(step, shipped, owner, method.getName()));
    return step;
  }

  static GeneratedExpression call(RexCall call, String step, ExprCodeGenerator generator) {
    GeneratedExpression text = generator.generateExpression(call.getOperands().get(0));
    GeneratedExpression spec = generator.generateExpression(call.getOperands().get(1));
    String name = CodeGenUtils.newName(Internals.context(generator), "scanned");
    return new GeneratedExpression(
        "new %s(%s)".formatted(CodeGenUtils.GENERIC_ARRAY(), name),
        "(%sTexts == null)".formatted(name),
        CALL.formatted(
            name,
            text.code(),
            spec.code(),
            text.nullTerm(),
            step,
            text.resultTerm(),
            spec.resultTerm(),
            CodeGenUtils.BINARY_STRING()),
        FlinkTypeFactory.toLogicalType(call.getType()),
        Option.empty());
  }

  private static void addWithAllThatItUses(String name, Map<String, byte[]> classes) {
    if (classes.containsKey(name)) {
      return;
    }
    try (InputStream file =
        WhittleOptions.class.getResourceAsStream("/" + name.replace('.', '/') + ".class")) {
      byte[] code = requireNonNull(file, name).readAllBytes();
      classes.put(name, code);
      SHIPPED
          .matcher(new String(code, StandardCharsets.ISO_8859_1))
          .results()
          .forEach(used -> addWithAllThatItUses(used.group().replace('/', '.'), classes));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
