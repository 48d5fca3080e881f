#pragma once

// nvgen: scoped
static inline const char *lib_header(int count)
{
    return count > 1 ? "many" : __FILE__;
}
