#include "run/unreached.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "base/map.h"

const char *save_unreached(const char *directory, struct launch launch, strings lines)
{
    buffer text = {0};
    each (line, lines) {
        strings fields = split(*line, "\t");
        if (fields.count >= 3)
            appendf(&text, "%s, in %s: %s\n", printable(fields.items[0]),
                    printable(fields.items[1]), printable(fields.items[fields.count - 1]));
    }
    const char *path = format("%s/rank-%ld" UNREACHED_SUFFIX, directory, launch.rank);
    return write_file(path, text) ? path : NULL;
}

void note_unreached(strings lines, const char *file)
{
    enum { MOST_NAMED = 3 };
    strings functions = {0};
    struct map seen = {0};
    each (line, lines) {
        const char *function = copy_bytes(*line, strcspn(*line, "\t"));
        if (map_add(&seen, function))
            push(&functions, function);
    }
    const char *here = absolute_path(".");
    note("some calls of %s may be missing; %s", printable(join_first(functions, MOST_NAMED)),
         file ? format("'%s' says why", is_under(file, here) ? path_below(file, here) : file)
              : "a run with nvgen's own recorder lists the reasons");
}
