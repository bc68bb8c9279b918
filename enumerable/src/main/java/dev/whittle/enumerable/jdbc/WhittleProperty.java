package dev.whittle.enumerable.jdbc;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import dev.whittle.enumerable.match.nfa.Budget;
import dev.whittle.enumerable.plan.CompiledProgram;
import dev.whittle.enumerable.runtime.HeldLimits;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.program.RuleChoice;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.calcite.avatica.ConnectionConfigImpl;
import org.apache.calcite.avatica.ConnectionProperty;

/** The connection properties that Whittle adds to Calcite's. */
enum WhittleProperty implements ConnectionProperty {
  DISABLED_RULES("disabledRules", ""),
  ENABLED_RULES("enabledRules", ""),
  FUNCTION_COSTS("functionCosts", ""),
  MATCH_MAX_STEPS("matchMaxSteps", String.valueOf(Budget.Limits.DEFAULT.steps())),
  MATCH_MAX_BYTES("matchMaxBytes", String.valueOf(Budget.Limits.DEFAULT.bytes())),
  REUSE_MAX_BYTES("reuseMaxBytes", String.valueOf(HeldLimits.DEFAULT.reuseBytes())),
  SPOOL_MAX_BYTES("spoolMaxBytes", String.valueOf(HeldLimits.DEFAULT.spoolBytes()));

  private final String camelName;
  private final String defaultValue;

  WhittleProperty(String camelName, String defaultValue) {
    this.camelName = camelName;
    this.defaultValue = defaultValue;
  }

  static CompiledProgram program(Properties properties) {

    return new CompiledProgram(
        RuleChoice.DEFAULT
            .withPolicy(
                ReusePolicy.DEFAULT.withFunctionCosts(FUNCTION_COSTS.wrap(properties).getString()))
            .with(ENABLED_RULES.names(properties))
            .without(DISABLED_RULES.names(properties)),
        new Budget.Limits(MATCH_MAX_STEPS.count(properties), MATCH_MAX_BYTES.count(properties)),
        new HeldLimits(REUSE_MAX_BYTES.count(properties), SPOOL_MAX_BYTES.count(properties)));
  }

  private List<String> names(Properties properties) {
    return Splitter.on(',')
        .trimResults()
        .omitEmptyStrings()
        .splitToList(wrap(properties).getString());
  }

  private long count(Properties properties) {
    String text = wrap(properties).getString();
    Long count = Longs.tryParse(text.strip());
    if (count == null || count <= 0) {
      throw new IllegalArgumentException(
          camelName + " must be a whole number above 0, not '" + text + "'");
    }
    return count;
  }

  @Override
  public String camelName() {
    return camelName;
  }

  @Override
  public Object defaultValue() {
    return defaultValue;
  }

  @Override
  public Type type() {
    return Type.STRING;
  }

  @Override
  public Class<?> valueClass() {
    return String.class;
  }

  @Override
  public boolean required() {
    return false;
  }

  @Override
  public ConnectionConfigImpl.PropEnv wrap(Properties properties) {
    Map<String, ConnectionProperty> byName =
        Map.of(Ascii.toUpperCase(camelName), this, name(), this);
    return new ConnectionConfigImpl.PropEnv(ConnectionConfigImpl.parse(properties, byName), this);
  }
}
