-- The per-range table of `nsysq ranges --combine`, from a view named range_totals. It runs in DuckDB and Spark.
-- SQL's sum skips nulls, which would turn an unknown into a number that is too low.
SELECT domain, name,
       CAST(sum(count) AS BIGINT) AS count,
       CAST(sum(wall_ns) AS BIGINT) AS wall_ns,
       CASE WHEN count(busy_ns) = count(*) THEN CAST(sum(busy_ns) AS BIGINT) END AS busy_ns,
       CASE WHEN count(kernel_ns) = count(*) THEN CAST(sum(kernel_ns) AS BIGINT) END AS kernel_ns,
       CASE WHEN count(memcpy_ns) = count(*) THEN CAST(sum(memcpy_ns) AS BIGINT) END AS memcpy_ns,
       CASE WHEN count(lost) = count(*) THEN CAST(sum(lost) AS BIGINT) END AS lost
FROM range_totals
GROUP BY domain, name
ORDER BY 5 DESC NULLS LAST, 1, 2
