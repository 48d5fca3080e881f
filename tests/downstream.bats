#!/usr/bin/env bats
# An installed library, whose users choose its ranges.
# shellcheck disable=SC2154,SC2016

load support/common
load support/installed

export NVTX_INCLUDE=$NVTX

# install_library OPTIONS...: and then moves it, and removes its build.
install_library() {
    cmake -G Ninja -S library -B build --install-prefix "$PWD/first" "$@" >/dev/null
    cmake --build build
    cmake --install build
    rm -rf build "the prefix"
    mv first "the prefix"
}

# use_library OPTIONS...: leaves the ranges in spy.log.
use_library() {
    cmake -G Ninja -S library/downstream -B user -DCMAKE_PREFIX_PATH="$PWD/the prefix" -UPrimes_NVTX -Unvgen_DIR "$@" >/dev/null
    cmake --build user
    same "$(spy user/app)" 9592
}

all_four() {
    cp -r "$ROOT/examples/library" .
    for own in ON OFF; do
        install_library -DKIND="$1" -DPrimes_NVTX=$own
        [ "$1" = INTERFACE ] || has_no_trace "the prefix"/lib/libprimes.*
        use_library
        same "$(shape)" 'Primes::count_below()'
        use_library -DPrimes_NVTX=OFF
        has_no_trace user/app
    done
    PATH=$WITHOUT_NVGEN use_library
    has_no_trace user/app
    refuses 1 "Primes_NVTX is on, but nvgen was not found" env PATH="$WITHOUT_NVGEN" cmake user -DPrimes_NVTX=ON
}

@test "a static library" {
    all_four STATIC
}

@test "a shared library" {
    all_four SHARED
}

@test "a header-only library" {
    all_four INTERFACE
}

@test "a package that two directories find has one set of wrappers" {
    cp -r "$ROOT/examples/library" .
    install_library
    mkdir library/downstream/part
    echo 'int part;' >library/downstream/part/part.cpp
    printf 'find_package(primes REQUIRED)\nadd_library(part part.cpp)\ntarget_link_libraries(part PUBLIC primes::primes)' >library/downstream/part/CMakeLists.txt
    sed -i 's/^find_package/add_subdirectory(part)\n&/; s/primes::primes/& part/' library/downstream/CMakeLists.txt
    use_library
    same "$(shape)" 'Primes::count_below()'
}

@test "a header that uses nvgen.h builds without nvgen, and has its range with it" {
    cp -r "$ROOT/examples/library" .
    sed -i 's/#include <vector>/&\n#include <nvgen.h>/; s/int count = 0;/& NVGEN_SCOPE("Primes", NVGEN_LEVEL_API, "sieve");/' library/include/primes.inl
    install_library -DKIND=INTERFACE
    use_library
    same "$(shape)" 'Primes::count_below(Primes::sieve())'
    PATH=$WITHOUT_NVGEN use_library
    has_no_trace user/app
}

@test "ranges that are compiled in or shipped come with the runtime, and need no nvgen" {
    cp -r "$ROOT/examples/library" .
    sed -i 's/  EXPORT primesTargets)/ MODE ${MODE} &/' library/CMakeLists.txt
    for way in overlay:STATIC overlay:SHARED ship:SHARED; do
        install_library -DMODE="${way%:*}" -DKIND="${way#*:}"
        PATH=$WITHOUT_NVGEN use_library
        same "$(shape)" 'Primes::count_below()'
        omits "$HOME_OF_NVGEN" ldd user/app
    done
}

@test "a static library that is installed with no EXPORT keyword links downstream, with no nvgen" {
    cp -r "$ROOT/examples/library" .
    sed -i 's/  EXPORT primesTargets)/ MODE ${MODE})/' library/CMakeLists.txt
    install_library -DMODE=overlay
    PATH=$WITHOUT_NVGEN use_library
    same "$(shape)" 'Primes::count_below()'
    omits "$HOME_OF_NVGEN" ldd user/app
    omits "$PWD" grep -rh '' "the prefix/lib/cmake"

    sed -i 's/#include <vector>/&\n#include <nvgen.h>/; s/int count = 0;/& NVGEN_SCOPE("Primes", NVGEN_LEVEL_API, "sieve");/' library/include/primes.inl
    install_library -DMODE=link
    PATH=$WITHOUT_NVGEN use_library
    same "$(shape)" 'Primes::sieve()'
    install_library -DKIND=INTERFACE -DMODE=overlay
    use_library
    same "$(shape)" 'Primes::sieve()'
    PATH=$WITHOUT_NVGEN use_library
    has_no_trace user/app
}

@test "a static library that is made of an object library's guards links downstream" {
    cp -r "$ROOT/examples/library" .
    sed -i 's/  EXPORT primesTargets)/ MODE overlay)/
        s/^install(TARGETS primes/add_library(whole STATIC $<TARGET_OBJECTS:primes>)\ninstall(TARGETS whole INCLUDES DESTINATION include/
        s/ INCLUDES DESTINATION include\( EXPORT primesTargets\)/\1 INCLUDES DESTINATION include/' library/CMakeLists.txt
    sed -i s/primes::primes/primes::whole/ library/downstream/CMakeLists.txt
    install_library -DKIND=OBJECT
    PATH=$WITHOUT_NVGEN use_library
    same "$(shape)" 'Primes::count_below()'
}

# Two targets of one NAME, in two directories and two export sets. One name ends as the other does.
two_targets() {
    mkdir -p library/{core,grid_core,downstream}
    cat >library/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(two CXX)
find_package(nvgen REQUIRED)
add_subdirectory(core)
add_subdirectory(grid_core)
install(FILES twoConfig.cmake DESTINATION lib/cmake/two)
END
    for part in core grid_core; do
        echo "include(\${CMAKE_CURRENT_LIST_DIR}/$part.cmake)" >>library/twoConfig.cmake
        printf '#pragma once\n\nint %s();\ntemplate <class T> T %s_of(T n) { return n; }\n' $part $part >library/$part/$part.hpp
        printf '#include "%s.hpp"\n\nint %s() { return 0; }\n' $part $part >library/$part/$part.cpp
        echo "$part scoped" >library/$part/own.rules
        sed "s/@/$part/g" >library/$part/CMakeLists.txt <<'END'
add_library(@ @.cpp)
target_include_directories(@ PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:include>)
nvgen_instrument(@ NAME Two HEADERS @.hpp RULES own.rules ${WORDS} EXPORT @)
install(TARGETS @ EXPORT @)
install(FILES @.hpp DESTINATION include)
install(EXPORT @ NAMESPACE two:: DESTINATION lib/cmake/two)
END
        printf '#include <%s.hpp>\nint main() { %s(), %s_of(0); }\n' $part $part $part >library/downstream/$part.cpp
    done
    printf '#include <core.hpp>\n#include <grid_core.hpp>\nint main() { core(), core_of(0), grid_core(), grid_core_of(0); }\n' >library/downstream/both.cpp
    cat >library/downstream/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(user CXX)
find_package(two REQUIRED)
foreach(program core grid_core both)
  add_executable(${program} ${program}.cpp)
endforeach()
target_link_libraries(core two::core)
target_link_libraries(grid_core two::grid_core)
target_link_libraries(both two::core two::grid_core)
END
}

# Prints the ranges of the three programs.
use_two_targets() {
    cmake -G Ninja -S library/downstream -B user -DCMAKE_PREFIX_PATH="$PWD/the prefix" "$@" >/dev/null
    cmake --build user >&2
    for program in core grid_core both; do
        spy user/$program
        shape && echo
    done
}

@test "two targets with one NAME have one switch, and each works alone, with wrappers or with the runtime" {
    two_targets
    for mode in overlay link; do
        install_library -DWORDS="MODE;$mode"
        prints $'Two::core()\nTwo::grid_core()\nTwo::core()Two::grid_core()' use_two_targets
    done
    prints "" use_two_targets -DTwo_NVTX=OFF
}

# standalone_library SED: the example, with that script run on its CMakeLists.txt.
standalone_library() {
    cp -r "$ROOT/examples/library" .
    sed -i "s/  EXPORT primesTargets)/ STANDALONE &/; $1" library/CMakeLists.txt
}

@test "standalone headers replace the originals, and a project with no nvgen chooses after find_package" {
    standalone_library ''
    install_library -DKIND=INTERFACE
    same "$(cd "the prefix" && find . -type f -printf '%f\n' | LC_ALL=C sort | paste -sd' ')" \
        "Primes.nvgen.h primes.hpp primes.inl primesConfig-nvgen-Primes-primes.cmake primesConfig.cmake"
    PATH=$WITHOUT_NVGEN
    use_library
    has_no_trace user/app
    sed -i 's/^find_package.*/&\nset(Primes_NVTX ON)/' library/downstream/CMakeLists.txt
    use_library
    same "$(shape)" 'Primes::count_below()'
    omits libnvgen ldd user/app
    use_library -DPrimes_NVTX_LEVEL=1
    prints "" shape
    refuses 1 "Primes_NVTX_LEVEL is 1 (user)" cmake user -DPrimes_NVTX_LEVEL=api
    refuses 1 "Primes_NVTX is on, but nvtx3/nvToolsExt.h was not found" cmake user -DPrimes_NVTX_LEVEL=2 -DNVTX3_INCLUDE_DIR=/none
}

@test "standalone headers serve the library's own build, and are installed where the project installs none" {
    standalone_library 's|HEADERS include/primes.hpp|& include/primes.inl|; /^install(DIRECTORY/d; s|INSTALL_INTERFACE:include|&/primes-1|
        $a add_executable(app downstream/main.cpp)\ntarget_link_libraries(app primes)'
    NVTX_INCLUDE=$NVTX build library build -G Ninja -DKIND=STATIC -DPrimes_NVTX=ON
    spy build/app
    same "$(shape)" 'Primes::count_below()'
    sed -i 's|^\( *\)int count = 0;|\1// nvgen: phase sieve\n&|' library/include/primes.inl
    refuses 1 "build before installing" cmake --install build --prefix "the prefix"
    rebuild build
    spy build/app
    same "$(shape)" 'Primes::count_below(Primes::count_below::sieve())'
    DESTDIR=$PWD/stage cmake --install build --prefix /opt/primes
    diff -r build/nvgen_*/include stage/opt/primes/include/primes-1
    omits "$PWD/build" cat stage/opt/primes/lib/cmake/primes/*
}

@test "two standalone targets with one NAME have one switch, and each works alone or with the other" {
    two_targets
    sed -i 's|^template|// nvgen: scoped\n&|' library/*/*.hpp
    install_library -DWORDS=STANDALONE -DTwo_NVTX=ON
    PATH=$WITHOUT_NVGEN
    prints $'Two::core()\nTwo::grid_core()\nTwo::core()Two::grid_core()' use_two_targets
    core='Two::core()Two::core_of()' grid='Two::grid_core()Two::grid_core_of()'
    prints "$core"$'\n'"$grid"$'\n'"$core$grid" use_two_targets -DTwo_NVTX=ON
}
