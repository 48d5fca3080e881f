#!/usr/bin/env bats
# show=, nvgen_bucket and NVGEN_SHOW.
# shellcheck disable=SC2154,SC2046,SC2016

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
    has "$output" "a.hpp:6:50: error: 'args=', 'show=' and 'end=' are read before the call"
    echo 'int a(int n); // nvgen: show=n+1' >a.h
    refuses 1 "a.h:1:30: error: 'show=' takes parameters" nvgen list a.h
}
