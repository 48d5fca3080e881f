#!/usr/bin/env bash
# Lists each public header of the CUDA Toolkit's C++ libraries that nvcc compiles alone, under each
# standard, and prints the table of docs/coverage.md. Any error of clang's outside a body fails it.
set -uo pipefail
here=$(cd "$(dirname "$0")" && pwd)
build=${NVGEN_BUILD:-$here/../../build}
cuda=${CUDA_HOME:-/usr/local/cuda}
if [ ! -x "$cuda/bin/nvcc" ]; then
    echo 'skipped: the CUDA headers need the CUDA Toolkit'
    exit
fi
cccl=$cuda/include/cccl
[ -d "$cccl" ] || cccl=$cuda/include
work=$build/sweep/cuda
rm -rf "$work" && mkdir -p "$work" || exit

headers() {
    (cd "$cccl" && find thrust cub cuda nv -type f) | grep -Ev '/(_|detail/|details/)|\.(inl|cmake|txt)$'
    (cd "$cuda/include" && ls cooperative_groups.h cooperative_groups/*.h)
}

# try STANDARD HEADER: prints a verdict. nvcc is slow, so it is asked only about what nvgen cannot read.
try() {
    local stem=$work/$1-${2//\//-} verdict=listed
    printf '#include <%s>\n// nvgen: scoped\nvoid client() {}\n' "$2" >"$stem.cu"
    if ! "$build/bin/nvgen" list --json --all --mode overlay --root-file "$(realpath -e "$cccl/$2" 2>/dev/null || echo "$cuda/include/$2")" \
        "-std=$1" "$stem.cu" >"$stem.json" 2>"$stem.log" ||
        ! jq -e 'has("errors") or any(.functions[]; .reason // "" | startswith("parse error")) | not' "$stem.json" >/dev/null; then
        verdict=failed
        "$cuda/bin/nvcc" "-std=$1" -c "$stem.cu" -o /dev/null >>"$stem.log" 2>&1 || verdict=refused
    fi
    [ $verdict != failed ] || echo "sweep: <$2> failed under $1; see $stem.log" >&2
    [ $verdict = failed ] || rm "$stem".*
    echo "${2%%[/.]*} $1 $verdict"
}

export -f try
export build cuda cccl work
# shellcheck disable=SC2016 # the inner shell expands these
headers | sort | awk '{ print "c++17", $0; print "c++20", $0 }' |
    xargs -P "$(nproc)" -L 1 nice -n 10 bash -c 'try "$0" "$1"' | sort |
    awk 'BEGIN { print "| headers | standard | listed | refused by nvcc too | failed |\n|---|---|--:|--:|--:|" }
         { row = $1 " | " $2; if (!seen[row]++) rows[++count] = row; n[row, $3]++; all[$3]++ }
         END { for (i = 1; i <= count; i++) printf "| %s | %d | %d | %d |\n", rows[i], n[rows[i], "listed"], n[rows[i], "refused"], n[rows[i], "failed"]
               printf "\n%d passed, %d failed\n", all["listed"], all["failed"]
               exit all["failed"] || !all["listed"] }'
