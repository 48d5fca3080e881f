#include "emit/stage.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "base/map.h"
#include "host/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char stage_name[] = ".nvgen-XXXXXX";
static const char *output, *stage;
static strings made; /* directories, innermost first */
static strings removals, written;
static int stage_lock = -1;
static unsigned earlier_errors;
/* The stage is flat: a file from a subdirectory waits under a number. */
static struct map nested_names;

static void discard(void)
{
    if (stage)
        remove_directory(stage);
    each (directory, made)
        rmdir(*directory);
    if (stage_lock >= 0)
        close(stage_lock);
    stage_lock = -1;
    stage = NULL;
    made = removals = written = (strings){0};
    nested_names = (struct map){0};
}

static int lock_directory(const char *path, int flags, enum lock_kind kind)
{
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC | flags);
    if (descriptor < 0 || lock_file(descriptor, kind))
        return descriptor;
    close(descriptor);
    return -1;
}

/* A run locks its stage, and has a share in the output's lock until it has. */
void remove_dead_stages(const char *directory)
{
    int whole = lock_directory(directory, 0, LOCK_IF_FREE);
    if (whole < 0)
        return;
    strings names = list_directory(directory);
    each (name, names) {
        bool is_stage = starts_with(*name, ".nvgen-") && strlen(*name) == strlen(stage_name);
        int lock =
            is_stage ? lock_directory(path_from(directory, *name), O_NOFOLLOW, LOCK_IF_FREE) : -1;
        if (lock >= 0) {
            remove_directory(path_from(directory, *name));
            close(lock);
        }
    }
    close(whole);
}

bool stage_has_failed(void)
{
    return error_count() > earlier_errors;
}

/* One full disk gets one message. */
static void report_unwritten(const char *name)
{
    if (!stage_has_failed())
        error("cannot write '%s': %s", path_from(output, name), strerror(errno));
}

bool stage_open(const char *directory)
{
    earlier_errors = error_count();
    output = directory;
    for (const char *missing = directory; !path_exists(missing) && !equal(missing, ".");
         missing = directory_of(missing))
        push(&made, missing);
    remove_dead_stages(directory);
    bool exists = make_directories(directory);
    int whole = exists ? lock_directory(directory, 0, LOCK_SHARED) : -1;
    stage = exists ? mkdtemp(copy(absolute_path(path_from(directory, stage_name)))) : NULL;
    if (!stage)
        error("cannot write in '%s': %s; choose another directory with -o", directory,
              strerror(errno));
    else
        stage_lock = lock_directory(stage, 0, LOCK_EXCLUSIVE);
    if (whole >= 0)
        close(whole);
    if (!stage)
        discard();
    return stage;
}

const char *stage_path(const char *name)
{
    if (!strchr(name, '/'))
        return path_from(stage, name);
    const char *number = format(".%zu", nested_names.count);
    *map_slot(&nested_names, number) = (void *)name;
    return path_from(stage, number);
}

static bool holds(const char *path, buffer contents)
{
    buffer present;
    return !*link_target(path) && read_file(path, &present) && present.count == contents.count &&
           memcmp(present.items, text_of(contents), contents.count) == 0;
}

/* Null if the output has it already. */
static const char *write_staged(const char *name, buffer contents)
{
    if (strchr(name, '/')) {
        push(&written, path_from(output, name));
        if (holds(path_from(output, name), contents))
            return NULL;
    }
    const char *path = stage_path(name);
    if (!write_file(path, contents))
        report_unwritten(name);
    return path;
}

void stage_write(const char *name, buffer contents)
{
    write_staged(name, contents);
}

bool stage_read_only(const char *name, buffer contents)
{
    const char *path = write_staged(name, contents);
    struct stat status;
    if (path && stat(path, &status) == 0)
        chmod(path, status.st_mode & 0444);
    return path;
}

void stage_link(const char *name, const char *target)
{
    push(&written, path_from(output, name));
    if (!equal(link_target(path_from(output, name)), target) &&
        symlink(target, stage_path(name)) != 0)
        report_unwritten(name);
}

void stage_directory(const char *name)
{
    push(&written, path_from(output, name));
    if (is_directory(path_from(output, name)))
        return;
    push(&removals, name);
    if (mkdir(stage_path(name), 0777) != 0)
        report_unwritten(name);
}

void stage_removal(const char *name)
{
    push(&removals, name);
}

static const char *destination(const char *staged)
{
    const char *nested = map_get(&nested_names, staged);
    return path_from(output, nested ? nested : staged);
}

static bool may_overwrite(strings names, strings inputs)
{
    struct map real_inputs = {0};
    each (input, inputs)
        if (real_path(*input))
            map_add(&real_inputs, real_path(*input));
    each (name, names) {
        const char *path = destination(*name), *real = real_path(path);
        bool in_the_way = real && is_directory(real) && !map_get(&nested_names, *name);
        if (in_the_way || (real && map_get(&real_inputs, real)))
            return failure("cannot write '%s': it is %s; choose another directory with -o", path,
                           in_the_way ? "a directory" : "an input");
    }
    return true;
}

static bool move_into_place(strings names)
{
    each (name, removals) {
        const char *gone = *name;
        while (!equal(gone, ".") && remove(path_from(output, gone)) == 0)
            gone = directory_of(gone);
    }
    each (name, names) {
        const char *staged = path_from(stage, *name), *path = destination(*name);
        buffer contents;
        push(&written, path);
        if (!map_get(&nested_names, *name) && read_file(staged, &contents) && holds(path, contents))
            continue;
        rmdir(path); /* one that stood in for this file */
        if (!make_directories(directory_of(path)) || rename(staged, path) != 0)
            return failure("cannot replace '%s': %s", path, strerror(errno));
    }
    return true;
}

bool stage_close(strings inputs, strings *outputs)
{
    strings names = list_directory(stage);
    bool is_done = !stage_has_failed() && may_overwrite(names, inputs) && move_into_place(names);
    if (is_done) {
        push_all(outputs, written);
        made = (strings){0};
    }
    discard();
    return is_done;
}
