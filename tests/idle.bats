#!/usr/bin/env bats
# The figures that tell why the GPU is idle: those of the devices, of the ranges and of the CUDA calls.

load support/common
load support/exports

# call NAME START END [ID]
call() {
    echo "INSERT INTO StringIds (value) VALUES ('$1');
        INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES ($2, $3, $(tid), ${4:-0}, last_insert_rowid());"
}

# runs NAME LAUNCHED START END [DEVICE]: the time of its launch is also its id.
runs() {
    call cudaLaunchKernel_v7000 "$2" $(($2 + 1)) "$2"
    echo "INSERT INTO StringIds (value) VALUES ('$1');
        INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES ($3, $4, ${5:-0}, 7, $2, $(pid), last_insert_rowid());"
}

export_with_calls() { { echo 'ALTER TABLE CUPTI_ACTIVITY_KIND_RUNTIME ADD nameId;' && cat; } | export_of; }

IDLE='[.ranges[] | "\(.label) \(.gpu_idle_ns) \(.gpu_own_idle_ns)"] | sort | join(", ")'

# matches_sql BY LABEL FIRST LAST OPTIONS...
matches_sql() {
    cp r.sqlite copy.sqlite
    sqlite3 -bail copy.sqlite "CREATE TABLE asked AS SELECT '$1' AS by, '$2' AS label, $3 AS first, $4 AS last" \
        ".read '$CASES/gpu/figures.sql'" >expected
    nvgen report --format json "${@:5}" r.sqlite >report.json
    jq -rf "$CASES/gpu/figures.jq" report.json >found
    [ "$(wc -l <expected)" -gt 200 ]
    diff <(sort expected) <(sort found)
}

@test "on random exports, every figure equals what SQL gives, also by rank, by thread and in a window" {
    for seed in ${SEEDS:-1}; do
        rm -f r.sqlite
        awk -v seed="$seed" -f "$CASES/gpu/random.awk" | export_of
        matches_sql rank '' 0 0 --by rank
        matches_sql thread '' 0 0 --by thread
        matches_sql thread step 3 6 --by thread --window step:3-6
    done
}

@test "a device's time is a union over its streams and processes, and NCCL's kernels are communication" {
    {
        runs gemm 1 100 200 && runs gemm 2 150 260
        runs 'ncclDevKernel_AllReduce(ncclDevKernelArgs)' 3 240 300
        runs 'void copy_for<ncclUniqueId>(ncclComm *)' 4 500 510
        P=8 T=8 runs gemm 1 505 600
        runs gemm 5 0 1000 1
    } | export_with_calls
    same "$(json '.devices | sort_by(.device)[] | [.busy_ns, .idle_ns, .compute_ns, .communication_ns, .copy_ns, .exposed_ns]')" \
        $'[300,200,260,60,0,40]\n[1000,0,1000,0,0,0]'
}

@test "idle time is the own of the innermost range, on the threads that launch work" {
    {
        range step 0 1000 && range load 100 400 && range step 600 900
        runs a 10 50 150 && runs a 410 450 700 1 && runs a 1100 1200 1300
        T=9 range monitor 0 2000
        P=8 T=8 range worker 0 500
    } | export_with_calls
    same "$(json "$IDLE")" '"load 250 250, monitor 1550 0, step 650 400, worker 500 0"'
    same "$(json .gpu_idle_outside_ns)" 200
    same "$(json '.tree[] | select(.label == "step") | [., .children[]] | map([.gpu_idle_ns, .gpu_own_idle_ns]) | sort')" \
        '[[200,200],[250,250],[650,200]]'
}

@test "ranges that overlap in two domains share their idle time, and a group counts a nested call once" {
    {
        range 'step 1' 0 600 && D=1 range other 400 1000 && range 'step 2' 100 200
        runs a 10 300 500
    } | export_with_calls
    same "$(json "$IDLE")" '"other 500 500, step 1 400 200, step 2 100 100"'
    same "$(json '[.ranges[] | [.gpu_idle_ns, .gpu_own_idle_ns]] | sort' --group)" '[[400,300],[500,500]]'
}

@test "a kernel and a call are the own of the range that began last, be it scoped or unique" {
    {
        range step 0 1000 && span request 100 500 && range solve 200 300
        runs a 50 2000 2001 && runs b 150 2001 2003 && runs c 250 2003 2006 && runs d 1500 2006 2010
        call cudaStreamSynchronize_v3020 260 290 && call cuStreamSynchronize 261 289
    } | export_with_calls
    same "$(json '[.ranges[] | .label, .own_kernels[].name], [.outside_kernels[].name], [.kernels[].name]')" \
        $'["step","a","request","b","solve","c"]\n["d"]\n["d","c","b","a"]'
    same "$(json '.ranges[2] | [.cuda_calls[].name], .own_cuda_calls[0]')" \
        '["cudaStreamSynchronize","cuStreamSynchronize","cudaLaunchKernel"]
{"name":"cudaStreamSynchronize","calls":1,"total_ns":30}'
    same "$(json '.ranges[1] | has("gpu_idle_ns")')" false
}

@test "CUDA calls are reported without GPU work, and a process that only makes some is not counted" {
    {
        range setup 0 100 && call cudaMalloc_v3020 10 40
        P=8 T=8 call cuInit 0 5
        echo 'DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL;'
    } | export_with_calls
    same "$(json '.processes, [.cuda_calls[].name], .ranges[0].cuda_calls[0].total_ns, has("devices")')" \
        $'1\n["cudaMalloc","cuInit"]\n30\nfalse'
}

@test "CSV has the idle times, and each kernel's short name, in a range or not" {
    { range step 0 100 && runs 'void add<float>(int)' 10 20 50 && runs 'void add<int>(int)' 200 300 301; } | export_with_calls
    same "$(nvgen report --view flat --format csv r.sqlite | rev | cut -d, -f1-4 | rev)" \
        $'gpu_ns,gpu_ops,gpu_idle_ns,gpu_own_idle_ns\n30,1,70,70'
    same "$(nvgen report --view gpu --format csv r.sqlite | cut -d, -f2,7,9-)" \
        'label,kernel,kernel_ns,kernel_ops,short_name,own_kernel_ns,own_kernel_ops
step,void add<float>(int),30,1,add<float>,30,1
,void add<int>(int),1,1,add<int>,1,1'
}

# The rows are out of order, and more than one buffer of the sorter holds.
@test "an export that is sorted in temporary files gives the same sums, and says where it found no room" {
    export_with_calls <<SQL
CREATE TEMP VIEW steps AS SELECT value * 7919 % 40000 * 100 AS time, value AS id FROM generate_series(1, 40000);
INSERT INTO StringIds VALUES (1, 'cudaLaunchKernel_v7000'), (2, 'add');
INSERT INTO NVTX_EVENTS (start, end, eventType, text, globalTid) SELECT time, time + 90, 59, 'step', $(tid) FROM steps;
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME SELECT time + 10, time + 13, $(tid), id, 1 FROM steps;
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL SELECT time + 70, time + 95, 0, 7, id, $(pid), 2 FROM steps;
$(range run 1000 3000000)
SQL
    mkdir room
    same "$(TMPDIR=$PWD/room json '[.devices[0].idle_ns, (.ranges[] | .gpu_ns, .gpu_idle_ns, .cuda_calls[0].total_ns)]')" \
        "[$((39999 * 75)),1000000,2800000,120000,$((29990 * 25)),$((29990 * 75)),$((29990 * 3))]"
    prints "" ls -A room
    refuses 1 "name a directory with room for them in TMPDIR" env TMPDIR="$PWD/none" nvgen report r.sqlite
}
