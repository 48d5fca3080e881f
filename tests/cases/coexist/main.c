#include "zz.h"

#include <nvgen.h>

int main(void)
{
    NVGEN_SCOPE("H", NVGEN_LEVEL_API, "a");
    NVGEN_SCOPEF("H", NVGEN_LEVEL_API, "b%d", 1);
    NVGEN_MARK("H", NVGEN_LEVEL_API, "c");
    NVGEN_START("H", NVGEN_LEVEL_API, "d", 7);
    NVGEN_END(7);
    NVGEN_SET_LEVEL(NVGEN_LEVEL_API);
    if (zz_plain(1) || zz_open(1, 0.5, "", ZZ_ONE) != 1)
        return 1;
    return zz_close(1) != 1 ? 1 : zz_many(0, 1);
}
