#!/usr/bin/env bats
# Where headers and libraries are found, and which runs share cached wrappers.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031,SC2103

load support/common

# make_prefix DIRECTORY LABEL: libnet, with one soname in each prefix, a header that gives that label, and
# a program.
make_prefix() {
    mkdir -p "$1"/{bin,include,lib/pkgconfig}
    echo "int net_send(int $2); // nvgen: label=$2" >"$1/include/net.h"
    echo 'int net_send(int n) { return n; }' | cc -shared -fPIC -xc - -Wl,-soname,libnet.so.1 -o "$1/lib/libnet.so.1"
    ln -s libnet.so.1 "$1/lib/libnet.so"
    echo 'int net_send(int); int main(void) { return net_send(0); }' >main.c
    cc main.c -L"$1/lib" -lnet -Wl,-rpath,"$PWD/$1/lib" -o "$1/app"
    cp /usr/bin/dash "$1/bin/shell"
    printf 'Name: n\nDescription: n\nVersion: 1\nCflags: -I%s/include\nLibs: -L%s/lib -lnet\n' "$PWD/$1" "$PWD/$1" >"$1/lib/pkgconfig/net.pc"
}

# shows SHAPE RUN_ARGUMENTS...
shows() {
    spy nvgen run "${@:2}"
    prints "$1" shape
}

@test "a conda environment has what the system lacks: headers, libraries, packages and the CUDA Toolkit's" {
    make_prefix env conda
    refuses 1 "cannot find 'net.h'" nvgen list net.h
    export CONDA_PREFIX=$PWD/env
    prints net::conda labels net.h -lnet
    nvgen build net.h
    has "$(<nvgen.out/net.cflags)" "$PWD/env/include"

    mkdir -p env/share/pkgconfig env/include/deep env/targets/x86_64-linux
    printf 'Name: d\nDescription: d\nVersion: 1\nCflags: -I%s/include/deep -DNAME=deep_one\n' "$CONDA_PREFIX" >env/share/pkgconfig/deep.pc
    echo 'Requires: deep' >>env/lib/pkgconfig/net.pc
    echo 'int NAME(void), net_send(int);' >env/include/deep/deep.h
    prints $'deep_one not in the library\nnet_send null' listed '"\(.name) \(.reason)"' --all deep.h --pkg net

    mv env/{include,lib} env/targets/x86_64-linux
    prints net::conda labels net.h -lnet
}

@test "conda's header comes first only for a program that is conda's, or loads its libraries" {
    make_prefix env conda
    make_prefix system system
    export C_INCLUDE_PATH=$PWD/system/include LIBRARY_PATH=$PWD/system/lib PKG_CONFIG_LIBDIR=$PWD/system/lib/pkgconfig
    export CONDA_PREFIX=$PWD/env
    prints net::system labels net.h -lnet
    prints net::conda labels net.h -lnet --used-by env/app
    shows 'net::system()' net.h -- system/app
    mv env/app app
    shows 'net::conda()' net.h -- ./app
    shows 'net::conda()' net.h --pkg net -- env/bin/shell -c './app;'
    shows 'net::system()' net.h -lnet -Isystem/include -- env/bin/shell -c './app;'
    cp system/app env/bin
    shows 'net::system()' net.h -lnet -- env/bin/app
    CONDA_PREFIX=$PWD/system shows 'net::system()' net.h -- ./app
}

# A compiler on PATH that counts the wrappers that it builds.
count_builds() {
    mkdir tools
    printf '#!/bin/sh\ncase "$*" in *.nvgen.so*) echo >>"%s/builds";; esac\nexec /usr/bin/cc "$@"\n' "$PWD" >tools/cc
    chmod +x tools/cc
    PATH=$PWD/tools:$PATH
    TOP=$PWD
}

built() {
    same "$(wc -l <"$TOP/builds")" "$1"
}

@test "the cache serves every directory and PATH with the same inputs, and no other" {
    make_prefix one first
    make_prefix two second
    count_builds
    mkdir scratch other
    cd scratch
    shows 'net::first()' net.h -I../one/include -L../one/lib -lnet -- ../one/app
    cd ..
    rm -r scratch
    PATH=$PWD/other:$PATH shows 'net::first()' net.h -I one/include -L"$PWD/one/lib" -lnet -- one/app
    built 1
    for _ in 1 2; do
        cd one && shows 'net::first()' net.h -Iinclude -Llib -lnet -- ./app
        cd ../two && shows 'net::second()' net.h -Iinclude -Llib -lnet -- ./app
        cd ..
    done
    built 2

    sed s/first/here/g one/include/net.h >net.h
    shows 'net::here()' net.h -Ione/include -Lone/lib -lnet -- one/app
    rm net.h
    cp tools/cc other
    PATH=$PWD/other:$PATH shows 'net::first()' net.h -Ione/include -Lone/lib -lnet -- one/app
    built 4
    shows 'net::first()' net.h -Ione/include -Lone/lib -lnet -- one/app
    built 4
}

@test "a file that comes to hide an input renews the cache, wherever it is searched for" {
    make_prefix one first
    mkdir early late
    export CPATH=early:one/include
    shows 'net::first()' net.h -- one/app
    sed s/first/early/g one/include/net.h >early/net.h
    shows 'net::early()' net.h -- one/app

    printf '#include <sys/uio.h>\n#ifndef HIDDEN\nint net_send(int);\n#endif\nint net_other(void);' >own.h
    shows 'own::net_send()' --all own.h -Ilate -- one/app
    mkdir late/sys && echo '#define HIDDEN' >late/sys/uio.h
    shows '' --all own.h -Ilate -- one/app

    export LD_LIBRARY_PATH=$PWD/late:$PWD/one/lib
    shows 'own::net_send()' --all own.h -lnet -- sh -c 'one/app;'
    echo 'int net_other(void) { return 0; }' | cc -shared -fPIC -xc - -o late/libnet.so
    shows '' --all own.h -lnet -- sh -c 'one/app;'
}

@test "a package's flags are an input: relative ones, and those of what it requires" {
    make_prefix one first
    make_prefix two second
    count_builds
    export PKG_CONFIG_PATH=$PWD
    printf 'Name: n\nDescription: n\nVersion: 1\nCflags: -Iinclude\n' >deep.pc
    printf 'Name: n\nDescription: n\nVersion: 1\nRequires: deep\n' >net.pc
    cd one && shows 'net::first()' net.h --pkg net -- ./app
    cd ../two && shows 'net::second()' net.h --pkg net -- ./app
    sed -i "s|-I|&$TOP/one/|" ../deep.pc
    shows 'net::first()' net.h --pkg net -- ./app
    built 2
}

@test "a header is watched in its own place, after the link that led to it has moved on" {
    make_prefix one first
    ln -s one current
    shows 'net::first()' net.h -Icurrent/include -- one/app
    cp -r one two
    ln -sfn two current
    sed -i s/first/edited/g one/include/net.h
    shows 'net::edited()' net.h -Ione/include -- one/app
}

@test "ranks that start at once, each in its own directory, build once, with or without flock" {
    make_prefix one first
    count_builds
    echo '#include <errno.h>
int flock(int file, int operation) { errno = ENOSYS; return -1; }' | cc -shared -fPIC -xc - -o lockless.so
    start_ranks() {
        local rank ranks=()
        for rank in 1 2 3 4 5 6; do
            mkdir -p $rank
            (cd $rank && spy ASAN_OPTIONS=verify_asan_link_order=0 "$@" nvgen run ../one/include/net.h -- ../one/app &&
                prints 'net::first()' shape) &
            ranks+=($!)
        done
        for rank in "${ranks[@]}"; do wait "$rank"; done
    }
    start_ranks
    built 1
    # What a build that was killed leaves behind.
    entry=$(echo "$NVGEN_CACHE"/*)
    rm "$entry"/*
    ln -s "$(uname -n):$(sh -c 'echo $$')" "$entry/lock.holder"
    spy ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD="$PWD/lockless.so" nvgen run one/include/net.h -- one/app
    built 2
    rm "$entry"/*
    start_ranks LD_PRELOAD="$PWD/lockless.so"
    built 3
    [ ! -L "$entry/lock.holder" ]
}
