#include "cli/doubles.h"

#include "base/files.h"
#include "cli/preload.h"
#include "toolchain/home.h"
#include "toolchain/loader.h"
#include "toolchain/symbols.h"

#include <stdlib.h>

static bool has_symbol(const struct symbol_table *table, const char *name)
{
    return map_get(&table->defined, name) || map_get(&table->used, name);
}

/* Of a stripped program it is known only that it has wrappers, and what it calls. */
static void compare(const char *path, const struct symbol_table *preloaded)
{
    struct symbol_table own = {0};
    read_symbols(&own, path, (strings){0});
    if (!map_get(&own.used, "nvgen_library_close"))
        return;
    bool is_shared = ends_with(path, ".nvgen.so");
    bool is_stripped = !is_shared && !object_holds(path, "__wrap_");
    strings both = {0};
    each (export, preloaded->exports) {
        const char *name = export->name;
        if (!equal(name, "dlopen") && !equal(name, "dlclose") &&
            (is_shared ? map_get(&own.defined, name) != NULL
                       : has_symbol(&own, is_stripped ? name : format("__wrap_%s", name))))
            push(&both, name);
    }
    if (both.count)
        warning("'%s' has wrappers of its own, so calls of %s %s counted twice; leave that "
                "library out of this run",
                path, join_first(both, 1), is_stripped ? "may be" : "are");
}

void warn_of_doubles(strings command)
{
    strings wrappers = preloaded_wrappers();
    if (!wrappers.count || !variable("LD_PRELOAD"))
        return;
    const char *list = copy(variable("LD_PRELOAD"));
    unsetenv("LD_PRELOAD");
    strings objects = libraries_loaded_by(command);
    setenv("LD_PRELOAD", list, true);
    bool has_runtime = false;
    each (path, objects)
        has_runtime |= equal(base_name(*path), RUNTIME_FILE);
    if (!has_runtime)
        return;
    struct symbol_table preloaded = {0};
    each (path, wrappers)
        read_symbols(&preloaded, *path, (strings){0});
    push_all(&objects, programs_among(command));
    each (path, objects)
        if (!contains(wrappers, *path))
            compare(*path, &preloaded);
}
