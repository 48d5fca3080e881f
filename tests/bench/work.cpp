/* The library, plain or with the range that BY_HAND chooses written into each function. */
#include "work.h"

#if BY_HAND == 1
#include <nvtx3/nvToolsExt.h>
#define BEGIN nvtxRangePushA(__func__)
#define END nvtxRangePop()
#elif BY_HAND == 2
#include <nvtx3/nvtx3.hpp>
struct domain {
    static constexpr const char *name = "work";
};
#define BEGIN NVTX3_FUNC_RANGE_IN(domain)
#define END
#elif BY_HAND == 3
#include <nvgen.h>
#define BEGIN NVGEN_SCOPE("work", NVGEN_LEVEL_API, nullptr)
#define END
#elif BY_HAND == 4
#include <nvgen.h>
const char *work_name = "step";
#define BEGIN NVGEN_SCOPE("work", NVGEN_LEVEL_API, work_name)
#define END
#elif BY_HAND == 5
#include <cstdio>
#include <nvtx3/nvToolsExt.h>
#define BEGIN                                                                                      \
    char name[64];                                                                                 \
    snprintf(name, sizeof name, "work::one(a=%ld)", a);                                            \
    nvtxRangePushA(name)
#define END nvtxRangePop()
#else
#define BEGIN
#define END
#endif

static volatile long sink;

long work_one(long a)
{
    BEGIN;
    sink = a;
    END;
    return a;
}

long work_five(long a, long b, long c, long d, long e)
{
    BEGIN;
    sink = a + b + c + d + e;
    END;
    return a;
}

struct work_big work_big(long a)
{
    BEGIN;
    sink = a;
    END;
    return {{a}};
}

long work_variadic(long a, ...)
{
    BEGIN;
    sink = a;
    END;
    return a;
}
