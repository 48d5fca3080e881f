/* An input is NVGEN_LEVEL, NVGEN_DEPTH, NVGEN_FILTER and then labels, with zero bytes between. */
#include "harness.h"

#include "core/settings.h"
#include "nvgen_base.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>

enum { LEVEL, DEPTH, FILTER };
static const char *const names[] = {"NVGEN_LEVEL", "NVGEN_DEPTH", "NVGEN_FILTER"};

/* What the manual says, for a filter with nothing to trim and no faulty glob. */
static void check_filter(const char *filter, const char *label, bool passed)
{
    strings globs = split(filter, ",");
    if (strpbrk(filter, " \t\r\n[\\") || contains(globs, "-"))
        return;
    bool passes = true;
    each (glob, globs)
        passes &= **glob == '-';
    each (glob, globs)
        if (fnmatch(*glob + (**glob == '-'), label, 0) == 0)
            passes = **glob != '-';
    assert(passed == passes);
}

void fuzz(buffer input)
{
    const char *values[COUNT(names)];
    for (size_t i = 0; i < COUNT(names); i++) {
        values[i] = take_text(&input);
        putenv(format("%s=%s", names[i], values[i])); /* setenv would keep every value for good */
    }

    int level = nvgen_settings_level();
    assert(level >= NVGEN_LEVEL_NONE && level <= NVGEN_LEVEL_ALL);
    assert(nvgen_depth_limit == UINT_MAX ||
           (nvgen_depth_limit && nvgen_depth_limit == strtod(values[DEPTH], NULL)));
    do {
        const char *label = take_text(&input);
        check_filter(values[FILTER], label, nvgen_settings_filter(label));
    } while (input.count);
    bool changed = nvgen_settings_set_level(level);
    assert(!changed);

    for (size_t i = 0; i < COUNT(names); i++)
        unsetenv(names[i]);
}
