#include "core/settings.h"

#include "core/environment.h"
#include "core/support.h"
#include "nvgen_base.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LEVEL_UNSET = -1 };

struct glob {
    const char *pattern;
    bool keeps;
    struct glob *earlier;
};

unsigned nvgen_depth_limit;
struct nvgen_throttle nvgen_throttle;
bool nvgen_shows_args;
static int current_level = LEVEL_UNSET;
static struct glob *last_glob;
static bool keep_unmatched = true;
static struct nvgen_arena arena;

static char *trim(char *text)
{
    text += strspn(text, " \t\r\n");
    for (size_t n = strlen(text); n && strchr(" \t\r\n", text[n - 1]); n--)
        text[n - 1] = '\0';
    return text;
}

/* A trimmed copy, or null where the variable is unset or empty. */
static char *variable(const char *name)
{
    const char *value = nvgen_variable(name);
    char *copy = value ? nvgen_copy(&arena, value) : NULL;
    if (copy)
        copy = trim(copy);
    return copy && *copy ? copy : NULL;
}

static int read_level(void)
{
    static const char names[][9] = {"none", "user", "api", "internal", "all"};
    const char *value = variable("NVGEN_LEVEL");
    if (!value)
        return NVGEN_LEVEL_API;
    for (int level = NVGEN_LEVEL_NONE; level <= NVGEN_LEVEL_ALL; level++)
        if (strcasecmp(value, names[level]) == 0)
            return level;
    nvgen_warn("NVGEN_LEVEL=%.100s is not none, user, api, internal or all; using api", value);
    return NVGEN_LEVEL_API;
}

static unsigned read_depth(void)
{
    const char *value = variable("NVGEN_DEPTH");
    if (!value)
        return UINT_MAX;
    unsigned long long depth = strtoull(value, NULL, 10);
    if (depth && !value[strspn(value, "0123456789")])
        return depth < UINT_MAX ? (unsigned)depth : UINT_MAX;
    nvgen_warn("NVGEN_DEPTH=%.100s is not a whole number from 1 up; using no limit", value);
    return UINT_MAX;
}

/* In thousandths, or 0 if it is no such number. strtod would go by the program's locale. */
static uint64_t thousandths(const char *text)
{
    uint64_t value = 0, unit = 1000;
    for (; *text >= '0' && *text <= '9' && value < UINT64_MAX / 100; text++)
        value = 10 * value + unit * (uint64_t)(*text - '0');
    if (*text == '.')
        while (*++text >= '0' && *text <= '9')
            value += (unit /= 10) * (uint64_t)(*text - '0');
    return *text ? 0 : value;
}

static void read_throttle(void)
{
    char *rest = variable("NVGEN_THROTTLE");
    if (!rest || strcasecmp(rest, "off") == 0)
        return;
    struct nvgen_throttle given = {10000, 5000, strcasecmp(rest, "auto") == 0};
    if (!given.by_cost && strcasecmp(rest, "on") != 0) {
        given.calls = thousandths(trim(strsep(&rest, ","))) / 1000;
        given.mean_ns = rest ? thousandths(trim(rest)) : 0;
    }
    if (given.calls && given.mean_ns)
        nvgen_throttle = given;
    else
        nvgen_warn("NVGEN_THROTTLE=%.100s is not auto, on, off or CALLS,MICROSECONDS; using off",
                   nvgen_variable("NVGEN_THROTTLE"));
}

static bool read_show(void)
{
    const char *value = variable("NVGEN_SHOW");
    if (value && strcmp(value, "0") != 0 && strcmp(value, "1") != 0)
        nvgen_warn("NVGEN_SHOW=%.100s is not 0 or 1; using 0", value);
    return value && strcmp(value, "1") == 0;
}

static bool is_glob(const char *pattern)
{
    for (const char *at = pattern; *at; at++)
        if ((*at == '\\' && !*++at) || (*at == '[' && !strchr(at, ']')))
            return false;
    return *pattern;
}

static void read_filter(void)
{
    char *rest = variable("NVGEN_FILTER");
    for (char *item; (item = strsep(&rest, ","));) {
        item = trim(item);
        struct glob *glob = *item ? nvgen_allocate(&arena, sizeof *glob) : NULL;
        if (!glob)
            continue;
        *glob = (struct glob){trim(item + (*item == '-')), *item != '-', last_glob};
        if (!is_glob(glob->pattern)) {
            nvgen_warn("NVGEN_FILTER: '%.100s' is not a glob such as Geo::* or -*::size; using no "
                       "filter",
                       item);
            last_glob = NULL;
            keep_unmatched = true;
            return;
        }
        last_glob = glob;
        keep_unmatched &= !glob->keeps;
    }
}

int nvgen_settings_level(void)
{
    static bool loaded;
    if (!loaded) {
        loaded = true;
        int unset = LEVEL_UNSET;
        __atomic_compare_exchange_n(&current_level, &unset, read_level(), false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE);
        STORE(nvgen_depth_limit, read_depth());
        read_filter();
        read_throttle();
        nvgen_shows_args = read_show();
    }
    return LOAD(current_level);
}

bool nvgen_settings_filter(const char *label)
{
    for (const struct glob *glob = last_glob; glob; glob = glob->earlier)
        if (fnmatch(glob->pattern, label, 0) == 0)
            return glob->keeps;
    return keep_unmatched;
}

bool nvgen_settings_set_level(int level)
{
    if (level < NVGEN_LEVEL_NONE)
        level = NVGEN_LEVEL_NONE;
    if (level > NVGEN_LEVEL_ALL)
        level = NVGEN_LEVEL_ALL;
    return __atomic_exchange_n(&current_level, level, __ATOMIC_ACQ_REL) != level;
}
