/* The protocol for expressions, which make names, payloads and spans. It is not for hand-written
 * code.
 *
 * A call with expressions enters the runtime before the function runs, and once more afterwards if
 * it has spans to begin or end. How it enters depends on the way in: nvgen_wrap_call.h has that for
 * typed wrappers and the thunk's replays, and nvgen_guard_call.h for guards. Once inside, all three
 * evaluate the same generated code, which takes the steps that are declared here:
 *
 *   enter, { nvgen_span_in_use, nvgen_claim... }..., nvgen_admit, nvgen_open
 *   the function
 *   enter, { nvgen_next_claim, nvgen_end_claim }..., nvgen_begin..., nvgen_finish
 *
 * From entering until the last step of that line the thread is busy. So the functions that an
 * expression calls get no ranges, and what they do to errno is undone. No step has more than two
 * arguments, since a guard calls them through a trampoline that passes two. */
#ifndef NVGEN_CALL_H
#define NVGEN_CALL_H

#include "nvgen_value.h"
#include "nvgen_wrap.h"
#ifdef NVGEN_SYSTEM_HEADERS
#pragma GCC system_header
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A span's key is 8 characters that the generator has hashed from its label. What follows
 * them in a string is not read. */
enum { NVGEN_SPAN_KEY_BYTES = 8 };

/* All of a function's expressions, as far as the runtime must know. A wrapper has one for all its
 * symbols, and the runtime makes a guard's from its site. */
struct nvgen_extras {
    /* Two strings for each field: its name, and its enumerators as in "Fast=0 Exact=1 ". An empty
     * name ends them. */
    const char *NVGEN_MEMBER(fields);
    const char *NVGEN_MEMBER(span),
        *NVGEN_MEMBER(span_key); /* of the one that it begins, or null */
    int NVGEN_MEMBER(span_is_memory), NVGEN_MEMBER(ends_spans);
    int NVGEN_MEMBER(is_conditional); /* a wrapper's range has a when= */

    /* Where the thunk forwards the call, the function that gets a copy of the arguments. At most
     * `stack_words` of them are on the stack. */
    nvgen_fn NVGEN_MEMBER(replay);
    unsigned NVGEN_MEMBER(stack_words);
    int NVGEN_MEMBER(replay_returns);

    int NVGEN_MEMBER(types_vary); /* a field's depends on a template's arguments */

    /* The runtime's: what it has prepared for the fields' types, and for the span's keys. */
    const struct nvgen_attachment *NVGEN_MEMBER(attachment);
    const struct nvgen_shape *NVGEN_MEMBER(shapes);
    const struct nvgen_space *NVGEN_MEMBER(space);
};

/* A call in progress. */
struct nvgen_call {
    /* Entering sets these. Each is null if it is off, and then its expressions are not evaluated.
     */
    const struct nvgen_range *nvgen_range, *nvgen_span;

    /* The generated code sets these for the steps. */
    long nvgen_index;             /* of the element to claim */
    int nvgen_when, nvgen_begins; /* when= holds; and the next two have been evaluated */
    struct nvgen_value nvgen_key, nvgen_bytes;

    /* Only a guard has these: see nvgen_guard_call.h. */
    const char *nvgen_site;
    void *nvgen_cell;
    int nvgen_has, nvgen_exceptions;
    nvgen_word nvgen_token;

    /* The runtime's. */
    struct nvgen_extras *NVGEN_MEMBER(extras);
    struct nvgen_thread *NVGEN_MEMBER(thread);
    void *NVGEN_MEMBER(position);
    const void *NVGEN_MEMBER(place);
    const struct nvgen_space *NVGEN_MEMBER(space);
    unsigned long NVGEN_MEMBER(first_claim), NVGEN_MEMBER(claims);
    __UINTPTR_TYPE__ NVGEN_MEMBER(stays_busy);
    int NVGEN_MEMBER(opened), NVGEN_MEMBER(was_exiting);
};

/* Whether a span with that key for its label has ever begun. If so, the claims that follow are on
 * such spans. */
NVGEN_DIRECT int nvgen_span_in_use(struct nvgen_call *nvgen_call, const char *nvgen_span_key);

/* Claims the span that has the key now, or all of them for a null. By the time the call returns,
 * another thread may have got the same key for a new one. */
NVGEN_DIRECT void nvgen_claim(struct nvgen_call *nvgen_call, const struct nvgen_value *nvgen_key);

/* For a range with a condition. The generated code takes the range from the call, so that an
 * exception leaves it none, and gives it back through this step if the condition holds. Only then
 * can a throttled call be counted, in which case it stays without its range. */
NVGEN_DIRECT void nvgen_admit(struct nvgen_call *nvgen_call,
                              const struct nvgen_range *nvgen_wanted);

/* Begins the call's range, with the values of its fields unless those are null, and leaves the
 * runtime. */
NVGEN_DIRECT void nvgen_open(struct nvgen_call *nvgen_call, const struct nvgen_value *nvgen_values);

/* For a when= with $i. The first gives the next claim's index, or -1; the second ends that claim's
 * span. */
NVGEN_DIRECT long nvgen_next_claim(struct nvgen_call *nvgen_call);
NVGEN_DIRECT void nvgen_end_claim(const struct nvgen_call *nvgen_call);

/* If nvgen_when is set, ends the spans that are still claimed; and if nvgen_begins is too, begins
 * one and clears that. nvgen_finish does the same, and then leaves the runtime. */
NVGEN_DIRECT void nvgen_begin(struct nvgen_call *nvgen_call);
NVGEN_DIRECT void nvgen_finish(struct nvgen_call *nvgen_call);

/* In a replay: whether the real function's "SONAME:SYMBOL" matches a glob of a constant list, which
 * a null ends. One declaration may stand for symbols whose integers differ in width. */
NVGEN_PUBLIC int nvgen_callee_is(const char *const *nvgen_globs);

/* Binds the site of a wrapper that is its own entry, and gives the real function. */
NVGEN_PUBLIC nvgen_fn nvgen_bind_portable(const struct nvgen_parts *nvgen_parts,
                                          void *nvgen_position);

/* MemorySanitizer does not see what the runtime writes. */
#ifdef __has_feature
#if __has_feature(memory_sanitizer)
#define NVGEN_RUNTIME_FILLS(pointer) __builtin_memset(pointer, 0, sizeof *(pointer))
#endif
#endif
#ifndef NVGEN_RUNTIME_FILLS
#define NVGEN_RUNTIME_FILLS(pointer) (void)0
#endif

/* Helpers for expressions; the manual describes them. */
NVGEN_PUBLIC int nvgen_called_by(const char *nvgen_label_end);

NVGEN_HELPER int nvgen_among(long nvgen_value, const int *nvgen_list, long nvgen_count)
{
    while (nvgen_count-- > 0)
        if (nvgen_list[nvgen_count] == nvgen_value)
            return 1;
    return 0;
}

#ifdef __cplusplus
}
#endif
#endif
