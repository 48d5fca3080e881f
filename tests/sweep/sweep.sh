#!/usr/bin/env bash
# Wraps each library of libraries.txt, or the named ones, in link and preload mode, and prints the
# table of docs/coverage.md. What it builds, and a log for each library, stay in build/sweep.
set -uo pipefail
here=$(cd "$(dirname "$0")" && pwd)
build=${NVGEN_BUILD:-$here/../../build}
STRICT=(-Wall -Wextra -Werror)
unset CC CXX NVTX_INJECTION64_PATH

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

# The program calls nothing, so the linker must be told to keep the library.
link_program() {
    step "$compiler" -x c "$here/main.c" -x none -Wl,--no-as-needed "${@:2}" -o "$1"
}

check_modes() {
    local files object=$PWD/preload/lib$name.nvgen.so
    mapfile -t files < <(library_files)
    wrap link "$@"
    link_program linked "@link/$name.ldflags" "${libs[@]}"
    step env LD_BIND_NOW=1 ./linked "${files[@]}"

    wrap preload "$@"
    link_program with "${libs[@]}"
    link_program without
    step env LD_BIND_NOW=1 LD_PRELOAD="$object" ./with "$object" "${files[@]}"
    step env LD_BIND_NOW=1 LD_PRELOAD="$object" ./without "$object"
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

libraries=$(grep '^[^#]' "$here/libraries.txt")
for wanted; do
    awk '{ print $2 }' <<<"$libraries" | grep -qxF -- "$wanted" ||
        { echo "sweep: libraries.txt has no library named '$wanted'" >&2 && exit 2; }
done

passed=0 failed=0
echo '| library | language | in scope | wrapped | public exports wrapped | commonest reason for the rest |'
echo '|---|---|--:|--:|--:|---|'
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
    ) >"$work/log" 2>&1
    status=$?
    if [ $status = 0 ]; then
        passed=$((passed + 1))
        echo "| $package | ${language^} | $(<"$work/link/coverage") |"
    else
        failed=$((failed + 1))
        echo "| $package | ${language^} | - | - | - | FAILED |"
        { echo "sweep: $name failed; $work/log ends:" && tail "$work/log"; } >&2
    fi
done 3<<<"$libraries"

printf '\n%d passed, %d failed\n' $passed $failed
[ $failed = 0 ] && [ $passed -gt 0 ]
