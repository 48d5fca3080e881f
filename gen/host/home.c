#include "host/home.h"

#include "base/diagnostics.h"
#include "base/files.h"

static const char own_link[] = "/proc/self/exe";

const char *own_program(void)
{
    static _Thread_local const char *path;
    if (!path)
        path = real_path(own_link);
    return path ? path : own_link;
}

const char *home_path(const char *relative)
{
    const char *path = path_from(directory_of(directory_of(own_program())), relative);
    if (own_program() == own_link)
        error("cannot find nvgen's own files without /proc");
    else if (!path_exists(path))
        error("'%s' is missing; keep nvgen's bin, include, lib and share directories together",
              path);
    return path;
}
