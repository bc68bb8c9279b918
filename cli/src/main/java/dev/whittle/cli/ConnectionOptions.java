package dev.whittle.cli;

import dev.whittle.parquet.ParquetTable;
import dev.whittle.parquet.WideDecimals;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.calcite.config.Lex;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.sql.fun.SqlLibrary;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that become connection properties. */
final class ConnectionOptions {
  @Option(
      names = "--model",
      paramLabel = "FILE",
      description = "A Calcite model, in JSON or YAML, instead of the demo schema.")
  private @Nullable Path model;

  @Option(
      names = "--table",
      paramLabel = "NAME=FILE",
      description = "A Parquet file, or a folder of them, as a table. May be repeated.")
  private List<String> tables = new ArrayList<>();

  @Option(
      names = "--lex",
      paramLabel = "POLICY",
      description =
          "How names are quoted and matched: ${COMPLETION-CANDIDATES}."
              + " By default, with double quotes and in any case.")
  private @Nullable Lex lex;

  @Option(
      names = "--fun",
      paramLabel = "LIBRARY",
      split = ",",
      description = "Function libraries beside the standard one, such as postgresql or all.")
  private List<SqlLibrary> libraries = new ArrayList<>();

  @Option(
      names = "--conformance",
      paramLabel = "LEVEL",
      description = "Which SQL is accepted, such as LENIENT or BIG_QUERY.")
  private SqlConformanceEnum conformance = SqlConformanceEnum.DEFAULT;

  @Option(
      names = "--disable",
      paramLabel = "RULE",
      split = ",",
      description = "Rules of Whittle's to switch off.")
  private List<String> disabledRules = new ArrayList<>();

  /** Adds the Parquet tables, or the demo schema if the user brings no tables. */
  void addTablesTo(Database database) throws SQLException {
    if (model == null && tables.isEmpty()) {
      DemoSchema.addTo(database);
    }
    for (String table : tables) {
      int equals = table.indexOf('=');
      if (equals <= 0 || equals == table.length() - 1) {
        throw new BadInput("--table takes NAME=FILE, such as orders=orders.parquet, not " + table);
      }
      database.add(
          table.substring(0, equals), ParquetTable.open(Path.of(table.substring(equals + 1))));
    }
  }

  CalciteConnection connectToStock() throws SQLException {
    return connect("jdbc:calcite:", properties());
  }

  CalciteConnection connectToWhittle() throws SQLException {
    Properties properties = properties();
    properties.setProperty("disabledRules", String.join(",", disabledRules));
    return connect("jdbc:whittle:", properties);
  }

  private CalciteConnection connect(String url, Properties properties) throws SQLException {
    if (model != null && !Files.isRegularFile(model)) {
      throw new BadInput(model + ": no such file");
    }
    try {
      Connection connection = DriverManager.getConnection(url, properties);
      return connection.unwrap(CalciteConnection.class);
    } catch (SQLException | RuntimeException e) {
      if (model == null) {
        throw e;
      }
      throw new BadInput("cannot connect with " + model + ": " + Problem.of(e).message());
    }
  }

  private Properties properties() {
    Properties properties = new Properties();
    if (model != null) {
      properties.setProperty("model", model.toString());
    }
    if (!tables.isEmpty()) {
      properties.setProperty("typeSystem", WideDecimals.class.getName());
    }
    if (lex != null) {
      properties.setProperty("lex", lex.name());
    } else {
      properties.setProperty("unquotedCasing", "UNCHANGED");
      properties.setProperty("caseSensitive", "false");
    }
    StringBuilder functions = new StringBuilder(SqlLibrary.STANDARD.fun);
    libraries.forEach(library -> functions.append(',').append(library.fun));
    properties.setProperty("fun", functions.toString());
    properties.setProperty("conformance", conformance.name());
    return properties;
  }
}
