#!/usr/bin/env bats
# CMake as real projects use it.
# shellcheck disable=SC2154,SC2016

load support/common
load support/installed

# project LANGUAGES: the rest of CMakeLists.txt is on stdin.
project() {
    printf 'cmake_minimum_required(VERSION 3.21)\nset(CMAKE_CUDA_ARCHITECTURES 80)\nproject(p %s)\nfind_package(nvgen REQUIRED)\n%s\n' "$1" "$(cat)" >CMakeLists.txt
}

# compiled DIRECTORY: builds, and prints the sources that this compiled.
compiled() {
    cmake --build "$1" >build.log
    sed -n 's/.*Building .*\/\([^/]*\)\.o$/\1/p' build.log | sort | paste -sd' '
    rebuild "$1" >/dev/null
}

@test "an edit recompiles only what includes it, with both generators, and through links" {
    mkdir -p real/include/detail
    ln -s real linked
    cd linked
    for name in a b detail/c d; do
        echo "static inline int ${name#*/}(int n) $LOOP" >include/$name.h
        printf '#include <%s.h>\nint use_%s(int n) { return %s(n); }' $name "${name#*/}" "${name#*/}" >"${name#*/}.c"
    done
    mv include/d.h include/plain
    ln -s plain include/d.h
    printf '#include <%s.h>\n' a b detail/c d >include/all.h
    touch include/spare.h
    echo 'int use_a(int), use_b(int), use_c(int), use_d(int); int main(void) { return use_a(0) + use_b(0) + use_c(0) + use_d(0); }' >main.c
    project C <<'END'
add_library(lib INTERFACE)
target_include_directories(lib INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
nvgen_instrument(lib HEADERS include/all.h ROOT include ALL)
add_executable(app main.c a.c b.c c.c d.c)
target_link_libraries(app lib)
END
    for generator in Ninja "Unix Makefiles"; do
        build "$PWD" "$generator" -G "$generator"
        for edit in a.h:a.c detail/c.h:c.c plain:d.c; do
            sed -i 's/return n;/return n + 1;/' "include/${edit%:*}"
            prints "${edit#*:}" compiled "$generator"
        done
        run -3 spy "$generator/app"
        same "$(shape)" 'lib::a()lib::b()lib::c()lib::d()'
        rm include/spare.h
        sed -i 's/n + 1;/n;/' include/{a.h,detail/c.h,plain}
        prints "a.c c.c d.c" compiled "$generator"
        touch include/spare.h
        prints "" compiled "$generator"
    done
}

@test "a target's generated header comes first, and an edited copy is kept aside by the next build" {
    echo '#define MADE 1' >made.in
    printf '#include <made.h>\n#if MADE\nint f(int n) %s\n#endif\nint main(void) { return f(1); }\n' "$LOOP" >main.c
    touch app.h
    project C <<'END'
add_custom_command(OUTPUT made.h COMMAND sleep 1 COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_SOURCE_DIR}/made.in made.h)
add_executable(app main.c made.h)
target_include_directories(app PRIVATE ${CMAKE_BINARY_DIR})
nvgen_instrument(app HEADERS app.h ALL MODE overlay)
END
    build . build -G Ninja
    copy=$(echo build/nvgen_app_*/overlay"$PWD"/main.c)
    sed -i 's/return f(1)/return 9/' "$copy"
    has "$(rebuild build 2>&1)" "this copy was edited"
    cmake --build build --clean-first
    grep -q 'return 9' "$copy.edited"
    spy build/app
    same "$(shape)" 'app::main(app::f())'
}

@test "a CUDA consumer gets the branches that only nvcc sees, CONFIGS adds more, and the build names the rest" {
    need_cuda
    mkdir -p include gpu fft
    touch fft/fft.h
    {
        echo "inline int host(int n) $LOOP"
        printf '#if defined(__CUDACC_EXTENDED_LAMBDA__) && defined(FOR_CUDA)\ninline int gpu(int n) %s\n#endif\n' "$LOOP"
        printf '#if defined(WITH_FFT) && __has_include(<fft.h>)\ninline int fft(int n) %s\n#endif\n' "$LOOP"
        printf '#ifdef WITH_MPI\ninline int mpi(int n) %s\n#endif\n' "$LOOP"
    } >include/lib.h
    printf '#include <lib.h>\nint main() { return host(1) + gpu(1) + fft(1); }' >gpu/main.cu
    printf 'enable_language(CUDA)\nadd_executable(app main.cu)\ntarget_link_libraries(app lib)\ntarget_compile_definitions(app PRIVATE WITH_FFT)\ntarget_include_directories(app PRIVATE ../fft)' >gpu/CMakeLists.txt
    project CXX <<'END'
add_library(lib INTERFACE)
target_include_directories(lib INTERFACE include)
target_compile_options(lib INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda -DFOR_CUDA>)
nvgen_instrument(lib HEADERS include/lib.h ALL CONFIGS "-DWITH_FFT -Ifft")
add_subdirectory(gpu)
END
    has "$(build . "my build" -G Ninja)" "1 unseen #if branch holds functions (WITH_MPI)"
    spy "my build/gpu/app"
    same "$(shape)" 'lib::host()lib::gpu()lib::fft()'
}

@test "the compiler's argument, target, sysroot and extensions" {
    mkdir -p root/usr
    cp -rs /usr/include root/usr
    ln -s /usr/lib /usr/lib64 root/usr
    ln -s usr/lib usr/lib64 root
    echo '#define IN_SYSROOT' >root/usr/include/mark.h
    printf '#if __has_include(<mark.h>)\nint a_sysroot(void);\n#endif\n' >a.h
    printf '#ifdef %s\nint a_%s(void);\n#endif\n' __STRICT_ANSI__ strict __aarch64__ arm ARGUMENT argument >>a.h
    printf 'int a_%s(void) { return 0; }\n' sysroot strict arm argument >a.c
    echo 'int main(void) { return 0; }' >main.c
    project C <<'END'
add_library(a a.c)
nvgen_instrument(a HEADERS a.h ALL ${MORE})
add_executable(app main.c)
target_link_libraries(app a)
END
    found() {
        rm -rf build
        build . build -G Ninja "$@" >/dev/null
        jq -r '.functions[].label | values' build/nvgen_a_*/a.nvgen.json
    }
    same "$(CC='env gcc -DARGUMENT' found)" a::argument
    same "$(found -DCMAKE_C_STANDARD=11 -DCMAKE_C_EXTENSIONS=OFF)" a::strict
    same "$(found -DCMAKE_SYSROOT="$PWD/root")" a::sysroot
    same "$(found -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER=clang -DCMAKE_C_COMPILER_TARGET=aarch64-linux-gnu \
        "-DMORE=OPTIONS;--runtime;$BUILD/test/aarch64/lib")" a::arm
}

@test "a fetched library: system headers stay quiet, implicit directories stay off, and generated headers come first" {
    mkdir -p upstream/include
    printf '#include <cstdlib>\n#include <made.hpp>\n#if MADE\ninline int f(int n, int unused) %s\n#endif\n' "$LOOP" >upstream/include/lib.hpp
    echo '#define MADE 1' >upstream/made.in
    cat >upstream/CMakeLists.txt <<'END'
add_library(dl INTERFACE IMPORTED GLOBAL)
target_include_directories(dl INTERFACE /usr/include)
add_custom_target(made sleep 1 COMMAND ${CMAKE_COMMAND} -E copy_if_different ${CMAKE_CURRENT_SOURCE_DIR}/made.in made.hpp)
add_library(lib INTERFACE)
add_library(lib::lib ALIAS lib)
add_dependencies(lib made)
target_include_directories(lib SYSTEM INTERFACE include ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(lib INTERFACE dl)
END
    printf '#include <lib.hpp>\nint main() { return f(1, 2); }' >main.cpp
    project CXX <<'END'
include(FetchContent)
FetchContent_Declare(lib URL ${CMAKE_SOURCE_DIR}/lib.tar)
FetchContent_MakeAvailable(lib)
nvgen_instrument(lib::lib HEADERS ${lib_SOURCE_DIR}/include/lib.hpp ROOT ${lib_SOURCE_DIR}/include ALL)
add_executable(app main.cpp)
target_compile_options(app PRIVATE -Wall -Wextra -Werror)
target_link_libraries(app lib::lib)
END
    tar cf lib.tar upstream
    run -0 build . build -G Ninja -Wno-dev
    lacks "$output" warning
    spy build/app
    same "$(shape)" 'lib::f()'
}

@test "precompiled headers: the sources may count on them, they are used, and they have the guards" {
    mkdir include source
    printf '#pragma once\ninline int f(int n) %s\n' "$LOOP" >include/lib.hpp
    printf '#include "../include/lib.hpp"\ntypedef int number;\n' >source/common.hpp
    echo 'number g(number n) { std::vector<int> list(n); return f(n); }' >source/lib.cpp
    printf '#include <lib.hpp>\nint g(int); int main() { return f(1) + g(1); }' >main.cpp
    project CXX <<'END'
add_compile_options(-Werror=invalid-pch -H)
add_library(lib source/lib.cpp)
target_include_directories(lib PUBLIC include)
target_precompile_headers(lib PRIVATE <vector> source/common.hpp)
nvgen_instrument(lib HEADERS include/lib.hpp ALL MODE overlay)
add_executable(app main.cpp)
target_precompile_headers(app PRIVATE include/lib.hpp)
target_link_libraries(app lib)
END
    for compiler in g++ clang++; do
        CXX=/usr/bin/$compiler build . $compiler -G Ninja >$compiler.log 2>&1
        omits 'went on after' cat $compiler.log
        spy $compiler/app
        same "$(shape)" 'lib::f()lib::g(lib::f())'
    done
    same "$(grep -c '^! .*gch' g++.log)" 2
    echo '#include "include/lib.hpp"' >own.hpp
    sed -i 's|app PRIVATE include/lib.hpp|app PRIVATE own.hpp|' CMakeLists.txt
    has "$(cmake g++ 2>&1 | tr -s ' \n' ' ')" "by a path from its own directory, and so without its ranges"
}

@test "ccache hits, and never serves a stale overlay; clangd can be pointed at the originals" {
    export CCACHE_DIR=$PWD/ccache
    mkdir include
    echo "static inline int a(int n) $LOOP" >include/a.h
    echo "static inline int b(int n) $LOOP" >include/b.h
    printf '#include <a.h>\n#include <b.h>\nint main(void) { return a(1) + b(1); }' >main.c
    project C <<'END'
add_library(lib INTERFACE)
target_include_directories(lib INTERFACE include)
nvgen_instrument(lib HEADERS ${HEADERS} ALL)
add_executable(app main.c)
target_link_libraries(app lib)
END
    for _ in first second; do
        rm -rf build
        CC='ccache gcc' build . build -G Ninja -DHEADERS=include/a.h
    done
    [ "$(ccache --print-stats | awk '/_cache_hit/ { hits += $2 } END { print hits }')" -ge 1 ]
    build . build -DHEADERS='include/a.h;include/b.h'
    spy build/app
    same "$(shape)" 'lib::a()lib::b()'

    has "$(cmake -B build-editor -Dlib_NVTX=OFF -DHEADERS=include/a.h -DCMAKE_EXPORT_COMPILE_COMMANDS=ON)" "lib_NVTX is off, so lib gets no ranges"
    sed -n '/^```yaml$/,/^```$/{/^```/!p}' "$ROOT/docs/builds.md" >.clangd
    run -0 clangd --check=main.c
    has "$output" "-I$PWD/include"
    lacks "$output" overlay/
}
