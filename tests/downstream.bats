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
