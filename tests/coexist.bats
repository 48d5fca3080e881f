#!/usr/bin/env bats
# What compiled before still compiles, and runs the same: beside a program's macros, warnings,
# instrumentation and threads.
# shellcheck disable=SC2154,SC2046,SC2086

load support/common

HAND='H::a(H::b1(!H::cH::d{}'
WRAPPED=$HAND'Z::zz_plain()Z::zz_open()Z::zz_job{Z::zz_close()}Z::zz_many()))'
GUARDED=${WRAPPED/plain()/plain(Z::zz_plain::zz_a())}

generate() {
    cp "$CASES"/coexist/* .
    nvgen gen --quiet -o link zz.h
    nvgen gen --quiet -o preload --mode preload zz.h
    nvgen gen --quiet -o cxx -x c++ zz.h
    overlay --quiet zz.h zz.c templates.cpp
    read -ra RUNTIME <<<"$(nvgen --print cflags) $(nvgen --print libs)"
}

# compiles C_COMPILER CXX_COMPILER: all the headers and all the generated text.
compiles() {
    $1 -fsyntax-only -I. "${RUNTIME[0]}" link/*.c preload/*.c main.c @out/Z.cflags "$COPY/zz.c"
    $2 -fsyntax-only -I. "${RUNTIME[0]}" -x c++ cxx/*.cpp main.c @out/Z.cflags "$COPY"/{zz.c,templates.cpp}
}

@test "any word may be a macro of the program's" {
    generate
    keywords='and not or auto bool break case catch char char16_t char32_t class const constexpr continue default defined delete do
        double else enum explicit extern false float for goto if inline int long main namespace new noexcept operator private protected public
        register return short signed sizeof static struct switch template this throw true try typedef typename union unsigned using
        void volatile wchar_t while size_t uint64_t'
    ours='nvgen.* NVGEN.* NVTX_DISABLE _.* zz.* scoped_range unique_range resource reset detail'
    cat "$ROOT"/runtime/include/* link/*.c cxx/*.cpp "$COPY"/{zz.c,templates.cpp} | grep -oE '\b[A-Za-z_]\w*' | sort -u |
        grep -vxE "($(xargs <<<"$keywords $ours" | tr ' ' '|'))" | grep -v ^ZZ | sed 's/.*/#define & ]/' >words.h
    has "$(<words.h)" "#define level ]"
    for mode in "" -DNVGEN_DISABLE; do
        compiles "gcc -include words.h $mode" "g++ -include words.h $mode"
    done
    gcc -include words.h -DNVGEN_PORTABLE -fsyntax-only main.c @out/Z.cflags "$COPY/zz.c"
}

@test "the strictest warnings find nothing" {
    generate
    both="-O2 -Werror -Wall -Wextra -pedantic -Wshadow -Wconversion -Wsign-conversion -Wcast-qual -Wcast-align=strict -Wundef
        -Wformat=2 -Wredundant-decls -Wmissing-declarations -Wdouble-promotion -Wfloat-equal -Wlogical-op -Wduplicated-cond
        -Wduplicated-branches -Wnull-dereference -Wswitch-enum -Wswitch-default -Wpointer-arith -Wvla -Wwrite-strings -Wunused-macros"
    c="-Wstrict-prototypes -Wmissing-prototypes -Wold-style-definition -Wbad-function-cast -Wnested-externs -Wc++-compat
        -Wjump-misses-init -Wdeclaration-after-statement"
    cxx="-Wold-style-cast -Wuseless-cast -Wzero-as-null-pointer-constant -Weffc++ -Wextra-semi -Wnon-virtual-dtor -Wctor-dtor-privacy
        -Wsign-promo -Wnoexcept -Wconditionally-supported"
    everything="-Werror -Weverything -Wno-c++98-compat-pedantic -Wno-padded"
    for mode in "" -DNVGEN_DISABLE; do
        compiles "gcc -std=c99 $both $c $mode" "g++ -std=c++11 $both $cxx $mode"
        compiles "clang -std=c99 $everything $mode" "clang++ -std=c++20 $everything $mode"
    done
    printf '#include <nvgen.h>\nvoid f(void) { NVGEN_SCOPEF("L", 1, "%%s", 1); }' >format.c
    for compiler in gcc clang; do
        refuses 1 "format" $compiler -Wall -Werror -c "${RUNTIME[0]}" format.c
    done
}

@test "the hooks of -finstrument-functions see the program's functions, and no others" {
    generate
    cat >hooks.c <<'END'
#include <stdio.h>
void __cyg_profile_func_enter(void *function, void *site) { puts("enter"); }
void __cyg_profile_func_exit(void *function, void *site) { puts("exit"); }
END
    cc -c hooks.c
    sed -i 's/zz_m(zz_ask(zz_n))/zz_m(nvgen_among(1, \&zz_n, 1))/' zz.h
    nvgen gen --quiet -o link zz.h
    overlay --quiet zz.h zz.c
    for compiler in "gcc -finstrument-functions" "clang -O2 -finstrument-functions"; do
        $compiler -DNVGEN_DISABLE "${RUNTIME[0]}" main.c zz.c hooks.o -o plain
        $compiler main.c "$COPY/zz.c" hooks.o "${FLAGS[@]}" -o guarded
        $compiler -I. main.c zz.c link/*.c hooks.o "${RUNTIME[0]}" @link/Z.ldflags -o wrapped
        prints "$(./plain)" spy ./guarded
        same "$(shape)" "$GUARDED"
        prints "$(./plain)" spy ./wrapped
        same "$(shape)" "$WRAPPED"
    done
}

@test "gprof, coverage and the sanitizers" {
    generate
    for compiler in "gcc -pg --coverage" "gcc -O2 -fsanitize=address,undefined" "gcc -O1 -fsanitize=thread" \
        "clang -fsanitize=memory" "clang -O2 -fsanitize=address,undefined -fsanitize-coverage=trace-pc-guard"; do
        compiler+=" -Werror -fno-sanitize-recover=all"
        $compiler main.c "$COPY/zz.c" "${FLAGS[@]}" -o guarded
        $compiler -I. main.c zz.c link/*.c "${RUNTIME[0]}" @link/Z.ldflags -o wrapped
        for program in guarded wrapped; do
            setarch -R ./$program
            setarch -R nvgen run --quiet -- ./$program
            same "$compiler $program $(calls Z::zz_open) $(calls Z::zz_job) $(calls Z::zz_many)" "$compiler $program 1 1 1"
        done
    done
}

@test "a thread is cancelled where it was before, and never inside an expression" {
    cat >c.hpp <<'END'
#include <pthread.h>
inline int c_poll(int n) { pthread_testcancel(); return n; }
struct c_box { int n; ~c_box() {} };
void c_early(int n) noexcept; // nvgen: args=m(c_poll(n))
void c_late(const c_box &box, ...); // nvgen: begin=job(c_poll(box.n))
void c_stop(int n); // nvgen: args=n
END
    printf '#include "c.hpp"\nvoid c_early(int) noexcept {}\nvoid c_late(const c_box &box, ...) {}\nvoid c_stop(int n) { c_poll(n); }' >c.cpp
    cat >main.cpp <<'END'
#include "c.hpp"
static int reached;
static void *work(void *) { pthread_cancel(pthread_self()); c_early(1); c_late({1}); reached++; c_stop(1); reached++; return 0; }
int main() { pthread_t t; void *r; pthread_create(&t, 0, work, 0); pthread_join(t, &r); return r != PTHREAD_CANCELED || reached != 1; }
END
    nvgen build --quiet -o link c.hpp
    overlay --quiet c.hpp c.cpp
    for build in "g++ c.cpp @link/c.ldflags" "g++ -O2 $COPY/c.cpp ${FLAGS[*]}" "clang++ $COPY/c.cpp ${FLAGS[*]}"; do
        $build main.cpp -pthread -o app
        nvgen run --quiet -- ./app # the spy's log would be a cancellation point
        same "$(report '[.ranges[].calls]')" '[1,1,1,1]'
    done
}

@test "NVRTC compiles a copy with none of nvgen's files, and ranges by hand with no system header" {
    need_cuda
    mkdir include
    cat >include/k.cuh <<'END'
// nvgen: args=n
template <class T> __host__ __device__ T total(T n) { T s = 0;
    // nvgen: phase add
    while (n) s += n--; return s; }
END
    cat >jit.c <<'END'
#include <nvrtc.h>
#include <stdio.h>
int main(int count, const char **words) {
    static char text[1 << 16];
    nvrtcProgram program;
    nvrtcCreateProgram(&program, words[1], "k.cu", 0, 0, 0);
    int status = nvrtcCompileProgram(program, count - 2, words + 2);
    nvrtcGetProgramLog(program, text), fputs(text, stdout);
    nvrtcGetPTX(program, text), fputs(text, stdout);
    return status;
}
END
    cc jit.c -I"$CUDA/include" -L"$CUDA/lib64" -lnvrtc -o jit
    overlay include/k.cuh -Iinclude
    kernel=$'#include <k.cuh>\n__global__ void k(int *o) { *o = total(*o); }'
    plain=$(./jit "$kernel" -Iinclude)
    prints "$plain" ./jit "$kernel" "-I$COPY/include"
    ranges='NVGEN_SCOPE("L", 1, "a"); NVGEN_START("L", 1, "b", 2); nvgen::scoped_range r("L", 1, "c");'
    prints "$plain" ./jit $'#include <nvgen.hpp>\n'"${kernel/\{/\{ $ranges}" -Iinclude "$(nvgen --print cflags)"
}
