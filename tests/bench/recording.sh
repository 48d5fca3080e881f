#!/usr/bin/env bash
# Prints what recording costs, beside uftrace and beside two reads of the clock.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"
calls=2000000

c++ -O2 -shared -fPIC "$here/work.cpp" -o libwork.so
cc -O2 -pthread "$here/timed.c" "$PWD/libwork.so" -o timed
run=("$nvgen" run --quiet --all "$here/work.h")
uftrace=(uftrace record --force --no-event -F work_one)

# least COMMAND...: the least of five figures that it prints.
least() {
    for _ in 1 2 3 4 5; do "$@"; done | sort -g | sed -n 1p
}

printf '| ns added to a call | two clock reads | nvgen | with --timeline | uftrace | uftrace / nvgen | nvgen / clock |\n|---|--:|--:|--:|--:|--:|--:|\n'
for threads in 1 2; do
    echo "$threads $(least ./timed call $calls $threads) $(least ./timed clock $calls $threads)" \
        "$(least "${run[@]}" -- ./timed call $calls $threads)" \
        "$(least "${run[@]}" --timeline -- ./timed call $calls $threads)" \
        "$(least "${uftrace[@]}" ./timed call $calls $threads)" |
        awk '{ printf "| %d thread%s | %.1f | %.1f | %.1f | %.1f | %.1f | %.2f |\n", $1, ($1 > 1 ? "s" : ""),
               $3 - $2, $4 - $2, $5 - $2, $6 - $2, ($6 - $2) / ($4 - $2), ($4 - $2) / ($3 - $2) }'
done

# A throttled call's cost includes its share of those that are timed.
printf '\n| ns added to a call | recorded | only counted | counted / recorded |\n|---|--:|--:|--:|\n'
counted() {
    echo "$(least ./timed call $calls 1) $(NVGEN_THROTTLE=off least "${@:2}" -- ./timed call $calls 1)" \
        "$(NVGEN_THROTTLE=auto least "${@:2}" -- ./timed call $((10 * calls)) 1)" |
        awk -v way="$1" '{ printf "| %s | %.1f | %.1f | %.2f |\n", way, $2 - $1, $3 - $1, ($3 - $1) / ($2 - $1) }'
}
counted "a wrapper" "${run[@]}"
counted "--auto" "$nvgen" run --quiet --auto

# The program prints how long after this moment its first call had returned.
start() {
    "$@" ./timed start "$(date +%s%N)" 1
}
printf '\n| ms until the first call returns | plain | nvgen run, cached | uftrace |\n|---|--:|--:|--:|\n'
printf '| | %.1f | %.1f | %.1f |\n' "$(least start env)" "$(least start "${run[@]}" --)" "$(least start "${uftrace[@]}")"

printf '\n| trace | bytes |\n|---|--:|\n'
for count in 1000 5000000; do
    "${run[@]}" -- ./timed call $count 1 >/dev/null
    echo "| $count calls | $(cat nvgen.trace/*.nvt | wc -c) |"
done
"${run[@]}" --timeline -- ./timed call 10000000 1 >/dev/null
echo "| 10000000 calls, with --timeline | $(cat nvgen.trace/*.nvt | wc -c) |"
/usr/bin/time -f '%e %M' "$nvgen" report --format chrome 2>&1 >/dev/null |
    awk '{ printf "\nExporting that timeline takes %.1f s and %.1f MB of memory.\n", $1, $2 / 1000 }'
