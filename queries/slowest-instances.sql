-- For each range that repeats, its longest instance beside the mean.
-- SQLite takes start_ns from the row that has the maximum.
SELECT domain, name, count(*) AS instances, max(wall_ns) AS longest_ns, start_ns,
       CAST(round(avg(wall_ns)) AS INTEGER) AS mean_ns
FROM ranges
WHERE unclosed = 0
GROUP BY domain, name
HAVING instances > 1
ORDER BY longest_ns - mean_ns DESC;
