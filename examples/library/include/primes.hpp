#pragma once

#ifdef PRIMES_HEADER_ONLY
#define PRIMES_API inline
#else
#define PRIMES_API
#endif

namespace primes
{
PRIMES_API int count_below(int limit);
}

#ifdef PRIMES_HEADER_ONLY
#include "primes.inl"
#endif
