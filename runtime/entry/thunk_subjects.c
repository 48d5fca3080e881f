#if defined(__x86_64__) || defined(__aarch64__)

#include "entry/thunk_subjects.h"

#include "core/table.h"
#include "entry/bind.h"

/* A forwarding adjustor is a few instructions, and some more per argument when not optimized. */
enum { ADJUSTOR_BYTES = 256 };

/* The frame's `place` points to it. A thread finds it by the frame's address, so it serves each
 * call that gets that frame, and nothing has to free it. */
struct nvgen_subject {
    struct nvgen_entry entry;
    const void *function;
    uintptr_t address; /* of the object being built or destroyed, or of the adjustor's code */
    bool is_adjustor;
    intptr_t adjustment; /* of `this`; 0 if only the object's table knows it */
    uintptr_t arguments[2];
};

/* Only `this` has changed. It is the second argument where the first is the address for the result.
 */
static bool has_same_arguments(const struct nvgen_subject *outer, const struct nvgen_arrival *call)
{
    uintptr_t first = call->arguments->general[0] - outer->arguments[0];
    uintptr_t second = call->arguments->general[1] - outer->arguments[1];
    return !(first && second) &&
           (!outer->adjustment || first + second == (uintptr_t)outer->adjustment);
}

/* An adjustor names the function that it calls, where a copy of a recursive body makes a virtual
 * call. */
static bool is_call_by_name(const unsigned char *after)
{
#ifdef __x86_64__
    return after[-5] == 0xe8 || (after[-6] == 0xff && after[-5] == 0x15);
#else
    return (void)after, true; /* without a PLT the two look alike */
#endif
}

/* What a function's symbols have in common, even where only its span is on. */
static const void *function_of(const struct nvgen_parts *parts)
{
    return LOAD(parts->site->wanted) & WANTS_RANGE ? (const void *)LOAD(parts->site->range)
                                                   : parts->extras;
}

/* Whether the innermost range is this very call, come in through another of its symbols. An
 * adjustor need not come back here: it may jump past the wrapper, or hold a copy of the function.
 */
static bool continues(const struct nvgen_subject *outer, const struct nvgen_parts *parts,
                      const struct nvgen_arrival *call)
{
    int role = parts->about->role;
    if (!outer || outer->function != function_of(parts))
        return false;
    if (!outer->is_adjustor)
        return role == NVGEN_ROLE_STRUCTOR && outer->address == call->arguments->general[0];
    return role == NVGEN_ROLE_PLAIN && has_same_arguments(outer, call) &&
           (call->tail_key || ((uintptr_t)call->caller - outer->address < ADJUSTOR_BYTES &&
                               is_call_by_name(call->caller)));
}

/* Null if memory has run out. */
static struct nvgen_subject *subject_for_top(struct nvgen_thread *thread)
{
    static unsigned subjects_key;
    struct nvgen_table *subjects = nvgen_state(thread, &subjects_key, sizeof *subjects);
    if (!subjects)
        return NULL;
    struct nvgen_entry *entry = nvgen_table_find(subjects, (uintptr_t)thread->top);
    struct nvgen_arena *arena = &thread->storage->arena;
    if (!entry && (entry = nvgen_allocate(arena, sizeof(struct nvgen_subject)))) {
        entry->key = (uintptr_t)thread->top;
        nvgen_table_add(subjects, entry, arena);
    }
    return (struct nvgen_subject *)entry;
}

void nvgen_subject_note(struct nvgen_thread *thread, const struct nvgen_parts *parts, nvgen_fn real,
                        const struct nvgen_arrival *call)
{
    const struct nvgen_about *about = parts->about;
    struct nvgen_subject *subject =
        about->role == NVGEN_ROLE_PLAIN ? NULL : subject_for_top(thread);
    thread->top->place = subject;
    if (!subject)
        return;
    uintptr_t object = call->arguments->general[0];
    subject->function = function_of(parts);
    subject->is_adjustor = about->role == NVGEN_ROLE_ADJUSTOR;
    if (about->role == NVGEN_ROLE_STRUCTOR) {
        subject->address = object;
    } else if (about->role == NVGEN_ROLE_DESTRUCTOR_ADJUSTOR) {
        subject->address = object + (uintptr_t)nvgen_adjustment(about, (const char *)object);
    } else if (subject->is_adjustor) {
        subject->address = (uintptr_t)real;
        subject->adjustment = nvgen_adjustment(about, NULL);
        subject->arguments[0] = object;
        subject->arguments[1] = call->arguments->general[1];
    }
}

bool nvgen_subject_continues(struct nvgen_thread *thread, const struct nvgen_parts *parts,
                             nvgen_fn real, const struct nvgen_arrival *call)
{
    if (!continues(nvgen_subject_of(thread->top), parts, call))
        return false;
    nvgen_subject_note(thread, parts, real, call);
    return true;
}

/* A counted call has no frame to hold its subject, so the thread remembers the last one. */
bool nvgen_structor_is_counted(struct nvgen_thread *thread, const struct nvgen_parts *parts,
                               const struct nvgen_arrival *call)
{
    static unsigned key;
    const struct nvgen_site *site = parts->site;
    const struct nvgen_range *range = LOAD(site->range);
    if (LOAD(site->wanted) != WANTS_RANGE || !LOAD(range->number))
        return false;
    struct counted {
        const struct nvgen_site *site;
        const struct nvgen_range *range;
        uintptr_t object, position;
    } *last = nvgen_state(thread, &key, sizeof *last),
      now = {site, range, call->arguments->general[0], (uintptr_t)call->stack};
    if (!last)
        return false;
    bool goes_on = last->range == range && last->object == now.object && last->site != site &&
                   now.position <= last->position;
    bool is_counted = goes_on || nvgen_use_pass(thread, range, now.position);
    *last = is_counted ? now : (struct counted){0};
    return is_counted;
}

#endif
