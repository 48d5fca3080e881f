#!/usr/bin/env bats
# make install, uninstall, dist and deb.
# shellcheck disable=SC2154,SC2046

load support/common

# does_its_job PREFIX
does_its_job() {
    PATH=$1/bin:${PATH//"$BUILD/bin:"/}
    use_geo
    nvgen build -o out geo.h
    cc main.o @out/Geo.ldflags -L. -lgeo -o app
    has "$(nvgen run -- ./app 2>&1)" Geo::mesh::refine
    has "$(nvgen run --rules sqlite3 -- sqlite3 :memory: 'select 1' 2>&1)" ::step
    has "$(ldd app)" "$1/lib/libnvgen.so.3"
}

@test "install copies the tree, which may be moved; uninstall leaves the rest" {
    mkdir -p "a stage/usr/lib"
    touch "a stage/usr/lib/other"
    make -s -C "$ROOT" -o all install BUILD="$BUILD" DESTDIR="$PWD/a stage" PREFIX=/usr
    cp -a "a stage/usr" moved
    make -s -C "$ROOT" uninstall BUILD="$BUILD" DESTDIR="$PWD/a stage" PREFIX=/usr
    same "$(find "a stage" ! -type d -o -name '*nvgen*')" "a stage/usr/lib/other"
    does_its_job "$PWD/moved"
    printf '#include <nvgen.h>\nint main(void) { NVGEN_MARK("A", 1, "b"); }' >hand.c
    cc hand.c $(PKG_CONFIG_PATH=moved/lib/pkgconfig pkg-config --cflags --libs nvgen) -o hand
    spy ./hand
    same "$(shape)" '!A::b'
    run -0 --separate-stderr groff -man -Tascii -ww -P-cbou moved/share/man/man1/nvgen.1
    same "$stderr" ""
    has "$output" "--baseline MANIFEST"
}

@test "the tarball builds and installs, and so does the package made from it, with the sources gone" {
    make -s -C "$ROOT" dist BUILD="$PWD"
    tar xf nvgen-*.tar.gz
    NVTX_INCLUDE=$NVTX make -s -C nvgen-*/ -j2 CFLAGS=-O0 deb install PREFIX="$PWD/from-tarball"
    mv nvgen-*/build/nvgen_*.deb nvgen.deb
    rm -r nvgen-*/
    dpkg-deb -x nvgen.deb root
    has "$(dpkg-deb -f nvgen.deb Depends)" libclang
    has "$(dpkg-deb -f nvgen.deb Depends)" libjansson
    (does_its_job "$PWD/root/usr")
    does_its_job "$PWD/from-tarball"
}
