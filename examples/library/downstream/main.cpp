#include <cstdio>
#include <primes.hpp>

int main()
{
    std::printf("%d\n", primes::count_below(100000));
}
