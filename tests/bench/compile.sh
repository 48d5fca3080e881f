#!/usr/bin/env bash
# Prints how long the clients of header-only libraries take to compile with an overlay of all their
# functions, and without. The two take turns, and each figure is the least processor time of ROUNDS.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
nvgen=${NVGEN_BUILD:-$here/../../build}/bin/nvgen
cuda=${CUDA_HOME:-/usr/local/cuda}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
TIMEFORMAT='%U %S'

# row TITLE COMPILER CLIENT
row() {
    local compile flags
    read -ra compile <<<"$2 -I/usr/include/eigen3 -c -o client.o"
    mapfile -t flags <out/lib.cflags
    for ((round = 0; round < ${ROUNDS:-3}; round++)); do
        { time "${compile[@]}" "$here/../cases/overlay/$3"; } 2>&1
        { time "${compile[0]}" "${flags[@]}" "${compile[@]:1}" "$here/../cases/overlay/$3"; } 2>&1
    done | awk -v title="$1, ${2##*/}" '{ n = NR % 2; if (!least[n] || $1 + $2 < least[n]) least[n] = $1 + $2 }
        END { printf "| %-28s | %5.2f | %7.2f | %5.2f |\n", title, least[1], least[0], least[0] / least[1] }'
}

# library TITLE CLIENT ARGUMENTS...
library() {
    rm -rf out
    "$nvgen" gen --quiet --mode overlay --all --name lib -o out "${@:3}"
    if [[ $2 == *.cu ]]; then
        row "$1" "$cuda/bin/nvcc -O2" "$2"
        return
    fi
    for compiler in 'g++ -O0' 'g++ -O2' 'clang++ -O2'; do
        row "$1" "$compiler" "$2"
    done
}

printf '| %-28s | plain | overlay | ratio |\n|---|--:|--:|--:|\n' 'seconds to compile'
library nlohmann/json json.cpp --root /usr/include/nlohmann nlohmann/json.hpp
library nanoflann nanoflann.cpp nanoflann.hpp
library Eigen eigen.cpp --root /usr/include/eigen3/Eigen Eigen/Dense -I/usr/include/eigen3
if [ -x "$cuda/bin/nvcc" ]; then
    library Thrust thrust.cu -x cuda thrust/scan.h thrust/sort.h \
        --root "$(dirname "$(find "$cuda/include/" -path '*/thrust/version.h')")"
fi
