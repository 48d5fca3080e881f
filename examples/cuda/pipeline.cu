/* Copies batches to the GPU, squares them and copies them back. */
#include <cstdio>
#include <nvgen.hpp>

constexpr int count = 1 << 20, batches = 4, block = 256;
constexpr size_t bytes = count * sizeof(float);

__global__ void square(float *values)
{
    values[blockIdx.x * block + threadIdx.x] *= values[blockIdx.x * block + threadIdx.x];
}

static bool succeeded(cudaError_t status)
{
    if (status != cudaSuccess)
        std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
    return status == cudaSuccess;
}

static void fill(float *host, int batch)
{
    NVGEN_SCOPE("Pipeline", NVGEN_LEVEL_INTERNAL, nullptr);
    for (int i = 0; i < count; i++)
        host[i] = batch;
}

static bool process(float *host, float *device, cudaStream_t stream, int batch)
{
    NVGEN_SCOPEF("Pipeline", NVGEN_LEVEL_USER, "batch %d", batch);
    fill(host, batch);
    if (!succeeded(cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, stream)))
        return false;
    square<<<count / block, block, 0, stream>>>(device);
    return succeeded(cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, stream)) &&
           succeeded(cudaStreamSynchronize(stream));
}

int main()
{
    nvgen::scoped_range whole{"Pipeline", NVGEN_LEVEL_USER, "run"};
    cudaError_t status = cudaSetDevice(0);
    if (status != cudaSuccess) {
        std::printf("There is no usable GPU, so nothing was computed: %s\n",
                    cudaGetErrorString(status));
        return 0;
    }

    cudaStream_t stream;
    float *host, *device;
    if (!succeeded(cudaStreamCreate(&stream)) || !succeeded(cudaMallocHost(&host, bytes)) ||
        !succeeded(cudaMalloc(&device, bytes)))
        return 1;
    for (int batch = 0; batch < batches; batch++) {
        if (!process(host, device, stream, batch))
            return 1;
        std::printf("%d squared is %g\n", batch, host[count - 1]);
    }
    return !(succeeded(cudaFree(device)) && succeeded(cudaFreeHost(host)) &&
             succeeded(cudaStreamDestroy(stream)));
}
