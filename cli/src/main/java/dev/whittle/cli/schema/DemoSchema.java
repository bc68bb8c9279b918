package dev.whittle.cli.schema;

import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A small shop with nested data, the same on every run. */
public final class DemoSchema {
  private static final String CUSTOMERS =
      """
      CREATE TABLE customers (
        id INT NOT NULL,
        profile ROW(name VARCHAR, tier VARCHAR, contact ROW(email VARCHAR, phone VARCHAR)))""";
  private static final String ORDERS =
      """
      CREATE TABLE orders (
        id INT NOT NULL,
        customer_id INT NOT NULL,
        total DECIMAL(8, 2) NOT NULL,
        ship ROW(street VARCHAR, city VARCHAR, geo ROW(lat DOUBLE, lon DOUBLE)))""";
  private static final String EVENTS =
      """
      CREATE TABLE events (
        id INT NOT NULL,
        customer_id INT NOT NULL,
        channel VARCHAR NOT NULL,
        ts VARCHAR NOT NULL)""";

  private static final String LOGS = "CREATE TABLE logs (id INT NOT NULL, doc VARCHAR NOT NULL)";

  private static final int LOG_COUNT = 1_000;
  private static final int CUSTOMER_COUNT = 200;
  private static final int ORDER_COUNT = 1_000;
  private static final int EVENT_COUNT = 5_000;
  private static final List<String> NAMES = List.of("Ada", "Bo", "Chidi", "Dara", "Emil", "Fen");
  private static final List<String> TIERS = List.of("bronze", "silver", "gold");
  private static final List<String> CHANNELS = List.of("app", "mail", "web");
  private static final List<City> CITIES =
      List.of(
          new City("Accra", 5.6, -0.2),
          new City("Lima", -12.0, -77.0),
          new City("Osaka", 34.7, 135.5),
          new City("Oslo", 59.9, 10.8));
  private static final LocalDateTime FIRST_EVENT = LocalDateTime.of(2025, 1, 1, 0, 0);
  private static final int SECONDS_OF_EVENTS = 90 * 24 * 60 * 60;

  private final Random random = new Random(1);

  private DemoSchema() {}

  public static void addTo(Database database) throws SQLException {
    DemoSchema demo = new DemoSchema();
    add(database, CUSTOMERS, CUSTOMER_COUNT, demo::customer);
    add(database, ORDERS, ORDER_COUNT, demo::order);
    add(database, EVENTS, EVENT_COUNT, demo::event);
    add(database, LOGS, LOG_COUNT, demo::log);
    database.addFunction("parse_ts", DemoFunctions.class.getName(), "parseTs");
  }

  private static void add(
      Database database, String ddl, int count, IntFunction<@Nullable Object[]> row)
      throws SQLException {
    CreateTable create = CreateTable.parse(ddl, database);
    ListTable table = new ListTable(create.rowType(), true);
    for (int id = 1; id <= count; id++) {
      table.add(row.apply(id));
    }
    database.add(create, table);
  }

  private @Nullable Object[] log(int id) {
    return row(
        id,
        "{\"channel\": \"%s\", \"millis\": %s, \"user\": {\"name\": \"%s\", \"city\": \"%s\"}}"
            .formatted(pick(CHANNELS), random.nextInt(1_000), pick(NAMES), pick(CITIES).name()));
  }

  private @Nullable Object[] customer(int id) {
    Object contact = row("customer" + id + "@example.com", "555-01" + (10 + random.nextInt(90)));
    return row(id, row(pick(NAMES), pick(TIERS), contact));
  }

  private @Nullable Object[] order(int id) {
    City city = pick(CITIES);
    Object ship =
        row(random.nextInt(1, 100) + " Main St", city.name(), row(city.lat(), city.lon()));
    // Some orders are collected, and some come from guests, whom no customer row matches.
    boolean collected = id % 20 == 0;
    int customer = random.nextInt(CUSTOMER_COUNT + CUSTOMER_COUNT / 20) + 1;
    BigDecimal total = BigDecimal.valueOf(random.nextInt(100, 50_000), 2);
    return row(id, customer, total, collected ? null : ship);
  }

  private @Nullable Object[] event(int id) {
    LocalDateTime time = FIRST_EVENT.plusSeconds(random.nextInt(SECONDS_OF_EVENTS));
    return row(
        id, random.nextInt(CUSTOMER_COUNT) + 1, pick(CHANNELS), DemoFunctions.FORMAT.format(time));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static @Nullable Object[] row(@Nullable Object... values) {
    return values;
  }

  private record City(String name, double lat, double lon) {}
}
