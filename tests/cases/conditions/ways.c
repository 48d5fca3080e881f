#include "ways.h"

#include <nvgen.h>
#include <nvtx3/nvToolsExt.h>
#include <stdlib.h>
#include <string.h>

double way_guard(way_action *action, double value, const char *text);
double way_guard_args(way_action *action, double value, const char *text);
double way_owned(way_action *action, double value, const char *text);

static double thunk(way_action *action, double value, const char *text)
{
    return way_thunk(action, value, text, 1);
}

static double thunk_args(way_action *action, double value, const char *text)
{
    return way_thunk_args(action, value, text, 1);
}

static double scope(way_action *action, double value, const char *text)
{
    NVGEN_SCOPE("Way", NVGEN_LEVEL_API, "scope");
    action();
    return value + 1;
}

static double named(way_action *action, double value, const char *text)
{
    NVGEN_SCOPE("Way", NVGEN_LEVEL_API, text);
    action();
    return value + 1;
}

static double formatted(way_action *action, double value, const char *text)
{
    NVGEN_SCOPEF("Way", NVGEN_LEVEL_API, "%s", text);
    action();
    return value + 1;
}

/* These two reach the tool without the runtime. */
static double direct(way_action *action, double value, const char *text)
{
    nvtxRangePushA("Way::direct");
    action();
    nvtxRangePop();
    return value + 1;
}

static void direct_leaf(void)
{
    nvtxRangePushA("Way::leaf");
    nvtxRangePop();
}

const struct way *find_way(const char *name)
{
    static const struct way ways[] = {
        {"wrapper", way_wrapper, way_leaf}, {"wrapper_args", way_wrapper_args, way_leaf},
        {"thunk", thunk, way_leaf},         {"thunk_args", thunk_args, way_leaf},
        {"guard", way_guard, way_leaf},     {"guard_args", way_guard_args, way_leaf},
        {"scope", scope, way_leaf},         {"owned", way_owned, way_leaf},
        {"named", named, way_leaf},         {"formatted", formatted, way_leaf},
        {"direct", direct, direct_leaf},
    };
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        if (strcmp(ways[i].name, name) == 0)
            return &ways[i];
    abort();
}

void call(const struct way *way, way_action *action)
{
    if (way->function(action, 1.5, way->name) != 2.5)
        abort();
}

void nothing(void) {}
