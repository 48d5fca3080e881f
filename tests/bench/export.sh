#!/usr/bin/env bash
# Prints what a report of an Nsight Systems export takes, beside nsys's own where that is found.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"
nsys=$("$here/../../.ci/locate" nsys)

# build KERNELS LABELS: two processes, in which each kernel is launched four ranges deep. As in PyTorch,
# there are about two CUDA calls for each kernel, and the GPU is idle between the kernels.
build() {
    rm -f r.sqlite
    sqlite3 -bail r.sqlite <<SQL
.read "$here/../cases/gpu/schema.sql"
ALTER TABLE CUPTI_ACTIVITY_KIND_RUNTIME ADD nameId INTEGER;
CREATE TEMP VIEW calls AS
    SELECT value AS id, value * 1000 AS time, (7 + value % 2) << 24 AS pid, (7 + value % 2) * 0x1000001 AS tid
    FROM generate_series(1, $1);
INSERT INTO StringIds SELECT value, 'kernel_' || value FROM generate_series(0, 49);
INSERT INTO StringIds VALUES (50, 'cudaLaunchKernel_v7000'), (51, 'cudaStreamSynchronize_v3020'),
    (52, 'cudaEventRecord_v3020'), (53, 'cudaStreamIsCapturing_v10000');
INSERT INTO NVTX_EVENTS (start, end, eventType, text, globalTid, domainId)
    SELECT time + value, time + 900 - value, 59, 'layer ' || value || ', op ' || (id % ($2 / 4)), tid, 0
    FROM calls, generate_series(1, 4);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME
    SELECT time + 100 + 200 * value, time + 200 + 700 * value, tid, 2 * id + value, 50 + value * (1 + id % 3)
    FROM calls, generate_series(0, 1);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL SELECT time + 300, time + 800, id % 2, 7, 2 * id, pid, id % 50 FROM calls;
SQL
}

# measure COMMAND...: the seconds and kilobytes of the fastest of three runs, each on a new copy,
# since nsys keeps its indexes in the file.
measure() {
    for _ in 1 2 3; do
        cp r.sqlite copy.sqlite
        /usr/bin/time -o usage -f '%e %M' "$@" copy.sqlite >printed
        grep -q 'layer 1' printed || { cat printed >&2 && exit 1; }
        cat usage
    done | sort -g | sed -n 1p
}

printf '| ranges | labels | kernels | nvgen, s | MB | nsys stats, s | MB | nsys / nvgen |\n|--:|--:|--:|--:|--:|--:|--:|--:|\n'
for size in '5000 200' '50000 200' '5000 20000' '50000 200000'; do
    read -r kernels labels <<<"$size"
    build "$kernels" "$labels"
    ours=$(measure "$nvgen" report --view gpu)
    theirs=$([ -z "$nsys" ] || measure "$nsys" stats -r nvtx_gpu_proj_sum)
    echo "$size $ours $theirs" | awk '{ printf "| %d | %d | %d | %.2f | %.0f | %s |\n", 4 * $1, $2, $1, $3, $4 / 1000,
        (NF > 4 ? sprintf("%.2f | %.0f | %.1f", $5, $6 / 1000, $5 / ($3 > 0 ? $3 : 0.01)) : "no nsys | |") }'
done
