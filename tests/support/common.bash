# What every suite shares. Each test runs in an empty directory of its own.
# shellcheck shell=bash disable=SC2034,SC2154

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=${NVGEN_BUILD:-$ROOT/build}
CASES=$ROOT/tests/cases
PATH=$BUILD/bin:$PATH
NVTX=$("$ROOT/.ci/locate" nvtx)
STRICT=(-Wall -Wextra -Werror)
# The standard interpreter: one on PATH may be a wrapper script, or have its libraries built in.
PYTHON=/usr/bin/python3

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    unset NVGEN_LEVEL NVGEN_FILTER NVGEN_DEPTH NVGEN_THROTTLE NVGEN_SHOW NVTX_INJECTION64_PATH CC CXX CFLAGS MAKEFLAGS MAKELEVEL
    unset CONDA_PREFIX NVGEN_TO KOKKOS_TOOLS_LIBS KOKKOS_PROFILE_LIBRARY
    export NVGEN_CACHE=$BATS_TEST_TMPDIR/.cache LD_LIBRARY_PATH=$BATS_TEST_TMPDIR
    SPY=$BUILD/test/spy.so
}

need_cuda() {
    CUDA=${CUDA_HOME:-/usr/local/cuda}
    [ -x "$CUDA/bin/nvcc" ] || skip "needs the CUDA Toolkit"
    PATH=$CUDA/bin:$PATH
    LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$CUDA/lib64
}

need_nsys() {
    NSYS=$("$ROOT/.ci/locate" nsys)
    [ -n "$NSYS" ] || skip "needs nsys"
    export NSYS
}

# same ACTUAL EXPECTED
same() {
    [ "$1" = "$2" ] || { printf 'expected:\n%s\ngot:\n%s\n' "$2" "$1" >&2 && return 1; }
}

# has TEXT PART
has() {
    [[ $1 == *"$2"* ]] || { printf 'expected to find:\n%s\nin:\n%s\n' "$2" "$1" >&2 && return 1; }
}

lacks() {
    [[ $1 != *"$2"* ]] || { printf 'expected not to find:\n%s\nin:\n%s\n' "$2" "$1" >&2 && return 1; }
}

# `same "$(command)" ""` and `lacks "$(command)" part` would pass when the command crashes. These
# two run it themselves, and fail with it, or with any step of a function.

# prints TEXT COMMAND...
prints() {
    local printed
    printed=$(set -eo pipefail && "${@:2}")
    same "$printed" "$1"
}

# omits PART COMMAND...
omits() {
    local printed
    printed=$(set -eo pipefail && "${@:2}")
    lacks "$printed" "$1"
}

# refuses STATUS MESSAGE COMMAND...
refuses() {
    run "-$1" "${@:3}"
    has "$output" "$2"
}

# Runs a command with the spy as its NVTX tool, and a new log.
spy() {
    : >spy.log
    SPY_LOG=$PWD/spy.log NVTX_INJECTION64_PATH=$SPY env "$@"
}

# The log in one line: A(B()) is B pushed inside A, A{} a unique range, !A a mark.
shape() {
    awk -F'\t' '$3 == "push" { printf "%s(", $5 } $3 == "pop" { printf ")" }
                $3 == "start" { printf "%s{", $5 } $3 == "end" { printf "}" }
                $3 == "mark" { printf "!%s", $5 }' spy.log
}

# How many ranges and marks began, with this label or with any.
count() {
    LABEL=${1:-} awk -F'\t' '$3 ~ /^(push|start|mark)$/ && (ENVIRON["LABEL"] == "" || $5 == ENVIRON["LABEL"]) { n++ }
                             END { print n + 0 }' spy.log
}

deepest() {
    awk -F'\t' '$3 == "push" && ++depth[$2] > most { most = depth[$2] } $3 == "pop" { depth[$2]-- }
                END { print most + 0 }' spy.log
}

# Something began, every pop has its push on that thread and in that domain, and nothing is open.
balanced() {
    awk -F'\t' '$3 == "push" { open[$2 " " $4]++; n++ } $3 == "pop" && --open[$2 " " $4] < 0 { bad = 1 }
                $3 == "start" { open[$4 " " $5]++; n++ } $3 == "end" && --open[$4 " " $5] < 0 { bad = 1 }
                END { for (key in open) if (open[key]) { print "unbalanced:", key, open[key]; bad = 1 }
                      exit bad || !n }' spy.log
}

# listed FILTER ARGUMENTS...: the jq filter on each function of the manifest.
listed() {
    nvgen list --json "${@:2}" | jq -r ".functions[] | $1"
}

# The wrapped functions' labels, on one line.
labels() {
    listed 'select(.status == "wrapped") | .label' "$@" | paste -sd' '
}

# overlay ARGUMENTS...: leaves the flags for a compile and link in FLAGS, and the copy of . in COPY.
overlay() {
    nvgen build --mode overlay -o out "$@"
    FLAGS=("@$(echo out/*.cflags)" "@$(echo out/*.ldflags)")
    COPY=out/overlay$PWD
}

reasons() {
    listed '"\(.name) \(.reason // .level | sub("[:;].*"; ""))"' --mode overlay "$@"
}

# A body that is not trivial.
LOOP='{ while (n > 0) n--; return n; }'

# calls LABEL [TRACE]
calls() {
    nvgen report --format json "${2:-nvgen.trace}" |
        jq --arg wanted "$1" '[.ranges[] | select(.label == $wanted) | .calls] | add // 0'
}

# report FILTER [TRACE]
report() {
    nvgen report --format json "${2:-nvgen.trace}" | jq -c "$1"
}

use_geo() {
    cp "$CASES"/geo/* .
    cc -shared -fPIC geo.c -o libgeo.so
    cc -c main.c
}

# What geo's main.c gives where calls inside the library are not seen, and where they are.
GEO_OUTER='Geo::mesh::create()Geo::mesh::refine()Geo::solve{}!Geo::tick'
GEO_INNER='Geo::mesh::create()Geo::mesh::refine(Geo::mesh::split()Geo::mesh::split())Geo::solve{}!Geo::tick'

# covers LIBRARY ARGUMENTS...: each public function with a symbol that nm finds in the library is
# wrapped. The others have a reason that nm agrees with.
covers() {
    nm -D --defined-only "$1" | awk '$2 == "T" { sub(/@.*/, "", $3); print $3 }' | sort -u >exported
    nvgen list --json --all "${@:2}" >manifest.json
    [ "$(jq '[.functions[] | select(.status == "wrapped")] | length' manifest.json)" -gt 10 ]
    jq -r '.functions[] | select(.reason // "not public" | test("^not public|^Qt signal") | not) | .symbols[]' manifest.json >excused
    prints "" comm -12 <(sort -u excused) exported
}

# same_when_wrapped CLIENT LINK_FLAG NAME ARGUMENTS...: in link and preload mode, with ranges that balance.
same_when_wrapped() {
    c++ "$1" "$2" -o plain
    nvgen build --all -o link "${@:4}" -- "${STRICT[@]}"
    nvgen build --all -o preload --mode preload "${@:4}"
    c++ "$1" "@link/$3.ldflags" "$2" -o linked
    prints "$(./plain)" spy ./linked
    balanced
    prints "$(./plain)" spy LD_PRELOAD="$PWD/preload/lib$3.nvgen.so" ./plain
    balanced
}
