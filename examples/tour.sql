-- A tour of Whittle's rewrites, on the demo schema.
--
--   ./whittle explain examples/tour.sql    shows stock Calcite's plans against Whittle's
--   ./whittle run examples/tour.sql        prints the rows

-- 1. Nested fields go below the join, which then carries two strings instead of two structs.
SELECT o.id, o.ship.city, c.profile.tier
FROM orders AS o
LEFT JOIN customers AS c ON o.customer_id = c.id
WHERE o.id <= 5;

-- 2. A call that the branches of an Expand share goes into a Project below it.
--    parse_ts is a Java function that turns text into seconds since 1970.
SELECT channel,
  COUNT(DISTINCT CASE WHEN parse_ts(ts) < 1735776000 THEN customer_id END) AS first_day,
  COUNT(DISTINCT CASE WHEN parse_ts(ts) < 1736294400 THEN customer_id END) AS first_week,
  COUNT(DISTINCT CASE WHEN parse_ts(ts) < 1738368000 THEN customer_id END) AS first_month
FROM events
GROUP BY ROLLUP (channel)
ORDER BY channel;

-- 3. One call serves the condition and the projections.
SELECT id, parse_ts(ts) / 86400 AS epoch_day, MOD(parse_ts(ts), 86400) AS second_of_day
FROM events
WHERE parse_ts(ts) < 1735696800;

-- 4. One pass over a JSON text finds all its paths.
SELECT JSON_VALUE(doc, '$.user.name') AS name, JSON_VALUE(doc, '$.user.city') AS city
FROM logs
WHERE id <= 20 AND JSON_VALUE(doc, '$.channel') = 'app';

-- 5. The cheap test runs first, so only one channel's events are parsed.
SELECT COUNT(*) AS late_in_app
FROM events
WHERE parse_ts(ts) > 1736294400 AND channel = 'app';

-- 6. Three sub-queries over the same table take one pass.
SELECT (SELECT COUNT(*) FROM events WHERE channel = 'app') AS in_app,
  (SELECT COUNT(*) FROM events WHERE channel = 'web') AS on_the_web,
  (SELECT MAX(id) FROM events) AS last_id;
