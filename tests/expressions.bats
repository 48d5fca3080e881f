#!/usr/bin/env bats
# args=, begin=, end=, when= and bytes=.
# shellcheck disable=SC2154,SC2034,SC2046,SC2016

load support/common

need_payloads() {
    [ -e "$NVTX/nvtx3/nvToolsExtPayload.h" ] || skip "needs NVTX from the CUDA Toolkit 13"
}

# use_pool COMPILER OPTIONS...
use_pool() {
    cp "$CASES"/spans/* .
    CC=$1 nvgen build pool.h "${@:2}" -- "${STRICT[@]}"
    "$1" -w -O2 -shared -fPIC pool.c -o libpool.so
    "$1" -w -O2 -I"$BUILD/include" main.c @nvgen.out/Pool.ldflags -L. -lpool -L"$RUNTIME" -Wl,-rpath,"$RUNTIME" -lnvgen -o app
}
RUNTIME=$BUILD/lib

payloads() {
    awk -F'\t' '$3 == "push" && $9 != "" { print $9 }' spy.log
}

# Each span's start, with its payload and category, and its end.
spans() {
    awk -F'\t' '$3 == "start" { printf "%s:%s:%s{", $5, $8, $9 } $3 == "end" { printf "}" }' spy.log | sed 's/Pool:://g'
}

check_fields() {
    same "$(spy "$@" fields | grep -v evaluated | paste -sd' ')" "705032705 11 10 0 18"
    same "$(payloads)" "size=5000000000 mode=POOL_BACK area=12 arg5=-2 ratio=0.5 counted=3 tag='a'
size=1 mode=POOL_FAST area=12 arg5=2 ratio=2.5 counted=3 tag=''
size=1 mode=POOL_FAST area=12 arg5=2 ratio=2.5 counted=3 tag='$(printf 'x%.0s' {1..255})'
text=@10 scale=1.5 flag=1
last=-9 format='%d' unit='m'
last=9 format='%g' unit='m'"
    same "$(spans) $(count Pool::count)" "note::{ 0"
}

@test "fields arrive by name, typed, with enums by name and text cut, through wrappers and the thunk" {
    need_payloads
    use_pool gcc
    check_fields ./app
    use_pool clang --mode preload
    check_fields ./app
}

@test "AArch64" {
    need_payloads
    export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
    SPY=$BUILD/test/aarch64/spy.so RUNTIME=$BUILD/test/aarch64/lib
    use_pool aarch64-linux-gnu-gcc --runtime "$RUNTIME"
    check_fields qemu-aarch64 ./app
}

@test "a tool or toolkit without named fields gets the first number" {
    use_pool gcc
    spy SPY_PLAIN=1 ./app fields
    same "$(payloads | paste -sd' ')" "5000000000 1 1 16 -9 9"
    # NVTX as toolkits before 13 have it.
    mkdir -p old
    cp -r "$NVTX/nvtx3" old
    rm -f old/nvtx3/nvToolsExtPayload.h
    make -s -C "$ROOT" runtime BUILD="$PWD/old" NVTX_INCLUDE="$PWD/old" CFLAGS=-Werror
    spy LD_LIBRARY_PATH=old/lib:. ./app fields
    same "$(payloads | paste -sd' ')" "5000000000 1 1 16 -9 9"
}

@test "a range that is off evaluates nothing, and a disabled one is not even linked" {
    use_pool gcc
    has "$(spy ./app fields)" evaluated
    omits evaluated ./app fields
    omits evaluated spy NVGEN_LEVEL=user ./app fields
    omits evaluated spy 'NVGEN_FILTER=-*::plan' ./app fields
    for compiler in gcc clang; do
        CC=$compiler nvgen build pool.h -DNVGEN_DISABLE -- "${STRICT[@]}"
        omits nvgen nm -u nvgen.out/Pool.nvgen.o
    done
}

@test "allocations overlap, cross threads, and end in their own domain even once ranges are off" {
    use_pool gcc
    spy ./app memory
    same "$(spans)" "buffer:memory:10{buffer:memory:20{}buffer:memory:100{}}"
    has "$(shape)" "Pool::alloc()Pool::buffer{Pool::alloc()"
    balanced
    spy NVGEN_FILTER=Pool::buffer ./app memory
    same "$(shape)" "Pool::buffer{Pool::buffer{}Pool::buffer{}}"
    spy NVGEN_FILTER=-Pool::buffer ./app memory
    prints "" spans
}

@test "when= decides, a key may be zero, arrays end several, and a reused key keeps its new span" {
    echo 'pool_log skip' >portable.rules
    for options in '' '-DNVGEN_PORTABLE --rules portable.rules'; do
        # shellcheck disable=SC2086
        use_pool gcc $options
        spy ./app jobs
        same "$(shape | sed 's/Pool:://g')" \
            "submit()submit()job{submit()job{submit()job{wait()}wait()}}submit()job{finish(submit()}job{)count()wait()}"
    done
    has "$(spans)" "job:jobs:{"
}

@test "threads that reuse each other's keys are clean under the sanitizers, and leave no problem" {
    for sanitizer in thread address; do
        RUNTIME=$BUILD/test/$sanitizer/lib
        printf '#!/bin/sh\nexec gcc -fsanitize=%s "$@"\n' $sanitizer >cc-$sanitizer
        chmod +x cc-$sanitizer
        use_pool ./cc-$sanitizer --runtime "$RUNTIME"
        ASAN_OPTIONS=detect_leaks=1 spy setarch -R ./app fields
        ASAN_OPTIONS=detect_leaks=1 spy setarch -R ./app threads
        balanced
        same "$(count Pool::buffer)" 16000
    done
    RUNTIME=$BUILD/lib
    use_pool gcc
    nvgen run -- ./app threads
    same "$(calls Pool::buffer) $(nvgen report --format json | jq -c .problems)" "16000 []"
}

@test "a mistake in an expression is reported at its place in the annotation" {
    cat >a.h <<'END'
struct s { int x; };
int a(int size); // nvgen: args=sise
int b(struct s v); // nvgen: args=v,y(v.y)
int c(int n); // nvgen: args=r(result)
void d(int n); // nvgen: begin=x(result)
int e(double n); // nvgen: begin=x(n) bytes="n +"
int f(int n); // nvgen: args=$2 bytes=n
int g(int n); // nvgen: end=x(n, n) when=undeclared(n)
END
    refuses 1 "a.h:2:33: error: for 'a': use of undeclared identifier 'sise'; its parameters are size" nvgen build a.h
    lacks "$output" nvgen.c
    same "$(grep -o '^a.h:[0-9:]* error' <<<"$output" | cut -d: -f2,3 | sort -n | paste -sd' ')" \
        "2:33 3:35 3:39 4:32 5:34 6:36 6:46 7:30 7:39 8:31 8:42"
    for words in 'args=n(a;b)' 'args=n((a)' 'begin=x' 'begin=x(n,n)' 'when="a)"' 'args=a b' 'args=m(n++)' 'begin=x(n) when="result = 0"' 'args=n(1 /* */)'; do
        echo "int a(int n); // nvgen: $words" >a.h
        refuses 1 "a.h:1:" nvgen list a.h
    done
}

@test "C++: members, constructors, classes by value and later bases, with no added copy" {
    need_payloads
    cat >zoo.rules <<'END'
zoo::pass           args=value(given.value),z(small.z) begin=loud(result.value)
zoo::bump           args=before(*owned) begin=owned(result.get())
zoo::shout          args=text(text.c_str()),thrown(text.at(5))
zoo::Value::Value   args=* begin=value(this)
zoo::Value::~Value  end=value(this)
zoo::Both::Both     begin=both(this)
zoo::Both::right    args=more,last(!this->next)
zoo::Both::~Both    end=both(this)
zoo::Value::reveal  scoped
END
    cp "$CASES"/classes/* .
    for compiler in g++ clang++; do
        $compiler -shared -fPIC zoo.cpp -o libzoo.so
        $compiler main.cpp -L. -lzoo -o app
        CXX=$compiler nvgen build --mode preload --rules zoo.rules zoo.hpp -L. -lzoo -- "${STRICT[@]}"
        prints "$(./app)" spy LD_PRELOAD="$PWD/nvgen.out/libzoo.nvgen.so" ./app
        same "$(payloads | paste -sd,)" "value=4 z=3,before=5,given=1,given=8,given=-1,more=1 last=0,more=2 last=1"
        same "$(spans | sed 's/zoo:://g; s/:://g')" "loud{owned{value{value{value{}}}both{both{}}"
        same "$(count zoo::shout)" 1
    done
    echo 'zoo::Value::reveal args=n(1)' >zoo.rules
    refuses 1 "zoo.rules:1:27: error: expressions cannot reach" nvgen list --rules zoo.rules zoo.hpp
}

@test "a result may be a smart pointer, a small handle or a large struct, and others are refused" {
    cat >a.hpp <<'END'
#include <memory>
struct Handle { short kind, id; };
struct Large { long a, b, size; };
std::shared_ptr<int> share(); // nvgen: begin=s(result.get()) bytes=*result
Handle handle(); // nvgen: begin=s(result.id) bytes=result.id
Large large(); // nvgen: begin=s(1) bytes=result.size
END
    echo 'std::shared_ptr<int> share() { return std::make_shared<int>(5); } Handle handle() { return {1, 6}; } Large large() { return {1, 2, 7}; }' >a.cpp
    echo 'int main() { share(), handle(), large(); }' >main.cpp
    echo 'struct Pair { double x, y; }; Pair pair(); // nvgen: begin=s(result.x > 0)' >b.hpp
    refuses 1 "b.hpp:1:62: error: the result of 'pair' comes back in registers" nvgen list b.hpp
    [ "$(uname -m)" = x86_64 ] || sed -i 's/b, size/b[8], size/; s/1, 2, 7/1, {}, 7/' a.?pp
    nvgen build a.hpp
    c++ -include a.hpp main.cpp @nvgen.out/a.ldflags a.cpp -o app
    spy ./app
    same "$(spans)" "a::s:memory:5{a::s:memory:6{a::s:memory:7{"
}

@test "preload mode refuses an expression whose symbols the wrappers could not find" {
    printf 'extern int total;\nint size(void);\nint a(void); // nvgen: args=n(size()),t(total)\n' >a.h
    nvgen list a.h
    refuses 1 "a.h:3:31: error: in preload mode an expression can call 'size' only if" nvgen list --mode preload a.h
    has "$output" "a.h:3:41: error: in preload mode an expression cannot name the variable 'total'"
}

@test "an argument that its callee destroys is destroyed once" {
    printf 'extern int ends;\nstruct [[clang::trivial_abi]] Own { int n; ~Own() { ends++; } };\nvoid take(Own own); // nvgen: show=n(own.n)\n' >a.hpp
    echo 'int ends; void take(Own) {}' >a.cpp
    echo 'int main() { take({7}); return ends - 1; }' >main.cpp
    CXX=clang++ nvgen build a.hpp
    clang++ -include a.hpp main.cpp @nvgen.out/a.ldflags a.cpp -o app
    spy ./app
    same "$(shape)" "a::take(n=7)()"
}
