# Builds Nsight Systems exports, as r.sqlite, and reads their reports.
# shellcheck shell=bash

# The functions below print SQL, for the process P and its thread T, in the domain D.
P=7 T=7 D=0
pid() { echo $((1 << 48 | P << 24)); }
tid() { echo $(($(pid) | T)); }

# event TYPE TEXT START END [COLUMN VALUE]...
event() {
    local columns='' values=''
    for ((i = 5; i < $#; i += 2)); do columns+=", ${!i}" values+=", ${*:i+1:1}"; done
    echo "INSERT INTO NVTX_EVENTS (eventType, text, start, end, globalTid, domainId$columns)
        VALUES ($1, '$2', $3, $4, $(tid), $D$values);"
}

range() { event 59 "$@"; }
span() { event 60 "$@"; }

export_of() { { echo 'BEGIN;' && cat "$CASES/gpu/schema.sql" - && echo 'COMMIT;'; } | sqlite3 -bail r.sqlite; }

# json FILTER OPTIONS...
json() { nvgen report --format json "${@:2}" r.sqlite | jq -c "$1"; }
