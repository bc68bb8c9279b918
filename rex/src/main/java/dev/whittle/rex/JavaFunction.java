package dev.whittle.rex;

import static java.util.Objects.requireNonNull;

import dev.whittle.rex.runtime.JsonScan;
import dev.whittle.rex.runtime.RegexScan;
import java.lang.reflect.Method;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.impl.ScalarFunctionImpl;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlReturnTypeInference;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;
import org.apiguardian.api.API;

/**
 * A function that Whittle supplies, as a static Java method. It changes no argument, and reuses no
 * result.
 *
 * <p>Each is a public class with a constructor without parameters, which is how {@code RelJson}
 * reads it back.
 */
@API(status = API.Status.INTERNAL)
public abstract class JavaFunction extends SqlUserDefinedFunction {
  protected JavaFunction(String name, SqlReturnTypeInference type, Class<?> owner, String method) {
    super(
        new SqlIdentifier(name, SqlParserPos.ZERO),
        SqlKind.OTHER_FUNCTION,
        type,
        (binding, returnType, operandTypes) -> {},
        null,
        requireNonNull(ScalarFunctionImpl.create(owner, method)));
  }

  /** Creates the step of a family, which takes two texts and gives an array of texts. */
  protected JavaFunction(String name, Class<?> owner, String method) {
    this(name, JavaFunction::texts, owner, method);
  }

  /** Returns the method that runs the function. */
  public final Method method() {
    return ((ScalarFunctionImpl) getFunction()).method;
  }

  private static RelDataType texts(SqlOperatorBinding binding) {
    RelDataTypeFactory types = binding.getTypeFactory();
    RelDataType text =
        types.createTypeWithNullability(types.createSqlType(SqlTypeName.VARCHAR), true);
    return types.createTypeWithNullability(types.createArrayType(text, -1), true);
  }

  /** Calls {@link JsonScan}. */
  public static final class Json extends JavaFunction {
    public Json() {
      super("JSON_SCAN", JsonScan.class, "scan");
    }
  }

  /** Calls {@link RegexScan}. */
  public static final class Regex extends JavaFunction {
    public Regex() {
      super("REGEXP_SCAN", RegexScan.class, "scan");
    }
  }
}
