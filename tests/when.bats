#!/usr/bin/env bats
# when= with no span, and the expressions of phases.
# shellcheck disable=SC2154,SC2086,SC2016

load support/common

# A C library whose conditions and fields count their evaluations.
use_library() {
    cp "$CASES"/when/k* .
    cc -shared -fPIC k.c -o libk.so
    cc -c k_main.c
}

# check_library COMMAND...
check_library() {
    prints "2 tests, 1 fields" spy "$@" 2
    prints "k::sum(n=1)()k::task{}!k::tick" shape
    prints "0 tests, 0 fields" spy NVGEN_FILTER=-k::sum "$@" 2
    prints "0 tests, 0 fields" spy NVGEN_LEVEL=user "$@" 2
    prints "0 tests, 0 fields" env "$@" 2
    NVGEN_THROTTLE=100,1000 nvgen run -- env "$@" 40000
    prints '[["k::hot",20000,true],["k::task",20000,null]]' \
        report '[.ranges[] | select(.label == "k::hot" or .label == "k::task") | [.label, .calls, (.throttled // null)]] | sort'
    prints true report '.ranges[] | select(.label == "k::hot") | .timed_calls < 10000'
}

@test "a condition decides in typed wrappers and the thunk, and a throttled count leaves out the false ones" {
    use_library
    nvgen build k.h -- "${STRICT[@]}"
    cc -rdynamic k_main.o @nvgen.out/k.ldflags -L. -lk -o app
    check_library ./app
    CC=clang nvgen build --mode preload -o preload k.h -L. -lk -- "${STRICT[@]}"
    cc -rdynamic k_main.o -L. -lk -o plain
    check_library LD_PRELOAD="$PWD/preload/libk.nvgen.so" ./plain
}

@test "and in the guards of C89, where a window counts only the calls that got a range" {
    use_library
    overlay k.h k.c
    cc -std=gnu89 "${STRICT[@]}" "${FLAGS[@]}" k_main.o "$COPY/k.c" -o app
    check_library ./app
    nvgen run --window k::task:2-3 -- ./app 10
    prints "2 1" echo "$(calls k::task) $(calls k::tick)"
}

@test "rules give conditions to constructors and methods, and one that throws is false" {
    cat >geo.hpp <<'END'
namespace geo { struct box { box(int n); int get(int n) const; bool big(int n) const { return n < 0 ? throw n : n > 1; } }; }
END
    echo '#include "geo.hpp"
          geo::box::box(int) {} int geo::box::get(int n) const { return n; }' >geo.cpp
    echo '#include "geo.hpp"
          int main() { geo::box a(0), b(1); return a.get(-1) + b.get(1) + b.get(2) - 2; }' >main.cpp
    printf 'geo::box::box when=n\ngeo::box::get when="this->big($1)" show=n\n' >geo.rules
    c++ -shared -fPIC geo.cpp -o libgeo.so
    nvgen build geo.hpp --rules geo.rules -- "${STRICT[@]}"
    c++ main.cpp @nvgen.out/geo.ldflags -L. -lgeo -o app
    spy ./app
    prints "geo::box::box()geo::box::get(n=2)()" shape
}

@test "templates, constexpr bodies and phases take conditions, and phases show local variables" {
    mkdir include
    cp "$CASES"/when/geo.hpp include
    overlay include/geo.hpp -Iinclude -std=c++20
    for compiler in "g++ -O2" "clang++" "g++ -DNVGEN_PORTABLE"; do
        $compiler -std=c++20 "${STRICT[@]}" -Wshadow -pedantic "${FLAGS[@]}" "$CASES/when/geo.cpp" -o app
        spy ./app
        prints "geo::reduce(T=geo::handle)()geo::twice()\
geo::solve(geo::solve::load(result=7, name=mesh, arg2=5)()step(i=1, T=float)()geo::solve::inner(kind=1)())geo::job{}\
geo::steps::one(n=1)()geo::steps::two()" shape
    done
}

@test "a phase in C takes a payload, and a rule with its exact label gives it expressions" {
    cat >a.c <<'END'
/* nvgen: show=n */
static int f(int n) { int half = n / 2; if (n > 9) goto out;
    /* nvgen: phase a args=half when=half */
    n++;
    /* nvgen: phase b */
out: return n; }
int main(void) { return f(0) + f(4) + f(10) - 16; }
END
    printf 'label:a::f::b when="half == 2" show=half\nlabel:a::f* args=n\n' >a.rules
    overlay a.c --rules a.rules
    clang -std=gnu89 "${STRICT[@]}" "${FLAGS[@]}" "$COPY/a.c" -o app
    spy NVGEN_SHOW=1 ./app
    prints "a::f(n=0)()a::f(n=4)(a::f::a(half=2)()a::f::b(half=2)())a::f(n=10)()" shape
}

@test "mistakes in a condition or in a phase's expressions are errors at the annotation" {
    cat >a.c <<'END'
int f(int n) {
    // nvgen: phase a show=later
    int later = n;
    // nvgen: phase b when="n = 1"
    // nvgen: phase end when=n
    return later;
}
int g(int n) { return n; } // nvgen: when=result
END
    refuses 1 "a.c:2:28: error: for 'f': use of undeclared identifier 'later'" nvgen list --mode overlay a.c
    has "$output" "a.c:4:29: error: an expression cannot change anything"
    has "$output" "a.c:5:25: error: 'phase end' opens no range"
    has "$output" "a 'when=' with no span are read before the call"
    printf 'void f(int n) { [] {\n// nvgen: phase a show=n\n}(); }\n' >b.cpp
    refuses 1 "b.cpp:2:24: error: for 'f': variable 'n' cannot be implicitly captured" nvgen list --mode overlay b.cpp
}
