-- Works out the figures of an export's GPU view without nvgen, as lines of PART|FIGURE|NAME|VALUE.
-- It changes the database, so give it a copy. The table `asked` has the columns `by`, which is '',
-- 'rank' or 'thread', and `label`, `first` and `last` of a window. Ranges must nest.
CREATE TABLE IF NOT EXISTS NVTX_EVENTS (start, end, eventType, text, textId, globalTid, domainId);
CREATE TABLE IF NOT EXISTS TARGET_INFO_CUDA_DEVICE (pid, cudaId, gpuId);
CREATE TABLE IF NOT EXISTS CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, correlationId, globalPid, demangledName);
CREATE TABLE IF NOT EXISTS CUPTI_ACTIVITY_KIND_MEMCPY (start, end, deviceId, correlationId, globalPid);
CREATE TABLE IF NOT EXISTS CUPTI_ACTIVITY_KIND_MEMSET (start, end, deviceId, correlationId, globalPid);

CREATE TABLE whole_ranges AS
    SELECT e.rowid AS id, globalTid >> 24 AS pid, globalTid AS tid, start, coalesce(s.value, text) AS label, domainId AS domain,
        coalesce(end, max((SELECT max(coalesce(end, start)) FROM NVTX_EVENTS), (SELECT max(end) FROM CUPTI_ACTIVITY_KIND_RUNTIME))) AS end
    FROM NVTX_EVENTS e LEFT JOIN StringIds s ON s.id = textId WHERE eventType = 59;

CREATE TABLE windows AS
    WITH numbered AS (SELECT *, row_number() OVER (PARTITION BY pid ORDER BY start, end DESC) AS n FROM whole_ranges JOIN asked USING (label))
    SELECT pid, max(iif(n = first, start, NULL)) AS opens, coalesce(max(iif(n = last, end, NULL)), 1 << 62) AS closes FROM numbered GROUP BY pid
    UNION SELECT globalTid >> 24, -1 << 62, 1 << 62 FROM CUPTI_ACTIVITY_KIND_RUNTIME, asked WHERE label = '';

-- Each thread counts in the whole, and in a part if there are any.
CREATE TABLE parts AS
    WITH threads AS (SELECT globalTid AS tid FROM CUPTI_ACTIVITY_KIND_RUNTIME UNION SELECT tid FROM whole_ranges)
    SELECT tid, '' AS part FROM threads
    UNION SELECT tid, (tid >> 24 & 0xffffff) || iif(by = 'thread', '/' || (tid & 0xffffff), '') FROM threads, asked WHERE by != '';

CREATE TABLE ranges AS
    SELECT id, pid, tid, label, domain, start, end, max(start, opens) AS since, min(end, closes) AS until,
        count(*) OVER (PARTITION BY tid ORDER BY start, end DESC, id) AS position
    FROM whole_ranges JOIN windows USING (pid);
CREATE INDEX ranges_by_start ON ranges (tid, start);
CREATE INDEX ranges_by_label ON ranges (tid, label, start);
CREATE TABLE outermost AS SELECT * FROM ranges r WHERE NOT EXISTS (
    SELECT 1 FROM ranges o WHERE (o.tid, o.label, o.domain) IS (r.tid, r.label, r.domain) AND o.position < r.position AND o.end > r.start);

CREATE TABLE launches AS
    SELECT globalTid >> 24 AS pid, correlationId, globalTid AS tid, min(start) AS at FROM CUPTI_ACTIVITY_KIND_RUNTIME GROUP BY 1, 2;
-- Work with no launch call gets a thread that has no ranges, and counts in no thread's part.
CREATE TABLE all_ops AS
    WITH work AS (
        SELECT start, end, deviceId, correlationId, globalPid, value AS name, iif(value LIKE 'nccl%', 'communication', 'compute') AS kind
            FROM CUPTI_ACTIVITY_KIND_KERNEL JOIN StringIds ON id = demangledName
        UNION ALL SELECT start, end, deviceId, correlationId, globalPid, '[mem', 'copy' FROM CUPTI_ACTIVITY_KIND_MEMCPY
        UNION ALL SELECT start, end, deviceId, correlationId, globalPid, '[mem', 'copy' FROM CUPTI_ACTIVITY_KIND_MEMSET)
    SELECT start, end, name, kind, globalPid >> 24 AS pid, coalesce(tid, -globalPid) AS tid, coalesce(at, start) AS at,
        'GPU ' || coalesce(
        (SELECT gpuId FROM TARGET_INFO_CUDA_DEVICE d WHERE d.pid = globalPid >> 24 & 0xffffff AND cudaId = deviceId), deviceId) AS device
    FROM work LEFT JOIN launches l ON l.pid = globalPid >> 24 AND l.correlationId = work.correlationId;

INSERT INTO parts SELECT DISTINCT tid, '' FROM all_ops WHERE tid < 0
    UNION SELECT tid, (pid & 0xffffff) || '' FROM all_ops, asked WHERE tid < 0 AND by = 'rank';

-- These are the operations and the CUDA calls that count. A call inside another is no range's own.
CREATE TABLE events AS
    WITH calls AS (
        SELECT *, max(end) OVER (PARTITION BY globalTid ORDER BY start, end DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS around
        FROM CUPTI_ACTIVITY_KIND_RUNTIME JOIN StringIds ON id = nameId),
    both AS (
        SELECT 'kernels' AS list, name || ' on ' || device AS name, pid, tid, at, start, end, device, kind, 1 AS can_be_own FROM all_ops
        UNION ALL SELECT 'cuda_calls', iif(value GLOB '*_v[0-9]*', substr(value, 1, instr(value, '_v') - 1), value),
            globalTid >> 24, globalTid, start, start, end, NULL, NULL, coalesce(around <= start, 1) FROM calls)
    SELECT *, (SELECT label FROM ranges r WHERE r.tid = both.tid AND r.start <= at AND at < r.end ORDER BY r.start DESC, position DESC) AS innermost
    FROM both JOIN windows USING (pid) WHERE at >= opens AND at < closes;
CREATE INDEX events_by_time ON events (tid, at);

-- A sweep over all starts and ends gives how many operations run between each two.
CREATE TABLE device_pieces AS
    WITH kinds AS (SELECT *, kind AS figure FROM events UNION ALL SELECT *, 'busy' FROM events),
    edges AS (SELECT part, device, figure, iif(step = 1, start, end) AS time, step
        FROM kinds JOIN parts USING (tid), (SELECT 1 AS step UNION SELECT -1) WHERE list = 'kernels')
    SELECT part, device, figure, lead(time) OVER sweep - time AS ns, sum(step) OVER sweep AS running
    FROM edges WINDOW sweep AS (PARTITION BY part, device, figure ORDER BY time);

CREATE TABLE busy AS
    WITH edges AS (SELECT pid, start AS time, 1 AS step FROM all_ops UNION ALL SELECT pid, end, -1 FROM all_ops),
    pieces AS (SELECT pid, time AS start, lead(time) OVER sweep AS end, sum(step) OVER sweep AS running
        FROM edges WINDOW sweep AS (PARTITION BY pid ORDER BY time))
    SELECT pid, start, end FROM pieces WHERE running > 0;
CREATE INDEX busy_by_start ON busy (pid, start, end);

-- The ends of all ranges cut each thread that launches work into pieces, which have one innermost range or none.
CREATE TABLE cuts AS
    WITH launchers AS (SELECT DISTINCT pid, tid FROM all_ops),
    times AS (SELECT pid, start AS time FROM ranges UNION SELECT pid, end FROM ranges
        UNION SELECT pid, min(start) FROM all_ops GROUP BY pid UNION SELECT pid, max(end) FROM all_ops GROUP BY pid),
    pieces AS (SELECT pid, max(time, opens) AS since, min(lead(time) OVER (PARTITION BY pid ORDER BY time), closes) AS until
        FROM times JOIN windows USING (pid))
    SELECT pid, tid, since, until,
        (SELECT label FROM ranges r WHERE r.tid = launchers.tid AND r.start <= pieces.since AND pieces.since < r.end
            ORDER BY r.start DESC, position DESC) AS label
    FROM pieces JOIN launchers USING (pid) WHERE until > since;

CREATE TABLE idle AS
    WITH spans AS (SELECT pid, min(start) AS first, max(end) AS last FROM all_ops GROUP BY pid),
    asked_times AS (
        SELECT part, 'gpu_idle_ns' AS figure, label, pid, since, until FROM outermost JOIN parts USING (tid) WHERE until > since
        UNION ALL SELECT part, 'gpu_own_idle_ns', label, pid, since, until FROM cuts JOIN parts USING (tid) WHERE label NOT NULL
        UNION ALL SELECT part, 'gpu_idle_outside_ns', '', pid, since, until FROM cuts JOIN parts USING (tid) JOIN spans USING (pid)
            WHERE since >= first AND until <= last GROUP BY part, pid, since HAVING count(label) = 0)
    SELECT part, figure, label, until - since - (SELECT coalesce(sum(min(end, until) - max(start, since)), 0)
        FROM busy WHERE busy.pid = asked_times.pid AND start < until AND end > since) AS ns FROM asked_times;

WITH listed AS (
    SELECT tid, list, name, end - start AS ns FROM events
    UNION ALL SELECT tid, iif(innermost ISNULL, 'outside_', 'own_') || list, coalesce(innermost || ': ', '') || name, end - start FROM events WHERE can_be_own
    UNION ALL SELECT r.tid, list, label || ': ' || name, e.end - e.start FROM outermost r CROSS JOIN events e ON e.tid = r.tid AND at >= r.start AND at < r.end)
SELECT * FROM (
    SELECT part, figure || '_ns', device, sum(ns) AS value FROM device_pieces WHERE running GROUP BY 1, 2, 3
    UNION ALL SELECT part, 'idle_ns', device, sum(ns) FROM device_pieces WHERE figure = 'busy' AND NOT running GROUP BY 1, 3
    UNION ALL SELECT part, 'exposed_ns', device, sum(ns * ((figure = 'busy') - (figure = 'compute'))) FROM device_pieces WHERE running GROUP BY 1, 3
    UNION ALL SELECT part, figure, label, sum(ns) FROM idle GROUP BY 1, 2, 3
    UNION ALL SELECT part, list, name, sum(ns) FROM listed JOIN parts USING (tid) GROUP BY 1, 2, 3
    UNION ALL SELECT part, list || ' count', name, count(*) FROM listed JOIN parts USING (tid) GROUP BY 1, 2, 3)
WHERE value;
