#!/usr/bin/env bats
# The cells in which guards and scopes keep their site records.
# shellcheck disable=SC2154,SC2046,SC2086,SC2034

load support/common

# The labels of one call of the plugin, for 0 or 1.
round() {
    local scopes="even even 0 else no one two twin_a twin_b" guard=right
    [ "$1" = 0 ] || scopes="odd Other::even 1 then yes one two twin_a twin_b" guard=left
    echo "$scopes $scopes red blue red blue $guard left right shared:-1 blue red shared:1 shared:-1"
}

pushed() {
    awk -F'\t' '$3 == "push" { print $5 ($9 == "" ? "" : ":" $9) }' spy.log | sed 's/^Cell:://; s/value=//' | paste -sd' '
}

use_cells() {
    mkdir include
    cp "$CASES"/cells/* .
    mv sites.hpp include
    overlay include/sites.hpp "$@"
    cc main.c -o app
    EXPECTED=$(for n in 0 1 0 1 0 1 0 1; do round $n; done | paste -sd' ')
}

# compile COMPILER FLAGS...
compile() {
    echo "$*"
    "$@" "${STRICT[@]}" -fPIC -ffunction-sections -fno-exceptions "${FLAGS[0]}" -c in_c.c plugin.cpp other.cpp
}

# keeps_labels LINK_COMMAND...
keeps_labels() {
    echo "$*"
    "$@" -shared in_c.o plugin.o other.o "${FLAGS[1]}" -o plugin.so
    spy "${RUN[@]}" ./app
    same "$(pushed)" "$EXPECTED"
    balanced
}

@test "each place keeps its own label, and its library unloads, under gcc and clang at each level" {
    use_cells
    for compiler in {gcc,clang}\ {-O0,-O2,-Os} 'gcc -O2 -DNVGEN_PORTABLE'; do
        compile $compiler
        keeps_labels $compiler
    done
}

@test "and with LTO" {
    use_cells
    for compiler in 'gcc -O2 -flto' 'gcc -Os -flto' 'clang -O2 -flto' 'clang -Os -flto=thin'; do
        compile $compiler
        keeps_labels $compiler $([[ $compiler == gcc* ]] || echo -fuse-ld=lld)
    done
}

@test "and with each linker, as it drops and folds sections" {
    use_cells
    for compiler in gcc clang; do
        compile $compiler -O2
        for linker in bfd {gold,lld,mold}\ -Wl,--icf=all; do
            keeps_labels $compiler -Wl,--gc-sections -fuse-ld=$linker
        done
    done
}

@test "and on AArch64" {
    CC=aarch64-linux-gnu-gcc use_cells --runtime "$BUILD/test/aarch64/lib"
    aarch64-linux-gnu-gcc main.c -o app
    SPY=$BUILD/test/aarch64/spy.so RUN=(qemu-aarch64 -L /usr/aarch64-linux-gnu)
    for compiler in 'aarch64-linux-gnu-gcc -Os' 'clang --target=aarch64-linux-gnu -O2'; do
        compile $compiler
        keeps_labels aarch64-linux-gnu-gcc
    done
}

@test "a name that varies is filtered by each of its values" {
    use_cells
    compile gcc -O2
    EXPECTED=$(tr ' ' '\n' <<<"$EXPECTED" | grep -vxE 'even|0|no|else|one|red|right' | paste -sd' ')
    RUN=(NVGEN_FILTER="$(printf -- '-Cell::%s,' even 0 no else one red right)")
    keeps_labels gcc
}

@test "a guard or a constant scope that is filtered out never enters the runtime again" {
    cat >work.c <<'END'
#include <nvgen.h>
// nvgen: scoped
__attribute__((noinline)) int guard(int n) { return n + 1; }
// nvgen: args=n
__attribute__((noinline)) int guard_args(int n) { return n + 1; }
__attribute__((noinline)) int literal(int n) { NVGEN_SCOPE("work", 1, "literal"); return n + 1; }
__attribute__((noinline)) int unnamed(int n) { NVGEN_SCOPE("work", 1, 0); return n + 1; }
int all(int n) { return guard(guard_args(literal(unnamed(n)))); }
END
    cat >main.c <<'END'
#include <nvgen.h>
int all(int);
__attribute__((noinline)) int measured(int n) { return all(n) + 1; }
int main(void) {
    all(0);
    nvgen_set_level(NVGEN_LEVEL_NONE);
    nvgen_set_level(NVGEN_LEVEL_ALL);
    return measured(0) != 5;
}
END
    # The objects that had instructions executed during the second call.
    objects() {
        spy "$@" valgrind -q --tool=callgrind --toggle-collect='*measured*' --compress-strings=no --callgrind-out-file=counts ./app
        awk '/^ob=/ { sub(/.*\//, ""); object = $0 } /^calls=/ { getline; next } /^[0-9+*-]+ [1-9]/ { print object }' counts | sort -u
    }
    overlay work.c
    for compiler in 'gcc -O0' 'g++ -O2' 'clang -O2' 'clang++ -O0 -x c++'; do
        $compiler "${FLAGS[0]}" main.c "$COPY/work.c" -x none "${FLAGS[1]}" -o app
        echo "$compiler"
        prints app objects 'NVGEN_FILTER=-work::*'
    done
    has "$(objects NVGEN_FILTER=)" libnvgen.so
    same "$(count)" 8
}
