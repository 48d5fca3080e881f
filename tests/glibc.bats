#!/usr/bin/env bats
# The oldest glibc that nvgen supports: 2.28, where dlopen and threads are in libraries of their own.
# shellcheck disable=SC2154

load support/common

OLD=$BATS_FILE_TMPDIR
SYSROOT=$("$ROOT/.ci/locate" sysroot)
LOADER=$SYSROOT/lib64/ld-2.28.so

old_make() {
    make -s -C "$ROOT" BUILD="$OLD/build" CC="$OLD/cc" CFLAGS='-O0 -Werror' SANITIZE= "$@" >/dev/null
}

# Runs a program with that glibc's loader and libraries.
old() {
    "$LOADER" --library-path "$SYSROOT/lib64:$PWD:$OLD/build/lib" "$@"
}

setup_file() {
    unset MAKEFLAGS MAKELEVEL
    [ -n "$SYSROOT" ] || { echo "glibc 2.28 is missing: run 'make setup'" && false; }
    printf '#!/bin/sh\nexec gcc --sysroot="%s" -B"%s/usr/lib64" -L"%s/usr/lib64" -L"%s/lib64" "$@"\n' "$SYSROOT"{,,,} >"$OLD/cc"
    chmod +x "$OLD/cc"
    old_make LDFLAGS=-Wl,--no-undefined runtime
}

old_geo() {
    export CC=$OLD/cc
    cp "$CASES"/geo/* .
    "$CC" -shared -fPIC geo.c -o libgeo.so
    "$CC" -c main.c geo.c
}

recorded() {
    mkdir nvgen.trace
    NVGEN_TRACE=$PWD/nvgen.trace NVTX_INJECTION64_PATH=$OLD/build/lib/nvgen/recorder.so "$@"
}

# The machine's own libelf, jansson and SQLite need its newer glibc, so only nvgen's calls are checked.
@test "nvgen compiles and links with glibc 2.28" {
    for name in elf jansson sqlite3; do
        ln -s "$(cc -print-file-name="lib$name.so")" .
    done
    old_make CPPFLAGS="-idirafter /usr/include" LDFLAGS="-L$PWD -Wl,--allow-shlib-undefined" BUILD="$PWD/build" \
        "$PWD/build/bin/nvgen" "$PWD/build/lib/nvgen/parser.so"
    prints "$(nvgen --version)" build/bin/nvgen --version
}

@test "linked wrappers and the recorder run on glibc 2.28" {
    old_geo
    nvgen build -o out --runtime "$OLD/build/lib" geo.h
    "$CC" main.o @out/Geo.ldflags -L. -lgeo -o app
    recorded old ./app
    same "$(calls Geo::mesh::refine) $(calls Geo::solve) $(report .problems)" "1 1 []"
}

@test "preloaded wrappers run on glibc 2.28" {
    old_geo
    nvgen build --mode preload -o out --runtime "$OLD/build/lib" geo.h
    "$CC" main.o -L. -lgeo -o plain
    recorded env LD_PRELOAD="$PWD/out/libGeo.nvgen.so" "$LOADER" --library-path "$SYSROOT/lib64:$PWD" ./plain
    same "$(calls Geo::mesh::refine) $(calls Geo::mesh::split) $(report .problems)" "1 2 []"
}

@test "a static link with glibc 2.28 gets the libraries that the runtime needs" {
    old_geo
    nvgen build -o out --runtime "$OLD/build/lib" geo.h
    "$CC" main.o geo.o -o plain
    # The machine's own unwinder may want this function of glibc 2.35. Nothing unwinds here.
    "$CC" -c -xc - -o unwinder.o <<<'int _dl_find_object(void) { return -1; }'
    "$CC" -static unwinder.o main.o @out/Geo.ldflags geo.o -o app
    prints "$(old ./plain)" ./app
    read -ra libraries <<<"$(PKG_CONFIG_PATH=$BUILD/lib/pkgconfig pkg-config --static --libs-only-l nvgen)"
    "$CC" -static unwinder.o -I"$BUILD/include" "$CASES/tools/kinds.c" -L"$OLD/build/lib" "${libraries[@]}" -o kinds
    ./kinds
}
