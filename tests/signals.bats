#!/usr/bin/env bats
# Signals for nvgen run, from a scheduler and from the terminal.
# shellcheck disable=SC2154,SC2016

load support/common

setup_file() {
    export RECEIVER=$BATS_FILE_TMPDIR/receiver
    cc -D_GNU_SOURCE "${STRICT[@]}" "$CASES/signals/receiver.c" -o "$RECEIVER"
}

send_as() {
    "$PYTHON" "$CASES/signals/sender.py" "$@"
}

@test "a signal for run, for its group or for every process reaches the command once" {
    prints "status 7" send_as scheduler nvgen run --quiet --auto -- "$RECEIVER"
    prints "status 7" send_as scheduler nvgen run --quiet -- "$RECEIVER" apart
}

@test "under nsys too, which outlives them and writes its report" {
    need_nsys
    prints "status 7" send_as scheduler nvgen run --quiet --gpu -- "$RECEIVER"
    [ -s nvgen.trace/rank-0.sqlite ]
}

@test "the terminal stops the job, continues it, interrupts it once, and gives it input" {
    prints "status 7" send_as terminal nvgen run --quiet -- "$RECEIVER" stops
}

@test "SIGKILL for run ends the command, and ignored signals stay ignored" {
    run -137 nvgen run -- sh -c 'kill -9 $PPID; sleep 2 >/dev/null 2>&1 3>&-; echo survived'
    same "$output" ""
    ignoring=(env "--ignore-signal=HUP,CHLD" --block-signal=USR1)
    masks=(grep '^Sig[BI]' /proc/self/status)
    prints "$("${ignoring[@]}" "${masks[@]}")" "${ignoring[@]}" nvgen run --quiet -- "${masks[@]}"
}
