#!/usr/bin/env bats
# Every C declarator is forwarded unchanged.
# shellcheck disable=SC2154,SC2034

load support/common

use_odd() {
    cp "$CASES"/declarators/* .
    "$1" -w -O2 -shared -fPIC odd.c -o libodd.so
    "$1" -w -O2 -c main.c
    "$1" main.o -L. -lodd -o plain
    FUNCTIONS=$(nm -D --defined-only libodd.so | grep -c ' T odd_')
}

# forwards EXPECTED COMMAND...: the same output with and without a tool, and two ranges a function.
forwards() {
    same "$(env "${@:2}")" "$1"
    same "$(spy "${@:2}")" "$1"
    balanced
    same "$(count)" $((2 * FUNCTIONS))
}

@test "link mode, with wrappers that gcc and clang compile without a warning" {
    for compiler in gcc clang; do
        use_odd $compiler
        nvgen gen --all odd.h
        for flags in -O0 '-O2 -fexceptions -fcf-protection'; do
            # shellcheck disable=SC2086
            $compiler "${STRICT[@]}" $flags @nvgen.out/odd.cflags -c nvgen.out/odd.nvgen.c
            $compiler main.o odd.nvgen.o @nvgen.out/odd.ldflags -L. -lodd -o app
            forwards "$(./plain)" ./app
        done
    done
}

@test "preload mode" {
    use_odd gcc
    for compiler in gcc clang; do
        CC=$compiler nvgen build --all --mode preload odd.h
        forwards "$(./plain)" LD_PRELOAD="$PWD/nvgen.out/libodd.nvgen.so" ./plain
    done
}

@test "AArch64, in link and preload mode" {
    export CC=aarch64-linux-gnu-gcc QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
    SPY=$BUILD/test/aarch64/spy.so
    use_odd $CC
    nvgen build --all --runtime "$BUILD/test/aarch64/lib" odd.h
    $CC main.o @nvgen.out/odd.ldflags -L. -lodd -o app
    forwards "$(qemu-aarch64 ./plain)" qemu-aarch64 ./app
    nvgen build --all --mode preload --runtime "$BUILD/test/aarch64/lib" odd.h
    forwards "$(qemu-aarch64 ./plain)" qemu-aarch64 -E LD_PRELOAD="$PWD/nvgen.out/libodd.nvgen.so" ./plain
}

@test "the C entry of other architectures gives the same ranges" {
    use_geo
    for compiler in gcc clang; do
        CC=$compiler nvgen build geo.h -DNVGEN_PORTABLE -- "${STRICT[@]}"
        cc main.o @nvgen.out/Geo.ldflags -L. -lgeo -o app
        same "$(spy ./app)" "12 1.5 2 12 7"
        same "$(shape)" "$GEO_OUTER"
        CC=$compiler nvgen build --mode preload geo.h -DNVGEN_PORTABLE -- "${STRICT[@]}"
        cc main.o -L. -lgeo -o plain
        spy LD_PRELOAD="$PWD/nvgen.out/libGeo.nvgen.so" ./plain
        same "$(shape)" "$GEO_INNER"
    done
}

@test "other architectures skip variadic functions, with the reason" {
    echo 'int say(const char *, ...); int plain(void);' >say.h
    same "$(listed '.reason // .status' --all say.h -- --target=powerpc64le-linux-gnu)" \
        "variadic: such calls are forwarded on x86-64 and AArch64 only
wrapped"
}

@test "256-bit vectors pass, whatever flags the wrappers were built with" {
    if [ "$(uname -m)" != x86_64 ] || ! grep -qw avx /proc/cpuinfo; then
        run=(qemu-x86_64 -cpu max)
    fi
    echo 'typedef double wide __attribute__((vector_size(32))); wide mix(wide a, int n, wide b);' >mix.h
    echo 'wide mix(wide a, int n, wide b) { return a * b + (double)n; }' >mix.c
    echo 'int main(void) { wide a = {1, 2, 3, 4}; return mix(a, 1, a)[3] + mix(a, 2, a)[2] != 28; }' >main.c
    nvgen build --all mix.h
    cc -mavx -include mix.h main.c @nvgen.out/mix.ldflags mix.c -o app
    spy "${run[@]}" ./app
    same "$(shape)" "mix::mix()mix::mix()"
}

@test "types that cannot be spelled again are forwarded too" {
    cat >odd.h <<'END'
#pragma GCC system_header
enum { ONE, TWO } pick(int which);
struct { int a, b; } *pair(void);
int opaque(struct never_declared *p);
struct later by_value(struct later value);
const int constant(void);
typedef short count;
count shorten(count value);
#define count )(
END
    cat >odd.c <<'END'
struct later { double x; long y; };
int pick(int which) { return which; }
void *pair(void) { static int both[] = {3, 4}; return both; }
int opaque(void *p) { return !p; }
struct later by_value(struct later value) { value.y += value.x; return value; }
int constant(void) { return 6; }
short shorten(short value) { return -value; }
END
    cat >main.c <<'END'
struct later { double x; long y; };
#include "odd.h"
int main(void) { return pick(1) + pair()->b + opaque(0) + by_value((struct later){2, 3}).y + constant() + shorten(17); }
END
    for compiler in gcc clang; do
        CC=$compiler nvgen build --all odd.h -- "${STRICT[@]}"
        cc main.c @nvgen.out/odd.ldflags odd.c -o app
        spy ./app
        same "$(count)" 6
    done
}

@test "a header that defines things is not defined twice" {
    echo 'int calls; const int limit = 3; int bump(int by) { return calls += by; } int other(void);' >single.h
    echo '#include "single.h"' >single.c
    echo 'int other(void) { return limit; }' >>single.c
    echo 'int bump(int), other(void); int main(void) { return bump(2) + other() - 5; }' >main.c
    nvgen build --all single.h
    cc main.c @nvgen.out/single.ldflags single.c -o app
    spy ./app
    same "$(shape)" "single::bump()single::other()"
}

@test "no frame stands under a function that returns twice or looks at its caller" {
    same "$(listed 'select(.name == "vfork" or .name == "_setjmp" or .name == "dlopen") | .reason' --all unistd.h setjmp.h dlfcn.h | cut -d: -f1)" \
        "returns twice
returns twice
looks at its caller"
    echo '__attribute__((returns_twice)) int save(void); // nvgen: scoped' >save.h
    refuses 1 "returns twice" nvgen gen save.h

    echo 'int vfork(void); // nvgen: mark' >fork.h
    printf '#include <unistd.h>\nint main(void) { for (int i = 0; i < 2; i++) if (!vfork()) _exit(0); }' >main.c
    nvgen build fork.h
    cc main.c @nvgen.out/fork.ldflags -o app
    spy ./app
    same "$(shape)" '!fork::vfork!fork::vfork'
}

@test "each way to say noreturn gives a mark, and a noreturn parameter does not" {
    cat >stop.h <<'END'
#include <stdnoreturn.h>
_Noreturn void a(void);
noreturn void b(void);
void c(void) __attribute__((__noreturn__));
void d(void (*__attribute__((__noreturn__)) stop)(void));
__attribute__((__noreturn__)) void (*e(void))(void);
END
    same "$(listed .kind --all stop.h | paste -sd' ')" "mark mark mark scoped mark"
}

@test "an old-style definition gets its promoted arguments" {
    echo 'double half(x) float x; { return x / 2; }' >old.c
    echo 'double half(); int main(void) { return half(3.0) != 1.5; }' >main.c
    nvgen build --all old.c
    cc main.c @nvgen.out/old.ldflags old.c -o app
    spy ./app
    same "$(count)" 1
}
