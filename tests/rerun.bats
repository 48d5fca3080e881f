#!/usr/bin/env bats
# Running nvgen again: what it leaves alone, what it notices, and what it never loses.
# shellcheck disable=SC2154,SC2016

load support/common

use_library() {
    mkdir -p include/lib first/lib
    printf '#include <lib/part.hpp>\n#if __has_include(<optional.hpp>)\ninline int extra(int n) %s\n#endif\ninline int top(int n) %s\n' "$LOOP" "$LOOP" >include/lib/lib.hpp
    echo "inline int part(int n) $LOOP" >include/lib/part.hpp
    echo 'top level=user' >lib.rules
    COPY=out/overlay$PWD/include/lib
}

generate() {
    nvgen gen --mode overlay --all -o out --root include --rules lib.rules include/lib/lib.hpp -Ifirst -Iinclude "$@"
}

# Whether it loaded libclang.
parses() {
    LD_DEBUG=files generate "$@" >output.txt 2>loader.txt
    grep -q libclang loader.txt && echo yes || echo no
}

wrapped() {
    jq -r '.functions[] | select(.label) | .name' out/lib.nvgen.json | paste -sd' '
}

@test "with nothing changed nothing is parsed, and the same is said" {
    use_library
    echo 'nothing_* skip' >>lib.rules
    said=$(generate 2>&1)
    has "$said" "matches nothing"
    same "$(generate 2>&1)" "$said"
    same "$(parses)" no
    touch include/lib/*.hpp include/lib/lib.o
    same "$(parses)" no
    NVGEN_CACHE=/proc/none generate
}

@test "every change is noticed: inputs, flags, the output, and headers that appear" {
    use_library
    generate
    for change in 'echo >>include/lib/part.hpp' 'echo "part color=red" >>lib.rules' 'rm out/lib.cflags' "rm -f '$COPY/part.hpp'" 'touch include/lib/new.hpp'; do
        eval "$change"
        same "$change $(parses) $(parses)" "$change yes no"
    done
    same "$(parses -- -DNEW) $(parses)" "yes yes"
    same "$(wrapped)" "part top"
    touch first/optional.hpp
    generate
    same "$(wrapped)" "part extra top"
    touch first/lib/part.hpp
    generate
    same "$(wrapped)" "extra top"
}

@test "a header that was missing or asked for, a link's new target and a configuration's file are noticed" {
    use_library
    mkdir first/deep first/asked
    printf '#include <deep/er/made.h>\n#if __has_include(<asked/for.h>)\n#endif\n#include <linked.h>\n' >>include/lib/lib.hpp
    echo '//a' >a.txt
    echo '//b' >b.txt
    ln -s ../a.txt first/linked.h
    echo -DA >flags.txt
    generate --config '--arguments flags.txt'
    has "$(cat out/lib.nvgen.d)" "/first/deep:"
    for change in 'mkdir first/deep/er' 'touch first/deep/er/made.h' 'touch first/asked/for.h' 'ln -sf ../b.txt first/linked.h' 'echo -DB >flags.txt'; do
        eval "$change"
        same "$change $(parses --config '--arguments flags.txt')" "$change yes"
    done
}

@test "a file that comes to hide an included one is noticed, whatever its name, in an overlay and in a run" {
    use_library
    printf '#define TEXT(name) #name\n#define TABLE(stem) TEXT(stem.tbl)\n#include TABLE(x)\n' >>include/lib/lib.hpp
    echo "inline int late(int n) $LOOP" >include/x.tbl
    printf '#define TEXT(name) #name\n#define TABLE(stem) TEXT(stem.tbl)\n#include TABLE(y)\nint NAME(void);' >plain.h
    echo '#define NAME unused' >include/y.tbl
    echo 'int called(void) { return 0; }' | cc -shared -fPIC -xc - -o libplain.so
    echo 'int called(void); int main(void) { return called(); }' | cc -xc - -L. -lplain -o app
    generate
    same "$(parses) $(wrapped)" "no part top late"
    spy nvgen run --all plain.h -Ifirst -Iinclude -- ./app
    prints "" shape
    touch first/x.tbl
    echo '#define NAME called' >first/y.tbl
    generate
    same "$(wrapped)" "part top"
    spy nvgen run --all plain.h -Ifirst -Iinclude -- ./app
    prints "plain::called()" shape
}

@test "after any change of options, an overlay is what a fresh one would be" {
    mkdir include
    printf 'int dep_f(int);\nstatic inline int dep_g(int n) %s\n' "$LOOP" >include/dep.h
    echo 'int dep_f(int n) { return n; }' | cc -shared -fPIC -x c - -o libdep.so
    echo '#include <dep.h>' >a.h
    for macro in __STDC__ __cplusplus BUILT REQUIRED; do
        printf '#ifdef %s\nstatic inline int with%s(int n) %s\n#endif\n' $macro $macro "$LOOP" >>a.h
    done
    printf 'Name: top\nDescription: top\nVersion: 1\nRequires: below\n' >top.pc
    printf 'Name: below\nDescription: below\nVersion: 1\n' >below.pc
    touch built.rsp
    export PKG_CONFIG_PATH=$PWD
    guarded() {
        nvgen gen --quiet --all --mode overlay -Iinclude -o out a.h --pkg top --build-flag @built.rsp "$@"
        jq -r '[.functions[] | select(.label) | .name] | join(" ")' out/a.nvgen.json
    }
    same "$(guarded -- -x c)" with__STDC__
    same "$(guarded -- -x c++)" "with__STDC__ with__cplusplus"
    same "$(guarded -- -x c -L. -ldep)" "dep_g with__STDC__"
    same "$(guarded --config '-x c')" with__STDC__
    same "$(guarded --config '-x c++')" "with__STDC__ with__cplusplus"
    same "$(guarded)" with__STDC__
    echo -DBUILT >built.rsp
    same "$(guarded)" "with__STDC__ withBUILT"
    echo 'Cflags: -DREQUIRED' >>below.pc
    same "$(guarded)" "with__STDC__ withBUILT withREQUIRED"
}

@test "a header that is saved during a run is read again by the next" {
    use_library
    printf '#!/bin/sh\n[ -e saved ] || { sleep 0.05; touch saved; echo "# later" >>lib.rules; }\nexec c++ "$@"' >slow
    chmod +x slow
    export CXX=$PWD/slow
    same "$(parses) $(parses) $(parses)" "yes yes no"
}

@test "copies are read-only, and an edit to one is kept when it is replaced or removed" {
    use_library
    echo '#define UNUSED' >include/lib/unused.hpp
    generate
    prints "" find "$COPY" -type f -perm /222
    chmod u+w "$COPY"/*.hpp
    echo '// mine' | tee -a "$COPY/part.hpp" >>"$COPY/unused.hpp"
    rm include/lib/unused.hpp
    echo '// theirs' >>include/lib/lib.hpp
    run -0 --separate-stderr generate
    has "$stderr" "part.hpp: warning: this copy was edited"
    has "$stderr" "make that change in '$PWD/include/lib/part.hpp'"
    same "$(cd "$COPY" && grep -l mine -- *)" $'part.hpp.edited\nunused.hpp.edited'
    run -0 --separate-stderr generate
    same "$stderr" ""
    sed -i '$a // again' "$COPY/part.hpp"
    generate
    same "$(tail -qn1 "$COPY"/part.hpp.edited*)" $'// mine\n// again'
}

@test "a killed run's directory is removed by the next, and a living one's is not" {
    echo 'void f(void);' >a.h
    printf '#!/bin/sh\ncase "$*" in *nvgen.o*) eval "$MEANWHILE";; esac\nexec cc "$@"' >compiler
    chmod +x compiler
    run -137 env CC=./compiler MEANWHILE='kill -9 $PPID; exit' nvgen build --all -o out a.h
    same "$(find out -name '.nvgen-*' | wc -l)" 1
    CC=./compiler MEANWHILE='nvgen gen --all --name other -o out a.h' nvgen build --all -o out a.h
    prints "" find out -name '.nvgen-*'
    [ -e out/a.nvgen.o ]
    [ -e out/other.nvgen.c ]
}

@test "parses on one processor and on several give the same overlay" {
    for name in a b c d e; do
        printf 'static int helper(int n) %s\nint %s(int n) { return helper(n); }' "$LOOP" $name >$name.c
    done
    nvgen gen --mode overlay --all -o out ./?.c --config -DOTHER
    mv out several
    taskset -c "$(taskset -cp $$ | sed 's/.*: \([0-9]*\).*/\1/')" nvgen gen --mode overlay --all -o out ./?.c --config -DOTHER
    diff -r out several
    same "$(jq '.functions | length' out/a.nvgen.json)" 10
}

@test "running out of memory is said in so many words, at whatever stage" {
    # ASan cannot start under a limit on the address space, so this is always the plain build.
    limited() (ulimit -v "$1"000 && exec "${BUILD%/sanitized}/bin/nvgen" gen --all --mode overlay -o out "${@:2}")
    echo "int a(int n) $LOOP" >a.c
    refuses 1 "out of memory" limited 40 a.c
    # A macro that doubles thirty times fills libclang's memory, and a database fills nvgen's own.
    { echo '#define M0 1,' && for i in {1..30}; do echo "#define M$i M$((i - 1)) M$((i - 1))"; done && echo 'int all[] = {M30};'; } >large.c
    refuses 1 "out of memory in libclang" limited 400 large.c
    { echo '[' && yes '{},' | head -n 4000000 && echo '{}]'; } >compile_commands.json
    refuses 1 "nvgen: error: out of memory" limited 400 a.c -p .
    [ ! -e out ]
}
