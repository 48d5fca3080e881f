#!/usr/bin/env bats
# Standalone headers, which need nothing of nvgen's.
# shellcheck disable=SC2154,SC2016,SC2086

load support/common

# standalone ARGUMENTS...: of the root `include`, into out/include.
standalone() {
    mkdir -p include
    nvgen gen --mode overlay --standalone --root include -o out "$@"
}

ON=(-Iout/include -isystem "$NVTX")

use_shapes() {
    mkdir include
    cp "$CASES"/overlay/shapes.hpp include
    cp "$CASES"/overlay/shapes.cpp .
}

# What the tool received, less the process and the thread.
events() {
    awk -F'\t' '$3 ~ /^(push|pop|start|end|mark)$/' spy.log | cut -f3-
}

@test "a tool receives what an overlay gives it, exceptions included, with gcc and clang" {
    use_shapes
    nvgen gen --mode overlay -o usual include/shapes.hpp -Iinclude
    standalone include/shapes.hpp
    for compiler in "g++ -std=c++11 -O2" "clang++ -std=c++20"; do
        $compiler @usual/S.cflags shapes.cpp @usual/S.ldflags -o usual/app
        spy usual/app >printed
        events >expected
        $compiler "${STRICT[@]}" -pedantic -Wshadow -Wold-style-cast -Wconversion -Wundef "${ON[@]}" -DS_NVTX shapes.cpp -o app
        prints "$(cat printed)" ./app
        prints "$(cat printed)" spy ./app
        prints "$(cat expected)" events
        has "$(shape)" 'S::Box::fail{}'
        balanced
        omits libnvgen ldd app
    done
}

@test "without the macro the object code is the original's, and needs no NVTX" {
    use_shapes
    printf '#ifndef WHERE\n#define WHERE\n#include <cassert>\n// nvgen: scoped\ninline int where(int n) { assert(n); return __LINE__; }\n#endif\n' >include/where.hpp
    printf '#include <where.hpp>\nint other(int n) { return where(n); }\n' >>shapes.cpp
    standalone include/*.hpp --name S
    for headers in include out/include; do
        rm -rf installed && cp -r $headers installed
        g++ -O2 -c -Iinstalled shapes.cpp -o "gcc-${headers%/*}.o"
        clang++ -c "${STRICT[@]}" -pedantic -Iinstalled shapes.cpp -o "clang-${headers%/*}.o"
    done
    cmp gcc-include.o gcc-out.o
    cmp clang-include.o clang-out.o
    omits nvtx3 c++ -M -Iinstalled shapes.cpp
    c++ -O2 -c -Iinstalled -DS_NVTX -DNVTX_DISABLE shapes.cpp -o disabled.o
    cmp gcc-include.o disabled.o
}

@test "phases and levels, in C and C++" {
    sed '/^static void leap/,/^}/s/if (errno)/if (!errno)/' "$CASES"/overlay/steps.c >steps.c
    standalone steps.c --name S
    for compiler in "gcc -std=gnu89 -O2 -Wdeclaration-after-statement" "clang -O2" "g++ -O2 -x c++"; do
        $compiler "${STRICT[@]}" "${ON[@]}" -DS_NVTX "out/overlay$(pwd -P)/steps.c" -o app
        prints "1 steps.c:$(grep -n __LINE__ steps.c | cut -d: -f1)" spy ./app
        same "$(shape | sed 's/S::solve::/./g; s/S::choose::/./g; s/S:://g')" \
            'solve(.setup().iterate(.step().step()).tidy up())solve(.setup())solve(.setup().tidy up()).one().zero().one()land(leap())'
    done
    rm -rf out
    for level in user api internal all; do
        printf '// nvgen: level=%s\ninline void %s(void) {}\nextern inline void %s(void);\n' $level $level $level
    done >include/a.h
    printf '#include <a.h>\nint main(void) { user(), api(), internal(), all(); }' >main.c
    standalone include/a.h --name my-lib
    shown=()
    for level in "" -Dmy_lib_NVTX_LEVEL={1..4}; do
        cc "${STRICT[@]}" "${ON[@]}" -Dmy_lib_NVTX $level main.c -o app
        spy ./app
        shown+=("$(shape | sed 's/my-lib:://g; s/()//g')")
    done
    same "${shown[*]}" "userapi user userapi userapiinternal userapiinternalall"
    refuses 1 "my_lib_NVTX_LEVEL is 1 (user), 2" cc -c "${ON[@]}" -Dmy_lib_NVTX -Dmy_lib_NVTX_LEVEL=api main.c
}

@test "beside a program's own NVTX and a second library, with no domain before the first call" {
    mkdir include second
    printf '#pragma once\n// nvgen: category=Sums\ntemplate <class T> T one(T n) { if (n < 0) throw n; return n; }\n' >include/a.hpp
    printf '#pragma once\n#include <a.hpp>\n// nvgen: scoped\ninline int two(int n) { return one(n); }\n' >second/b.hpp
    standalone include/a.hpp --name A
    nvgen gen --mode overlay --standalone -o other --name B second/b.hpp -Iout/include
    printf '#include <nvtx3/nvToolsExt.h>\n#include <b.hpp>\nint part() { return two(1) + one(2L); }' >part.cpp
    cat >main.cpp <<'END'
#define MARK 1
#include <b.hpp>
#include <nvtx3/nvToolsExt.h>
#include <stdlib.h>
#include <thread>
int part();
int main(int, char **words) {
    setenv("NVTX_INJECTION64_PATH", words[1], 1); /* too late, if NVTX has started */
    nvtxDomainHandle_t own = nvtxDomainCreateA("App");
    nvtxEventAttributes_t event = {};
    event.message.ascii = "own";
    nvtxDomainRangePushEx(own, &event);
    try { two(-1); } catch (int) {}
    std::thread(part).join();
    nvtxDomainRangePop(own);
}
END
    c++ -c "${STRICT[@]}" "${ON[@]}" -Iother/include -DA_NVTX -DB_NVTX main.cpp part.cpp
    omits _GLOBAL__sub_I nm part.o
    c++ main.o part.o -o app
    spy -u NVTX_INJECTION64_PATH ./app "$SPY"
    same "$(shape)" 'own(B::two(A::one())B::two(A::one())A::one())'
    same "$(awk -F'\t' '$3 == "domain" { print $4 } $3 == "register" { print $5 }' spy.log | paste -sd' ')" "App B B::two A A::one"
    same "$(awk -F'\t' '$5 == "A::one" && $3 == "push" { print $8 }' spy.log | uniq)" Sums
    c++ "${ON[@]}" -Iother/include -DB_NVTX main.cpp part.cpp -o app
    spy ./app "$SPY"
    same "$(shape)" 'own(B::two()B::two())'
}

@test "a compiled library has the ranges of its sources, private headers and templates, and needs nothing of nvgen's" {
    mkdir -p include/geo src/detail
    printf '#pragma once\n// nvgen: scoped\nint area(int n);\n// nvgen: scoped\ntemplate <class T> T twice(T n) { return 2 * n; }\n' >include/geo/geo.hpp
    printf '#pragma once\n// nvgen: scoped\ninline int square(int n) { return n * n; }\n' >src/detail/square.hpp
    printf '#pragma once\n#include <detail/square.hpp>\nenum { SIDES = 4 };\n' >src/sides.hpp
    printf '#include "../include/geo/geo.hpp"\n#include <geo/geo.hpp>\n#include "sides.hpp"\n#include "detail/square.hpp"\nint area(int n) { return twice(square(n)) + SIDES; }\n' >src/geo.cpp
    printf '#include <geo/geo.hpp>\nint main() { return area(1) + twice(1L) - 8; }\n' >main.cpp
    standalone include/geo/geo.hpp src/detail/square.hpp src/geo.cpp --name G -Iinclude -Isrc
    same "$(cd out/include && find . ! -type d | sort | paste -sd' ')" "./geo/G.nvgen.h ./geo/geo.hpp"
    copy=$(jq -r '.copies[] | select(.file == "src/geo.cpp").copy' out/G.nvgen.json)
    for compiler in g++ clang++; do
        $compiler "${STRICT[@]}" @out/G.cflags -isystem "$NVTX" -DG_NVTX -shared -fPIC -Wl,-z,defs "$copy" -o libgeo.so
        $compiler "${ON[@]}" -DG_NVTX main.cpp ./libgeo.so -o app
        spy ./app
        same "$(shape)" 'G::area(G::square()G::twice())G::twice()'
    done
    omits libnvgen ldd app
    omits nvtx3 c++ -M @out/G.cflags "$copy"
}

@test "two runs with one name are one library, whichever is installed last, and two versions keep their ranges" {
    mkdir include
    printf '#pragma once\n// nvgen: category=Base\ntemplate <class T> T base(T n) { return n; }\n' >include/base.hpp
    printf '#pragma once\n#include "base.hpp"\n// nvgen: scoped\ninline int core(int n) { return base(n); }\n' >include/core.hpp
    printf '#pragma once\n#include "base.hpp"\n// nvgen: show=n category=Grid\ninline int grid(int n) { return base(n); }\n' >include/grid.hpp
    for part in core grid; do
        nvgen gen --mode overlay --standalone --name C -o $part include/$part.hpp include/base.hpp
    done
    cmp {core,grid}/include/C.nvgen.h
    mkdir installed
    cp -f grid/include/{base.hpp,grid.hpp,C.nvgen.h} installed
    cp -f core/include/{base.hpp,core.hpp,C.nvgen.h} installed
    sed -i 's/ scoped/ label=older/; s/int core/int old/' include/core.hpp
    nvgen gen --mode overlay --standalone --name C -o old include/core.hpp include/base.hpp
    c++ -c -Iold/include -isystem "$NVTX" -DC_NVTX -include core.hpp -xc++ - -o old.o <<<'int part() { return old(0); }'
    printf '#include <core.hpp>\n#include <grid.hpp>\nint part();\nint main() { core(0); grid(0); return part(); }' >main.cpp
    c++ "${STRICT[@]}" -Iinstalled -isystem "$NVTX" -DC_NVTX main.cpp old.o -o app
    spy ./app
    same "$(shape)" 'C::core(C::base())C::grid(n=0)(C::base())C::older(C::base())'
    prints 1 grep -cP '\tdomain\t' spy.log
}

@test "feature macros come before NVTX's includes, and a file's other macros after them" {
    mkdir include
    why='// nvgen: scoped\nstatic inline const char *why(int e) { static char text[64]; return strerror_r(e, text, 64); }\n'
    printf '\n#define _GNU_SOURCE\n' >include/config.h
    printf '// nvgen: scoped\nstatic inline int early(void) { return 0; }\n' >include/early.h
    printf '\n#define _GNU_SOURCE\n#include <string.h>\n%b' "$why" >include/own.h
    printf '#include "early.h"\n#include "config.h"\n#include <string.h>\n%b' "$why" >include/nested.h
    printf '\n#include <stddef.h>\n#define ONE 1\ntypedef int late;\n#define _GNU_SOURCE\n#include <string.h>\n%b' "$why" >include/late.h
    printf '#include "config.h"\n#include <string.h>\n#define color 1\n#define getenv(name) 0\n%benum { AT = 1 / (__LINE__ == 7) };\n' "$why" >include/macros.h
    cp include/macros.h source.c
    standalone include/{early,nested}.h --name U -o out/nested -D_GNU_SOURCE
    for name in own late macros; do
        standalone include/$name.h --name U -o out/$name -D_GNU_SOURCE
    done
    standalone source.c --name U -o out/source -Iinclude -D_GNU_SOURCE
    for file in out/{own/include/own,nested/include/nested,late/include/late,macros/include/macros}.h "out/source/overlay$(pwd -P)/source.c"; do
        cc "${STRICT[@]}" -Iinclude -isystem "$NVTX" -DU_NVTX -include "$file" -xc - -o app <<<'int main(void) { return strcmp(why(2), "No such file or directory"); }'
        spy ./app
        same "$(shape)" 'U::why()'
    done
}

@test "an included header may make a macro of any plain name that NVTX uses, and keeps it" {
    # names FILES: the identifiers in those files of the preprocessor's output, less the keywords.
    names() {
        cc -E -dD -isystem "$NVTX" -xc - <<<$'#include <nvtx3/nvToolsExt.h>\n#if __has_include(<nvtx3/nvToolsExtPayload.h>)\n#include <nvtx3/nvToolsExtPayload.h>\n#endif' |
            awk -v nvtx="$1" '/^# [0-9]/ { inside = /nvtx3\//; next } inside == nvtx && !(inside && /^#/)' |
            sed 's/"[^"]*"//g' | grep -oP '\b[A-Za-z]\w*' | grep -viE 'nvtx|^(break|case|continue|default|do|else|for|if|inline|return|switch|while)$' | sort -u
    }
    mkdir include
    comm -23 <(names 1) <(names 0) | sed 's/.*/#define & 7/' >include/macros.h
    grep -q 'define local 7' include/macros.h
    printf '\n#include <stdio.h>\n#include "macros.h"\n// nvgen: scoped\nstatic inline int seven(void) { return local; }\n' >include/u.h
    standalone include/u.h --name U
    for compiler in 'gcc -xc' 'clang++ -xc++'; do
        $compiler "${STRICT[@]}" "${ON[@]}" -DU_NVTX - -o app <<<$'#include <u.h>\nint main(void) { return seven() - color; }'
        spy ./app
        same "$(shape)" 'U::seven()'
    done
}

@test "packing and visibility that a source leaves on do not reach NVTX's structures" {
    printf '#pragma pack(1)\n#pragma GCC visibility push(default)\nstruct wire { char c; int i; };\n// nvgen: scoped show=n\nint size(int n) { return n + (int)sizeof(struct wire); }\nint main(void) { return size(-5); }\n' >u.c
    standalone u.c --name U
    for compiler in gcc 'clang++ -xc++'; do
        $compiler "${STRICT[@]}" -isystem "$NVTX" -DU_NVTX "out/overlay$(pwd -P)/u.c" -o app
        spy ./app
        same "$(shape)" 'U::size(n=-5)()'
    done
}

@test "args= has the payload that an overlay gives it, with a tool that reads schemas or not" {
    mkdir include
    sed 's/show=/args=/; s/,T$//' "$CASES"/standalone/shown.hpp >include/shown.hpp
    cp "$CASES"/standalone/shown.cpp .
    nvgen gen --mode overlay -o usual include/shown.hpp -Iinclude
    standalone include/shown.hpp
    c++ -w @usual/V.cflags shown.cpp @usual/V.ldflags -o usual/app
    c++ "${STRICT[@]}" "${ON[@]}" -DV_NVTX shown.cpp -o app
    for setting in SPY_OTHER=1 SPY_PLAIN=1; do
        spy $setting usual/app
        events >expected
        prints "1 1" spy $setting ./app
        prints "$(cat expected)" events
        has "$(events)" -3
    done
}

@test "when= and a phase's values are evaluated only for a tool and within the level, and keep errno" {
    mkdir include
    cat >include/a.h <<'END'
#include <errno.h>
static int evaluated;
// nvgen: scoped
static int note(int n) { errno = ERANGE; evaluated++; return n; }
// nvgen: when="note(n) > 1" args=n
static void work(int n) {
    // nvgen: phase load show=rows(note(n)) args=n
    n += 10;
    // nvgen: phase rare when="note(n) > 11" level=internal
    n = 0;
}
END
    printf '#include <a.h>\n#include <stdio.h>\nint main(void) { errno = 0; work(1); work(2); printf("%%d %%d\\n", evaluated, errno); return 0; }' >main.c
    standalone include/a.h --name W
    for compiler in "gcc -std=gnu89 -Wdeclaration-after-statement" "clang++ -xc++ -std=c++98 -O2"; do
        $compiler "${STRICT[@]}" "${ON[@]}" -DW_NVTX -DW_NVTX_LEVEL=3 main.c -o app
        prints "0 0" ./app
        prints "6 0" spy ./app
        same "$(shape)" 'W::work::load(rows=1)()W::work(W::work::load(rows=2)()W::work::rare())'
    done
    cc "${ON[@]}" -DW_NVTX main.c -o app
    prints "4 0" spy ./app
}

@test "more sites than the table has buckets or its pool has room keep their own labels" {
    mkdir include
    seq 1500 | sed 's|.*|int f&(void) { return 0; } // nvgen: scoped|' >include/a.h
    { echo '#include <a.h>' && echo 'int main(void) { for (int i = 0; i < 2; i++) {' && seq 1500 | sed 's/.*/f&();/' && echo '} }'; } >main.c
    standalone include/a.h
    cc "${ON[@]}" -Da_NVTX main.c -o app
    spy ./app
    same "$(shape)" "$(printf 'a::f%d()' {1..1500} {1..1500})"
}

@test "under --auto a function that has a guard gets no second range, unless its level has left the guard out" {
    printf '// nvgen: scoped\nint geo_on(void) { return 0; }\n// nvgen: level=all\nint geo_off(void) { return 0; }\n' >geo.c
    standalone geo.c --name Own
    cc -O2 -s -shared -fPIC -Wl,--gc-sections -isystem "$NVTX" -DOwn_NVTX "out/overlay$(pwd -P)/geo.c" -o libgeo.so
    cc -xc - -xnone "$PWD/libgeo.so" -o app <<<'int geo_on(void), geo_off(void); int main(void) { geo_on(); return geo_off(); }'
    nvgen run --auto -o trace -- ./app
    nvgen report --format json trace >report.json
    prints '[["Own::geo_on",1],["geo::off",1]]' jq -c '[.ranges[] | [.label, .calls]] | sort' report.json
}

@test "threads that start together make one domain" {
    mkdir include
    printf '// nvgen: unique\nstatic inline void *work(void *p) { return p; }\n' >include/a.h
    cat >main.c <<'END'
#include <a.h>
#include <pthread.h>
static pthread_barrier_t start;
static void *run(void *p) { pthread_barrier_wait(&start); return work(p); }
int main(void) {
    pthread_t threads[16];
    pthread_barrier_init(&start, 0, 16);
    for (int i = 0; i < 16; i++) pthread_create(&threads[i], 0, run, 0);
    for (int i = 0; i < 16; i++) pthread_join(threads[i], 0);
}
END
    standalone include/a.h
    cc "${ON[@]}" -Da_NVTX main.c -o app
    spy ./app
    same "$(count a::work) $(grep -c domain spy.log) $(grep -cP '\tregister\t' spy.log)" "16 1 1"
}

@test "show= has the text that an overlay gives it, and is evaluated only for a tool" {
    mkdir include
    cp "$CASES"/standalone/shown.hpp include
    cp "$CASES"/standalone/shown.cpp .
    nvgen gen --mode overlay -o usual include/shown.hpp -Iinclude
    standalone include/shown.hpp
    for compiler in "g++ -std=c++17 -O2" "clang++ -std=c++20"; do
        $compiler -w @usual/V.cflags shown.cpp @usual/V.ldflags -o usual/app
        spy usual/app
        events >expected
        run -0 $compiler "${STRICT[@]}" -Wno-error=deprecated-declarations -Wshadow -Wconversion "${ON[@]}" -DV_NVTX shown.cpp -o app
        has "$output" "shows as '?'"
        prints "0 1" ./app
        prints "1 1" spy ./app
        prints "$(cat expected)" events
    done
    has "$(shape)" 'V::plain(n=-3, size=18446744073709551615, real=0.5, mode=Fast, at=0x10, text=%s%n)()'
    has "$(shape)" 'V::any(value=abc, T=const char *)()'

    printf '/* nvgen: show=n,size(nvgen_bucket(n)),part(nvgen_text(text, 2)) */\nstatic int f(int n, const char *text) { int m = n; return m + !text; }\n' >include/a.h
    printf '#include <a.h>\nint main(void) { return f(5, "abc") - 5; }\n' >main.c
    standalone include/a.h --name V
    cc -std=gnu89 -Wdeclaration-after-statement "${STRICT[@]}" "${ON[@]}" -DV_NVTX main.c -o app
    spy ./app
    same "$(shape)" 'V::f(n=5, size=8, part=ab)()'
    sed -i 's/nvgen_bucket(n)/nvgen_called_by("f")/' include/a.h
    refuses 1 "error: standalone headers have no nvgen_called_by" standalone include/a.h --name V
}

@test "constexpr functions have ranges from C++20, and a plugin with ranges unloads" {
    mkdir include
    printf '// nvgen: scoped\ntemplate <class T> constexpr T sum(T n) { return n ? n + sum(n - 1) : 0; }\n' >include/a.hpp
    printf '#include <a.hpp>\nstatic_assert(sum(2) == 3);\nextern "C" int entry(int n) { return sum(n); }' >plugin.cpp
    cat >main.c <<'END'
#include <dlfcn.h>
int main(void) {
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    ((int (*)(int))dlsym(plugin, "entry"))(1);
    return dlclose(plugin) || dlopen("./plugin.so", RTLD_NOW | RTLD_NOLOAD);
}
END
    standalone include/a.hpp -std=c++20
    cc main.c -o app
    for compiler in g++ clang++; do
        $compiler -std=c++20 -shared -fPIC "${STRICT[@]}" "${ON[@]}" -Da_NVTX plugin.cpp -o plugin.so
        spy ./app
        same "$(shape)" 'a::sum(a::sum())'
    done
    run -0 c++ -std=c++17 -c "${ON[@]}" -Da_NVTX plugin.cpp
    has "$output" "have their ranges only from C++20 on"
}

@test "nvcc: the host has the range, and the PTX is the same" {
    need_cuda
    mkdir include
    cat >include/k.cuh <<'END'
// nvgen: file name=K scoped
// nvgen: show=n,T
template <class T> __host__ __device__ T both(T n) { T s = 0;
    // nvgen: phase add
    while (n) s += n--; return s; }
template <class T> __global__ void kernel(T *out) { out[threadIdx.x] = both(*out); }
template <class T> void launch(T *out) { if (out) kernel<<<1, 1>>>(out); }
END
    printf '#include <k.cuh>\nint main() { launch((int *)0); return both(2) - 3; }' >main.cu
    standalone include/k.cuh
    nvcc -ptx -Iinclude main.cu -o plain.ptx
    nvcc -Werror all-warnings --keep -Iout/include -DK_NVTX main.cu -o app
    cmp plain.ptx main.ptx
    spy ./app
    same "$(shape)" 'K::launch()K::both(n=2, T=int)(K::both::add())'
}

@test "every file of the root is there, no line moves where one is blank, and what is gone is removed" {
    mkdir -p include/geo/detail
    printf '/* A licence.\n\n */\r\n#ifndef A\r\n#define A\r\n\r\nstruct A1 {\n#include "detail/members.inl"\n};\n#endif\n' >include/geo/a.hpp
    printf '// nvgen: scoped\nint get() { return __LINE__; }\n' >include/geo/detail/members.inl
    printf '#ifndef SET\n#define SET\n\n#endif\n// nvgen: scoped\ninline int set() { return __LINE__; }\n' >include/geo/b.hpp
    echo 'X(1)' >include/geo/table.def
    ln -s geo/b.hpp include/b.hpp
    nvgen gen --mode overlay --standalone -o out --root include/geo -Iinclude include/geo/{a,b}.hpp --name G
    cmp {.,out}/include/geo/table.def
    standalone include/geo/{a,b}.hpp --name G
    prints "$(grep -n A1 include/geo/a.hpp)" grep -n A1 out/include/geo/a.hpp
    same "$(jq -r '.macro, .functions[0].copy' out/G.nvgen.json | paste -sd' ')" "G_NVTX out/include/geo/detail/members.inl"
    printf '#define SET\n#include <b.hpp>\n#include <geo/a.hpp>\nint main() { return set() + A1().get() - 8; }' >main.cpp
    c++ "${ON[@]}" -DG_NVTX main.cpp -o app
    spy ./app
    same "$(count G::set) $(count G::A1::get)" "1 1"
    rm include/geo/{table.def,b.hpp} include/b.hpp
    standalone include/geo/a.hpp --name G
    same "$(cd out/include && find . ! -type d | sort | paste -sd' ')" "./geo/G.nvgen.h ./geo/a.hpp ./geo/detail/G.nvgen.h ./geo/detail/members.inl"
}

@test "what standalone headers cannot have is said, and no other file is replaced" {
    mkdir include other
    printf '\n// nvgen: begin=buffer(n)\ninline void open(int n) {}\n' >include/a.hpp
    refuses 1 "include/a.hpp:2:24: error: standalone headers cannot have the span of 'open'" standalone include/a.hpp
    [ ! -e out ]
    sed -i 's/begin=buffer(n)/scoped/' include/a.hpp
    refuses 2 "--standalone needs --mode overlay" nvgen gen --standalone include/a.hpp
    refuses 1 "'include/a.hpp' is there already" standalone include/a.hpp -o .
    refuses 1 "'include' is a root" standalone include/a.hpp -o include
    printf '// nvgen: scoped\ninline void far() {}\n' >other/a.hpp
    refuses 1 "other/a.hpp: error: this file has ranges, but is not among" standalone other/a.hpp
    refuses 1 "would both be include/a.hpp" standalone other/a.hpp --root other
    sed -i '1s/^/#include <nvgen.h>/' include/a.hpp
    refuses 1 "include/a.hpp: error: this includes nvgen.h" standalone include/a.hpp
}
