-- Idle time by the length of the gaps, in powers of ten.
-- Many short gaps point to the cost of launching, and a few long ones to the host.
SELECT CAST('1' || substr('000000000000000000', 1, length(duration_ns) - 1) AS INTEGER) AS at_least_ns,
       count(*) AS gaps, sum(duration_ns) AS idle_ns
FROM gaps
GROUP BY at_least_ns
ORDER BY at_least_ns;
