# Two checkouts give the same bytes and share a compiler's cache, and coverage counts the originals.
load support/common

# checkout DIRECTORY: leaves its absolute path in TOP, and a cache that has counted nothing yet.
checkout() {
    TOP=$BATS_TEST_TMPDIR/$1
    mkdir -p "$TOP"
    cp -r "$CASES"/checkout/* "$TOP"
    export CCACHE_DIR=$BATS_TEST_TMPDIR/ccache CCACHE_BASEDIR=$BATS_TEST_TMPDIR
    ccache -z >/dev/null
}

cache_counts() {
    ccache --print-stats | awk '$1 ~ /^(direct|preprocessed)_cache_hit$/ { hits += $2 }
        $1 == "cache_miss" { misses = $2 } END { print hits " hits, " misses " misses" }'
}

# with_cmake BUILD FLAGS WAYS ARGUMENTS...: builds TOP, and installs it into BUILD/installed.
with_cmake() {
    cmake -S "$TOP" -B "$1" -DCMAKE_C_FLAGS="$2" -DWAYS="$3" -DLib_NVTX=ON \
        -DCMAKE_PREFIX_PATH="$BUILD" -DCMAKE_INCLUDE_PATH="$NVTX" "${@:4}"
    cmake --build "$1" -j2
    cmake --install "$1" --prefix "$1/installed"
}

# ranges_of PROGRAM: it names the originals, as it does with no ranges.
ranges_of() {
    same "$(spy "$1" | sed 's,^\./,,')" $'src/lib.c\ninclude/lib/inline.h' && shape
}

OUTER='Lib::source()'
INNER='Lib::source()Lib::header()'

@test "CMake with Ninja and gcc: each mode installs the same files from a checkout at another depth" {
    for place in one deeper/down/two; do
        checkout $place
        with_cmake "$TOP/build" "-g -ffile-prefix-map=$TOP=." 'link;preload;ship;overlay' -GNinja
    done
    diff -r one/build/installed deeper/down/two/build/installed
    has "$(ninja -C one/build)" "no work to do"
    for way in link preload ship; do
        prints "$OUTER" ranges_of one/build/with_$way
    done
    prints "$INNER" ranges_of one/build/with_overlay
    rm -r one/build/nvgen_* one/build/preload
    prints "$OUTER" ranges_of one/build/installed/bin/with_preload
}

@test "CMake with Make and clang: the same files from a build directory outside the checkout" {
    for place in one deeper/down/two; do
        checkout $place
        build=$PWD/build-${place##*/}
        CC=clang with_cmake "$build" "-g -fmacro-prefix-map=$TOP=. -fdebug-prefix-map=$TOP=/src -fdebug-prefix-map=$build=/build" \
            'link;overlay'
    done
    diff -r build-{one,two}/installed
    omits Building cmake --build build-one
    prints "$INNER" ranges_of build-one/with_overlay
    has "$(llvm-addr2line -e build-one/overlay/liboverlay.so \
        "0x$(nm build-one/overlay/liboverlay.so | awk '$3 == "lib_source" { print $1 }')")" /src/src/lib.c:5
}

@test "CMake: checkouts share ccache, also where CMakeLists.txt is in a subdirectory" {
    for place in one deeper/down/two; do
        checkout $place
        mkdir "$TOP/cmake"
        sed -E 's,(src/lib.c|main.c|include/lib/[a-z]+.h|include/ ),../\1,; s,}/include,}/../include,' \
            "$TOP/CMakeLists.txt" >"$TOP/cmake/CMakeLists.txt"
        flags="-g -ffile-prefix-map=$TOP=."
        TOP=$TOP/cmake with_cmake "$TOP/build" "$flags" overlay -GNinja -DCMAKE_C_COMPILER_LAUNCHER=ccache
    done
    prints "2 hits, 0 misses" cache_counts
    diff -r one/build/installed deeper/down/two/build/installed
}

@test "CMake: Ninja follows a header that an #include reaches from outside the project" {
    checkout one
    echo '#define WORD "before"' >outside.h
    sed -i '1i #include "../../outside.h"' one/src/lib.c
    sed -i 's/__FILE__/WORD/' one/src/lib.c
    with_cmake one/build '' overlay -GNinja
    has "$(ninja -C one/build)" "no work to do"
    echo '#define WORD "after"' >outside.h
    ninja -C one/build
    has "$(one/build/with_overlay)" after
    has "$(ninja -C one/build)" "no work to do"
}

@test "Make: each mode gives the same files, and checkouts share ccache" {
    for mode in link ship overlay; do
        for place in $mode/one $mode/deeper/two; do
            checkout $place
            make -C "$TOP" MODE=$mode LAUNCHER=ccache CFLAGS="-g -ffile-prefix-map=$TOP=."
        done
        prints "2 hits, 0 misses" cache_counts
        for file in $(cd $mode/one && find . -name app -o -name '*.so' -o -name '*.o'); do
            cmp $mode/{one,deeper/two}/"$file"
        done
    done
    prints "$INNER" ranges_of overlay/one/app
}

@test "Make: the same files from outside the checkout, where only __FILE__ is mapped too" {
    for way in link:-fmacro overlay:-ffile; do
        for place in one deeper/two; do
            checkout "${way%:*}/$place"
            mkdir "$TOP-build"
            flags="${way#*:}-prefix-map=$TOP=."
            [ "${way%:*}" = link ] || flags="-g $flags -fdebug-prefix-map=$TOP-build=/build"
            make -C "$TOP-build" -f "$TOP/Makefile" TOP="$TOP" MODE="${way%:*}" CFLAGS="$flags"
        done
        cmp "${way%:*}"/{one,deeper/two}-build/app
        cmp "${way%:*}"/{one,deeper/two}-build/liblib.so
    done
    prints "$INNER" ranges_of overlay/one-build/app
}

@test "--base-dir gives a copy a second name, and must be a directory" {
    checkout one
    cd one
    overlay --name Lib --base-dir . include/lib/lib.h src/lib.c -Iinclude
    [ out/overlay/.Lib.1/src/lib.c -ef "$COPY/src/lib.c" ]
    has "$(cat out/Lib.cflags)" "-I$PWD/out/overlay/.Lib.1/include"
    refuses 1 "--base-dir 'main.c' is no directory" nvgen build --mode overlay --base-dir main.c include/lib/inline.h
}
