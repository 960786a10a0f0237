-- Ops and their summed duration on each stream.
-- Streams run at the same time, so these sums must not be added up as GPU time.
SELECT pid, device, stream, count(*) AS ops, sum(duration_ns) AS total_ns
FROM ops
GROUP BY pid, device, stream
ORDER BY total_ns DESC;
