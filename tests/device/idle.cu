/* Three streams that overlap, a call that waits for them, and a pause that starves the device.
 * Every operation lies between two of CUDA's events. The program prints a line for each figure: its
 * name, and the nanoseconds that those events give it. */
#include "timed.cuh"

#include <algorithm>
#include <nvgen.hpp>
#include <unistd.h>
#include <vector>

struct operation {
    cudaEvent_t first, last;
};

using operations = std::vector<operation>;

static operation compute(cudaStream_t stream, long long ns)
{
    cudaEvent_t first = record(stream);
    spin<<<1, 1, 0, stream>>>(ns);
    return {first, record(stream)};
}

static operation copy(cudaStream_t stream, char *to, const char *from)
{
    cudaEvent_t first = record(stream);
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
    return {first, record(stream)};
}

/* An event on a stream that has no work tells the host's present moment on the device's clock. */
static cudaEvent_t present(cudaStream_t unused)
{
    cudaEvent_t event = record(unused);
    check(cudaEventSynchronize(event));
    return event;
}

/* Gives the time that at least one of the operations covers. None of them starts before `zero`. */
static double union_ns(cudaEvent_t zero, const operations &all)
{
    std::vector<std::pair<double, double>> times;
    for (const operation &one : all)
        times.emplace_back(ns_between(zero, one.first), ns_between(zero, one.last));
    std::sort(times.begin(), times.end());
    double sum = 0, until = 0;
    for (const auto &time : times) {
        sum += std::max(0.0, time.second - std::max(time.first, until));
        until = std::max(until, time.second);
    }
    return sum;
}

static void print_device(cudaEvent_t zero, const operations &kernels, const operations &copies)
{
    operations all = kernels;
    all.insert(all.end(), copies.begin(), copies.end());
    double busy = union_ns(zero, all), computing = union_ns(zero, kernels);
    std::printf("busy %.0f\n", busy);
    std::printf("idle %.0f\n", ns_between(kernels.front().first, kernels.back().last) - busy);
    std::printf("compute %.0f\n", computing);
    std::printf("copy %.0f\n", union_ns(zero, copies));
    std::printf("exposed %.0f\n", busy - computing);
}

static void wait_for(cudaStream_t stream)
{
    NVGEN_SCOPE("Idle", NVGEN_LEVEL_USER, "wait");
    check(cudaStreamSynchronize(stream));
}

static void starve()
{
    NVGEN_SCOPE("Idle", NVGEN_LEVEL_USER, "pause");
    usleep(150 * 1000);
}

int main()
{
    /* This range and this question start NVTX and load the kernel, before anything is timed. */
    NVGEN_SCOPE("Idle", NVGEN_LEVEL_USER, "main");
    cudaFuncAttributes attributes;
    check(cudaFuncGetAttributes(&attributes, spin));
    cudaStream_t left = new_stream(), right = new_stream(), bus = new_stream();
    cudaStream_t unused = new_stream();
    char *host, *device;
    check(cudaMallocHost(&host, bytes));
    check(cudaMalloc(&device, bytes));

    cudaEvent_t zero = present(unused);
    operations kernels = {compute(left, 400 * ms), compute(right, 200 * ms)};
    operations copies = {copy(bus, device, host)};
    cudaEvent_t waiting = present(unused);
    wait_for(left);
    check(cudaDeviceSynchronize());

    cudaEvent_t pausing = present(unused);
    starve();
    cudaEvent_t paused = present(unused);

    /* No kernel hides this copy. */
    copies.push_back(copy(left, host, device));
    kernels.push_back(compute(left, 50 * ms));

    print_device(zero, kernels, copies);
    std::printf("wait %.0f\n", ns_between(waiting, kernels.front().last));
    std::printf("pause %.0f\n", ns_between(pausing, paused));
}
