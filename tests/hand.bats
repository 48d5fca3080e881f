#!/usr/bin/env bats
# Ranges by hand: nvgen.h and nvgen.hpp.
# shellcheck disable=SC2154,SC2046,SC2034,SC2086

load support/common

FORMS='One::a(App::step 0 %n(!App::tick))Two::b(!App::tick)App::mix()App::mix()'

# build SOURCE COMPILER FLAGS...
build() {
    "${@:2}" "${STRICT[@]}" -pedantic -Wshadow $(nvgen --print cflags) "$CASES/hand/$1" -x none $(nvgen --print libs) -o app
}

@test "each form gives its range and keeps the function's values, in C99 and C++11" {
    for compiler in 'gcc -std=c99 -O2' 'gcc -Os' gcc 'gcc -std=c99 -DNVGEN_PORTABLE' 'clang -std=c99 -O2' 'clang -std=c99' 'g++ -std=c++11 -O2 -x c++' 'clang++ -std=c++11 -x c++'; do
        build main.c $compiler
        same "$(spy ./app forms)" $'321.75 1\nevaluated 5'
        same "$(shape)" "$FORMS"
    done
    same "$(awk -F'\t' '$5 == "Two::b" && $3 == "push" { print $4, $6 }' spy.log)" "Two registered"
}

@test "AArch64" {
    aarch64-linux-gnu-gcc -O2 -I"$BUILD/include" "$CASES/hand/main.c" "$BUILD/test/aarch64/lib/libnvgen.a" -o app
    SPY=$BUILD/test/aarch64/spy.so spy qemu-aarch64 -L /usr/aarch64-linux-gnu ./app forms
    same "$(shape)" "$FORMS"
}

@test "what is off evaluates nothing, and what is disabled needs no runtime" {
    build main.c cc -O2
    same "$(./app forms)" $'321.75 1\nevaluated 0'
    same "$(spy NVGEN_LEVEL=none ./app forms)" $'321.75 1\nevaluated 0'
    [ ! -s spy.log ]
    for compiler in 'gcc -std=c99 -DNVGEN_DISABLE' 'clang -std=c99 -DNVTX_DISABLE' 'g++ -DNVGEN_DISABLE -x c++'; do
        build main.c $compiler
        omits nvgen nm -u app
        same "$(spy ./app forms)" $'321.75 1\nevaluated 0'
    done
    build objects.cpp clang++ -std=c++11 -DNVGEN_DISABLE
    omits nvgen nm -u app
}

@test "the level, the filter and the depth apply" {
    build main.c cc
    spy ./app levels
    same "$(shape)" 'App::outer(!App::after)'
    spy 'NVGEN_FILTER=-*step*,-Two::*' ./app forms
    same "$(shape)" 'One::a(!App::tick)!App::tickApp::mix()App::mix()'
    spy NVGEN_DEPTH=1 ./app forms
    same "$(shape)" 'One::a(!App::tick)Two::b(!App::tick)App::mix()App::mix()'
}

@test "an id may be begun again, be zero, be unknown, and end on another thread or level" {
    build main.c cc
    spy ./app ids
    same "$(awk -F'\t' '$3 == "start" || $3 == "end" { print $3, $4, $5 }' spy.log)" "start App App::first
end App App::first
start Other Other::again
start App App::zero
start App App::plain
end App App::zero
end Other Other::again
end App App::plain"
}

@test "ranges that are never ended are bounded" {
    build main.c cc -O2
    refuses 0 "ending old ones" nvgen run -- ./app never_ended
    same "$(nvgen report --format json | jq '.problems[0].count')" 2097152
}

@test "longjmp out of a scope does not let the nesting grow" {
    build main.c cc -O2
    spy ./app jumps
    balanced
    same "$(count) $(deepest)" "100 1"
}

@test "threads are clean under ThreadSanitizer and AddressSanitizer" {
    for sanitizer in thread address; do
        runtime=$BUILD/test/$sanitizer/lib
        cc -fsanitize=$sanitizer -I"$BUILD/include" "$CASES/hand/main.c" "$runtime/libnvgen.so" -Wl,-rpath,"$runtime" -o app
        NVTX_INJECTION64_PATH=$runtime/nvgen/recorder.so NVGEN_TRACE=. setarch -R ./app threads
        ASAN_OPTIONS=detect_leaks=1 spy setarch -R ./app threads
        balanced
        same "$(count App::job)" 8000
    done
}

@test "C++ objects, and the enclosing function with its class" {
    for compiler in 'g++ -O2' clang++; do
        build objects.cpp $compiler -std=c++11
        spy ./app
        same "$(shape)" '!Geo::hidden!Geo::Mesh::Mesh!Geo::Mesh::refine!Geo::Mesh::operator<!Geo::Mesh::operator()!Geo::Mesh::~MeshGeo::timer(Geo::inner())Geo::first{Geo::second{}}'
        same "$(awk -F'\t' '$3 ~ /resource|release/ { print $3, $5 }' spy.log)" $'resource Geo::pool\nrelease Geo::pool'
    done
    printf '#include <nvgen.hpp>\nvoid *p = new nvgen::scoped_range{"A", 1, "b"};' >heap.cpp
    refuses 1 deleted c++ $(nvgen --print cflags) -c heap.cpp
}

@test "the macros work in a C inline function, and beside NVTX's own header" {
    printf '#include <nvtx3/nvToolsExt.h>\n#include <nvgen.h>\ninline void f(void) { NVGEN_SCOPE("A", 1, 0); }\nextern void f(void);\nint main(void) { f(); }' >main.c
    cc "${STRICT[@]}" -isystem "$NVTX" $(nvgen --print cflags) main.c $(nvgen --print libs) -o app
    spy ./app
    same "$(shape)" 'A::f()'
}

@test "nvcc compiles them, to nothing on the device" {
    need_cuda
    cat >main.cu <<'END'
#include <nvgen.hpp>
__host__ __device__ int both(int x) { NVGEN_SCOPE("App", 1, nullptr); NVGEN_SCOPEF("App", 1, "%d", x); nvgen::scoped_range r{"App", 1, "r"}; return x; }
__global__ void kernel(int *out) { *out = both(*out); }
int main() { nvgen::unique_range all{"App", 1, "all"}; NVGEN_START("App", 1, "id", 1); NVGEN_END(1); return both(0); }
END
    nvcc -Werror all-warnings $(nvgen --print cflags) main.cu $(nvgen --print libs) -o app
    spy ./app
    same "$(shape)" 'App::all{App::id{}App::both(App::0(App::r()))}'
}

@test "Python starts and ends ranges through ctypes" {
    same "$(nvgen run -- "$PYTHON" "$ROOT/examples/python/ranges.py" | paste -sd' ')" "168 1229 9592"
    same "$(calls Primes::count)" 3
}
