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
        -DCMAKE_PREFIX_PATH="$BUILD" -DNVTX3_INCLUDE_DIR="$NVTX" "${@:4}"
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
        tree=$PWD/build-${place##*/}
        CC=clang with_cmake "$tree" "-g -fmacro-prefix-map=$TOP=. -fdebug-prefix-map=$TOP=/src -fdebug-prefix-map=$tree=/build" \
            'link;overlay'
    done
    diff -r build-{one,two}/installed
    omits Building cmake --build build-one
    prints "$INNER" ranges_of build-one/with_overlay
    has "$(llvm-addr2line -e build-one/overlay/liboverlay.so \
        "0x$(nm build-one/overlay/liboverlay.so | awk '$3 == "lib_source" { print $1 }')")" /src/src/lib.c:5
}

@test "CMake: checkouts of a standalone library share ccache, also where CMakeLists.txt is in a subdirectory" {
    for place in one deeper/down/two; do
        checkout $place
        mkdir "$TOP/cmake"
        sed -E 's,(src/lib.c|main.c|include/lib/[a-z]+.h|include/ ),../\1,; s,}/include,}/../include,' \
            "$TOP/CMakeLists.txt" >"$TOP/cmake/CMakeLists.txt"
        with_cmake "$TOP/build" "-g -ffile-prefix-map=$TOP=." standalone -S "$TOP/cmake" -GNinja -DCMAKE_C_COMPILER_LAUNCHER=ccache
    done
    prints "3 hits, 0 misses" cache_counts
    diff -r one/build/installed deeper/down/two/build/installed
    spy one/build/with_standalone
    prints "$INNER" shape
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

@test "Make: ship and overlay mode give the same files, and checkouts share ccache" {
    for mode in ship overlay; do
        for place in one deeper/two; do
            checkout $mode/$place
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
            maps="${way#*:}-prefix-map=$TOP=."
            [ "${way%:*}" = link ] || maps="-g $maps -fdebug-prefix-map=$TOP-build=/build"
            make -C "$TOP-build" -f "$TOP/Makefile" TOP="$TOP" MODE="${way%:*}" CFLAGS="$maps"
        done
        cmp "${way%:*}"/{one,deeper/two}-build/app
        cmp "${way%:*}"/{one,deeper/two}-build/liblib.so
    done
    prints "$INNER" ranges_of overlay/one-build/app
}

@test "by hand: a standalone library is the same from each checkout, and names its originals" {
    for place in one deeper/two; do
        checkout $place
        cd "$TOP"
        nvgen gen --mode overlay --standalone --base-dir . -o out --name Lib --root include include/lib/*.h src/lib.c -Iinclude
        clang @out/Lib.cflags -DLib_NVTX -I"$NVTX" -g -ffile-prefix-map="$TOP"=. out/overlay/.Lib.1/src/lib.c main.c -o app
    done
    cd "$BATS_TEST_TMPDIR"
    cmp {one,deeper/two}/app
    diff -r {one,deeper/two}/out/include
    prints "$INNER" ranges_of one/app
}

@test "by hand: the manual's commands give the same object, and --base-dir must be a directory" {
    for place in one deeper/two; do
        mkdir -p $place
        cp "$CASES"/geo/* $place
        sed -n '/^nvgen build .* --base-dir/,+1p' "$ROOT/docs/builds.md" | (cd $place && bash -e)
    done
    cmp {one,deeper/two}/geo.o
    cd one
    [ out/overlay/.Geo.1/geo.c -ef "out/overlay$PWD/geo.c" ]
    refuses 1 "--base-dir 'main.c' is no directory" nvgen build --mode overlay --base-dir main.c geo.h geo.c
}

# covered FLAGS...: gcov's lines and branches for each file, from a program that those flags build.
covered() {
    rm -f ./*.gc??
    gcc --coverage "$@" -Iinclude -o app
    ./app >/dev/null
    gcov -bn ./*.gcda | grep -A2 '^File' | grep -v '^--' | paste - - - | sed "s,$PWD/,," | sort
}

@test "coverage: wrappers and empty guards leave gcov's figures alone, guards add to them, and llvm-cov names the copies" {
    checkout one
    cd one
    plain=$(covered main.c src/lib.c)
    has "$plain" $'File \'src/lib.c\'\tLines executed:75.00% of 4\tBranches executed:100.00% of 2'
    nvgen build -o link --name Lib include/lib/lib.h
    prints "$plain" covered main.c src/lib.c @link/Lib.ldflags

    overlay --name Lib --base-dir . include/lib/*.h src/lib.c -Iinclude
    copy=out/overlay/.Lib.1/src/lib.c
    prints "$plain" covered @out/Lib.cflags -DNVGEN_DISABLE main.c $copy
    guarded=$(covered "${FLAGS[@]}" main.c $copy)
    has "$guarded" $'File \'src/lib.c\'\tLines executed:80.00% of 5'
    has "$guarded" nvgen_guard.h

    clang -fprofile-instr-generate -fcoverage-mapping "${FLAGS[@]}" main.c $copy -o app
    ./app
    llvm-profdata merge default.profraw -o counts
    has "$(llvm-cov export -summary-only -instr-profile=counts app | jq -r '.data[].files[].filename')" $copy

    nvgen gen --mode overlay --standalone -o alone --name Lib --root include include/lib/inline.h
    mv include original && mv alone/include include
    prints "$plain" covered main.c src/lib.c
}
