#!/usr/bin/env bats
# nvgen check: each finding where it should be, and nowhere else.
# shellcheck disable=SC2154,SC2016

load support/common

# findings FILTER ARGUMENTS...
findings() {
    { nvgen check --json "${@:2}" || true; } | jq -r ".findings[] | $1"
}

quiet() {
    run -0 nvgen check "$@"
    same "$output" "no findings"
}

@test "mistakes in annotations and shared labels come all at once, as text and as JSON, and nothing is written" {
    printf 'void a(void); // nvgen: scopd\nvoid b(void); // nvgen: label=x\nvoid c(void); // nvgen: label=x\n' >a.h
    refuses 1 "a.h:1:25: error: unknown word 'scopd'" nvgen check a.h
    has "$output" "2 findings"
    same "$(findings '"\(.kind) \(.file):\(.line)"' a.h)" $'annotation a.h:1\ncollision a.h:3'
    same "$(ls)" a.h
    echo 'void broken(' >b.h
    same "$(findings .file b.h | sort -u)" b.h
    printf 'void a(void);\nvoid b(void); // nvgen: label=x\n' >a.h
    quiet a.h
    same "$(nvgen check --json a.h | jq -c .)" '{"format":1,"findings":[]}'
}

@test "--ignore leaves out a kind, but not the reason why a check could not finish" {
    printf 'void a(void); // nvgen: scopd\nvoid b(void); // nvgen: label=x\nvoid c(void); // nvgen: label=x\nvoid d(void);\n' >a.h
    refuses 1 "1 finding" nvgen check --ignore collision a.h
    lacks "$output" "the other function"
    prints $'collision\ncoverage' findings .kind --coverage --ignore annotation a.h
    quiet --coverage --ignore annotation --ignore collision --ignore=coverage a.h
    refuses 2 "annotation or collision or input or label or coverage or branch or binary or baseline, not 'labels'" nvgen check --ignore labels a.h
    echo 'void broken(' >b.h
    refuses 1 "error" nvgen check --ignore annotation --ignore input b.h
    has "$(findings .file --ignore annotation --ignore input b.h)" b.h
}

@test "labels written for NVTX by hand must start with their function's" {
    cat >geo.cpp <<'END'
#include <nvtx3/nvToolsExt.h>
#include <string>
#define RANGE(name) nvtxRangePushA(name)
namespace Geo { class BVH {
    template <class T> void query(T, std::string more) {
        nvtxRangePushA("counts");
        RANGE("Geo:BVH:" "two_pass");
        nvtxRangePushA("Geo::BVH::query::fine");
        nvtxMarkA(("Geo::BVH::query::" + more + "tail").c_str());
        nvtxEventAttributes_t event = {};
        event.message.ascii = "Geo::BVH::build";
        nvtxMarkA("Geo::BVH::query_all");
        std::string other("no label");
    }
}; }
END
    same "$(findings '"\(.line) \(.label) \(.suggestion)"' geo.cpp -isystem "$NVTX")" "6 counts Geo::BVH::query::counts
7 Geo:BVH:two_pass Geo::BVH::query::two_pass
11 Geo::BVH::build Geo::BVH::query::build
12 Geo::BVH::query_all Geo::BVH::query::query_all"
    refuses 1 'geo.cpp:6:24: error: the label "counts" does not start with Geo::BVH::query; use "Geo::BVH::query::counts"' nvgen check geo.cpp -isystem "$NVTX"
    printf '// nvgen: file name=Geo\ntypedef struct geo_mesh geo_mesh;\nvoid geo_mesh_refine(geo_mesh *); // nvgen: scoped\n' >geo.h
    printf '#include <nvtx3/nvToolsExt.h>\n#include "geo.h"\nvoid geo_mesh_refine(geo_mesh *m) { nvtxMarkA("Geo::mesh::refine::split"); }' >geo.c
    quiet geo.h geo.c -isystem "$NVTX"
    sed -i 's/Geo::mesh::refine::split/split/' geo.c
    same "$(findings .suggestion geo.h geo.c -isystem "$NVTX")" Geo::mesh::refine::split
}

@test "and those for NVTX3's C++ classes" {
    [ -e "$NVTX/nvtx3/nvtx3.hpp" ] || skip "needs NVTX from the CUDA Toolkit"
    cat >a.hpp <<'END'
#include <nvtx3/nvtx3.hpp>
namespace a { struct d { static constexpr const char *name = "a"; };
template <class T> void f(T t) { nvtx3::scoped_range one{"one"}; nvtx3::scoped_range_in<T> two{"two", t}; nvtx3::mark("three"); }
inline void g() { nvtx3::scoped_range_in<d> fine{"a::g"}; nvtx3::unique_range four{nvtx3::message{"four"}}; } }
END
    same "$(findings .suggestion a.hpp -isystem "$NVTX" | paste -sd' ')" "a::f::one a::f::two a::f::three a::g::four"
}

@test "and Kokkos' regions, kernels and views" {
    cat >kokkos.hpp <<'END'
#include <string>
namespace Kokkos { template <class... T> struct View { View(); template <class L> View(const L &, int); };
template <class... T> int view_alloc(T...); template <class F> void parallel_for(const std::string &, int, F);
namespace Profiling { void pushRegion(const std::string &); struct ScopedRegion { ScopedRegion(std::string); }; } }
END
    cat >bvh.hpp <<'END'
#include "kokkos.hpp"
namespace ArborX { template <class Space> struct BVH {
    using Nodes = Kokkos::View<int *, Space>;
    BVH() : nodes("nodes", 1), leaves(Kokkos::view_alloc(Space(), "ArborX::BVH::leaves"), 1) { Kokkos::Profiling::pushRegion("build"); }
    void query() {
        Kokkos::Profiling::ScopedRegion guard("ArborX::BVH::query");
        Nodes counts("counts", 1), fine("ArborX::BVH::offsets", 1);
        Kokkos::View<int *> plain(Kokkos::view_alloc(Space(), "plain"), 1);
        Kokkos::parallel_for("ArborX::BVH::fill", 1, [=](int) { parallel_for("no label"); });
    }
    static void parallel_for(const char *);
    Nodes nodes, leaves;
}; }
END
    same "$(findings .suggestion bvh.hpp | sed 's/ArborX::BVH:://' | paste -sd' ')" "nodes BVH::build query::counts query::plain query::fill"
}

@test "--coverage wants a range or skip on each public function" {
    printf 'struct A { A(const A &) = delete; virtual void pure() = 0; void open();\nint size() { return 0; }\nprivate: void hidden(); };\n// nvgen: skip\nvoid left();\n// nvgen: scoped\nvoid done();' >a.hpp
    same "$(findings '"\(.kind) \(.line)"' --coverage a.hpp | paste -sd,)" "coverage 1,coverage 2"
    refuses 1 "'A::size()' has no range (inline: use --mode overlay)" nvgen check --coverage --all a.hpp
    echo 'A::size skip' >a.rules
    quiet --coverage --all --rules a.rules a.hpp
}

@test "--baseline finds labels and symbols that are gone" {
    use_geo
    nvgen list --json geo.h | sed '1s/^/\xEF\xBB\xBF/; s/$/\r/' >old.json
    echo 'void geo_new(void); // nvgen: scoped' >>geo.h
    quiet --baseline old.json geo.h
    sed -i 's/nvgen: mark/nvgen: mark label=beat/; /geo_version/d' geo.h
    same "$(findings .message --baseline old.json geo.h | cut -d';' -f1)" "the label Geo::tick of 'geo_tick' is gone (the function is now Geo::beat)
the symbol geo_version of 'geo_version' is gone"
    echo '{"functions": [' >old.json
    refuses 1 "'nvgen list --json' prints a manifest" nvgen check --baseline old.json geo.h
}

@test "--binary, link mode: missing flags, a call within one object, and LTO" {
    use_geo
    nvgen build -o out geo.h
    cc main.o @out/Geo.ldflags -L. -lgeo -o app
    quiet --binary app geo.h
    strip app
    refuses 1 "it is stripped" nvgen check --binary app geo.h
    cc main.o -L. -lgeo -o app
    refuses 1 "it has no wrapper of Geo; link it with Geo.ldflags" nvgen check --binary app geo.h
    cc main.o @out/Geo.ldflags geo.c -o app
    same "$(findings .label --binary app geo.h)" Geo::mesh::split
    refuses 1 "from 'geo_mesh_refine' past its wrapper: the call is within one object; use --mode overlay" nvgen check --binary app geo.h
    for level in -O0 -O2; do
        cc $level -flto main.c @out/Geo.ldflags geo.c -o app
        refuses 1 "-flto" nvgen check --binary app geo.h
        has "$output" "--mode overlay"
    done
    aarch64-linux-gnu-gcc main.c out/Geo.nvgen.c -I"$BUILD/include" geo.c "$BUILD/test/aarch64/lib/libnvgen.a" \
        "-Wl$(jq -j '.functions[] | select(.label) | ",--wrap=" + .name' out/Geo.nvgen.json)" -o app
    same "$(findings .label --binary app geo.h)" Geo::mesh::split
    refuses 1 "is not a linked program" nvgen check --binary main.o geo.h
}

@test "--binary, the other modes: any link order, static linking, a missing filter, an original" {
    use_geo
    nvgen build --mode preload -o out geo.h
    cc main.o @out/Geo.ldflags -L. -lgeo -o app
    quiet --mode preload --binary app geo.h
    cc main.o -L. -lgeo @out/Geo.ldflags -o app
    quiet --mode preload --binary app geo.h
    cc main.o geo.c -o static
    refuses 1 "is linked statically, where no shared wrapper reaches it; use --mode link" nvgen check --mode preload --binary static geo.h

    nvgen build --mode ship -o out geo.h
    refuses 1 "does not name libGeo.nvgen.so" nvgen check --mode ship --binary libgeo.so geo.h
    cc -shared -fPIC geo.c @out/Geo.ldflags -o libgeo.so
    cc main.o -L. -lgeo -o app
    refuses 1 "libGeo.nvgen.so is not beside" nvgen check --mode ship --binary app geo.h
    cp out/*.so* .
    quiet --mode ship --binary app geo.h

    nvgen build --mode overlay -o out geo.h geo.c
    refuses 1 "has no guard; compile the copy of 'geo.c'" nvgen check --mode overlay --binary static geo.h geo.c
    cc @out/Geo.cflags "out/overlay$PWD/geo.c" main.o @out/Geo.ldflags -o app
    quiet --mode overlay --binary app geo.h geo.c
}

@test "the examples are clean" {
    cd "$ROOT/examples"
    quiet geo/include/geo.h geo/geo.c -Igeo/include
    quiet --mode preload cxx/shapes.hpp cxx/shapes.cpp
    quiet --mode ship ship/stats.h ship/stats.c
    quiet --mode overlay --coverage tree/include/tree.hpp
    quiet --mode overlay ranks/heat.c --pkg ompi
    quiet --coverage --rules library/primes.rules library/include/primes.hpp library/primes.cpp -Ilibrary/include
    quiet --rules sqlite3
    need_cuda
    quiet cuda/pipeline.cu
    quiet --rules curand
}
