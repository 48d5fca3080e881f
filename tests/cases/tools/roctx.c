/* ROCTx's five functions, as roctx.h declares them. They print what they receive. */
#include <assert.h>
#include <stdint.h>
#include <stdio.h>

typedef uint64_t roctx_range_id_t;

static __thread int level;
static roctx_range_id_t latest = 1ULL << 40;

void roctxMarkA(const char *message)
{
    printf("!%s", message);
}

int roctxRangePushA(const char *message)
{
    printf("%s(", message);
    return level++;
}

int roctxRangePop(void)
{
    printf(")");
    return level ? --level : -1;
}

roctx_range_id_t roctxRangeStartA(const char *message)
{
    printf("%s{", message);
    return ++latest;
}

void roctxRangeStop(roctx_range_id_t id)
{
    assert(id == latest);
    printf("}");
}
