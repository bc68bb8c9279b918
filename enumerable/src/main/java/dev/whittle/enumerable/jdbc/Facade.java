package dev.whittle.enumerable.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.reflect.Reflection;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import org.apache.calcite.avatica.AvaticaConnection;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.tools.RelRunner;
import org.jspecify.annotations.Nullable;

/**
 * Stands before Calcite's connection and statements, whose classes cannot be extended. Avatica
 * takes an instant for a local time, and buries an error under one without its class or state.
 */
final class Facade implements InvocationHandler {
  /** Cancelled, out of time, past a limit, and out of range. */
  private static final Set<String> OWN_STATES = Set.of("HY008", "HYT00", "54000", "22003");

  private static final List<Class<?>> KINDS =
      List.of(
          CalciteConnection.class,
          RelRunner.class,
          PreparedStatement.class,
          Statement.class,
          ResultSet.class);

  private final Object target;
  private final JdbcTimes times;

  /** The connection or the statement that this has come from. */
  private final @Nullable Object parent;

  private Facade(Object target, JdbcTimes times, @Nullable Object parent) {
    this.target = target;
    this.times = times;
    this.parent = parent;
  }

  static Connection of(AvaticaConnection connection) {
    return Reflection.newProxy(
        CalciteConnection.class,
        new Facade(connection, new JdbcTimes(connection::getTimeZone), null));
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // a proxy equals only itself
  public @Nullable Object invoke(Object self, Method method, @Nullable Object @Nullable [] given)
      throws Throwable {
    @Nullable Object[] arguments = given == null ? new Object[0] : given;
    String name = method.getName();
    if (name.equals("equals")) {
      return self == arguments[0];
    }
    if (name.equals("unwrap") && arguments[0] instanceof Class<?> kind && kind.isInstance(self)) {
      return self;
    }
    if ((name.equals("getConnection") || name.equals("getStatement"))
        && method.getReturnType().isInstance(parent)) {
      return parent;
    }
    if (target instanceof PreparedStatement statement && times.set(statement, name, arguments)) {
      return null;
    }
    Object time = target instanceof ResultSet rows ? times.get(rows, name, arguments) : null;
    try {
      return time != null
          ? time
          : wrap(
              method.invoke(target, arguments),
              name.equals("unwrap")
                  ? (Class<?>) requireNonNull(arguments[0])
                  : method.getReturnType(),
              self);
    } catch (InvocationTargetException e) {
      throw ownError(requireNonNull(e.getCause()));
    }
  }

  /** A result without such times is read directly, as a proxy would slow each getter. */
  private @Nullable Object wrap(@Nullable Object result, Class<?> kind, Object self)
      throws SQLException {
    if (result == null
        || !KINDS.contains(kind)
        || (result instanceof ResultSet rows && !JdbcTimes.areIn(rows.getMetaData()))) {
      return result;
    }
    return Reflection.newProxy(
        kind, new Facade(result, times, target instanceof RelRunner ? parent : self));
  }

  private static Throwable ownError(Throwable error) {
    return Throwables.getCausalChain(error).stream()
        .filter(
            cause ->
                cause instanceof SQLException own
                    && OWN_STATES.contains(String.valueOf(own.getSQLState())))
        .findFirst()
        .orElse(error);
  }
}
