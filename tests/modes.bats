#!/usr/bin/env bats
# How calls reach the ranges: link, preload and ship mode.
# shellcheck disable=SC2154,SC2046,SC2016

load support/common

GEO_OUTPUT='12 1.5 2 12 7'

preloaded() {
    spy LD_PRELOAD="$(echo "$PWD"/nvgen.out/lib*.nvgen.so)" "$@"
}

@test "link mode works with bfd, gold, lld and mold, on shared and static libraries" {
    use_geo
    cc -c geo.c
    ar rc libstatic.a geo.o
    nvgen build -o out geo.h
    for linker in bfd gold lld mold; do
        for library in geo static; do
            cc -fuse-ld=$linker main.o @out/Geo.ldflags -L. -l$library -o app
            same "$(./app)" "$GEO_OUTPUT"
            same "$(spy ./app)" "$GEO_OUTPUT"
            if [ $linker$library = lldstatic ]; then
                same "$(shape)" "$GEO_INNER"
            else
                same "$(shape)" "$GEO_OUTER"
            fi
        done
    done
}

@test "link mode works without PIE, with clang, with --gc-sections and with the static runtime" {
    use_geo
    nvgen build -o out geo.h
    clang -fno-pie -no-pie -Wl,--gc-sections main.c @out/Geo.ldflags -L. -lgeo -o app
    spy ./app
    same "$(shape)" "$GEO_OUTER"
    cc main.o -Wl,-Bstatic @out/Geo.ldflags -Wl,-Bdynamic -L. -lgeo -o app
    omits libnvgen readelf -d app
    spy ./app
    same "$(shape)" "$GEO_OUTER"
}

@test "link mode leaves other shared libraries that use the library alone" {
    use_geo
    echo 'int geo_tick(int); int other(void) { return geo_tick(5); }' >other.c
    echo 'int geo_tick(int), other(void); int main(void) { return other() + geo_tick(1) - 8; }' >main.c
    cc -shared -fPIC other.c -L. -lgeo -o libother.so
    nvgen build geo.h
    for linker in bfd gold lld mold; do
        cc -fuse-ld=$linker main.c @nvgen.out/Geo.ldflags -L. -lother -lgeo -o app
        spy ./app
        same "$(shape)" '!Geo::tick'
    done
}

@test "a plugin with wrappers can be unloaded, and the level changed afterwards" {
    use_geo
    nvgen build geo.h
    echo 'int geo_tick(int); int run(void) { return geo_tick(1); } __attribute__((destructor(101))) static void late(void) { geo_tick(2); }' >plugin.c
    cc -shared -fPIC plugin.c @nvgen.out/Geo.ldflags -L. -lgeo -o plugin.so
    cat >host.c <<'END'
#include <dlfcn.h>
#include <nvgen.h>
int main(void) {
    for (int i = 0; i < 3; i++) {
        void *plugin = dlopen("./plugin.so", RTLD_NOW);
        ((int (*)(void))dlsym(plugin, "run"))();
        dlclose(plugin);
        if (dlopen("./plugin.so", RTLD_NOW | RTLD_NOLOAD)) return 1;
        nvgen_set_level(i % 2 ? NVGEN_LEVEL_API : NVGEN_LEVEL_ALL);
    }
}
END
    cc host.c $(nvgen --print cflags) $(nvgen --print libs) -o host
    spy ./host
    same "$(count)" 6
    same "$(grep -c register$'\t' spy.log)" 1
}

@test "preload mode sees the library's own calls, preloaded or linked ahead" {
    use_geo
    nvgen build --mode preload geo.h
    cc main.o -L. -lgeo -o plain
    same "$(preloaded ./plain)" "$GEO_OUTPUT"
    same "$(shape)" "$GEO_INNER"
    echo 'int geo_tick(int); int main(void) { return geo_tick(-1); }' >tick.c
    cc -Wl,--as-needed tick.c @nvgen.out/Geo.ldflags -L. -lgeo -o ahead
    spy ./ahead
    same "$(shape)" '!Geo::tick'
}

# host PLUGIN...: loads each under RTLD_LOCAL and prints its run(); "-" unloads the last one.
make_host() {
    cat >host.c <<'END'
#include <dlfcn.h>
#include <stdio.h>
#include <sys/mman.h>
int main(int argc, char **argv) {
    void *plugin = 0;
    for (int i = 1; i < argc; i++) {
        if (*argv[i] == '-') {
            dlclose(plugin);
            mmap(0, 1 << 14, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); /* where it was */
        } else {
            plugin = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
            printf("%d ", ((int (*)(void))dlsym(plugin, "run"))());
        }
    }
}
END
    cc host.c -Wl,-rpath,"$PWD/plugins" -o host
    mkdir plugins
    echo 'int next(void);' >count.h
    echo 'int next(void); int run(void) { return next(); }' >plugin.c
}

@test "preload finds a library that comes late, under RTLD_LOCAL, and again after dlclose" {
    make_host
    echo 'int next(void) { static int calls; return ++calls; }' >count.c
    cc -shared -fPIC count.c -o libcount.so
    cc -shared -fPIC plugin.c -L. -lcount -o plugins/a.so
    nvgen build --mode preload --all count.h
    same "$(./host a.so - a.so a.so)" "1 1 2 "
    same "$(LD_PRELOAD=$PWD/nvgen.out/libcount.nvgen.so ./host a.so - a.so a.so)" "1 1 2 "
    same "$(preloaded ./host a.so - a.so a.so)" "1 1 2 "
    same "$(count count::next)" 3
}

@test "preload keeps two local libraries with the same symbols apart" {
    make_host
    for n in 1 2; do
        echo "int next(void) { return $n; }" >count.c
        cc -shared -fPIC -Wl,--hash-style=sysv count.c -o libcount$n.so
        cc -shared -fPIC plugin.c -L. -lcount$n -o plugins/$n.so
    done
    nvgen build --mode preload --all count.h
    same "$(preloaded ./host 1.so 2.so 1.so 2.so)" "1 2 1 2 "
    same "$(count)" 4
}

# Version 1 has another signature than the header's.
make_versions() {
    echo 'int get(int value);' >ver.h
    cat >ver.c <<'END'
double old_get(double a, double b) { return a * b; }
int new_get(int value) { return value + 2; }
__asm__(".symver old_get, get@V1\n.symver new_get, get@@V2");
END
    echo 'V1 { global: get; local: *; }; V2 { global: get; } V1;' >ver.map
    cc -shared -fPIC ver.c -Wl,--version-script=ver.map -o libver.so
    echo '__asm__(".symver old, get@V1"); double old(double, double); int get(int);' >both.h
    echo 'int main(void) { return old(2, 4) + old(1, 1) != 9; }' >old.c
    echo 'int main(void) { return get(1) + get(2) != 7; }' >new.c
    echo 'int main(void) { return get(1) + old(2, 4) != 11; }' >both.c
    for client in old new both; do
        cc -include both.h $client.c -L. -lver -o $client
    done
}

@test "preload calls the symbol version that the caller was linked to" {
    make_versions
    nvgen build --mode preload --all ver.h
    for client in old new; do
        preloaded ./$client
        same "$(shape)" "ver::get()ver::get()"
    done
}

@test "with the library named, one caller may use several versions" {
    make_versions
    for linker in bfd gold lld mold; do
        nvgen build --mode preload --all ver.h -L. -lver --cflags -fuse-ld=$linker
        for client in old new both; do
            preloaded ./$client
            same "$(shape)" "ver::get()ver::get()"
        done
    done
}

@test "preload does not disturb child processes that lack the library" {
    use_geo
    nvgen build --mode preload geo.h
    cc main.o -L. -lgeo -o plain
    same "$(preloaded LD_BIND_NOW=1 sh -c 'ls main.c && ./plain' 2>&1)" "main.c
$GEO_OUTPUT"
}

@test "preload leaves dlerror as it was" {
    use_geo
    nvgen build --mode preload geo.h
    printf '#include <dlfcn.h>\nint geo_tick(int); int main(void) { dlopen("/none", 1); geo_tick(0); return !dlerror(); }' >main.c
    cc main.c -L. -lgeo -o app
    LD_PRELOAD=$PWD/nvgen.out/libGeo.nvgen.so ./app
    preloaded ./app
    same "$(count)" 1
}

@test "libc itself can be wrapped, though the runtime and the tool use it" {
    nvgen build --mode preload --all --name c -D_GNU_SOURCE stdlib.h string.h pthread.h unistd.h signal.h dlfcn.h sys/mman.h fnmatch.h errno.h time.h
    same "$(preloaded NVGEN_FILTER='c::*' sort <<<$'b\na')" $'a\nb'
    [ "$(count c::malloc)" -gt 0 ]
    same "$(LD_PRELOAD=$PWD/nvgen.out/libc.nvgen.so sort <<<$'b\na')" $'a\nb'
}

ship_geo() {
    use_geo
    mkdir dist
    nvgen build --mode ship -o out geo.h
    cc -shared -fPIC geo.c @out/Geo.ldflags "$@" -o dist/libgeo.so
    cp out/libGeo.nvgen.so out/libnvgen.so.3 dist
    rm -r out libgeo.so
    LD_LIBRARY_PATH=$PWD/dist
    cc main.o -Ldist -lgeo -o app
}

@test "ship mode shows ranges to a C program, with each linker, and runs plain without its object" {
    for linker in bfd gold lld mold; do
        ship_geo -fuse-ld=$linker
        same "$(spy ./app)" "$GEO_OUTPUT"
        same "$(shape)" "$GEO_INNER"
        omits "$BUILD" readelf -d dist/libGeo.nvgen.so
        rm dist/libGeo.nvgen.so
        same "$(spy ./app)" "$GEO_OUTPUT"
        prints "" shape
        rm -r dist
    done
}

@test "ship mode shows ranges to ctypes, with versioned symbols, and unloads" {
    echo 'GEO_1 { global: geo_*; local: *; };' >geo.map
    ship_geo -Wl,--version-script=geo.map
    spy ./app
    same "$(shape)" "$GEO_INNER"
    cat >client.py <<'END'
import ctypes, _ctypes
for step in 1, 2:
    geo = ctypes.CDLL("dist/libgeo.so")
    print(geo.geo_tick(step), end="")
    _ctypes.dlclose(geo._handle)
    assert "libgeo" not in open("/proc/self/maps").read()
END
    same "$(spy LD_LIBRARY_PATH= "$PYTHON" client.py)" 23
    same "$(shape)" '!Geo::tick!Geo::tick'
}

@test "shipped wrappers never give an old caller the new version of a function" {
    make_versions
    mv libver.so libplain.so
    for library in '' --library=libplain.so; do
        nvgen build --mode ship --all -o . ver.h $library
        cc -shared -fPIC ver.c -Wl,--version-script=ver.map @ver.ldflags -o libver.so
        for binding in LD_BIND_NOW= LD_BIND_NOW=1; do
            run -0 spy $binding ./both
            if [ -n "$library" ]; then
                same "$output$(shape)" "ver::get()ver::get()"
            else
                has "$output" "get has several versions in $PWD/libver.so, and gets no range; generate the wrappers with --library"
            fi
        done
    done
}

@test "two shipped copies of a library keep to their own functions" {
    echo 'int which(void); // nvgen: scoped' >which.h
    for n in 1 2; do
        nvgen build --mode ship -o v$n which.h
        echo "int which(void) { return $n; }" >which.c
        cc -shared -fPIC which.c @v$n/which.ldflags -Wl,-soname,libwhich.so.$n -o v$n/libwhich.so
    done
    program='import ctypes; a = ctypes.CDLL("./v1/libwhich.so"); print(a.which(), ctypes.CDLL("v2/libwhich.so").which(), a.which())'
    same "$(spy "$PYTHON" -c "$program" 2>&1)" "1 2 1"
    same "$(count)" 3
}

@test "a shipped object is also found along the library path" {
    ship_geo
    mkdir elsewhere
    mv dist/*nvgen* elsewhere
    spy LD_LIBRARY_PATH=dist:elsewhere ./app
    same "$(shape)" "$GEO_INNER"
}

@test "fully static programs run" {
    use_geo
    for flag in -static -static-pie; do
        nvgen build geo.h -- $flag
        cc $flag main.o @nvgen.out/Geo.ldflags geo.c -o app
        same "$(./app)" "$GEO_OUTPUT"
    done
}

@test "compiled out, wrappers only forward and need no runtime" {
    use_geo
    cc main.o -L. -lgeo -o plain
    for macro in NVGEN_DISABLE NVTX_DISABLE; do
        nvgen build -D$macro geo.h -- "${STRICT[@]}"
        cc -Wl,--no-as-needed main.o @nvgen.out/Geo.ldflags -L. -lgeo -o app
        omits libnvgen readelf -d app
        same "$(spy ./app)" "$GEO_OUTPUT"
        [ ! -s spy.log ]
        nvgen build --mode preload -D$macro geo.h -- "${STRICT[@]}"
        same "$(preloaded ./plain)" "$GEO_OUTPUT"
        [ ! -s spy.log ]
        printf '#include <nvgen.h>\nint main(void) { int n = 0; NVGEN_SET_LEVEL(n++); nvgen_set_level(1); return n; }' >level.c
        cc -std=c99 -pedantic "${STRICT[@]}" -D$macro $(nvgen --print cflags) level.c -o level
        ./level
    done
}

@test "link flags for 10,000 functions are short, and work with nvcc" {
    need_cuda
    seq 10000 | sed 's/.*/int many_f&(int);/' >many.h
    seq 10000 | sed 's/.*/.globl many_f&; .set many_f&, add_one/' >many.txt
    echo 'int add_one(int x) { return x + 1; } __asm__(".include \"many.txt\"");' >many.c
    echo 'extern "C" { int many_f1(int); int many_f10000(int); } int main() { return many_f1(many_f10000(-2)); }' >main.cu
    cc -c many.c
    nvgen build --all many.h --cflags '-O0 -g0'
    [ "$(cat nvgen.out/many.{c,ld}flags | wc -c)" -lt 500 ]
    nvcc $(cat nvgen.out/many.cflags) main.cu $(cat nvgen.out/many.ldflags) many.o -o app
    spy ./app
    same "$(shape)" "many::f10000()many::f1()"
}

@test "with no tool or its range off, a wrapper adds at most 2 instructions, and a scope 6 or 10" {
    "$ROOT/tests/bench/instructions.sh" own >counts
    [ "$(grep -c nvgen counts)" -ge 6 ]
    prints "" awk -F'|' '{ most = /nvgen (link|preload)/ ? 2 : /five/ ? 10 : 6 } /nvgen|NVGEN/ && ($3 + 0 > most || $4 + 0 > most)' counts
    [ "$(grep -c standalone counts)" -ge 2 ]
    prints "" awk -F'|' '/standalone/ && $3 + 0 > (/five/ ? 9 : 7)' counts
}
