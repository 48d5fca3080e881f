#!/usr/bin/env bash
# Prints what an overlay of --all costs the clients of header-only libraries: to run, before and
# after one `nvgen tune`, and to compile. Each figure is a ratio to the plain client.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"
cuda=${CUDA_HOME:-/usr/local/cuda}
export NVGEN=$nvgen
cc -O2 "$here/measure.c" -o measure

# shellcheck disable=SC2016
printf '#!/bin/sh\nexec "$NVGEN" run --quiet -- ./tuned "$1"\n' >recorded
chmod +x recorded

instructions() {
    valgrind --tool=callgrind --callgrind-out-file=/dev/null "$@" 2>&1 | awk '/refs:/ { gsub(",", ""); print $NF }'
}

# The first two commands' processor times, as a ratio.
ratio() {
    ./measure "$@" | awk '{ printf "%.2f", $1 / $3 }'
}

# build PROGRAM GEN_ARGUMENTS...
build() {
    "$nvgen" gen --quiet --mode overlay --all --name lib -o "$1.out" "${@:2}" "${flags[@]}" 2>/dev/null
    g++ "@$1.out/lib.cflags" -O2 "${flags[@]}" "$source" "@$1.out/lib.ldflags" -o "$1"
    [ "$("./$1")" = "$(./plain)" ]
}

# library TITLE CLIENT ENTRY_POINTS FLAGS GEN_ARGUMENTS...
library() {
    local source=$here/clients/$2.cpp flags compile=() scale=${SCALE:-40} label compiler
    read -ra flags <<<"-std=c++17 -DNDEBUG $4"
    rm -rf all.out tuned.out
    g++ -O2 "${flags[@]}" "$source" -o plain
    build all "${@:5}"
    NVGEN_LEVEL=all "$nvgen" run --quiet -o all.trace -- ./all "$scale" >/dev/null
    "$nvgen" tune all.trace >hot.rules 2>/dev/null
    build tuned --rules hot.rules "${@:5}"
    "$nvgen" run --quiet -- ./tuned >/dev/null
    for label in $3; do
        "$nvgen" report --view flat --format csv | grep "::$label," >/dev/null || { echo "$1 lost $label" >&2 && exit 1; }
    done
    for compiler in 'g++ -O0' 'g++ -O2' 'clang++ -O2'; do
        read -ra command <<<"$compiler -c -o client.o"
        compile+=("$(ratio "${ROUNDS:-3}" "${command[0]}" @all.out/lib.cflags "${command[@]:1}" "${flags[@]}" "$source" \
            -- "${command[@]}" "${flags[@]}" "$source")")
    done
    printf '| %s | %s | %s | %s |\n' "$1" "$(printf '%s\n' "$(instructions ./plain 4)" "$(instructions ./all 4)" "$(instructions ./tuned 4)" |
        awk 'NR == 1 { plain = $1 } NR > 1 { printf "%.3f | ", $1 / plain }')$(wc -l <hot.rules)" \
        "$(ratio 9 ./recorded "$scale" -- ./plain "$scale")" "${compile[0]} | ${compile[1]} | ${compile[2]}"
}

echo '| client | instructions, no tool | after tune | skips | time, tuned and recorded | compiling, g++ -O0 | g++ -O2 | clang++ -O2 |'
echo '|---|--:|--:|--:|--:|--:|--:|--:|'
library nanoflann nanoflann buildIndex '' nanoflann.hpp
library nlohmann/json json 'parse dump' '' --root /usr/include/nlohmann nlohmann/json.hpp
library Eigen eigen 'LLT::compute PartialPivLU::compute' -I/usr/include/eigen3 --root /usr/include/eigen3/Eigen Eigen/Dense
library toml++ toml parse '' -x c++ --root /usr/include/toml++ toml++/toml.h
if [ -d "$cuda/include" ]; then
    thrust=$(dirname "$(find "$cuda/include/" -path '*/thrust/version.h')")
    library 'Thrust, on the host' thrust 'sort sort_by_key inclusive_scan transform reduce' \
        "-I${thrust%/*} -I$cuda/include -DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP" -x c++ --root "$thrust" \
        thrust/{host_vector,reduce,scan,sort,transform,iterator/zip_iterator}.h
fi
