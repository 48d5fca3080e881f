#include "abi.h"

#include <nvgen.h>

int main(void)
{
    NVGEN_SCOPE("App", NVGEN_LEVEL_API, 0);
    NVGEN_START("App", NVGEN_LEVEL_API, "id", 7);
    abi_close(abi_open(16));
    NVGEN_END(7);
    return abi_plain(1) + abi_variadic(1, 2.0) - 5;
}
