/* The protocol for expressions, which make payloads and spans: wrappers, the thunk and guards all
 * follow it. Like nvgen_wrap.h it is not for hand-written code, and only ever grows. */
#ifndef NVGEN_CALL_H
#define NVGEN_CALL_H

#include "nvgen_wrap.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    NVGEN_FIELD_INT32,
    NVGEN_FIELD_UINT32,
    NVGEN_FIELD_INT64,
    NVGEN_FIELD_UINT64,
    NVGEN_FIELD_FLOAT,
    NVGEN_FIELD_DOUBLE,
    NVGEN_FIELD_ADDRESS,
    NVGEN_FIELD_TEXT
};

struct nvgen_enumerator {
    const char *name; /* null ends the list */
    nvgen_word value;
};

struct nvgen_field {
    const char *name; /* null ends the list */
    int type;
    const struct nvgen_enumerator *enumerators;
};

/* All of a function's expressions, as far as the runtime must know. One serves all its symbols. */
struct nvgen_extras {
    const struct nvgen_field *fields;
    const char *span; /* the label of the one that it begins, or null */
    int span_is_memory, ends_spans;
    nvgen_fn replay;      /* where the thunk forwards the call: it gets the same arguments */
    unsigned stack_words; /* at most so many of them are on the stack */
    int reserved;
    const struct nvgen_layout *layout; /* the runtime's */
};

/* One use of a span's name. The runtime keeps its space here. */
struct nvgen_span {
    const char *label;
    struct nvgen_space *space;
};

/* A call in progress. Wrappers read the first three. */
struct nvgen_call {
    const struct nvgen_range *nvgen_range; /* null if it is off */
    const struct nvgen_range *nvgen_span;  /* likewise */
    unsigned long nvgen_claims;
    struct nvgen_extras *extras;
    void *position;
    unsigned long first_claim;
    int opened, entered;
    struct nvgen_thread *thread;
};

/* Where either is true, the wrapper evaluates its expressions, which get no ranges of their own and
 * may change errno, and then resumes. */
NVGEN_DIRECT int nvgen_before(struct nvgen_call *call, struct nvgen_site *site,
                              struct nvgen_extras *extras, void *position);
NVGEN_DIRECT int nvgen_after(struct nvgen_call *call);
NVGEN_DIRECT void nvgen_resume(struct nvgen_call *call);

/* Before the call. A claim is on the span that has the key now: by the time the call returns,
 * another thread may have got the same key for a new one. */
NVGEN_DIRECT void nvgen_describe(struct nvgen_call *call, const nvgen_word *values);
NVGEN_PUBLIC int nvgen_span_in_use(struct nvgen_span *span);
NVGEN_PUBLIC void nvgen_claim(struct nvgen_call *call, const struct nvgen_span *span,
                              nvgen_word key, long index);
NVGEN_PUBLIC void nvgen_claim_all(struct nvgen_call *call, const struct nvgen_span *span);

/* After it. The first gives the next claim's index, or -1; the second ends that claim's span. */
NVGEN_PUBLIC long nvgen_next_claim(struct nvgen_call *call);
NVGEN_PUBLIC void nvgen_end_claim(const struct nvgen_call *call);
NVGEN_PUBLIC void nvgen_begin(const struct nvgen_call *call, struct nvgen_span *span,
                              nvgen_word key, nvgen_word bytes);

/* For `replay`, which is called before and after the real function. It must not make a result, so
 * it leaves through nvgen_replayed. */
struct nvgen_replay {
    struct nvgen_call nvgen_call;
    int nvgen_returned;
    void *nvgen_integer, *nvgen_real, *nvgen_object; /* where a result of each sort is */
};
NVGEN_PUBLIC struct nvgen_replay *nvgen_replaying(void);
NVGEN_PUBLIC void *nvgen_this(void *given);
NVGEN_PUBLIC __attribute__((__noreturn__)) void nvgen_replayed(void);

/* Binds the site of a wrapper that is its own entry, and gives the real function. */
NVGEN_PUBLIC nvgen_fn nvgen_bind_portable(const struct nvgen_parts *parts, void *position,
                                          void *caller);

/* Helpers for expressions; the manual describes them. */
NVGEN_PUBLIC const char *nvgen_text(const void *bytes, long length);
NVGEN_PUBLIC int nvgen_called_by(const char *label_end);

static __inline__ int nvgen_among(long value, const int *list, long count)
{
    while (count-- > 0)
        if (list[count] == value)
            return 1;
    return 0;
}

static __inline__ nvgen_word nvgen_real_bits(double value)
{
    nvgen_word bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return bits;
}

#ifdef __cplusplus
}
#endif
#endif
