package dev.whittle.cli.schema;

import dev.whittle.cli.script.BadInput;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlInsert;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.jspecify.annotations.Nullable;

/** Fills a table in memory. Calcite's own INSERT cannot store nested or NULL structs. */
public final class Insert {
  private Insert() {}

  /** Adds all the rows of an {@code INSERT ... VALUES}, or none. */
  public static void run(String sql, Database database) throws SqlParseException, SQLException {
    SqlNode statement = SqlParser.create(sql, database.parserConfig()).parseStmt();
    if (!(statement instanceof SqlInsert insert
        && insert.getTargetTable() instanceof SqlIdentifier name
        && insert.getSource().getKind() == SqlKind.VALUES)) {
      throw new BadInput("the only way to change a table is INSERT INTO ... VALUES");
    }
    ListTable table = database.find(name);
    RelDataType rowType = table.getRowType(database.stock().getTypeFactory());
    List<RelDataTypeField> targets = targets(insert.getTargetColumnList(), rowType, database);
    for (RelDataTypeField field : rowType.getFieldList()) {
      if (!targets.contains(field) && !field.getType().isNullable()) {
        throw new BadInput(name.getParserPosition(), "'" + field.getName() + "' needs a value");
      }
    }
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (SqlNode tuple : ((SqlCall) insert.getSource()).getOperandList()) {
      List<SqlNode> values = ((SqlCall) tuple).getOperandList();
      Literals.checkCount(tuple, values.size(), targets.size());
      @Nullable Object[] row = new Object[rowType.getFieldCount()];
      for (int i = 0; i < values.size(); i++) {
        row[targets.get(i).getIndex()] = Literals.value(values.get(i), targets.get(i).getType());
      }
      rows.add(row);
    }
    rows.forEach(table::add);
  }

  private static List<RelDataTypeField> targets(
      @Nullable SqlNodeList columns, RelDataType rowType, Database database) {
    if (columns == null) {
      return rowType.getFieldList();
    }
    List<RelDataTypeField> targets = new ArrayList<>();
    for (SqlNode column : columns) {
      String name = String.join(".", ((SqlIdentifier) column).names);
      RelDataTypeField field = rowType.getField(name, database.isCaseSensitive(), false);
      if (field == null || targets.contains(field)) {
        String fault = field == null ? "no column '" : "duplicate column '";
        throw new BadInput(column.getParserPosition(), fault + name + "'");
      }
      targets.add(field);
    }
    return targets;
  }
}
