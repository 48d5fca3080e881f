#!/usr/bin/env bats
# Annotations of several lines, and what clang-format makes of long ones.
# shellcheck disable=SC2154

load support/common

# meaning FILE: what its annotations say, with the expressions as they went into the guards.
meaning() {
    nvgen list --json --mode overlay "$1" | jq -c '.name, (.functions[] | del(.file, .line, .body_file, .body_line, .copy))'
    nvgen gen --quiet --mode overlay -o out "$1"
    grep -o 'if ((.*) ? 1 : 0)\|NVGEN_SET([^;]*;' "out/overlay$PWD/$1"
}

@test "clang-format changes no annotation's meaning, in any style of comment and at any width" {
    cp "$CASES/continuation/long.txt" geo.cpp
    expected=$(meaning geo.cpp)
    has "$expected" '"phases":["the first of two steps","Geo::split::second step"]'
    for style in ${FORMAT_STYLES:-LLVM Google}; do
        for width in ${FORMAT_WIDTHS:-12 33 47 64}; do
            crlf=$([ "$style" = Google ] && echo true || echo false)
            clang-format --style="{BasedOnStyle: $style, ColumnLimit: $width, DeriveLineEnding: false, UseCRLF: $crlf}" \
                --assume-filename=geo.cpp <"$CASES/continuation/long.txt" >geo.cpp
            grep -q '^ *\(//\|\*\).*color=' <(grep -v nvgen: geo.cpp)
            prints "$expected" meaning geo.cpp
            prints "no findings" nvgen check geo.cpp
        done
    done
}

@test "prose under an annotation stays prose" {
    cat >a.h <<'END'
// nvgen: label=a
// mark the cells that are to be split, and don't count them
void a(void);
// nvgen: show=n
// (see below)
void b(int n);
/* nvgen: scoped # the user's view
 * level=user
 * n=3 is the default, and end = begin + n.
 * color=red */
void c(void);
// nvgen: scoped
//
// level=user
void d(void);
void e(void); // nvgen: scoped
/* n=1 */ void f(void);
// Write `// nvgen: scoped` above it, or else nvgen: error follows.
// void old(void); // nvgen: scoped
void g(void);
END
    prints "no findings" nvgen check a.h
    prints "a::a scoped api null
a::b scoped api null
a::c scoped user null
a::d scoped api null
a::e scoped api null" listed 'select(.label) | "\(.label) \(.kind) \(.level) \(.color)"' a.h
}

@test "a mistake on a later line is reported there" {
    cat >a.h <<'END'
// nvgen: scoped
//   lable=x
void a(void);
/** nvgen: when="n > 0 &&
 *  n; 1" */
void b(int n);
// nvgen: show=n,
// m(missing)
void c(int n);
// nvgen: label="never
// closed
void d(void);
END
    refuses 1 "a.h:2:6: error: unknown word 'lable'" nvgen check a.h
    has "$output" "a.h:5:6: error: an expression cannot hold this"
    has "$output" "a.h:8:6: error: for 'c': use of undeclared identifier 'missing'"
    has "$output" "a.h:10:17: error: this quote is never closed"
}

@test "words that clang-format has run into prose get a warning" {
    clang-format --style='{BasedOnStyle: LLVM, ColumnLimit: 40}' >a.h <<'END'
// nvgen: scoped level=user label=mesh::refine
// Splits every cell.
void a(void);
// nvgen: label=mesh::coarsen_all_cells mark
// joins them again.
void b(void);
// Counts the cells that have been split so far.
// nvgen: scoped
void c(void);
END
    refuses 1 "a.h:2:4: warning: 'label=mesh::refine' is no part of the annotation above" nvgen check a.h
    has "$output" "a.h:5:4: warning: 'mark' is no part"
    has "$output" "a.h:8:18: warning: this is no annotation"
}
