#!/usr/bin/env bats
# C++20 modules in an overlay.
# shellcheck disable=SC2154,SC2086

load support/common

UNITS=(shapes.cppm geo.cppm mesh.cpp main.cpp)

# These take flags, and then the units in the order of their imports.
with_gcc() {
    g++ -std=c++20 -fmodules-ts "${STRICT[@]}" -x c++ "${@:2}" -x none $1 -o app
}

with_clang() {
    local clang=("$(printf '%s\n' /usr/lib/llvm-*/bin/clang++ | sort -V | tail -n 1)" -std=c++20 "${STRICT[@]}" -Qunused-arguments -fprebuilt-module-path=.)
    local unit name objects=()
    for unit in "${@:2}"; do
        name=$(sed -n 's/^export module \([^;]*\);.*/\1/p' "$unit" | tr : -)
        "${clang[@]}" $1 -c "$unit" ${name:+"-fmodule-output=$name.pcm"}
        objects+=("$(basename "${unit%.*}").o")
    done
    "${clang[@]}" "${objects[@]}" $1 -o app
}

@test "interfaces, partitions, implementations and importers get their ranges, and run the same" {
    cp "$CASES"/modules/* .
    overlay --all -std=c++20 "${UNITS[@]}" extra.hpp 2>said
    omits error cat said
    for compiler in with_gcc with_clang; do
        $compiler -O2 "${UNITS[@]}"
        plain=$(./app)
        $compiler "-O2 ${FLAGS[*]}" "${UNITS[@]/#/$COPY/}"
        prints "$plain" spy ./app
        same "$(shape)" 'Geo::main(Geo::work(Geo::start()Geo::job{Geo::mesh::refine(Geo::corners())Geo::total(Geo::total::add())Geo::finish()}Geo::extra()))'
        has "$(<spy.log)" 'cells=1'
    done
}

@test "a module that is compiled from its original exports a header's copy" {
    mkdir include
    printf '// nvgen: args=n,known(nvgen_among(3, &n, 1))\ninline int spin(int n) %s' "$LOOP" >include/spin.hpp
    printf 'export module spin;\nexport {\n#include "spin.hpp"\n}' >spin.cppm
    printf 'import spin;\nint main() { return spin(3); }' >main.cpp
    overlay include/spin.hpp -Iinclude
    for compiler in with_gcc with_clang; do
        $compiler "${FLAGS[*]}" spin.cppm main.cpp
        spy ./app
        same "$(shape)" 'spin::spin()'
        has "$(<spy.log)" 'known=1'
    done
}

@test "the types of header units and of std are known, and text that only looks like an import stays" {
    echo 'struct box { int n; };' >box.hpp
    cat >a.ixx <<'END'
export module a;
import "box.hpp";
import <stddef.h>;
import std;
const char *script = R"(
import os;
)";
// nvgen: args=n(box.n),size,length(list.size())
export void a_fill(box box, size_t size, std::initializer_list<int> list) {}
module :private;
void a_hidden() {} // nvgen: scoped
END
    overlay -std=c++20 a.ixx 2>said
    omits error cat said
    same "$(grep -c NVGEN_BODY "$COPY/a.ixx")" 2
    same "$(grep -E '^(import|module :)' "$COPY/a.ixx")" "$(grep -E '^(import|module :)' a.ixx)"
}

@test "what cannot be done for a module is said" {
    cp "$CASES"/modules/* .
    refuses 1 "'geo.cppm' is a module unit, which no wrapper can include; use --mode overlay" nvgen gen geo.cppm
    refuses 1 "no FILE has the interface of module 'geo'" nvgen gen --mode overlay --all -std=c++20 mesh.cpp
    has "$(reasons --all -std=c++20 main.cpp)" "main api"
    printf '#ifdef MODULES\nexport module m;\n#endif\nint m_spin(int n) %s' "$LOOP" >m.cpp
    refuses 1 "make 'module;' its first line" nvgen gen --mode overlay --all m.cpp
}
