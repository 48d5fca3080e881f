#include "run/preload.h"

#include "base/files.h"
#include "run/nsys.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* Adds a value to a variable of the environment that holds a list with colons. */
static void add_to_variable(const char *name, const char *value, bool in_front)
{
    const char *old = variable(name);
    if (old)
        value = in_front ? format("%s:%s", value, old) : format("%s:%s", old, value);
    setenv(name, value, true);
}

/* LD_PRELOAD splits at spaces, which the library's name and the cache's path may have. So the
 * object has a plain second name, which the loader can also find along LD_LIBRARY_PATH. */
void preload(const char *directory, const char *object, bool under_nsys)
{
    const char *list = under_nsys ? LATER_PRELOAD_VARIABLE : "LD_PRELOAD";
    if (strpbrk(directory, ":;"))
        error(
            "the loader cannot take a path with ':' or ';'; name another directory in NVGEN_CACHE");
    if (strpbrk(object, " :$")) {
        const char *plain = format("%" PRIx64 ".nvgen.so", hash_bytes(object, strlen(object)));
        if (symlink(object, path_from(directory, plain)) != 0 && errno != EEXIST)
            error("cannot write in '%s': %s", directory, strerror(errno));
        object = plain;
    }
    if (strchr(directory, ' '))
        add_to_variable("LD_LIBRARY_PATH", directory, false);
    add_to_variable(list, strchr(directory, ' ') ? object : path_from(directory, object), false);
    /* AddressSanitizer refuses to start behind any preloaded object unless it is told so. */
    static const char any_order[] = "verify_asan_link_order=0";
    if (!variable("ASAN_OPTIONS") || !starts_with(variable("ASAN_OPTIONS"), any_order))
        add_to_variable("ASAN_OPTIONS", any_order, true);
}

void preload_held_back(void)
{
    if (variable(LATER_PRELOAD_VARIABLE))
        add_to_variable("LD_PRELOAD", variable(LATER_PRELOAD_VARIABLE), false);
    unsetenv(LATER_PRELOAD_VARIABLE);
}

void explain_gaps(const struct wrappers *wrappers, const struct map *labels, bool uses_cuda)
{
    const char *name = printable(wrappers->name);
    if (wrappers->missed)
        note("%s of %s cannot be wrapped; 'nvgen list --mode preload' says why",
             counted(wrappers->missed, "selected function"), name);
    if (!wrappers->labels.count)
        return;
    each (label, wrappers->labels)
        if (map_get(labels, *label))
            return;
    warning("the wrappers of %s got no call", name);
    if (wrappers->yielded) {
        note("calls of %s of it show under another library, which selects them too",
             counted(wrappers->yielded, "function"));
        return;
    }
    if (variable("NVGEN_TO"))
        note("NVGEN_TO may have sent their ranges to another tool");
    if (variable("NVGEN_LEVEL") || variable("NVGEN_FILTER"))
        note("NVGEN_LEVEL or NVGEN_FILTER may have switched their ranges off");
    note("if the program does use it, the likely cause is static linking%s, for which there is "
         "--mode link, or calls through pointers, for which there is --mode ship",
         uses_cuda ? " (nvcc's default for the CUDA runtime: try -cudart shared)" : "");
}
