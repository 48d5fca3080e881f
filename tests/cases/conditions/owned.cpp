// In C++ a destructor ends the scope, and the runtime places it differently.
#include <nvgen.h>

extern "C" double way_owned(void (*action)(), double value, const char *)
{
    NVGEN_SCOPE("Way", NVGEN_LEVEL_API, "owned");
    action();
    return value + 1;
}
