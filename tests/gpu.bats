#!/usr/bin/env bats
# Nsight Systems' exports, from databases that are built here, and `nvgen run --gpu` under a stand-in.
# shellcheck disable=SC2154,SC2034

load support/common
load support/exports

# launch ID TIME
launch() { echo "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES ($2, $2 + 1, $(tid), $1);"; }

# kernel ID NAME NS [DEVICE]: it runs long after every range has ended.
kernel() {
    echo "INSERT INTO StringIds (value) VALUES ('$2');
        INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES ($1 * 100000, $1 * 100000 + $3, ${4:-0}, 7, $1, $(pid), last_insert_rowid());"
}

# other TABLE COLUMN VALUE ID NS
other() {
    echo "CREATE TABLE IF NOT EXISTS CUPTI_ACTIVITY_KIND_$1 (start, end, deviceId, streamId, correlationId, globalPid, $2);
        INSERT INTO CUPTI_ACTIVITY_KIND_$1 VALUES ($4 * 100000, $4 * 100000 + $5, 0, 7, $4, $(pid), $3);"
}

# A capture of 5000 ns, which began at 90000 on the system's clock. nsys notes its start and its end.
capture() {
    echo "CREATE TABLE ANALYSIS_DETAILS (duration, startTime, stopTime); INSERT INTO ANALYSIS_DETAILS VALUES (5000, 90000, 95000);
        CREATE TABLE DIAGNOSTIC_EVENT (timestamp); INSERT INTO DIAGNOSTIC_EVENT VALUES (-70), (0), (400), (5000);"
}

GPU='[.ranges[] | "\(.label) \(.gpu_ops) \(.gpu_ns)"] | sort | join(", ")'

step() {
    range step 100 900
    range solve 200 500
    launch 1 300 && kernel 1 saxpy 40
    launch 2 600 && kernel 2 scale 2
    launch 3 950 && kernel 3 scale 1
}

use_stand_in() {
    export NSYS=$CASES/gpu/nsys.sh SPY
}

@test "an export gives ranges, spans and marks with their names, times and tree" {
    {
        echo "INSERT INTO StringIds VALUES (50, 'registered'), (51, 'worker'), (52, 'comm');
            CREATE TABLE ThreadNames (nameId, priority, globalTid);
            INSERT INTO ThreadNames VALUES (51, 9, $(T=8 tid)), (52, 1, $(T=8 tid));"
        capture
        D=1 range '' 100 130 textId 50 category 3
        D=1 range '' 130 200 textId 50 category 3
        range outer 100 1000
        event 34 tick 150 NULL
        span transfer 300 2000 endGlobalTid "$(T=8 tid)"
        T=8 range outer 0 50
        T=8 range $'caf\xe9' 1500 NULL
        D=1 event 75 Geo 0 NULL
        D=1 event 33 math 900 NULL category 3
        event 39 main 0 NULL
    } | export_of
    same "$(json '.ranges[] | [.domain, .label, .kind, .category, .calls, .total_ns]')" '["","transfer","unique",null,1,1700]
["","outer","scoped",null,2,950]
["","café","scoped",null,1,500]
["Geo","registered","scoped","math",2,100]
["","tick","mark",null,1,0]'
    same "$(json '.ranges[] | select(.label == "outer") | [.self_ns, .per_call.min_ns, .per_call.max_ns]')" '[850,50,900]'
    same "$(json '[.wall_ns, .outside_ns, (.threads | sort), (.problems[] | .kind, .label)]')" '[5000,4100,["main","worker"],"unclosed","café"]'
    same "$(json '[.parts[] | [.pid, .thread, (.ranges | length)]]' --by thread)" '[[7,7,4],[7,8,2]]'
    for format in text csv html; do
        for view in top-down bottom-up flat; do
            has "$(nvgen report --format $format --view $view r.sqlite)" registered
        done
    done
}

@test "a range that never ended lasts until the last event, though nsys gives it the system's clock" {
    { capture && range main 90010 90900 && span never 20 95000 && step; } | export_of
    # The second time as after nsys export --ts-normalize.
    for shift in 0 1798519948841009567; do
        sqlite3 r.sqlite "CREATE TABLE IF NOT EXISTS META_DATA_EXPORT (name, value); DELETE FROM META_DATA_EXPORT;
            INSERT INTO META_DATA_EXPORT VALUES ('EXPORT_CONFIG_TIME_SHIFT', '$shift');
            UPDATE ANALYSIS_DETAILS SET startTime = startTime + $shift, stopTime = stopTime + $shift;
            UPDATE NVTX_EVENTS SET start = start + $shift, end = end + $shift;
            UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET start = start + $shift, end = end + $shift"
        same "$(json '[.wall_ns, (.tree[] | recurse(.children[0] | values) | [.label, .total_ns, .gpu_ns]), [.problems[].label]]')" \
            '[5000,["main",941,43],["step",800,42],["solve",300,40],["main","never"]]'
    done
}

@test "an export that is cut to a window has that as its wall time, and --fail-above goes by it" {
    { capture && event 39 main 0 NULL && step && range tiny 300 320; } | export_of
    same "$(json '[.wall_ns, .notes]')" '[5000,[]]'
    sqlite3 r.sqlite 'DELETE FROM DIAGNOSTIC_EVENT WHERE timestamp NOT BETWEEN 100 AND 1000'
    same "$(json '[.wall_ns, .outside_ns]')" '[851,51]'
    has "$(json .notes)" "17% of nsys's capture"
    cp r.sqlite new.sqlite
    sqlite3 new.sqlite "UPDATE NVTX_EVENTS SET end = 340 WHERE text = 'tiny'"
    refuses 1 "1 range grew" nvgen diff --fail-above 50 r.sqlite new.sqlite
}

@test "ranges of two domains that overlap keep their whole times" {
    { range first 0 100 && D=1 range second 60 300 && range third 200 250 && launch 1 80 && kernel 1 k 5 && launch 2 150 && kernel 2 k 7; } | export_of
    same "$(json '[.ranges[] | [.label, .calls, .total_ns, .self_ns, .gpu_ns]]')" '[["second",1,240,190,12],["first",1,100,60,5],["third",1,50,50,0]]'
}

@test "GPU work counts in the ranges around its launch call, on that thread" {
    {
        step
        launch 4 310 && other MEMCPY copyKind 1 4 300
        launch 5 320 && other MEMSET value 0 5 4000
        launch 1 301 # the driver's call, inside the runtime's
        T=8 launch 6 330 && kernel 6 saxpy 10000
        kernel 7 orphan 20000
        span phase 550 940
        span handed 0 1000 endGlobalTid "$(T=8 tid)"
    } | export_of
    same "$(json "$GPU")" '"handed 0 0, phase 1 2, solve 3 4340, step 4 4342"'
    same "$(json '[.gpu_ops, .gpu_ns, .gpu_outside_ns]')" '[7,34343,30001]'
    same "$(json '.ranges[] | select(.label == "solve") | [.kernels[].name]')" '["[memset]","[memcpy HtoD]","saxpy"]'
    same "$(json '[.parts[] | [.thread, .gpu_ns]]' --by thread)" '[[7,4343],[8,10000]]'
    same "$(json "$GPU" --by thread)" "$(json "$GPU")"
    run -0 nvgen report --view gpu r.sqlite
    has "$output" saxpy
    has "$(json .notes)" "no launch call"
}

@test "one label counts an operation once, in recursion and in a group" {
    { range 'level 1' 0 100 && range 'level 1' 10 90 && range 'level 2' 20 80 && span 'job 1' 0 70 && span 'job 2' 25 60 &&
        launch 1 30 && kernel 1 k 9; } | export_of
    same "$(json "$GPU")" '"job 1 1 9, job 2 1 9, level 1 1 9, level 2 1 9"'
    same "$(json "$GPU" --group)" '"job # 1 9, level # 1 9"'
    same "$(json "[($GPU), (.parts[] | $GPU)] | unique" --group --by rank)" '["job # 1 9, level # 1 9"]'
}

@test "a graph counts by its nodes, or else as a whole" {
    {
        range nodes 0 100 && launch 1 10 && kernel 1 a 1 && kernel 1 b 20 && other MEMCPY copyKind 2 1 300
        other GRAPH_TRACE graphId 4 1 999
        range whole 100 200 && launch 2 110 && other GRAPH_TRACE graphId 5 2 4000
    } | export_of
    same "$(json "$GPU")" '"nodes 3 321, whole 1 4000"'
    has "$(json '[.ranges[].kernels[].name]')" '[graph 5]'
}

@test "processes keep their own ids, domains, devices and ranks" {
    {
        D=1 event 75 One 0 NULL && D=1 range work 0 100 && launch 1 10 && kernel 1 k 5
        P=9 T=9
        D=1 event 75 Two 0 NULL && D=1 range work 0 300 && launch 1 10 && kernel 1 k 70
        echo "CREATE TABLE TARGET_INFO_CUDA_DEVICE (gpuId, cudaId, pid);
            INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (2, 0, 7), (3, 0, 9);
            CREATE TABLE MPI_RANKS (globalTid, rank); INSERT INTO MPI_RANKS VALUES ($(tid), 0), ($(P=7 T=7 tid), 1);"
    } | export_of
    same "$(json '[.ranges[] | [.domain, .gpu_ns, .kernels[].device]]')" '[["Two",70,"GPU 3"],["One",5,"GPU 2"]]'
    same "$(json '[.processes, .ranks, .outside_ns, (.parts[] | [.rank, .pid, .gpu_ns, .outside_ns])]' --by rank)" '[2,2,100,[0,9,70,0],[1,7,5,200]]'
}

@test "spans of the category memory give the peak, and who held it" {
    {
        event 33 memory 0 NULL category 1
        range load 0 100 && range solve 100 900
        span heap 10 800 category 1 uint64Value 100
        span heap 20 150 category 1 uint64Value 30
        span heap 30 120 category 1 uint64Value 5
        span heap 200 300 category 1 int64Value 60
        span heap 400 NULL category 1 uint64Value 50
        P=9 event 33 memory 0 NULL category 1
        P=9 span heap 0 10 category 1 uint64Value 159
    } | export_of
    same "$(json '.memory[] | [.label, .peak_bytes, (.at_peak[] | .path[], .bytes)]')" '["heap",160,"load",100,"solve",60]'
}

@test "an export's timeline has its ranges, payloads and GPU work" {
    {
        step
        D=1 range 'say "over"' 400 700 jsonText "'{\"n\": 3}'"
        event 34 tick 150 NULL doubleValue 0.5
        event 34 broken 160 NULL jsonText "'{\"n\": '"
    } | export_of
    same "$(nvgen report --format chrome r.sqlite | jq -c '.traceEvents[] | select(.ph != "M") | [.ph, .name, .ts, .dur, .args] | map(values)')" \
        '["X","step",0.1,0.8]
["i","tick",0.15,{"payload":0.5}]
["i","broken",0.16]
["X","solve",0.2,0.3]
["X","saxpy",100,0.04]
["b","say \"over\"",0.4,{"n":3}]
["e","say \"over\"",0.7]
["X","scale",200,0.002]
["X","scale",300,0.001]'
}

@test "an export is only read, whatever its path, and its environment stays in it" {
    mkdir 'a b?x=1#%41'
    {
        step
        echo "CREATE TABLE META_DATA_CAPTURE (name, value); INSERT INTO META_DATA_CAPTURE VALUES ('PROCESS_0:ENVIRONMENT_VARIABLE', 'TOKEN=hunter2');
            INSERT INTO StringIds (value) VALUES ('TOKEN=hunter2');"
    } | export_of
    sqlite3 r.sqlite 'PRAGMA journal_mode = WAL'
    cp r.sqlite 'a b?x=1#%41/file:R.SQLITE'
    cd 'a b?x=1#%41'
    touch -d 2001-01-01 .
    for format in text json csv html chrome; do
        run -0 nvgen report --format $format file:R.SQLITE
        has "$output" solve
        lacks "$output" hunter2
    done
    refuses 1 "choose another file with -o" nvgen report -o file:R.SQLITE file:R.SQLITE
    same "$(date -r . +%Y)" 2001
    cmp file:R.SQLITE ../r.sqlite
}

@test "an export that is cut, foreign, old or without GPU work says so" {
    step | export_of
    for size in 100 5000 $(($(wc -c <r.sqlite) - 10)); do
        head -c "$size" r.sqlite >cut.sqlite
        refuses 1 "cut.sqlite: error: this export is damaged or cut short" nvgen report cut.sqlite
    done
    sqlite3 foreign.sqlite 'CREATE TABLE t (a); CREATE VIEW StringIds AS SELECT 1 AS value'
    : >empty.sqlite
    seq 1000 >text.sqlite
    for name in foreign empty text; do
        refuses 1 "$name.sqlite: error: this is not a trace" nvgen report $name.sqlite
    done
    refuses 1 "without --gpu" nvgen tune r.sqlite

    for column in textId domainId category endGlobalTid uint64Value jsonText; do
        sqlite3 r.sqlite "ALTER TABLE NVTX_EVENTS DROP COLUMN $column"
    done
    same "$(json "$GPU")" '"solve 1 40, step 2 42"'
    sqlite3 r.sqlite 'ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL DROP COLUMN globalPid'
    refuses 1 "the table CUPTI_ACTIVITY_KIND_KERNEL has no column globalPid" nvgen report r.sqlite
    sqlite3 r.sqlite 'DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL; DROP TABLE CUPTI_ACTIVITY_KIND_RUNTIME'
    same "$(json '[.ranges[] | [.label, .total_ns, .gpu_ns]]')" '[["step",800,null],["solve",300,null]]'
    has "$(nvgen report r.sqlite)" "saw no GPU work"
}

@test "a report is exported by the nsys in NSYS or on PATH, and leaves nothing behind" {
    mkdir bin 'tmp %p'
    { cat "$CASES/gpu/schema.sql" && step; } >r.nsys-rep
    export TMPDIR="$PWD/tmp %p"
    unset NSYS
    refuses 1 "reading 'r.nsys-rep' needs nsys" env PATH="$BUILD/bin" nvgen report r.nsys-rep
    ln -s "$CASES/gpu/nsys.sh" bin/nsys
    PATH=$PWD/bin:$PATH
    same "$(report "$GPU" r.nsys-rep)" '"solve 1 40, step 2 42"'
    same "$(nvgen report --format chrome r.nsys-rep | jq '[.traceEvents[] | select(.ph == "X")] | length')" 5
    NSYS=/absent/nsys refuses 1 "NSYS names '/absent/nsys'" nvgen report r.nsys-rep
    echo rubbish >bad.nsys-rep
    refuses 1 "nsys could not export" nvgen report bad.nsys-rep
    prints "" ls -A "$TMPDIR"
}

@test "run --gpu wraps the command and not nsys, prints the GPU's view, and keeps the report" {
    use_geo
    use_stand_in
    cc main.o -L. -lgeo -o app
    run -0 --separate-stderr nvgen run --gpu geo.h -- ./app
    same "$output" "$(./app)"
    has "$stderr" saxpy
    has "$stderr" Geo::mesh::refine
    omits nvgen.so cat nsys.preload
    same "$(report '[.command, (.ranges[] | select(.label == "Geo::mesh::refine") | .gpu_ops, .gpu_ns)]')" '["./app",3,3000000]'

    rm nvgen.trace/*.sqlite
    same "$(calls Geo::mesh::split)" 2
    nvgen run --gpu --quiet -- true
    same "$(calls Geo::mesh::split) $(calls Geo::mesh::split nvgen.trace.old)" "0 2"
    nvgen run --quiet geo.h -- ./app
    same "$(calls Geo::mesh::split) $(calls Geo::mesh::split nvgen.trace.old)" "2 0"
}

@test "run --gpu passes on the command's streams and status, and says what is missing" {
    use_stand_in
    run -7 --separate-stderr nvgen run --gpu --quiet -o '100%p' -- sh -c 'cat; env | grep NVGEN_NSYS; echo aside >&2; exit 7' <<<input
    same "$output|$stderr" "input|aside"
    [ -f '100%p/rank-0.nsys-rep' ]
    run -127 nvgen run --gpu -- absent
    same "$output" "nvgen: error: cannot run 'absent': No such file or directory"
    NSYS=true refuses 1 "left no report" nvgen run --gpu -- true
    NVTX_INJECTION64_PATH=$SPY refuses 1 "names a tool already" nvgen run --gpu -- true
    NSYS='' refuses 1 "--gpu needs nsys: install Nsight Systems" env PATH="$BUILD/bin" nvgen run --gpu -o none -- /bin/true
    [ ! -e none ]
}

@test "run --gpu under mpirun gives one trace, in which a damaged rank is named" {
    use_geo
    use_stand_in
    cc main.o -L. -lgeo -o app
    mpirun --oversubscribe --allow-run-as-root -n 3 nvgen run --gpu geo.h -- ./app
    same "$(report '[.ranks, .gpu_ops, .devices[].device]')" '[3,12,"GPU 0 of rank 0","GPU 0 of rank 1","GPU 0 of rank 2"]'
    truncate -s 5000 nvgen.trace/rank-1.sqlite
    run -1 --separate-stderr nvgen report --format json --by rank
    has "$stderr" "rank-1.sqlite: error"
    same "$(jq -c '[.damaged_ranks, .gpu_ops, [.parts[].rank]]' <<<"$output")" '[[1],8,[0,2]]'
}
