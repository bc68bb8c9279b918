package dev.whittle.enumerable.jdbc;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.MemoryTable;
import java.sql.Array;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Struct;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TimeZone;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.sql.type.SqlTypeName;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds instants near each change of the clocks to {@code java.time}. */
class LocalTimePropertyTest {
  private static final DateTimeFormatter TEXT = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss");
  private static final List<String> ZONES =
      List.of(
          "America/New_York",
          "Europe/Berlin",
          "Australia/Lord_Howe",
          "America/Sao_Paulo",
          "Asia/Kolkata",
          "UTC");

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("seeds", 12));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void eachExpressionParameterAndResultIsInTheConnectionsZone(long seed) throws SQLException {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    ZoneId zone = ZoneId.of(ZONES.get((int) (seed % ZONES.size())));
    Instant start =
        Instant.parse("2015-01-01T00:00:00Z").plus(random.nextInt(1_000), ChronoUnit.DAYS);
    Instant change =
        zone.getRules().nextTransition(start) == null
            ? start
            : zone.getRules().nextTransition(start).getInstant();
    List<ZonedDateTime> times =
        random
            .ints(-500, 500)
            .distinct()
            .limit(60)
            .mapToObj(n -> change.plusSeconds(61L * n).atZone(zone))
            .toList();
    ZonedDateTime pick = times.get(0).withEarlierOffsetAtOverlap();
    String literal = "TIMESTAMP '" + TEXT.format(pick) + "'";
    Map<String, Function<ZonedDateTime, Object>> expected = new LinkedHashMap<>();
    expected.put("ts", t -> t);
    expected.put("EXTRACT(HOUR FROM ts)", t -> t.getHour());
    expected.put("DAYOFMONTH(ts)", t -> t.getDayOfMonth());
    expected.put("EXTRACT(EPOCH FROM ts)", t -> t.toEpochSecond());
    expected.put("FLOOR(ts TO HOUR)", t -> t.truncatedTo(ChronoUnit.HOURS));
    expected.put("FLOOR(ts TO DAY)", t -> t.truncatedTo(ChronoUnit.DAYS));
    expected.put("CEIL(ts TO HOUR) >= ts", t -> true);
    expected.put("ts + INTERVAL '1' HOUR", t -> t.plusHours(1));
    expected.put("TIMESTAMPADD(MINUTE, 90, ts)", t -> t.plusMinutes(90));
    expected.put("ts - INTERVAL '1' MONTH", t -> t.minusMonths(1));
    expected.put("CAST(CAST(ts AS DATE) AS VARCHAR)", t -> t.toLocalDate());
    expected.put("CAST(CAST(ts AS TIMESTAMP(0)) AS VARCHAR)", TEXT::format);
    expected.put("ts = " + literal, t -> t.isEqual(pick));
    expected.put("ts IN (" + literal + ", TIMESTAMP '2000-01-01 00:00:00')", t -> t.isEqual(pick));
    expected.put("ts IN (SELECT " + literal + ")", t -> t.isEqual(pick));
    expected.put(
        "ts BETWEEN " + literal + " AND TIMESTAMP '2030-01-01 00:00:00'", t -> !t.isBefore(pick));
    expected.put("ts < '" + TEXT.format(pick) + "'", t -> t.isBefore(pick));
    expected.put(
        "ts >= DATE '" + pick.toLocalDate() + "'",
        t -> !t.toLocalDate().isBefore(pick.toLocalDate()));
    expected.put("CASE WHEN id < 0 THEN ts ELSE " + literal + " END = ts", t -> t.isEqual(pick));
    expected.put("GREATEST(ts, " + literal + ") = ts", t -> !t.isBefore(pick));
    expected.put(
        "TIMESTAMPDIFF(MINUTE, " + literal + ", ts)", t -> ChronoUnit.MINUTES.between(pick, t));
    expected.put("ARRAY[ts]", t -> t);
    expected.put("ROW(ts, id)", t -> t);

    try (Connection connection = connect(zone, times)) {
      for (Map.Entry<String, Function<ZonedDateTime, Object>> entry : expected.entrySet()) {
        assertEquals(
            times.stream().map(entry.getValue()).map(LocalTimePropertyTest::text).toList(),
            values(
                connection.prepareStatement(
                    "SELECT " + entry.getKey() + " FROM events ORDER BY id")),
            entry.getKey());
      }
      assertEquals(
          times.stream()
              .filter(t -> t.getHour() == pick.getHour())
              .map(t -> text(t.getDayOfMonth()))
              .toList(),
          values(
              connection.prepareStatement(
                  "SELECT d FROM events MATCH_RECOGNIZE (ORDER BY id MEASURES EXTRACT(DAY FROM P.ts) AS d PATTERN (P) DEFINE P AS EXTRACT(HOUR FROM P.ts) = "
                      + pick.getHour()
                      + ")")));
      assertEquals(
          List.of(text(pick)),
          values(
              connection.prepareStatement(
                  "SELECT * FROM (SELECT ts FROM events WHERE id < 0 UNION ALL SELECT CAST("
                      + literal
                      + " AS TIMESTAMP WITH LOCAL TIME ZONE))")));
      checkGettersAndSetters(connection, times);
    }
  }

  private static void checkGettersAndSetters(Connection connection, List<ZonedDateTime> times)
      throws SQLException {
    Calendar tokyo = Calendar.getInstance(TimeZone.getTimeZone("Asia/Tokyo"));
    PreparedStatement find = connection.prepareStatement("SELECT id FROM events WHERE ts = ?");
    ResultSet rows = connection.createStatement().executeQuery("SELECT id, ts FROM events");
    while (rows.next()) {
      ZonedDateTime time = times.get(rows.getInt(1));
      assertEquals(TEXT.format(time) + ".000", rows.getString("TS"));
      assertEquals(time.toInstant(), rows.getTimestamp(2, tokyo).toInstant());
      find.setTimestamp(1, rows.getTimestamp(2));
      assertEquals(List.of(rows.getString(1)), values(find));
      find.setTimestamp(1, rows.getTimestamp(2), tokyo);
      assertEquals(List.of(rows.getString(1)), values(find));
      find.setObject(1, time.toOffsetDateTime());
      assertEquals(List.of(rows.getString(1)), values(find));
    }
  }

  private static List<String> values(PreparedStatement statement) throws SQLException {
    List<String> values = new ArrayList<>();
    try (ResultSet rows = statement.executeQuery()) {
      while (rows.next()) {
        Object value = rows.getObject(1);
        values.add(
            text(
                value instanceof Array array
                    ? ((Object[]) array.getArray())[0]
                    : value instanceof Struct struct ? struct.getAttributes()[0] : value));
      }
    }
    return values;
  }

  private static String text(Object value) {
    return String.valueOf(
        value instanceof ZonedDateTime time
            ? time.toInstant()
            : value instanceof Timestamp time ? time.toInstant() : value);
  }

  private static Connection connect(ZoneId zone, List<ZonedDateTime> times) throws SQLException {
    Connection connection = Fixtures.whittle("timeZone=" + zone);
    connection
        .unwrap(CalciteConnection.class)
        .getRootSchema()
        .add(
            "EVENTS",
            new MemoryTable(
                types ->
                    types
                        .builder()
                        .add("ID", SqlTypeName.INTEGER)
                        .add("TS", SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE, 3)
                        .build(),
                times.stream()
                    .map(time -> Fixtures.row(times.indexOf(time), time.toInstant().toEpochMilli()))
                    .toList()));
    return connection;
  }
}
