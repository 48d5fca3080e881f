#!/usr/bin/env bats
# A preloaded wrapper calls the definition that the loader would have bound.
# `make test-differential` tries many more graphs.
# shellcheck disable=SC2154

load support/common

# library NAME TEXT FLAGS...
library() {
    cc -O2 -shared -fPIC -x c - -x none <<<"$2" -L. -Wl,--no-as-needed "${@:3}" -o "lib$1.so"
}

preloaded() {
    spy LD_PRELOAD="$PWD/nvgen.out/libwho.nvgen.so" "$@"
}

# Two plugins, each with a library of its own that defines `who`.
two_definitions() {
    echo 'int who(int n); // nvgen: args=n' >who.h
    nvgen build --mode preload who.h
    for n in 1 2; do
        library "w$n" "int who(int n) { return n + $n; }"
        library "p$n" "int who(int); int ask$n(void) { return 100 + who(10); } int tail$n(void) { return who(20); }" "-lw$n"
    done
}

@test "random graphs of libraries and plugins give the same calls" {
    printf 'int f%d(void);\n' 0 1 2 3 >f.h
    nvgen build --mode preload --all f.h
    spy "$PYTHON" "$ROOT/tests/differential/graphs.py" 1 "${LOADER_GRAPHS:-40}" "$PWD/nvgen.out/libf.nvgen.so"
    balanced
}

@test "several definitions keep their payloads, and a tail call by name finds its own" {
    two_definitions
    library outer 'int tail2(void); int outer(void) { return 1000 + tail2(); }' -lp2
    cat >main.c <<'END'
#include <dlfcn.h>
#include <stdio.h>
#define CALL(file, name) printf("%d ", ((int (*)(void))dlsym(dlopen(file, RTLD_NOW), name))())
int main(void) { CALL("libp1.so", "ask1"); CALL("libp2.so", "ask2"); CALL("libp1.so", "ask1"); CALL("libouter.so", "outer"); }
END
    cc main.c -o app
    [ "$(uname -m)" = x86_64 ] || skip "only x86-64's calls are decoded"
    prints "111 112 111 1022 " ./app
    prints "111 112 111 1022 " preloaded ./app
    same "$(awk -F'\t' '$3 == "push" { print $9 }' spy.log | paste -sd' ')" "n=10 n=10 n=10 n=20"
}

@test "a thread that calls during another's dlopen does not choose for the new library" {
    two_definitions
    # Preloaded after the wrappers, it holds the second dlopen until the other thread has called.
    library slow '#define _GNU_SOURCE
#include <dlfcn.h>
extern volatile int calls;
void *dlopen(const char *name, int flags) {
    for (int seen = calls; seen && calls < seen + 2;) continue;
    return ((void *(*)(const char *, int))dlsym(RTLD_NEXT, "dlopen"))(name, flags);
}'
    cat >main.c <<'END'
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
volatile int calls, done;
static void *spin(void *ask) { while (!done) ((int (*)(void))ask)(), calls++; return 0; }
int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, spin, dlsym(dlopen("libp1.so", RTLD_NOW), "ask1"));
    while (!calls) continue;
    printf("%d", ((int (*)(void))dlsym(dlopen("libp2.so", RTLD_NOW), "ask2"))());
    done = 1;
    return pthread_join(thread, 0);
}
END
    cc -rdynamic main.c -o app
    prints 112 env LD_PRELOAD="$PWD/nvgen.out/libwho.nvgen.so $PWD/libslow.so" ./app
}

@test "a weak reference stays null, in a program and in its library, and a present one is wrapped" {
    printf 'int who(void);\nint absent(void);\n' >who.h
    nvgen build --mode preload --all who.h
    library w 'int who(void) { return 7; }'
    library user 'int absent(void) __attribute__((weak)); int probe(void) { return absent ? absent() : -1; }' -Wl,-z,now
    cat >main.c <<'END'
#include "who.h"
#include <stdio.h>
#pragma weak absent
#pragma weak who
int probe(void);
int main(void) { printf("%d %d %d", absent ? absent() : -1, probe(), who ? who() : -1); }
END
    cc main.c -L. -Wl,--no-as-needed -luser -lw -o app
    prints "-1 -1 7" preloaded ./app
    same "$(shape)" "who::who()"
}

@test "link mode skips a weak function, unless the library has it" {
    echo 'int who(void) __attribute__((weak));' >who.h
    library w 'int who(void) { return 7; }'
    has "$(listed .reason --all who.h)" "weak: it may be absent"
    same "$(listed .status --all who.h -L. -lw)" wrapped
}

@test "RTLD_DEEPBIND passes the wrappers by, which a tool's user is told" {
    two_definitions
    printf '#include <dlfcn.h>\nint main(void) { return ((int (*)(void))dlsym(dlopen("libp1.so", RTLD_NOW | RTLD_DEEPBIND), "ask1"))() != 111; }' >main.c
    cc main.c -o app
    refuses 0 RTLD_DEEPBIND preloaded ./app
    prints "" bash -c 'LD_PRELOAD=nvgen.out/libwho.nvgen.so ./app 2>&1'
}

@test "the thunk keeps SVE's arguments, results and preserved registers, at any vector length" {
    printf '#include <arm_sve.h>\nsvint32_t v_add(svbool_t active, svint32_t a, svint32_t b);\n' >v.h
    printf '#include "v.h"\nsvint32_t v_add(svbool_t active, svint32_t a, svint32_t b) { return svadd_z(active, a, b); }' >v.c
    cat >main.c <<'END'
#include "v.h"
#include <stdio.h>
int main(void) {
    svint32_t kept = svindex_s32(1, 1), sum = kept;
    for (int i = 0; i < 3; i++) sum = v_add(svwhilelt_b32(1, (int)svcntw()), sum, kept);
    printf("%ld", svaddv(svptrue_b32(), svadd_x(svptrue_b32(), sum, kept)));
}
END
    sve=-march=armv8.2-a+sve
    export CC=aarch64-linux-gnu-gcc
    $CC $sve -O2 -c v.c main.c
    $CC main.o v.o -o plain
    nvgen build --all --runtime "$BUILD/test/aarch64/lib" v.h --cflags $sve -- $sve
    $CC main.o @nvgen.out/v.ldflags v.o -o wrapped
    for bits in 128 512 2048; do
        emulator=(qemu-aarch64 -cpu "max,sve-default-vector-length=$((bits / 8))" -L /usr/aarch64-linux-gnu)
        SPY=$BUILD/test/aarch64/spy.so prints "$("${emulator[@]}" ./plain)" spy "${emulator[@]}" ./wrapped
        same "$(count v::add)" 3
    done
}
