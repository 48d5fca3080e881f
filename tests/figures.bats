#!/usr/bin/env bats
# A report's times, against those that a program of known sleeps measured itself.
# shellcheck disable=SC2154,SC2016

load support/common

setup_file() {
    export SLEEPS=$BATS_FILE_TMPDIR/sleeps
    cc -O2 -D_GNU_SOURCE -I"$NVTX" "$CASES/record/sleeps.c" -o "$SLEEPS"
}

# timed COMMAND...: keeps what the program measured, and the time around the whole command.
timed() {
    local start status=0
    start=$(date +%s%N)
    "$@" >measured || status=$?
    AROUND=$(($(date +%s%N) - start))
    return $status
}

record() {
    timed nvgen run --quiet -- "$SLEEPS" "$@"
}

# holds CONDITION [REPORT'S OPTIONS]: in jq. The two clocks may differ by 0.5%.
holds() {
    nvgen report --format json "${@:2}" >report.json 2>errors || [ -s report.json ]
    jq -e --slurpfile measured measured --argjson around "$AROUND" '
        def seen($name): $measured | map(select(.label == $name));
        def sum($name; f): seen($name) | map(f) | add;
        def life: sum("life"; .least);
        def range($name): .ranges[] | select(.label == $name);
        def within($least; $most): . >= 0.995 * $least and . <= 1.005 * $most;
        def inside: .wall_ns - .outside_ns;
        def agrees($name): (seen($name) | map(.least) | sort) as $least | (seen($name) | map(.most) | sort) as $most |
            def near($part): (($least | length) * $part | ceil - 1) as $at | within(0.9 * $least[$at]; 1.1 * $most[$at]);
            range($name).per_call | (.min_ns | within($least[0]; $most[0])) and (.max_ns | within($least[-1]; $most[-1]))
                and (.median_ns | near(0.5)) and (.p99_ns | near(0.99));
        '"[$1]"' | length > 0 and all' report.json >/dev/null ||
        { echo "does not hold: $1" && tail -n 20 measured && head -c 5000 report.json && false; }
}

# as_rank RANK SIZE COMMAND...
as_rank() {
    SLURM_JOB_ID=1 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=$2 SLURM_PROCID=$1 "${@:3}"
}

# Of four ranks, the last records nothing.
launch_around() {
    as_rank 3 4 nvgen run --quiet -- sleep 0.05
    for rank in 2 1 0; do as_rank $rank 4 nvgen run --quiet -- "$SLEEPS" phases; done
}

launch_inside() {
    nvgen run --quiet -- sh -c 'sleep 0.2; for rank in 0 1 2; do SLURM_STEP_NUM_TASKS=$1 SLURM_PROCID=$rank "$0" phases & done; wait' "$SLEEPS" "$1"
}

file_of_rank() {
    for file in nvgen.trace/*.nvt; do
        if [ "$(od -An -j28 -N4 -td4 "$file")" -eq "$1" ]; then echo "$file"; fi
    done
}

@test "wall time is the command's, and what no scoped range covers is outside" {
    record phases
    holds '.wall_ns | within(life; $around)'
    holds 'inside | within(sum("work"; .least); sum("work"; .most))'
    record replaced
    holds '.processes == 2, (.wall_ns | within(life; $around)), (inside | within(sum("work"; .least); sum("work"; .most)))'
    timed nvgen run --quiet -- sleep 0.05
    holds '.outside_ns == .wall_ns, (.wall_ns | within(5e7; $around))'
}

@test "a trace that was recorded without run has its process's whole life" {
    mkdir nvgen.trace
    timed env NVTX_INJECTION64_PATH="$BUILD/lib/nvgen/recorder.so" NVGEN_TRACE=nvgen.trace "$SLEEPS" phases
    holds '(.wall_ns | within(life; $around + 1e7)), (inside | within(sum("work"; .least); sum("work"; .most)))'
}

@test "each call's time gives the least, the median, the 99th percentile and the most" {
    record spread
    holds 'agrees("step"), agrees("span"), (range("mark") | has("per_call") | not)'
    holds 'range("later") | .per_call[] == .total_ns'
    timed nvgen run --quiet --timeline -- "$SLEEPS" spread
    holds 'agrees("step"), agrees("span")'
}

@test "processes that follow one another add up, and a script's own time has a row" {
    timed nvgen run --quiet -- sh -c 'sleep 0.1; "$0" phases; "$0" phases; "$0" phases; :' "$SLEEPS"
    holds '.outside_ns + .domains[0].self_ns | within(life; $around - 1e8 + 1e7)'
    has "$(nvgen report)" 'in no recorded process'
    has "$(report '[.summary.rows[].name]')" '"outside any range","in no recorded process","in D"'
    record phases
    omits 'in no recorded process' nvgen report
}

@test "the rows of the whole run add up, in short runs and with threads, and the note on recording agrees with them" {
    cat >main.c <<'END'
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
static pthread_barrier_t start;
static int calls;
static void *work(void *none) {
    nvtxRangePushA("work");
    pthread_barrier_wait(&start);
    for (int i = 0; i < calls; i++) nvtxRangePushA("tiny"), nvtxRangePop();
    pthread_barrier_wait(&start);
    nvtxRangePop();
    return none;
}
int main(int argc, char **argv) {
    pthread_t threads[8];
    calls = argc > 1 ? 2000000 : 100000;
    pthread_barrier_init(&start, NULL, argc);
    for (int i = 1; i < argc; i++) pthread_create(&threads[i], NULL, work, NULL);
    work(NULL);
    for (int i = 1; i < argc; i++) pthread_join(threads[i], NULL);
}
END
    cc -O2 -pthread -I"$NVTX" main.c -o app
    rest='([.summary.rows[] | if .figure | IN("wall", "parallel") then -.ns else .ns end] | add | fabs) <= .wall_ns / 500'
    parallel='(.summary.rows | any(.figure == "parallel"))'
    for _ in 1 2 3 4 5; do
        timed nvgen run --quiet -- sh -c './app; ./app; ./app'
        holds "$rest, ($parallel | not)"
    done
    timed nvgen run --quiet -- ./app with three more
    holds "$rest, $parallel"
    holds '(.notes[] | capture("Recording took about (?<percent>[0-9]+)%").percent | tonumber) - 100 * .overhead_ns / .wall_ns | fabs <= 0.5'
}

@test "a killed process keeps its calls' times, and its open range is not outside" {
    record killed || same $? 137
    holds 'agrees("step"), agrees("span"), (range("open") | has("per_call") | not)'
    holds '(.wall_ns | within(life; $around)), inside >= 0.995 * (sum("step"; .least) + sum("open"; .least))'
    has "$(nvgen diff "$ROOT/tests/traces/format-1-timed" nvgen.trace)" 'The new run has problems (unclosed)'
}

@test "a call that moves to other nodes is timed whole, and once" {
    record moving
    holds 'agrees("moved"), (range("moved") | .per_call[] - .total_ns | fabs < 4)'
}

@test "a range that a fork inherits is the parent's call, and the child is inside it" {
    record forking
    holds 'agrees("around"), agrees("child")'
    holds '(.parts | length == 2), .outside_ns == (.parts | max_by(.wall_ns).outside_ns)' --by rank
    holds 'range("around").self_ns | within(sum("around"; .least); sum("around"; .most))'
    holds '.parts[] | select(.pid == seen("around")[0].pid) | inside | within(sum("around"; .least); sum("around"; .most))' --by rank
    holds '.parts[] | select(.pid == seen("child")[0].pid) | (.wall_ns | within(1.3e8; sum("around"; .most))), .outside_ns < 0.01 * .wall_ns' --by rank
}

@test "threads that follow one another stay apart, under the names that they got last" {
    record workers
    holds '.outside_ns == .wall_ns, (.parts[] | has("wall_ns") | not), .threads == ["from NVTX"]' --by thread
    holds '.parts[] | .ranges[0].label as $name | agrees($name), [.pid, .thread] == (seen($name)[0] | [.pid, .thread])' --by thread
    same "$(jq -c '.parts | map([.ranges[].label, .name]) | sort' report.json)" \
        '[["endless","endless"],["first","first"],["second","from NVTX"],["third","from NVTX"]]'
    run -0 nvgen report --by thread
    same "$(grep -c '% run .* range$' <<<"$output")" 4
    lacks "$output" 100.0
}

@test "very many short threads are merged, the report says so, and the main thread stays apart" {
    record churn 4256
    [ "$(cat nvgen.trace/*.nvt | wc -c)" -le 262144 ] # they would take 1.3 MB
    holds '(.parts | length == 258), range("brief").calls == 4256, (.notes | any(test("4,?000 threads are merged")))' --by thread
    holds '.parts[0] | .thread == 0, .name == "(merged threads)", range("brief").calls == 4000' --by thread
    holds '.parts[] | select(.thread == .pid) | [.ranges[].label] == ["work"], (inside | within(sum("work"; .least); sum("work"; .most)))' --by thread
}

@test "with the launcher around run, each rank has its own times and memory" {
    timed launch_around
    holds '.damaged_ranks == [], .wall_ns >= ([.parts[].wall_ns] | max), .wall_ns < $around - 2.5e8' --by rank
    holds '.parts[] | .pid as $pid | (seen("work")[] | select(.pid == $pid)) as $work | inside | within($work.least; $work.most)' --by rank
    holds '.outside_ns - (([.parts[].outside_ns] | add) + '"$(head -n1 nvgen.trace/rank-3.done | cut -d' ' -f1)"') / 4 | fabs < 2' --by rank
    holds '.memory[0].peak_bytes == 3000, .peak_rss_bytes > 0' --by rank
    same "$(jq -c '.parts | map([.rank, .memory[].peak_bytes, .memory[].at_peak[].bytes])' report.json)" '[[0,1000,1000],[1,2000,2000],[2,3000,3000]]'
}

@test "the text names each range's slowest rank, also where it folds recursion" {
    cat >main.c <<'END'
#include <nvtx3/nvToolsExt.h>
int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) nvtxRangePushA(argv[i]);
    for (int i = 1; i < argc; i++) nvtxRangePop();
}
END
    cc -I"$NVTX" main.c -o app
    as_rank 2 3 nvgen run --quiet -- ./app walk walk leaf
    as_rank 1 3 nvgen run --quiet -- ./app other
    as_rank 0 3 nvgen run --quiet -- ./app first
    for view in top-down flat; do
        run -0 env COLUMNS=80 nvgen report --view $view
        has "$output" 'imbalance slowest'
        same "$(sed -En 's/.*200% +([0-9]) +[0-9] +([a-z]+).*/\2 \1/p' <<<"$output" | sort | paste -sd,)" 'first 0,leaf 2,other 1,walk 2'
    done
}

@test "with the launcher inside run, wall time is the launcher's and outside time the ranks'" {
    timed launch_inside 3
    holds '.wall_ns | within(2e8 + (seen("life") | map(.least) | max); $around)'
    holds '.outside_ns | within((life - sum("work"; .most)) / 3; $around - 1.9e8 - sum("work"; .least) / 3)'
}

@test "a rank whose file is cut, spoilt or gone is named, and left out of the means" {
    for launch in launch_around 'launch_inside 3'; do
        rm -rf nvgen.trace* sound
        # shellcheck disable=SC2086
        timed $launch
        cp -r nvgen.trace sound
        file=$(file_of_rank 2)
        kept=$(nvgen report --format json --by rank | jq -c '[.parts[:2][].ranges[] | select(.label == "work").total_ns]')
        for damage in 'truncate -s 700' 'truncate -s 100' 'truncate -s 0' 'sed -i 1s/^nvgen/other/' rm; do
            cp sound/* nvgen.trace
            $damage "$file"
            holds '.damaged_ranks == [2], (.notes | any(test("left out of the means.*rank 2"))), (.ranks - 1) as $sound |
                range("work") | .mean_ns == ('"$kept"' | add / $sound | floor), .max_ns == ('"$kept"' | max)'
            holds '(([.domains[].mean_ns] | add) - ([.tree[].mean_ns] | add) | fabs) < 10'
        done
    done
}

@test "a rank that never joined is missing, and a lost file is not blamed on one of several silent ranks" {
    timed launch_around
    rm nvgen.trace/rank-3.*
    holds '.damaged_ranks == [3], .ranks == 4'
    refuses 1 'lost the time of 1 rank' nvgen diff --fail-above 5 nvgen.trace nvgen.trace
    timed launch_inside 4
    rm "$(file_of_rank 1)"
    holds '.damaged_ranks == [], (.notes | any(test("2 ranks left no range.*1 file of unknown rank")))'
}

@test "an older trace opens without the figures that it never held" {
    AROUND=0
    : >measured
    holds '(has("wall_ns") | not), (.ranges[] | has("per_call") | not), (.parts | length == 1), (.notes | any(test("older nvgen")))' \
        --by thread "$ROOT/tests/traces/format-1"
    holds '.wall_ns > .outside_ns, (.ranges[] | has("per_call") == (.kind != "mark")), .parts[0].name == "app"' \
        --by thread "$ROOT/tests/traces/format-1-timed"
}
