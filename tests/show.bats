#!/usr/bin/env bats
# show=, nvgen_bucket and NVGEN_SHOW.
# shellcheck disable=SC2154,SC2046,SC2016,SC2086

load support/common

names() {
    awk -F'\t' '$3 ~ /^(push|start|mark)$/ { print $5 }' spy.log
}

# check_geo COMMAND...
check_geo() {
    prints "331 0" spy "$@"
    balanced
    prints "Geo::run(rows=3, cols=1024, mode=Exact)
Geo::run(rows=-9223372036854775808, cols=0, mode=-7)
Geo::apply(expr=add(aaaaaaaaaaaaaaaaaaaa,%s%n), again=add(aaaaaaaaaaaaaaaaaaaa,%s%n))
Geo::apply
Geo::find(name=mesh, part=cell)
Geo::find(name=ab$(printf '€%.0s' {1..84}), part=)
Geo::tick(ratio=-2.5, buffer=0x0)" names
    same "$(deepest) $(grep -c 'register.*=' spy.log)" "1 0"
    has "$(cat spy.log)" $'mode=Exact)\ttext\tFF102030\twork\t'
    if [ -e "$NVTX/nvtx3/nvToolsExtPayload.h" ]; then
        has "$(cat spy.log)" $'\trows=3 scale=0.5\n'
        has "$(cat spy.log)" $'\tname=\'mesh\' part=\'cell\'\n'
    fi
    spy NVGEN_SHOW=1 NVGEN_FILTER=Geo::run "$@"
    prints "Geo::run(rows=3, cols=1024, mode=Exact, scale=0.5)
Geo::run(rows=-9223372036854775808, cols=0, mode=-7, scale=1e+20)" names
}

@test "values follow the label in an overlay, under gcc and clang" {
    cp "$CASES"/show/* .
    overlay geo.hpp geo.cpp
    for compiler in "g++ -fsanitize=address" "clang++ -O2 -Wconversion"; do
        $compiler -std=c++17 "${STRICT[@]}" -pedantic "${FLAGS[@]}" main.cpp "$COPY/geo.cpp" -o app
        check_geo ./app
    done
}

@test "and through the thunk, in link and preload mode" {
    cp "$CASES"/show/* .
    c++ -shared -fPIC geo.cpp -o libgeo.so
    c++ -c main.cpp
    nvgen build geo.hpp -- "${STRICT[@]}"
    c++ main.o @nvgen.out/Geo.ldflags -L. -lgeo -o app
    check_geo ./app
    same "$(listed 'select(.label == "Geo::run") | [.show, .args] | tojson' geo.hpp)" '[["rows","cols","mode"],["rows","scale"]]'
    CXX=clang++ nvgen build --mode preload geo.hpp -L. -lgeo -- "${STRICT[@]}"
    c++ main.o -L. -lgeo -o app
    check_geo LD_PRELOAD="$PWD/nvgen.out/libGeo.nvgen.so" ./app
}

@test "a template shows its type parameters and each instantiation's strings, and warns of what it cannot show" {
    mkdir include
    cat >include/geo.hpp <<'END'
#include <string>
namespace geo {
struct op { std::string str() const { return "add(a,b) and more than fits in place"; } };
struct list { const char *data() const { return "no string"; } };
// nvgen: show=rows,expr(op.str()),T,N,text(op.str().c_str())
template <class T, int N, class Op> void run(Op op, int rows) { (void)op, (void)rows; }
template <class K> struct box {
    template <class V> void put(V value) { (void)value; } // nvgen: show=key(K),value args=value
    template <class V> void all(V value, int n) { (void)value, (void)n; } // nvgen: show=*
};
}
END
    cat >main.cpp <<'END'
#include <geo.hpp>
int main() {
    geo::run<float, 2>(geo::op(), 3);
    geo::box<geo::box<char> > box;
    box.put(std::string("one")), box.put("two"), box.put(1.5), box.put(-1), box.put((int *)16), box.all(std::string(), 4);
#ifdef ODD
    box.put(geo::list());
#endif
}
END
    overlay include/geo.hpp -Iinclude
    text='add(a,b) and more than fits in place'
    for compiler in "g++ -std=c++98 -fsanitize=address" "clang++ -std=c++20 -O2"; do
        $compiler "${STRICT[@]}" "${FLAGS[@]}" main.cpp -o app
        spy ./app
        prints "geo::run(rows=3, expr=$text, T=float, N=2, text=$text)
$(printf 'geo::box::put(key=geo::box<char>, value=%s)\n' one two 1.5 -1 0x10)
geo::box::all(n=4)" names
        run -0 $compiler -DODD "${FLAGS[@]}" main.cpp -o app
        [[ $output =~ geo.hpp:8:[0-9]+:\ warning:.*shows\ as\ \'\?\' ]]
        spy ./app
        has "$(names)" 'value=?)'
    done
}

@test "a field that cannot be shown is an error at the annotation" {
    cat >a.hpp <<'END'
#include <string>
inline void a(std::wstring wide) {} // nvgen: show=wide
inline void b(int n) {} // nvgen: show=n,n
inline void c(std::string key) {} // nvgen: begin=s(key)
template <class T> void d(T) {} // nvgen: show=U
inline int e(int n) { return n; } // nvgen: show=result
END
    refuses 1 "a.hpp:2:52: error: a field is a number, an enum, a pointer or text" nvgen list --mode overlay a.hpp
    has "$output" "a.hpp:3:42: error: the field 'n' is given twice"
    has "$output" "a.hpp:4:53: error: a span's key is an integer or a pointer"
    has "$output" "a.hpp:5:48: error: for 'd': use of undeclared identifier 'U'"
    has "$output" "a.hpp:6:50: error: 'args=', 'show=', 'end=' and a 'when=' with no span are read before the call"
    echo 'int a(int n); // nvgen: show=n+1' >a.h
    refuses 1 "a.h:1:30: error: 'show=' takes parameters" nvgen list a.h
}

# A C library, and a client with that body.
use_grid() {
    cat >grid.h <<'END'
enum side { LEFT = -1, RIGHT = 1 };
int grid_asked(void); // nvgen: level=all
int grid_fill(unsigned long n, enum side side); // nvgen: show=n,asked(grid_asked()) args=side,n
int grid_size(long n); // nvgen: unique show=n(nvgen_bucket(n))
int grid_log(const char *format, ...); // nvgen: show=a($1),b($1),c($1),d($1),e($1),f($1),g($1),h($1),i(1)
int grid_scale(double by); // nvgen: args=by
END
    cat >grid.c <<'END'
#include <stdio.h>
#include "grid.h"
int grid_asked(void) { return puts("asked") < 0; }
int grid_fill(unsigned long n, enum side side) { return n + side; }
int grid_size(long n) { return n; }
int grid_log(const char *format, ...) { return *format; }
int grid_scale(double by) { return by; }
END
    printf '#include <locale.h>\n#include <stdio.h>\n#include "grid.h"\nint main(int n, char **given) { %s return 0; }' "$1" >main.c
    cc -shared -fPIC grid.c -Wl,-soname,libgrid.so -o libgrid.so
    cc main.c -L. -lgrid -o app
}

@test "in C and in ship mode: nothing is evaluated while off, sizes go into buckets, and a long name is cut" {
    use_grid 'grid_fill(-1, LEFT); for (long i = -1; i < 6; i++) grid_size(i); grid_size((1L << 62) - 1); grid_size((1L << 62) + 1); grid_log(given[1]);'
    nvgen build --mode ship grid.h -L. -lgrid -- "${STRICT[@]}" -Wconversion
    cc -shared -fPIC grid.c @nvgen.out/grid.ldflags -o libgrid.so
    cp nvgen.out/{libgrid.nvgen.so,libnvgen.so.3} .
    euros() { printf '€%.0s' $(seq "$1"); }
    prints asked spy NVGEN_SHOW=1 ./app x
    balanced
    prints "grid::fill(n=18446744073709551615, asked=0, side=LEFT)
$(printf 'grid::size(n=%s)\n' -1 0 1 2 4 4 8 4611686018427387904 4611686018427387905)
grid::log($(printf '%s=x, ' {a..h})i=1)" names
    nvgen run --quiet -- ./app "$(euros 90)"
    prints 1 calls "grid::log($(printf "%s=$(euros 85), " {a..g})h=$(euros 73))"
    prints "" ./app x
    prints "" spy NVGEN_LEVEL=user ./app x
    prints "" spy NVGEN_FILTER=-grid::fill ./app x
    refuses 0 "NVGEN_SHOW=yes is not 0 or 1; using 0" spy NVGEN_SHOW=yes ./app x
    has "$(shape)" "asked=0)("
}

@test "run --show shows args=, and tune and throttling go by the label alone" {
    use_grid 'for (int i = 0; i < 100000; i++) grid_scale(i % 3 + 0.5);'
    run -0 nvgen run --show grid.h -- ./app
    lacks "$output" "got no call"
    same "$(calls 'grid::scale(by=1.5)') $(calls grid::scale)" "33333 0"
    [[ $(nvgen tune --budget 0.001) =~ ^label:grid::scale\ +skip\ +#\ 100000\ calls,[^#]*$ ]]
    NVGEN_THROTTLE=30,1000000 run -0 nvgen run --show grid.h -- ./app
    has "$output" "Throttled: grid::scale. "
    prints '[100000,[true,true,true],true]' report '[.ranges[] | select(.label | startswith("grid"))] | [(map(.calls) | add), map(.throttled), all(.calls > 28000)]'
    nvgen run --quiet grid.h -- ./app
    same "$(calls grid::scale)" 100000
}

@test "a number has a point in every locale" {
    printf '<code_set_name> ASCII\nCHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n' >ascii
    printf 'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n' >comma.txt
    run localedef -c -f ./ascii -i ./comma.txt ./comma # which complains of the other categories
    use_grid 'setlocale(LC_NUMERIC, "comma"); printf("%g", 2.5); grid_scale(2.5); grid_scale(-1 / 0.0);'
    prints 2,5 spy LOCPATH="$PWD" nvgen run --show grid.h -- ./app
    same "$(shape)" "grid::scale(by=2.5)()grid::scale(by=-inf)()"
}

@test "under nvcc, in a function for host and device" {
    need_cuda
    mkdir include
    cat >include/k.cuh <<'END'
#include <string>
struct op { std::string str() const { return "add"; } };
// nvgen: show=T,n(nvgen_bucket(n)),expr(given.str()),plain(op().str())
template <class T, class Op> __host__ __device__ int run(Op given, int n) { return n; }
END
    printf '#include <k.cuh>\n__global__ void kernel() { run<int>(op(), 1); }\nint main() { return run<float>(op(), 3) - 3; }' >main.cu
    overlay include/k.cuh -Iinclude
    nvcc -Werror all-warnings $(cat out/*.cflags) main.cu $(cat out/*.ldflags) -o app
    spy ./app
    prints "k::run(T=float, n=4, expr=add, plain=add)" names
}

@test "overloads with the same label and fields keep their own types, and their own choice of show= or args=" {
    mkdir include
    cat >include/a.hpp <<'END'
inline void put(int) {} // nvgen: show=n($1)
inline void put(double) {} // nvgen: show=n($1)
inline void put(const char *) {} // nvgen: show=n($1)
inline void put(short) {} // nvgen: args=n($1)
END
    printf '#include <a.hpp>\nint main() { for (int i = 0; i < 2; i++) put(-1), put(0.5), put("x"), put((short)2); }' >main.cpp
    overlay include/a.hpp -Iinclude
    c++ "${STRICT[@]}" "${FLAGS[@]}" main.cpp -o app
    spy ./app
    once='a::put(n=-1)()a::put(n=0.5)()a::put(n=x)()a::put()'
    prints "$once$once" shape
}
