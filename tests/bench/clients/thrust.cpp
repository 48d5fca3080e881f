// Sorts, scans and reduces on the host.
#include <cstdio>
#include <cstdlib>
#include <thrust/host_vector.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

int main(int argc, char **argv)
{
    const long rounds = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1;
    double sum = 0;
    for (long round = 0; round < rounds; round++) {
        thrust::host_vector<long> keys(50000), values(50000, 1);
        for (size_t i = 0; i < keys.size(); i++)
            keys[i] = (long)(i * 7919 % 10007);
        thrust::sort(keys.begin(), keys.end(), [](long a, long b) { return a % 1000 < b % 1000; });
        thrust::sort_by_key(keys.begin(), keys.end(), values.begin());
        thrust::inclusive_scan(values.begin(), values.end(), values.begin());
        const auto pairs = thrust::make_zip_iterator(keys.begin(), values.begin());
        thrust::transform(pairs, pairs + 50000, values.begin(),
                          [](auto pair) { return thrust::get<0>(pair) + thrust::get<1>(pair); });
        sum += (double)thrust::reduce(values.begin(), values.end());
    }
    std::printf("%g\n", sum);
}
