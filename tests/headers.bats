#!/usr/bin/env bats
# Overlays of real header-only libraries, with --all and no edit.
# shellcheck disable=SC2154,SC2046

load support/common

# same_under_overlay CLIENT LABELS ARGUMENTS...: the labels are some that it must show.
same_under_overlay() {
    nvgen build --mode overlay --all -o out "${@:3}"
    for compiler in "${COMPILERS[@]}"; do
        $compiler -I/usr/include/eigen3 "$CASES/overlay/$1" -o plain 2>plain.log
        $compiler $(cat out/*.cflags) "$CASES/overlay/$1" $(cat out/*.ldflags) -o app 2>app.log
        same "$(grep -c warning app.log)" "$(grep -c warning plain.log)"
        prints "$(./plain)" spy ./app
        balanced
        for label in $2; do
            has "$(shape)" "$label("
        done
    done
}
COMPILERS=("g++ -Wall -Wextra" "clang++ -Wall -Wextra")

@test "nlohmann/json" {
    same_under_overlay json.cpp "nlohmann::basic_json::parse nlohmann::basic_json::dump" \
        --root /usr/include/nlohmann nlohmann/json.hpp
    omits "::size(" shape
    omits "::detail::" shape
}

@test "nanoflann" {
    same_under_overlay nanoflann.cpp "KDTreeSingleIndexAdaptor::buildIndex KDTreeSingleIndexAdaptor::knnSearch" nanoflann.hpp
}

@test "Eigen" {
    same_under_overlay eigen.cpp "Eigen::LLT::compute Eigen::TriangularViewImpl::solveInPlace" \
        --root /usr/include/eigen3/Eigen Eigen/Dense -I/usr/include/eigen3
    omits "::coeff" shape
    omits "::norm(" shape
}

@test "Thrust, under nvcc" {
    need_cuda
    COMPILERS=(nvcc)
    same_under_overlay thrust.cu "thrust::inclusive_scan thrust::sort" -x cuda \
        --root "$(dirname "$(find "$CUDA/include/" -path '*/thrust/version.h')")" thrust/scan.h thrust/sort.h
    omits "::operator++(" shape
}
