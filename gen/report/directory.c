#include "report/directory.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "record/trace_format.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

static const char index_name[] = "trace.json", done_suffix[] = ".done";

static json_t *read_index(const char *directory)
{
    buffer contents;
    json_t *index = read_file(path_from(directory, index_name), &contents)
                        ? json_loads(text_of(contents), 0, NULL)
                        : NULL;
    const char *kind = get_text(index, "kind");
    return kind && equal(kind, "nvgen trace") ? index : NULL;
}

static strings files_ending(const char *directory, const char *suffix)
{
    strings names = list_directory(directory), files = {0};
    each (name, names)
        if (ends_with(*name, suffix))
            push(&files, path_from(directory, *name));
    return files;
}

strings trace_files(const char *directory)
{
    return files_ending(directory, TRACE_SUFFIX);
}

/* The user may have saved a report or a note in it. */
static void remove_old_trace(const char *old)
{
    if (!path_exists(old) || rmdir(old) == 0)
        return;
    if (!read_index(old))
        fatal("'%s' is where the earlier trace would go, but it is not a trace; move it, or choose "
              "another directory with -o",
              old);
    if (list_directory(old).count !=
        trace_files(old).count + files_ending(old, done_suffix).count + 1)
        fatal("'%s' is due to be replaced, but holds files that are no part of a trace; move them, "
              "or choose another directory with -o",
              old);
    if (unlink(old) != 0 && !remove_directory(old)) /* of a link, only the link */
        fatal("cannot remove '%s': %s", old, strerror(errno));
}

static void create_trace(const char *directory, strings command, bool uses_cuda, const char *job)
{
    if (read_index(directory)) {
        const char *real = real_path(directory), *old = format("%s.old", real);
        remove_old_trace(old);
        if (rename(real, old) != 0)
            fatal("cannot move the earlier trace to '%s': %s", old, strerror(errno));
        directory = real;
    } else if (path_exists(directory) &&
               (!is_directory(directory) || list_directory(directory).count)) {
        fatal("'%s' exists and is not a trace; choose another directory with -o", directory);
    }

    json_t *index = json_object();
    put_text(index, "kind", "nvgen trace");
    put_number(index, "format", TRACE_FORMAT);
    put_flag(index, "cuda", uses_cuda);
    put_text(index, "job", job);
    json_t *words = put_array(index, "command");
    each (word, command)
        add_text(words, *word);
    if (!make_directories(directory) ||
        !write_file(path_from(directory, index_name), json_lines(index)))
        fatal("cannot write the trace '%s': %s; choose another directory with -o", directory,
              strerror(errno));
}

static const char *done_path(const char *directory, struct launch launch)
{
    return format("%s/rank-%ld%s", directory, launch.rank, done_suffix);
}

/* Ranks take turns, under a lock on the directory around the trace. */
void start_trace(const char *directory, strings command, bool uses_cuda, struct launch launch)
{
    make_directories(directory_of(directory));
    int lock = open(directory_of(directory), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock >= 0)
        flock(lock, LOCK_EX);
    const char *job = launch.size == 1 ? NULL : launch.job ? launch.job : "";
    const char *earlier = get_text(read_index(directory), "job");
    if (!job || !earlier || !equal(earlier, as_utf8(job)))
        create_trace(directory, command, uses_cuda, job);
    if (job && !*job && launch.rank == 0)
        warning("the launcher gives no job id, so ranks add to any such trace in '%s'; remove it "
                "between runs, or use -o",
                directory);
    if (job)
        unlink(done_path(directory, launch));
    if (lock >= 0)
        close(lock);
}

void finish_trace(const char *directory, struct launch launch)
{
    enum { PAUSE_MICROSECONDS = 20000, PAUSES = 500 };
    if (launch.size == 1)
        return;
    write_file(done_path(directory, launch), (buffer){0});
    for (int pauses = 0; launch.rank == 0; pauses++) {
        long missing = launch.size - (long)files_ending(directory, done_suffix).count;
        if (missing > 0 && pauses == PAUSES)
            warning("%s yet to end; 'nvgen report' will have the rest",
                    counted((uint64_t)missing, "rank"));
        if (missing <= 0 || pauses == PAUSES)
            return;
        usleep(PAUSE_MICROSECONDS);
    }
}

json_t *open_trace(const char *directory)
{
    if (!path_exists(directory))
        fatal("there is no trace '%s'; 'nvgen run' records one", directory);
    json_t *index = read_index(directory);
    if (!index && !trace_files(directory).count)
        fatal("'%s' is not a trace: name the directory that 'nvgen run' wrote", directory);
    if (!index)
        error_at((struct place){.file = path_from(directory, index_name)},
                 "this file is missing or damaged; reading the processes without it");
    if (json_integer_value(json_object_get(index, "format")) > TRACE_FORMAT)
        fatal("'%s' has a newer format than this nvgen reads; update nvgen",
              path_from(directory, index_name));
    return index;
}
