#include "host/home.h"

#include "base/diagnostics.h"
#include "base/files.h"

const char *own_program(void)
{
    static _Thread_local const char *path;
    if (!path && !(path = real_path("/proc/self/exe")))
        fatal("cannot find nvgen's own files without /proc");
    return path;
}

const char *home_path(const char *relative)
{
    const char *path = path_from(directory_of(directory_of(own_program())), relative);
    if (!path_exists(path))
        fatal("'%s' is missing; keep nvgen's bin, include, lib and share directories together",
              path);
    return path;
}
