#!/usr/bin/env bats
# Each way into the runtime where little may be assumed: in an allocator, on a small stack, loaded
# late, on fibers, under signal handlers, and throttled.
# shellcheck disable=SC2154,SC2046,SC2030,SC2031,SC2016

load support/common

WAYS=(wrapper wrapper_args thunk thunk_args guard guard_args scope owned named formatted)
AT=$BATS_FILE_TMPDIR

setup_file() {
    cd "$AT" || return
    cp "$CASES"/conditions/* .
    unset CC CXX CFLAGS
    # Lazy binding takes kilobytes of stack, and thousands of instructions.
    local flags=(-O2 -fPIC -D_GNU_SOURCE -pthread -isystem "$NVTX" -I"$BUILD/include" "-Wl,-z,now,-rpath,$AT" -L.)
    cc "${flags[@]}" -shared wrapped.c -o libwrapped.so
    nvgen build -o link wrapped.h
    nvgen build --mode overlay -o out guarded.c
    cc "${flags[@]}" -shared -fno-exceptions @out/Way.cflags ways.c owned.cpp "out/overlay$PWD/guarded.c" @link/Way.ldflags -lwrapped -o libways.so
    for program in stacks fibers signals hot; do
        cc "${flags[@]}" -rdynamic $program.c -lways $(nvgen --print libs) -o $program
    done
    cc "${flags[@]}" late.c -o late
    # Constructors run from the last library to the first.
    cc "${flags[@]}" -shared -fno-builtin allocator.c -o liballocator.so
    cc "${flags[@]}" -Wl,--no-as-needed allocating.c -lways $(nvgen --print libs) -lallocator -o allocator_first
    cc "${flags[@]}" -Wl,--no-as-needed allocating.c -lallocator -lways $(nvgen --print libs) -o runtime_first
}

record() {
    rm -rf nvgen.trace
    nvgen run --quiet -- "$@"
}

# How many leaves the trace has directly inside that way's range.
leaves_in() {
    report "[.tree[] | recurse(.children[]?) | select(.label == \"Way::$1\") | .children[]? | select(.label == \"Way::leaf\") | .calls] | add // 0"
}

# Leaves only one thread's events in the log: 1 is the first that pushed.
keep_thread() {
    awk -F'\t' -v wanted="$1" '$3 == "push" && !($2 in number) { number[$2] = ++threads } $2 in number && number[$2] == wanted' spy.log >kept.log
    mv kept.log spy.log
}

repeated() {
    yes "$2" | head -n "$1" | tr -d '\n'
}

@test "an allocator makes a thread's first call under its own lock" {
    for way in "${WAYS[@]}"; do
        export WAY=$way
        "$AT/allocator_first"
        record "$AT/allocator_first"
        same "$way $(calls "Way::$way")" "$way 2"
    done
}

@test "an allocator makes calls as it starts, which get ranges once the runtime has started" {
    export AT_START=1
    for way in wrapper thunk_args guard scope; do
        export WAY=$way
        "$AT/allocator_first"
        record "$AT/allocator_first"
        same "$way $(calls "Way::$way")" "$way 2"
        record "$AT/runtime_first"
        same "$way $(calls "Way::$way")" "$way 3"
    done
}

@test "the first call allocates nothing, however many exit handlers and keys the program has" {
    cat >main.c <<'END'
#include <pthread.h>
#include <stdlib.h>
void *allocate_traced(void *unused);
static void nothing(void) {}
int main(int count, char **arguments) {
    pthread_key_t key;
    for (int i = atoi(arguments[1]); i; i--) atexit(nothing), pthread_key_create(&key, 0);
    allocate_traced(0);
}
END
    cc main.c -L"$AT" -Wl,--no-as-needed,-rpath,"$AT" -lallocator -lways -o app
    for count in {27..33}; do
        WAY=wrapper record ./app "$count"
        same "$(calls Way::wrapper)" 1
    done
}

@test "an allocator's mmap may be wrapped by preloading" {
    for program in allocator_first runtime_first; do
        rm -rf nvgen.trace
        AT_START=1 WAY=wrapper nvgen run --quiet --all --name libc sys/mman.h -- "$AT/$program"
        [ "$(calls libc::mmap)" -ge 2 ]
    done
}

@test "first and later calls fit on an 8 KB signal stack and a 16 KB thread" {
    for stack in signal thread; do
        "$AT/stacks" $stack "${WAYS[@]}"
        for first in wrapper thunk thunk_args guard guard_args scope; do
            record "$AT/stacks" $stack $first "${WAYS[@]}"
            same "$(leaves_in $first) $(calls Way::leaf)" "4 22"
        done
        nvgen run --quiet --timeline -- "$AT/stacks" $stack thunk_args "${WAYS[@]}"
        same "$(calls Way::leaf) $(report .problems)" "22 []"
    done
}

@test "payloads reach the tool from a 16 KB thread" {
    spy "$AT/stacks" thread wrapper_args thunk_args guard_args
    same "$(awk -F'\t' '$3 == "push" && $9 != "" { print $9 }' spy.log | uniq -c | tr -s ' ')" " 2 value=1.5 text='wrapper_args'
 2 value=1.5 text='thunk_args'
 2 value=1.5 text='guard_args'"
}

@test "the runtime and the recorder load after the static TLS has been used up" {
    echo '__attribute__((tls_model("initial-exec"))) static __thread char hog[SIZE]; char *at(void) { return hog; }' >hog.c
    hogs=()
    for size in 2048 1024 512 256 128 64 32 16 8; do
        cc -shared -fPIC -DSIZE=$size hog.c -o $size.so
        cp $size.so $size.again.so
        hogs+=("./$size.so" "./$size.again.so")
    done
    for way in "${WAYS[@]}"; do
        "$AT/late" "$way" "${hogs[@]}"
        spy "$AT/late" "$way" "${hogs[@]}"
        same "$(shape)" "$(repeated 6 "Way::$way(Way::leaf())")"
        record "$AT/late" "$way" "${hogs[@]}"
        same "$way $(leaves_in "$way")" "$way 6"
    done
}

@test "thousands of suspended fibers each get their ranges" {
    for order in rising falling moving; do
        spy "$AT/fibers" $order wrapper 2000 thunk 2000 guard 2000 owned 2000
        balanced
        same "$order $(count)" "$order 24000"
    done
}

@test "a call costs no more among 2,000 suspended fibers than among 250" {
    for order in rising falling moving; do
        record valgrind -q --tool=callgrind --dump-before=checkpoint --callgrind-out-file=counts \
            "$AT/fibers" $order $(for way in "${WAYS[@]}"; do echo "$way 1 $way 250 $way 2000"; done)
        nvgen report --view flat --format csv >flat.csv
        stretch=0
        for way in "${WAYS[@]}"; do
            has "$(cat flat.csv)" "Way::$way,$((3 * 2251)),"
            stretch=$((stretch + 3))
            few=$(($(sed -n 's/^totals: //p' counts.$((stretch - 1))) / (3 * 250)))
            many=$(($(sed -n 's/^totals: //p' counts.$stretch) / (3 * 2000)))
            echo "$order $way: $few and $many instructions a call"
            [ "$many" -lt $((few * 5 / 4)) ]
        done
    done
}

@test "a fiber that ends its range on another thread leaves that thread's open, and nothing piles up" {
    for way in "${WAYS[@]}"; do
        spy "$AT/fibers" handed "$way" 200
        balanced
        same "$way $(count "Way::$way") $(deepest)" "$way 400 2"
        keep_thread 2
        same "$(shape)" "$(repeated 200 "Way::$way(Way::leaf())")"
    done
}

@test "so does a coroutine" {
    cat >main.cpp <<'END'
#include <coroutine>
#include <nvgen.hpp>
#include <thread>
struct task {
    struct promise_type {
        task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
    std::coroutine_handle<> handle;
};
task by_macro() { NVGEN_SCOPE("A", 1, "macro"); co_await std::suspend_always{}; }
task by_object() { nvgen::scoped_range range{"A", 1, "object"}; co_await std::suspend_always{}; }
int main() {
    NVGEN_SCOPE("A", 1, "main");
    for (int round = 0; round < 100; round++) {
        task tasks[] = {by_macro(), by_object(), by_macro()};
        std::thread([&] {
            NVGEN_SCOPE("A", 1, "worker");
            for (task &each : tasks) each.handle.resume();
            NVGEN_MARK("A", 1, "after");
        }).join();
    }
}
END
    c++ -std=c++20 -O1 $(nvgen --print cflags) main.cpp $(nvgen --print libs) -o app
    spy ./app
    balanced
    same "$(count) $(deepest)" "501 4"
    keep_thread 2
    same "$(shape)" 'A::worker(!A::after)'
}

# C++ allows no jump past a destructor, which leaves out the owned scope.
@test "a handler jumps out of the tool's push and pop, and later calls get their ranges" {
    for way in wrapper wrapper_args thunk thunk_args guard guard_args scope named formatted; do
        prints 2 spy SPY_CALLS=on_event "$AT/signals" jump tool "$way"
        plain="Way::$way()"
        same "$(shape)" "$(repeated 2 "$plain${plain}Way::$way(Way::leaf())")$plain$plain"
    done
}

@test "a handler sets the level during the tool's push and pop" {
    for way in "${WAYS[@]}"; do
        prints 2 spy SPY_CALLS=on_event "$AT/signals" level tool "$way"
        same "$(shape)" "$(repeated 6 "Way::$way()")"
    done
}

need_trap_flag() {
    [ "$(uname -m)" = x86_64 ] || skip "needs x86-64's trap flag"
}

@test "a handler jumps out of the runtime or the recorder at any instruction, and later calls are recorded" {
    need_trap_flag
    for way in wrapper wrapper_args thunk guard scope direct; do
        times=$(record "$AT/signals" jump steps "$way")
        [ "$times" -gt 100 ]
        same "$way $(leaves_in "$way")" "$way $times"
        # Nothing tells the recorder that a range by hand was left.
        [ $way = direct ] || same "$way $(report '[.problems[].kind] - ["abandoned"]')" "$way []"
    done
    nvgen run --quiet --window Way::thunk:1- -- "$AT/signals" jump steps thunk
    same "$(report '[.problems[].kind] - ["abandoned"]')" '[]'
}

@test "after such a jump, the timeline has the very calls that were counted" {
    need_trap_flag
    for way in wrapper guard; do
        nvgen run --quiet --timeline -- "$AT/signals" jump steps "$way"
        counted=$(calls "Way::$way")
        same "$(nvgen report --format chrome | jq "[.traceEvents[] | select(.name == \"Way::$way\")] | length")" "$counted"
        nvgen report --format json --window "Way::$way:1-$counted" >window.json
        prints "[$counted,$counted]" jq -c "[.window.last, (.ranges[] | select(.label == \"Way::$way\") | .calls)]" window.json
    done
}

@test "a handler sets the level at any instruction of the runtime or the recorder" {
    need_trap_flag
    for way in wrapper thunk guard guard_args scope; do
        times=$(record "$AT/signals" level steps "$way")
        [ "$times" -gt 100 ]
        [ "$(calls "Way::$way")" -gt "$times" ]
        same "$(report '[[.tree[] | recurse(.children[]?) | .label], .problems]')" "[[\"Way::$way\"],[]]"
    done
}

THROTTLED_WAYS=("${WAYS[@]:0:9}")

@test "throttling switches each way off, with one mark in its domain, and leaves others on" {
    for way in "${THROTTLED_WAYS[@]}"; do
        spy NVGEN_THROTTLE=5,1000000 "$AT/hot" "$way" 50
        same "$(shape)" "$(repeated 5 "Way::$way()")!nvgen::throttled(Way::$way)Way::leaf()"
        prints Way awk -F'\t' '$3 == "mark" { print $4 }' spy.log
    done
    spy NVGEN_THROTTLE=5,1000000 "$AT/hot" formatted 50
    same "$(count Way::formatted)" 50
}

@test "throttling lets open ranges end, and marks once under threads" {
    for way in "${THROTTLED_WAYS[@]}"; do
        spy NVGEN_THROTTLE=3,1000000 WAY_INSIDE=1 "$AT/hot" "$way" 50
        same "$(shape)" "Way::$way($(repeated 3 "Way::$way()")!nvgen::throttled(Way::$way))Way::leaf()"
        spy NVGEN_THROTTLE=1000,1000000 WAY_THREADS=1 "$AT/hot" "$way" 100000
        balanced
        same "$(count "nvgen::throttled(Way::$way)")" 1
        [ "$(count "Way::$way")" -ge 1000 ]
        [ "$(count "Way::$way")" -lt 400000 ]
    done
}

@test "throttling spares long calls, is off by default, and names a bad value" {
    for way in wrapper guard; do
        spy "NVGEN_THROTTLE= 3, 1999.5 " WAY_SLEEP=1 "$AT/hot" $way 6
        same "$(count)" 7
    done
    spy "$AT/hot" wrapper 20000
    same "$(count)" 20001
    for value in 5 0,5 5,0 5,x -1,5 5,5,5 yes; do
        run -0 spy NVGEN_THROTTLE=$value "$AT/hot" wrapper 20
        same "$output $(count)" "nvgen: NVGEN_THROTTLE=$value is not auto, on, off or CALLS,MICROSECONDS; using off 21"
    done
}

@test "a throttled call takes as many instructions as one that is filtered out" {
    # Only the last of 20 calls is counted. The rest of a process varies from run to run: the spy,
    # for one, takes 640 instructions more to log a process id with one more digit.
    instructions() {
        spy "$2" valgrind -q --tool=callgrind --toggle-collect=call --zero-before=call --callgrind-out-file=counts "$AT/hot" "$1" 20
        sed -n 's/^totals: //p' counts
    }
    for way in wrapper guard_args owned; do
        filtered=$(instructions $way "NVGEN_FILTER=-Way::$way")
        same "$way $(instructions $way NVGEN_THROTTLE=5,1000000)" "$way $filtered"
        [ "$(instructions $way NVGEN_THROTTLE=off)" -gt "$filtered" ]
    done
}

@test "every report says that a range was throttled" {
    NVGEN_THROTTLE=10000,1000000 run -0 nvgen run --throttle --timeline -- "$AT/hot" guard 30000
    has "$output" "30000  Way::guard (throttled)"
    same "$(report '[.ranges[] | select(.kind == "scoped") | [.label, .calls, .throttled]] | sort')" '[["Way::guard",30000,true],["Way::leaf",1,false]]'
    for options in --view={flat,bottom-up,memory} --format={json,html}; do
        has "$(nvgen report "$options")" "Throttled: Way::guard. All their calls are counted"
    done
    prints $'throttled\ntrue' awk -F, 'NR == 1 || $2 == "Way::guard" { print $NF }' <(nvgen report --format csv)
    has "$(nvgen report --format chrome)" "nvgen::throttled(Way::guard)"
    prints "" nvgen tune --budget 100
    prints on nvgen run --quiet --throttle -- printenv NVGEN_THROTTLE
    prints auto nvgen run --quiet --auto -- printenv NVGEN_THROTTLE
}

@test "under the recorder each way goes on counting" {
    for way in "${THROTTLED_WAYS[@]}"; do
        NVGEN_THROTTLE=5,1000000 nvgen run --quiet -- "$AT/hot" "$way" 5000
        same "$(report '[.ranges[] | select(.label != "Way::leaf") | [.label, .calls, .timed_calls < 1000, .throttled]]')" "[[\"Way::$way\",5000,true,true]]"
    done
}
