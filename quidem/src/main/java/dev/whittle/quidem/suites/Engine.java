package dev.whittle.quidem.suites;

import java.sql.DriverManager;
import java.sql.SQLException;
import org.apache.calcite.jdbc.CalciteConnection;

/** The two drivers that the suites compare. */
public enum Engine {
  STOCK("jdbc:calcite:"),
  WHITTLE("jdbc:whittle:");

  private final String url;

  Engine(String url) {
    this.url = url;
  }

  CalciteConnection connect(String properties) throws SQLException {
    return DriverManager.getConnection(url + properties).unwrap(CalciteConnection.class);
  }
}
