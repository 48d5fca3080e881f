#!/usr/bin/env bash
# Prints the instructions that one call gains over the plain library, counted by callgrind. Each
# figure is the difference between two loop lengths, which cancels start-up and the first call.
# With the argument `own`, the peers and the tool's column are left out.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"
only=${1:-}

# per_call PROGRAM FUNCTION [VARIABLE=VALUE...]
per_call() {
    env "${@:3}" valgrind -q --tool=callgrind --dump-after=run_loop --callgrind-out-file=counts "./$1" "$2" 1 10000 20000
    awk '/^summary:/ { total[FILENAME] = $2 } END { printf "%.0f", (total["counts.3"] - total["counts.2"]) / 10000 }' counts.[23]
}

declare -A plain_calls

# row TITLE PROGRAM PLAIN FUNCTION [VARIABLE=VALUE...]
row() {
    : "${plain_calls[$3 $4]:=$(per_call "$3" "$4")}"
    local plain=${plain_calls[$3 $4]} tool=("NVTX_INJECTION64_PATH=$PWD/tool.so" "${@:5}") off=- filtered=- on=-
    if [[ ${1,,} == nvgen* ]]; then
        off=$(printf %+d $(($(per_call "$2" "$4" "${tool[@]}" NVGEN_LEVEL=none) - plain)))
        filtered=$(printf %+d $(($(per_call "$2" "$4" "${tool[@]}" 'NVGEN_FILTER=-*') - plain)))
    fi
    if [ -z "$only" ]; then
        on=$(printf %+d $(($(per_call "$2" "$4" "${tool[@]}") - plain)))
    fi
    printf '| %-44s | %+7d | %9s | %12s | %9s |\n' "$1" $(($(per_call "$2" "$4") - plain)) "$off" "$filtered" "$on"
}

# guarded PROGRAM RULE
guarded() {
    printf 'work_one %s\nwork_five\n' "$2" >"$1.rules"
    "$nvgen" build --quiet --mode overlay --name work --rules "$1.rules" -o "$1.out" "$here/work.cpp"
    c++ -O2 "@$1.out/work.cflags" loop.o "$1.out/overlay$(realpath "$here")/work.cpp" "@$1.out/work.ldflags" -o "$1"
}

# standalone PROGRAM RULE
standalone() {
    printf 'work_one %s\nwork_five\n' "$2" >"$1.rules"
    "$nvgen" gen --quiet --mode overlay --standalone --name work --rules "$1.rules" -o "$1.out" "$here/work.cpp"
    local guarded=(-Dwork_NVTX -isystem "$nvtx" "@$1.out/work.cflags" "$1.out/overlay$(realpath "$here")/work.cpp")
    c++ -O2 "${guarded[@]}" loop.o -o "$1"
    c++ -O2 -shared -fPIC "${guarded[@]}" -o "lib$1.so"
    cc loop.o "$PWD/lib$1.so" -o "$1-shared"
}

cc -O2 -shared -fPIC -isystem "$nvtx" "$here/idle_tool.c" -o tool.so
cc -O2 -c "$here/loop.c"
c++ -O2 -c "$here/work.cpp"
c++ -O2 -shared -fPIC "$here/work.cpp" -o libwork.so
"$nvgen" build --quiet --all -o link "$here/work.h"
"$nvgen" build --quiet --all -o preload --mode preload "$here/work.h"
echo 'work_one args=a' >args.rules
"$nvgen" build --quiet --rules args.rules -o args "$here/work.h"
cc loop.o work.o -o static
cc loop.o @args/work.ldflags work.o -o link-args
cc loop.o "$PWD/libwork.so" -o shared
cc loop.o @link/work.ldflags work.o -o link-static
cc loop.o @link/work.ldflags "$PWD/libwork.so" -o link-shared
cc loop.o @preload/work.ldflags "$PWD/libwork.so" -o preloaded

printf '| %-44s | no tool | level off | filtered out | idle tool |\n' 'instructions that a call gains'
echo '|---|--:|--:|--:|--:|'
row 'nvgen link, static, one argument' link-static static one
row 'nvgen link, static, five arguments' link-static static five
row 'nvgen link, static, large struct result' link-static static big
row 'nvgen link, static, variadic' link-static static variadic
row 'nvgen link, static, with NVGEN_DEPTH' link-static static one NVGEN_DEPTH=1
row 'nvgen link, static, one integer in args=' link-args static one
row 'nvgen link, shared, one argument' link-shared shared one
row 'nvgen preload, one argument' preloaded shared one
read -ra runtime <<<"$("$nvgen" --print cflags) $("$nvgen" --print libs)"
c++ -O2 -DBY_HAND=3 loop.o "$here/work.cpp" "${runtime[@]}" -o scope
row 'NVGEN_SCOPE, one argument' scope static one
row 'NVGEN_SCOPE, five arguments' scope static five
c++ -O2 -DBY_HAND=4 loop.o "$here/work.cpp" "${runtime[@]}" -o varying
row 'NVGEN_SCOPE, a name that may vary' varying static one
guarded guarded ''
guarded guarded-args args=a
row 'nvgen overlay, one argument' guarded static one
row 'nvgen overlay, five arguments' guarded static five
row 'nvgen overlay, one integer in args=' guarded-args static one
standalone alone ''
row 'standalone, one argument' alone static one
row 'standalone, five arguments' alone static five
row 'standalone, shared, one argument' alone-shared shared one
[ -z "$only" ] || exit 0

standalone alone-args args=a
row 'standalone, one integer in args=' alone-args static one
standalone alone-show show=a
row 'standalone, one integer in show=' alone-show static one

printf 'work_{one,variadic} show=a\n' >show.rules
"$nvgen" build --quiet --rules show.rules -o show "$here/work.h"
cc loop.o @show/work.ldflags work.o -o link-show
guarded guarded-show show=a
row 'nvgen link, static, one integer in show=' link-show static one
row 'nvgen link, static, variadic, with show=' link-show static variadic
row 'nvgen overlay, one integer in show=' guarded-show static one
c++ -O2 -isystem "$nvtx" -DBY_HAND=5 loop.o "$here/work.cpp" -o hand-named
row 'by hand, snprintf, a push and a pop' hand-named static one
c++ -O2 -isystem "$nvtx" -DBY_HAND=1 loop.o "$here/work.cpp" -o hand-c
row 'by hand, nvtxRangePushA and nvtxRangePop' hand-c static one
if [ -e "$nvtx/nvtx3/nvtx3.hpp" ]; then
    c++ -O2 -isystem "$nvtx" -DBY_HAND=2 loop.o "$here/work.cpp" -o hand-cxx
    row 'by hand, NVTX3_FUNC_RANGE_IN' hand-cxx static one
fi
