#!/usr/bin/env bats
# The loader binds every reference as it would without nvgen, and the calls still get their ranges.
# `make test-differential` tries many more graphs.
# shellcheck disable=SC2030,SC2031,SC2154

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

@test "random graphs of libraries and plugins give the same calls, probes and addresses" {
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

@test "a plugin that is opened with RTLD_DEEPBIND gets its own function, with a range" {
    two_definitions
    printf '#include <dlfcn.h>\nint main(void) { return ((int (*)(void))dlsym(dlopen("libp1.so", RTLD_NOW | RTLD_DEEPBIND), "ask1"))() != 111; }' >main.c
    cc main.c -Wl,--no-as-needed -L. -lw2 -o app
    preloaded ./app
    same "$(shape)" "who::who()"
}

@test "a preloaded object defines none of the library's symbols, and a probe for them finds nothing" {
    two_definitions
    prints $'__asan_default_options\n__gmon_start__' bash -c "nm -D --defined-only nvgen.out/libwho.nvgen.so | awk '{ print \$3 }'"
    library weak 'int who(int) __attribute__((weak)); int probe(void) { return who ? who(1) : -1; }'
    cc -D_GNU_SOURCE -include dlfcn.h -include stdio.h -xc - -o app <<<'int main(void) {
        printf("%d %d", !!dlsym(RTLD_DEFAULT, "who"), ((int (*)(void))dlsym(dlopen("libweak.so", RTLD_NOW), "probe"))()); }'
    prints "0 -1" preloaded ./app
}

# Prints how many of its ways to the function's address agree with the library's own, and calls it thrice.
COMPARING='#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
int who(int), is_who(int (*)(int)), (*volatile stored)(int) = who;
int main(void) {
    printf("%d", is_who(who) + is_who(stored) + is_who(dlsym(RTLD_DEFAULT, "who")));
    return who(1) + who(2) + who(3) - 6;
}'

@test "a function has one address, however its caller was compiled and linked, and each call by name has its range" {
    echo 'int who(int n); // nvgen: args=n' >who.h
    nvgen build --mode preload who.h
    for binding in -Bsymbolic-functions -zlazy; do
        library w 'int who(int n) { return n; } int is_who(int (*f)(int)) { return f == who; }' -Wl,$binding
        for way in "cc" "cc -O2 -fno-plt" "cc -fno-pie -no-pie" "cc -Wl,-z,now" "cc -fuse-ld=gold" "cc -fuse-ld=lld" "cc -fuse-ld=mold" \
            "cc -fcf-protection -Wl,-z,ibtplt" "cc -pg" "clang -O1"; do
            $way -xc - -xnone -L. -lw -o app <<<"$COMPARING"
            prints "$(./app)" preloaded ./app
            same "$way: $(awk -F'\t' '$3 == "push" { print $9 }' spy.log | sort | paste -sd' ')" "$way: n=1 n=2 n=3"
        done
    done
}

@test "with pointers=yes, calls through the loader's pointers get their range, and those pointers are equal" {
    echo 'int who(int n); // nvgen: pointers=yes' >who.h
    nvgen build --mode preload who.h
    library w 'int who(int n) { return n; } int is_who(int (*f)(int)) { return f == who; }'
    cc -include who.h -xc - -L. -lw -o app <<<'int is_who(int (*)(int)), (*volatile stored)(int) = who;
        int main(void) { int (*volatile taken)(int) = who; return stored(1) + taken(2) + who(3) + is_who(stored) + is_who(taken) - 8; }'
    preloaded ./app
    same "$(shape)" "who::who()who::who()who::who()"
}

@test "lazy slots of every linker, on AArch64 too, count exactly while threads race for the first call" {
    echo 'int who(int n), more(int n, ...);' >who.h
    cat >main.c <<'END'
#include "who.h"
#include <pthread.h>
static pthread_barrier_t start;
static void *work(void *sum) { pthread_barrier_wait(&start); for (int i = 0; i < 50; i++) *(int *)sum += who(1) + more(2, 3.0); return 0; }
int main(void) {
    pthread_t threads[8];
    int sums[8] = {0}, all = 0;
    pthread_barrier_init(&start, 0, 8);
    for (int i = 0; i < 8; i++) pthread_create(&threads[i], 0, work, &sums[i]);
    for (int i = 0; i < 8; i++) pthread_join(threads[i], 0), all += sums[i];
    return all != 1200;
}
END
    source='int who(int n) { return n; } int more(int n, ...) { return n; }'
    library w "$source"
    nvgen build --mode preload --all who.h
    for linker in bfd gold lld mold; do
        cc -fuse-ld=$linker -Wl,-z,lazy -pthread main.c -L. -lw -o app
        preloaded ./app
        same "$linker $(count who::who) $(count who::more)" "$linker 400 400"
    done
    export CC=aarch64-linux-gnu-gcc
    $CC -shared -fPIC -xc - -o libw.so <<<"$source"
    nvgen build --mode preload --all --runtime "$BUILD/test/aarch64/lib" who.h
    for binding in lazy now; do
        $CC -Wl,-z,$binding -pthread main.c -L. -lw -o app
        SPY=$BUILD/test/aarch64/spy.so spy qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_PRELOAD="$PWD/nvgen.out/libwho.nvgen.so" ./app
        same "$(count who::who) $(count who::more)" "400 400"
    done
}

@test "a lazy call of a function that nothing defines ends as the loader ends it" {
    two_definitions
    library lacking 'int who(int); int ask(void) { return 1 + who(1); }'
    cc -include dlfcn.h -xc - -o app <<<'int main(void) { return ((int (*)(void))dlsym(dlopen("liblacking.so", RTLD_LAZY), "ask"))(); }'
    refuses 127 "liblacking.so: undefined symbol: who" preloaded ./app
}

@test "no page is writable and executable, and what the loader has protected stays so" {
    two_definitions
    cc -O2 -fno-plt -Wl,-z,now,-z,relro -include stdlib.h -include stdio.h -include unistd.h -xc - -xnone -L. -lw1 -o app <<<'int who(int), (*volatile stored)(int);
        int main(void) { char command[99]; stored = who; sprintf(command, "cat /proc/%d/maps", getpid() + who(-1)); return system(command); }'
    own() { "$@" ./app | awk '$2 ~ /wx/ || $6 ~ /app$/ { print $2, $3 }'; }
    prints "$(own env)" own preloaded
    same "$(shape)" "who::who()"
}

@test "dlclose unloads what it would, and reloading a plugin takes no more memory" {
    two_definitions
    cat >main.c <<'END'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
static long pages(void) { long size = 0; FILE *file = fopen("/proc/self/statm", "r"); fscanf(file, "%ld", &size); fclose(file); return size; }
int main(void) {
    long before = 0, sum = 0;
    for (int i = 0; i < 3000; i++) {
        void *plugin = dlopen(i % 2 ? "libp1.so" : "libp2.so", i % 3 ? RTLD_LAZY : RTLD_NOW);
        sum += ((int (*)(void))dlsym(plugin, i % 2 ? "ask1" : "ask2"))();
        dlclose(plugin);
        if (i == 100) before = pages();
    }
    printf("%ld %d %ld", sum, !!dlopen("libw1.so", RTLD_NOW | RTLD_NOLOAD), pages() - before);
}
END
    cc -w main.c -o app
    prints "334500 0 0" preloaded ./app
    same "$(count)" 3000
}

@test "a library's ifunc resolver may call its exported functions" {
    echo 'int who(void), has_simd(void);' >who.h
    nvgen build --mode preload --all who.h
    library w 'int has_simd(void) { return 1; } static int wide(void) { return 2; } static void *choose(void) { return has_simd() ? wide : 0; }
        static int kernel(void) __attribute__((ifunc("choose"))); int who(void) { return kernel(); }' -fsemantic-interposition -O0
    cc -include who.h -xc - -L. -lw -o app <<<'int main(void) { return who() - 2; }'
    preloaded ./app
    same "$(shape)" "who::who()"
}

@test "a function that ends in a jump to dlopen still searches its caller's run path" {
    echo 'void *who(const char *name);' >who.h
    nvgen build --mode preload --all who.h
    library w '#include <dlfcn.h>
void *who(const char *name) { return dlopen(name, RTLD_NOW); }'
    mkdir plugins && cc -shared -xc /dev/null -o plugins/libplugin.so
    cc -include who.h -xc - -L. -lw -Wl,--enable-new-dtags,-rpath,"$PWD/plugins" -o app <<<'int main(void) { return !who("libplugin.so") + !who("libplugin.so"); }'
    ./app
    preloaded ./app
    same "$(shape)" "who::who()who::who()"
}

@test "an expression finds the functions of a library that comes late, and again when that comes back" {
    printf 'int size_of(int n); // nvgen: scoped\nint who(int n); // nvgen: args=size(size_of(n))\n' >who.h
    nvgen build --mode preload who.h
    for n in 1 2; do
        library "w$n" "char padding[${n}00000]; int size_of(int n) { return n * $n; } int who(int n) { return 0; }"
        library "p$n" 'int who(int); int ask(void) { return who(10) + who(20) * 0; }' "-lw$n"
    done
    cc -include dlfcn.h -xc - -o app <<<'int main(int n, char **v) { while (*++v) { void *plugin = dlopen(*v, RTLD_LAZY); ((int (*)(void))dlsym(plugin, "ask"))(); dlclose(plugin); } }'
    preloaded SPY_PLAIN=1 ./app libp1.so libp2.so
    same "$(awk -F'\t' '$3 == "push" { print $9 }' spy.log | sort -n | paste -sd' ')" "10 20 20 40"
}

@test "a child of fork can load a plugin, whatever the other threads were doing" {
    two_definitions
    cat >main.c <<'END'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>
static void *look_up(void *unused) { for (;;) dlsym(RTLD_DEFAULT, "main"); return unused; }
int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, look_up, 0);
    for (int i = 0, status; i < 100; i++) {
        if (fork() == 0) _exit(((int (*)(void))dlsym(dlopen("libp1.so", RTLD_LAZY), "ask1"))() != 111);
        if (wait(&status) < 0 || status) return 1;
    }
}
END
    cc -pthread main.c -o app
    preloaded timeout 60 ./app
    same "$(count)" 100
}

@test "no call, lookup or exit waits for a thread that is inside dl_iterate_phdr, nor does a child of fork" {
    two_definitions
    cat >main.c <<'END'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
static volatile int is_inside;
static int stay(struct dl_phdr_info *info, size_t size, void *unused) { for (is_inside = 1;;) pause(); }
static void *iterate(void *unused) { dl_iterate_phdr(stay, 0); return unused; }
static int ask(void *plugin) { int (*ask1)(void) = dlsym(plugin, "ask1"); return ask1() + ask1() + ask1() - 333; }
int main(void) {
    pthread_t thread;
    int status;
    dlclose(dlopen("libp2.so", RTLD_LAZY));
    void *plugin = dlopen("libp1.so", RTLD_LAZY);
    for (pthread_create(&thread, 0, iterate, 0); !is_inside;) usleep(100);
    if (fork() == 0) exit(ask(plugin));
    return wait(&status) < 0 || status || ask(dlopen("libp1.so", RTLD_LAZY));
}
END
    cc -pthread main.c -o app
    ./app
    preloaded timeout -s KILL 60 ./app
    same "$(count)" 6
}

@test "an ASan program starts behind the wrappers, whatever its ASAN_OPTIONS" {
    two_definitions
    cc -fsanitize=address -include who.h -xc - -L. -lw1 -o app <<<'int main(void) { return who(-1); }'
    preloaded ASAN_OPTIONS=detect_leaks=0 ./app
    same "$(shape)" "who::who()"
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
