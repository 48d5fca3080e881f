#!/usr/bin/env bats
# STANDALONE under CMake: a compiled library ships its ranges, and asks nothing of its users.
# shellcheck disable=SC2154,SC2016

load support/common
load support/installed

export NVTX_INCLUDE=$NVTX

# guide_step NUMBER: the commands under that heading of the guide.
guide_step() {
    sed -n "/^## $1\\./,/^## /p" "$ROOT/docs/shipping.md" | sed -n '/^```sh$/,/^```$/{/^```/!p}'
}

# project LANGUAGES: the rest of CMakeLists.txt is on stdin.
project() {
    printf 'cmake_minimum_required(VERSION 3.21)\nset(CMAKE_CUDA_ARCHITECTURES 80)\nproject(p %s)\nfind_package(nvgen REQUIRED)\n%s\n' "$1" "$(cat)" >CMakeLists.txt
}

# ranges PROGRAM: without the library's name.
ranges() {
    spy "$1" >/dev/null
    shape | sed 's/Lib:://g'
}

# compiled DIRECTORY: builds, and prints the sources that this compiled.
compiled() {
    cmake --build "$1" >build.log
    sed -n 's/.*Building .*\/\([^/]*\)\.o$/\1/p' build.log | sort | paste -sd' '
    rebuild "$1" >/dev/null
}

@test "the guide migrates, formats and installs the example, and a project with no nvgen gets the same tree" {
    cp -r "$ROOT"/examples/standalone/. .
    c++ -DHEAT_TRACE -Iinclude -isystem "$NVTX" src/*.cpp downstream/main.cpp -ldl -o before
    printed=$(spy ./before)
    tree=$(shape)
    has "$tree" 'Heat::solve(steps=2)(Heat::step(Heat::step::interior()'
    for step in 1 2 3; do
        bash -eux <(guide_step $step)
    done
    omits HEAT_RANGE cat src/*.cpp include/heat/{field,solver}.hpp
    has "$(cat src/*.cpp include/heat/solver.hpp)" when=
    run -1 grep -rlF -e "$PWD/build" -e "$HOME_OF_NVGEN" -e libnvgen.so -e 'find_package(nvgen' prefix
    rm -r build include src

    PATH=$WITHOUT_NVGEN bash -eux <(guide_step 4 | grep ^cmake)
    prints "$printed" spy app/app
    same "$(shape)" "$tree"
    same "$(awk -F'\t' '$3 == "push" { print $4 }' spy.log | sort -u)" Heat
    has "$(bash -eux <(guide_step 4 | grep ^nvgen))" Heat::step::interior

    PATH=$WITHOUT_NVGEN cmake app -DHeat_NVTX=OFF
    cmake --build app
    prints "$printed" spy app/app
    same "$(count Heat::step) $(count 'Heat::solve(steps=2)')" "2 0"
}

# A library in C with a public header, a private one, and a source that includes neither.
library() {
    mkdir include src
    printf '#pragma once\n\n// nvgen: scoped\nint one(void);\nint two(void);\n// nvgen: scoped\nstatic inline const char *where(void) { return __FILE__; }\n' >include/lib.h
    printf '#pragma once\n// nvgen: scoped\nstatic inline int inner(void) { return 0; }\n' >src/inner.h
    printf '#include "../include/lib.h"\n#include <lib.h>\n#include "inner.h"\nint one(void) { return inner(); }\n' >src/one.c
    printf '// nvgen: scoped\nint two(void) { return 0; }\n' >src/two.c
    printf '#include <lib.h>\n#include <stdio.h>\nint main(void) { one(), two(), puts(where()); }\n' >main.c
    project C <<'END'
add_library(lib ${KIND} src/one.c)
target_include_directories(lib PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
nvgen_instrument(lib NAME Lib STANDALONE HEADERS include/lib.h src/inner.h ROOT include)
target_sources(lib PRIVATE src/two.c)
if(PRECOMPILE)
  target_precompile_headers(lib PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/lib.h>)
endif()
add_executable(app main.c)
target_link_libraries(app lib)
install(TARGETS lib EXPORT libConfig)
install(DIRECTORY include/ DESTINATION include)
install(EXPORT libConfig DESTINATION lib/cmake/lib)
END
}

@test "static, shared and object libraries have the ranges of their sources, in unity builds and with precompiled headers too" {
    library
    for way in "STATIC -GNinja -DCMAKE_UNITY_BUILD=ON" "SHARED -DPRECOMPILE=ON" "OBJECT -GNinja -DPRECOMPILE=ON"; do
        read -r kind options <<<"$way"
        # shellcheck disable=SC2086
        build . "$kind" -DKIND="$kind" -DLib_NVTX=ON $options
        prints 'one(inner())two()where()' ranges "$kind/app"
        prints "$PWD/include/lib.h" "$kind/app"
        omits libnvgen ldd "$kind/app"
    done
}

@test "a source keeps its own use of the C library's names, in C and C++, whoever borrows its definitions" {
    for way in 'c C -GNinja Multi-Config' 'cpp CXX -GUnix Makefiles'; do
        read -r extension language generator <<<"$way"
        printf '// nvgen: scoped\nstatic inline int inner(void) { return 0; }\n' >lib.h
        printf '#include "lib.h"\nstatic int link;\ntypedef char uint64_t;\n// nvgen: scoped show=n\nint one(uint64_t *p, int n) { return p ? link : n + inner(); }\n' >"one.$extension"
        printf '#include <lib.h>\nint one(char *, int);\nint main(void) { return one(0, 0) + inner(); }\n' >"main.$extension"
        project "$language" <<END
add_compile_options(${STRICT[*]})
add_library(lib SHARED one.$extension)
target_include_directories(lib PUBLIC .)
nvgen_instrument(lib NAME Lib STANDALONE HEADERS lib.h)
add_executable(app main.$extension)
target_compile_definitions(app PRIVATE \$<TARGET_PROPERTY:lib,COMPILE_DEFINITIONS>)
target_link_libraries(app lib)
set_property(TARGET app PROPERTY RUNTIME_OUTPUT_DIRECTORY \$<1:\${PROJECT_BINARY_DIR}>)
END
        build . "$language" "$generator" -DLib_NVTX=ON
        prints 'one(n=0)(inner())inner()' ranges "$language/app"
    done
}

@test "an edit recompiles what it touches, and the switch changes no installed header" {
    library
    build . build -G Ninja --install-prefix "$PWD/off"
    cmake --install build
    has_no_trace build/app
    build . build -DLib_NVTX=ON --install-prefix "$PWD/on"
    cmake --install build
    diff -r off/include on/include
    prints "Lib.nvgen.h lib.h" bash -c 'cd on/include && LC_ALL=C && echo *'

    echo '/* more */' >>src/inner.h
    prints one.c compiled build
    sed -i 's/return 0/return 1/' src/two.c
    prints two.c compiled build
    sed -i 's/nvgen: scoped/& domain=Other/; s/{ return/{\n\/\/ nvgen: phase last\nreturn/' src/two.c
    rebuild build
    prints 'one(inner())two(two::last())where()' ranges build/app
    build . build -DLib_NVTX=OFF
    has_no_trace build/app
}

@test "a generated source is compiled as it is, with a warning, and has the ranges of the headers" {
    library
    printf '#include <lib.h>\nint two(void) { return !where(); }\n' >two.in
    sed -i 's|^target_sources.*|add_custom_command(OUTPUT made.c COMMAND cp ${PROJECT_SOURCE_DIR}/two.in made.c)\ntarget_sources(lib PRIVATE made.c)|' CMakeLists.txt
    run -0 cmake -B build -DLib_NVTX=ON
    has "$output" made.c
    rebuild build
    prints 'one(inner())where()where()' ranges build/app
}

@test "a CUDA source has its ranges" {
    need_cuda
    printf '#pragma once\n\nint launch(int n);\n// nvgen: scoped\ntemplate <class T> __host__ __device__ T twice(T n) { return 2 * n; }\n' >lib.cuh
    printf '#include "lib.cuh"\n__global__ void kernel(int *n) { *n = twice(*n); }\n// nvgen: scoped\nint launch(int n) { if (n) kernel<<<1, 1>>>(nullptr); return twice(n); }\n' >lib.cu
    echo 'int launch(int); int main() { return launch(0); }' >main.cpp
    project "CXX CUDA" <<'END'
add_library(lib lib.cu)
nvgen_instrument(lib NAME Lib STANDALONE HEADERS lib.cuh)
add_executable(app main.cpp)
target_link_libraries(app lib)
END
    build . build -G Ninja -DLib_NVTX=ON
    prints 'launch(twice())' ranges build/app
}

@test "targets that share a directory of headers hide none of each other's ranges, built or installed" {
    mkdir include
    for part in a b; do
        printf '#pragma once\n\n// nvgen: scoped\nint %s(void);\n// nvgen: scoped\nstatic inline void %s_inline(void) {}\n' $part $part >include/$part.h
        printf '#include <%s.h>\nint %s(void) { return 0; }\n' $part $part >$part.c
    done
    printf '#include <a.h>\n#include <b.h>\nint main(void) { a(), a_inline(), b(), b_inline(); }\n' >main.c
    project C <<'END'
foreach(part a b)
  add_library(${part} ${part}.c)
  target_include_directories(${part} PUBLIC include)
  nvgen_instrument(${part} NAME Lib HEADERS include/${part}.h ROOT include ${WORDS})
  install(TARGETS ${part})
endforeach()
add_executable(app main.c)
target_link_libraries(app a b)
END
    for words in "MODE;overlay" STANDALONE; do
        build . build -G Ninja -DLib_NVTX=ON -DWORDS="$words"
        prints 'a()a_inline()b()b_inline()' ranges build/app
    done
    cmake --install build --prefix prefix
    cc -DLib_NVTX -Iprefix/include -isystem "$NVTX" main.c -Lprefix/lib -la -lb -ldl -o app
    prints 'a()a_inline()b()b_inline()' ranges ./app
}
