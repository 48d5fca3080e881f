#include "toolchain/home.h"

#include "base/files.h"

#include <dlfcn.h>

const char *own_program(void)
{
    const char *path = real_path("/proc/self/exe");
    if (!path)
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

parse_function *load_parser(void)
{
    void *module = dlopen(home_path("lib/nvgen/parser.so"), RTLD_LAZY);
    void *function = module ? dlsym(module, "parse_sources") : NULL;
    if (!function)
        fatal("cannot load the parser: %s; install that libclang, or build nvgen again", dlerror());
    return (parse_function *)function;
}
