#!/usr/bin/env bats
# Time that a range must not be charged with, in a program that moves the clock itself.
# shellcheck disable=SC2046,SC2086

load support/common

AT=$BATS_FILE_TMPDIR

setup_file() {
    for level in 0 2; do
        cc -O$level -rdynamic -pthread -I"$BUILD/include" "$CASES/costs/clocked.c" $(nvgen --print libs) -o "$AT/clocked$level"
    done
}

# figure LABEL EXPRESSION OPTION...
figure() {
    nvgen report --format json "${@:3}" | jq -c ".ranges[] | select(.label == \"C::$1\") | $2"
}

@test "a scope that longjmp left is not charged until the end, and one that calls exit is" {
    for level in 0 2; do
        for how in "-- $AT/clocked$level jump_thread" "--auto -- $AT/clocked$level jump_"{return,exit}; do
            nvgen run --quiet $how
            same "$how $(figure call '.total_ns / 1e6 | round')" "$how 1"
        done
        for scene in exit exit_thread; do
            nvgen run --quiet -- "$AT/clocked$level" $scene
            same "$scene $(figure call '.total_ns / 1e6 | round') $(report .problems)" "$scene 101 []"
        done
    done
}

@test "the work at a switch of fibers is nvgen's time" {
    nvgen run --quiet -- "$AT/clocked2" fibers
    prints 1 figure call '.self_ns / 1e5 | round / 10'
}

@test "counting the calls of the window's label is nvgen's time" {
    [ "$(uname -m)" = x86_64 ] || skip "needs x86-64's trap flag"
    nvgen run --quiet -- "$AT/clocked2" instructions
    plain=$(figure call '.self_ns / 100')
    nvgen run --quiet --window C::leaf:51- -- "$AT/clocked2" instructions
    # An instruction takes 1 ns here, and counting a call takes more than 50 of them.
    prints true figure call ".self_ns / 50 - $plain | fabs < 25"
}

@test "a window that is taken afterwards has the calls and the time of throttled ranges" {
    NVGEN_THROTTLE=auto nvgen run --quiet --timeline -- "$AT/clocked2" steps
    prints '[2531,true,100]' figure leaf '[.calls, .timed_calls < 1000, (.total_ns / .calls | round)]' --window C::step:15-16
    prints 2 figure step '.self_ns / 1e4 | round / 100' --window C::step:15-16
    prints 1019 figure leaf .calls --window C::step:19-19
    prints 1520 figure leaf .calls --window C::step:20-
    omits "either side" nvgen report --window C::step:15-16
    prints 5 figure leaf .calls --window C::leaf:3-7
    refuses 1 "'C::leaf' was throttled" nvgen report --window C::leaf:25000-25001
}

@test "throttled calls that another thread made near an end of the window are named" {
    NVGEN_THROTTLE=auto nvgen run --quiet --timeline -- "$AT/clocked2" worker
    has "$(nvgen report --window C::step:2-2 | paste -sd' ')" "may lie on either side"
    prints true figure leaf '.calls - 100000 | fabs < 256' --window C::step:2-2
}
