/* A build that maps its directories, as with -ffile-prefix-map=OLD=NEW, wants the same bytes from
 * every checkout. The wrappers have debug information even if that build has none, so they must
 * also hide what it had no reason to map. And a compiler applies only one map to a path, so the map
 * from the stage must lead straight to the output's mapped name. */
#include "emit/prefixes.h"

#include "base/files.h"
#include "host/compiler.h"

struct prefix {
    const char *from, *to;
};

typedef LIST(struct prefix) prefixes;

static prefixes prefixes_in(strings flags)
{
    prefixes list = {0};
    each (flag, flags) {
        const char *from = is_prefix_map(*flag) ? strchr(*flag, '=') + 1 : "";
        const char *end = strrchr(from, '=');
        if (end)
            push(&list, {copy_bytes(from, (size_t)(end - from)), end + 1});
    }
    return list;
}

/* By the last map that fits, as in gcc; null if none does. */
static const char *mapped(prefixes list, const char *path)
{
    const char *result = NULL;
    each (prefix, list)
        if (starts_with(path, prefix->from))
            result = format("%s%s", prefix->to, path + strlen(prefix->from));
    return result;
}

strings debug_path_flags(strings flags, const char *stage, const char *output)
{
    prefixes given = prefixes_in(flags), list = {0};
    strings result = {0};
    if (given.count) {
        /* With version 5 clang adds a checksum of the source, which names its headers in full. */
        push(&result, "-gdwarf-4");
        if (!mapped(given, absolute_path(".")))
            push(&list, {absolute_path("."), "."});
        each (prefix, given)
            push(&list, *prefix);
        output = mapped(list, output) ? mapped(list, output) : ".";
    }
    push(&list, {stage, output});
    each (prefix, list)
        push(&result, format("-fdebug-prefix-map=%s=%s", prefix->from, prefix->to));
    return result;
}
