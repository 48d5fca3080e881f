#include "run/directory.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "core/run.h"
#include "host/lock.h"
#include "record/trace_format.h"
#include "run/nsys.h"
#include "run/unreached.h"

#include <stdlib.h>
#include <sys/param.h>

json_t *read_index(const char *directory)
{
    buffer contents;
    json_t *index = read_file(path_from(directory, TRACE_INDEX), &contents)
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

/* Whether the name is "rank-", a number and that suffix. A user's "job.done" is not. */
static bool is_rank_file(const char *name, const char *suffix)
{
    static const char stem[] = "rank-";
    size_t digits = starts_with(name, stem) ? strspn(name + strlen(stem), "0123456789") : 0;
    return digits && equal(name + strlen(stem) + digits, suffix);
}

strings rank_files(const char *directory, const char *suffix)
{
    strings all = files_ending(directory, suffix), files = {0};
    each (path, all)
        if (is_rank_file(base_name(*path), suffix))
            push(&files, *path);
    return files;
}

static bool is_recording(const char *name)
{
    return ends_with(name, TRACE_SUFFIX) || rank_of_capture(name) >= 0;
}

bool has_recordings(const char *directory)
{
    strings names = list_directory(directory);
    each (name, names)
        if (is_recording(*name))
            return true;
    return false;
}

bool is_trace_file(const char *name)
{
    return equal(name, TRACE_INDEX) || equal(name, DISPLACED_TRACE) || is_recording(name) ||
           is_rank_file(name, DONE_SUFFIX) || is_rank_file(name, RUN_SUFFIX) ||
           is_rank_file(name, UNREACHED_SUFFIX) || is_rank_file(name, NSYS_SCRATCH_SUFFIX);
}

const char *run_file(const char *directory, long rank)
{
    return path_from(directory, format(RUN_FILE, rank));
}

const char *old_trace(const char *directory)
{
    return format("%s" OLD_TRACE_SUFFIX, real_path(directory) ? real_path(directory) : directory);
}

static strings read_lines(const char *path)
{
    buffer contents;
    return read_file(path, &contents) ? split(text_of(contents), "\r\n") : (strings){0};
}

const char *done_file(const char *directory, long rank)
{
    return format("%s/rank-%ld" DONE_SUFFIX, directory, rank);
}

/* The words on a file's first line. */
static strings first_words(strings lines)
{
    return lines.count ? split(lines.items[0], " ") : (strings){0};
}

bool has_run(const char *directory, struct run run)
{
    strings words = first_words(read_lines(run_file(directory, run.launch.rank)));
    return words.count && equal(words.items[0], run.id);
}

bool is_mapped(const char *directory)
{
    strings files = trace_files(directory);
    each (file, files)
        if (is_locked(*file))
            return true;
    return false;
}

/* A run that could get no lock has left its name after its id. */
static bool may_be_alive(const char *directory, strings start)
{
    return start.count > 1 ? !is_dead_holder(start.items[1])
                           : is_locked(path_from(directory, TRACE_INDEX));
}

static struct rank_run read_run(const char *directory, int32_t rank, const char *path)
{
    strings start = read_lines(path), end = read_lines(done_file(directory, rank));
    strings outcome = first_words(end);
    struct rank_run run = {.rank = rank,
                           .has_ended = path_exists(done_file(directory, rank)),
                           .has_status = outcome.count > 1,
                           .never_started = contains(outcome, NEVER_STARTED)};
    run.is_running = !run.has_ended && may_be_alive(directory, first_words(start));
    for (size_t i = 1; i < start.count; i++)
        push(&run.unrecorded, as_utf8(start.items[i]));
    run.wall_ns = end.count ? MIN(strtoull(end.items[0], NULL, 10), INT64_MAX) : 0;
    run.status = outcome.count > 1 ? (unsigned char)strtol(outcome.items[1], NULL, 10) : 0;
    for (size_t i = 1; i < end.count; i++)
        if (ends_with(end.items[i], TRACE_SUFFIX)) {
            push(&run.files, end.items[i]);
            run.own_file = i == 1 ? end.items[i] : run.own_file;
        }
    return run;
}

rank_runs read_runs(const char *directory)
{
    rank_runs runs = {0};
    strings paths = rank_files(directory, RUN_SUFFIX);
    each (path, paths) {
        long rank = strtol(base_name(*path) + strcspn(base_name(*path), "0123456789"), NULL, 10);
        push(&runs, read_run(directory, (int32_t)MIN(rank, INT32_MAX), *path));
    }
    return runs;
}

bool has_running_rank(const char *directory)
{
    rank_runs runs = read_runs(directory);
    each (run, runs)
        if (run->is_running)
            return true;
    return false;
}

bool open_trace(const char *directory, struct trace_index *about)
{
    if (!path_exists(directory))
        return failure("there is no trace '%s'; 'nvgen run' records one", directory);
    json_t *index = read_index(directory);
    if (!index && !trace_files(directory).count)
        return failure("'%s' is not a trace: name the directory that 'nvgen run' wrote", directory);
    if (!index)
        error_at((struct place){.file = path_from(directory, TRACE_INDEX)},
                 "this file is missing or damaged; reading the processes without it");
    if (json_integer_value(json_object_get(index, "format")) > TRACE_FORMAT)
        return failure("'%s' has a newer format than this nvgen reads; update nvgen",
                       path_from(directory, TRACE_INDEX));
    json_int_t ranks = json_integer_value(json_object_get(index, "ranks"));
    *about = (struct trace_index){.ranks = ranks > 0 ? (size_t)ranks : 0,
                                  .uses_cuda = json_is_true(json_object_get(index, "cuda"))};
    about->runs = read_runs(directory);
    each (run, about->runs)
        about->is_in_use |= run->is_running;
    const json_t *word;
    size_t at;
    json_array_foreach (json_object_get(index, "command"), at, word)
        if (json_is_string(word))
            push(&about->command, json_string_value(word));
    return true;
}
