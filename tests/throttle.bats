#!/usr/bin/env bats
# Which calls count as short, in a program that moves the clocks itself.
# shellcheck disable=SC2046

load support/common

setup_file() {
    cc -O2 "${STRICT[@]}" -rdynamic -I"$BUILD/include" "$CASES/throttle/clocked.c" $(nvgen --print libs) -o "$BATS_FILE_TMPDIR/clocked"
}

# ranges THROTTLE CALLS NS [PERIOD FIRST LONG_NS]: how many of the calls got a range.
ranges() {
    spy "NVGEN_THROTTLE=$1" "$BATS_FILE_TMPDIR/clocked" "${@:2}" >reads
    count App::call
}

@test "calls just under the limit are throttled at the very call, and few of them read the precise clock" {
    prints 10000 ranges on 12000 4700
    [ "$(<reads)" -lt 1300 ]
}

@test "calls just over the limit stay, even if the coarse clock never moves during one" {
    prints 12000 ranges on 12000 5100
    FROZEN=1 prints 12000 ranges on 12000 5100
}

@test "one long call counts once, whether or not it is a sample" {
    for first in $(seq 0 20); do
        prints 11000 ranges on 11000 100 99999 "$first" 64000000
        prints 10000 ranges on 11000 100 99999 "$first" 40000000
    done
}

@test "the samples keep step with no period of the calls" {
    for period in 2 3 16 32; do
        for first in 0 1; do
            FROZEN=1 prints 11000 ranges on 11000 0 $period $first $((6000 * period))
            FROZEN=1 prints 10000 ranges on 11000 0 $period $first $((4000 * period))
        done
    done
}

@test "figures that are too small for an estimate have every call timed" {
    prints 126 ranges 100,5 200 0 999 7 626000
    same "$(<reads)" 252
    prints 12001 ranges 10000,0.5 13000 0 99999 7 6000000
}
