package dev.whittle.quidem.fuzz;

import com.google.common.collect.Lists;
import dev.whittle.rex.Stability;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.SqlTableFunction;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.fun.SqlLibrary;
import org.apache.calcite.sql.fun.SqlLibraryOperatorTableFactory;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.apache.calcite.sql.validate.SqlNameMatchers;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorUtil;

/** The scalar functions of all Calcite's operator tables, and the operands that each takes. */
final class Library {
  /** The types that generated operands have. */
  enum Type {
    INTEGER("INTEGER"),
    TEXT("VARCHAR"),
    NUMBERS("INTEGER ARRAY"),
    DECIMAL("DECIMAL(7, 2)"),
    TEXTS("VARCHAR ARRAY"),
    MAP("MAP<VARCHAR, INTEGER>"),
    DOUBLE("DOUBLE"),
    UNSIGNED("INTEGER UNSIGNED"),
    BOOLEAN("BOOLEAN"),
    DATE("DATE"),
    TIMESTAMP("TIMESTAMP"),
    BINARY("VARBINARY");

    final String sql;

    Type(String sql) {
      this.sql = sql;
    }
  }

  /** One way to call a function. */
  record Signature(String name, List<Type> operands, RelDataType result) {}

  private static final SqlOperatorTable TABLE =
      SqlLibraryOperatorTableFactory.INSTANCE.getOperatorTable(SqlLibrary.STANDARD, SqlLibrary.ALL);

  /**
   * Stock is no oracle for these, as it changes their operands. {@link RandomCollections} has them.
   */
  private static final Set<String> IN_PLACE = Set.of("ARRAY_REVERSE", "SORT_ARRAY", "REVERSE");

  static final List<String> NAMES =
      TABLE.getOperatorList().stream()
          .filter(
              op ->
                  op.getSyntax() == SqlSyntax.FUNCTION
                      && !op.isAggregator()
                      && !op.isGroup()
                      && !(op instanceof SqlTableFunction))
          .filter(op -> Stability.of(op) == Stability.STABLE)
          .map(SqlOperator::getName)
          .filter(name -> name.matches("[A-Z]\\w*") && !IN_PLACE.contains(name))
          .distinct()
          .sorted()
          .toList();

  private static final CalciteCatalogReader CATALOG =
      new CalciteCatalogReader(
          CalciteSchema.createRootSchema(false),
          List.of(),
          new JavaTypeFactoryImpl(),
          CalciteConnectionConfig.DEFAULT);
  private static final Map<String, List<Signature>> SIGNATURES = new HashMap<>();
  private static final Map<Type, SqlNode> SAMPLES = new EnumMap<>(Type.class);

  private Library() {}

  /** Asks Calcite's validator, as operators do not list their signatures. */
  static List<Signature> signatures(String name) {
    return SIGNATURES.computeIfAbsent(
        name,
        key -> {
          List<Type> all = List.of(Type.values());
          List<Type> few = all.subList(0, 4);
          List<Signature> found = new ArrayList<>();
          for (List<List<Type>> choices :
              List.of(List.of(all), List.of(all, all), List.of(all, few, few))) {
            for (List<Type> operands : Lists.cartesianProduct(choices)) {
              validate(name, operands)
                  .ifPresent(type -> found.add(new Signature(name, operands, type)));
            }
          }
          return found;
        });
  }

  private static Optional<RelDataType> validate(String name, List<Type> operands) {
    List<SqlOperator> overloads = new ArrayList<>();
    SqlIdentifier id = new SqlIdentifier(name, SqlParserPos.ZERO);
    TABLE.lookupOperatorOverloads(
        id, null, SqlSyntax.FUNCTION, overloads, SqlNameMatchers.liberal());
    try {
      if (overloads.stream()
          .noneMatch(op -> op.getOperandCountRange().isValidCount(operands.size()))) {
        return Optional.empty();
      }
      SqlValidator validator =
          SqlValidatorUtil.newValidator(
              TABLE,
              CATALOG,
              CATALOG.getTypeFactory(),
              SqlValidator.Config.DEFAULT
                  .withTypeCoercionEnabled(false)
                  .withConformance(SqlConformanceEnum.LENIENT));
      SqlNode call =
          new SqlUnresolvedFunction(
                  id, null, null, null, null, SqlFunctionCategory.USER_DEFINED_FUNCTION)
              .createCall(SqlParserPos.ZERO, operands.stream().map(Library::sample).toList());
      return Optional.of(validator.getValidatedNodeType(validator.validate(call)));
    } catch (RuntimeException | AssertionError refused) {
      return Optional.empty();
    }
  }

  private static SqlNode sample(Type type) {
    return SqlNode.clone(
        SAMPLES.computeIfAbsent(
            type,
            key -> {
              try {
                return SqlParser.create(
                        "CAST(NULL AS " + type.sql + ")",
                        SqlParser.config().withConformance(SqlConformanceEnum.LENIENT))
                    .parseExpression();
              } catch (SqlParseException e) {
                throw new IllegalStateException(e);
              }
            }));
  }
}
