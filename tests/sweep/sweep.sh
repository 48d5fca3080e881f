#!/usr/bin/env bash
# Wraps each library of libraries.txt, or the named ones, in link and preload mode, runs its
# program from programs/, and prints the tables of docs/coverage.md. What it builds, and a log for
# each library, stay in build/sweep.
set -uo pipefail
here=$(cd "$(dirname "$0")" && pwd)
build=${NVGEN_BUILD:-$here/../../build}
STRICT=(-Wall -Wextra -Werror)
unset CC CXX NVGEN_LEVEL NVGEN_FILTER NVGEN_DEPTH NVTX_INJECTION64_PATH

step() {
    echo "+ $*" >&2
    timeout 300 nice -n 10 "$@"
}

# Turns nvgen's arguments into a compiler's.
read_arguments() {
    local words
    language=c compiler=cc headers=() cflags=() libs=()
    while [ $# -gt 0 ]; do
        case $1 in
        -x) language=$2 compiler=c++ cflags+=(-std=gnu++17) && shift ;;
        -include) cflags+=("$1" "$2") && shift ;;
        --pkg)
            read -ra words < <(pkg-config --cflags "$2") && cflags+=("${words[@]}")
            read -ra words < <(pkg-config --libs "$2") && libs+=("${words[@]}")
            shift
            ;;
        -[lL]*) libs+=("$1") ;;
        -*) cflags+=("$1") ;;
        *) headers+=("$1") ;;
        esac
        shift
    done
}

# Less the parts of the C library.
library_files() {
    local flag
    for flag in "${libs[@]}"; do
        case $flag in
        -lm | -ldl | -lrt | -lpthread) ;;
        -l*) cc -print-file-name="lib${flag#-l}.so" ;;
        esac
    done
}

# wrap MODE ARGUMENTS...: nvgen builds with gcc, and clang compiles the same source.
wrap() {
    step "$build/bin/nvgen" build --all --mode "$1" --name "$name" -o "$1" "${@:2}" -- "${STRICT[@]}"
    step clang "${STRICT[@]}" -fPIC "@$1/$name.cflags" -c "$1/$name".nvgen.c* -o "$1/clang.o"
}

# run NAME COMMAND...: in an empty directory, since some programs leave files.
run() {
    mkdir -p runs/"$1"
    step env -C "runs/$1" "${@:2}" >"runs/$1.out"
}

# compare MODE CALLERS COMMAND...: the output must be the plain program's, and the ranges must be
# the calls that the loader sees the CALLERS (files, one a line) make in the plain program.
compare() {
    local mode=$1 callers
    mapfile -t callers <<<"$2"
    run "$mode-idle" LD_BIND_NOW=1 "${@:3}"
    run "$mode-spied" NVGEN_LEVEL=all NVTX_INJECTION64_PATH="$build/test/spy.so" SPY_LOG="$PWD/$mode/events" "${@:3}"
    step cmp runs/plain.out "runs/$mode-idle.out"
    step cmp runs/plain.out "runs/$mode-spied.out"

    run "$mode-traced" sotruss -F "$(IFS=: && echo "${callers[*]##*/}")" -o "$PWD/$mode/calls" "$PWD/plain"
    readelf -rW "${callers[@]}" | awk '$3 ~ /^R_/ && $3 !~ /JUMP_SLOT/ { sub(/@.*/, "", $5); print $5 }' >"$mode/pointers"
    step jq --rawfile events "$mode/events" --rawfile calls "$mode/calls" --rawfile pointers "$mode/pointers" \
        -f "$here/counts.jq" "$mode/$name.nvgen.json" >"$mode/ranges"
}

check_modes() {
    local object=$PWD/preload/lib$name.nvgen.so
    step "$compiler" "${STRICT[@]}" -O2 "${cflags[@]}" -c "$here/programs/$name".c* -o main.o
    step "$compiler" main.o "${libs[@]}" -o plain
    run plain "$PWD/plain"
    step test -s runs/plain.out

    wrap link "$@"
    step "$compiler" main.o "@link/$name.ldflags" "${libs[@]}" -o linked
    compare link plain "$PWD/linked"

    wrap preload "$@"
    compare preload "$(echo plain && ldd plain | awk '$2 == "=>" { print $3 }')" LD_PRELOAD="$object" "$PWD/plain"
    # The loader only warns of an object that it cannot preload.
    step env LD_BIND_NOW=1 LD_PRELOAD="$object" grep -qF "${object##*/}" /proc/self/maps
}

# nm and clang say what there is to wrap, so that nvgen is not its own judge.
check_coverage() {
    local mode filter=()
    library_files | xargs nm -D --defined-only | awk '$2 ~ /^[TWi]$/ { sub(/@.*/, "", $3); print $3 }' >exported
    [ "$language" = c ] || filter=(-Xclang "-ast-dump-filter=$name")
    printf '#include <%s>\n' "${headers[@]}" |
        step clang -x "$language" "${cflags[@]}" -w -fsyntax-only -Xclang -ast-dump=json "${filter[@]}" - |
        sed '/^Dumping /d' >declared.json
    for mode in link preload; do
        step jq -nr --arg language "$language" --rawfile exported exported \
            --slurpfile manifest "$mode/$name.nvgen.json" -f "$here/coverage.jq" declared.json >"$mode/coverage"
    done
    rm declared.json
    ! grep 'has no wrapper' link/coverage preload/coverage
}

# With no header: the program behaves the same, and each symbol that both ways wrap has one label.
check_symbols() {
    local files
    mapfile -t files < <(library_files | sed 's/^/--library=/')
    step "$build/bin/nvgen" build --all --mode preload --name "$name" -o symbols "${files[@]}" -- "${STRICT[@]}"
    run symbols NVGEN_LEVEL=all NVTX_INJECTION64_PATH="$build/test/spy.so" SPY_LOG="$PWD/symbols/events" \
        LD_PRELOAD="$PWD/symbols/lib$name.nvgen.so" "$PWD/plain"
    step cmp runs/plain.out runs/symbols.out
    step test -s symbols/events
    [ "$language" = c ] ||
        step jq --arg package "$package" --slurpfile symbols "symbols/$name.nvgen.json" -f "$here/labels.jq" \
            "preload/$name.nvgen.json" >labels.json
}

# print_labels PERCENT FILE...: fails if fewer are equal.
print_labels() {
    jq -sr --argjson least "$1" '(map(.compared) | add) as $compared | ($compared - (map(.different[]) | length)) as $equal
        | "", "| library | wrapped from symbols | wrapped from headers | equal labels |", "|---|--:|--:|--:|",
          (.[] | "| \(.package) | \(.wrapped) | \(.compared) | \(.compared - (.different | length)) |"),
          "| all | \(map(.wrapped) | add) | \($compared) | \($equal) (\(1000 * $equal / $compared | floor / 10)%) |", "",
          .[].different[],
          if 100 * $equal < $least * $compared then "sweep: under \($least)% of the labels are equal\n" | halt_error else empty end' "${@:2}"
}

libraries=$(grep '^[^#]' "$here/libraries.txt")
for wanted; do
    awk '{ print $2 }' <<<"$libraries" | grep -qxF -- "$wanted" ||
        { echo "sweep: libraries.txt has no library named '$wanted'" >&2 && exit 2; }
done

passed=0 failed=0 label_files=()
echo '| library | language | in scope | wrapped | public exports wrapped | commonest reason for the rest | ranges, link | ranges, preload |'
echo '|---|---|--:|--:|--:|---|--:|--:|'
while read -ra fields <&3; do
    package=${fields[0]} name=${fields[1]} arguments=("${fields[@]:2}")
    [[ $# = 0 || " $* " == *" $name "* ]] || continue
    work=$build/sweep/$name
    rm -rf "$work" && mkdir -p "$work" || exit
    read_arguments "${arguments[@]}"
    # Not the condition of the `if`, where -e would have no effect.
    (
        set -e
        cd "$work"
        check_modes "${arguments[@]}"
        check_coverage
        check_symbols
    ) >"$work/log" 2>&1
    status=$?
    if [ $status = 0 ]; then
        passed=$((passed + 1))
        [ "$language" = c ] || label_files+=("$work/labels.json")
        echo "| $package | ${language^} | $(<"$work/link/coverage") | $(<"$work/link/ranges") | $(<"$work/preload/ranges") |"
    else
        failed=$((failed + 1))
        echo "| $package | ${language^} | - | - | - | FAILED | - | - |"
        { echo "sweep: $name failed; $work/log ends:" && tail "$work/log"; } >&2
    fi
done 3<<<"$libraries"

[ ${#label_files[@]} = 0 ] || print_labels $(($# ? 0 : 99)) "${label_files[@]}" || failed=$((failed + 1))
printf '\n%d passed, %d failed\n' $passed $failed
[ $failed = 0 ] && [ $passed -gt 0 ]
