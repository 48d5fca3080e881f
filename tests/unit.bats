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
