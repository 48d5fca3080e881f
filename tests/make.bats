#!/usr/bin/env bats
# Make and Ninja, with an installed nvgen; and compilation databases.
# shellcheck disable=SC2154,SC2016

load support/common
load support/installed

# use_mode MODE: a project in a directory with a space.
use_mode() {
    mkdir -p "my $1/include"
    cd "my $1" || return
    cp "$CASES"/geo/*.c .
    cp "$CASES"/geo/geo.h include
    cat >Makefile <<END
include \$(shell nvgen --print make)
\$(eval \$(call nvgen,Geo,include/geo.h,--mode $1 -Iinclude$2))
$3
main.o: CPPFLAGS += -Iinclude
END
}

check_build() {
    make -j4 app
    make -q app
    spy ./app
    same "$(shape)" "$1"
    sed -i 's/nvgen: mark/nvgen: mark label=beat/' include/geo.h
    make -j4 app
    make -q app
    spy ./app
    same "$(shape)" "${1/tick/beat}"
    make app NVGEN=0
    has_no_trace app ./*.[as]o
    make app
    spy ./app
    same "$(shape)" "${1/tick/beat}"
}

@test "Make, link mode: the library is built first, and narrows the wrappers" {
    use_mode link ' --all,libgeo.a' '
app: main.o libgeo.a $(Geo_NVGEN) ; $(CC) main.o $(Geo_LDFLAGS) libgeo.a -o $@
libgeo.a: geo.c ; $(CC) -Iinclude -c $< && $(AR) rc $@ geo.o && cp geo.o plain.ao'
    echo 'void geo_absent(void);' >>include/geo.h
    check_build "${GEO_OUTER}Geo::version()"
}

@test "Make, preload and ship mode" {
    use_mode preload '' '
app: main.o libgeo.so $(Geo_NVGEN) ; $(CC) main.o $(Geo_LDFLAGS) ./libgeo.so -o $@
libgeo.so: geo.c ; $(CC) -Iinclude -shared -fPIC $< -o $@'
    check_build "$GEO_INNER"
    cd ..
    use_mode ship '' '
app: main.o libgeo.so ; $(CC) main.o ./libgeo.so -o $@
libgeo.so: geo.c $(Geo_NVGEN) ; $(CC) -Iinclude -shared -fPIC $< $(Geo_LDFLAGS) -o $@ && cp nvgen.out/*.so* .'
    make -j4 app
    make -q app
    spy ./app
    same "$(shape)" "$GEO_INNER"
}

@test "Make, overlay mode: nvgen_source names the copy, and makes the source a FILE" {
    use_mode overlay '' '
app: main.o geo.ao $(Geo_NVGEN) ; $(CC) main.o geo.ao $(Geo_LDFLAGS) -o $@
geo.ao: $(call nvgen_source,Geo,geo.c) $(Geo_NVGEN) ; $(CC) $(Geo_CFLAGS) -Iinclude -c $< -o $@'
    check_build "$GEO_INNER"
    echo '#error changed' >>geo.c
    refuses 2 "geo.c:$(wc -l <geo.c):2: error: #error changed" make app
}

@test "Make regenerates for an included header, the rules and nvgen itself, and explains a wrong call" {
    use_mode link ' --rules geo.rules' ''
    echo '#include "more.h"' >>include/geo.h
    touch include/more.h geo.rules
    for changed in include/more.h geo.rules "$HOME_OF_NVGEN/bin/nvgen"; do
        make nvgen.out/Geo.nvgen.stamp
        make -q nvgen.out/Geo.nvgen.stamp
        touch "$changed"
        touch -r "$changed" -d '-1 second' nvgen.out/Geo.nvgen.stamp
        find include geo.rules "$HOME_OF_NVGEN/bin" -type f ! -samefile "$changed" -exec touch -d '-1 minute' {} +
        run -1 make -q nvgen.out/Geo.nvgen.stamp
    done
    wrong() {
        printf 'include $(shell nvgen --print make)\n%s\n' "$2" >wrong.mk
        refuses 2 "$1" make -f wrong.mk "${@:3}"
    }
    wrong "the first argument is the library's name" '$(eval $(call nvgen,,geo.h))'
    wrong "the second argument names the headers of Geo" '$(eval $(call nvgen,Geo,--all))'
    wrong "run 'nvgen gen --standalone' in a recipe" '$(eval $(call nvgen,Geo,geo.h,--mode overlay --standalone))'
    wrong "call nvgen for 'Geo' first" 'x: $(call nvgen_source,Geo,geo.c)'
    wrong "'Geo' needs --mode overlay" $'$(eval $(call nvgen,Geo,geo.h))\nx: $(call nvgen_source,Geo,geo.c)'
    wrong "make it 0 for no ranges" '' NVGEN=off
    cp -r "$ROOT/examples/geo" .
    refuses 2 "put nvgen on PATH" env PATH="$WITHOUT_NVGEN" make -C geo
    PATH=$WITHOUT_NVGEN make -C geo NVGEN=0
}

@test "Ninja: the example builds once, and follows its header" {
    cp -r "$ROOT"/examples/{geo,ninja} .
    cd ninja
    ninja
    has "$(ninja)" "no work to do"
    sed -i 's/nvgen: scoped$/nvgen: mark/' ../geo/include/geo.h
    ninja
    has "$(ninja)" "no work to do"
    spy ./app
    has "$(shape)" '!Geo::mesh::refine'
}

@test "Make: with NAME_NVGEN_FLAGS and depfiles, an edit recompiles only what includes it" {
    mkdir include
    for name in a b; do
        echo "static inline int $name(int n) $LOOP" >include/$name.h
        printf '#include <%s.h>\nint use_%s(int n) { return %s(n); }' $name $name $name >$name.c
    done
    echo 'int use_a(int), use_b(int); int main(void) { return use_a(1) + use_b(1); }' >main.c
    cat >Makefile <<'END'
include $(shell nvgen --print make)
$(eval $(call nvgen,L,include/a.h include/b.h,--mode overlay --all -Iinclude))
app: main.o a.o b.o ; $(CC) $^ $(L_LDFLAGS) -o $@
%.o: %.c $(L_NVGEN_FLAGS) ; $(CC) $(L_CFLAGS) -Iinclude -MMD -MP -c $<
-include $(wildcard *.d)
END
    make -j4
    make -q
    sed -i 's/return n;/return 7;/' include/a.h
    same "$(make -j4 | grep -o -- '-c .*')" "-c a.c"
    make -q
    run -7 spy ./app
    same "$(shape)" 'L::a()L::b()'
    make NVGEN=0
    has_no_trace app
    make
    run -7 spy ./app
    same "$(shape)" 'L::a()L::b()'
}

@test "Meson: the example builds once, in link and overlay mode, and follows its headers" {
    cp -r "$ROOT"/examples/{geo,tree,meson} .
    export CCACHE_DISABLE=1
    meson setup build meson
    ninja -C build
    has "$(ninja -C build)" "no work to do"
    spy build/geo
    same "$(count Geo::mesh::refine)" 6
    sed -i 's/name=Geo/& domain=Other/' geo/include/geo.h
    sed -i 's/phase build/phase grow/' tree/include/tree.hpp
    ninja -C build
    has "$(ninja -C build)" "no work to do"
    spy build/geo
    has "$(cat spy.log)" $'\tOther\t'
    spy build/tree
    same "$(count Tree::KdTree::KdTree::grow)" 1
}

@test "-p gives each source its own flags, in nvcc's spellings too" {
    mkdir 'in c' other
    echo 'void f(void), g(void);' >'in c/a.h'
    touch other/b.h
    printf '#include <a.h>\n#ifdef ONE\nvoid f(void) { for (;;); }\n#endif' >one.c
    printf '#include <a.h>\n#include <b.h>\n#if TWO + HOST == 3\n__host__ void g(void) { for (;;); }\n#endif' >two.cu
    cat >compile_commands.json <<END
[{"directory": "$PWD", "file": "one.c", "command": "gcc -DONE '-Iin c' -fanalyzer -march=native -MF x.d -c one.c"},
 {"directory": "$PWD", "file": "two.cu", "arguments": ["nvcc", "-forward-unknown-to-host-compiler", "--include-path=in c,other", "--define-macro", "TWO=2",
  "-Xcompiler=-fPIC,-DHOST=1", "--generate-code=arch=compute_90,code=[sm_90]", "--std", "c++17", "-x", "cu", "-c", "two.cu"]}]
END
    same "$(labels --mode overlay --all --name A -p . one.c two.cu)" "A::f A::g"
}
