#!/usr/bin/env bash
# Prints how often `diff --fail-above 20` is right about one-second runs while another core is busy.
# The comparisons draw their runs from two pools. It fails if the gate misses its target.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"
busy=
trap 'rm -rf "$scratch"; [ -z "$busy" ] || kill "$busy"' EXIT
usual_runs=30 slow_runs=15 comparisons=20

cc -O2 -I"$nvtx" "$here/gate.c" -o work
trial=100000000
seconds=$({ TIMEFORMAT=%3U && time ./work $trial; } 2>&1)
steps=$(awk -v seconds="${seconds/,/.}" -v steps=$trial 'BEGIN { printf "%.0f", steps / seconds }')

while :; do :; done &
busy=$!
for ((i = 0; i < usual_runs; i++)); do
    "$nvgen" run --quiet -o "usual-$i" -- ./work "$steps"
    ((i % 2)) || "$nvgen" run --quiet -o "slow-$((i / 2))" -- ./work $((steps * 3 / 2))
done

# passes RUNS POOL SIZE OFFSET: how many comparisons pass. Each side is so many runs in a row, as a CI job makes them.
passes() {
    local passed=0 first run old new
    for ((first = 0; first < comparisons; first++)); do
        old=() new=()
        for ((run = first; run < first + $1; run++)); do
            old+=("usual-$run") new+=("$2-$(((run + $4) % $3))")
        done
        if "$nvgen" diff --fail-above 20 "${old[@]}" --vs "${new[@]}" >/dev/null 2>errors; then
            passed=$((passed + 1))
        elif ! grep -q 'grew by more' errors; then
            cat errors >&2
            return 1
        fi
    done
    echo $passed
}

printf '| runs on each side | identical runs that pass, of %d | runs 50%% slower that fail |\n|--:|--:|--:|\n' $comparisons
for runs in 1 3; do
    identical=$(passes $runs usual $usual_runs $runs)
    slower=$(passes $runs slow $slow_runs 0)
    echo "| $runs | $identical | $((comparisons - slower)) |"
done
if ((identical < comparisons - 1 || slower > 0)); then
    echo "With three runs on each side, all but one of the identical runs should pass, and every slower one fail." >&2
    exit 1
fi
