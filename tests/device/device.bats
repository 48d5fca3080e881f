#!/usr/bin/env bats
# What only a GPU can show. `make test-gpu` runs this.
# shellcheck disable=SC2154,SC2016

load ../support/common

need_gpu() {
    need_cuda
    echo 'int main() { int count; return cudaGetDeviceCount(&count) != cudaSuccess || !count; }' >probe.cu
    nvcc probe.cu -o probe
    ./probe || skip "needs a GPU"
}

use_libraries() {
    nvcc "$BATS_TEST_DIRNAME/libraries.cu" -lcublas -lcusolver -lcufft -lcusparse -o app
    RESULTS=$(printf '%s\n' 1200 7 300 20)
    prints "$RESULTS" ./app
}

@test "kernels, copies, a graph and two streams have the times that CUDA's events measure" {
    need_gpu
    need_nsys
    nvcc -I"$BUILD/include" "$BATS_TEST_DIRNAME/known.cu" "$BUILD/lib/libnvgen.a" -o app
    nvgen run --gpu -- ./app >events
    nvgen report --format json | jq -r '.ranges[] | "\(.label) \(.gpu_ops) \(.gpu_ns)"' | sort >reported
    sort events | join - reported | tee both
    prints "copies graph kernels streams" awk '$2 == $4 && $5 > 0.98 * $3 && $5 < 1.02 * $3 { printf "%s%s", space, substr($1, 8); space = " " }' both
}

@test "the shipped rules leave CUDA's libraries their results, and show the sizes" {
    need_gpu
    use_libraries
    prints "$RESULTS" nvgen run --rules cublas --rules cusolver --rules cufft --rules cusparse -- ./app
    labels=$(report '[.ranges[].label]')
    has "$labels" 'cublas::Sgemm'
    has "$labels" 'cusolver::DnSgetrf'
    has "$labels" 'cufft::ExecC2C'
    has "$labels" 'cusparse::SpMV'
    same "$(report .problems)" "[]"
}

@test "--auto --gpu gives each library's call its kernels" {
    need_gpu
    need_nsys
    use_libraries
    prints "$RESULTS" nvgen run --auto --gpu -- ./app
    for call in Sgemm DnSgetrf ExecC2C SpMV; do
        same "$call $(report "[.ranges[] | select(.label | test(\"::$call([(]|$)\")) | .gpu_ops > 0]")" "$call [true]"
    done
}

@test "a window has the GPU work that was launched in it, though that runs after its end" {
    need_gpu
    need_nsys
    nvcc -I"$BUILD/include" "$BATS_TEST_DIRNAME/known.cu" "$BUILD/lib/libnvgen.a" -o app
    nvgen run --gpu --window Known::graph:1-1 -- ./app >events
    same "$(report '[.ranges[] | [.label, .calls, .gpu_ops]]')" '[["Known::graph",1,4]]'
    same "$(report '.ranges[0].gpu_ns | . > 49e6 and . < 51e6')" true
    nvgen run --gpu -- ./app >events
    same "$(nvgen report --format json --window Known::graph:1-1 | jq -c '[.gpu_ops, .ranges[].gpu_ops]')" "[4,4]"
}
