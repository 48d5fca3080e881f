/* What the programs of known length share: a kernel that lasts as long as it is told to, and the
 * time between two of CUDA's events. */
#pragma once

#include <cstdio>
#include <cstdlib>

constexpr long long ms = 1000000;
constexpr size_t bytes = size_t{1} << 30;

inline void check(cudaError_t status)
{
    if (status == cudaSuccess)
        return;
    std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
    std::exit(1);
}

static __device__ long long now()
{
    long long ns;
    asm volatile("mov.u64 %0, %globaltimer;" : "=l"(ns));
    return ns;
}

static __global__ void spin(long long ns)
{
    for (long long start = now(); now() - start < ns;)
        ;
}

inline cudaStream_t new_stream()
{
    cudaStream_t stream;
    check(cudaStreamCreate(&stream));
    return stream;
}

inline cudaEvent_t record(cudaStream_t stream)
{
    cudaEvent_t event;
    check(cudaEventCreate(&event));
    check(cudaEventRecord(event, stream));
    return event;
}

/* Waits for both events. A launch that failed shows here too. */
inline double ns_between(cudaEvent_t first, cudaEvent_t last)
{
    float elapsed;
    check(cudaGetLastError());
    check(cudaEventSynchronize(first));
    check(cudaEventSynchronize(last));
    check(cudaEventElapsedTime(&elapsed, first, last));
    return double{elapsed} * ms;
}
