-- Summed kernel time of each range name under --scope thread --fold none, from the export's own tables.
-- It is an interval join, so it suits only small exports. Domains are not told apart.
WITH launches AS (
  -- Correlation ids mean something only inside one process; of several calls, the earliest launched.
  SELECT globalTid >> 24 AS process, correlationId, min(start) AS start, globalTid
  FROM CUPTI_ACTIVITY_KIND_RUNTIME
  WHERE eventClass != 67 AND correlationId > 0 AND "end" >= start
  GROUP BY process, correlationId
), owned AS (
  -- DISTINCT counts a kernel once under a name that is nested in itself.
  SELECT DISTINCT coalesce(names.value, r.text, '') AS name, k.rowid AS kernel, k."end" - k.start AS duration
  FROM CUPTI_ACTIVITY_KIND_KERNEL AS k
  JOIN launches AS l ON l.process = k.globalPid >> 24 AND l.correlationId = k.correlationId
  JOIN NVTX_EVENTS AS r ON r.globalTid = l.globalTid AND r.start <= l.start AND (r."end" IS NULL OR l.start < r."end")
  LEFT JOIN StringIds AS names ON names.id = r.textId
  WHERE r.eventType IN (59, 60, 70, 71) AND k."end" > k.start
)
SELECT name, sum(duration) AS kernel_ns FROM owned GROUP BY name ORDER BY kernel_ns DESC, name;
