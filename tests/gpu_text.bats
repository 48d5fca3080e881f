#!/usr/bin/env bats
# What the text says of exports: counters in labels, the GPU's view and its diff, and the guide to an idle GPU.
# shellcheck disable=SC2154,SC2016

load support/common

# labelled FILE: a range of 10 us for each line of the input, in turn. A thread may follow a tab.
labelled() {
    {
        echo 'BEGIN;' && cat "$CASES/gpu/schema.sql"
        awk -F'\t' '{ printf "INSERT INTO NVTX_EVENTS (eventType, start, end, text, globalTid) VALUES (59, %d0000, %d0000, \047%s\047, (7 << 24) + %d);\n", NR, NR + 1, $1, $2 ? $2 : 7 }'
        echo 'COMMIT;'
    } | sqlite3 -bail "$1"
}

# The text with single spaces between its words.
text() {
    nvgen "$@" | tr -s ' ' | sed 's/^ //'
}

# rows ARGUMENTS...: each range of the flat view, after its calls.
rows() {
    text report --view flat --min-percent 0 "$@" | sed -n '/ calls range$/,/^$/p' | sed '1d;$d' | cut -d' ' -f6- | LC_ALL=C sort | paste -sd'|'
}

# ops FIRST COUNT
ops() {
    for ((i = $1; i < $1 + $2; i++)); do
        echo "mul, tick = $((i / 2)), ticket = $((7 * i))"
        echo "back, tick = $((9000 - i)), ticket = $((7 * i + 1))"
        echo "layer $((i % 2)), ticket = $((7 * i + 2))"
    done
    echo "rare, ticket = $((7 * i))"
}

@test "the text and the page fold counters and say so, but JSON, CSV and --no-group do not" {
    ops 100 24 | labelled r.sqlite
    prints '1 rare, ticket = #|12 layer 0, ticket = #|12 layer 1, ticket = #|24 back, tick = #, ticket = #|24 mul, tick = #, ticket = #' rows r.sqlite
    note="Labels that differ only in a counter are folded, as in 'mul, tick = #, ticket = #'; --no-group shows them apart."
    has "$(text report r.sqlite)" "$note"
    has "$(nvgen report --format html r.sqlite)" "$note"
    has "$(text report --by thread r.sqlite)" '24 mul, tick = #, ticket = #'
    omits '= #' nvgen report --no-group r.sqlite
    omits '= #' nvgen report --format json r.sqlite
    omits '= #' nvgen report --format csv r.sqlite
    refuses 2 'contradict each other' nvgen report --group --no-group r.sqlite
}

@test "numbers that say what a range is are no counters" {
    {
        for _ in 1 2; do seq -f 'layer %g' 40; done
        seq -f 'gemm(n=%g)' 100 140
        for ((i = 0; i < 16; i++)); do echo "sort $((64 << i))"; done
        for i in {20..40}; do printf 'batch %s\n' "$i" "$i" "$i"; done
        for i in {100..120}; do printf 'worker %s\t%s\n' "$i" "$i" && printf 'phase %s\t%s\n' 7 "$i" 8 "$i"; done
        printf '%s\n' sha1 sha256 sha512
    } | labelled r.sqlite
    prints "$(nvgen report --min-percent 0 --no-group r.sqlite)" nvgen report --min-percent 0 r.sqlite
}

@test "a trace's counters are folded too" {
    cc -I"$NVTX" -xc - -o app -ldl <<<'#include <nvtx3/nvToolsExt.h>
        #include <stdio.h>
        static void begin(const char *word, int i) { char name[32]; sprintf(name, "%s %d", word, i); nvtxRangePushA(name); }
        int main(void) { for (int i = 0; i < 20; i++) { begin("step", i); for (int j = 0; j < 12; j++) { begin("layer", j); nvtxRangePop(); } nvtxRangePop(); } }'
    run -0 nvgen run -- ./app
    has "$output" "folded, as in 'step #'"
    prints "$({ echo '20 step #' && seq -f '20 layer %g' 0 11; } | LC_ALL=C sort | paste -sd'|')" rows
}

@test "a folded label that stands out is named, and a window takes a label as it is shown" {
    cc -I"$NVTX" -xc - -o app -ldl <<<'#include <nvtx3/nvToolsExt.h>
        #include <stdio.h>
        #include <unistd.h>
        int main(void) { for (int i = 1; i <= 32; i++) { char name[32]; sprintf(name, "layer %d", i); nvtxRangePushA(name); if (i == 7) usleep(200000); nvtxRangePop(); } }'
    nvgen run --quiet --timeline -- ./app
    has "$(COLUMNS=200 nvgen report)" "'layer 7' stands out with a call of "
    calls='[.ranges[] | select(.calls > 0) | .label] | sort | join("|")'
    same "$(nvgen report --format json --window 'layer #:9-10' | jq -r "$calls")" 'layer 10|layer 9'
    nvgen run --quiet --window 'layer #:9-10' -- ./app
    same "$(nvgen report --format json | jq -r "$calls")" 'layer 10|layer 9'

    seq -f 'blocks.%g.attention' 32 | labelled even.sqlite
    cp even.sqlite r.sqlite
    sqlite3 r.sqlite 'UPDATE NVTX_EVENTS SET start = start + 90000 * (rowid > 7), end = end + 90000 * (rowid >= 7)'
    note="Of the folded labels, 'blocks.7.attention' stands out with a call of 100 us, where the median is 10."
    has "$(COLUMNS=200 nvgen diff even.sqlite r.sqlite)" "New: $note"
    has "$(nvgen report --format html r.sqlite)" "$note"
    omits 'stands out' nvgen report even.sqlite
    omits 'stands out' nvgen report --window 'blocks.#.attention:8-' r.sqlite
}

@test "a diff folds the same counters in all runs, and the gate judges labels as they are" {
    ops 100 24 | labelled a.sqlite
    ops 500 4 | labelled b.sqlite
    has "$(text diff a.sqlite b.sqlite)" '24 > 4 mul, tick = #, ticket = #'
    same "$(text diff a.sqlite a.sqlite --vs b.sqlite | grep -c '^Labels that differ only in a counter')" 1
    has "$(nvgen diff --format html a.sqlite b.sqlite)" '"label": "mul, tick = #, ticket = #"'
    omits '= #' nvgen diff --format json a.sqlite b.sqlite
    refuses 1 '13 ranges grew by more than 10%' nvgen diff --fail-above 10 a.sqlite b.sqlite
}

# training FILE LOAD [SQL]: the export of the guide, and then changes to it.
training() {
    { cat "$CASES"/gpu/{schema,training}.sql && echo "${3:-}"; } | sqlite3 -bail -cmd 'PRAGMA synchronous = OFF' -cmd ".parameter set @load $2" "$1"
}

KERNELS=CUPTI_ACTIVITY_KIND_KERNEL

# second_process [SQL]: gives SQL for a copy of the process on another device, which has no copies to make.
second_process() {
    echo "INSERT INTO NVTX_EVENTS (start, end, eventType, text, globalTid) SELECT start, end, 59, text, 0x8000008 FROM NVTX_EVENTS;
        INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME SELECT start, end, 0x8000008, correlationId, nameId FROM CUPTI_ACTIVITY_KIND_RUNTIME;
        INSERT INTO $KERNELS (start, end, deviceId, streamId, correlationId, globalPid, demangledName)
            SELECT start, end, 1, 7, correlationId, 8 << 24, demangledName FROM $KERNELS; ${1:-}"
}

# gpu_table KEY FIELDS ARGUMENTS...: the rows of a table in gpu_summary.
gpu_table() {
    nvgen "${@:3}" --format json | jq -r --arg key "$1" "[.gpu_summary.tables[] | select(.key == \$key) | .rows[] | [$2] | map(tostring) | join(\" \")] | join(\"|\")"
}

@test "the guide's commands print what it and the README show" {
    training before.sqlite 6000
    training after.sqlite 500
    grep '^nvgen ' "$ROOT/docs/idle-gpu.md" | COLUMNS=80 bash -e >printed
    sed -n '/^```text$/,/^```$/{/^```/!p}' "$ROOT/docs/idle-gpu.md" >shown
    sed -n '/--view gpu. says/,/^```$/p' "$ROOT/README.md" | sed '1,3d;$d' >>shown
    same "$(grep -c 'load_batch$' shown)" 3
    run -1 grep -vxFf printed shown
}

@test "a kernel has one row for all devices unless they differ, under its innermost range alone" {
    training r.sqlite 6000 "$(second_process "UPDATE $KERNELS SET end = end - 3500000 WHERE deviceId = 1 AND demangledName = 6;")"
    COLUMNS=80 run -0 text report --view gpu r.sqlite
    has "$output" 'The 2 GPUs were idle for 44.8% of their time.

busy idle % idle compute comm. copies exposed device
810 ms 1.01 s 55.5 810 ms 0 ns 0 ns 0 ns GPU 1
1.20 s 624 ms 34.2 1.16 s 0 ns 40.0 ms 40.0 ms GPU 0'
    has "$output" '2.01 s 100.0 700 step
1.05 s 52.2 200 backward
1.05 s 52.2 200 gemm_backward
700 ms 34.8 100 on GPU 0
350 ms 17.4 100 on GPU 1
920 ms 45.8 400 forward
800 ms 39.8 200 gemm
120 ms 6.0 200 softmax
40.0 ms 2.0 100 upload
40.0 ms 2.0 100 GPU 0: [memcpy HtoD]

'
    prints 'gemm_backward 2|gemm 0|softmax 0|[memcpy HtoD] 1' gpu_table kernels '.name, (.devices | length)' report r.sqlite
    has "$(text report r.sqlite)" "The 2 GPUs were idle for 44.8% of their time. '--view gpu' says more."
    run -0 text report --view gpu --by rank r.sqlite
    has "${output#*== process 8}" 'The GPU ran nothing of this process for 55.5% of its time.'
    has "${output#*== process 8}" '362 ms 100 log_loss'
    lacks "${output#*== process 8}" 'GPU 0'
}

@test "the headline says if the GPU's time is only a part of the run" {
    training r.sqlite 6000
    has "$(COLUMNS=200 nvgen report --view gpu --window step:5-5 r.sqlite)" \
        "idle for 0.4% of its time. That time, from the first operation to the last, is 12.1 ms of the window's 18.3 ms."
    omits 'That time' nvgen report --view gpu r.sqlite
    sqlite3 r.sqlite "UPDATE NVTX_EVENTS SET end = 4e9 WHERE text = 'step' AND start > 18e8"
    has "$(nvgen report --format html r.sqlite)" "is 1.82 s of the run's 4.00 s."
    training whole.sqlite 6000
    has "$(nvgen diff --format html whole.sqlite r.sqlite)" "is 1.82 s of the new run's 4.00 s."
    has "$(nvgen diff --format html r.sqlite whole.sqlite)" "is 1.82 s of the old run's 4.00 s."
    omits 'That time' nvgen diff whole.sqlite whole.sqlite
}

@test "the text has no heading with nothing under it" {
    training r.sqlite 6000 "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (10, 20, 0x7000009, 5000, 3);"
    has "$(nvgen report --by thread --view gpu r.sqlite)" 'thread 9 =='
    omits 'thread 9 ==' nvgen report --by thread r.sqlite
    has "$(nvgen diff r.sqlite r.sqlite)" 'range, on the GPU'
    sqlite3 r.sqlite "DELETE FROM NVTX_EVENTS WHERE text != 'load_batch'"
    omits 'range, on the GPU' nvgen diff r.sqlite r.sqlite
}

@test "without any range, the view and the diff still name the kernels and the waits" {
    training a.sqlite 6000 'DELETE FROM NVTX_EVENTS;'
    training b.sqlite 500 'DELETE FROM NVTX_EVENTS;'
    COLUMNS=80 run -0 text report --view gpu a.sqlite
    has "$output" $'1.14 s 100 cudaStreamSynchronize\n'
    has "$output" $'1.20 s 100.0 400 (outside any range)\n700 ms 58.3 100 gemm_backward\n400 ms 33.3 100 gemm\n'
    lacks "$output" 'left the GPU idle'
    run -0 text diff a.sqlite b.sqlite
    has "$output" '1.20 s 1.20 s 0 ns +0.0 work outside any range'
    same "$(grep -c gemm_backward <<<"$output")" 1
}

@test "on a narrow screen a call or a kernel keeps its name, and a folded label its start" {
    training r.sqlite 6000 "UPDATE StringIds SET value = 'a_long_namespace::and_another_one::' || value WHERE id = 5;
        UPDATE NVTX_EVENTS SET text = 'log_the_loss_of_this_step, sequence = ' || (5000 + rowid) WHERE text = 'log_loss';"
    has "$(COLUMNS=60 text report --view gpu r.sqlite)" '100 cudaStreamSynchronize in log_the_loss_..'
    has "$(COLUMNS=60 text report --view gpu r.sqlite)" '100 and_another_one::softmax'
    for width in 40 80; do
        { COLUMNS=$width nvgen report --view gpu r.sqlite && COLUMNS=$width nvgen diff r.sqlite r.sqlite; } >printed
        [ "$(wc -L <printed)" -le $width ]
    done
}

@test "a diff leads with the idle time, and compares devices, waits, kernels and the work outside ranges" {
    training a.sqlite 500 "$(second_process)"
    training b.sqlite 6000 "UPDATE StringIds SET value = replace(value, 'gemm<float>', 'gemm<double>');
        DELETE FROM NVTX_EVENTS WHERE text IN ('step', 'backward');
        UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET end = end - 1000000 WHERE nameId = 3; $(second_process)"
    COLUMNS=80 run -0 text diff a.sqlite b.sqlite
    same "${lines[1]}" 'The GPUs were idle for 35.3% of their time, up from 7.7%.'
    has "$output" '0 ns 1.40 s +1.40 s work outside any range'
    has "$output" '79.2 ms 624 ms +544 ms +687.1 GPU 0 idle'
    has "$output" '98.0 ms 1.20 s +1.10 s 12x load_batch'
    has "$output" '2.29 s 2.09 s -200 ms -8.7 cudaStreamSynchronize in log_loss'
    has "$output" $'kernel outside any range\n- 1.40 s +1.40 s new gemm_backward'
    run -0 gpu_table kernels '.name, .old_ns, .new_ns' diff a.sqlite b.sqlite
    [[ $output == *gemm*double*' null 800000000|'*gemm*float*' 800000000 null|[memcpy HtoD] 40000000 40000000|'* ]]
    has "$(nvgen diff --format html a.sqlite b.sqlite)" '"headline": "The GPUs were idle for 35.3%'
}

@test "with --vs, each figure of the GPU is the least of its side" {
    training slow_host.sqlite 6000 "UPDATE $KERNELS SET end = end - 2000000 WHERE demangledName = 6;
        UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET end = end - 1000000 WHERE nameId = 3;"
    training fast_host.sqlite 500
    training moved.sqlite 600 "UPDATE $KERNELS SET deviceId = 3; UPDATE CUPTI_ACTIVITY_KIND_MEMCPY SET deviceId = 3;"
    sides=(diff slow_host.sqlite fast_host.sqlite moved.sqlite --vs fast_host.sqlite)
    has "$(gpu_table totals '.name, .old_ns, .new_ns' "${sides[@]}")" 'idle 79250000 79250000|busy 1000000000 1200000000|'
    has "$(gpu_table idle '.label, .old_ns' "${sides[@]}")" 'load_batch 49000000'
    has "$(gpu_table waits '.call, .label, .old_ns, .new_ns' "${sides[@]}")" 'cudaStreamSynchronize log_loss 1043000000 1143000000'
    has "$(gpu_table kernels '.name, .old_ns, .new_ns' "${sides[@]}")" 'gemm_backward 500000000 700000000'
}
