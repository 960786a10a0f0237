-- The twenty longest ops, with the range and the call that launched each.
SELECT name, kind, duration_ns, start_ns, device, stream, "range", call
FROM ops
ORDER BY duration_ns DESC, start_ns
LIMIT 20;
