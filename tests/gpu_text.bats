#!/usr/bin/env bats
# What the text says of exports: counters in labels, the GPU's view and its diff, and the guide to an idle GPU.
# shellcheck disable=SC2154

load support/common

# labelled FILE: a range of 10 us for each line of the input, in turn. A thread may follow a tab.
labelled() {
    {
        echo 'BEGIN;' && cat "$CASES/gpu/schema.sql"
        awk -F'\t' '{ printf "INSERT INTO NVTX_EVENTS (eventType, start, end, text, globalTid) VALUES (59, %d0000, %d0000, \047%s\047, (7 << 24) + %d);\n", NR, NR + 1, $1, $2 ? $2 : 7 }'
        echo 'COMMIT;'
    } | sqlite3 -bail "$1"
}

# The text with single spaces between its words.
text() {
    nvgen "$@" | tr -s ' ' | sed 's/^ //'
}

# rows ARGUMENTS...: each range of the flat view, after its calls.
rows() {
    text report --view flat --min-percent 0 "$@" | sed -n '/ calls range$/,/^$/p' | sed '1d;$d' | cut -d' ' -f6- | LC_ALL=C sort | paste -sd'|'
}

# ops FIRST COUNT
ops() {
    for ((i = $1; i < $1 + $2; i++)); do
        echo "mul, tick = $((i / 2)), ticket = $((7 * i))"
        echo "back, tick = $((9000 - i)), ticket = $((7 * i + 1))"
        echo "layer $((i % 2)), ticket = $((7 * i + 2))"
    done
    echo "rare, ticket = $((7 * i))"
}

@test "the text and the page fold counters and say so, but JSON, CSV and --no-group do not" {
    ops 100 24 | labelled r.sqlite
    prints '1 rare, ticket = #|12 layer 0, ticket = #|12 layer 1, ticket = #|24 back, tick = #, ticket = #|24 mul, tick = #, ticket = #' rows r.sqlite
    note="Labels that differ only in a counter are folded, as in 'mul, tick = #, ticket = #'; --no-group shows them apart."
    has "$(text report r.sqlite)" "$note"
    has "$(nvgen report --format html r.sqlite)" "$note"
    has "$(text report --by thread r.sqlite)" '24 mul, tick = #, ticket = #'
    omits '= #' nvgen report --no-group r.sqlite
    omits '= #' nvgen report --format json r.sqlite
    omits '= #' nvgen report --format csv r.sqlite
    refuses 2 'contradict each other' nvgen report --group --no-group r.sqlite
}

@test "numbers that say what a range is are no counters" {
    {
        for _ in 1 2; do seq -f 'layer %g' 40; done
        seq -f 'gemm(n=%g)' 100 140
        for ((i = 0; i < 16; i++)); do echo "sort $((64 << i))"; done
        for i in {20..40}; do printf 'batch %s\n' "$i" "$i" "$i"; done
        for i in {100..120}; do printf 'worker %s\t%s\n' "$i" "$i" && printf 'phase %s\t%s\n' 7 "$i" 8 "$i"; done
        printf '%s\n' sha1 sha256 sha512
    } | labelled r.sqlite
    prints "$(nvgen report --min-percent 0 --no-group r.sqlite)" nvgen report --min-percent 0 r.sqlite
}

@test "a trace's counters are folded too" {
    cc -I"$NVTX" -xc - -o app -ldl <<<'#include <nvtx3/nvToolsExt.h>
        #include <stdio.h>
        static void begin(const char *word, int i) { char name[32]; sprintf(name, "%s %d", word, i); nvtxRangePushA(name); }
        int main(void) { for (int i = 0; i < 20; i++) { begin("step", i); for (int j = 0; j < 12; j++) { begin("layer", j); nvtxRangePop(); } nvtxRangePop(); } }'
    run -0 nvgen run -- ./app
    has "$output" "folded, as in 'step #'"
    prints "$({ echo '20 step #' && seq -f '20 layer %g' 0 11; } | LC_ALL=C sort | paste -sd'|')" rows
}

@test "a diff folds the same counters in all runs, and the gate judges labels as they are" {
    ops 100 24 | labelled a.sqlite
    ops 500 4 | labelled b.sqlite
    has "$(text diff a.sqlite b.sqlite)" '24 > 4 mul, tick = #, ticket = #'
    same "$(text diff a.sqlite a.sqlite --vs b.sqlite | grep -c '^Labels that differ only in a counter')" 1
    has "$(nvgen diff --format html a.sqlite b.sqlite)" '"label": "mul, tick = #, ticket = #"'
    omits '= #' nvgen diff --format json a.sqlite b.sqlite
    refuses 1 '13 ranges grew by more than 10%' nvgen diff --fail-above 10 a.sqlite b.sqlite
}
