#!/usr/bin/env bats
# What Nsight Systems itself receives. `make test-nsys` runs this under each version that setup installed.
# shellcheck disable=SC2154

load ../support/common
load ../support/window

profile() {
    need_nsys
    "$NSYS" profile -t nvtx -s none --cpuctxsw=none -f true -o r "$@"
    export_as r.sqlite
}

# export_as FILE OPTION...
export_as() {
    local json=()
    if exports_with --include-json; then json=(--include-json true); fi
    "$NSYS" export -q true -t sqlite "${json[@]}" -f true -o "$@" r.nsys-rep
}

exports_with() { [[ $("$NSYS" export --help) == *"$1"* ]]; }

# Named fields and --include-json both came between 2024.3 and 2025.1.
reads_fields() { exports_with --include-json; }

use_open_ranges() {
    echo '#include <nvtx3/nvToolsExt.h>
        #include <unistd.h>
        int main(void) {
            nvtxRangePushA("open"); nvtxRangeStartA("never");
            nvtxRangePushA("inner"); usleep(20000); nvtxRangePop();
            usleep(20000);
        }' >open.c
    cc -I"$NVTX" open.c -o app
}

# Type, domain, label and category of each range and mark that has a registered label and ended.
events() {
    sqlite3 r.sqlite "select e.eventType, d.text, s.value, ifnull(c.text, '') from NVTX_EVENTS e
        join StringIds s on s.id = e.textId
        join NVTX_EVENTS d on d.eventType = 75 and d.domainId = e.domainId
        left join NVTX_EVENTS c on c.eventType = 33 and c.domainId = e.domainId and c.category = e.category
        where e.eventType = 34 or e.eventType in (59, 60) and e.end order by e.start"
}

@test "nsys shows link mode's ranges, domains and categories" {
    use_geo
    nvgen build -o out geo.h
    cc main.o @out/Geo.ldflags -L. -lgeo -o app
    profile ./app
    same "$(events)" "59|Geo|Geo::mesh::create|
59|Geo|Geo::mesh::refine|
60|Solver|Geo::solve|math
34|Geo|Geo::tick|"
}

@test "a range, named as LABEL@DOMAIN, starts and stops a capture" {
    use_geo
    cc main.o -L. -lgeo -o app
    profile --capture-range=nvtx --nvtx-capture='Geo::mesh::refine@Geo' --capture-range-end=stop nvgen run geo.h -- ./app
    same "$(events | cut -d'|' -f3 | paste -sd' ')" "Geo::mesh::refine Geo::mesh::split Geo::mesh::split"
    profile --capture-range=nvtx --nvtx-capture='Geo::solve@Solver' --capture-range-end=stop nvgen run geo.h -- ./app
    same "$(events | head -n 1)" "60|Solver|Geo::solve|math"
}

@test "nsys over nvgen run counts what the recorder counts" {
    nvgen run --all sqlite3.h -- sqlite3 :memory: 'select 1'
    recorded=$(nvgen report --format json | jq -r '.ranges[] | "\(.calls) \(.label)"' | sort -k2)
    profile nvgen run --all sqlite3.h -- sqlite3 :memory: 'select 1'
    same "$(events | cut -d'|' -f3 | sort | uniq -c | awk '{ print $1, $2 }')" "$recorded"
}

@test "nsys shows payload fields by name, categories, and spans that cross threads" {
    cp "$CASES"/spans/* .
    nvgen build pool.h
    cc -w -I"$BUILD/include" main.c @nvgen.out/Pool.ldflags pool.c -o app
    profile ./app fields
    if reads_fields; then
        same "$(sqlite3 r.sqlite "select jsonText from NVTX_EVENTS where eventType = 59 order by start limit 1" | jq -c .)" \
            '{"size":5000000000,"mode":"POOL_BACK","area":12,"arg5":-2,"ratio":0.5,"counted":3,"tag":"a"}'
        same "$(sqlite3 r.sqlite "select jsonText from NVTX_EVENTS where eventType = 59 order by start desc limit 1" | jq -c add)" \
            '{"last":9,"format":"%g","unit":"m"}'
    else
        prints 5000000000 sqlite3 r.sqlite "select uint64Value from NVTX_EVENTS where eventType = 59 order by start limit 1"
    fi
    profile ./app memory
    same "$(events | grep buffer | uniq)" "60|Pool|Pool::buffer|memory"
    same "$(sqlite3 r.sqlite "select uint64Value, ifnull(endGlobalTid, globalTid) != globalTid from NVTX_EVENTS where eventType = 60 order by start" | paste -sd' ')" \
        "10|0 20|0 100|1"
}

# within_bounds KEY: the times on stdin agree with the last run's own clock, however busy the machine is.
within_bounds() {
    same "$(jq -r --arg key "$1" '.[] | "\(.label) \(.[$key])"' | join - bounds |
        awk '{ print ($2 > 0.99 * $3 && $2 < 1.01 * $4 ? $1 : $0) }' | paste -sd' ')" "plain solve step whole"
}

@test "a program with NVTX3's own headers gets the same labels, counts and times from nvgen run" {
    c++ -O2 -I"$NVTX" "$CASES/record/nvtx3.cpp" -o app
    profile ./app
    theirs=$(sqlite3 -json r.sqlite 'select coalesce(text, value) as label, count(*) as calls, coalesce(sum("end" - start), 0) as ns
        from NVTX_EVENTS left join StringIds on textId = id where eventType in (34, 59, 60) group by 1 order by 1')
    within_bounds ns <<<"$theirs"
    nvgen run -- ./app
    ours=$(report '.ranges | sort_by(.label)')
    same "$(jq -c 'map([.label, .calls])' <<<"$ours")" "$(jq -c 'map([.label, .calls])' <<<"$theirs")"
    within_bounds total_ns <<<"$ours"
}

@test "a report of nsys's file has the calls and times of nsys stats, and the recorder's tree" {
    c++ -O2 -I"$NVTX" "$CASES/record/nvtx3.cpp" -o app
    profile ./app
    summary=$({ "$NSYS" stats --help-reports || true; } | grep -o -m 1 'nvtx_\?sum')
    theirs=$("$NSYS" stats -q -r "$summary" -f json r.sqlite | jq -c 'map([(.Range | sub("^[^:]*:"; "")), .Instances, ."Total Time (ns)"]) | sort')
    timed='.ranges | map(select(.kind != "mark") | [.label, .calls, .total_ns]) | sort'
    same "$(report "$timed" r.sqlite)" "$theirs"
    same "$(report "$timed" r.nsys-rep)" "$theirs"
    nvgen run -- ./app
    paths='[.ranges[] | [.domain, .label, .kind, .category, .calls]], [.tree[] | recurse(.children[]?) | [.label, .calls, ([.children[]?.label] | sort)]] | sort'
    same "$(report "$paths" r.sqlite)" "$(report "$paths")"
}

@test "a report of nsys's file has the recorder's memory peaks, and its timeline the payloads" {
    cp "$CASES"/spans/* .
    nvgen build pool.h
    cc -w -I"$BUILD/include" main.c @nvgen.out/Pool.ldflags pool.c -o app
    profile ./app memory
    nvgen run -- ./app memory
    same "$(report '.memory | length')" 1
    same "$(report .memory r.sqlite)" "$(report .memory)"
    profile ./app fields
    field='"mode":"POOL_BACK"'
    reads_fields || field='"payload":5000000000'
    has "$(nvgen report --format chrome r.nsys-rep | jq -c '.traceEvents[].args')" "$field"
}

@test "ranges that are open at the end stay around those inside them, and within the run" {
    use_open_ranges
    profile ./app
    same "$(report '[(.tree[] | .label, .children[].label), .problems[].label, .wall_ns > ([.ranges[].total_ns] | max)]' r.sqlite)" \
        '["open","inner","open","never",true]'
    same "$(report '.ranges[] | select(.label == "open") | .self_ns' r.sqlite)" \
        "$(sqlite3 r.sqlite "select i.start - o.start + (o.start > duration) * startTime
            from NVTX_EVENTS i, NVTX_EVENTS o, ANALYSIS_DETAILS where i.text = 'inner' and o.text = 'open'")"
}

@test "the wall time is the capture's, and a shifted clock changes no figure and no timeline" {
    use_open_ranges
    profile ./app
    same "$(report .wall_ns r.sqlite)" "$(sqlite3 r.sqlite 'select duration from ANALYSIS_DETAILS')"
    exports_with --ts-shift || return 0
    for options in --ts-normalize=true --ts-shift=-9000000000000000 --ts-shift=-10000000 '--ts-normalize=true --ts-shift=777'; do
        # shellcheck disable=SC2086
        export_as moved.sqlite $options
        for format in json chrome; do
            prints "$(nvgen report --format $format r.sqlite)" nvgen report --format $format moved.sqlite
        done
    done
}

@test "an export that nsys cut to a window has that as its wall time" {
    use_open_ranges
    profile ./app
    exports_with --times || skip "needs an nsys with export --times"
    IFS='|' read -r start end < <(sqlite3 r.sqlite "select start, end from NVTX_EVENTS where text = 'inner'")
    export_as cut.sqlite --times="$((start - 1))ns/$((end + 1))ns"
    same "$(report '[.wall_ns, .ranges[].label]' cut.sqlite)" "[$((end - start)),\"inner\"]"
}

@test "run --gpu wraps a command under nsys, and leaves it its streams and status" {
    need_nsys
    use_geo
    cc main.o -L. -lgeo -o app
    run -7 --separate-stderr nvgen run --gpu -o 'a trace' geo.h -- sh -c 'cat; ./app; exit 7' <<<input
    same "$output" "$(echo input && ./app)"
    has "$stderr" "saw no GPU work"
    same "$(calls Geo::mesh::split 'a trace')" 2
    run -139 nvgen run --gpu -o '100%p' -- sh -c 'kill -SEGV $$'
    [ -f '100%p/rank-0.nsys-rep' ]
    [ -f '100%p/rank-0.sqlite' ]
}

@test "run --gpu under mpirun gives one trace of all ranks" {
    need_nsys
    use_geo
    cc main.o -L. -lgeo -o app
    mpirun --oversubscribe --allow-run-as-root -n 2 nvgen run --gpu geo.h -- ./app
    same "$(report .ranks) $(calls Geo::mesh::split)" "2 4"
}

@test "run --gpu gives the CUDA example's ranges their kernels, as nsys counts them" {
    need_nsys
    need_cuda
    cp "$ROOT"/examples/cuda/* .
    make -s
    [[ $(./app) != *"no usable GPU"* ]] || skip "needs a GPU"
    nvgen run --gpu -- ./app
    same "$(report '.ranges[] | select(.label == "batch 2") | [.gpu_ops, ([.kernels[].name] | sort)]')" \
        '[3,["[memcpy DtoH]","[memcpy HtoD]","square(float *)"]]'
    same "$(report '.ranges[] | select(.label == "run") | .gpu_ops')" \
        "$("$NSYS" stats -q -r nvtx_gpu_proj_sum -f json nvgen.trace/rank-0.sqlite | jq '.[] | select(.Range == "Pipeline:run") | ."Total GPU Ops"')"
}

@test "nsys captures only the window, which has the tree that the other ways give" {
    need_nsys
    use_loop
    nvgen run --quiet --gpu --window Loop::step:3-4 -- ./loop
    prints "$LOOP_3_4" outline
    same "$(report .window)" '{"label":"Loop::step","first":3,"last":4}'
    prints 2 sqlite3 nvgen.trace/rank-0.sqlite "select count(*) from NVTX_EVENTS join StringIds on textId = id where value = 'Loop::step'"
    refuses 1 "'Loop::step' had 6 calls, and the window starts at call 7" nvgen run --gpu --window Loop::step:7- -- ./loop

    use_steps
    profile ./steps
    prints "$STEPS_3_4" outline r.sqlite --window App::step:3-4
}
