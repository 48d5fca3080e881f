#!/usr/bin/env bats
# The conda package, in a new environment with conda-forge's compiler. `make test-conda` runs this.
# shellcheck disable=SC2016

load ../support/common

PREFIX=$BATS_FILE_TMPDIR/environment

setup_file() {
    "$("$ROOT/.ci/locate" conda)" create -q -y -p "$PREFIX" --override-channels -c "$BUILD/conda" -c conda-forge \
        nvgen c-compiler cxx-compiler sysroot_linux-64=2.28 cmake make python nanoflann
}

# Runs a script with the environment active, and nothing of the build tree in reach.
inside() {
    env -i HOME="$PWD" PATH="$PREFIX/bin:/usr/bin:/bin" CONDA_PREFIX="$PREFIX" bash -c '
        for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$script"; done
        set -eu -o pipefail
        eval "$1"' - "$1"
}

@test "the package needs no newer glibc than 2.28, and no library from outside its environment but glibc's" {
    for file in "$PREFIX"/{bin/nvgen,lib/libnvgen.so.3,lib/nvgen/*.so}; do
        objdump -T "$file" >symbols
        same "$file $(echo GLIBC_2.28 | grep -ho 'GLIBC_[0-9.]*' symbols - | sort -V | tail -n 1)" "$file GLIBC_2.28"
        ldd "$file" >libraries
        prints "" awk -v own="$PREFIX/" '/=>/ && index($3, own) != 1 && $1 !~ /^lib(c|m|dl|rt|pthread)\.so/' libraries
    done
}

@test "the README's examples work" {
    cp "$ROOT"/examples/geo/{include/geo.h,geo.c,main.c} .
    inside 'cc -c main.c geo.c && ar rc libgeo.a geo.o'
    inside "$(sed -n '/^```sh$/,/^```$/{/^```/!p}' "$ROOT/README.md")" >printed 2>&1 || { cat printed && false; }
    has "$(<printed)" ::step
    has "$(<printed)" Geo::mesh::refine
    has "$(ldd app)" "$PREFIX/lib/libnvgen.so.3"
    cp "$ROOT/tests/bench/clients/nanoflann.cpp" .
    has "$(inside 'c++ @out/nanoflann.cflags nanoflann.cpp @out/nanoflann.ldflags -o search && nvgen run -- ./search 2>&1')" nanoflann::
}

@test "CMake finds the package unasked" {
    cp -r "$ROOT"/examples/{cmake,geo} .
    has "$(inside 'cmake -S cmake -B build && cmake --build build && nvgen run -- build/app 2>&1')" Geo::mesh::refine
}
