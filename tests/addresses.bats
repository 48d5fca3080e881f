#!/usr/bin/env bats
# In link mode a caller that takes a function's address gets the wrapper's, and the library does not.
# shellcheck disable=SC2154

load support/common

# The library knows `less` by its address in code, and `more` by its address in a table.
sorting() {
    cat >sort.h <<'END'
int less(int a, int b);
int more(int a, int b);
int equal(int a, int b);
const char *method(int (*order)(int, int));
END
    cat >sort.c <<'END'
#include "sort.h"
int less(int a, int b) { return a < b; }
int more(int a, int b) { return a > b; }
int equal(int a, int b) { return a == b; }
static int (*volatile known[])(int, int) = {more};
const char *method(int (*order)(int, int)) { return order == less ? "up" : order == known[0] ? "down" : "any"; }
END
    cat >takes.c <<'END'
#include "sort.h"
#include <stdio.h>
int (*volatile stored)(int, int) = more;
int main(void) { printf("%s %s %s %d\n", method(less), method(stored), method(equal), equal(1, 1)); }
END
    printf '#include "sort.h"\nint main(void) { return less(2, 1) + more(1, 2); }\n' >calls.c
}

left_out() {
    listed 'select(.reason // "" | startswith("address taken")) | .name' --all "$@" | sort | paste -sd' '
}

@test "a library that compares addresses takes the same path, however it is built" {
    sorting
    cc -c takes.c
    cc -shared -fPIC sort.c -o libplain.so
    cc -shared -fPIC sort.c -Wl,-Bsymbolic-functions -o libsymbolic.so
    cc -O2 -c sort.c
    ar rcs libarchive.a sort.o
    for name in plain symbolic archive; do
        nvgen build --all -o "$name" sort.h -L. "-l$name" --used-by takes.o
        cc takes.o "@$name/sort.ldflags" -L. "-l$name" -o app
        prints "up down any 1" spy ./app
        same "$(count sort::method) $(count sort::equal) $(count)" "3 1 4"
        prints "less more" left_out sort.h -L. "-l$name" --used-by takes.o
        prints "less more" left_out -L. "-l$name" --used-by takes.o
        prints "less" left_out sort.h -L. "-l$name"
    done
}

@test "a function that the callers only call keeps its range" {
    sorting
    cc -shared -fPIC sort.c -o libsort.so
    for flags in -fPIE -fno-PIE "-fPIC -fno-plt"; do
        # shellcheck disable=SC2086
        cc $flags -c calls.c takes.c
        prints "less more" left_out sort.h -L. -lsort --used-by takes.o
        nvgen build --all -o out sort.h -L. -lsort --used-by calls.o
        cc -no-pie calls.o @out/sort.ldflags -L. -lsort -o app
        spy ./app
        same "$(count sort::less) $(count sort::more)" "1 1"
    done
}

@test "callers may be programs, archives or objects for AArch64" {
    sorting
    cc -shared -fPIC sort.c -o libsort.so
    for caller in takes calls; do
        cc -fPIE -pie $caller.c -L. -lsort -o $caller.pie
        cc -fno-PIE -no-pie $caller.c -L. -lsort -o $caller.fixed
        cc -c $caller.c
        ar rcs $caller.a $caller.o
        aarch64-linux-gnu-gcc -c $caller.c -o $caller.arm
    done
    for kind in pie fixed a; do
        prints "less more" left_out sort.h -L. -lsort --used-by takes.$kind
        prints "" left_out sort.h -L. -lsort --used-by calls.$kind
    done
    aarch64-linux-gnu-gcc -shared -fPIC sort.c -o arm.so
    aarch64-linux-gnu-gcc -c sort.c -o arm.o
    export CC=aarch64-linux-gnu-gcc
    prints "less more" left_out --library arm.o --used-by takes.arm
    # There a linked library counts as holding the addresses of all its functions.
    prints "equal less more" left_out --library arm.so --used-by takes.arm
    for library in arm.so arm.o; do
        prints "" left_out --library $library --used-by calls.arm
    done
}

@test "SQLite keeps sqlite3_free, whose address it takes, and no other function" {
    prints sqlite3_free left_out sqlite3.h -lsqlite3
}

@test "one object of an archive may hand the address to another" {
    sorting
    cc -c sort.c calls.c
    cc -Dmain=inside -c takes.c
    cc -c -xc - -o method.o <<<'void method(void *); void use(void) { method(0); }'
    ar rcs libsort.a sort.o takes.o
    prints "less more" left_out sort.h -L. -lsort --used-by calls.o --used-by method.o
}

@test "an annotation wraps it anyway, with a warning, and preload mode always does" {
    sorting
    cc -c takes.c
    cc -shared -fPIC sort.c -o libsort.so
    prints "sort::less sort::more sort::equal sort::method" labels --all --mode preload sort.h -L. -lsort --used-by takes.o
    sed -i '1i // nvgen: scoped' sort.h
    run -0 --separate-stderr labels sort.h -L. -lsort --used-by takes.o
    same "$output" sort::less
    has "$stderr" "both take the address of 'less'"
}
