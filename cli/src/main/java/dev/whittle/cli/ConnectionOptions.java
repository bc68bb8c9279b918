package dev.whittle.cli;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.google.common.base.Throwables;
import dev.whittle.cli.schema.Database;
import dev.whittle.cli.schema.DemoSchema;
import dev.whittle.cli.script.BadInput;
import dev.whittle.cli.script.Problem;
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
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.config.Lex;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.sql.fun.SqlLibrary;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that become connection properties. */
final class ConnectionOptions {
  private static final Pattern FUNCTION = Pattern.compile("([^=]+)=([^#]+)(?:#(.+))?");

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
      names = "--function",
      paramLabel = "NAME=CLASS[#METHOD]",
      description = "A Java function; without a method, the class's eval. May be repeated.")
  private List<String> functions = new ArrayList<>();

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

  void addFunctionsTo(Database database) {
    for (String function : functions) {
      Matcher parts = FUNCTION.matcher(function);
      if (!parts.matches()) {
        throw new BadInput(
            "--function takes NAME=CLASS#METHOD, such as slug=com.acme.Text#slug, not " + function);
      }
      database.addFunction(parts.group(1), parts.group(2), parts.group(3));
    }
  }

  CalciteConnection connect(String url) throws SQLException {
    if (model != null && !Files.isRegularFile(model)) {
      throw new BadInput(model + ": no such file");
    }
    try {
      Connection connection = DriverManager.getConnection(url, properties());
      return connection.unwrap(CalciteConnection.class);
    } catch (SQLException | RuntimeException e) {
      if (model == null) {
        throw e;
      }
      throw new BadInput("cannot connect with " + model + ": " + modelFault(e));
    }
  }

  private static String modelFault(Exception error) {
    for (Throwable link : Throwables.getCausalChain(error)) {
      if (link instanceof JsonProcessingException syntax
          && syntax.getLocation() != null
          && !(Throwables.getRootCause(error) instanceof ClassNotFoundException)) {
        return "line "
            + syntax.getLocation().getLineNr()
            + ": "
            + syntax.getOriginalMessage().lines().findFirst().orElse("");
      }
    }
    return Problem.of(error).message();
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
    StringBuilder fun = new StringBuilder(SqlLibrary.STANDARD.fun);
    libraries.forEach(library -> fun.append(',').append(library.fun));
    properties.setProperty("fun", fun.toString());
    properties.setProperty("conformance", conformance.name());
    return properties;
  }
}
