package dev.whittle.enumerable.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Properties;
import java.util.function.Supplier;
import org.apache.calcite.avatica.AvaticaConnection;
import org.apache.calcite.avatica.ConnectionProperty;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.jdbc.CalcitePrepare;
import org.jspecify.annotations.Nullable;

/**
 * The {@code jdbc:whittle:} driver: Calcite's, with Whittle's rules and compiled operators.
 *
 * <p>It takes every property of {@code jdbc:calcite:}, and these:
 *
 * <ul>
 *   <li>{@code disabledRules}: the names of rules to switch off, with commas between.
 *   <li>{@code enabledRules}: those to switch on.
 *   <li>{@code reuseMaxBytes}: the memory in which a sub-plan's rows are held to be read again.
 *   <li>{@code spoolMaxBytes}: the same for a non-deterministic one, which cannot run again.
 *   <li>{@code matchMaxSteps}: the steps that MATCH_RECOGNIZE may take from one start row.
 *   <li>{@code matchMaxBytes}: the memory that it may use beside its input rows.
 * </ul>
 */
public final class Driver extends org.apache.calcite.jdbc.Driver {
  static {
    new Driver().register();
  }

  /** Creates a driver. {@link java.sql.DriverManager} finds one without this. */
  public Driver() {}

  @Override
  protected String getConnectStringPrefix() {
    return "jdbc:whittle:";
  }

  @Override
  public CalcitePrepare createPrepare() {
    return new WhittlePrepare();
  }

  /**
   * Refuses, because Whittle works through a {@link CalcitePrepare} of its own.
   *
   * @throws UnsupportedOperationException always
   */
  @Override
  public Driver withPrepareFactory(Supplier<CalcitePrepare> prepareFactory) {
    throw new UnsupportedOperationException(
        "Another CalcitePrepare would switch Whittle off. Use Calcite's own driver, and have your"
            + " CalcitePrepare run CompiledPrograms.standard");
  }

  @Override
  protected Collection<ConnectionProperty> getConnectionProperties() {
    List<ConnectionProperty> properties = new ArrayList<>(super.getConnectionProperties());
    properties.addAll(List.of(WhittleProperty.values()));
    return properties;
  }

  @Override
  public @Nullable Connection connect(String url, Properties info) throws SQLException {
    Connection connection = super.connect(url, info);
    if (connection instanceof CalciteConnection calcite) {
      try {
        WhittleProperty.program(calcite.getProperties());
      } catch (IllegalArgumentException e) {
        connection.close();
        throw new SQLException(e.getMessage(), e);
      }
    }
    return connection == null ? null : Facade.of((AvaticaConnection) connection);
  }
}
