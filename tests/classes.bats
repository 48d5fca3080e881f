#!/usr/bin/env bats
# C++: every kind of symbol, its labels, and real libraries.
# shellcheck disable=SC2154,SC2034,SC2046

load support/common

FUNCTIONS='pick()pick()pass()bump()shout()flip()sum()plain()fail()'
MEMBERS='Value::Value()Value::Value()Value::make()Value::get()Value::operator+(Value::Value())Value::get()Value::~Value()Value::operator bool()Value::hide()Value::reveal()Value::through()operator==()Value::Value()Value::~Value()Value::~Value()'
SECOND_BASE='Both::Both()Both::Both()Both::right(Both::right())Both::name()Both::self()Both::~Both(Both::~Both(Right::~Right()Left::~Left())Right::~Right()Left::~Left())'
VIRTUAL_BASE='Leaf::Leaf(Root::Root()Branch::Branch())Branch::which()Leaf::~Leaf(Branch::~Branch()Root::~Root())'

zoo_shape() {
    shape | sed 's/zoo:://g'
}

# use_zoo COMPILER FLAGS...
use_zoo() {
    cp "$CASES"/classes/* .
    "$@" -shared -fPIC zoo.cpp -o libzoo.so
    "$@" -c main.cpp
    "$1" main.o -L. -lzoo -o plain
}

preloaded() {
    prints "$(./plain)" spy LD_PRELOAD="$PWD/nvgen.out/libzoo.nvgen.so" ./plain
}

@test "preload gives one range for each call, construction and destruction, with or without the library" {
    for compiler in g++ clang++; do
        use_zoo $compiler -O0
        for library in '' --library=libzoo.so; do
            CXX=$compiler nvgen build --all --mode preload zoo.hpp $library -- "${STRICT[@]}"
            preloaded
            same "$(zoo_shape)" "$FUNCTIONS$MEMBERS$SECOND_BASE$VIRTUAL_BASE"
        done
    done
}

@test "optimized libraries, whose thunks jump or hold copies, give one range a virtual call" {
    for compiler in g++ clang++; do
        use_zoo $compiler -O2
        nvgen build --all --mode preload zoo.hpp -L. -lzoo
        preloaded
        balanced
        for expected in Both::right=2 Both::name=1 Both::self=1 Both::~Both=2 Branch::which=1 Leaf::~Leaf=1 Leaf::Leaf=1; do
            same "${expected%=*}=$(count "zoo::${expected%=*}")" "$expected"
        done
    done
}

@test "link mode, in each standard, with each linker" {
    for pair in g++:11:bfd clang++:14:gold g++:17:mold clang++:20:lld; do
        IFS=: read -r compiler standard linker <<<"$pair"
        use_zoo "$compiler" "-std=c++$standard"
        CXX=$compiler nvgen build --all zoo.hpp "-std=c++$standard" -- "${STRICT[@]}"
        "$compiler" "-fuse-ld=$linker" main.o @nvgen.out/zoo.ldflags -L. -lzoo -o app
        prints "$(./plain)" spy ./app
        has "$(zoo_shape)" "${FUNCTIONS}Value::Value()Value::Value()Value::make()"
        balanced
        "$compiler" "-std=c++$standard" "-fuse-ld=$linker" main.o @nvgen.out/zoo.ldflags zoo.cpp -o static
        prints "$(./plain)" spy ./static
        same "$(count zoo::Leaf::Leaf)" 1
    done
}

@test "ship mode" {
    use_zoo g++
    expected=$(./plain)
    nvgen build --all --mode ship -o . zoo.hpp
    g++ -shared -fPIC zoo.cpp @zoo.ldflags -o libzoo.so
    same "$(spy ./plain)" "$expected"
    # Unlike preload mode, it sees the call through a pointer to a member.
    same "$(zoo_shape)" "$FUNCTIONS${MEMBERS/through()/through(Value::get())}$SECOND_BASE$VIRTUAL_BASE"
}

@test "AArch64" {
    export CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
    SPY=$BUILD/test/aarch64/spy.so
    use_zoo $CXX
    nvgen build --all --mode preload --runtime "$BUILD/test/aarch64/lib" zoo.hpp
    prints "$(qemu-aarch64 ./plain)" spy qemu-aarch64 -E LD_PRELOAD="$PWD/nvgen.out/libzoo.nvgen.so" ./plain
    same "$(zoo_shape)" "$FUNCTIONS$MEMBERS$SECOND_BASE$VIRTUAL_BASE"
}

@test "marks and unique ranges count a construction once too" {
    use_zoo g++
    for kind in mark unique; do
        sed "/^namespace zoo/i // nvgen: $kind" zoo.hpp >annotated.hpp
        nvgen build --mode preload annotated.hpp
        preloaded
        same "$(count zoo::Leaf::~Leaf) $(count zoo::Both::~Both) $(count zoo::Both::self) $(count zoo::Value::Value)" "1 2 1 4"
    done
}

@test "a delegating constructor shares its range, unless the two differ in label or span" {
    cat >d.hpp <<'END'
struct Plain { Plain(); Plain(int n); };
struct Named {
    Named(); // nvgen: label=empty
    Named(int n);
};
struct Owner {
    Owner();
    Owner(int n); // nvgen: begin=life(this)
};
END
    for class in Plain Named Owner; do
        echo "$class::$class() : $class(1) {} $class::$class(int) {}"
    done | c++ -shared -fPIC -include d.hpp -x c++ - -o libd.so
    echo 'int main() { Plain a; Named b; Owner c; }' | c++ -include d.hpp -x c++ - -L. -ld -o app
    nvgen build --all --mode preload d.hpp -L. -ld
    spy LD_PRELOAD="$PWD/nvgen.out/libd.nvgen.so" ./app
    same "$(shape | sed 's/[A-Za-z]*:://g')" 'Plain()empty(Named())Owner(Owner()life{)'
}

@test "preloaded C++ wrappers bring no C++ runtime into a process" {
    cp "$CASES/classes/zoo.hpp" .
    nvgen build --all --mode preload zoo.hpp
    omits stdc++ readelf -d nvgen.out/libzoo.nvgen.so
}

@test "annotations on classes and namespaces cover their public functions, and rename their parts" {
    cat >geo.h <<'END'
namespace geo {
// nvgen: scoped label=BVH domain=Trees
class BoundingVolumeHierarchy {
public:
    void query();
    void size(); // nvgen: skip
    // nvgen: level=user
    struct Node { void visit(); };
    template <class T> void each(T);
    int depth() { return 1; }
protected:
    void rebalance();
private:
    void chosen(); // nvgen: mark
};
// nvgen: unique label=""
namespace io::text { void read(); }
// nvgen: category=only
struct Unselected { void idle(); };
namespace Detail { // nvgen: scoped
void helper();
void named(); // nvgen: scoped
}
}
END
    same "$(listed '[.name, .label, .kind, .domain, .level, (.reason // "" | split(":")[0])] | map(. // empty) | join(" ")' geo.h)" \
        "geo::BoundingVolumeHierarchy::query geo::BVH::query scoped Trees api
geo::BoundingVolumeHierarchy::size skip
geo::BoundingVolumeHierarchy::Node::visit geo::BVH::Node::visit scoped Trees user
geo::BoundingVolumeHierarchy::each template
geo::BoundingVolumeHierarchy::depth inline
geo::BoundingVolumeHierarchy::rebalance not public
geo::BoundingVolumeHierarchy::chosen geo::BVH::chosen mark Trees api
geo::io::text::read geo::io::read unique geo api
geo::Unselected::idle not selected
geo::Detail::helper geo::Detail::helper scoped geo internal
geo::Detail::named geo::Detail::named scoped geo api"
}

@test "a class's annotation reaches its friends and its members' specializations" {
    cat >a.hpp <<'END'
#include <type_traits>
struct A { friend void swap(A &, A &); }; // nvgen: mark
// nvgen: unique label=Bag
template <class T> struct B { void f(); };
template <> void B<int>::f();
END
    same "$(listed 'select(.label) | .label + " " + .kind' a.hpp)" $'a::swap mark\na::Bag::f unique'
    echo 'template <class T> typename std::enable_if<std::is_integral<T>::value, T>::type g(T); template <> int g<int>(int);' >>a.hpp
    has "$(nvgen list --all a.hpp)" "gcc and clang name its symbol differently"
}

@test "a delete through a virtual base that a template brings, and recursion in a thunk's copy" {
    cat >a.hpp <<'END'
#include <ostream>
struct Log : std::ostream { Log(); ~Log(); };
struct Root { virtual ~Root() {} long id; };
struct Mid : virtual Root {};
template <class B> struct Mixin : B {};
struct Mixed : Mixin<Mid> { ~Mixed(); };
struct Q { virtual long f(int) = 0; };
struct Twice : Root, Q { long f(int) override; };
END
    cat >a.cpp <<'END'
#include "a.hpp"
Log::Log() {} Log::~Log() {} Mixed::~Mixed() {}
long Twice::f(int n) { Twice *volatile self = this; return n ? 1 + self->f(n - 1) : 0; }
END
    cat >main.cpp <<'END'
#include "a.hpp"
int main() { std::ios *volatile a = new Log; Root *volatile b = new Mixed; delete a; delete b; Twice t; Q *volatile q = &t; return q->f(1) - 1; }
END
    nvgen build --all --mode preload a.hpp
    for compiler in g++ clang++; do
        $compiler -O2 -shared -fPIC a.cpp -o liba.so
        $compiler main.cpp -L. -la -o app
        spy LD_PRELOAD="$PWD/nvgen.out/liba.nvgen.so" ./app
        same "$(shape)" 'a::Log::Log()a::Log::~Log()a::Mixed::~Mixed()a::Twice::f(a::Twice::f())'
    done
}

@test "labels have no template arguments, and what has no symbol has its reason" {
    cat >a.hpp <<'END'
#include <vector>
template <class T> struct Box { Box(); void open(); friend void peek(Box); };
template <class T> void Box<T>::open() {}
template <> struct Box<int> { Box(); operator std::vector<int>(); bool operator<(Box); Box(Box &) = delete; };
template <class T> void each(T);
template <> void each<int>(int);
struct Late { void later(); virtual void pure() = 0; };
inline void Late::later() {}
namespace { void local(); }
END
    same "$(listed '.label // (.name + " " + (.reason | split(":")[0]))' --all a.hpp)" "Box::Box template
Box::open template
peek template
a::Box::Box
a::Box::operator std::vector
a::Box::operator<
Box::Box deleted
each template
a::each
Late::later inline
Late::pure pure virtual
local internal linkage"
    echo '// nvgen: scoped
template <class T>
void chosen(T);' >b.hpp
    refuses 1 "b.hpp:3:6: error: cannot wrap 'chosen' in link mode (template" nvgen list b.hpp
}

@test "the language and the standard follow the header" {
    printf '#ifdef __cplusplus\nnamespace n { void f(); }\n#endif\n' >hidden.h
    same "$(labels --all hidden.h)" n::f
    echo 'template <class T> concept any = true; void f();' >new.h
    same "$(labels --all new.h)" new::f
    echo 'void f() throw(int);' >old.hpp
    same "$(labels --all old.hpp)" old::f
    echo 'void f(int);' >either.h
    same "$(listed '.symbols[]' --all either.h) $(listed '.symbols[]' --all -x c++ either.h)" "f _Z1fi"
    printf 'class A { public: void f(); };\nmystery g();\n' >broken.h
    refuses 1 "broken.h:2:1: error: unknown type name 'mystery'" nvgen list --all broken.h
    lacks "$output" broken.h:1
}

@test "a CUDA header's host functions are wrapped, and its kernels have their reason" {
    need_cuda
    printf '__global__ void kernel(int);\n__device__ int inner();\n__host__ __device__ int both();\nvoid launch(cudaStream_t);\n' >a.cuh
    same "$(listed '.label // (.reason | split(":")[0])' --all a.cuh | paste -sd,)" "kernel,device function,a::both,a::launch"
    nvgen build --all a.cuh
}

# real LIBRARY NAME HEADER CODE: CODE is the body of a client's main.
real() {
    read -ra flags < <(pkg-config --cflags --silence-errors "$1" || echo)
    printf '#include <%s>\n#include <iostream>\n#include <sstream>\nint main() { %s }\n' "$3" "$4" >client.cpp
    c++ "${flags[@]}" -c client.cpp
    covers "$(cc -print-file-name="lib$1.so")" "$3" "-l$1" "${flags[@]}"
    same_when_wrapped client.o "-l$1" "$2" "$3" "-l$1" "${flags[@]}"
}

@test "tinyxml2" {
    real tinyxml2 tinyxml2 tinyxml2.h 'tinyxml2::XMLDocument d; d.Parse("<a n=\"4\"><b/></a>"); d.RootElement()->SetAttribute("m", 2.5); d.Print();'
    same "$(count tinyxml2::XMLDocument::XMLDocument)" 1
}

@test "pugixml" {
    real pugixml pugi pugixml.hpp 'pugi::xml_document d; d.load_string("<a n=\"4\"><b/></a>"); std::cout << d.child("a").attribute("n").as_int(); try { d.select_nodes("]["); } catch (std::exception &e) { std::cout << e.what(); }'
    same "$(count pugi::xml_document::load_string)" 1
}

@test "leveldb" {
    real leveldb leveldb leveldb/db.h 'leveldb::DB *db; leveldb::Options o; o.create_if_missing = true; leveldb::DB::Open(o, "db", &db); db->Put({}, "k", "v"); std::string v; std::cout << db->Get({}, "k", &v).ToString() << v << db->Get({}, "x", &v).ToString(); delete db;'
    same "$(count leveldb::DB::Open)" 1
}

@test "yaml-cpp" {
    real yaml-cpp YAML yaml-cpp/yaml.h 'YAML::Node n = YAML::Load("{a: [1, 2]}"); std::cout << n["a"][1].as<int>() << YAML::Dump(n); try { YAML::Load("[}"); } catch (std::exception &e) { std::cout << e.what(); }'
    same "$(count YAML::Dump)" 1
}

@test "jsoncpp, and its calls in cmake" {
    real jsoncpp Json json/json.h 'Json::Value v; std::istringstream in("{\"a\": [1, 2.5]}"); in >> v; v["b"] = "c"; std::cout << v; try { v.asInt(); } catch (std::exception &e) { std::cout << e.what(); }'
    prints "$(/usr/bin/cmake -E capabilities)" nvgen run --all --pkg jsoncpp json/json.h -- /usr/bin/cmake -E capabilities
    [ "$(calls 'Json::Value::operator[]')" -gt 10 ]
}
