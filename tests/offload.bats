#!/usr/bin/env bats
# Where no guard or phase can stand: OpenMP, OpenACC, and code that runs before the process is set up.
# shellcheck disable=SC2153,SC2154,SC2086

load support/common

@test "offloaded functions and their callees are skipped, and the device's compiler takes the copies" {
    cat >k.h <<END
#define DO(text) _Pragma(#text)
int k_far(int n);
int k_host(int n);
#ifdef _OPENACC
#pragma acc routine(k_far) seq
#pragma acc routine seq
#else
#pragma omp declare target to(k_far)
DO(omp declare target)
#endif
static inline int k_marked(int n) $LOOP
#ifndef _OPENACC
DO(omp end declare target)
#endif
END
    printf '#include "k.h"\nstatic int k_deep(int n) %s\nint k_far(int n) { return k_deep(n); }\nint k_host(int n) %s' "$LOOP" "$LOOP" >far.c
    cat >main.c <<END
#include "k.h"
static int k_implicit(int n) $LOOP
int main(void)
{
    int a[8];
    // nvgen: phase device
#ifdef _OPENACC
#pragma acc parallel loop copyout(a)
#else
#pragma omp target teams distribute parallel for map(from : a)
#endif
    for (int i = 0; i < 8; i++)
        a[i] = i + k_marked(i) + k_far(i) + k_implicit(i);
    return a[7] != 7 + k_host(2);
}
END
    nvptx='-foffload=nvptx-none -foffload-options=-Wa,--no-verify -fcf-protection=none -fno-stack-protector -no-pie'
    for flag in -fopenmp -fopenacc; do
        prints $'k_deep offloaded\nk_far offloaded\nk_host api\nk_implicit offloaded\nk_marked offloaded\nmain api' \
            sort <(reasons --all k.h far.c main.c --cflags $flag)
        overlay --all k.h far.c main.c --cflags $flag
        gcc -O2 $flag $nvptx "$COPY"/{far,main}.c "${FLAGS[@]}" -o app
        spy NVGEN_LEVEL=all ./app
        same "$(shape)" 'k::main(k::main::device(k::host()))'
    done
}

@test "an overlay in which no body can take a guard is written, with a warning" {
    printf '#pragma acc routine seq\nint k_only(int n) %s' "$LOOP" >k.c
    refuses 0 "warning: none of the selected functions can be wrapped (offloaded" nvgen build --mode overlay --all -o out k.c
    cc -fopenacc @out/k.cflags -c "out/overlay$PWD/k.c"
}

@test "phases and expressions in a parallel loop with default(none)" {
    cat >s.c <<'END'
// nvgen: args=n end=job(n)
int s_cell(int n) { return n; }
int main(void)
{
    int sum = 0;
    // nvgen: phase all
#pragma omp parallel for num_threads(2) default(none) reduction(+ : sum) collapse(2)
    for (int i = 0; i < 5; i++)
        for (int j = 0; j < 2; j++) {
            // nvgen: phase cell
            sum += s_cell(i);
        }
    return sum != 20;
}
END
    overlay --name s s.c --cflags -fopenmp
    for compiler in gcc clang "g++ -O2"; do
        $compiler -fopenmp "${STRICT[@]}" "$COPY/s.c" "${FLAGS[@]}" -o app
        spy ./app
        same "$(count s::main::all) $(count s::main::cell) $(count s::cell)" "1 10 10"
        balanced
    done
}

@test "a phase that a #pragma forbids is refused" {
    phase=$'\n// nvgen: phase p\n' loop='for (int i = 0; i < n; i++)'
    while IFS='|' read -r message pragma statement; do
        printf 'void f(int n) {\n#pragma %s\n%s\n}' "$pragma" "${statement/@/$phase}" >f.c
        refuses 1 "$message" nvgen gen --mode overlay f.c --cflags -fopenmp
    done <<END
part a #pragma from its statement|omp parallel for|@ $loop {}
is offloaded|omp target|{ @ n++; }
is offloaded|acc kernels|{ @ n++; }
keep a simd loop|omp simd|$loop { @ ; }
untied task|omp task untied|{ @ n++; }
part loops|omp for collapse(2)|$loop { @ $loop {} }
allows no phase|omp sections|{ @ n++; }
END
}

@test "resolvers, a sanitizer's options and what they call are skipped, in any source" {
    printf 'int v_score(int n) %s' "$LOOP" >score.c
    cat >v.c <<END
int v_score(int n);
static int v_plain(int n) $LOOP
static int (*v_choose(void))(int) { return v_score(2) ? 0 : v_plain; }
int v_sum(int n) __attribute__((ifunc("v_choose")));
__attribute__((no_sanitize_address)) const char *__asan_default_options(void) { return v_score(1) ? "" : "verbosity=0"; }
END
    printf 'int v_sum(int n);\nint main(void) { return v_sum(3); }' >main.c
    prints $'__asan_default_options too early\nv_choose too early\nv_plain internal\nv_score too early' \
        env LC_ALL=C sort <(reasons --all v.c score.c | grep -v ^v_sum)
    overlay --all v.c score.c
    cc main.c "$COPY"/{v,score}.c "${FLAGS[@]}" -o whole
    cc -shared -fPIC "$COPY"/{v,score}.c "${FLAGS[@]}" -o libv.so
    cc main.c -L. -lv -Wl,-z,now -o client
    for program in whole client; do
        spy NVGEN_LEVEL=all ./$program
        same "$(shape)" 'v::plain()'
    done
}
