#!/usr/bin/env bats
# Overlay mode: the copies, and how compilers find them.
# shellcheck disable=SC2154,SC2046,SC2016

load support/common

use_library() {
    mkdir -p include/lib/detail
    printf '#pragma once\n#include "detail/core.hpp"\n#ifdef EXTRA\n#include "../../extra.hpp"\n#endif\ninline int top(int n) %s\ninline const char *where() { return __FILE__; }\n' "$LOOP" >include/lib/lib.hpp
    printf '#pragma once\ninline int core(int n) %s\n' "$LOOP" >include/lib/detail/core.hpp
    printf '#pragma once\n#include "detail/core.hpp"\n' >include/lib/unseen.hpp
    printf '#pragma once\n#include "include/lib/detail/core.hpp"\n' >extra.hpp
    printf '#include <cstdio>\n#include <lib/unseen.hpp>\n#include <lib/lib.hpp>\nint main() { std::puts(where()); return top(1) + core(1); }' >main.cpp
    COPY=out/overlay$PWD
}

generate() {
    nvgen gen --mode overlay --all -o out --root include include/lib/lib.hpp "$@"
}

check_program() {
    c++ -g "${STRICT[@]}" @out/lib.cflags -Iinclude main.cpp @out/lib.ldflags -o app "$@"
    same "$(spy ./app)" include/lib/lib.hpp
    same "$(count lib::top) $(count lib::core)" "1 1"
}

@test "no quoted include slips back to an original, with or without -I, and the originals stay" {
    use_library
    before=$(cat include/lib/*.hpp)
    generate -Iinclude
    check_program -DEXTRA
    generate
    check_program
    same "$(cat include/lib/*.hpp)" "$before"
    has "$(nvgen list --mode overlay --all --root include include/lib/lib.hpp)" "unseen.hpp: under the root, but no FILE includes it"
}

@test "errors and the debugger point at the original, in a file as Windows saves it" {
    use_library
    sed -i '1s/^/\xEF\xBB\xBF/; s/$/\r/' include/lib/lib.hpp
    printf 'template <class T> int broken(T n) {\r\n    while (n) n.missing(); return 0; }' >>include/lib/lib.hpp
    generate -Iinclude
    check_program
    has "$(gdb -batch -ex 'break top' -ex run app 2>&1)" "at include/lib/lib.hpp:6"
    echo 'int x = broken(1);' >>main.cpp
    refuses 1 "include/lib/lib.hpp:9:17: error" c++ -c @out/lib.cflags main.cpp
    refuses 1 "include/lib/lib.hpp:9:16: error" clang++ -c @out/lib.cflags main.cpp
}

@test "a changed, added or deleted source updates its copy and no other, and a failure none" {
    use_library
    generate -Iinclude
    find out -exec touch -d '-1 hour' {} +
    touch -d '-1 minute' before
    generate -Iinclude
    prints "" find out -type f -newer before
    echo '// changed' >>include/lib/detail/core.hpp
    mkdir include/new
    echo '#define NEW' >include/new/added.h
    rm include/lib/unseen.hpp
    generate -Iinclude
    same "$(find "$COPY" -type f -newer before | sort | xargs -n1 basename | paste -sd' ')" "core.hpp added.h"
    [ ! -e "$COPY/include/lib/unseen.hpp" ]
    has "$(cat out/lib.nvgen.d)" "/include/new:"
    rm -r include/new
    echo '// nvgen: scopd' >>include/lib/lib.hpp
    run -1 generate -Iinclude
    [ -e "$COPY/include/new/added.h" ]
    sed -i '$d' include/lib/lib.hpp
    generate -Iinclude
    [ ! -e "$COPY/include/new" ]
}

@test "the output may lie under the root, paths may have spaces, and links stay links" {
    mkdir "my lib"
    cd "my lib"
    use_library
    ln -s detail/core.hpp include/lib/alias.hpp
    sed -i '1a #include <lib/alias.hpp>' main.cpp
    generate -Iinclude --root .
    files=$(find out | wc -l)
    generate -Iinclude --root .
    same "$(find out | wc -l)" "$files"
    check_program
}

@test "a system header's copy stays one, and a library's own time.h hides nothing" {
    mkdir -p system own
    echo "inline int noisy(int n, int unused) $LOOP" >system/noisy.hpp
    printf '#include <noisy.hpp>\nint main() { return noisy(1, 2); }' >main.cpp
    nvgen gen --mode overlay --all -o out -isystem system noisy.hpp
    for compiler in g++ clang++; do
        $compiler "${STRICT[@]}" @out/noisy.cflags main.cpp @out/noisy.ldflags -o app
        spy ./app
        same "$(shape)" 'noisy::noisy()'
    done
    echo "static inline int own(int n) $LOOP" >own/time.h
    printf '#include <time.h>\n#include <own/time.h>\nint main(void) { return own(!time(0)); }' >main.c
    nvgen gen --mode overlay --all -o out own/time.h
    cc "${STRICT[@]}" @out/time.cflags -I. main.c @out/time.ldflags -o app
    spy ./app
    same "$(shape)" 'time::own()'
}

@test "a source beside its header is copied too, and two libraries share a directory but no guards" {
    echo "static inline int a(int n) $LOOP" >a.h
    printf '#include "a.h"\nstatic inline int b(int n) %s\n' "$LOOP" >b.h
    printf '#include "a.h"\nint main(void) { return a(1); }' >main.c
    has "$(nvgen gen --mode overlay --all -o out a.h 2>&1)" "main.c"
    nvgen gen --mode overlay --all -o out b.h
    cc @out/a.cflags "out/overlay$PWD/main.c" @out/a.ldflags -o app
    spy ./app
    same "$(shape)" 'a::a()'
    refuses 1 "the overlay of 'a' in 'out' has its guards in" nvgen gen --mode overlay --all -o out a.h --name c
}

@test "with no root, unseen headers that name the FILE are copied, and the -I order holds" {
    use_library
    mkdir mine
    echo '#define V 1' >mine/config.h
    echo '#define V 2' >include/config.h
    printf '#pragma once\n#include_next <cstdio>\n' >include/cstdio
    printf '#ifdef OTHER\n#define PART "other.h"\n#include PART\n#endif\n' >>include/lib/detail/core.hpp
    touch include/lib/detail/other.h
    printf '#include <config.h>\nstatic_assert(V == 1, "");\n' >>main.cpp
    sed -i 's/}#include/}\n#include/' main.cpp
    generate -Imine -Iinclude
    check_program
    rm -r out
    nvgen gen --mode overlay --all --name lib -o out include/lib/{lib.hpp,detail/core.hpp} -Imine -Iinclude
    check_program -DOTHER
}

@test "a system header that is named by its path stays one, and its directory is not searched" {
    nvgen gen --mode overlay --all -o out /usr/include/nlohmann/ordered_map.hpp
    same "$(grep overlay out/nlohmann.cflags)" "-I$PWD/out/overlay/usr/include"
    grep -q 'pragma GCC system_header' out/overlay/usr/include/nlohmann/ordered_map.hpp
}
