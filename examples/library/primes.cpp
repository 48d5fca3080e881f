#include <primes.hpp>
#include <primes.inl>
