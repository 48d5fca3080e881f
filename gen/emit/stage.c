#include "emit/stage.h"

#include "base/diagnostics.h"
#include "base/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *output, *stage;
static strings made; /* directories, innermost first */

static void discard(void)
{
    if (stage)
        remove_directory(stage);
    each (directory, made)
        rmdir(*directory);
    stage = NULL;
    made = (strings){0};
}

void stage_open(const char *directory)
{
    if (!output)
        atexit(discard);
    output = directory;
    for (const char *missing = directory; !path_exists(missing) && !equal(missing, ".");
         missing = directory_of(missing))
        push(&made, missing);
    if (make_directories(directory))
        stage = mkdtemp(copy(absolute_path(path_from(directory, ".nvgen-XXXXXX"))));
    if (!stage)
        fatal("cannot write in '%s': %s; choose another directory with -o", directory,
              strerror(errno));
}

const char *stage_path(const char *name)
{
    return path_from(stage, name);
}

void stage_write(const char *name, buffer contents)
{
    if (!write_file(stage_path(name), contents))
        fatal("cannot write '%s': %s", path_from(output, name), strerror(errno));
}

static bool same_contents(const char *a, const char *b)
{
    buffer first, second;
    return read_file(a, &first) && read_file(b, &second) && first.count == second.count &&
           memcmp(first.items, second.items, first.count) == 0;
}

void stage_commit(strings inputs)
{
    strings names = list_directory(stage), real_inputs = {0};
    each (input, inputs)
        if (real_path(*input))
            push(&real_inputs, real_path(*input));
    each (name, names) {
        const char *path = path_from(output, *name), *real = real_path(path);
        if (real && (is_directory(real) || contains(real_inputs, real)))
            fatal("cannot write '%s': it is %s; choose another directory with -o", path,
                  is_directory(real) ? "a directory" : "an input");
    }
    each (name, names) {
        const char *path = path_from(output, *name);
        if (!same_contents(stage_path(*name), path) && rename(stage_path(*name), path) != 0)
            fatal("cannot replace '%s': %s", path, strerror(errno));
    }
    made = (strings){0};
    discard();
}
