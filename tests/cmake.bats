#!/usr/bin/env bats
# CMake, with an installed nvgen.
# shellcheck disable=SC2154,SC2016

load support/common
load support/installed

@test "the example builds in each mode with both generators, follows its header, and switches off" {
    mkdir "my project"
    cd "my project"
    cp -r "$ROOT"/examples/{geo,cmake} .
    for generator in Ninja "Unix Makefiles"; do
        for mode in link:OFF preload:ON ship:ON overlay:OFF overlay:ON; do
            build cmake "$generator" -G "$generator" -DMODE="${mode%:*}" -DBUILD_SHARED_LIBS="${mode#*:}"
            spy "$generator/app"
            same "$(count Geo::mesh::refine)" 6
            sed -i 's/name=Geo/name=Geo domain=Other/' geo/include/geo.h
            rebuild "$generator"
            spy "$generator/app"
            has "$(cat spy.log)" $'\tOther\t'
            sed -i 's/ domain=Other//' geo/include/geo.h
        done
        build cmake "$generator" -DGeo_NVTX=OFF
        has_no_trace "$generator/app" "$generator/libgeo.so"
    done
}

@test "flags come from the target, in any order, and the overlay wins over a program's own directories" {
    mkdir -p lib/include dependency
    echo '#define NEEDED' >dependency/needed.h
    printf '#include <needed.h>\n#ifdef WANTED\nconstexpr int spin(int n) { while (n) n--; return n; }\n#endif' >lib/include/lib.hpp
    printf '#include <lib.hpp>\nint main(int argc, char **) { return spin(argc); }' >main.cpp
    cat >lib/CMakeLists.txt <<'END'
find_package(nvgen REQUIRED)
add_library(lib INTERFACE)
nvgen_instrument(lib HEADERS include/lib.hpp ALL)
target_include_directories(lib INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/../lib/include> $<INSTALL_INTERFACE:include>)
target_compile_definitions(lib INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:WANTED=a b>")
target_compile_features(lib INTERFACE cxx_std_20)
target_link_libraries(lib INTERFACE dependency)
END
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(p C CXX)
include_directories(lib/include)
add_library(dependency INTERFACE)
target_include_directories(dependency INTERFACE dependency)
add_executable(app main.cpp)
add_subdirectory(lib)
target_link_libraries(app lib)
END
    build . one -G Ninja
    spy one/app
    same "$(shape)" 'lib::spin()'
    build . many -G "Ninja Multi-Config"
    spy many/Debug/app
    same "$(shape)" 'lib::spin()'
}

@test "CUDA targets: link mode, and an overlay of the sources" {
    need_cuda
    printf '// nvgen: file name=K\n__host__ __device__ int twice(int); // nvgen: scoped\n' >k.h
    printf '#include "k.h"\n__host__ __device__ int twice(int n) { return 2 * n; }\n__global__ void kernel(int *n) { *n = twice(*n); }' >k.cu
    printf '#include <k.h>\nint main() { return twice(0); }' >main.cu
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(p CUDA)
find_package(nvgen REQUIRED)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_library(k k.cu)
target_include_directories(k PUBLIC .)
nvgen_instrument(k NAME K HEADERS k.h MODE ${MODE})
add_executable(app main.cu)
target_link_libraries(app k)
END
    for mode in link overlay; do
        build . build -G Ninja -DMODE=$mode -DCMAKE_CUDA_ARCHITECTURES=80
        spy build/app
        same "$(shape)" 'K::twice()'
    done
}

@test "a wrong call says what to do" {
    wrong() {
        printf 'cmake_minimum_required(VERSION 3.21)\nproject(p NONE)\nfind_package(nvgen 0.1 REQUIRED)\nadd_library(lib STATIC IMPORTED)\nnvgen_instrument(%s)' "$1" >CMakeLists.txt
        run -1 cmake -B build
        has "$(tr -s ' \n' ' ' <<<"$output")" "$2"
    }
    wrong "none HEADERS a.h" "'none' is no target"
    wrong "lib HEADER a.h" "unknown argument 'HEADER;a.h'; the keywords are"
    wrong "lib ALL" "name the headers of 'lib' after HEADERS"
    wrong "lib HEADERS a.h MODE fast" "MODE is link, preload, ship or overlay"
    wrong "lib HEADERS a.h MODE ship" "needs a shared library"
    wrong "lib HEADERS a.h ROOT missing" "ROOT 'missing' does not exist"
    wrong "lib HEADERS a.h CONFIGS -DA" "CONFIGS needs MODE overlay"
    same "$(nvgen --print cmake)" "$HOME_OF_NVGEN/lib/cmake/nvgen"
}

@test "two overlays, a private dependency under old policies, and options that change a header" {
    mkdir a b
    echo 'static inline void a(void) {} // nvgen: scoped' >a/a.h
    echo 'static inline void b(void) {} // nvgen: scoped' >b/b.h
    printf '#if defined(SHELL) && defined(__CHAR_UNSIGNED__)\nvoid c(void); // nvgen: scoped\n#endif' >c.h
    echo 'void c(void) {}' >c.c
    echo 'void c(void); void middle(void) { c(); }' >middle.c
    printf '#include <a.h>\n#include <b.h>\nvoid middle(void); int main(void) { a(), b(), middle(); }' >main.c
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.10)
project(p C)
find_package(nvgen REQUIRED)
foreach(name a b)
  add_library(${name} INTERFACE)
  target_include_directories(${name} INTERFACE ${name})
  nvgen_instrument(${name} HEADERS ${name}/${name}.h)
endforeach()
add_library(c c.c)
target_compile_options(c PRIVATE "SHELL:-D SHELL" -funsigned-char -Wall)
nvgen_instrument(c HEADERS c.h)
add_library(middle middle.c)
target_link_libraries(middle PRIVATE c)
add_executable(app main.c)
target_link_libraries(app a b middle)
END
    build . build
    spy build/app
    same "$(shape)" 'a::a()b::b()c::c()'
}

@test "a module's units are left alone, with a warning" {
    printf 'export module m;\nexport int one() { return 1; }' >m.cpp
    printf '#include <h.h>\nint main() { h(); }' >main.cpp
    mkdir include
    echo 'inline void h() {} // nvgen: scoped' >include/h.h
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.20)
project(p CXX)
find_package(nvgen REQUIRED)
add_executable(app main.cpp m.cpp)
set_source_files_properties(m.cpp PROPERTIES COMPILE_OPTIONS "-std=c++20;-fmodules-ts;-Mno-modules")
target_include_directories(app PRIVATE include)
nvgen_instrument(app MODE overlay HEADERS include/h.h)
END
    cmake -B build -G Ninja 2>said
    has "$(tr -s '\n ' ' ' <said)" "are module units or generated, stand in a generator expression, or were added from another directory: m.cpp"
    cmake --build build
    spy build/app
    same "$(shape)" 'app::h()'
}
