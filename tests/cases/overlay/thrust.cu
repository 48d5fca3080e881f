#include <cstdio>
#include <thrust/execution_policy.h>
#include <thrust/host_vector.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

int main(int argc, char **)
{
    thrust::host_vector<int> values(8);
    for (int i = 0; i < 8; i++)
        values[i] = i * 5 % 8;
    thrust::sort(values.begin(), values.end());
    thrust::inclusive_scan(values.begin(), values.end(), values.begin());
    if (argc > 1) // compiles the device's algorithms too
        thrust::inclusive_scan(thrust::device, values.data(), values.data() + 8, values.data());
    std::printf("%d %d\n", values[1], values[7]);
}
