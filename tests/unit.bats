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
