#!/usr/bin/env bats
# What gcc and nvcc accept, nvgen reads.
# shellcheck disable=SC2154,SC2016,SC2046

load support/common

# database FLAGS...
database() {
    printf '[{"directory": "%s", "file": "a.c", "command": "gcc %s -c a.c"}]' "$PWD" "$*" >compile_commands.json
}

need_recent_clang() {
    need_cuda
    [[ $("$ROOT/.ci/locate" llvm) != */llvm-1? ]] || skip "needs a libclang for this CUDA Toolkit"
}

@test "gcc's flags: those that clang lacks give their macros, and a database's reach the parse" {
    mkdir -p root/usr/include
    echo '#define WANT' >root/usr/include/only_here.h
    for case in '-Wp,-DWANT:WANT' '-fopenacc:_OPENACC' '-march=nano-x2 -mfpmath=both:__SSSE3__' '-march=nano-x4:__SSE4_1__' \
        '-mrdrnd:__RDRND__' '-ansi:__STRICT_ANSI__' '-ffast-math:__FAST_MATH__' '--sysroot root -include only_here.h:WANT'; do
        printf '#ifdef %s\nint wanted(void);\n#endif\nint always(void);\n' "${case##*:}" >a.h
        database "${case%:*}"
        same "$case $(labels --all -p . a.h)" "$case a::wanted a::always"
    done
    same "$(labels --all a.h --cflags '-DWANT -fanalyzer -flto=auto -fsanitize=bounds-strict -gstabs -mtune=intel')" "a::wanted a::always"
    same "$(labels --all a.h --cflags '--use_fast_math -lineinfo -G -ccbin g++ -Xcompiler=-Wall -std c11' 2>&1)" a::always
    refuses 1 "clang refuses these flags for C: -march=none" nvgen list --all a.h --cflags -march=none

    echo "void f(decltype(u8'a'));" >c.hpp
    database -std=c++20 -fno-char8_t
    same "$(listed '.symbols[]' --all -p . c.hpp)" _Z1fc
    database -fconstexpr-steps=9 --target=x86_64-linux-gnu
    nvgen build --all -p . a.h
}

@test "every spelling of a standard is read, and an overlay's cflags have the one that was given" {
    printf '#if __cplusplus > 202002L\ninline int f(int n) %s\n#endif' "$LOOP" >a.hpp
    for standard in c++23 gnu++23 c++2b c++26; do
        same "$(labels --mode overlay --all a.hpp -std=$standard)" a::f
    done
    printf '#if __STDC_VERSION__ > 201710L\nint f(void);\n#endif' >a.h
    for standard in c23 gnu23 c2x iso9899:2024; do
        same "$(labels --all a.h -std=$standard)" a::f
    done
    mkdir include
    echo "constexpr int f(auto n) $LOOP" >include/b.hpp
    printf '#include <b.hpp>\nint main(int argc, char **) { return f(argc); }' >main.cpp
    overlay --all include/b.hpp -Iinclude -std=c++20
    c++ "${STRICT[@]}" "${FLAGS[@]}" main.cpp -o app
    spy ./app
    same "$(shape)" 'b::f()'
    echo "int g(int n) $LOOP" >g.c
    overlay --all include/b.hpp g.c -std=c++20
    omits -std cat out/b.cflags
}

@test "gcc's attributes, types, builtins, nested functions and own headers, in a C header that stays C" {
    cat >a.h <<'END'
#include <omp.h>
#include <stdatomic.h>
typedef int v4 __attribute__((vector_size(16)));
void a_free(void *);
void *a_new(int n) __attribute__((malloc(a_free, 1), noipa));
_Float64 a_sum(const _Float32 *values, int n) __attribute__((access(read_only, 1, 2)));
static inline v4 a_turn(v4 v) { return __builtin_shuffle(v, (v4){3, 2, 1, 0}); }
static inline int a_outer(int n) { int inner(int m) { return m + n; } return inner(1); }
END
    printf '#include "a.h"\nvoid a_free(void *p) {}\nvoid *a_new(int n) { return 0; }\n_Float64 a_sum(const _Float32 *v, int n) { return *v + n; }' >a.c
    printf '#include "a.h"\nint main(void) { _Float32 v = 2; a_free(a_new(1)); return a_sum(&v, 1); }' >main.c
    run -0 --separate-stderr nvgen build --all -o out a.h
    same "$stderr" ""
    cc a.c main.c @out/a.ldflags -o app
    run -3 spy ./app
    same "$(shape)" 'a::new()a::free()a::sum()'
}

@test "a header that is C but for a slip is never read as C++ in silence" {
    echo 'bool k_ok(int x);' >k.h
    run -0 --separate-stderr nvgen list --all k.h
    has "$stderr" "k.h: warning: read as C++, with mangled names, since it is not valid C (unknown type name 'bool')"
    refuses 1 "k.h:1:1: error: unknown type name 'bool'" nvgen list --all k.h -std=c11
    same "$(listed '.symbols[]' --all k.h -include stdbool.h 2>&1)" k_ok
    same "$(listed '.symbols[]' --all k.h -x c++ 2>&1)" _Z4k_oki
    echo 'namespace k { bool ok(int x); }' >k.h
    same "$(listed '.symbols[]' --all k.h -std=c11 2>&1)" _ZN1k2okEi
    echo 'inline int one() { return static_cast<int>(1); } int two(int);' >k.h
    same "$(listed '.symbols[]' --all k.h 2>/dev/null)" _Z3twoi
}

@test "a forced include is read as text, though gcc has precompiled it" {
    echo 'typedef int number;' >first.h
    cc -x c-header first.h
    echo 'number f(void);' >a.h
    same "$(labels --all a.h -include first.h)" a::f
}

@test "nvcc's macros, flags and intrinsics, as the installed one has them" {
    need_cuda
    version=$(nvcc --version | sed -n 's/.*, V\([0-9.]*\)/\1/p' | tr -d .)
    mkdir include
    cat >include/k.cuh <<END
#define JOIN(a, b, c) a##b##c
#define VERSION(a, b, c) JOIN(a, b, c)
template <class T> __host__ __device__ auto inverse(T x) { return ::rsqrt(x); }
__device__ inline auto lanes(int x) { return __shfl_sync(__activemask(), __popc(x), 0); }
template <class F> __global__ void __launch_bounds__(64) each(F f) { __shared__ int s; atomicAdd(&s, f(threadIdx.x)); }
#if defined(__NVCC__) && !defined(__CUDA__) && VERSION(__CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__, __CUDACC_VER_BUILD__) == $version
inline decltype(inverse(1.0)) versioned(int n) $LOOP
#endif
#ifdef __CUDACC_EXTENDED_LAMBDA__
inline void launch() { each<<<1, 1>>>([] __device__(int i) { return lanes(i); }); }
#endif
END
    printf '#include <k.cuh>\nint main() { launch(); return versioned(1); }' >main.cu
    run -0 --separate-stderr overlay --all include/k.cuh -Iinclude -std=gnu++17 --cflags '--extended-lambda -arch sm_80'
    same "$stderr" ""
    nvcc --extended-lambda $(cat out/k.cflags) main.cu $(cat out/k.ldflags) -o app
    spy ./app
    same "$(shape)" 'k::launch()k::versioned()'
    same "$(reasons --all include/k.cuh | grep -E '^(lanes|each) ')" $'lanes device function\neach kernel'
}

@test "libcu++, CUB and cooperative groups are read without an error" {
    need_recent_clang
    printf '#include <%s>\n' cuda/std/{atomic,complex} cuda/ptx cub/cub.cuh cooperative_groups.h >a.cu
    echo "int host(int n) $LOOP" >>a.cu
    same "$(labels --mode overlay --all a.cu -std=c++20 2>&1)" a::host
}

@test "a libclang that is too old for the toolkit's headers is named in one line, with the way out" {
    mkdir -p toolkit/include
    printf 'future one();\nfuture two();\n' >toolkit/include/next.h
    printf '#include <next.h>\ninline int f(int n) %s\nint g();' "$LOOP" >a.cuh
    echo 'struct text { const char *data; unsigned flags; } clang_getClangVersion(void) { return (struct text){"clang version 14.0.6"}; }' |
        cc -shared -fPIC -x c - -o old.so
    old=(env LD_PRELOAD="$PWD/old.so" CUDA_HOME=toolkit nvgen gen --quiet --all a.cuh)
    advice="libclang 14 is too old for these CUDA headers; build nvgen with libclang 22 or later"
    refuses 1 "$advice" "${old[@]}"
    same "${#lines[@]}" 1
    refuses 0 "$advice" "${old[@]}" --mode overlay
    same "${#lines[@]}" 1
}

@test "among a compiler's flags, -x and what is meant for another tool are never usage errors" {
    printf '#ifdef __CUDACC__\nint cuda(void);\n#elif defined __cplusplus\nint cxx(void);\n#else\nint c(void);\n#endif\n' >a.h
    for case in -xHost:c -xCORE-AVX2:c '-x cu:cuda' -x=cu:cuda '-x c++-header:cxx' '-xc++ -x none:c' \
        '-Xlinker -x:c' '-Xlinker -lnone:c' '-mllvm -x86-asm-syntax=intel:c'; do
        same "$case $(listed .name --all a.h --cflags "${case%:*}")" "$case ${case##*:}"
    done
    nvgen gen --all -o out a.h -- -xHost
    has "$(cat out/a.cflags)" -xHost
    refuses 2 "-x takes c or c++ or cuda" nvgen list --all a.h -xHost
}

@test "the user's -I, -L and -D win over a package's" {
    for side in theirs mine; do
        mkdir $side
        printf '#if WHO == 2\nint %s(void);\n#endif\n' $side >$side/geo.h
        echo "int $side(void) { return 0; }" | cc -shared -fPIC -x c - -o $side/libgeo.so
    done
    printf 'Name: geo\nDescription: geo\nVersion: 1\nCflags: -DWHO=1 -I%s\nLibs: -L%s -lgeo\n' "$PWD"/theirs{,} >geo.pc
    export PKG_CONFIG_PATH=$PWD
    same "$(labels --all geo.h --pkg geo -DWHO=2)" geo::theirs
    same "$(labels --all geo.h --pkg geo -DWHO=2 -Imine -Lmine)" geo::mine
    echo 'file header=geo.h pkg=geo' >geo.rules
    same "$(labels --all --rules geo.rules -DWHO=2 -Imine -Lmine)" geo::mine
}
