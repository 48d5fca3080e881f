#!/usr/bin/env bats
# --window: while recording, and afterwards on a timeline or an export.
# shellcheck disable=SC2154,SC2016

load support/common
load support/window

# both WINDOW [MISHAP]: records `steps` into `live` with the window, and into `all` with a timeline.
# The two must agree, and the outline is left in OUTLINE.
both() {
    nvgen run --quiet -o live --window "$1" -- ./steps "${@:2}" || [ "$2" = kill ]
    nvgen run --quiet -o all --timeline -- ./steps "${@:2}" || [ "$2" = kill ]
    OUTLINE=$(outline live)
    prints "$OUTLINE" outline all --window "$1"
}

# The ranges that are open throughout have the wall time, but for the rounding of ticks and what recording took.
AROUND='.wall_ns as $wall | (.overhead_ns + 100) as $cost | [.ranges[] | select(.calls == 0 and (.total_ns - $wall | fabs) < $cost) | .label] | sort'

@test "a window has the calls, memory and time of its steps, on every thread" {
    use_steps
    both App::step:3-4
    same "$OUTLINE" "$STEPS_3_4"
    for trace in live "all --window App::step:3-4"; do
        # shellcheck disable=SC2086
        nvgen report --format json $trace >report.json
        prints '{"label":"App::step","first":3,"last":4}' jq -c .window report.json
        prints '["main","moved","session","worker"]' jq -c "$AROUND" report.json
        prints true jq '.outside_ns < 10 and .wall_ns >= 18e6' report.json
        # The slow first step is in no figure, and a range around the window has no time per call.
        prints true jq '.ranges[] | select(.label == "solve") | .per_call.min_ns >= 2e6 and .per_call.max_ns <= .total_ns - 6 * .per_call.min_ns + 10' report.json
        prints null jq '.ranges[] | select(.label == "main") | .per_call' report.json
    done
    has "$(nvgen report live | paste -sd' ')" "are of a window: from call 3 of App::step to the end of call 4."
    prints "2 7" bash -c "nvgen report --format json --by thread live | jq -r '[.parts[].ranges[] | select(.label == \"task\" or .label == \"solve\") | .calls] | sort | join(\" \")'"
}

@test "a window may follow shown values, unique ranges and marks, or run to the end" {
    use_steps
    both App::step:3-4 shown
    has "$OUTLINE" $'/main/moved/App::step(i=3) 1\n/main/moved/App::step(i=3)/solve 3\n/main/moved/App::step(i=4) 1'
    both request:3-4
    has "$OUTLINE" $'/main/moved/App::step 1\n/main/moved/App::step/solve 3\n'
    both tick:2-4
    has "$OUTLINE" $'request 2\nsession 0\ntick 3\n'
    both App::step:5-
    has "$OUTLINE" $'/main/moved/App::step/solve 11\n/main/save 1\n'
    same "$(report .window.last live)" null
    same "$(report '.wall_ns as $wall | [.ranges[] | select(.total_ns > $wall + 10) | .label]' live)" '["heap"]'
}

@test "each process counts its own calls, and one that never gets there is left out" {
    use_steps
    both App::step:3-4 fork
    has "$OUTLINE" "/main/moved/App::step/App::step 2"
    lacks "$OUTLINE" child
    same "$(report .processes live)" 2
    has "$(report .notes live)" "the window never opened there: 1 process."
}

@test "ranks have a window each" {
    use_steps
    nvgen run --quiet --window App::step:3-4 -- sh -c \
        'for rank in 0 1; do OMPI_COMM_WORLD_SIZE=2 OMPI_COMM_WORLD_RANK=$rank ./steps & done; wait'
    same "$(report '[.ranks, (.ranges[] | select(.label == "solve") | .calls)]')" "[2,14]"
    same "$(report '(.wall_ns - (.ranges[] | select(.label == "main") | .max_ns) | fabs) < .overhead_ns + 100')" true
}

@test "a kill inside the window keeps what came before it" {
    use_steps
    both App::step:3-5 kill
    has "$OUTLINE" $'/main/moved/App::step 2\n/main/moved/App::step/solve 7\n'
    has "$OUTLINE" "unclosed App::step"
    same "$(report "$AROUND" live)" '["main","moved","session","worker"]'
    has "$(report .notes live)" "Call 5 has not ended in 1 process"
}

@test "a job that hangs before or after its window says where it is" {
    echo '#include <nvtx3/nvToolsExt.h>
        #include <stdlib.h>
        int main(int count, char **words) {
            for (int i = 0; i < 3; i++) { nvtxRangePushA("step"); nvtxRangePop(); }
            nvtxRangePushA("stuck");
            return system(words[count - 1]);
        }' >stuck.c
    cc -I"$NVTX" stuck.c -o stuck
    nvgen run --quiet --window step:2-2 -- ./stuck 'nvgen report >after; nvgen report --format json >after.json'
    prints '[true,[["step",1]]]' jq -c '[.running, [.ranges[] | [.label, .calls]]]' after.json
    has "$(cat after)" stuck
    refuses 1 "had 3 calls" nvgen run --quiet --window step:4- -- ./stuck 'nvgen report >before 2>&1'
    has "$(cat before)" "has not opened yet"
    omits error cat before
}

@test "a timeline holds only the window, with the ranges around it" {
    use_steps
    nvgen run --quiet -o live --timeline --window App::step:3-4 -- ./steps
    nvgen run --quiet -o all --timeline -- ./steps
    events() {
        nvgen report --format chrome "$@" | jq -r '.traceEvents[] | select(.ph != "M") | "\(.ph):\(.name)"' |
            LC_ALL=C sort | uniq -c | awk '{ print $2 "=" $1 }' | paste -sd' '
    }
    expected='C:heap=4 X:App::step=2 X:main=1 X:moved=1 X:solve=7 X:task=2 X:worker=1'
    expected+=' b:heap=3 b:request=2 b:session=1 e:heap=3 e:request=2 e:session=1 i:tick=2'
    prints "$expected" events live
    prints "$expected" events all --window App::step:3-4
    same "$(nvgen report --format chrome live | jq '.traceEvents[] | select(.name == "main") | .dur * 1000 - $wall | fabs < 10' --argjson wall "$(report .wall_ns live)")" true

    # All of these events would take 3 MB.
    echo '#include <nvtx3/nvToolsExt.h>
        int main(void) { for (int i = 0; i < 100000; i++) { nvtxRangePushA("step"); nvtxRangePop(); } }' >many.c
    cc -I"$NVTX" many.c -o many
    nvgen run --quiet --timeline --window step:50000-50009 -- ./many
    same "$(calls step)" 10
    [ "$(cat nvgen.trace/*.nvt | wc -c)" -lt 100000 ]
}

@test "a window that never opens is an error, and the whole run is kept" {
    use_loop
    refuses 1 "'Loop::step' had 6 calls, and the window starts at call 7" nvgen run --quiet --window Loop::step:7-9 -- ./loop
    run -1 --separate-stderr nvgen report --format json
    same "$(jq -c '[.window, (.ranges[] | select(.label == "Loop::part") | .calls)]' <<<"$output")" "[null,21]"
    refuses 3 "'step' had 0 calls" nvgen run --window step:1-2 -- sh -c './loop; exit 3'
    nvgen run --quiet --timeline -- ./loop
    refuses 1 "'Loop::step' had 6 calls" nvgen report --window Loop::step:7-
}

@test "a window that cannot be had is refused" {
    use_loop
    for value in step step:0-2 step:3-2 step:3 :1-2 step:1-2x step:-2 step:1-99999999999999999999; do
        refuses 2 "--window takes LABEL:FIRST-LAST" nvgen run --window "$value" -- ./loop
    done
    nvgen run --quiet -- ./loop
    refuses 1 "has no timeline" nvgen report --window Loop::step:1-2
    nvgen run --quiet --timeline --window Loop::step:3-4 -- ./loop
    prints "$LOOP_3_4" outline --window Loop::step:3-4
    refuses 1 "was recorded with --window Loop::step:3-4" nvgen report --window Loop::step:3-3
}

@test "the window's label is never throttled, and diff takes a window of both sides" {
    use_loop
    NVGEN_THROTTLE=2,1000000 nvgen run --quiet --window Loop::part:15-20 -- ./loop
    same "$(report '.ranges[] | select(.label == "Loop::part") | [.calls, .throttled == true]')" "[6,false]"
    nvgen run --quiet -o old --timeline -- ./loop
    nvgen run --quiet -o new --window Loop::step:3-4 -- ./loop
    same "$(nvgen diff --format json --window Loop::step:3-4 old new | jq -c '.ranges[] | select(.label == "Loop::part") | [.old.calls, .new.calls]')" "[7,7]"
    refuses 1 "holds the window Loop::step:3-4, and the old run a whole run" nvgen diff --fail-above 1e9 old new
}

@test "diff says when its runs hold different steps, and a window that is cut short or never opened gives no verdict by chance" {
    use_loop
    nvgen run --quiet -o whole -- ./loop
    nvgen run --quiet -o part --window Loop::step:3-4 -- ./loop
    has "$(nvgen diff whole part)" "not of the same steps: 'whole' holds a whole run, and 'part' the window Loop::step:3-4."
    refuses 1 "'whole' holds a whole run, and another old run the window" nvgen diff --fail-above 1e9 whole part --vs part

    run -1 nvgen run --quiet -o never --window Loop::step:900- -- ./loop
    run -1 nvgen diff --fail-above 1e9 --format json -o diff.json whole never
    has "$(jq -r '.failures[]' diff.json)" "'never' gave an error when it was read"

    cc -I"$NVTX" -include nvtx3/nvToolsExt.h -x c - -o steps <<<'int main(int n, char **v) { while (n--) nvtxRangePushA("step"), nvtxRangePop(); }'
    nvgen run --quiet -o short --window step:1-3 -- ./steps
    nvgen run --quiet -o full --window step:1-3 -- ./steps 2 3
    nvgen diff --format json -o diff.json short full --vs full
    prints 3 jq '.ranges[0].old.calls' diff.json
    has "$(jq -r '.notes[]' diff.json)" "'short' is left out of the figures: it ended before its window did"
}

@test "a throttled range has the window's calls, also afterwards" {
    use_loop
    export NVGEN_THROTTLE=2,1000000
    nvgen run --quiet --window Loop::step:5-6 -- ./loop
    same "$(report '.ranges[] | select(.label == "Loop::part") | [.calls, .throttled, .timed_calls < 11]')" "[11,true,true]"
    nvgen run --quiet --timeline -- ./loop
    has "$(outline --window Loop::step:1-2)" $'/Loop::main/Loop::step 2\n/Loop::main/Loop::step/Loop::part 3\n'
    refuses 1 "'Loop::step' was throttled" nvgen report --window Loop::step:5-6
}

@test "another tool gets a range around the window, with the open ranges begun again inside it" {
    use_loop
    spy nvgen run --window Loop::step:2-2 -- ./loop
    has "$(shape)" 'Loop::main(Loop::step(Loop::part()))nvgen::window{Loop::main(!nvgen::window(Loop::step:2-2)Loop::step(Loop::part()Loop::part())}Loop::step('
    balanced
}

@test "an export's window has the GPU work that was launched in it, whenever that ran" {
    use_loop
    NSYS=$CASES/gpu/nsys.sh SPY=$SPY nvgen run --quiet --gpu -- ./loop
    prints "$LOOP_3_4" outline --window Loop::step:3-4
    same "$(nvgen report --format json --window Loop::step:3-4 | jq -c '[.wall_ns, (.ranges[] | [.label, .total_ns, .gpu_ops, .gpu_ns])]')" \
        '[170,["Loop::main",170,9,9000000],["Loop::step",160,9,9000000],["Loop::part",70,7,7000000]]'
    same "$(nvgen report --format chrome --window Loop::step:3-4 | jq -c '[.traceEvents[] | select(.ph == "X" or .ph == "b") | .name] | group_by(.) | map(length)')" "[1,7,2,9]"
    refuses 1 "'Loop::step' had 6 calls" nvgen report --window Loop::step:7-8
}
