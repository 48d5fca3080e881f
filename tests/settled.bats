#!/usr/bin/env bats
# A wrapper that was made without a macro which the library and its callers have still cuts no value.

load support/common

# Each is one way in which WIDE turns `number` from an int into a long.
WAYS=(
    $'#ifdef WIDE\ntypedef long number;\n#else\ntypedef int number;\n#endif'
    $'#ifdef WIDE\n#define number long\n#else\n#define number int\n#endif'
    $'#ifndef WIDE\n#define WIDE int\n#endif\ntypedef WIDE inner;\ntypedef const inner number;'
    $'#ifdef WIDE\n#define MORE long\n#else\n#define MORE\n#endif\n#define WHOLE(x) MORE x\ntypedef WHOLE(int) number;'
    $'#ifdef WIDE\n#include "long.h"\n#else\n#include "int.h"\n#endif'
    $'typedef\n#ifdef WIDE\nlong\n#endif\nint number;'
    $'#ifdef WIDE\n#define ONE 1L\n#else\n#define ONE 1\n#endif\ntypedef __typeof__(ONE) number;'
)

# survives FILE EXPRESSION OPTIONS...: the library and the program have WIDE, and nvgen has not.
survives() {
    printf '#include "lib.h"\n#include <stdio.h>\nint main(void) { printf("%%ld", (long)%s); }' "$2" >"main.${1#*.}"
    nvgen build --quiet --all --name L -o out lib.h "${@:3}"
    cc -DWIDE=long "$1" "main.${1#*.}" @out/L.ldflags -o app
    prints 10000000000 spy ./app
    has "$(shape)" 'L::twice'
}

@test "a type that a macro chooses" {
    echo 'typedef long number;' >long.h
    echo 'typedef int number;' >int.h
    printf '#include "lib.h"\nnumber twice(number n) { return 2 * n; }' >lib.c
    for way in "${WAYS[@]}"; do
        printf '#ifndef LIB_H\n#define LIB_H\n%s\nnumber twice(number n);\n#endif\n' "$way" >lib.h
        survives lib.c 'twice(5000000000)'
    done
    printf '%s\nnumber twice(number n); // nvgen: scoped args=n\n' "${WAYS[0]}" >lib.h
    survives lib.c 'twice(5000000000)'
}

@test "a second declaration, a further parameter, a field, and a template's choice" {
    printf 'long twice(long n) { return 2 * n; }' >lib.c
    printf '#ifdef WIDE\nlong twice(long);\n#else\nint twice(int);\n#endif\n' >lib.h
    survives lib.c 'twice(5000000000)'

    printf 'long twice(int a, long n) { return a * n; }' >lib.c
    printf 'long twice(int a\n#ifdef WIDE\n, long n\n#endif\n);\n' >lib.h
    survives lib.c 'twice(2, 5000000000)'

    printf '#include "lib.h"\nlong twice(struct box b) { return 2 * b.n; }' >lib.c
    printf '%s\nstruct box { int first; number n; };\nlong twice(struct box);\n' "${WAYS[0]}" >lib.h
    survives lib.c 'twice((struct box){0, 5000000000})'

    printf '#include "lib.h"\nnumber twice(long n) { return 2 * n; }' >lib.cpp
    printf '#include <type_traits>\n%s\n' $'#ifdef WIDE\nconst bool wide = true;\n#else\nconst bool wide = false;\n#endif' >lib.h
    printf 'using number = std::conditional<wide, long, int>::type;\nnumber twice(long);\n' >>lib.h
    survives lib.cpp 'twice(5000000000)' -x c++
}

@test "types that no macro can change keep their typed wrapper, which is faster" {
    cat >lib.h <<'END'
#ifndef LIB_H
#define LIB_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#ifdef _WIN32
#define API __declspec(dllexport)
typedef int varying;
#else
#define API extern __attribute__((visibility("default")))
typedef long varying;
#endif
#define COUNT unsigned
typedef enum { GOOD, BAD } status;
typedef struct { double x[3]; COUNT n; } point;
API status plain(size_t a, const uint64_t b, bool c, point d, varying *e);
#ifndef NO_EXTRA
API int extra(void);
#endif
API varying doubtful(void);
#endif
END
    nvgen gen --quiet --all -o out lib.h
    same "$(sed -n 's/^NVGEN_\(ENTRY\|THUNK\)(nvgen_traced_\([a-z]*\),.*/\2:\1/p' out/lib.nvgen.c | paste -sd' ')" \
        "plain:ENTRY extra:ENTRY doubtful:THUNK"
}
