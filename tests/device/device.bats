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

compile() {
    nvcc -Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror -I"$BUILD/include" "$BATS_TEST_DIRNAME/$1.cu" \
        "$BUILD/lib/libnvgen.a" -o app
}

# agreeing OPTION...: the ranges in whose operations the report agrees with `events`, and in whose time it does within 2%.
agreeing() {
    nvgen report --format json "$@" | jq -r '.ranges[] | "\(.label) \(.gpu_ops) \(.gpu_ns)"' | sort >reported
    sort events | join - reported | tee /dev/stderr |
        awk '$2 == $4 && $5 > 0.98 * $3 && $5 < 1.02 * $3 { print substr($1, 8) }' | paste -sd' '
}

use_libraries() {
    nvcc "$BATS_TEST_DIRNAME/libraries.cu" -lcublas -lcusolver -lcufft -lcusparse -o app
    RESULTS=$(printf '%s\n' 1200 7 300 20)
    prints "$RESULTS" ./app
}

@test "the programs of known length compile, which takes no GPU" {
    need_cuda
    compile known
    compile idle
}

@test "kernels, copies, a graph and two streams have the times that CUDA's events measure" {
    need_gpu
    need_nsys
    compile known
    nvgen run --gpu -- ./app >events
    same "$(agreeing)" "copies graph kernels streams"
}

@test "busy, idle and copy time, a pause and a wait are what CUDA's events measure" {
    need_gpu
    need_nsys
    compile idle
    nvgen run --gpu -- ./app >events
    nvgen report --format json | jq -r '
        (.devices[] | "busy \(.busy_ns)", "idle \(.idle_ns)", "compute \(.compute_ns)", "copy \(.copy_ns)", "exposed \(.exposed_ns)"),
        (.ranges[] | select(.label == "Idle::pause") | "pause \(.gpu_idle_ns)"),
        (.ranges[] | select(.label == "Idle::wait") | .cuda_calls[] | select(.name == "cudaStreamSynchronize") | "wait \(.total_ns)")' |
        sort >reported
    sort events | join - reported | tee both
    # An event on an idle stream precedes its operation by the time of a launch.
    same "$(awk '$3 > 0.98 * $2 - 1e6 && $3 < 1.02 * $2 + 1e6 { print $1 }' both | paste -sd' ')" \
        "busy compute copy exposed idle pause wait"
    same "$(report '.devices[] | [.gpu_ops, .communication_ns, .gpu_ns > .busy_ns + 190e6]')" '[5,0,true]'
    same "$(report '.ranges[] | select(.label == "Idle::wait") | .gpu_idle_ns < 0.02 * .total_ns')" true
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
    compile known
    nvgen run --gpu --window Known::part:3-3 -- ./app >events
    same "$(agreeing) $(report .gpu_ops)" "graph 5"
    nvgen run --gpu -- ./app >events
    same "$(agreeing --window Known::part:2-3)" "copies graph"
    same "$(nvgen report --format json --window Known::part:2-3 | jq .gpu_ops)" 8
}
