SELECT c.profile.tier, COUNT(DISTINCT parse_ts(e.ts))
FROM events AS e JOIN customers AS c ON e.customer_id = c.id
WHERE parse_ts(e.ts) > 0 GROUP BY ROLLUP (c.profile.tier) ORDER BY 1 LIMIT 3;
