#!/usr/bin/env bats
# The thunk keeps nothing off the stack: unwinders, collectors, debuggers and code that copies
# stacks all work under it.
# shellcheck disable=SC2154,SC2046,SC2086

load support/common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    unset CC CXX
    cp "$CASES"/thunk/* .
    nvgen build -o native pass.h
    cc -O2 -fPIC -c pass.c jumps.c
    mkdir arm && cd arm || return
    CC=aarch64-linux-gnu-gcc nvgen build -o out --runtime "$BUILD/test/aarch64/lib" ../pass.h
    aarch64-linux-gnu-gcc -O2 -mbranch-protection=standard -c ../pass.c ../jumps.c
}

AT=$BATS_FILE_TMPDIR

# build COMPILER ARGUMENTS...: links them with the wrapped library, into ./app unless they say otherwise.
build() {
    "$1" -O2 -D_GNU_SOURCE -I"$AT" -pthread -o app "@$AT/native/pass.ldflags" "$AT/pass.o" "$AT/jumps.o" "${@:2}"
}

# everywhere COMPILER SOURCE: builds ./app, and ./arm with signed return addresses.
everywhere() {
    build "$1" "$AT/$2"
    "aarch64-linux-gnu-$1" -O2 -mbranch-protection=standard -pthread "$AT/$2" "@$AT/arm/out/pass.ldflags" "$AT"/arm/*.o -o arm
}

# gives OUTPUT SHAPE ARGUMENTS...: on both processors.
gives() {
    prints "$1" ./app "${@:3}"
    prints "$1" spy ./app "${@:3}"
    same "$(brief_shape)" "$2"
    SPY=$BUILD/test/aarch64/spy.so prints "$1" spy qemu-aarch64 -cpu max -L /usr/aarch64-linux-gnu ./arm "${@:3}"
    same "$(brief_shape)" "$2"
}

brief_shape() {
    shape | sed 's/pass:://g'
}

need_x86_64() {
    [ "$(uname -m)" = x86_64 ] || skip "needs x86-64"
}

library() {
    clang -print-file-name="$1"
}

THROWN='call()jump(call())call(call())call(jump(call()))begin()end()'

# throws_with UNWINDER: ./app takes its unwinder from that library, and gets the right ranges.
throws_with() {
    LD_DEBUG=bindings spy ./app 2>bound
    same "$(brief_shape)" "$THROWN"
    has "$(grep "symbol ._Unwind_RaiseException" bound | sed 's/.* to //')" "$1"
}

@test "exceptions pass under libgcc, also where the thunk's own caller catches" {
    everywhere g++ throws.cpp
    gives "" "$THROWN"
    throws_with libgcc_s.so.1
}

@test "exceptions pass under LLVM's libunwind" {
    build clang++ -stdlib=libc++ "$AT/throws.cpp" -Wl,--no-as-needed "$(library libunwind.so.1)"
    throws_with libunwind.so.1
}

@test "exceptions pass under libunwind.so.8" {
    build g++ "$AT/throws.cpp" -Wl,--no-as-needed "$(library libunwind.so.8)"
    throws_with libunwind.so.8
}

@test "exceptions pass under hidden copies of libgcc and LLVM's libunwind, in turn with the shared libgcc" {
    hidden=(-shared -fPIC "$AT/throws.cpp" '-Wl,--exclude-libs,ALL,-z,defs')
    build g++ "${hidden[@]}" -DENTRY=with_gcc -static-libgcc -static-libstdc++ -o libgnu.so
    build clang "${hidden[@]}" -DENTRY=with_llvm "$(library libc++abi.a)" "$(library libunwind.a)" -o libllvm.so
    omits _Unwind nm -D libgnu.so libllvm.so
    echo 'extern "C" int with_gcc(), with_llvm(), with_shared();
int main() { return with_shared() || with_llvm() || with_gcc() || with_llvm() || with_shared(); }' >main.cpp
    build g++ -DENTRY=with_shared "$AT/throws.cpp" main.cpp -L. -lgnu -lllvm
    spy ./app
    same "$(brief_shape)" "$THROWN$THROWN$THROWN$THROWN$THROWN"
}

@test "a call that another copy of the runtime hands over gets no second stub, and one line says so" {
    cc -O2 -shared -fPIC "$AT/pass.c" "$AT/jumps.c" -Wl,-Bsymbolic -o libpass.so
    echo 'long pass_call(void *, long, ...); long outer(void *back, long value) { return pass_call(back, value); }' >outer.c
    echo 'long outer(void *back, long value, ...);' >outer.h
    cc -O2 -shared -fPIC outer.c "@$AT/native/pass.ldflags" -L. -lpass -o libouter.so
    nvgen gen --all -o out outer.h
    cc @out/outer.cflags -c out/outer.nvgen.c
    echo 'extern "C" long outer(long (*)(long), long, ...);
int main() { try { outer([](long value) -> long { throw value; }, 5); } catch (long thrown) { return thrown != 5; } return 1; }' >main.cpp
    c++ -O2 main.cpp outer.nvgen.o -Wl,--wrap=outer,--exclude-libs,ALL "$BUILD/lib/libnvgen.a" -L. -louter -o app
    omits nvgen_thunk nm -D app
    spy ./app 2>errors
    same "$(shape)" 'outer::outer()'
    has "$(cat errors)" "calls are missed: the runtime is in this process twice"
}

@test "pthread_cancel and pthread_exit end the ranges before the caller's destructors run" {
    everywhere g++ cancels.cpp
    gives "" 'jump(call())end()jump(call())end()'
}

# LLVM's libunwind takes an interrupted instruction for a return address, and so fails in any function.
@test "a backtrace gets through from every instruction, and calls and returns suit a shadow stack" {
    need_x86_64
    bytes=$(size -A "$BUILD/obj/runtime/entry/thunk_x86_64.o" | awk '$1 == ".text" { print $2 }')
    for unwinder in libgcc_s.so.1 libunwind.so.8; do
        build gcc "$AT/steps.c" -ldl "$(library $unwinder)"
        backtraces=$(spy ./app "$bytes")
        [ "$backtraces" -gt 300 ]
        balanced
    done
}

@test "a backtrace gets from a signal handler's tail call into the code that was interrupted" {
    everywhere gcc handles.c
    gives "" 'call(call())'
    for unwinder in libunwind.so.1 libunwind.so.8; do
        build gcc "$AT/handles.c" "$(library $unwinder)"
        spy ./app
    done
}

@test "gdb shows the callers beyond the thunk, and finishes the call" {
    echo '#include "pass.h"
long back(long value) { return value; }
__attribute__((noinline)) long caller(long kept) { return pass_jump(back, 41) - kept; }
int main(void) { return caller(42); }' >main.c
    build gcc -g -O0 main.c
    spy gdb -batch -ex 'break back' -ex run -ex backtrace -ex 'frame function caller' -ex 'print kept' \
        -ex down -ex finish -ex continue app >session 2>&1
    same "$(sed -n 's/^#[0-9] *\(0x.* in \)\?\([a-z_]*\) (.*/\2/p' session | head -n 6 | paste -sd' ')" \
        "back pass_call nvgen_return_stubs nvgen_thunk_return caller main"
    has "$(cat session)" "1 = 42"
    has "$(cat session)" "exited normally"
}

@test "valgrind reads the stubs' call frame information without a complaint" {
    need_x86_64
    build g++ "$AT/throws.cpp"
    spy valgrind -q --tool=none ./app 2>errors
    prints "" cat errors
    same "$(brief_shape)" "$THROWN"
}

@test "a conservative collector finds the caller's registers" {
    build gcc "$AT/collected.c" -lgc
    spy ./app
    same "$(brief_shape)" 'call()call()'
}

@test "calls return to their own callers from a stack that was copied, and may do so twice" {
    everywhere gcc copies.c
    gives $'first 11\nsecond 21\nfirst 11' 'call()call()' returns
}

@test "a call on a copied stack is not given the expressions of a later one from the same place" {
    everywhere gcc copies.c
    gives $'job 1\njob 2' 'begin()begin()end()job{end()}' spans
}

@test "a call that returns on another thread begins its span there" {
    everywhere gcc copies.c
    gives 'job 1' 'begin(job{)end()}' moves
}

@test "a call begins its span after many from the same place were left by longjmp" {
    everywhere gcc copies.c
    gives '' "$(printf 'begin()%.0s' $(seq 201))job{end()}" longjmp
}

@test "a tail call begins its span, with or without one of the function that made it" {
    everywhere gcc copies.c
    gives '' 'jump_begin(begin())job{end()}begin_both(begin())job{task{end()}}' tails
}

@test "Python's greenlets switch under the thunk" {
    build gcc -shared -fPIC "$AT/enter.c" -o libenter.so
    prints "22 -21" spy "$PYTHON" "$AT/switches.py"
    same "$(brief_shape)" 'call()call()'
}

@test "Ruby's continuations and fibers switch under the thunk" {
    build gcc -shared -fPIC "$AT/enter.c" -o libenter.so
    prints "2 -8 6 -8 10 -8 22 -11" spy ruby "$AT/continues.rb"
    balanced
    same "$(count)" 6
}

@test "threads race for the stubs, and once all are taken calls still work and one line says so" {
    cat >main.c <<'END'
#include "pass.h"
#include <pthread.h>
#include <stdio.h>
long everywhere(pass_back *back);
static pthread_barrier_t barrier;
static long back(long value) { return value; }
static void *run(void *sum) { pthread_barrier_wait(&barrier); *(long *)sum = everywhere(back); return sum; }
int main(void) {
    pthread_t threads[4];
    long sums[4];
    pthread_barrier_init(&barrier, NULL, 4);
    for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, run, &sums[i]);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL), printf("%ld ", sums[i]);
}
END
    # Each place passes its own number, so a return to another place changes the sum.
    from_places() {
        seq "$1" | awk 'BEGIN { print "#include \"pass.h\"\nlong everywhere(pass_back *back) { long sum = 0;" }
            { print "sum += pass_call(back, " $1 ");" } END { print "return sum; }" }' >places.c
        clang -O0 -I"$AT" -c places.c
        build gcc main.c places.o
        sum=$(($1 * ($1 + 3) / 2))
        prints "$sum $sum $sum $sum " nvgen run --quiet -- ./app 2>errors
        same "$(report .problems)" '[]'
    }
    from_places 28000
    same "$(calls pass::call)" $((4 * 28000))
    prints "" cat errors
    from_places 34000
    [ "$(calls pass::call)" -gt $((4 * 28000)) ]
    [ "$(calls pass::call)" -le $((4 * 28672)) ]
    same "$(grep -c 'calls are missed' errors)" 1
}

@test "a function that ends by jumping to dlopen leaves its caller's run path in force" {
    mkdir plugins
    echo 'int plugin;' | cc -shared -fPIC -x c - -o plugins/libplugin.so
    echo 'void *dlopen(const char *, int); void *os_load(const char *name) { return dlopen(name, 2); } void os_next(void) {}' >os.c
    echo 'void *os_load(const char *), os_next(void);
__attribute__((noinline)) static void deeper(void) { os_next(); }
int main(void) { void *plugin = os_load("libplugin.so"); deeper(); return !plugin; }' >main.c
    cc -O2 -shared -fPIC os.c -ldl -o libos.so
    # shellcheck disable=SC2016 # the loader expands it
    cc main.c -L. -los -Wl,--enable-new-dtags,-rpath,'$ORIGIN/plugins' -o app
    nvgen run --quiet --auto -- ./app
    same "$(calls os::load) $(calls os::next) $(report .problems)" '1 1 []'
    same "$(report '.ranges[] | select(.label == "os::load") | .self_ns == .total_ns')" true
}
