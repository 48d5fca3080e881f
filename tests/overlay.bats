#!/usr/bin/env bats
# Overlay mode: the guards.
# shellcheck disable=SC2154,SC2046,SC2016

load support/common

@test "every kind of body gets its range, with gcc and clang, in each standard, and compiled out" {
    mkdir include
    cp "$CASES"/overlay/shapes.hpp include
    cp "$CASES"/overlay/shapes.cpp .
    overlay include/shapes.hpp -Iinclude
    c++ -Iinclude shapes.cpp -o plain
    for compiler in "g++ -std=c++11" "g++ -std=c++20 -O2" "clang++ -std=c++17 -O2" "clang++ -std=c++20" "g++ -DNVGEN_PORTABLE"; do
        $compiler "${STRICT[@]}" -pedantic -Wshadow -Wold-style-cast -Wconversion "${FLAGS[@]}" shapes.cpp -o app
        prints "$(./plain)" spy ./app
        same "$(shape | sed 's/S:://g; s/Box::/./g')" 'twice()twice().box().forward().member(.outside()).operator+=()'"$(
            [[ $compiler == g++* ]] && echo 'operator==().operator bool()' || echo '.operator bool()operator==()'
        )"'.fail{}.~box().partial(.box().~box())'"$(
            [[ $compiler == g++* ]] && echo 'Guarded::Guarded(twice())handled(twice())' || echo 'handled(twice())Guarded::Guarded(twice())'
        )"'!tick'
    done
    same "$(awk -F'\t' '$3 == "mark" { print $4, $7, $8 }' spy.log)" "Clock FFFF0000 Ticks"
    c++ -O2 -S -Iinclude shapes.cpp -o plain.s
    c++ -O2 -S -DNVGEN_DISABLE @out/S.cflags shapes.cpp -o disabled.s
    cmp plain.s disabled.s
}

@test "phases end at the next one, at 'phase end' and at every way out of their block" {
    cp "$CASES"/overlay/steps.c .
    overlay steps.c --name S
    cc steps.c -o plain
    for compiler in "gcc -std=gnu89 -O2 -Wdeclaration-after-statement" "clang -O2" "g++ -x c++" "gcc -DNVGEN_PORTABLE"; do
        $compiler "${STRICT[@]}" "${FLAGS[@]}" "$COPY/steps.c" -o app
        prints "$(./plain)" spy ./app
        same "$(shape | sed 's/S::solve::/./g; s/S::choose::/./g; s/S:://g')" \
            'solve(.setup().iterate(.step().step()).tidy up())solve(.setup())solve(.setup().tidy up()).one().zero().one()land(leap())'
    done
    spy NVGEN_LEVEL=user ./app
    same "$(shape)" 'S::choose::one()S::choose::one()'
    same "$(listed 'select(.name == "choose") | .phases | join(" ")' --mode overlay steps.c)" "steps::choose::zero steps::choose::one"
    has "$(nvgen list --mode overlay steps.c)" "steps::solve::setup  phase, api"
}

@test "a phase that cannot stand there is an error at its line" {
    refuses_phase() {
        printf '%b' "$2" >a.c
        refuses 1 "a.c:2:10: error: $1" nvgen list --mode "${3:-overlay}" a.c
    }
    refuses_phase "a phase stands between" 'void f(int x) { if (x)\n// nvgen: phase a\nx++; }'
    refuses_phase "a goto or a case jumps" 'void f(int x) { goto in; {\n// nvgen: phase a\nin: x++; } }'
    refuses_phase "this phase is in no function's body" 'void f(void) {}\n// nvgen: phase a\nvoid g(void) {}'
    refuses_phase "no phase of this block is open" 'void f(void) {\n// nvgen: phase end\n}'
    refuses_phase "this phase would part a #pragma" 'void f(int x) { x++; _Pragma("GCC ivdep")\n// nvgen: phase a\nfor (;;); }'
    refuses_phase "a phase would change the value" 'int f(void) { return ({ 1;\n// nvgen: phase a\n}); }'
    refuses_phase "'phase' needs overlay mode" 'static void f(void) {\n// nvgen: phase a\n}' link
    printf 'void f(void) {\n// nvgen: phase\n// nvgen: phase a unique\n}' >a.c
    refuses 1 "a.c:2:11: error: a phase has a name" nvgen list --mode overlay a.c
    has "$output" "a.c:3:19: error: a phase takes only"
}

@test "payloads take the types of each instantiation, and spans mean what they do in a wrapper" {
    mkdir include
    cp "$CASES"/overlay/pool.hpp include
    overlay include/pool.hpp -Iinclude
    for compiler in "g++ -std=c++11" "g++ -std=c++20 -O2" "clang++ -O2" "g++ -DNVGEN_PORTABLE" "g++ -O2 -masm=intel"; do
        $compiler "${STRICT[@]}" -pedantic "${FLAGS[@]}" "$CASES/overlay/pool.cpp" -o app
        spy ./app
        same "$(shape | sed 's/Pool::pool:://g; s/Pool:://g')" 'fill()any()any()any()take()take()block{give()start()job{give()}start()job{}'
        same "$(awk -F'\t' '$5 == "Pool::block" && $3 == "start" { print $8, $9 }' spy.log)" "memory 64"
        [ -e "$NVTX/nvtx3/nvToolsExtPayload.h" ] || continue
        same "$(awk -F'\t' '$3 == "push" && $9 != "" { print $9 }' spy.log)" "count=3 mode=Exact held=7 bytes=6 name='mesh'
value=-2 arg2=0.5 buffer=@0
arg2=1.5 buffer=@0
value=18446744073709551615 arg2=2 buffer=@0"
    done
    c++ "${STRICT[@]}" -DNVTX_DISABLE @out/Pool.cflags "$CASES/overlay/pool.cpp" -o app
}

@test "in C too, where they are evaluated only while on, and get no ranges of their own" {
    mkdir include
    cat >include/job.h <<'END'
#include <errno.h>
extern int asked;
inline int job_ask(void) { errno = EIO; return ++asked; } // nvgen: scoped
inline void job_open(int id, double weight) { id = 0; (void)id, (void)weight; } // nvgen: args=n(job_ask()),weight begin=task(id)
static inline void job_close(int id) { (void)id; } // nvgen: end=task(id) when="id > 0"
END
    printf '#include <job.h>\nint asked; extern int job_ask(void); extern void job_open(int, double);
int main(void) { errno = 0; job_open(5, 1); job_close(4); job_close(5); return asked + errno; }\n' >main.c
    overlay include/job.h -Iinclude
    for compiler in "gcc -O2" clang "g++ -x c++"; do
        $compiler "${STRICT[@]}" -pedantic "${FLAGS[@]}" main.c -o app
        run -1 spy ./app
        same "$(shape)" 'job::open()job::task{job::close()job::close()}'
        spy NVGEN_LEVEL=none ./app
    done
}

@test "what a guard cannot evaluate is an error at the annotation" {
    cat >a.h <<'END'
inline int *a_new(int n) { return n ? 0 : 0; } // nvgen: begin=x(result)
inline void a_out(int **out) { *out = 0; } // nvgen: begin=x(*out)
inline void a_typo(int n) { (void)n; } // nvgen: args=m(nn)
inline void a_change(int n) { (void)n; } // nvgen: args=m(n++)
END
    refuses 1 "a.h:1:66: error: a guard cannot read the result" nvgen list --mode overlay a.h
    has "$output" "a.h:2:62: error: in C, a guard cannot read memory"
    has "$output" "a.h:3:57: error: for 'a_typo': use of undeclared identifier 'nn'"
    has "$output" "a.h:4:59: error: an expression cannot change anything"
    printf '#include <memory>\n// nvgen: begin=x(*p)\ninline void give(std::unique_ptr<int> p) { auto kept = std::move(p); }' >b.hpp
    refuses 1 "b.hpp:2:19: error: this is read after the body of 'give'" nvgen list --mode overlay b.hpp
}

@test "--all leaves out trivial bodies, keeps what forwards to work, and a name brings one back" {
    cat >a.hpp <<'END'
#include <cassert>
#include <vector>
namespace a {
namespace detail { template <class T> struct engine { void crunch(T n) { while (n--); } }; inline int tiny(int x) { return x + 1; } }
template <class T> struct grid {
    int cells() const { assert(valid()); return count; }
    auto width() const { return rows.size(); }
    void set_count(int n) { count = detail::tiny(n); }
    T &operator[](int i) { return rows[i]; }
    void solve() { inner.crunch(count); }
    void solve(int) { solve(); }
    bool valid() const { for (auto &row : rows) if (!row) return false; return true; }
    int count; std::vector<T> rows; detail::engine<T> inner;
};
void external();
inline void call_out() { external(); }
}
END
    same "$(reasons --all a.hpp)" "a::detail::engine::crunch internal
a::detail::tiny trivial body
a::grid::cells trivial body
a::grid::width trivial body
a::grid::set_count trivial body
a::grid::operator[] trivial body
a::grid::solve api
a::grid::solve forwards
a::grid::valid api
a::external no body
a::call_out api"
    echo 'a::grid::cells' >a.rules
    same "$(labels --mode overlay --rules a.rules a.hpp)" a::grid::cells
}

@test "a body that takes no guard is skipped with the reason, or is an error if it is named" {
    echo 'void work() { for (;;); }' >part.inl
    cat >a.hpp <<'END'
#include <coroutine>
#define DEFINE(name) inline void name() { for (;;); }
DEFINE(made)
struct task { struct promise_type { task get_return_object(); std::suspend_never initial_suspend(), final_suspend() noexcept; void return_void(), unhandled_exception(); }; };
inline task suspended() { for (;;) co_await std::suspend_always(); }
consteval int early(int n) { while (n) n--; return n; }
__attribute__((naked)) inline void bare() { asm("ret"); }
inline int jumps(int n) { for (int i = 0; i < n; i++) n--; [[clang::musttail]] return jumps(n); }
struct A { A() = default;
#include "part.inl"
};
struct B {
#include "part.inl"
};
inline void fine() { for (;;); }
END
    printf 'bare\nmade' >a.rules
    same "$(reasons --all --root . -std=c++20 a.hpp | grep -v '^task\|^bare')" "made macro
suspended coroutine
early consteval
jumps musttail
A::A defaulted
A::work shared body
B::work shared body
fine api"
    refuses 1 "cannot wrap 'bare' in overlay mode (naked" nvgen list --mode overlay -std=c++20 --rules a.rules a.hpp
    printf '// nvgen: scoped\nint elsewhere(void);' >b.h
    refuses 1 "name the source that defines it as a FILE" nvgen gen --mode overlay b.h
}

@test "a deleted template is listed as deleted, and does not count as skipped" {
    cat >a.hpp <<END
struct S { template <class T> S(T) = delete; template <class T> void operator=(T) const & = delete; };
template <class T> auto gone(T n) -> decltype(n) = delete;
template <class T> constexpr bool delete_v = true;
template <class T, bool = delete_v<T>> T kept(T n) $LOOP
END
    same "$(reasons --all a.hpp | paste -sd,)" "S::S deleted,S::operator= deleted,gone deleted,kept api"
    run -0 nvgen gen --mode overlay --all a.hpp
    lacks "$output" "selected but skipped"
}

@test "constexpr bodies take a guard from C++20 on, and stay constant" {
    mkdir include
    echo 'template <class T> constexpr T sum(T n) { T s = 0; while (n) s += n--; return s; } // nvgen: args=n' >include/a.hpp
    printf '#include <a.hpp>\nstatic_assert(sum(3) == 6, "");\nint main(int argc, char **) { return sum(argc) - 1; }' >main.cpp
    refuses 1 "constexpr: it takes a guard only from C++20 on" nvgen gen --mode overlay include/a.hpp
    overlay include/a.hpp -std=c++20
    for compiler in g++ clang++; do
        $compiler -std=c++20 "${STRICT[@]}" "${FLAGS[@]}" main.cpp -o app
        spy ./app
        same "$(shape)" 'a::sum()'
    done
    run -0 c++ "${FLAGS[@]}" -std=c++17 main.cpp -o app
    has "$output" "its constexpr functions get no ranges here"
}

@test "sources are annotated from their headers: internal and virtual calls show, under LTO too" {
    cat >lib.hpp <<'END'
namespace lib { struct Base { virtual int run(int steps) = 0; };
struct Solver : Base { int run(int steps) override; }; // nvgen: scoped
// nvgen: args=steps
int drive(Base &base, int steps); }
END
    printf '#include "lib.hpp"\nstatic int helper(int n) { while (n > 1) n--; return n; }\nint lib::Solver::run(int n) { return helper(n); }' >one.cpp
    printf '#include "lib.hpp"\nstatic int helper(int n) { return n; } // nvgen: mark\nint lib::drive(Base &b, int n) { return b.run(helper(n)); }' >two.cpp
    printf '#include "lib.hpp"\nint main() { lib::Solver s; return lib::drive(s, 3) - 1; }' >main.cpp
    sed -i 's/^struct Solver\(.*\) \/\/ \(.*\)/\/\/ \2\nstruct Solver\1/' lib.hpp
    overlay --all lib.hpp one.cpp two.cpp
    c++ -O2 -flto -c @out/lib.cflags "$COPY"/{one,two}.cpp
    gcc-ar rc liblib.a one.o two.o
    c++ -O2 -flto -Wl,--as-needed main.cpp @out/lib.ldflags liblib.a -o app
    spy ./app
    same "$(shape)" 'lib::drive(!lib::helperlib::Solver::run())'
    spy NVGEN_LEVEL=internal ./app
    has "$(shape)" 'lib::Solver::run(lib::helper())'
    same "$(jq -r '.functions[] | select(.name == "lib::drive") | "\(.file) \(.body_file) \(.copy)"' out/lib.nvgen.json)" "lib.hpp two.cpp $COPY/two.cpp"
    has "$(nvgen list --mode overlay -o out lib.hpp one.cpp two.cpp)" "one.cpp: its copy is $COPY/one.cpp"
}

@test "guards follow the level, the filter and the depth, and a library with them unloads" {
    mkdir include
    printf '// nvgen: scoped\ntemplate <class T> T down(T n) { return n ? down(n - 1) : n; }' >include/a.hpp
    printf '#include <a.hpp>\nextern "C" int entry(int n) { return down(n); }' >plugin.cpp
    cat >main.c <<'END'
#include <dlfcn.h>
#include <nvgen.h>
int main(void) {
    for (int round = 0; round < 3; round++) {
        void *plugin = dlopen("./plugin.so", RTLD_NOW);
        if (round == 2) nvgen_set_level(NVGEN_LEVEL_USER);
        ((int (*)(int))dlsym(plugin, "entry"))(1);
        dlclose(plugin);
    }
    return dlopen("./plugin.so", RTLD_NOW | RTLD_NOLOAD) != 0;
}
END
    overlay include/a.hpp
    c++ -shared -fPIC "${FLAGS[@]}" plugin.cpp -o plugin.so
    cc "${FLAGS[@]}" main.c -o app
    spy ./app
    same "$(shape)" 'a::down(a::down())a::down(a::down())'
    spy NVGEN_DEPTH=1 ./app
    same "$(shape)" 'a::down()a::down()'
    spy NVGEN_FILTER='-*::down' ./app
    prints "" shape
}

@test "AArch64 takes the same copies" {
    cp "$CASES"/overlay/steps.c .
    CC=aarch64-linux-gnu-gcc overlay steps.c --runtime "$BUILD/test/aarch64/lib"
    aarch64-linux-gnu-gcc -O2 "${STRICT[@]}" "${FLAGS[@]}" "$COPY/steps.c" -o app
    SPY=$BUILD/test/aarch64/spy.so spy qemu-aarch64 -L /usr/aarch64-linux-gnu ./app
    balanced
    same "$(count steps::solve::step)" 2
}

@test "CUDA: the host's side has the range, and the PTX is the same" {
    need_cuda
    mkdir include
    cat >include/k.cuh <<'END'
// nvgen: file name=K scoped
// nvgen: args=n begin=s(n)
template <class T> __host__ __device__ T both(T n) { T s = 0;
    // nvgen: phase add
    while (n) s += n--; return s; }
__device__ inline int only(int n) { while (n > 9) n = __popc(n); return n; }
template <class T> __global__ void kernel(T *out) { out[threadIdx.x] = both(only(*out)); }
template <class T> void launch(T *out) { if (out) kernel<<<1, 1>>>(out); }
END
    printf '#include <k.cuh>\nint main() { launch((int *)0); return both(2) - 3; }' >main.cu
    same "$(reasons include/k.cuh | paste -sd,)" "both api,only device function,kernel kernel,launch api"
    overlay include/k.cuh -Iinclude
    nvcc -ptx -Iinclude main.cu -o plain.ptx
    nvcc -ptx $(cat out/K.cflags) main.cu -o overlay.ptx
    cmp plain.ptx overlay.ptx
    nvcc -Werror all-warnings $(cat out/K.cflags) main.cu $(cat out/K.ldflags) -o app
    spy ./app
    same "$(shape)" 'K::launch()K::both(K::both::add())K::s{'
}

@test "a static link finds the runtime for guards in an archive that comes after it" {
    printf '// nvgen: args=n begin=job(n)\nint a_run(int n) { return n; }\n' >a.c
    echo 'int a_run(int); int main(void) { return a_run(0); }' >main.c
    overlay a.c -- -static-pie
    for option in -O2 -DNVGEN_PORTABLE; do
        cc $option "${FLAGS[0]}" -c "$COPY/a.c"
        ar rcs liba.a a.o
        cc -static-pie main.c "${FLAGS[1]}" liba.a -o app
        ./app
    done
}
