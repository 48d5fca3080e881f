#include "report/read/ranks.h"

#include "base/files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* A larger number of ranks is itself damage, and not worth a list. */
enum { LARGEST_JOB = 1 << 22, NAMED_RANKS = 8 };

static int by_number(const void *first, const void *second)
{
    int32_t a = *(const int32_t *)first, b = *(const int32_t *)second;
    return (a > b) - (a < b);
}

bool has_rank(rank_list ranks, int32_t rank)
{
    return ranks.count && bsearch(&rank, ranks.items, ranks.count, sizeof rank, by_number);
}

/* A damaged header may still have its rank, if the pid beside that is the one in the file's name.
 */
static int32_t rank_in_header(const struct process_file *file)
{
    return file->header.pid &&
                   strstr(base_name(file->path), format("-%" PRIu32 "-", file->header.pid))
               ? file->header.rank
               : -1;
}

rank_list find_losses(process_files files, process_files unreadable,
                      const struct trace_index *index)
{
    struct map present = {0}, rank_of = {0};
    rank_list lost = {0};
    each (run, index->runs)
        if (index->ranks && run->own_file)
            *map_slot(&rank_of, run->own_file) = &run->rank;
    each (file, files)
        if (file->is_blank)
            push(&unreadable, *file);
        else
            map_add(&present, base_name(file->path));
    each (file, unreadable) {
        const int32_t *rank = map_get(&rank_of, base_name(file->path));
        map_add(&present, base_name(file->path));
        push(&lost, rank ? *rank : rank_in_header(file));
    }
    each (run, index->runs)
        each (name, run->files)
            if (!map_get(&present, *name))
                push(&lost, index->ranks ? run->rank : -1);
    if (lost.count)
        qsort(lost.items, lost.count, sizeof *lost.items, by_number);
    return lost;
}

struct census {
    enum { SILENT, HEARD, DAMAGED } * states; /* by rank */
    size_t ranks;
    size_t lost_files; /* of no known rank */
};

static void blame(struct census *census, int32_t rank)
{
    if (rank >= 0 && (size_t)rank < census->ranks)
        census->states[rank] = DAMAGED;
    else
        census->lost_files++;
}

static void check_files(struct census *census, lives all, rank_list lost)
{
    each (life, all)
        if (life->rank != life->file->header.rank || (!life->is_whole && life->rank >= 0))
            blame(census, life->rank);
        else if (life->rank >= 0 && census->states[life->rank] == SILENT)
            census->states[life->rank] = HEARD;
    each (rank, lost)
        blame(census, *rank);
}

/* With the launcher around `run`, a rank with no file has left word that it had none. */
static void check_runs(struct census *census, const struct trace_index *index)
{
    if (!index->ranks || !index->runs.count)
        return;
    bool *is_excused = allocate(census->ranks * sizeof *is_excused);
    each (run, index->runs)
        if ((size_t)run->rank < census->ranks)
            is_excused[run->rank] = !run->unrecorded.count;
    for (size_t rank = 0; rank < census->ranks; rank++)
        if (census->states[rank] == SILENT && !is_excused[rank])
            census->states[rank] = DAMAGED;
}

static void note_damage(struct profile *profile)
{
    size_t count = profile->damaged_ranks.count;
    strings names = {0};
    each (rank, profile->damaged_ranks)
        push(&names, format("%" PRId32, *rank));
    if (count)
        push(&profile->notes,
             format("Damaged or missing, and left out of the means, maxima and imbalance: %s %s.",
                    count > 1 ? "ranks" : "rank", join_first(names, NAMED_RANKS)));
}

void find_damaged_ranks(struct profile *profile, lives all, rank_list lost,
                        const struct trace_index *index)
{
    if (!profile->ranks || profile->ranks > LARGEST_JOB)
        return;
    struct census census = {.ranks = profile->ranks};
    census.states = allocate(census.ranks * sizeof *census.states);
    check_files(&census, all, lost);
    check_runs(&census, index);
    size_t silent = 0;
    for (size_t rank = 0; rank < census.ranks; rank++)
        silent += census.states[rank] == SILENT;
    bool silence_is_loss = silent <= census.lost_files;
    for (size_t rank = 0; rank < census.ranks; rank++)
        if (census.states[rank] == DAMAGED || (census.states[rank] == SILENT && silence_is_loss))
            push(&profile->damaged_ranks, (int32_t)rank);
    note_damage(profile);
    if (!silence_is_loss)
        push(&profile->notes,
             format("%s left no range, and so no time in the means.%s", counted(silent, "rank"),
                    census.lost_files ? format(" But %s of unknown rank could not be read.",
                                               counted(census.lost_files, "file"))
                                      : ""));
}

/* A process through all its programs: exec starts a new file. */
struct process_time {
    struct part part;
    uint64_t born, first, last; /* Unix times */
    uint64_t inside_ns, ns;
    uint64_t command_ns; /* if it is the command of a run */
    struct profile *main;
};

typedef LIST(struct process_time *) process_times;

static uint64_t less(uint64_t value, uint64_t part)
{
    return value > part ? value - part : 0;
}

static process_times join_programs(lives all, const struct trace_index *index)
{
    struct map known = {0}, commands = {0};
    process_times processes = {0};
    each (run, index->runs)
        if (run->own_file)
            *map_slot(&commands, run->own_file) = run;
    each (life, all) {
        const struct trace_header *header = &life->file->header;
        if (!life->has_age)
            continue;
        uint64_t first = header->start_unix_ns;
        void **slot = map_slot(&known, format("%" PRId32 " %" PRIu32 " %" PRIu64 " %s", life->rank,
                                              header->pid, life->birth, header->host));
        struct process_time *process = *slot;
        if (!process) {
            process = *slot = push(&processes, NEW(struct process_time));
            *process = (struct process_time){
                .part = {life->rank, header->pid, 0, NULL}, less(first, life->age_ns), first};
        }
        process->last = MAX(process->last, first + life->recorded_ns);
        process->inside_ns += life->inside_ns;
        process->main = life->main ? life->main : process->main;
        const struct rank_run *run = map_get(&commands, base_name(life->file->path));
        process->command_ns = run ? run->wall_ns : process->command_ns;
    }
    return processes;
}

/* `run` has timed its command exactly. Other processes know their start to 10 ms, and only a daemon
 * lasts longer than the command. */
static void time_processes(struct profile *profile, process_times processes, uint64_t command_ns)
{
    uint64_t first = UINT64_MAX, last = 0;
    each (at, processes) {
        struct process_time *process = *at;
        process->ns = less(process->last, process->born);
        if (command_ns)
            process->ns = MAX(MIN(process->ns, command_ns), less(process->last, process->first));
        process->ns = process->command_ns ? process->command_ns : process->ns;
        profile->wall_ns = MAX(profile->wall_ns, process->ns);
        first = MIN(first, process->born);
        last = MAX(last, process->last);
    }
    profile->wall_ns = command_ns ? MAX(profile->wall_ns, command_ns) : less(last, first);
}

static uint64_t outside_of(const struct process_time *process)
{
    return less(process->ns, process->inside_ns);
}

static void time_part(struct profile *part, const struct process_time *process)
{
    if (part && process->ns >= part->wall_ns) {
        part->wall_ns = process->ns;
        part->outside_ns = outside_of(process);
    }
}

struct rank_time {
    uint64_t alive_ns; /* with at least one process */
    uint64_t outside_ns;
};

static int by_first_event(const void *first, const void *second)
{
    const struct process_time *a = *(struct process_time *const *)first;
    const struct process_time *b = *(struct process_time *const *)second;
    return (a->first > b->first) - (a->first < b->first);
}

/* Births are known only to 10 ms, so it is the events that tell whether processes overlapped. */
static bool have_taken_turns(struct process_time **processes, size_t count)
{
    qsort(processes, count, sizeof(struct process_time *), by_first_event);
    for (size_t i = 1; i < count; i++)
        if (processes[i]->first < processes[i - 1]->last)
            return false;
    return true;
}

/* Processes that ran one after another add up. Of those that ran at once, the longest counts. */
static struct rank_time time_rank(struct process_time **processes, size_t count, uint64_t wall_ns)
{
    const struct process_time *longest = processes[0];
    uint64_t ns = 0, inside_ns = 0, first = UINT64_MAX, last = 0;
    for (size_t i = 0; i < count; i++) {
        longest = processes[i]->ns > longest->ns ? processes[i] : longest;
        ns += processes[i]->ns;
        inside_ns += processes[i]->inside_ns;
        first = MIN(first, processes[i]->born);
        last = MAX(last, processes[i]->last);
    }
    if (longest->command_ns)
        return (struct rank_time){longest->ns, outside_of(longest)};
    ns = MIN(MAX(longest->ns, MIN(ns, less(last, first))), wall_ns);
    if (have_taken_turns(processes, count))
        return (struct rank_time){ns, less(ns, inside_ns)};
    return (struct rank_time){ns, MAX(outside_of(longest), less(ns, inside_ns))};
}

/* A job without ranks is one rank. A silent rank was outside for all of its run. */
static void time_mean_rank(struct profile *profile, process_times processes,
                           const struct trace_index *index)
{
    rank_list damaged = profile->damaged_ranks, heard = {0};
    double alive = 0, outside = 0, wall = (double)profile->wall_ns;
    for (size_t first = 0, end = 0; first < processes.count; first = end) {
        int32_t rank = processes.items[first]->part.rank;
        while (end < processes.count &&
               (!profile->ranks || processes.items[end]->part.rank == rank))
            end++;
        if (!profile->ranks || (rank >= 0 && !has_rank(damaged, rank))) {
            struct rank_time time =
                time_rank(processes.items + first, end - first, profile->wall_ns);
            alive += (double)time.alive_ns;
            outside += (double)time.outside_ns;
            push(&heard, rank);
        }
    }
    size_t count = heard.count;
    double silent = 0;
    each (run, index->runs)
        if (index->ranks && run->wall_ns && !has_rank(heard, run->rank) &&
            !has_rank(damaged, run->rank)) {
            silent += (double)run->wall_ns;
            count++;
        }
    size_t all = MAX(MAX(count, 1), profile->ranks - damaged.count);
    silent += (double)(all - count) * wall;
    profile->outside_ns = (uint64_t)MIN((outside + silent) / (double)all, wall);
    profile->absent_ns = (uint64_t)MAX(wall - (alive + silent) / (double)all, 0);
}

uint64_t longest_command_ns(const struct trace_index *index)
{
    uint64_t ns = 0;
    each (run, index->runs)
        ns = MAX(ns, run->wall_ns);
    return ns;
}

void time_run(struct profile *profile, lives all, const struct trace_index *index)
{
    process_times processes = join_programs(all, index);
    each (life, all)
        if (!processes.count && life->is_whole)
            return; /* an older recorder's */
    time_processes(profile, processes, longest_command_ns(index));
    time_mean_rank(profile, processes, index);
    if (profile->reading.by)
        each (at, processes)
            time_part(profile->reading.by == BY_RANK ? part_for(profile, (*at)->part) : (*at)->main,
                      *at);
}
