#include "report/directory.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "record/trace_format.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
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

bool is_trace_file(const char *name)
{
    return equal(name, index_name) || ends_with(name, TRACE_SUFFIX) || ends_with(name, done_suffix);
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

static void create_trace(const char *directory, struct trace_index about, const char *job)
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
    put_flag(index, "cuda", about.uses_cuda);
    put_number(index, "ranks", about.ranks);
    put_text(index, "job", job);
    json_t *words = put_array(index, "command");
    each (word, about.command)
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

static const char *lock;

static void unlock(void)
{
    if (lock)
        rmdir(lock);
    lock = NULL;
}

/* A directory is the one lock that every shared file system has. Nobody holds it for long, so one
 * that stays was left by a process that died. */
static void take_turn(const char *directory)
{
    enum { PAUSE_MICROSECONDS = 2000, PAUSES = 5000 };
    const char *path = format("%s/.%s.lock", directory_of(directory), base_name(directory));
    struct stat seen = {0}, now;
    for (int pauses = 0; mkdir(path, 0777) != 0; pauses++) {
        if (errno != EEXIST)
            return;
        if (stat(path, &now) == 0 && memcmp(&now.st_mtim, &seen.st_mtim, sizeof now.st_mtim) != 0) {
            seen = now;
            pauses = 0;
        }
        if (pauses >= PAUSES && rmdir(path) != 0 && errno != ENOENT)
            return;
        usleep(PAUSE_MICROSECONDS);
    }
    lock = path;
    atexit(unlock);
}

void start_trace(const char *directory, struct trace_index index, struct launch launch)
{
    make_directories(directory_of(directory));
    take_turn(real_path(directory) ? real_path(directory) : directory);
    index.ranks = launch.size > 1 ? (size_t)launch.size : 0;
    const char *job = launch.size == 1 ? NULL : launch.job ? launch.job : "";
    const char *earlier = get_text(read_index(directory), "job");
    if (!job || !earlier || !equal(earlier, as_utf8(job)))
        create_trace(directory, index, job);
    if (job && !*job && launch.rank == 0)
        warning("the launcher gives no job id, so ranks add to any such trace in '%s'; remove it "
                "between runs, or use -o",
                directory);
    if (job)
        unlink(done_path(directory, launch));
    unlock();
}

void note_death(const char *directory, long pid, uint64_t peak_rss_bytes)
{
    struct trace_header header = {0};
    gethostname(header.host, sizeof header.host - 1);
    const char *last = NULL, *path;
    for (int i = 0;
         is_file(path = format("%s/%s-%ld-%d" TRACE_SUFFIX, directory, header.host, pid, i)); i++)
        last = path;
    FILE *file = last ? fopen(last, "r+be") : NULL;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    double ns = 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
    if (file && fread(&header, sizeof header, 1, file) == 1 && header.tick_length &&
        !(header.flags & TRACE_EXITED) && ns > (double)header.start_unix_ns) {
        header.exit_ticks =
            header.start_ticks + (uint64_t)((ns - (double)header.start_unix_ns) * TRACE_NANOSECOND /
                                            (double)header.tick_length);
        header.peak_rss_bytes = peak_rss_bytes;
        if (fseek(file, 0, SEEK_SET) == 0)
            fwrite(&header, sizeof header, 1, file);
    }
    if (file)
        fclose(file);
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

struct trace_index open_trace(const char *directory)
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
    json_int_t ranks = json_integer_value(json_object_get(index, "ranks"));
    struct trace_index about = {.ranks = ranks > 0 ? (size_t)ranks : 0,
                                .uses_cuda = json_is_true(json_object_get(index, "cuda"))};
    const json_t *word;
    size_t at;
    json_array_foreach (json_object_get(index, "command"), at, word)
        if (json_is_string(word))
            push(&about.command, json_string_value(word));
    return about;
}
