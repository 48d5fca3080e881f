#!/usr/bin/env bats
# An installed library, whose users choose its ranges.
# shellcheck disable=SC2154,SC2016

load support/common
load support/installed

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

# standalone_library SED: the example, with that script run on its CMakeLists.txt.
standalone_library() {
    cp -r "$ROOT/examples/library" .
    sed -i "s/  EXPORT primesTargets)/ STANDALONE &/; $1" library/CMakeLists.txt
}

@test "standalone headers replace the originals, and a project with no nvgen chooses after find_package" {
    standalone_library ''
    install_library -DKIND=INTERFACE
    same "$(cd "the prefix" && find . -type f -printf '%f\n' | LC_ALL=C sort | paste -sd' ')" \
        "Primes.nvgen.h primes.hpp primes.inl primesConfig-nvgen-Primes.cmake primesConfig.cmake"
    PATH=$WITHOUT_NVGEN
    export NVTX_INCLUDE=$NVTX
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
