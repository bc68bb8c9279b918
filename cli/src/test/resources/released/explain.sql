SELECT parse_ts(ts) AS t FROM events WHERE parse_ts(ts) > 0 AND id < 3;
SELECT nope FROM events;
