#!/usr/bin/env bats
# The programs in tests/unit, which each check one module.

load support/common

@test "templates: values, sections, filters and faults" {
    "$BUILD/unit/template"
}

@test "labels of C functions" {
    "$BUILD/unit/label"
}

@test "rules: reading, mistakes and matching" {
    "$BUILD/unit/rules"
}

@test "the arena, and in a sanitized build the poison around each allocation" {
    "$BUILD/unit/memory"
}

@test "edits to a text" {
    "$BUILD/unit/edits"
}

@test "a struct is stored, read back and hashed by its shape" {
    "$BUILD/unit/packed"
}

@test "the plan: selection, levels, labels and reasons" {
    "$BUILD/unit/plan"
}

@test "from a library's symbols to names and labels" {
    "$BUILD/unit/names"
}

@test "short names of GPU kernels" {
    "$BUILD/unit/kernels"
}

@test "the reader of ELF files, on sound and on damaged ones" {
    echo 'int base(void) { return 1; }' >base.c
    cat >geo.c <<'END'
int base(void);
int before(void) { return 0; }
int after(void) { return base(); }
__asm__(".symver before, solve@V1; .symver after, solve@@V2");
END
    echo 'BASE { base; };' >base.map
    echo 'V1 {}; V2 {} V1;' >geo.map
    cc -fPIC -c base.c geo.c
    cc -shared base.o -Wl,--version-script=base.map -o libbase.so
    cc -shared geo.o -L. -lbase -o libgeo.so \
        -Wl,--version-script=geo.map,-soname,libgeo.so.1,-rpath,/one:/two,--build-id=0x61626364
    ar rcs libgeo.a base.o geo.o
    "$BUILD/unit/elf"
}

core() {
    for name; do
        "$BUILD/unit/core" "$name"
    done
}

@test "the runtime's table and keys" {
    core table keys
}

@test "a thread's stack: re-entry, abandoned frames, tokens, growth and depth" {
    core entering push_and_pop abandoned tokens growth depth
}

@test "site records and spans" {
    core sites no_tool spans
}

@test "settings" {
    core settings early_level
}
