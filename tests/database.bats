#!/usr/bin/env bats
# -p: which flags of a compilation database each FILE gets, and which reach the output.

load support/common

# database FILE:FLAGS...
database() {
    printf '%s\n' "$@" | jq -R --arg here "$PWD" 'capture("(?<file>[^:]*):(?<flags>.*)") |
        {directory: $here, file, command: "gcc \(.flags) -c \(.file)"}' | jq -s . >compile_commands.json
}

@test "one source's macros and directories reach no other, in the parse or through the cflags" {
    mkdir first own common
    echo '#define VALUE 1' >common/config.h
    echo '#define VALUE 2' >own/config.h
    printf '#include <config.h>\n#if defined ONE && VALUE == 1\nint one(int n) %s\n#endif\n' "$LOOP" >one.c
    printf '#include <config.h>\n#if !defined ONE && VALUE == 2\nint main(int n, char **v) { while (n--); return VALUE + ALL; }\n#endif\n' >two.c
    database 'one.c:-Ifirst -Icommon -DONE -DALL=5 -std=c99' 'two.c:-Ifirst -Iown -Icommon -DALL=5 -std=c11'
    printf 'one scoped\nmain scoped\n' >a.rules
    for order in 'one.c two.c' 'two.c one.c'; do
        # shellcheck disable=SC2086
        overlay --name L --rules a.rules -p . $order
        same "$(jq -r '[.functions[].label] | sort | join(" ")' out/L.nvgen.json)" "L::main L::one"
        same "$(grep -vF -e /overlay/ -e "$BUILD" out/L.cflags | sort -u | paste -sd' ')" "-DALL=5 -I$PWD/first"
        cc "${FLAGS[@]}" -Iown -Icommon "$COPY/two.c" -o app
        run -7 ./app
    done
    overlay --name L --all -p . one.c
    omits -DONE cat out/L.cflags
}

@test "a header in one source's own directory is found as its copy, and is no system header" {
    mkdir own
    echo "static inline int inner(int n) $LOOP" >own/inner.h
    echo 'int one;' >one.c
    printf '#include <inner.h>\nint main(void) { return inner(1); }' >two.c
    database one.c: two.c:-Iown
    echo 'inner scoped' >a.rules
    overlay --name L --rules a.rules --root own -p . one.c two.c
    omits system_header cat "$COPY/own/inner.h"
    cc "${FLAGS[@]}" -Iown "$COPY/two.c" -o app
    spy ./app
    same "$(shape)" 'L::inner()'
}

@test "headers with different entries are read together, and the first decides a macro that both set" {
    mkdir core grid made
    printf '#if SIZE == 1\nint sort(int);\n#endif\n' >core/core.h
    printf '#include <made.h>\nGRID_API int halo(int);\n' >grid/grid.h
    touch made/made.h
    database 'c.c:-Icore -DSIZE=1' 'g.c:-Igrid -Imade -Icore -DSIZE=2 -DGRID_API='
    same "$(labels --all --name L -p . core/core.h grid/grid.h)" "L::sort L::halo"
    nvgen build --all -p . core/core.h grid/grid.h
}

@test "a change to a response file of the database is noticed" {
    printf '#ifdef B\nint b(int n) %s\n#endif\nint a(int n) %s\n' "$LOOP" "$LOOP" >a.c
    echo -DA >flags.rsp
    database a.c:@flags.rsp
    overlay --all -p . a.c
    echo -DB >flags.rsp
    overlay --all -p . a.c
    same "$(jq -r '[.functions[].label] | join(" ")' out/a.nvgen.json)" "a::b a::a"
}

@test "a response file among the flags is read, and a flag for the compiler's own output writes nothing" {
    printf '#if N == 1\nint one(void);\n#else\nint two(void);\n#endif\n' >a.h
    echo '@inner -MJ a.json -dumpbase a -aux-info a.txt -Wp,-MD,a.d' >outer
    echo -DN=1 >inner
    names() { nvgen list --json --all a.h "$@" | jq -r '.functions[].label'; }
    prints a::one names -- @outer
    echo -DN=2 >inner
    prints a::two names --cflags @outer
    same "$(echo a.*)" a.h
    echo @outer >inner
    run -1 nvgen list --all a.h -- @outer
    has "$output" "leads to itself"
    run -1 nvgen list --all a.h -- @absent
    has "$output" "cannot read the response file 'absent'"
}

@test "the database is read once, however many sources there are" {
    for name in a b c; do echo "int $name(int n) $LOOP" >$name.c; done
    database a.c:-DA b.c:-DB c.c:-DC
    cc -shared -fPIC -x c - -o opens.so <<'END'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
FILE *fopen(const char *path, const char *mode)
{
    fprintf(stderr, "opens %s\n", path);
    return ((FILE *(*)(const char *, const char *))dlsym(RTLD_NEXT, "fopen"))(path, mode);
}
END
    LD_PRELOAD=$PWD/opens.so nvgen list --mode overlay --all -p . ./?.c 2>opened
    same "$(grep -c compile_commands.json opened)" 1
}

@test "wrappers too take each source as its own entry has it, with its language" {
    printf '#ifdef ONE\nint one(int n) %s\n#endif\n' "$LOOP" >one.c
    printf '#if !defined ONE && defined __OPTIMIZE__\nlong two(long n) %s\n#endif\n' "$LOOP" >two.c
    echo "int three(bool b, int &n) $LOOP" >three.c
    printf 'typedef struct { int n; } box;\nint four(box *, _Bool);\n' >four.h
    printf '#include "four.h"\nint one(int); long two(long); int main(void) { return one(1) + two(1) + four(0, 1); }' >main.c
    printf '#include "four.h"\nint four(box *b, _Bool c) { return 0; }' >four.c
    database one.c:-DONE two.c:-O2 'three.c:-x c++' four.c:
    nvgen build --all --name L -p . -o out four.h one.c two.c three.c
    same "$(jq -r '[.functions[].label] | join(" ")' out/L.nvgen.json)" "L::four L::one L::two L::three"
    c++ -c three.c
    cc -DONE -c one.c
    cc -O2 two.c four.c main.c one.o three.o @out/L.ldflags -o app
    spy ./app
    same "$(shape)" 'L::one()L::two()L::four()'
}
