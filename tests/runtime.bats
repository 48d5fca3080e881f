#!/usr/bin/env bats
# The runtime under all that a program may do inside a range. Each scenario runs in link mode, in
# preload mode, and on AArch64.
# shellcheck disable=SC2154

load support/common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cp "$CASES"/hazards/* .
    unset CC CXX
    cc -O2 -shared -fPIC hz.c -o libhz.so
    c++ -O2 -c main.cpp -I"$BUILD/include"
    nvgen build -o link hz.h
    nvgen build -o preload --mode preload hz.h
    c++ main.o @link/Hz.ldflags "$PWD/libhz.so" -o linked
    # shellcheck disable=SC2046
    c++ main.o "$PWD/libhz.so" $(nvgen --print libs) -o plain
    CC=aarch64-linux-gnu-gcc nvgen build -o cross --runtime "$BUILD/test/aarch64/lib" hz.h
    aarch64-linux-gnu-gcc -O2 -c hz.c
    aarch64-linux-gnu-g++ -O2 -I"$BUILD/include" main.cpp @cross/Hz.ldflags hz.o -o arm
}

# everywhere SCENARIO CHECK...: runs it in each way, with and without a tool, and checks each log.
everywhere() {
    local dir=$BATS_FILE_TMPDIR
    "$dir/linked" "$1"
    spy "$dir/linked" "$1"
    "${@:2}"
    LD_PRELOAD=$dir/preload/libHz.nvgen.so "$dir/plain" "$1"
    spy LD_PRELOAD="$dir/preload/libHz.nvgen.so" "$dir/plain" "$1"
    "${@:2}"
    SPY=$BUILD/test/aarch64/spy.so spy qemu-aarch64 -L /usr/aarch64-linux-gnu "$dir/arm" "$1"
    "${@:2}"
}

linked() {
    spy "${@:2}" "$BATS_FILE_TMPDIR/linked" "$1"
}

shape_is() {
    same "$(shape)" "$1"
}

balanced_with() {
    balanced
    same "$(count)" "$1"
}

ALL='Hz::call(Hz::variadic(Hz::unique{'

@test "ranges nest, and a unique range ends in the domain that started it" {
    everywhere nest shape_is "${ALL}Hz::leaf()}))"
    same "$(awk -F'\t' '$3 == "start" || $3 == "end" { print $4 }' spy.log | paste -sd' ')" "Other Other"
}

@test "errno survives, on the first call too" {
    everywhere errno balanced_with 10
}

@test "an exception closes each range that it passes, and restores the catcher's registers" {
    everywhere exceptions shape_is "$ALL}))Hz::variadic()$ALL}))Hz::variadic()"
}

@test "pthread_exit closes the ranges as it unwinds" {
    everywhere pthread_exit shape_is "$ALL}))Hz::leaf()"
}

@test "longjmp neither corrupts nor lets the nesting grow" {
    shallow() {
        balanced_with 4002
        [ "$(deepest)" -le 3 ]
    }
    everywhere longjmp shallow
}

@test "coroutines may switch inside ranges" {
    everywhere coroutines balanced_with 10
}

@test "threads that start together lose no range and share one domain and one label" {
    once_each() {
        balanced_with 3200
        same "$(cut -f3- spy.log | grep -E '^(load|domain|register)' | sort | uniq -c | awk '{ print $1 }' | paste -sd' ')" "1 1 1 1 1 1 1"
    }
    everywhere threads once_each
}

@test "a range that began ends whatever the level becomes" {
    everywhere levels shape_is "Hz::call()Hz::leaf()$ALL}))"
}

@test "ranges balance while another thread changes the level" {
    everywhere level_race balanced
}

@test "a child of fork does not hang on what another thread held" {
    "$BATS_FILE_TMPDIR/linked" forks
    linked forks
    balanced
}

@test "signal handlers may call wrapped functions" {
    everywhere signals balanced
}

@test "recursion goes deep through wrappers and thunks" {
    deep() {
        balanced_with 3000
        same "$(deepest)" 3000
    }
    everywhere recursion deep
}

@test "a backtrace gets through wrappers and thunks" {
    everywhere backtrace balanced_with 3
}

@test "exit inside ranges ends them, and a function that never returns is a mark" {
    run -3 linked exit
    shape_is "$ALL!Hz::quit}))"
}

@test "static initializers and destructors get their ranges" {
    linked nothing HZ_EARLY_AND_LATE=1
    shape_is "Hz::leaf()Hz::call(Hz::leaf())"
}

@test "nothing loads the tool before a range is on" {
    linked nothing
    [ ! -s spy.log ]
    linked nest NVGEN_LEVEL=none
    [ ! -s spy.log ]
}

@test "a tool that calls the wrapped library does not recurse" {
    spy SPY_CALLS=hz_leaf LD_PRELOAD="$BATS_FILE_TMPDIR/preload/libHz.nvgen.so" "$BATS_FILE_TMPDIR/plain" nest
    shape_is "${ALL}Hz::leaf()}))"
}

@test "NVGEN_DEPTH limits scoped ranges" {
    linked nest NVGEN_DEPTH=1
    shape_is "Hz::call(Hz::unique{})"
    linked nest NVGEN_DEPTH=2
    shape_is "$ALL}))"
}

@test "NVGEN_FILTER: the last match wins, and a positive glob leaves out the rest" {
    linked nest 'NVGEN_FILTER=-*::variadic,-*::unique'
    shape_is "Hz::call(Hz::leaf())"
    linked nest 'NVGEN_FILTER=*::leaf'
    shape_is "Hz::leaf()"
    linked nest 'NVGEN_FILTER=Hz::*, -Hz::[clv]*, Hz::call'
    shape_is "Hz::call(Hz::unique{})"
}

@test "a bad switch gets one line, and the default holds" {
    for setting in NVGEN_LEVEL=loud NVGEN_DEPTH=-1 NVGEN_DEPTH=2x NVGEN_DEPTH=0 'NVGEN_FILTER=Hz::call,[a' NVGEN_FILTER=-; do
        run -0 linked nest "$setting"
        same "${#lines[@]}" 1
        has "$output" "nvgen: ${setting%%=*}"
        shape_is "${ALL}Hz::leaf()}))"
    done
}

@test "NVGEN_LEVEL chooses the ranges, in any letter case" {
    use_geo
    nvgen build geo.h
    cc main.o @nvgen.out/Geo.ldflags -L. -lgeo -o app
    spy NVGEN_LEVEL=user ./app
    shape_is "Geo::mesh::create()"
    spy NVGEN_LEVEL=' Internal' ./app
    shape_is "${GEO_OUTER}Geo::mesh::size()"
}

@test "labels are registered; colours go by class; a given colour and category arrive" {
    use_geo
    nvgen build geo.h
    cc main.o @nvgen.out/Geo.ldflags -L. -lgeo -o app
    spy ./app
    same "$(awk -F'\t' '$3 ~ /push|start|mark/ { print $4, $5, $6, $7, $8 }' spy.log)" \
        "Geo Geo::mesh::create registered FF3FA060 
Geo Geo::mesh::refine registered FF3FA060 
Solver Geo::solve registered FF102030 math
Geo Geo::tick registered FF20B2A6 "
}

@test "two libraries in one domain share its handle" {
    echo 'int one(void);' >one.h
    echo 'int two(void);' >two.h
    echo 'int one(void) { return 1; } int two(void) { return 2; }' >both.c
    echo 'int one(void), two(void); int main(void) { return one() + two() - 3; }' >main.c
    nvgen build --all --domain Both one.h
    nvgen build --all --domain Both two.h
    cc main.c @nvgen.out/one.ldflags @nvgen.out/two.ldflags both.c -o app
    spy ./app
    same "$(count)" 2
    same "$(grep -c $'\tdomain\t' spy.log)" 1
}

@test "threads and changes of level are clean under ThreadSanitizer" {
    cp "$CASES"/hazards/* .
    nvgen build --runtime "$BUILD/test/thread/lib" --cflags -fsanitize=thread hz.h
    cc -fsanitize=thread -c hz.c
    c++ -fsanitize=thread -O1 -I"$BUILD/include" main.cpp @nvgen.out/Hz.ldflags hz.o -o app
    mkdir trace
    NVGEN_TRACE=trace NVTX_INJECTION64_PATH=$BUILD/test/thread/lib/nvgen/recorder.so setarch -R ./app level_race
    compgen -G 'trace/*.nvt'
}
