# What the tests of --window share.
# shellcheck shell=bash disable=SC2034,SC2154

use_steps() {
    cc -I"$NVTX" "$CASES/window/steps.c" -pthread -o steps
}

use_loop() {
    cc -I"$BUILD/include" "$CASES/window/loop.c" "$BUILD/lib/libnvgen.a" -o loop
}

# outline ARGUMENTS...: all of a report that does not depend on the clock.
outline() {
    nvgen report --format json "$@" | jq -r '
        def paths_of($above): .[] | ($above + "/" + .label) as $path | "\($path) \(.calls)", (.children // [] | paths_of($path));
        ([.tree | paths_of("")] | sort[]),
        ([.ranges[] | select(.kind != "scoped") | "\(.label) \(.calls)"] | sort[]),
        (.memory[] | "peak \(.peak_bytes) = \([.at_peak[].bytes] | join(" + "))"),
        (.problems | sort_by(.label)[] | "\(.kind) \(.label)")'
}

# Of `steps`, for App::step:3-4.
STEPS_3_4='/main 0
/main/moved 0
/main/moved/App::step 2
/main/moved/App::step/solve 7
/main/setup 0
/worker 0
/worker/task 2
heap 2
request 2
session 0
tick 2
peak 1040 = 1000 + 40'

# Of `loop`, for Loop::step:3-4.
LOOP_3_4='/Loop::main 0
/Loop::main/Loop::step 2
/Loop::main/Loop::step/Loop::part 7'
