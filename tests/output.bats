#!/usr/bin/env bats
# The command line, the files that come out, and what bad input does.
# shellcheck disable=SC2154,SC2016,SC1003

load support/common

fingerprint() {
    (cd "$1" && stat -c '%n %i %.Y' ./* && cat ./* | cksum && ls -A)
}

@test "help and version work, and bad usage is status 2" {
    refuses 0 "nvgen 0." nvgen --version
    refuses 0 "examples:" nvgen --help
    for command in gen build list migrate run report; do
        refuses 0 "usage: nvgen" nvgen $command --help
        has "$output" "example"
    done
    refuses 2 "name a command" nvgen
    refuses 2 "did you mean 'build'" nvgen biuld a.h
    refuses 2 "did you mean '--all'" nvgen --al a.h
    refuses 2 "needs a value" nvgen a.h -o
    refuses 2 "--mode takes link or" nvgen --mode lnk a.h
    refuses 2 "at least one header" nvgen build --all
    refuses 2 "not an option of build" nvgen build --json a.h
    refuses 2 "holds a '/'" nvgen --name ../x a.h
    refuses 2 "after --" nvgen run ./app
    refuses 2 "--print takes" nvgen --print nothing
}

@test "the manifest is what list --json prints, and list writes nothing" {
    cp "$CASES/geo/geo.h" .
    nvgen list --json geo.h >listed.json
    same "$(ls -A)" $'geo.h\nlisted.json'
    nvgen geo.h
    cmp listed.json nvgen.out/Geo.nvgen.json
    same "$(jq -c '[.format, .name, .mode, .functions[1], .functions[-1].status]' listed.json)" \
        '[1,"Geo","link",{"name":"geo_mesh_refine","symbols":["geo_mesh_refine"],"file":"geo.h","line":10,"label":"Geo::mesh::refine","domain":"Geo","kind":"scoped","level":"api","status":"wrapped"},"skipped"]'
}

@test "a second run replaces only what changed, compiled files included" {
    cp "$CASES/geo/geo.h" .
    for mode in link preload ship; do
        nvgen build --mode $mode -o $mode geo.h
        before=$(fingerprint $mode)
        nvgen build --mode $mode -o $mode geo.h
        same "$(fingerprint $mode)" "$before"
    done
    flags=$(stat -c %i link/Geo.ldflags)
    sed -i 's/nvgen: mark/nvgen: scoped/' geo.h
    nvgen build -o link geo.h
    same "$(stat -c %i link/Geo.ldflags)" "$flags"
    omits KIND_MARK cat link/Geo.nvgen.c
}

@test "bad input is status 1 with its place, and leaves earlier output as it was" {
    cp "$CASES/geo/geo.h" .
    nvgen build geo.h
    before=$(fingerprint nvgen.out)
    echo 'int geo_new(void); // nvgen: scoped' >>geo.h
    printf 'mystery f(int);\nint g(;\n// nvgen: scopd\n' >broken.h
    echo '#include "lost.h"' >lacking.h
    echo text >junk.so
    head -c 200 nvgen.out/Geo.nvgen.o >short.so
    echo '[{"file": }]' >compile_commands.json

    refuses 1 "broken.h:1:1: error: unknown type name 'mystery'" nvgen build geo.h broken.h
    has "$output" "broken.h:2:7: error:"
    has "$output" "broken.h:3:11: error: unknown word"
    refuses 1 "lacking.h:1:10: error: 'lost.h' file not found; name its directory with -I" nvgen build geo.h lacking.h
    refuses 1 "cannot find 'none.h'" nvgen build geo.h none.h
    refuses 1 "cannot read './none.h'" nvgen build ./none.h
    refuses 1 "not a regular file" nvgen build /dev/zero
    refuses 1 "not a regular file" nvgen build .
    refuses 1 "cannot find the library -lnone" nvgen build geo.h -lnone
    refuses 1 "'junk.so' is not an object" nvgen build geo.h --library junk.so
    refuses 1 "'short.so' is damaged" nvgen build geo.h --library short.so
    refuses 1 "cannot read 'none.o'" nvgen build geo.h --used-by none.o
    refuses 1 "not a directory" nvgen build geo.h --root none
    refuses 1 "pkg-config does not know 'none'" nvgen build geo.h --pkg none
    refuses 1 "compile_commands.json:1:11: error:" nvgen build geo.h -p .
    refuses 1 "clang refuses these flags for C:" nvgen list geo.h -std=c42
    refuses 1 "the compiler 'false' failed" env CC=false nvgen build geo.h
    refuses 1 "cannot run the compiler 'no-cc'" env CC=no-cc nvgen build geo.h
    same "$(fingerprint nvgen.out)" "$before"

    refuses 1 "cannot write in 'geo.h/out'" nvgen build geo.h -o geo.h/out
    refuses 1 "cannot write in '/proc/out'" nvgen build geo.h -o /proc/out
    refuses 1 "failed" env CC=false nvgen build geo.h -o new/deep
    [ ! -e new ]
    refuses 1 "cannot write the output" sh -c 'nvgen list geo.h >/dev/full'
}

@test "a crash in libclang names the file" {
    echo '#pragma clang __debug parser_crash' >crash.h
    refuses 1 "libclang crashed on crash.h" nvgen gen --all crash.h
}

@test "an input is never written" {
    echo 'int a(void);' >a.nvgen.c
    refuses 1 "it is an input" nvgen gen --all --name a -o . a.nvgen.c
    same "$(cat a.nvgen.c)" 'int a(void);'
}

@test "users' text stays text, in paths and in labels" {
    dir='my "dir" $(touch pwned), */ #1'
    mkdir -p "$dir"
    cat >"$dir/a b.h" <<'END'
// nvgen: domain="D \"%n\" \\" label="x*/y??/%s {{name}} <ü>"
int go(void);
END
    echo 'int go(void) { return 0; }' >go.c
    echo 'int go(void); int main(void) { return go(); }' >main.c
    cc -shared -fPIC go.c -o libgo.so
    for compiler in gcc clang; do
        for mode in link preload; do
            CC=$compiler nvgen build --mode $mode -o "$dir/out" "$dir/a b.h" -I"$dir" -- -std=c11 "${STRICT[@]}"
            $compiler "@$dir/out/a b.cflags" main.c "@$dir/out/a b.ldflags" -L. -lgo -o app
            spy ./app
            same "$(grep push spy.log | cut -f4,5)" 'D "%n" \'$'\t''a b::x*/y??/%s {{name}} <ü>'
        done
    done
    same "$(jq -r '.functions[0].file' "$dir/out/a b.nvgen.json")" "$dir/a b.h"
    cc main.c -L. -lgo -o plain
    NVGEN_CACHE="$PWD/my cache" nvgen run "$dir/a b.h" -- ./plain
    same "$(calls 'a b::x*/y??/%s {{name}} <ü>')" 1
    [ ! -e pwned ]
}

@test "a header that no depfile can name is reported" {
    mkdir 100%
    echo 'void f(void);' >100%/a.h
    run -0 nvgen gen --all -o out 100%/a.h
    has "$output" "a.h: warning: a build will not notice changes here"
    ln -s 100% whole
    run -0 nvgen gen --all -o out whole/a.h
    lacks "$output" warning
    has "$(cat out/a.nvgen.d)" whole/a.h
}

@test "the depfile tells Make of every header, with odd names too" {
    echo 'int b(void);' >'in $c#.h'
    printf '#include "in $c#.h"\nint a(void);\n' >a.h
    printf 'out/a.nvgen.c:\n\tnvgen gen --all -o out a.h && touch $@\n-include out/a.nvgen.d\n' >Makefile
    make
    make -q
    touch -d '+1 hour' 'in $c#.h'
    run -1 make -q
    echo 'int a(void);' >a.h
    rm 'in $c#.h'
    make
}

@test "Make and a shell both find what --print make names, whatever the path holds and whoever asks" {
    for home in 'a b' 'c$d#e:f'; do
        mkdir "$home"
        cp -a "$BUILD"/{bin,include,lib,share} "$home"
        ln -sf "$home/bin/nvgen" link
        for command in './link --print make' './link --print make | cat'; do
            printf 'include $(shell %s)\nall: ; @echo $(NVGEN_OUT)' "$command" >Makefile
            prints nvgen.out make -s
        done
        [ "$(./link --print make)" -ef "$home/share/nvgen/nvgen.mk" ]
    done
}

@test "under a path with a blank, --print make leads to the installation wherever a link can be made" {
    mkdir 'a b' temporary
    cp -a "$BUILD"/{bin,include,lib,share} 'a b'
    printf 'include $(shell "a b/bin/nvgen" --print make)\nall: ; @echo $(NVGEN_PROGRAM)' >Makefile
    export TMPDIR=$PWD/temporary NVGEN_CACHE
    for NVGEN_CACHE in cache 'a b/cache' Makefile/cache; do
        [ "$(make -s)" -ef 'a b/bin/nvgen' ]
        [ "$(dirname "$('a b/bin/nvgen' --print make)")/rules" -ef 'a b/share/nvgen/rules' ]
    done
    TMPDIR="$PWD/a b"
    prints "$PWD/a\\ b/share/nvgen/nvgen.mk" 'a b/bin/nvgen' --print make
    prints nvgen make -s
}

@test "the tree can be moved, and its flags link a program" {
    mkdir moved
    cp -a "$BUILD"/{bin,include,lib,share} moved
    ln -s moved/bin/nvgen link
    has "$(./link --print make)" "$PWD/moved/share/"
    printf '#include <stddef.h>\n#include <nvgen.h>\nsize_t a(void);\n' >a.h
    ./link build --all a.h
    has "$(cat nvgen.out/a.nvgen.rsp)" "$PWD/moved/lib"
    printf '#include <nvgen.h>\nint main(void) { nvgen_set_level(1); }' >main.c
    # shellcheck disable=SC2046
    cc main.c $(PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig pkg-config --cflags --libs nvgen) -o app
    has "$(ldd app)" "$PWD/moved/lib"
}
