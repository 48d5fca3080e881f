/* A trace cannot tell by itself whether its process is hung or was killed: neither writes. So the
 * system is asked. The recorder keeps its file mapped until the process ends or calls exec, and
 * /proc lists a process's mappings. A pid that has come round again does not have that file, and
 * nobody has a copy of it.
 *
 * Where /proc does not show the process, as on another host or for another user, the lock that the
 * mapping holds tells the same. A child of fork inherits both, so on this host a lock counts only
 * if no other process explains it. Where neither can tell, nothing is said to be running. */
#include "report/read/running.h"

#include "base/files.h"
#include "host/lock.h"
#include "host/process.h"
#include "report/read/window_cut.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

/* The last word of the first line in /proc/PID/NAME that starts and ends so; or else null. */
static const char *find_in_proc(const char *pid, const char *name, const char *start,
                                const char *end)
{
    FILE *in = fopen(format("/proc/%s/%s", pid, name), "re");
    char *line = NULL;
    const char *found = NULL;
    for (size_t size = 0; in && !found && getline(&line, &size, in) > 0;)
        if (starts_with(line, start) && ends_with(line, end)) {
            strings words = split(line, " \t\n");
            found = words.items[words.count - 1];
        }
    free(line);
    if (in)
        fclose(in);
    return found;
}

static bool has_mapped(const char *pid, const char *real)
{
    return find_in_proc(pid, "maps", "", format(" %s\n", real));
}

/* In a container a process has another pid than it has here. NSpid ends in the one that it knows.
 */
static bool is_mapped_only_by_others(const char *own_pid, const char *real)
{
    bool has_other = false;
    strings names = list_directory("/proc");
    each (pid, names) {
        if (!isdigit((unsigned char)**pid) || !has_mapped(*pid, real))
            continue;
        const char *inner = find_in_proc(*pid, "status", "NSpid:", "");
        if (inner && equal(inner, own_pid))
            return false;
        has_other = true;
    }
    return has_other;
}

static bool is_of_this_host(const struct process_file *file)
{
    char host[sizeof file->header.host] = "";
    gethostname(host, sizeof host - 1);
    return equal(host, file->header.host);
}

static enum liveness liveness_of(const struct process_file *file)
{
    const char *real =
        file->is_blank || file->header.flags & TRACE_EXITED ? NULL : real_path(file->path);
    if (!real)
        return NOT_RUNNING;
    const char *pid = format("%" PRIu32, file->header.pid);
    if (has_mapped(pid, real))
        return RUNNING_IN_SIGHT;
    return is_locked(real) && !(is_of_this_host(file) && is_mapped_only_by_others(pid, real))
               ? RUNNING_OUT_OF_SIGHT
               : NOT_RUNNING;
}

static uint64_t ticks_now(const struct trace_header *header)
{
    double ns = (double)unix_ns() - (double)header->start_unix_ns;
    double ticks = MIN(MAX(ns, 0) * TRACE_NANOSECOND / (double)header->tick_length, 0x1p62);
    return MAX(header->exit_ticks, header->start_ticks + (uint64_t)ticks);
}

static bool has_ended(const struct trace_index *index)
{
    each (run, index->runs)
        if (!run->has_ended)
            return false;
    return index->runs.count;
}

/* `run` keeps the last sign of life up to date too, but it may have been killed. A daemon that
 * outlives the command must not make the figures depend on when they are read. */
void find_running(struct profile *profile, const struct trace_index *index)
{
    bool has_command_ended = has_ended(index);
    each (file, profile->files) {
        file->liveness = liveness_of(file);
        if (!file->liveness)
            continue;
        if (!has_command_ended)
            file->header.exit_ticks = ticks_now(&file->header);
        profile->is_running = true;
        profile->runs_elsewhere |= !is_of_this_host(file);
    }
}

void read_ending(struct profile *profile, const struct trace_index *index)
{
    struct ending *ending = &profile->ending;
    ending->has_ended = has_ended(index);
    each (run, index->runs) {
        ending->has_status |= run->has_status && ending->has_ended;
        ending->status = MAX(ending->status, run->status);
    }
    if (ending->has_ended || !index->runs.count)
        return;
    profile->is_running |= index->is_in_use;
    /* The first release, which kept no wall time, did not note a single rank's end either. */
    ending->is_untold = !profile->is_running && (profile->wall_ns || !profile->processes);
}

/* Merged threads have the id 0, and count as alive while their process is. */
static bool is_thread_running(const struct process_file *file, uint64_t thread)
{
    if (file->liveness != RUNNING_IN_SIGHT || !thread)
        return file->liveness;
    return path_exists(format("/proc/%" PRIu32 "/task/%" PRIu64, file->header.pid, thread));
}

void note_open_calls(struct profile *profile, const struct process_file *file, uint64_t thread,
                     const struct range *range, uint64_t count)
{
    bool is_scoped = range->kind == TRACE_SCOPED;
    if (is_thread_running(file, is_scoped ? thread : 0))
        return;
    profile_problem(profile, (struct problem){"unclosed", range->domain, range->label, count});
    if (is_scoped && !file->liveness && !(file->header.flags & TRACE_EXITED))
        profile->ending.died_in_range = range->label;
}

/* A node's latest tick is when it began if it is open, and otherwise when it ended. Nodes come
 * after those around them, so of those that began last, the last is the innermost. */
void follow_thread(struct position *position, const struct node *node,
                   const struct trace_node *record)
{
    bool is_open = record->begun > record->ended;
    if (record->kind != TRACE_SCOPED || (position->node && !is_open))
        return;
    if (record->latest >= position->since_ticks || (is_open && !position->node)) {
        position->node = is_open ? node : NULL;
        position->since_ticks = record->latest;
    }
}

void note_counted_call(struct profile *profile, const struct process_file *file,
                       struct position *position, const struct node *counted)
{
    if (counted && (position->node ? counted->parent == position->node : !counted->parent->range))
        position->counted = counted;
    if (file->liveness || file->header.flags & TRACE_EXITED)
        return;
    profile->ending.has_unexited = true;
    if (position->counted)
        profile->ending.died_near_range = position->counted->range->label;
}

void add_position(struct profile *profile, const struct process_file *file,
                  struct position position)
{
    const struct trace_header *header = file->cut ? &file->cut->header : &file->header;
    if (!is_thread_running(file, position.part.thread) ||
        (!position.node && !position.counted && position.part.thread != header->pid))
        return;
    uint64_t now = ticks_now(header);
    uint64_t since = MIN(MAX(position.since_ticks, header->start_ticks), now);
    position.host = as_utf8(header->host);
    position.for_ns = to_ns(header, now - since);
    position.since_unix_ns = header->start_unix_ns + to_ns(header, since - header->start_ticks);
    push(&profile->positions, position);
}
