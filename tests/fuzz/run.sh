#!/usr/bin/env bash
# Replays a target's regressions, and then fuzzes it. What it learns is kept for the next run.
# usage: run.sh TARGET SECONDS
set -euo pipefail
shopt -s nullglob
target=$1 seconds=$2
work=$NVGEN_BUILD/fuzz/$target
regressions=(tests/fuzz/regressions/"$target"/*)
export UBSAN_OPTIONS=print_stacktrace=1 TMPDIR=$work

case $target in
traces) options=(-max_len=8192) ;;
annotations | rules) options=(-max_len=5000) ;; # beyond the longest value
variables) options=(-max_len=1024 -close_fd_mask=2) ;; # it warns on stderr
*) options=(-max_len=2048) ;;
esac

fuzzer() {
    "$work/fuzzer" -timeout=20 -print_funcs=0 -artifact_prefix="$work/" "${options[@]}" "$@" >"$work/log" 2>&1 && return
    tail -n 60 "$work/log"
    echo "fuzz: $target failed; see $work/log" >&2
    exit 1
}

[ ${#regressions[@]} = 0 ] || fuzzer "${regressions[@]}"
[ "$seconds" != 0 ] || exit 0 # libFuzzer would take that for no limit
tests/fuzz/seeds.sh "$target" "$work/seeds"
mkdir -p "$work/corpus"
fuzzer -max_total_time="$seconds" "$work/corpus" "$work/seeds"
echo "$target: $(sed -n 's/^#\([0-9]*\)\tDONE *\(cov: [0-9]* ft: [0-9]*\).*/\1 runs, \2/p' "$work/log")"
