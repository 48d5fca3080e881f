#!/usr/bin/env bash
# Makes a target's first inputs from what the repository has. Each target's source says their form.
# usage: seeds.sh TARGET DIRECTORY
set -euo pipefail
target=$1 seeds=$2
count=0

# Its input becomes a seed.
seed() {
    count=$((count + 1))
    cat >"$seeds/$count"
}

# One for each view.
trace_seeds() {
    for choices in 00 05 1a 2f; do
        seed < <(printf '%b' "\x$choices")
        {
            cat "$1/trace.json"
            printf '\0'
            for file in "$1"/*.nvt; do "$scratch/shrink" <"$file"; done
        } >>"$seeds/$count"
    done
}

# record TRACE OPTION... -- COMMAND...
record() {
    "$NVGEN_BUILD/bin/nvgen" run --quiet -o "$scratch/$1" "${@:2}"
}

rm -rf "$seeds"
mkdir -p "$seeds"
case $target in
annotations)
    while IFS= read -r line; do
        seed <<<"$line"
    done < <({
        sed -n 's/^file /&/p; s/^[^# ]\+ \+//p' examples/rules/*.rules
        grep -rhoI '// nvgen: .*' docs examples | cut -d' ' -f3-
    } | sort -u)
    ;;
rules)
    for file in examples/rules/*.rules; do
        seed <"$file"
    done
    ;;
variables)
    for level in none user api internal all; do
        seed < <(printf '%s\0' "$level" 1 'Geo::*,-*::size' Geo::Mesh::size Geo::read)
    done
    seed < <(printf '%s\0' ' ALL ' 4294967295 '-Geo::[a-m]?, *::operator\*' 'Geo::operator*')
    ;;
templates)
    for file in templates/*.in templates/*/*.in; do
        seed < <(printf '%s\0' 'a "b" /* c */ ??/ #$: é' && cat "$file")
    done
    seed < <(printf '%s\0' a '{{#list}}{{text|string}}{{/list}}{{^empty}}{{number}}{{/empty}}{{>part}}')
    ;;
traces)
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    cc -O2 -D_GNU_SOURCE -I"$NVTX_INCLUDE" tests/cases/record/plain.c -o "$scratch/plain"
    cc -Iruntime tests/fuzz/shrink.c -o "$scratch/shrink"
    for scenario in calls crossing memory threads forms misuse callers; do
        record $scenario --timeline -- "$scratch/plain" $scenario 2
    done
    record folded -- "$scratch/plain" names 55
    sed -i 's/"cuda": false/"cuda": true/' "$scratch/calls/trace.json"
    for rank in 1 0; do
        OMPI_COMM_WORLD_RANK=$rank OMPI_COMM_WORLD_SIZE=2 PMIX_NAMESPACE=job \
            record ranks -- "$scratch/plain" memory 2
    done
    for trace in tests/traces/*/ "$scratch"/*/; do
        trace_seeds "$trace"
    done
    ;;
esac
