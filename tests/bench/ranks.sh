#!/usr/bin/env bash
# Prints what a report takes for 1,000 ranks and for 10,000.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"

cc -O2 -I"$nvtx" "$here/ranks.c" -o ranks

# cost ARGUMENTS...: the least processor time of three reports, in seconds, and their memory in MB.
cost() {
    for _ in 1 2 3; do
        /usr/bin/time -o cost -f '%U %S %M' "$nvgen" report "$@" >/dev/null
        awk '{ print $1 + $2, $3 / 1000 }' cost
    done | sort -g | sed -n 1p
}

printf '| labels | report | 1,000 ranks, s | 10,000 | ratio | 1,000 ranks, MB | 10,000 | ratio |\n|---|---|--:|--:|--:|--:|--:|--:|\n'
for labels in shared own; do
    for count in 1000 10000; do
        "$nvgen" run --quiet -o $count -- ./ranks $count $labels
    done
    for options in '--format text' '--format json' '--format json --by rank'; do
        read -ra words <<<"$options"
        echo "$(cost "${words[@]}" 1000) $(cost "${words[@]}" 10000)" |
            awk -v row="$labels | \`$options\`" '{ printf "| %s | %.2f | %.2f | %.1f | %.0f | %.0f | %.1f |\n", row, $1, $3, $3 / ($1 ? $1 : 0.01), $2, $4, $4 / $2 }'
    done
    rm -r 1000 10000
done
