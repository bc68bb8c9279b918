package example.engine;

import dev.whittle.rex.CallFamily;
import dev.whittle.rex.ReusePolicy;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.calcite.DataContext;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelProtoDataType;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.schema.impl.ScalarFunctionImpl;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.tools.Frameworks;

/** Two tables, and a function that counts its calls. */
public final class Shop {
  public static final int EVENTS = 1_000;
  public static final AtomicLong CALLS = new AtomicLong();

  public static final List<String> QUERIES =
      List.of(
          "SELECT f(ts) + 1, f(ts) + 2 FROM events WHERE f(ts) > 10",
          "SELECT CASE WHEN id > 500 THEN f(ts) END, CASE WHEN id > 700 THEN f(ts) + 1 END FROM events",
          "SELECT c.profile.tier, f(e.ts) + 1 FROM events e JOIN customers c ON e.cid = c.id WHERE f(e.ts) > 10",
          "SELECT ch, COUNT(DISTINCT CASE WHEN f(ts) < 10 THEN cid END), COUNT(DISTINCT CASE WHEN f(ts) < 50 THEN cid END) FROM events GROUP BY ROLLUP(ch)",
          "SELECT digit_of_f(ts, 0), digit_of_f(ts, 1) FROM events WHERE digit_of_f(ts, 2) = 0");

  private Shop() {}

  /** Gives its argument. */
  public static Integer f(Integer value) {
    CALLS.incrementAndGet();
    return value;
  }

  /** Gives a decimal digit of a number, counted from the right. */
  public static Integer digit(Integer value, Integer place) {
    return value / (int) Math.pow(10, place) % 10;
  }

  /** Gives a digit of {@link #f}. */
  public static Integer digitOfF(Integer value, Integer place) {
    return digit(f(value), place);
  }

  /** Returns the policy in which all digits of one value share a call of {@link #f}. */
  public static ReusePolicy policy() {
    return ReusePolicy.DEFAULT.withFamily(
        CallFamily.of(function("DIGIT_OF_F"), function("F"), function("DIGIT")));
  }

  private static SqlOperator function(String name) {
    CalciteCatalogReader catalog =
        new CalciteCatalogReader(
            CalciteSchema.from(schema()),
            List.of(),
            new JavaTypeFactoryImpl(),
            CalciteConnectionConfig.DEFAULT);
    return catalog.getOperatorList().stream()
        .filter(function -> function.getName().equals(name))
        .findAny()
        .orElseThrow();
  }

  public static SchemaPlus schema() {
    SchemaPlus schema = Frameworks.createRootSchema(false);
    schema.add("F", ScalarFunctionImpl.create(Shop.class, "f"));
    schema.add("DIGIT", ScalarFunctionImpl.create(Shop.class, "digit"));
    schema.add("DIGIT_OF_F", ScalarFunctionImpl.create(Shop.class, "digitOfF"));
    schema.add(
        "EVENTS",
        new Rows(
            types ->
                types
                    .builder()
                    .add("ID", SqlTypeName.INTEGER)
                    .add("CID", SqlTypeName.INTEGER)
                    .add("CH", SqlTypeName.INTEGER)
                    .add("TS", SqlTypeName.INTEGER)
                    .build(),
            IntStream.range(0, EVENTS)
                .mapToObj(id -> new Object[] {id, id % 20, id % 3, id % 97})
                .toList()));
    schema.add(
        "CUSTOMERS",
        new Rows(
            types ->
                types
                    .builder()
                    .add("ID", SqlTypeName.INTEGER)
                    .add(
                        "PROFILE",
                        types
                            .builder()
                            .add("TIER", SqlTypeName.INTEGER)
                            .add("BIO", SqlTypeName.VARCHAR)
                            .build())
                    .build(),
            IntStream.range(0, 20)
                .mapToObj(id -> new Object[] {id, new Object[] {id % 4, "unread"}})
                .toList()));
    return schema;
  }

  /** Prints each query's plan and calls, without Whittle and with it. */
  public static void main(String[] args) throws SqlParseException {
    for (String sql : QUERIES) {
      for (Engine.Way way : List.of(Engine.Way.NOT_AT_ALL, Engine.Way.IN_VOLCANO)) {
        Engine engine = new Engine(schema(), way, true, false);
        Physical plan = engine.optimize(engine.convert(sql));
        CALLS.set(0);
        System.out.printf(
            "%s: %d rows, %d calls%n%s%n",
            way, plan.run().size(), CALLS.get(), RelOptUtil.toString(plan));
      }
    }
  }

  private static final class Rows extends AbstractTable implements ScannableTable {
    private final RelProtoDataType type;
    private final List<Object[]> rows;

    Rows(RelProtoDataType type, List<Object[]> rows) {
      this.type = type;
      this.rows = rows;
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return type.apply(types);
    }

    @Override
    public Enumerable<Object[]> scan(DataContext context) {
      return Linq4j.asEnumerable(rows);
    }
  }
}
