# Prints the SQL of an export that follows from `seed`. Three processes share three devices. In each, two
# threads launch work from nested ranges, a third only sits in ranges, and some ranges never end.
function upto(count) { return int(rand() * count) }

function call(start, end, name) {
    printf "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (%d, %d, %s, %d, %d);\n", start, end, tid, id, name
}

function operation(time,    start, row) {
    start = time + upto(120)
    row = sprintf("%d, %d, %d, %d, %d, %s", start, start + upto(upto(8) ? 12 : 90), upto(3), upto(4), id, pid)
    if (upto(4)) printf "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (%s, %d);\n", row, 10 + upto(4)
    else printf "INSERT INTO CUPTI_ACTIVITY_KIND_%s VALUES (%s);\n", upto(2) ? "MEMCPY" : "MEMSET", row
}

# A launch may go through the driver, and one of a graph starts several operations.
function launch(time, end,    count) {
    call(time, end, 1 + upto(3))
    if (end - time > 2 && !upto(4)) call(time + 1, end - 1, 4 + upto(2))
    for (count = thread < 2 ? upto(3) : 0; count; count--) operation(time)
}

function fill(time, until, depth, may_stay_open,    end, is_open) {
    for (; (time += upto(2) * upto(20)) < until; time = end) {
        end = time + 1 + upto(1 + (depth ? until - time : 900) / 2)
        end = end < until ? end : until
        if (depth > 3 || end - time < 20 || (depth && upto(2))) {
            id++
            launch(time, end)
            continue
        }
        is_open = may_stay_open && end == until
        printf "INSERT INTO NVTX_EVENTS (start, end, eventType, text, globalTid, domainId) VALUES (%d, %s, 59, '%s', %s, 0);\n",
            time, is_open ? "NULL" : end, depth || thread ? "range " upto(5) : "step", tid
        fill(time + upto(2), end - (is_open ? 0 : 1), depth + 1, is_open)
    }
}

BEGIN {
    srand(seed)
    print "ALTER TABLE CUPTI_ACTIVITY_KIND_RUNTIME ADD nameId;"
    print "CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start, end, deviceId, streamId, correlationId, globalPid);"
    print "CREATE TABLE CUPTI_ACTIVITY_KIND_MEMSET (start, end, deviceId, streamId, correlationId, globalPid);"
    print "INSERT INTO StringIds VALUES (1, 'cudaLaunchKernel_v7000'), (2, 'cudaMemcpy_v3020'), (3, 'cudaMemcpy_v2_v11030'),"
    print "(4, 'cuLaunchKernel'), (5, 'cuMemcpy_v2'), (10, 'void add<float>(int)'), (11, 'void add<int>(int)'),"
    print "(12, 'ncclDevKernel_SendRecv(int)'), (13, 'pack_for_nccl');"
    for (process = 7; process < 10; process++) {
        id = 0
        pid = sprintf("(%d << 24)", process)
        for (thread = 0; thread < 3; thread++) {
            tid = sprintf("(%s + %d)", pid, process + 10 * thread)
            fill(upto(300), 3000, 0, upto(2))
        }
        for (id++; id % 8; id++) operation(upto(2500)) # Unified memory moves with no call.
    }
}
