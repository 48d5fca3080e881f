#include "report/read/contents.h"
#include "report/read/counters.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "report/read/corrections.h"
#include "report/read/running.h"
#include "report/read/window_cut.h"

#include <inttypes.h>
#include <sys/param.h>

struct open_node {
    struct node *node;
    struct entry *entry;   /* may be null */
    uint64_t since, count; /* of several unique ranges, since the last began */
    bool is_outermost;     /* a scoped range of the main thread */
};

/* A range that a fork inherited and never ended, as before _exit. */
struct inherited {
    struct node *node;
    const struct inherited *outer;
};

struct thread {
    struct part part;
    const char *given_name;  /* through NVTX */
    struct profile *profile; /* where its ranges go; null until it has one */
    uint64_t *calls;         /* with those of the threads that ran before and after it */
    struct position position;
    uint64_t last_counted; /* the offset of a node, or 0 */
    struct entry *root;    /* of the nodes that it has now; null until it has one */
};

struct reader {
    struct contents *contents;
    struct profile *profile;
    const struct trace_header *header;
    struct life life;
    struct profile *rank_part; /* with --by rank */
    offset_table nodes, threads_of_nodes, folded_labels, inherited, spaces, part_spaces;
    uint64_t last_ticks, inherited_since;
    LIST(struct open_node) open;
    LIST(struct thread *) threads;
    struct map threads_by_id;
    uint64_t calls, busiest_calls;
    struct trace_costs *costs; /* null in the files of older releases, which get no entries */
    offset_table entries;
    LIST(struct entry *) roots;
    struct entry *main_root;
    struct map unnamed; /* "number domain", to the ranges whose category had no name yet */
};

static const char *category_key(uint32_t number, const char *domain)
{
    return format("%" PRIu32 " %s", number, domain);
}

static void note_category(struct reader *reader, struct range *range, uint32_t number)
{
    if (!number || *range->category)
        return;
    void **slot = map_slot(&reader->unnamed, category_key(number, range->domain));
    *slot = *slot ? *slot : NEW(range_list);
    push((range_list *)*slot, range);
    range->category = format("%" PRIu32, number);
}

static struct thread *thread_for(struct reader *reader, uint32_t id)
{
    void **slot = map_slot_by_numbers(&reader->threads_by_id, "%" PRIu32, id);
    struct thread *thread = *slot;
    if (!thread) {
        thread = *slot = push(&reader->threads, NEW(struct thread));
        *thread = (struct thread){{reader->life.rank, reader->header->pid, id, NULL},
                                  .calls = NEW(uint64_t)};
    }
    return thread;
}

static bool read_owner(struct reader *reader, const struct trace_owner *record)
{
    struct thread *thread = thread_for(reader, record->thread);
    thread->calls = thread_for(reader, record->first_thread)->calls;
    thread->profile = NULL; /* ids come round again */
    thread->root = NULL;
    thread->last_counted = (uint64_t)record->last_counted * TRACE_ALIGNMENT;
    thread->part.thread = record->threads > 1 ? 0 : record->thread;
    if (*record->name)
        thread->part.name =
            intern(as_utf8(copy_bytes(record->name, strnlen(record->name, sizeof record->name))));
    if (record->threads > 1)
        reader->contents->merged_threads += record->threads;
    if (record->thread == reader->header->pid)
        reader->inherited_since = record->inherited_since;
    return true;
}

/* Names may come last. */
static void name_threads(const struct reader *reader)
{
    each (at, reader->threads) {
        struct thread *thread = *at;
        if (thread->profile && reader->profile->reading.by == BY_THREAD)
            thread->profile->part.name = !thread->profile->part.thread ? "(merged threads)"
                                         : thread->given_name          ? thread->given_name
                                                                       : thread->part.name;
    }
}

/* What a call took to record in the releases that did not measure it. */
enum { CALL_NS = 50, TIMELINE_CALL_NS = 120 };

static void weigh_thread(struct reader *reader, struct thread *thread, uint64_t calls)
{
    reader->calls += calls;
    *thread->calls += calls;
    reader->busiest_calls = MAX(reader->busiest_calls, *thread->calls);
}

static void count_calls(struct reader *reader, struct thread *thread, struct node *node,
                        const struct trace_node *record)
{
    uint64_t call_ns = reader->header->flags & TRACE_HAS_TIMELINE ? TIMELINE_CALL_NS : CALL_NS;
    add_time(node, record->begun, to_ns(reader->header, record->ticks));
    for (; node; node = node->whole) {
        note_category(reader, node->range, record->category);
        node->range->overhead_ns += reader->costs ? 0 : record->begun * call_ns;
    }
    weigh_thread(reader, thread, record->begun);
}

static struct entry *root_of(struct reader *reader, struct thread *thread, uint32_t id)
{
    if (thread->root)
        return thread->root;
    thread->root =
        new_entry((struct entry){.node = &thread->profile->root, .profile = thread->profile});
    push(&reader->roots, thread->root);
    reader->main_root = id == reader->header->pid ? thread->root : reader->main_root;
    return thread->root;
}

static struct entry *add_entry(struct reader *reader, struct thread *thread, struct node *node,
                               const struct trace_node *record, uint64_t offset)
{
    const char *text[4];
    if (!reader->costs)
        return NULL;
    unsigned way = read_strings(&record->record, sizeof *record, text, COUNT(text))
                       ? (unsigned)(*text[3] - '0')
                       : 0;
    node->range->is_from_runtime |= way != 0;
    struct entry *parent = find_by_offset(reader->entries, record->parent);
    parent = parent ? parent : root_of(reader, thread, record->thread);
    struct entry *entry =
        new_entry((struct entry){.node = node,
                                 .profile = parent->profile,
                                 .kind = record->kind,
                                 .cost = reader->costs->of[way < TRACE_WAYS ? way : 0],
                                 .begun = record->begun,
                                 .ns = to_ns(reader->header, record->ticks)});
    push(&parent->children, entry);
    push(&reader->entries, {offset, entry});
    return entry;
}

static bool read_costs(struct reader *reader, const struct trace_costs *record)
{
    if (reader->nodes.count)
        return false;
    reader->costs = NEW(struct trace_costs);
    *reader->costs = *record;
    if (reader->profile->reading.costs)
        share_costs(reader->profile->reading.costs, reader->header, reader->costs);
    reader->profile->has_costs = true;
    return true;
}

static bool read_extra(struct reader *reader, const struct trace_extra *record)
{
    uint64_t offset = (uint64_t)record->node * TRACE_ALIGNMENT;
    struct thread *thread = offset ? find_by_offset(reader->threads_of_nodes, offset)
                                   : thread_for(reader, record->thread);
    struct entry *entry = offset ? find_by_offset(reader->entries, offset) : thread->root;
    if (!entry)
        return !offset;
    entry->extra = *record;
    reader->profile->has_throttled |= record->counted > 0;
    weigh_thread(reader, thread, record->counted);
    return true;
}

uint64_t scaled(uint64_t value, uint64_t numerator, uint64_t denominator)
{
    double result = (double)value * (double)numerator / (double)denominator;
    return result < (double)INT64_MAX ? (uint64_t)result : INT64_MAX;
}

/* An inherited range lasts as long as those inside it, or they would come off the parent's own
 * time. */
static void fill_inherited(struct reader *reader, struct node *node,
                           const struct trace_node *record, uint64_t offset)
{
    if (record->kind != TRACE_SCOPED || !reader->life.has_age)
        return;
    const struct inherited *outer = find_by_offset(reader->inherited, record->parent);
    if (!record->begun && !record->ticks) {
        struct inherited *added = NEW(struct inherited);
        *added = (struct inherited){node, outer};
        push(&reader->inherited, {offset, added});
    }
    for (; outer && record->ticks; outer = outer->outer)
        add_time(outer->node, 0, to_ns(reader->header, record->ticks));
}

static bool read_node(struct reader *reader, const struct trace_node *record, uint64_t offset)
{
    const char *text[3];
    if (!read_strings(&record->record, sizeof *record, text, COUNT(text)) ||
        record->kind > TRACE_MARK)
        return false;
    struct node *parent = find_by_offset(reader->nodes, record->parent);
    if (record->parent && (!parent || parent->range->kind != TRACE_SCOPED))
        return false;
    struct thread *thread = parent ? find_by_offset(reader->threads_of_nodes, record->parent)
                                   : thread_for(reader, record->thread);
    if (!thread->profile)
        thread->profile = part_for(reader->profile, thread->part);
    struct node *node = profile_node(
        thread->profile, parent ? parent : &thread->profile->root,
        (struct range){
            .domain = text[0], .label = text[1], .category = text[2], .kind = record->kind});
    if (reader->profile->reading.counters)
        count_label(reader->profile->reading.counters, text[1], (uintptr_t)thread, record->begun);
    if (node->range->label != text[1])
        push(&reader->folded_labels, {offset, (void *)text[1]});
    push(&reader->nodes, {offset, node});
    push(&reader->threads_of_nodes, {offset, thread});
    count_calls(reader, thread, node, record);
    fill_inherited(reader, node, record, offset);
    struct entry *entry = add_entry(reader, thread, node, record, offset);
    const struct trace_node *uncut =
        reader->life.file->cut ? &reader->life.file->cut->node : record;
    follow_thread(&thread->position, node, uncut);
    reader->last_ticks = MAX(reader->last_ticks, record->latest);

    bool is_main = record->thread == reader->header->pid;
    bool is_outermost = is_main && !parent && record->kind == TRACE_SCOPED;
    reader->life.main = is_main ? thread->profile : reader->life.main;
    reader->life.inside_ns += is_outermost ? to_ns(reader->header, record->ticks) : 0;
    if (uncut->begun > uncut->ended)
        note_open_calls(reader->profile, reader->life.file, thread->part.thread, node->range,
                        uncut->begun - uncut->ended);
    if (record->begun > record->ended)
        push(&reader->open,
             {node, entry, record->latest, record->begun - record->ended, is_outermost});
    return true;
}

static const char *folded_label(const struct reader *reader, uint64_t node)
{
    return find_by_offset(reader->folded_labels, node * TRACE_ALIGNMENT);
}

/* A step spans at most an eighth of its time, so its middle is within 6.3% of any call in it. */
static bool read_times(struct reader *reader, const struct trace_times *record)
{
    struct node *node = find_by_offset(reader->nodes, (uint64_t)record->node * TRACE_ALIGNMENT);
    if (!node || record->shift >= 64 || record->least > record->most)
        return false;
    uint64_t first = (record->least >> record->shift) / TRACE_TIME_STEPS * TRACE_TIME_STEPS;
    for (size_t step = 0; step < TRACE_TIME_STEPS; step++) {
        uint64_t middle = ((first + step) << record->shift) + (UINT64_C(1) << record->shift) / 2;
        add_call_times(
            node,
            (struct timing){record->counts[step],
                            to_ns(reader->header, MIN(MAX(middle, record->least), record->most)),
                            to_ns(reader->header, record->least),
                            to_ns(reader->header, record->most)},
            folded_label(reader, record->node));
    }
    return true;
}

static bool read_last_call(struct reader *reader, const struct trace_last_call *record)
{
    struct node *node = find_by_offset(reader->nodes, (uint64_t)record->node * TRACE_ALIGNMENT);
    uint64_t ns = to_ns(reader->header, record->ticks);
    if (node && record->ticks != TRACE_NO_CALL)
        add_call_times(node, (struct timing){1, ns, ns, ns}, folded_label(reader, record->node));
    return node;
}

static bool read_problem(struct reader *reader, const struct trace_problem *record)
{
    static const char *const kinds[] = {"unmatched_pop", "unknown_end", "wrong_domain",
                                        "ignored",       "abandoned",   "unclosed"};
    const char *text[2];
    if (!read_strings(&record->record, sizeof *record, text, COUNT(text)))
        return false;
    if (record->kind < COUNT(kinds))
        profile_problem(reader->profile,
                        (struct problem){kinds[record->kind], text[0], text[1], record->count});
    return true;
}

static bool read_space(struct reader *reader, const struct trace_space *record, uint64_t offset)
{
    const char *text[2];
    if (!read_strings(&record->record, sizeof *record, text, COUNT(text)))
        return false;
    struct space space = {text[0], text[1], record->peak, reader->header->rank, {0}};
    push(&reader->spaces, {offset, profile_space(reader->profile, space)});
    if (reader->rank_part)
        push(&reader->part_spaces, {offset, profile_space(reader->rank_part, space)});
    return true;
}

static bool read_holder(struct reader *reader, const struct trace_holder *record)
{
    const struct node *node = find_by_offset(reader->nodes, record->node);
    struct space *space = find_by_offset(reader->spaces, record->space);
    struct space *in_part = find_by_offset(reader->part_spaces, record->space);
    if (!node || !space)
        return false;
    uint64_t bytes = record->peak == space->peak_bytes ? record->at_peak : record->bytes;
    if (bytes)
        push(&space->at_peak, {node->whole ? node->whole->parent : node->parent, bytes});
    if (bytes && in_part)
        push(&in_part->at_peak, {node->parent, bytes});
    return true;
}

static bool read_name(struct reader *reader, const struct trace_name *record)
{
    const char *text[2];
    if (!read_strings(&record->record, sizeof *record, text, COUNT(text)))
        return false;
    if (record->record.type == TRACE_THREAD) {
        thread_for(reader, record->number)->given_name = text[1];
        if (map_add(&reader->contents->thread_names, text[1]))
            push(&reader->profile->threads, text[1]);
        return true;
    }
    const range_list *ranges = map_get(&reader->unnamed, category_key(record->number, text[0]));
    if (ranges)
        each (range, *ranges)
            (*range)->category = text[1];
    return true;
}

static bool read_start(struct reader *reader, const struct trace_process *record)
{
    reader->life.has_age = true;
    reader->life.age_ns = record->age_ns;
    reader->life.birth = record->birth;
    return true;
}

static bool read_record(void *data, const struct trace_record *record, uint64_t offset)
{
    switch (record->type) {
    case TRACE_NODE:
        return read_node(data, (const void *)record, offset);
    case TRACE_PROBLEM:
        return read_problem(data, (const void *)record);
    case TRACE_SPACE:
        return read_space(data, (const void *)record, offset);
    case TRACE_HOLDER:
        return read_holder(data, (const void *)record);
    case TRACE_JOB:
        ((struct reader *)data)->contents->job_size = ((const struct trace_name *)record)->number;
        return true;
    case TRACE_PROCESS:
        return read_start(data, (const void *)record);
    case TRACE_COSTS:
        return read_costs(data, (const void *)record);
    case TRACE_EXTRA:
        return read_extra(data, (const void *)record);
    case TRACE_OWNER:
        return read_owner(data, (const void *)record);
    case TRACE_LAST_CALL:
        return read_last_call(data, (const void *)record);
    case TRACE_TIMES:
        return read_times(data, (const void *)record);
    case TRACE_THREAD:
    case TRACE_CATEGORY:
        return read_name(data, (const void *)record);
    default:
        return true;
    }
}

/* What was open lasted at least until the process's last sign of life. */
static void end_open_ranges(struct reader *reader)
{
    each (open, reader->open) {
        uint64_t ns = open->count * to_ns(reader->header, reader->last_ticks - open->since);
        add_time(open->node, 0, ns);
        if (open->entry)
            open->entry->ns += ns;
        reader->life.inside_ns += open->is_outermost ? ns : 0;
    }
    if (reader->inherited_since && reader->inherited_since < reader->last_ticks)
        reader->life.inside_ns +=
            to_ns(reader->header, reader->last_ticks - reader->inherited_since);
}

/* The child of a fork is in the ranges that it inherited, though it has not called them. */
static void locate_threads(const struct reader *reader)
{
    each (at, reader->threads) {
        struct position position = (*at)->position;
        position.part = (*at)->part;
        position.part.name = (*at)->given_name ? (*at)->given_name : position.part.name;
        if (!position.node && position.part.thread == reader->header->pid &&
            reader->inherited_since && reader->inherited.count) {
            const struct inherited *last =
                reader->inherited.items[reader->inherited.count - 1].value;
            position.node = last->node;
            position.since_ticks = reader->inherited_since;
        }
        note_counted_call(reader->profile, reader->life.file, &position,
                          find_by_offset(reader->nodes, (*at)->last_counted));
        add_position(reader->profile, reader->life.file, position);
    }
}

/* A process knows its age only to 10 ms, but it is no older than the command. */
static uint64_t longest_life_ns(const struct reader *reader)
{
    const struct trace_header *header = reader->header;
    uint64_t lasted_ns =
        to_ns(header, MAX(reader->last_ticks, header->start_ticks) - header->start_ticks);
    uint64_t ns = reader->life.age_ns + lasted_ns, command_ns = reader->contents->command_ns;
    return command_ns ? MAX(MIN(ns, command_ns), lasted_ns) : ns;
}

/* Corrects a thread, and gives what recording has cost it. A call's cost is an estimate, and no
 * time goes below zero, so the cost is only as much as has really come off the times. */
static uint64_t take_off_recording(const struct reader *reader, struct entry *root)
{
    root->ns = longest_life_ns(reader);
    uint64_t estimate_ns = correct_thread(reader->header, root);
    uint64_t cost_ns = MIN(estimate_ns, (uint64_t)MAX((double)root->ns - root->total + 0.5, 0));
    for (struct profile *profile = root->profile; profile; profile = profile->whole)
        profile->excess_ns += estimate_ns - cost_ns;
    return cost_ns;
}

/* The main thread's time outside its ranges is to be without nvgen's cost, too. */
static void correct_threads(struct reader *reader)
{
    each (at, reader->roots) {
        struct entry *root = *at;
        uint64_t before_ns = 0;
        each (child, root->children)
            before_ns += (*child)->kind == TRACE_SCOPED && (*child)->begun ? (*child)->ns : 0;
        uint64_t after_ns = take_off_recording(reader, root);
        each (child, root->children)
            if ((*child)->kind == TRACE_SCOPED && (*child)->begun)
                after_ns += (uint64_t)(*child)->total;
        if (root == reader->main_root)
            reader->life.inside_ns += after_ns - MIN(before_ns, reader->life.inside_ns);
    }
}

struct life read_contents(struct contents *contents, const struct process_file *file)
{
    static struct reader reader; /* its tables serve each file in turn */
    struct profile *profile = contents->profile;
    const struct trace_header *header = &file->header;
    reader.nodes.count = reader.threads_of_nodes.count = reader.entries.count = 0;
    forget_entries();
    reader = (struct reader){contents,
                             profile,
                             header,
                             {.file = file, .rank = header->rank},
                             .nodes = reader.nodes,
                             .threads_of_nodes = reader.threads_of_nodes,
                             .entries = reader.entries,
                             .last_ticks = header->exit_ticks};
    if (profile->reading.by == BY_RANK && !file->is_blank)
        reader.rank_part = part_for(profile, (struct part){.rank = header->rank, header->pid});
    bool whole = !file->is_blank && read_cut_records(file, read_record, &reader);
    if (!whole && !file->is_blank)
        error_at((struct place){.file = file->path},
                 "this file is damaged or cut short; only its first part is reported");
    if (!whole || (header->flags & TRACE_TRUNCATED))
        profile_problem(profile, (struct problem){"truncated", "",
                                                  whole ? "" : as_utf8(base_name(file->path)), 1});
    contents->flags |= header->flags;
    end_open_ranges(&reader);
    correct_threads(&reader);
    name_threads(&reader);
    locate_threads(&reader);

    reader.life.is_whole = whole;
    if (reader.last_ticks > header->start_ticks)
        reader.life.recorded_ns = to_ns(header, reader.last_ticks - header->start_ticks);
    if (reader.busiest_calls) {
        contents->recorded_ns += reader.life.recorded_ns;
        profile->run_ns += scaled(reader.life.recorded_ns, reader.calls, reader.busiest_calls);
    }
    profile->processes += !file->is_blank;
    for (struct profile *at = reader.rank_part ? reader.rank_part : profile; at; at = at->whole)
        at->peak_rss_bytes = MAX(at->peak_rss_bytes, header->peak_rss_bytes);
    return reader.life;
}
