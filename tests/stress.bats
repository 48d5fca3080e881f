#!/usr/bin/env bats
# The runtime and the recorder under load: no hang, crash, unbalanced range or growing memory.
# shellcheck disable=SC2154,SC2046

load support/common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cp "$CASES"/hazards/* .
    nvgen build -o link hz.h
    nvgen build -o preload --mode preload hz.h
    cc -O2 -shared -fPIC hz.c -o libhz.so
    for mode in link preload; do
        cc -O2 -w @$mode/Hz.cflags stress.c @$mode/Hz.ldflags "$PWD/libhz.so" $(nvgen --print libs) -o $mode/app
    done
    printf '#include "hz.h"\nint entry(int n) { return hz_leaf(n); } // nvgen: args=n' >plugin.c
    nvgen gen -o overlay --mode overlay plugin.c
    cc -shared -fPIC @overlay/plugin.cflags "overlay/overlay$PWD/plugin.c" @link/Hz.ldflags "$PWD/libhz.so" -o plugin.so
}

# stress SCENARIO ROUNDS [KB]: under the recorder, which shows what is unbalanced.
stress() {
    ln -s "$BATS_FILE_TMPDIR/plugin.so" .
    for mode in link preload; do
        timeout 60 "$BATS_FILE_TMPDIR/$mode/app" "$1" 10
        growth=$(timeout 120 nvgen run --quiet -- "$BATS_FILE_TMPDIR/$mode/app" "$1" "$2")
        expected=$([ $mode = preload ] || echo "${UNSEEN_JUMPS:-}")
        same "$(report '[.problems[].kind] | unique')" "${expected:-[]}"
        [ "$(calls Hz::leaf)" -gt 0 ]
        [ "$growth" -le "${3:-200}" ] || same "$growth KB more" "no growth"
    done
}

# The most threads that are alive at once vary from round to round, and each has its own memory.
@test "64 threads, with the level changing" {
    stress levels 60 4000
}

@test "10,000 short threads" {
    stress short_thread 10000
    same "$(calls Hz::leaf)" 20000
}

@test "fork under load" {
    stress forks 100
}

@test "fork while other threads load the recorder and name their ranges" {
    for _ in $(seq 100); do
        timeout 60 nvgen run --quiet -- "$BATS_FILE_TMPDIR/link/app" forks 1 >/dev/null 2>>errors
        same "$(report .problems)" '[]'
        same "$(find nvgen.trace -name '*.nvt' | wc -l)" 2
    done
    prints "" cat errors
}

@test "dlopen and dlclose in a loop, under load" {
    stress loads 300
    [ "$(calls plugin::entry)" -gt 0 ]
}

@test "wrapped calls from signal handlers" {
    stress signals 5000
}

@test "longjmp" {
    UNSEEN_JUMPS='["abandoned","unclosed"]' stress jumps 100000
    same "$(calls App::leap)" 100000
}

@test "malloc fails" {
    nvgen run -- "$BATS_FILE_TMPDIR/preload/app" without_malloc 10 # so the tool cannot be loaded
    stress without_malloc_later 1000
}

@test "no memory at all" {
    for mode in link preload; do
        spy "$BATS_FILE_TMPDIR/$mode/app" without_memory 2
        balanced
        nvgen run --quiet -- "$BATS_FILE_TMPDIR/$mode/app" without_memory 2
        same "$(nvgen report --view flat --format json | jq -c '[.problems[].kind] - ["truncated"]')" '[]'
    done
}
