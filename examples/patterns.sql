-- Row patterns, which stock Calcite parses and cannot run.
--
--   ./whittle run examples/patterns.sql

CREATE TABLE ticks (symbol VARCHAR NOT NULL, tick INT NOT NULL, price INT NOT NULL);

INSERT INTO ticks VALUES
  ('ACME', 1, 30), ('ACME', 2, 27), ('ACME', 3, 22), ('ACME', 4, 25), ('ACME', 5, 31),
  ('ACME', 6, 31), ('ACME', 7, 28), ('ACME', 8, 29),
  ('BOLT', 1, 10), ('BOLT', 2, 12), ('BOLT', 3, 11), ('BOLT', 4, 16), ('BOLT', 5, 9);

-- Each V in a price: a fall, and then a rise.
SELECT * FROM ticks MATCH_RECOGNIZE (
  PARTITION BY symbol ORDER BY tick
  MEASURES top.tick AS began, LAST(fall.price) AS bottom, LAST(rise.tick) AS ended
  AFTER MATCH SKIP PAST LAST ROW
  PATTERN (top fall+ rise+)
  DEFINE fall AS price < PREV(price), rise AS price > PREV(price))
ORDER BY symbol, began;

-- A price a third above the mean of at least two before it. The mean is computed only after a rise.
SELECT * FROM ticks MATCH_RECOGNIZE (
  PARTITION BY symbol ORDER BY tick
  MEASURES spike.tick AS tick, spike.price AS price, AVG(calm.price) AS mean
  AFTER MATCH SKIP PAST LAST ROW
  PATTERN (calm{2,} spike)
  DEFINE spike AS price > PREV(price) AND 3 * price > 4 * AVG(calm.price))
ORDER BY symbol;
