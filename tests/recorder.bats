#!/usr/bin/env bats
# The recorder and the reports, on a program that uses NVTX alone.
# shellcheck disable=SC2154,SC2016

load support/common

setup_file() {
    export PLAIN=$BATS_FILE_TMPDIR/plain
    cc -O2 -D_GNU_SOURCE -I"$NVTX" "$CASES/record/plain.c" -o "$PLAIN"
}

record() {
    nvgen run --quiet "${@:1:$#-1}" -- sh -c "exec $PLAIN ${*: -1}"
}

timeline() {
    nvgen report --format chrome | jq -c ".traceEvents | $1"
}

@test "every form of event is recorded, with categories that are named late" {
    record forms
    same "$(report '[.ranges[] | [.kind, .domain, .label, .category]] | sort')" \
        '[["mark","","=1+1, \"quoted\"\né",null],["scoped","","widé",null],["scoped","D","registered","late"],["unique","","span",null]]'
    same "$(report .problems)" '[]'
}

@test "many registered names, in turn and in no order, count under their own caller and domain" {
    cat >main.c <<'END'
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>
static nvtxDomainHandle_t domains[2];
static nvtxEventAttributes_t names[300];
/* An odd number takes the same name as the one before it, in the other domain. */
static void push(int number) { nvtxDomainRangePushEx(domains[number % 2], &names[number / 2]); }
static void call(int outer, int inner) {
    push(inner), nvtxDomainRangePop(domains[inner % 2]);
    if (inner % 7 == 0) nvtxDomainMarkEx(domains[0], &names[0]);
    printf("%d:%d %d:%d\n", outer % 2, outer / 2, inner % 2, inner / 2);
}
int main(void) {
    domains[0] = nvtxDomainCreateA("0"), domains[1] = nvtxDomainCreateA("1");
    for (int i = 0; i < 300; i++) {
        char text[8];
        sprintf(text, "%d", i);
        names[i].messageType = NVTX_MESSAGE_TYPE_REGISTERED;
        names[i].message.registered = nvtxDomainRegisterStringA(domains[0], text);
    }
    for (int round = 0; round < 24; round++) {
        int outer = round % 4;
        push(outer);
        for (int i = 0; i < 600; i++)
            call(outer, round < 12 ? i : rand() % (round < 20 ? 600 : 4));
        nvtxDomainRangePop(domains[outer % 2]);
    }
}
END
    cc -I"$NVTX" main.c -o app
    nvgen run --quiet -- ./app | sort | uniq -c | awk '{ print $2, $3, $1 }' | sort >expected
    nvgen report --format json | jq -r '.tree[] | "\(.domain):\(.label)" as $outer | .children[] |
        "\($outer) \(.domain):\(.label) \(.calls)"' | sort | cmp expected -
}

@test "each shared object initializes NVTX by itself, and they share one tree" {
    for name in a b; do
        printf '#include <nvtx3/nvToolsExt.h>\nvoid %s(void (*f)(void)) { nvtxDomainHandle_t d = nvtxDomainCreateA("D"); nvtxEventAttributes_t e = {.messageType = 1, .message.ascii = "%s"}; nvtxDomainRangePushEx(d, &e); if (f) f(); nvtxDomainRangePop(d); }' $name $name >$name.c
        cc -shared -fPIC -I"$NVTX" $name.c -o lib$name.so
    done
    echo 'void a(void (*)(void)), b(void (*)(void)); static void f(void) { b(0); } int main(void) { a(f); }' >main.c
    cc main.c -L. -la -lb -o app
    nvgen run -- ./app
    same "$(report '[.tree[0].label, .tree[0].children[0].label, .problems]')" '["a","b",[]]'
}

@test "made-up handles and null arguments do not disturb the program" {
    record --timeline misuse
    same "$(report '[.problems[] | [.kind, .domain]] | sort')" '[["unknown_end",""],["unmatched_pop","(bad handle)"]]'
    same "$(calls '(bad handle)')" 1
}

@test "a million calls outlive a crash, kill -9, _exit and exec, and what was open is named" {
    for way in crash:139 kill:137 _exit:3; do
        run "-${way#*:}" record "${way%:*} 1000000"
        same "$(report '[.tree[0].children[0].calls, .problems[0].label, .tree[0].self_ns > 50000000]')" '[1000000,"open",true]'
    done
    record "exec 1000000"
    same "$(calls call) $(report '[.processes, .problems[].label]')" '1000005 [2,"open"]'
    run -137 record --timeline "kill 50000"
    same "$(timeline '[.[] | select(.ph == "X") | .name] | group_by(.) | map([.[0], length])')" '[["call",50000],["open",1]]'
}

@test "Ctrl-C at a terminal reaches the program, and still gives a report" {
    run -0 "$PYTHON" "$ROOT/tests/support/terminal.py" 60 --interrupt-at ready nvgen run -- "$PLAIN" wait 7
    has "$output" "unclosed: open"
    has "$output" "status 130"
}

@test "a timeline that cannot grow gives truncated, and the counts stay whole" {
    nvgen run --quiet --timeline -- sh -c "ulimit -f 256 && exec $PLAIN calls 100000"
    same "$(calls call) $(report '.problems[].kind')" '100000 "truncated"'
    [ "$(timeline length)" -gt 1000 ]
}

@test "each memory space has its peak, and who held it then" {
    record memory
    same "$(report '.memory | map([.label, .peak_bytes, .at_peak])')" \
        '[["host",5096,[{"path":["solve","factor"],"bytes":4096},{"path":["load"],"bytes":1000}]],["device",64,[{"path":[],"bytes":64}]]]'
    run -0 nvgen report --view memory
    has "$output" "4.00 KiB   80.4    solve > factor"
    has "$output" "high-water mark"
    same "$(nvgen report --view memory --format csv | sed -n 2p)" "D,host,5096,4096,solve/factor"
    record "threads 200000"
    same "$(report '.memory[0] | .peak_bytes == ([.at_peak[].bytes] | add) and .peak_bytes >= 1000 and .peak_bytes <= 2000')" true
    same "$(report '.threads | sort')" '["one","three","two"]'
}

@test "names made at run time are capped, the report says so, and the trace stops growing" {
    record "names 20000"
    size=$(cat nvgen.trace/*.nvt | wc -c)
    record "names 400000"
    same "$(cat nvgen.trace/*.nvt | wc -c)" "$size"
    same "$(report '[.ranges[].calls] | add') $(calls finish) $(calls 'step #')" "400001 1 390000"
    has "$(nvgen report)" "Names made at run time were capped"
}

@test "past the cap, --group gives each label its own calls and time, and a late one keeps its name" {
    cat >main.c <<'END'
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
static void call(const char *name) { nvtxRangePushA(name), nvtxRangePop(); }
int main(void)
{
    static const char *const forms[] = {"Db::get2(id=%d)", "Db::conv2d at %#x", "job.py:10 t=-%d.5e-3", "step_%d"};
    char name[80];
    for (int i = 1; i <= 12000; i++) {
        for (int form = 0; form < 4; form++)
            sprintf(name, forms[form], i), call(name);
        sprintf(name, "Db::put(key=%c%c%c)", 'a' + i % 26, 'a' + i / 26 % 26, 'a' + i / 676), call(name);
    }
    call("Db::flush(mode=full)"), call("finish");
}
END
    cc -I"$NVTX" main.c -o app
    nvgen run --quiet -- ./app
    same "$(nvgen report --group --format json | jq -c '[.ranges[] | select(.total_ns > 0) | .calls] | sort')" \
        '[1,1,12000,12000,12000,12000,12000]'
    prints '[1,1,true]' report '[(.ranges[] | select(.label == "Db::flush(mode=full)" or .label == "finish").calls), any(.ranges[]; .label == "Db::put(key=#)")]'
}

@test "text folds what is tiny, and fits the terminal" {
    record "names 3000"
    run -0 nvgen report --no-group
    [ ${#lines[@]} -lt 260 ]
    has "$output" " more)"
    same "$(nvgen report --no-group --min-percent 0 | grep -c ' step ')" 3000
    refuses 2 "--min-percent takes a number" nvgen report --min-percent much
    printf '#include <nvtx3/nvToolsExt.h>\nint main(void) { for (int i = 0; i < 45; i++) nvtxRangePushA("%0200d::end"); }' 0 >main.c
    cc -I"$NVTX" main.c -o app
    nvgen run --quiet -- ./app
    for view in top-down bottom-up flat memory; do
        "$PYTHON" "$ROOT/tests/support/terminal.py" 64 nvgen report --view $view >screen
        prints "status 0" tail -n1 screen
        prints "" awk 'length > 64' screen
    done
    has "$(COLUMNS=64 nvgen report --view flat)" "0::end"
}

@test "bottom-up gives each caller its share, and flat and CSV the sums" {
    record callers
    same "$(nvgen report --view bottom-up --format json | jq -c '.bottom_up[0] | [.label, .calls, (.children | map([.label, .calls])), .self_ns == ([.children[].self_ns] | add)]')" \
        '["leaf",3,[["a",1],["b",2]],true]'
    same "$(nvgen report --view bottom-up | awk '$NF ~ /^(leaf|a|b)$/ && n++ < 3 { print $(NF - 1), $NF }' | paste -sd,)" "3 leaf,1 a,2 b"
    same "$(nvgen report --view flat --format csv | cut -d, -f1-3 | head -2 | paste -sd' ')" "domain,label,calls ,leaf,3"
    same "$(nvgen report --format csv | cut -d, -f3,7,8 | paste -sd' ')" "calls,depth,path 1,0,a 1,1,a/leaf 1,0,b 2,1,b/leaf"
    record forms
    same "$(nvgen report --view flat --format csv | "$PYTHON" -X utf8 -c 'import csv, sys; print(list(csv.DictReader(sys.stdin))[-1]["label"])')" \
        $'\'=1+1, "quoted"\né'
}

@test "the timeline has every event, on its thread, with payloads as arguments" {
    record forms
    echo earlier >out.json
    refuses 1 "has no timeline; record it with 'nvgen run --timeline'" nvgen report --format chrome -o out.json
    same "$(cat out.json)" earlier
    refuses 1 "is part of the trace" nvgen report -o nvgen.trace/trace.json
    record --timeline forms
    same "$(timeline 'map(select(.ph != "M") | [.ph, .name[:4], .args.payload])')" \
        '[["b","regi",0.25],["e","regi",null],["i","=1+1",null],["X","widé",null],["b","span",null],["e","span",null]]'
    record --timeline "threads 3"
    same "$(timeline '(map(select(.name == "thread_name") | [.tid, .args.name]) | sort) == (map(select(.ph == "X") | [.tid, .name]) | sort)')" true
    same "$(timeline 'map(select(.ph == "C")) | length')" 18
    record --timeline callers
    same "$(timeline 'map(select(.ph == "X")) | .[3].ts >= .[4].ts and .[3].dur >= 40000 and .[3].dur <= .[4].dur')" true
}

@test "named fields reach the timeline, from wrappers and from NVTX's payload calls" {
    [ -e "$NVTX/nvtx3/nvToolsExtPayload.h" ] || skip "needs NVTX from the CUDA Toolkit 13"
    printf 'enum m { Fast, Exact };\nint f(int n, enum m mode, const char *a, const char *b); // nvgen: args=n,mode,a,b' >f.h
    echo 'int f(int n) { return n; }' >f.c
    cat >main.c <<'END'
#include "f.h"
#include <nvtx3/nvToolsExtPayload.h>
int main(void) {
    struct { short rank; const char *text; float size; } value = {-3, "send", 1.5f};
    nvtxPayloadSchemaEntry_t entries[] = {{0, NVTX_PAYLOAD_ENTRY_TYPE_SHORT, "rank"},
        {NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE | NVTX_PAYLOAD_ENTRY_FLAG_HIDE, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, "text"}, {0, NVTX_PAYLOAD_ENTRY_TYPE_FLOAT, "size"}, {0}};
    nvtxPayloadSchemaAttr_t schema = {NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES, .entries = entries};
    nvtxPayloadData_t data = {nvtxPayloadSchemaRegister(0, &schema), sizeof value, &value};
    nvtxRangePushPayload(0, &data, 1);
    f(-1, Exact, "one\"", "two");
    nvtxRangePopPayload(0, 0, 0);
}
END
    cc -shared -fPIC f.c -o libf.so
    cc -I"$NVTX" main.c -L. -lf -o app
    nvgen run --timeline f.h -- ./app
    same "$(timeline 'map(select(.ph == "X") | [.name, .args])')" \
        '[["f::f",{"n":-1,"mode":"Exact","a":"one\"","b":"two"}],["send",{"rank":-3,"size":1.5}]]'
}

@test "a long timeline streams in little memory, and shows its progress on a terminal" {
    record --timeline "calls 2000000"
    same "$({ [ -n "${SANITIZE:-}" ] || ulimit -v 50000; } && nvgen report --format chrome | wc -l)" 2000003
    [ "$(report .peak_rss_bytes)" -lt 20000000 ]
    mkfifo slow
    (sleep 0.3 && cat >/dev/null) <slow &
    has "$("$PYTHON" "$ROOT/tests/support/terminal.py" 80 nvgen report --format chrome -o slow)" "writing the timeline"
}

@test "ranks that record nothing count in the mean, and they leave no lock behind" {
    for rank in 2 1 0; do
        SLURM_JOB_ID=1 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=3 SLURM_PROCID=$rank \
            nvgen run --quiet -- sh -c "[ $rank != 1 ] || $PLAIN callers"
    done
    same "$(report '.ranks, (.ranges[0] | [.max_rank, .imbalance, .max_ns == .total_ns])')" $'3\n[1,2,true]'
    same "$(echo .*lock)" '.*lock'
}

@test "ranges of two domains that overlap keep their times, and the tree stays small" {
    record --timeline "crossing 200"
    same "$(calls a) $(calls b) $(report '[([.. | .children? // empty] | length), .problems]')" '201 200 [4,[]]'
    same "$(report '.ranges[] | select(.label == "b") | .total_ns > 20000000 and .self_ns <= .total_ns')" true
    same "$(timeline 'map(select(.ph == "X" or .ph == "b")) | length')" 401
}

@test "a descendant that is killed has its open range timed, and runs side by side stay apart" {
    nvgen run --quiet -- sh -c "$PLAIN wait 1 >ready & until [ -s ready ]; do sleep 0.01; done; kill -9 \$!; until [ -e go ]; do sleep 0.01; done" &
    until [ -s ready ]; do sleep 0.01; done
    refuses 0 "another run is recording in" nvgen run -- "$PLAIN" calls 5
    touch go
    wait
    same "$(calls call) $(calls call nvgen.trace.*) $(report '.tree[0].total_ns > 200000000')" "1 5 true"
}

@test "with no room for a trace the command still runs, and a header that hides another renews the cache" {
    has "$( (ulimit -f 0 && nvgen run -- echo ran) 2>&1)" $'runs unrecorded\nran'
    mkdir first second
    echo 'int puts(const char *);' >second/own.h
    nvgen run --all own.h -Ifirst -Isecond -- true
    echo 'long write(int, const void *, unsigned long);' >first/own.h
    nvgen run --all own.h -Ifirst -Isecond -- "$PYTHON" -c 'print()'
    same "$(calls own::write)" 1
}
