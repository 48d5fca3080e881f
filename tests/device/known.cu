/* GPU work of known length. Prints a line for each range: its label, the number of its operations,
 * and their summed time in nanoseconds as CUDA's own events measured it. */
#include <cstdio>
#include <cstdlib>
#include <nvgen.hpp>

constexpr long long ms = 1000000;
constexpr size_t bytes = size_t{1} << 30;

static void check(cudaError_t status)
{
    if (status == cudaSuccess)
        return;
    std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
    std::exit(1);
}

__device__ long long now()
{
    long long ns;
    asm volatile("mov.u64 %0, %globaltimer;" : "=l"(ns));
    return ns;
}

__global__ void spin(long long ns)
{
    for (long long start = now(); now() - start < ns;)
        ;
}

/* A stream, and the time between two events on it. */
struct lane {
    cudaStream_t stream;
    cudaEvent_t first, last;

    lane()
    {
        check(cudaStreamCreate(&stream));
        check(cudaEventCreate(&first));
        check(cudaEventCreate(&last));
    }

    /* The kernel holds the first event back until the host has launched all that follows it. */
    void start()
    {
        spin<<<1, 1, 0, stream>>>(50 * ms);
        check(cudaEventRecord(first, stream));
    }

    void stop() { check(cudaEventRecord(last, stream)); }

    double wait()
    {
        float elapsed;
        check(cudaEventSynchronize(last));
        check(cudaEventElapsedTime(&elapsed, first, last));
        return double{elapsed} * ms;
    }
};

template <class Work> static void measure(lane &on, const char *label, int operations, Work launch)
{
    on.start();
    {
        NVGEN_SCOPE("Known", NVGEN_LEVEL_USER, label);
        launch();
    }
    on.stop();
    std::printf("Known::%s %d %.0f\n", label, operations, on.wait());
}

static void measure_side_by_side(lane &left, lane &right)
{
    left.start();
    right.start();
    {
        NVGEN_SCOPE("Known", NVGEN_LEVEL_USER, "streams");
        spin<<<1, 1, 0, left.stream>>>(30 * ms);
        spin<<<1, 1, 0, right.stream>>>(40 * ms);
    }
    left.stop();
    right.stop();
    std::printf("Known::streams 2 %.0f\n", left.wait() + right.wait());
}

static cudaGraphExec_t graph_of_two(cudaStream_t stream)
{
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    spin<<<1, 1, 0, stream>>>(10 * ms);
    spin<<<1, 1, 0, stream>>>(15 * ms);
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&runnable, graph, 0));
    check(cudaGraphUpload(runnable, stream));
    return runnable;
}

int main()
{
    lane left, right;
    cudaStream_t stream = left.stream;
    char *host, *device;
    check(cudaMallocHost(&host, bytes));
    check(cudaMalloc(&device, bytes));
    cudaGraphExec_t graph = graph_of_two(stream);

    measure(left, "kernels", 3, [&] {
        for (int i = 1; i <= 3; i++)
            spin<<<1, 1, 0, stream>>>(i * 10 * ms);
    });
    measure(left, "copies", 2, [&] {
        check(cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, stream));
        check(cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, stream));
    });
    measure(left, "graph", 4, [&] {
        check(cudaGraphLaunch(graph, stream));
        check(cudaGraphLaunch(graph, stream));
    });
    measure_side_by_side(left, right);
}
