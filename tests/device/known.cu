/* GPU work of known length. Prints a line for each range: its label, the number of its operations,
 * and their summed time in nanoseconds as CUDA's own events measured it. */
#include "timed.cuh"

#include <nvgen.hpp>

/* The kernel holds the event back until the host has launched all that follows it. */
static cudaEvent_t record_later(cudaStream_t stream)
{
    spin<<<1, 1, 0, stream>>>(50 * ms);
    return record(stream);
}

/* The outer range is for a window. nsys takes its time to start and to stop, and so must do both
 * outside the two events. */
template <class Work>
static void measure(cudaStream_t stream, const char *label, int operations, Work launch)
{
    cudaEvent_t first, last;
    {
        NVGEN_SCOPE("Known", NVGEN_LEVEL_USER, "part");
        first = record_later(stream);
        {
            NVGEN_SCOPE("Known", NVGEN_LEVEL_USER, label);
            launch();
        }
        last = record(stream);
    }
    std::printf("Known::%s %d %.0f\n", label, operations, ns_between(first, last));
}

static void measure_side_by_side(cudaStream_t left, cudaStream_t right)
{
    cudaEvent_t first[] = {record_later(left), record_later(right)};
    {
        NVGEN_SCOPE("Known", NVGEN_LEVEL_USER, "streams");
        spin<<<1, 1, 0, left>>>(30 * ms);
        spin<<<1, 1, 0, right>>>(40 * ms);
    }
    cudaEvent_t last[] = {record(left), record(right)};
    std::printf("Known::streams 2 %.0f\n",
                ns_between(first[0], last[0]) + ns_between(first[1], last[1]));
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
    cudaStream_t stream = new_stream();
    char *host, *device;
    check(cudaMallocHost(&host, bytes));
    check(cudaMalloc(&device, bytes));
    cudaGraphExec_t graph = graph_of_two(stream);

    measure(stream, "kernels", 3, [&] {
        for (int i = 1; i <= 3; i++)
            spin<<<1, 1, 0, stream>>>(i * 10 * ms);
    });
    measure(stream, "copies", 2, [&] {
        check(cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, stream));
        check(cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, stream));
    });
    measure(stream, "graph", 4, [&] {
        check(cudaGraphLaunch(graph, stream));
        check(cudaGraphLaunch(graph, stream));
    });
    measure_side_by_side(stream, new_stream());
}
