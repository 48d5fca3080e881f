#!/usr/bin/env bats
# The text and the CSV of a report, --group, and nvgen diff. An export's times are exact, so most runs here are exports.
# shellcheck disable=SC2154

load support/common

# run_of FILE, with a line "START END LABEL" for each range; times are in microseconds. A fourth
# field after a tab is the thread, and a fifth the time of a kernel that the range launches.
run_of() {
    {
        cat "$CASES/gpu/schema.sql"
        echo "BEGIN; INSERT INTO StringIds VALUES (1, 'saxpy');"
        awk -F'\t' '{ split($1, word, " "); label = $1; sub(/^[0-9]+ [0-9]+ /, "", label); tid = "(7 << 24) + " ($2 ? $2 : 7)
            printf "INSERT INTO NVTX_EVENTS (eventType, start, end, text, globalTid, domainId) VALUES (59, %d000, %d000, \047%s\047, %s, 0);\n", word[1], word[2], label, tid
            if ($3) printf "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (%d001, %d002, %s, %d); INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (0, %d000, 0, 7, %d, 7 << 24, 1);\n", word[1], word[1], tid, NR, $3, NR }'
        echo 'COMMIT;'
    } | sqlite3 -bail "$1"
}

# The text with single spaces between its words.
text() {
    nvgen "$@" | tr -s ' ' | sed 's/^ //'
}

@test "the text gives the whole run, and a range's share of that" {
    printf '%s\n' '0 150 solve' '50 100 step' '9950 10000 solve' | run_of r.sqlite
    run -0 text report r.sqlite
    has "$output" '% run is of the wall time'
    has "$output" $'10.0 ms 100.0 wall time\n9.80 ms 98.0 outside any range\n200 us 2.0 in the default domain'
    has "$output" $'total % run self calls range\n200 us 2.0 150 us 2 solve\n50.0 us 0.5 50.0 us 1 step'
    has "$output" $'min median p99 max calls one call of\n50.0 us 50.0 us 150 us 150 us 2 solve'
    lacks "$output" '50.0 us 50.0 us 50.0 us'
    has "$(text report --view flat r.sqlite)" '50.0 us 50.0 us 50.0 us 50.0 us 1 step'
    prints 'domain,label,calls,total_ns,self_ns,kind,call_min_ns,call_median_ns,call_p99_ns,call_max_ns,gpu_ns,gpu_ops,gpu_idle_ns,gpu_own_idle_ns
,solve,2,200000,150000,scoped,50000,50000,150000,150000,0,0,200000,0
,step,1,50000,50000,scoped,50000,50000,50000,50000,0,0,50000,0' sed 's/,\(49\|50\)[0-9][0-9][0-9],150000,/,50000,150000,/' <(nvgen report --view flat --format csv r.sqlite)
}

@test "a trace with no wall time says what its percentages are of, and keeps its columns" {
    run -0 text report "$ROOT/tests/traces/format-1"
    has "$output" '% is of the time in ranges'
    lacks "$output" 'outside any range'
    lacks "$output" median
    same "$(nvgen report --view flat --format csv "$ROOT/tests/traces/format-1" | head -n 1)" domain,label,calls,total_ns,self_ns,kind
}

@test "recursion folds in the text, direct or not, and stays whole in the JSON" {
    {
        for ((i = 0; i < 100; i++)); do echo "$((i * 10)) $((2000 - i)) walk" && echo "$((i * 10 + 1)) $((i * 10 + 3)) visit"; done
        printf '%s\n' '3000 4000 value' '3100 3900 array' '3200 3800 value' '3300 3700 array' '3400 3500 number'
    } | run_of r.sqlite
    has "$(nvgen report r.sqlite | sed 's/ \+\([0-9]\)/ \1/g')" ' 2.00 ms 50.0 1.80 ms 100  walk (recursive, 100 deep)
 200 us 5.0 200 us 100    visit
 1.00 ms 25.0 400 us 2  value (recursive, 2 deep)
 800 us 20.0 500 us 2    array (recursive, 2 deep)
 100 us 2.5 100 us 1      number'
    has "$(text report r.sqlite)" 'Recursion is folded'
    has "$(COLUMNS=40 text report r.sqlite)" $'50.0 100 walk\n'
    # Bottom-up, each caller is a true one.
    run -0 text report --view bottom-up r.sqlite
    has "$(cut -d' ' -f6- <<<"$output" | tr '\n' ,)" ',100 walk,99 walk,2 array,2 value,1 array,1 value,2 value,1 array,1 value,100 visit,100 walk,99 walk,1 number,1 array,1 value,1 array,1 value,'
    same "$(nvgen report --format csv r.sqlite | grep -c ',walk,')" 100
}

@test "--group folds shown values and numbers, but not the digits of a function's name or a source line" {
    n=0
    for label in 'Geo::run(rows=3)' 'Geo::run(rows=4, T=float)' 'copy, id = 17' 'copy, id = -2' 'at 0x7fab' 'at 0x10' 'dt 1.5e-3' 'dt 2' \
        step_1 step_22 'blocks.3.mlp' 'blocks.10.mlp' conv1d conv2d z::gzopen z::gzopen64 'v2::f' \
        'job.py:10(f)' 'job.py:20(f)' '<string>:1(g)' 'net.py(7): f' 'main::{lambda()#2}' 'port:80' 'port:81' '10.0.0.1:22'; do
        echo "$((n += 10)) $((n + 5)) $label"
    done | run_of r.sqlite
    prints '#:# 1|<string>:1(g) 1|Geo::run 2|at # 2|blocks.#.mlp 2|conv1d 1|conv2d 1|copy, id = # 2|dt # 2|job.py:10(f) 1|job.py:20(f) 1|main::{lambda()#2} 1|net.py(7): f 1|port:# 2|step_# 2|v2::f 1|z::gzopen 1|z::gzopen64 1' \
        jq -r '[.ranges[] | "\(.label) \(.calls)"] | sort | join("|")' <(nvgen report --group --format json r.sqlite)
}

@test "--by shows each thread, and the GPU's view each kernel, as text and as CSV" {
    printf '0 100 main\t7\t30\n10 50 work\t8\t10\n60 70 work\t8\n' | run_of r.sqlite
    run -0 text report --by thread r.sqlite
    [[ $output == *'== process 7, thread 7 =='*' 1 main'*'== process 7, thread 8 =='*' 2 work'* ]]
    lacks "${output#*thread 8}" ' main'
    lacks "${output#*thread 8}" outside
    prints 'domain,label,calls,total_ns,self_ns,kind,depth,path,gpu_ns,gpu_ops,rank,pid,thread,name,gpu_idle_ns,gpu_own_idle_ns
,main,1,100000,100000,scoped,0,main,30000,1,,7,7,,70000,70000
,work,2,50000,50000,scoped,0,work,10000,1,,7,8,,30000,30000' nvgen report --by thread --format csv r.sqlite
    has "$(text report --view gpu r.sqlite)" $'30.0 us 75.0 1 100 us 1 main\n30.0 us 75.0 1 saxpy\n10.0 us 25.0 1 50.0 us 2 work'
    has "$(nvgen report --view gpu --format csv r.sqlite)" ',work,2,50000,10000,1,saxpy,GPU 0,10000,1'
    refuses 2 "--by takes thread or rank, not 'host'" nvgen report --by host r.sqlite
    refuses 2 'use --by rank' nvgen report --by thread --view memory r.sqlite
    refuses 1 'nvgen run --gpu' nvgen report --view gpu "$ROOT/tests/traces/format-1"
}

two_runs() {
    printf '%s\n' '0 4000 solve' '4000 7000 load' '7000 7010 tiny' '7010 7050 gone' '7050 10000 same' | run_of old.sqlite
    printf '%s\n' '0 5000 solve' '5000 6000 load' '6000 6050 tiny' '6050 6070 come' '7050 10000 same' | run_of new.sqlite
}

@test "diff lists the largest change first, with null for a side that lacks a label" {
    two_runs
    prints '[["load",3000000,1000000],["solve",4000000,5000000],["gone",40000,null],["tiny",10000,50000],["come",null,20000],["same",2950000,2950000]]' \
        jq -c '[.ranges[] | [.label, .old.total_ns, .new.total_ns]]' <(nvgen diff --format json old.sqlite new.sqlite)
    run -0 text diff old.sqlite new.sqlite
    has "$output" $'3.00 ms 1.00 ms -2.00 ms -66.7 -2.00 ms 1 load\n4.00 ms 5.00 ms +1.00 ms +25.0 +1.00 ms 1 solve\n40.0 us - -40.0 us gone -40.0 us 1 > 0 gone'
    has "$output" '- 20.0 us +20.0 us new +20.0 us 0 > 1 come'
    has "$(COLUMNS=40 text diff old.sqlite new.sqlite)" $'\n+1.00 ms +25.0 solve\n'
    has "$(text diff --min-percent 5 old.sqlite new.sqlite)" $'solve\n(4 more)'
}

@test "diff --fail-above judges the ranges with 1% of a run, on the host and on the GPU" {
    two_runs
    nvgen diff --fail-above 25 old.sqlite new.sqlite
    refuses 1 '1 range grew by more than 24.9%' nvgen diff --fail-above 24.9 old.sqlite new.sqlite
    has "$output" 'solve (FAILED)'
    run -1 --separate-stderr nvgen diff --fail-above 150% --format json new.sqlite old.sqlite
    same "$(jq -c '[.ranges[] | select(.failed) | .label]' <<<"$output")" '["load"]'
    printf '0 100 step 1\t7\t30\n' | run_of a.sqlite
    printf '0 100 step 2\t7\t60\n' | run_of b.sqlite
    refuses 1 'step 2 (FAILED)' nvgen diff --fail-above 1000 a.sqlite b.sqlite
    nvgen diff --group --fail-above 100 a.sqlite b.sqlite
    refuses 1 'step # (FAILED)' nvgen diff --group --fail-above 99 a.sqlite b.sqlite
    printf '%s\n' '0 1 tiny' '9999 10000 tiny' | run_of idle.sqlite
    refuses 0 'judged none' nvgen diff --fail-above 5 idle.sqlite idle.sqlite
}

@test "diff --fail-above judges the wall time, and no range under --min-percent" {
    printf '%s\n' '0 4000 solve' '4000 4200 small' '9999 10000 end' | run_of old.sqlite
    printf '%s\n' '0 4000 solve' '4000 4200 small' '14999 15000 end' | run_of idle.sqlite
    printf '%s\n' '0 4000 solve' '4000 4500 small' '9997 10000 end' | run_of stall.sqlite
    nvgen diff --fail-above 50 old.sqlite idle.sqlite
    refuses 1 'the wall time grew by more than 49%' nvgen diff --fail-above 49 old.sqlite idle.sqlite
    has "$output" 'wall time (FAILED)'
    lacks "$output" 'range grew'
    refuses 1 '1 range grew' nvgen diff --fail-above 50 old.sqlite stall.sqlite
    refuses 1 '1 range grew' nvgen diff --fail-above 50 --min-percent 5 old.sqlite stall.sqlite
    nvgen diff --fail-above 50 --min-percent 5.1 old.sqlite stall.sqlite
    refuses 1 '2 ranges grew' nvgen diff --fail-above 50 --min-percent 0 old.sqlite stall.sqlite
}

@test "with --vs each figure is the least of its side, so a stall passes and a slower program fails" {
    printf '%s\n' '0 1000 a' '1000 2000 b' | run_of calm.sqlite
    printf '%s\n' '0 3000 a' '3000 4000 b' | run_of a.sqlite
    printf '%s\n' '0 1100 a' '1100 3500 b' '3500 3900 once' | run_of b.sqlite
    run -1 --separate-stderr nvgen diff --fail-above 20 --format json calm.sqlite --vs a.sqlite b.sqlite
    same "$(jq -c '[.new.runs, .new.wall_ns, .failures, (.ranges[] | .label, .new.total_ns, .failed)]' <<<"$output")" \
        '[2,3900000,["the wall time grew by more than 20%"],"once",400000,false,"a",1100000,false,"b",1000000,false]'
    refuses 0 'least of its side, of 2 old and 3 new runs' nvgen diff --fail-above 0 a.sqlite calm.sqlite --vs a.sqlite b.sqlite calm.sqlite
    refuses 1 'a (FAILED)' nvgen diff --fail-above 20 a.sqlite calm.sqlite --vs a.sqlite a.sqlite
    refuses 2 'OLD... --vs NEW...' nvgen diff a.sqlite b.sqlite calm.sqlite
    refuses 2 'OLD... --vs NEW...' nvgen diff a.sqlite b.sqlite --vs
    refuses 2 '--vs stands once' nvgen diff --vs a.sqlite b.sqlite
    refuses 2 '--vs stands once' nvgen diff a.sqlite --vs b.sqlite --vs calm.sqlite
    refuses 1 'part of the trace' nvgen diff -o b.sqlite a.sqlite b.sqlite --vs calm.sqlite
}

@test "a new run that crashed or ended with another status fails at any limit, and gives its side no figure" {
    cat >main.c <<'END'
#include <nvtx3/nvToolsExt.h>
#include <signal.h>
#include <stdlib.h>
int main(int argc, char **argv) {
    for (int i = 0; i < 3; i++) {
        nvtxRangePushA("solve");
        if (*argv[1] == 'k') raise(SIGKILL);
        nvtxRangePop();
    }
    if (*argv[1] == 'l') raise(SIGKILL);
    return atoi(argv[1]);
}
END
    cc -I"$NVTX" main.c -o app
    nvgen run --quiet -o whole -- ./app 0
    run -3 nvgen run --quiet -o three -- ./app 3
    run -137 nvgen run --quiet -o killed -- ./app kill
    nvgen run --quiet -o hidden -- sh -c './app kill; true'
    gate() { nvgen diff --fail-above 1e12 "$@"; }
    gate whole whole
    gate three three
    refuses 1 "'killed' was killed by signal 9" gate whole --vs whole killed
    refuses 1 "'killed' was killed by signal 9" gate killed killed
    refuses 1 "'three' ended with status 3, and the old run ended with status 0" gate whole three
    refuses 1 "'whole' ended with status 0, and the old run ended with status 3" gate three whole
    refuses 1 "'hidden' has a process that died in solve" gate whole hidden
    gate hidden hidden
    nvgen run --quiet -o between -- sh -c './app late; true'
    refuses 1 "error: a process of 'between' ended without calling exit" gate whole between
    refuses 0 "A process of 'between' ended without calling exit" gate whole --vs whole between
    gate between between
    refuses 0 "The old run 'killed' is left out of the figures" gate killed whole --vs whole
    prints '[3,3]' jq -c '.ranges[0] | [.old.calls, .new.calls]' <(nvgen diff --format json killed whole --vs whole killed)

    # The page has no words of its own for these.
    nvgen diff --format html -o page.html whole killed
    run -0 "$PYTHON" "$CASES/page/browser.py" <<'END'
@open page.html
for (const item of [...all("#run td.wide"), ...all("#notes li")]) say(item.textContent);
END
    has "$output" 'the new one was killed by signal 9'
    same "$output" "$(nvgen diff --format json whole killed | jq -r '.summary.rows[].name, .notes[]')"
    for line in "${lines[@]}"; do has "$(nvgen diff whole killed)" "$line"; done
}

@test "diff reads any two traces, and refuses what it cannot use" {
    two_runs
    use_geo
    cc main.o -L. -lgeo -o app
    nvgen run --quiet geo.h -- ./app
    prints '[1,1]' jq -c '.ranges[] | select(.label == "Geo::mesh::refine") | [.old.calls, .new.calls]' <(nvgen diff --format json nvgen.trace nvgen.trace)
    has "$(nvgen diff "$ROOT/tests/traces/format-1" new.sqlite)" solve
    refuses 2 'name two traces' nvgen diff nvgen.trace
    refuses 2 "--fail-above takes a number from 0 up, not 'x'" nvgen diff --fail-above x old.sqlite new.sqlite
    refuses 1 absent nvgen diff old.sqlite absent
    refuses 1 'part of the trace' nvgen diff -o new.sqlite old.sqlite new.sqlite
    nvgen run --quiet -o empty -- true
    refuses 1 'nothing to judge' nvgen diff --fail-above 5 nvgen.trace empty
}
