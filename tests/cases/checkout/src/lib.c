#include "private.h"
#include <lib/lib.h>

const char *lib_source(int count)
{
    if (is_many(count))
        return "many";
    return __FILE__;
}
