package dev.whittle.cli.schema;

import dev.whittle.cli.engine.Engine;
import dev.whittle.cli.engine.ExtraRules;
import dev.whittle.cli.engine.Rules;
import dev.whittle.cli.script.BadInput;
import dev.whittle.cli.script.Problem;
import dev.whittle.parquet.ParquetTable;
import java.sql.SQLException;
import java.util.List;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.model.ModelHandler;
import org.apache.calcite.schema.Table;
import org.apache.calcite.schema.impl.AbstractSchema;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.parser.SqlParserUtil;
import org.apache.calcite.tools.Programs;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** A connection through each driver, both over the same tables. */
public record Database(CalciteConnection stock, CalciteConnection whittle, Rules rules) {
  public Engine stockEngine() {
    return new Engine("stock Calcite", stock, ExtraRules.NONE, Programs.standard());
  }

  public Engine whittleEngine() {
    return new Engine("Whittle", whittle, rules.extra(), rules.program());
  }

  public void create(CreateTable create) throws SQLException {
    add(create, new ListTable(create.rowType(), false));
  }

  /** Adds a table under the name that an unquoted {@code name} in a query stands for. */
  public void add(String name, Table table) throws SQLException {
    String cased = SqlParserUtil.toCase(name, stock.config().unquotedCasing());
    SqlIdentifier identifier = new SqlIdentifier(cased, SqlParserPos.ZERO);
    add(new CreateTable(identifier, table.getRowType(stock.getTypeFactory()), false, false), table);
  }

  void add(CreateTable create, Table table) throws SQLException {
    String name = Util.last(create.name().names);
    for (CalciteConnection connection : List.of(stock, whittle)) {
      CalciteSchema schema = schemaOf(create.name(), connection);
      CalciteSchema.TableEntry old = schema.getTable(name, isCaseSensitive());
      if (old != null) {
        boolean demo = old.getTable() instanceof ListTable list && list.isDemo();
        if (create.ifNotExists() && !demo) {
          return;
        }
        if (!create.replace() && !demo) {
          throw new BadInput(create.name().getParserPosition(), "table '" + name + "' exists");
        }
        schema.removeTable(old.name);
      }
      // Stock Calcite holds only milliseconds.
      schema.add(
          name,
          connection.equals(stock)
                  && table instanceof ParquetTable parquet
                  && parquet.needsExactTypes()
              ? parquet.cuttingTimes()
              : table);
    }
  }

  /** Adds a function as a model does, under the name that an unquoted {@code name} stands for. */
  public void addFunction(String name, String className, @Nullable String method) {
    String cased = SqlParserUtil.toCase(name, stock.config().unquotedCasing());
    for (CalciteConnection connection : List.of(stock, whittle)) {
      try {
        ModelHandler.addFunctions(
            connection.getRootSchema(), cased, List.of(), className, method, /* upCase= */ false);
      } catch (RuntimeException | LinkageError e) {
        throw new BadInput("cannot load the function " + name + ": " + Problem.of(e).message());
      }
    }
  }

  ListTable find(SqlIdentifier name) throws SQLException {
    CalciteSchema.TableEntry entry =
        schemaOf(name, stock).getTable(Util.last(name.names), isCaseSensitive());
    if (entry != null && entry.getTable() instanceof ListTable table) {
      return table;
    }
    throw new BadInput(name.getParserPosition(), "the script has created no table '" + name + "'");
  }

  boolean isCaseSensitive() {
    return stock.config().caseSensitive();
  }

  /** Returns how the connections parse SQL. */
  SqlParser.Config parserConfig() {
    CalciteConnectionConfig config = stock.config();
    return SqlParser.config()
        .withQuoting(config.quoting())
        .withQuotedCasing(config.quotedCasing())
        .withUnquotedCasing(config.unquotedCasing())
        .withConformance(config.conformance());
  }

  /** Returns the schema that a table's name points into, which is made if it is new. */
  private CalciteSchema schemaOf(SqlIdentifier table, CalciteConnection connection)
      throws SQLException {
    List<String> path = Util.skipLast(table.names);
    if (path.isEmpty() && connection.getSchema() != null) {
      path = List.of(connection.getSchema());
    }
    CalciteSchema schema = CalciteSchema.from(connection.getRootSchema());
    for (String name : path) {
      CalciteSchema child = schema.getSubSchema(name, isCaseSensitive());
      schema = child != null ? child : schema.add(name, new AbstractSchema());
    }
    return schema;
  }
}
