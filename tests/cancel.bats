#!/usr/bin/env bats
# A call that pthread_cancel or pthread_exit unwinds begins and ends no span, and the unwinding goes on.
# shellcheck disable=SC2154,SC2086,SC2034

load support/common

# use_job EXTENSION
use_job() {
    mkdir -p include
    cp "$CASES/cancel/job.h" include
    cp "$CASES/cancel/job.c" "include/job.$1"
    cp "$CASES/cancel/main.c" "main.$1"
}

# Each span's start, by its size, and its end.
spans() {
    awk -F'\t' '$3 == "start" { printf "%s{", $9 } $3 == "end" { printf "}" }' spy.log
}

# unwinds THREADS SPANS COMMAND...: every thread's cleanup handler runs, and so many have a span.
unwinds() {
    prints "$1 of $1" spy "${@:3}"
    prints "1{$(printf '7{}%.0s' $(seq "$2"))}" spans
    balanced
}

# wrapped COMPILER EXTENSION LANGUAGE
wrapped() {
    use_job "$2"
    $1 -DWRAPPED -shared -fPIC "include/job.$2" -o libjob.so
    nvgen build -x "$3" -DWRAPPED -o link include/job.h -- "${STRICT[@]}"
    $1 -DWRAPPED -Iinclude -pthread "main.$2" @link/J.ldflags -L. -ljob -o app
    unwinds 7 5 ./app
    # Preload mode lets an expression call only what is wrapped.
    echo 'job_check level=all' >check.rules
    nvgen build -x "$3" -DWRAPPED -o preload --mode preload --rules check.rules include/job.h -- "${STRICT[@]}"
    $1 -DWRAPPED -Iinclude -pthread -shared -fPIC "main.$2" -L. -ljob -o libmain.so
    $1 -L. -lmain -o app
    unwinds 7 5 LD_PRELOAD="$PWD/preload/libJ.nvgen.so" ./app
}

@test "in link and preload mode, through typed wrappers and the thunk" {
    wrapped cc c c
    wrapped c++ cpp c++
}

@test "in an overlay in C, whether or not unwinding runs its cleanups" {
    use_job c
    overlay include/job.{h,c} -Iinclude
    for compiler in gcc "gcc -O2 -fexceptions" "clang -O2 -fexceptions" "gcc -fexceptions -DNVGEN_PORTABLE"; do
        $compiler "${STRICT[@]}" -pthread main.c "$COPY/include/job.c" "${FLAGS[@]}" -o app
        unwinds 5 4 ./app
    done
}

@test "in an overlay in C++" {
    use_job cpp
    overlay -x c++ include/job.{h,cpp} -Iinclude
    for compiler in "g++ -std=c++11" "g++ -std=c++20 -O2" "clang++ -O2"; do
        $compiler "${STRICT[@]}" -pthread main.cpp "$COPY/include/job.cpp" "${FLAGS[@]}" -o app
        unwinds 7 5 ./app
    done
}

@test "on AArch64" {
    use_job c
    CC=aarch64-linux-gnu-gcc overlay include/job.{h,c} -Iinclude --runtime "$BUILD/test/aarch64/lib"
    aarch64-linux-gnu-gcc -O2 -fexceptions -pthread main.c "$COPY/include/job.c" "${FLAGS[@]}" -o app
    SPY=$BUILD/test/aarch64/spy.so
    unwinds 5 4 qemu-aarch64 -L /usr/aarch64-linux-gnu ./app
}

@test "a guard's thread is cancelled inside a catch block, and an exception passes a guard in C" {
    use_job c
    cat >main.cpp <<'END'
#include <pthread.h>
extern "C" {
#include <job.h>
int job_check(how, how) { return 0; }
int job_work(how given) { if (given == EXITS) throw 1; pthread_cancel(pthread_self()); pthread_testcancel(); return 0; }
}
static void *work(void *) { try { job_start(1, EXITS); } catch (int) { job_start(2, IS_CANCELLED); } return 0; }
int main() { pthread_t t; void *result; pthread_create(&t, 0, work, 0); pthread_join(t, &result); return result != PTHREAD_CANCELED; }
END
    overlay include/job.{h,c} -Iinclude
    for compiler in gcc clang; do
        $compiler -O2 -fexceptions "${FLAGS[0]}" -c "$COPY/include/job.c"
        c++ -pthread main.cpp job.o "${FLAGS[@]}" -o app
        spy ./app
        prints 'J::job_start(n=0)()J::job_start(n=0)()' shape
    done
}

@test "standalone headers end their ranges, and let an expression exit its thread" {
    use_job cpp
    tail -n +2 include/job.cpp >>include/job.h
    rm include/job.cpp
    sed -i -E 's/ (begin|end)=.* show/ show/; s/ (begin|end)=.*/ scoped/' include/job.h
    nvgen gen --mode overlay --standalone -o out -x c++ include/job.h
    for compiler in "g++ -std=c++20 -O2" clang++; do
        $compiler "${STRICT[@]}" -pthread -Iout/include -isystem "$NVTX" -DJ_NVTX main.cpp -o app
        prints "6 of 7" spy ./app # the last thread has no key to exit in
        balanced
    done
}

@test "cancellation is held off around an expression only if that may reach a cancellation point" {
    cat >helpers.h <<'END'
#include <unistd.h>
static inline long twice(long n) { long sum; return __builtin_add_overflow(n, n, &sum) ? -1 : sum; }
static inline long four_times(long n) { return twice(twice(n)); }
static inline long blocks(long n) { return twice(n) + pause(); }
static inline long forever(long n) { return n ? forever(n - 1) : 0; }
static inline void closes(int *file) { close(*file); }
static inline long cleans(long n) { int file __attribute__((cleanup(closes))) = -1; return n; }
static inline long (*chosen(void))(long) { return 0; }
END
    holds() {
        printf '#include "helpers.h"\nint a(long n, long (*hook)(long)); // nvgen: %s\n' "$1" >a.h
        nvgen build --quiet a.h
        nm -u nvgen.out/a.nvgen.o | awk '/pthread_setcancelstate/ { n++ } END { print n + 0 }'
    }
    for words in args=n 'show=m(nvgen_bucket(four_times(n)))' 'begin=s(twice(result))'; do
        prints 0 holds "$words"
    done
    for call in blocks forever cleans hook 'chosen()'; do
        prints 1 holds "args=m(twice($call(n)))"
    done
    prints 1 holds 'begin=s(n) when=blocks(result)'
}
