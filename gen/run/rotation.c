/* A new trace moves the last one to DIR.old, and so displaces the one before. That one is not
 * removed yet: it waits inside the new trace until the command is known to have started. There it
 * is in no other run's way, and it goes with that trace if `run` is killed. Where there was no
 * DIR.old, an empty directory takes its place, so its presence says that there is a move to undo.
 */
#include "run/rotation.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "run/directory.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* The user may have saved a report or a note in it. */
static bool holds_only_trace(const char *directory)
{
    strings names = list_directory(directory);
    each (name, names)
        if (!is_trace_file(*name))
            return failure("'%s' is due to be replaced, but holds '%s', which is no part of a "
                           "trace; move that, or choose another directory with -o",
                           directory, printable(*name));
    return true;
}

static bool empty_trace(const char *directory)
{
    strings names = list_directory(directory);
    each (name, names)
        if (is_trace_file(*name) && !remove_tree(path_from(directory, *name)))
            return failure("cannot remove '%s': %s", path_from(directory, *name), strerror(errno));
    return true;
}

/* A launcher or a script with a typing slip leaves such a trace, which is not worth DIR.old. */
static bool has_failed_unrecorded(const char *directory)
{
    rank_runs runs = has_recordings(directory) ? (rank_runs){0} : read_runs(directory);
    each (run, runs)
        if (run->status)
            return true;
    return false;
}

static bool may_displace(const char *old)
{
    if (!path_exists(old) || (is_directory(old) && !list_directory(old).count))
        return true;
    if (!read_index(old))
        return failure(
            "'%s' is where the earlier trace would go, but it is not a trace; move it, or choose "
            "another directory with -o",
            old);
    return holds_only_trace(old);
}

/* DIR.old goes into the last trace first, so that it has a place at every moment. On a full disk
 * there may be no room for a new directory, and then it is removed at once. */
static bool rotate(const char *directory, const char *old)
{
    const char *displaced = path_from(directory, DISPLACED_TRACE);
    drop_displaced_trace(directory);
    if (rename(old, displaced) != 0 && !remove_tree(old))
        return failure("cannot remove '%s': %s", old, strerror(errno));
    if (rename(directory, old) != 0) {
        int cause = errno;
        rename(displaced, old);
        return failure("cannot move the earlier trace to '%s': %s", old, strerror(cause));
    }
    if (mkdir(directory, 0777) != 0 || rename(path_from(old, DISPLACED_TRACE), displaced) != 0) {
        drop_displaced_trace(old);
        mkdir(displaced, 0777);
    }
    return true;
}

bool make_room_for_trace(const char *directory)
{
    if (!read_index(directory))
        return !path_exists(directory) ||
               (is_directory(directory) && !list_directory(directory).count) ||
               failure("'%s' exists and is not a trace; choose another directory with -o",
                       directory);
    if (!holds_only_trace(directory))
        return false;
    if (has_failed_unrecorded(directory))
        return empty_trace(directory);
    const char *old = old_trace(directory);
    return may_displace(old) && rotate(real_path(directory), old);
}

void drop_displaced_trace(const char *directory)
{
    remove_tree(path_from(directory, DISPLACED_TRACE));
}

bool restore_earlier_traces(const char *directory)
{
    const char *real = real_path(directory), *old = old_trace(directory);
    if (!real)
        return false;
    bool has_moved = rename(path_from(real, DISPLACED_TRACE), path_from(old, DISPLACED_TRACE)) == 0;
    if (!empty_trace(real) || !has_moved || rename(old, real) != 0) {
        if (equal(real, directory))
            rmdir(real);
        return false;
    }
    const char *displaced = path_from(real, DISPLACED_TRACE);
    if (rmdir(displaced) != 0)
        rename(displaced, old);
    return true;
}
