#!/usr/bin/env bats
# The cache of an overlay's parses: what is parsed again, and that the result is always a fresh run's.
# shellcheck disable=SC2154,SC2016

load support/common

# A preloaded object that logs the FILEs of each parse, and runs $MEANWHILE once clang has read them.
setup_file() {
    cc -shared -fPIC -I"$("$ROOT/.ci/locate" llvm)/include" -x c - -o "$BATS_FILE_TMPDIR/parses.so" <<'END'
#include <clang-c/Index.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
enum CXErrorCode clang_parseTranslationUnit2(CXIndex index, const char *name, const char *const *words, int count,
    struct CXUnsavedFile *files, unsigned file_count, unsigned options, CXTranslationUnit *unit)
{
    __typeof__(clang_parseTranslationUnit2) *real = dlsym(dlopen(getenv("PARSER"), RTLD_LAZY), __func__);
    enum CXErrorCode result = real(index, name, words, count, files, file_count, options, unit);
    FILE *log = fopen("parses.log", "a");
    fputs(files[0].Contents, log);
    fclose(log);
    return getenv("MEANWHILE") && system(getenv("MEANWHILE")) ? CXError_Failure : result;
}
END
}

use_sources() {
    mkdir -p src first/lib include/lib
    echo "static inline int shared(int n) $LOOP" >include/lib/shared.h
    printf '#include <lib/shared.h>\nint a(int n) %s\n' "$LOOP" >src/a.c
    printf '#include "lib/shared.h"\nint b(int n) %s\n' "$LOOP" >src/b.c
    echo "int c(int n) $LOOP" >src/c.c
    echo 'a level=user' >lib.rules
}

generate() {
    nvgen gen --quiet --mode overlay --all --name lib -o out --rules lib.rules --root include src/*.c -Ifirst -Iinclude "$@"
}

# reparses FILES OPTIONS...: just these are parsed, and a run with an empty cache changes and says nothing else.
reparses() {
    : >parses.log
    PARSER=$BUILD/lib/nvgen/parser.so LD_PRELOAD=$BATS_FILE_TMPDIR/parses.so generate "${@:2}" 2>said.txt
    same "$(sed -n 's|#include .*/\(.*\)"|\1|p' parses.log | sort -u | paste -sd' ')" "$1"
    rm -rf cached fresh.cache
    cp -a out cached
    NVGEN_CACHE=$PWD/fresh.cache generate "${@:2}" 2>fresh.txt
    diff -r --no-dereference cached out
    diff said.txt fresh.txt
}

@test "a change parses only the sources that it bears on" {
    use_sources
    reparses 'a.c b.c c.c'
    echo "int more(int n) $LOOP" >>src/c.c
    reparses c.c
    echo '// edited' >>include/lib/shared.h
    reparses 'a.c b.c'
    echo 'b color=red' >>lib.rules
    touch src/* src/a.o include/lib/shared.h first/lib/other.h
    reparses ''
    echo "int d(int n) $LOOP" >src/d.c
    reparses d.c
    reparses '' --domain Other
    reparses 'a.c b.c c.c d.c' -DNEW
}

@test "list and check take the parses that gen has made, and write nothing beside the sources" {
    use_sources
    generate
    before=$(find . -path ./.cache -prune -o -print | sort)
    for command in list check; do
        : >parses.log
        PARSER=$BUILD/lib/nvgen/parser.so LD_PRELOAD=$BATS_FILE_TMPDIR/parses.so \
            nvgen $command --mode overlay --all --name lib --rules lib.rules --root include src/*.c -Ifirst -Iinclude >$command.txt
        counts+=" $(grep -c src/c.c parses.log || true)"
    done
    same "$counts" " 0 1" # check's second pass is for labels
    prints "$(<list.txt)" env NVGEN_CACHE=/proc/none nvgen list --mode overlay --all --name lib --rules lib.rules --root include src/*.c -Ifirst -Iinclude
    rm parses.log list.txt check.txt
    same "$(find . -path ./.cache -prune -o -print | sort)" "$before"
}

@test "a changed entry of a database parses its source, and a library's new symbols parse all" {
    use_sources
    entries() {
        jq -n --arg here "$PWD" --arg flag "$1" '[{file: "src/a.c", command: "cc \($flag)"}, {file: "src/b.c", command: "cc"},
            {file: "src/c.c", command: "cc"}] | map(.directory = $here)' >compile_commands.json
    }
    entries -DOLD
    generate -p .
    entries -DNEW
    reparses a.c -p .
    echo 'int a(int n) { return 1; }' | cc -shared -fPIC -x c - -o liba.so
    generate -L. -la
    echo 'int a(int n) { return 2; }' | cc -shared -fPIC -x c - -o liba.so
    reparses '' -L. -la
    echo 'int a(int n) { return 2; } int b(int n) { return 3; }' | cc -shared -fPIC -x c - -o liba.so
    reparses 'a.c b.c c.c' -L. -la
}

@test "expressions are checked again only where they, or the types that they use, have changed" {
    use_sources
    echo 'typedef enum { SLOW, FAST } amount;' >first/amount.h
    printf '#include <amount.h>\nint c(amount n) %s\n' "$LOOP" >src/c.c
    printf 'a args=n\nc show=n\n' >lib.rules
    generate
    echo '// edited' >>src/b.c
    reparses b.c
    has "$(cat "out/overlay$PWD/src/c.c")" FAST
    printf 'a args=half(n / 2.0)\nc show=n\n' >lib.rules
    reparses a.c
    echo 'typedef double amount;' >first/amount.h
    reparses c.c
}

@test "a file that would be found in place of another, or of none, is noticed" {
    use_sources
    mkdir outside
    printf '#define HAS(name) __has_include(name)\n#if HAS(<asked/for.tbl>)\n#define ASKED\n#endif\n' >outside/config.h
    : >outside/empty.h
    echo '#define ONE' >one.txt
    echo '#define ONE' >two.txt
    ln -s ../one.txt outside/linked.h
    printf '#include <%s>\n' config.h empty.h linked.h missing.h >>src/c.c
    printf '#ifdef ASKED\nint asked(int n) %s\n#endif\n' "$LOOP" >>src/c.c
    generate -Ilater -Ioutside
    while IFS=: read -r files change; do
        echo "$change"
        eval "$change"
        echo >>lib.rules
        reparses "$files" -Ilater -Ioutside
    done <<'END'
a.c b.c:mkdir src/lib && touch src/lib/shared.h
a.c b.c:touch first/lib/shared.h
a.c b.c:rm first/lib/shared.h
c.c:mkdir first/asked
c.c:touch first/asked/for.tbl
c.c:ln -s ../made.txt first/missing.h
c.c:touch made.txt
c.c:echo '#undef ASKED' >outside/empty.h
c.c:ln -sf ../two.txt outside/linked.h
a.c b.c c.c:mkdir later && touch later/config.h
END
}

@test "a source that is saved while it is parsed is parsed again" {
    use_sources
    rm src/[ab].c
    MEANWHILE="echo 'int late(int n) $LOOP' >>src/c.c" PARSER=$BUILD/lib/nvgen/parser.so LD_PRELOAD=$BATS_FILE_TMPDIR/parses.so generate
    omits late cat out/lib.nvgen.json
    reparses c.c
    has "$(cat out/lib.nvgen.json)" lib::late
}

@test "an entry that is cut, changed or another's is parsed again, and an old one is removed" {
    use_sources
    generate
    entries=("$NVGEN_CACHE"/*/*.facts)
    same "${#entries[@]}" 3
    cp "${entries[0]}" "${entries[1]}"
    truncate -s -8 "${entries[0]}"
    sed -i 's/while/whale/' "${entries[2]}"
    touch -d '8 days ago' "${entries[0]}.old"
    echo >>lib.rules
    reparses 'a.c b.c c.c'
    [ ! -e "${entries[0]}.old" ]
}

@test "classes, templates, phases, configurations, errors and resolvers come from the cache as from a parse" {
    use_sources
    cat >include/geo.hpp <<END
#include <vector>
namespace geo { // nvgen: color=red
template <class T> struct Mesh { int refine(int n) $LOOP int split(int n); }; // nvgen: level=user
template <> int Mesh<int>::split(int n);
int solve(std::vector<int> &cells);
unknown broken();
#ifdef OTHER
inline int other(int n) $LOOP
#elif defined UNSEEN
inline int unseen(int n) $LOOP
#endif
}
END
    printf '#include <geo.hpp>\nint geo::solve(std::vector<int> &cells) {\n// nvgen: phase fill\nfor (int &c : cells) c = Mesh<int>().refine(c);\nreturn 0; }\n' >src/geo.cpp
    printf 'int b(int);\nstatic void *pick(void) { b(1); return 0; }\nvoid chosen(void) __attribute__((ifunc("pick")));\n' >>src/c.c
    generate include/geo.hpp src/geo.cpp --config -DOTHER
    echo >>lib.rules
    reparses '' include/geo.hpp src/geo.cpp --config -DOTHER
    for part in solve::fill ::other UNSEEN "unknown type name" resolver; do
        has "$(cat out/lib.nvgen.json)" "$part"
    done
}

@test "a field that is added to a unit is stored, or else fails the build" {
    cp -r "$ROOT/gen" .
    llvm=$("$ROOT/.ci/locate" llvm)
    describe() {
        sed "s/^struct unit {/& $1/" "$ROOT/gen/parse/unit.h" >gen/parse/unit.h
        "$BUILD/obj/describe_shapes" -w -D_GNU_SOURCE -Igen -I"$ROOT/runtime" -resource-dir="$(echo "$llvm"/lib*/clang/* | cut -d' ' -f1)"
    }
    describe 'LIST(struct { const char *name; int pair[2]; struct unit *owner; }) added;' >shapes.c
    cat >main.c <<'END'
#include "base/packed.h"
#include "driver/facts.h"
#include <stdio.h>
extern const struct shape *const shape_of_facts;
int main(void)
{
    struct unit unit = {0};
    push(&unit.added, {"name", {3, 4}, &unit});
    const struct facts *back = unpack(pack(shape_of_facts, &(struct facts){.unit = &unit}, 1), 1);
    __auto_type item = back->unit->added.items;
    printf("%s %d %d", item->name, item->pair[1], item->owner == back->unit && back->unit != &unit);
}
END
    cc -D_GNU_SOURCE -Igen -I"$ROOT/runtime" main.c shapes.c gen/base/{packed,shape,map,memory,text,diagnostics,files}.c -o app
    prints 'name 4 1' ./app
    for field in 'void *data;' 'int *numbers;' 'union { int a; char *b; } either;' 'struct map names;'; do
        refuses 1 "the cache of parses cannot store this field" describe "$field"
    done
}
