package dev.whittle.cli.schema;

import dev.whittle.cli.script.BadInput;
import dev.whittle.cli.script.Problem;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.ddl.SqlColumnDeclaration;
import org.apache.calcite.sql.ddl.SqlCreateTable;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.parser.babel.SqlBabelParserImpl;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorUtil;

/** What a CREATE TABLE statement declares. */
public record CreateTable(
    SqlIdentifier name, RelDataType rowType, boolean replace, boolean ifNotExists) {
  private static final Pattern ANGLE_BRACKETS = Pattern.compile("(?i)\\b(ROW|STRUCT|ARRAY)\\s*<");
  private static final String FORM = "CREATE TABLE t (id INT NOT NULL, s ROW(a INT, b INT ARRAY))";

  public static CreateTable parse(String sql, Database database) {
    SqlCreateTable create =
        parse(sql, database.parserConfig().withParserFactory(SqlBabelParserImpl.FACTORY));
    SqlNodeList columns = create.columnList;
    if (columns == null || create.query != null) {
      throw new BadInput("a table needs a list of columns and no AS; fill it with INSERT");
    }
    return new CreateTable(
        create.name, rowType(columns, database.stock()), create.getReplace(), create.ifNotExists);
  }

  private static SqlCreateTable parse(String sql, SqlParser.Config config) {
    try {
      // Babel parses no other CREATE.
      return (SqlCreateTable) SqlParser.create(sql, config).parseStmt();
    } catch (SqlParseException e) {
      if (e.getPos() == null) {
        throw new IllegalArgumentException(e);
      }
      String cause =
          ANGLE_BRACKETS.matcher(sql).find()
              ? "Calcite writes ROW and ARRAY types without angle brackets"
              : Problem.of(e).message();
      throw new BadInput(e.getPos(), cause + "; the accepted form is " + FORM);
    }
  }

  private static RelDataType rowType(SqlNodeList columns, CalciteConnection connection) {
    RelDataTypeFactory types = connection.getTypeFactory();
    CalciteCatalogReader catalog =
        new CalciteCatalogReader(
            CalciteSchema.from(connection.getRootSchema()), List.of(), types, connection.config());
    SqlValidator validator =
        SqlValidatorUtil.newValidator(
            SqlStdOperatorTable.instance(), catalog, types, SqlValidator.Config.DEFAULT);
    RelDataTypeFactory.Builder rowType = types.builder();
    Set<String> names = catalog.nameMatcher().createSet();
    for (SqlNode node : columns) {
      SqlColumnDeclaration column = (SqlColumnDeclaration) node;
      String name = String.join(".", column.name.names);
      if (!names.add(name)) {
        throw new BadInput(column.name.getParserPosition(), "duplicate column '" + name + "'");
      }
      rowType.add(name, column.dataType.deriveType(validator, true));
    }
    return rowType.build();
  }
}
