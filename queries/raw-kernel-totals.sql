-- Count and summed duration of each kernel, from the export's own tables.
-- A sum is the volume of work, not the GPU time: kernels on different streams overlap.
SELECT names.value AS name, count(*) AS count, sum(k."end" - k.start) AS total_ns
FROM CUPTI_ACTIVITY_KIND_KERNEL AS k
JOIN StringIds AS names ON names.id = k.shortName
WHERE k."end" > k.start
GROUP BY names.value
ORDER BY total_ns DESC, name;
