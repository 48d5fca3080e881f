/* The protocol for expressions, which make names, payloads and spans: wrappers, the thunk and
 * guards all follow it. Like nvgen_wrap.h it is not for hand-written code. */
#ifndef NVGEN_CALL_H
#define NVGEN_CALL_H

#include "nvgen_wrap.h"
#ifdef NVGEN_SYSTEM_HEADERS
#pragma GCC system_header
#endif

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

/* Added to the type of a field that goes into the range's name, and not into its payload. */
enum { NVGEN_SHOWN = 16 };

enum { NVGEN_LONGEST_TEXT = 256 };

struct nvgen_enumerator {
    const char *NVGEN_MEMBER(name); /* null ends the list */
    nvgen_word NVGEN_MEMBER(value);
};

struct nvgen_field {
    const char *NVGEN_MEMBER(name); /* null ends the list */
    int NVGEN_MEMBER(type);
    const struct nvgen_enumerator *NVGEN_MEMBER(enumerators);
};

/* All of a function's expressions, as far as the runtime must know. One serves all its symbols. */
struct nvgen_extras {
    const struct nvgen_field *NVGEN_MEMBER(fields);
    const char *NVGEN_MEMBER(span); /* the label of the one that it begins, or null */
    int NVGEN_MEMBER(span_is_memory), NVGEN_MEMBER(ends_spans);
    nvgen_fn
        NVGEN_MEMBER(replay); /* where the thunk forwards the call: it gets the same arguments */
    unsigned NVGEN_MEMBER(stack_words); /* at most so many of them are on the stack */
    int NVGEN_MEMBER(replay_returns);
    const struct nvgen_attachment *NVGEN_MEMBER(attachment); /* the runtime's */
};

/* One use of a span's name. The runtime keeps its space here. */
struct nvgen_span {
    const char *NVGEN_MEMBER(label);
    struct nvgen_space *NVGEN_MEMBER(space);
};

/* A call in progress. Wrappers read the first three. */
struct nvgen_call {
    const struct nvgen_range *nvgen_range; /* null if it is off */
    const struct nvgen_range *nvgen_span;  /* likewise */
    unsigned long nvgen_claims;
    struct nvgen_extras *NVGEN_MEMBER(extras);
    void *NVGEN_MEMBER(position);
    unsigned long NVGEN_MEMBER(first_claim);
    int NVGEN_MEMBER(opened), NVGEN_MEMBER(entered);
    struct nvgen_thread *NVGEN_MEMBER(thread);
};

/* Where either is true, the wrapper evaluates its expressions, which get no ranges of their own and
 * may change errno, and then resumes. */
NVGEN_DIRECT int nvgen_before(struct nvgen_call *nvgen_call, struct nvgen_site *nvgen_site,
                              struct nvgen_extras *nvgen_extras, void *nvgen_position);
NVGEN_DIRECT int nvgen_after(struct nvgen_call *nvgen_call);
NVGEN_DIRECT void nvgen_resume(struct nvgen_call *nvgen_call);

/* Before the call. A claim is on the span that has the key now: by the time the call returns,
 * another thread may have got the same key for a new one. */
NVGEN_DIRECT void nvgen_describe(struct nvgen_call *nvgen_call, const nvgen_word *nvgen_values);
NVGEN_PUBLIC int nvgen_span_in_use(struct nvgen_span *nvgen_span);
NVGEN_PUBLIC void nvgen_claim(struct nvgen_call *nvgen_call, const struct nvgen_span *nvgen_span,
                              nvgen_word nvgen_key, long nvgen_index);
NVGEN_PUBLIC void nvgen_claim_all(struct nvgen_call *nvgen_call,
                                  const struct nvgen_span *nvgen_span);

/* After it. The first gives the next claim's index, or -1; the second ends that claim's span. */
NVGEN_PUBLIC long nvgen_next_claim(struct nvgen_call *nvgen_call);
NVGEN_PUBLIC void nvgen_end_claim(const struct nvgen_call *nvgen_call);
NVGEN_PUBLIC void nvgen_begin(const struct nvgen_call *nvgen_call, struct nvgen_span *nvgen_span,
                              nvgen_word nvgen_key, nvgen_word nvgen_bytes);

/* For `replay`, which is called before and after the real function. It must not make a result or
 * destroy an argument, so where either is a class it leaves through nvgen_replayed. */
struct nvgen_replay {
    struct nvgen_call nvgen_call;
    int nvgen_returned;
    void *nvgen_integer, *nvgen_real, *nvgen_object; /* where a result of each sort is */
};
NVGEN_PUBLIC struct nvgen_replay *nvgen_replaying(void);
NVGEN_PUBLIC void *nvgen_this(void *nvgen_given);
NVGEN_PUBLIC __attribute__((__noreturn__)) void nvgen_replayed(void);

/* In a replay: whether the real function's "SONAME:SYMBOL" matches a glob of a constant list, which
 * a null ends. One declaration may stand for symbols whose integers differ in width. */
NVGEN_PUBLIC int nvgen_callee_is(const char *const *nvgen_globs);

/* Binds the site of a wrapper that is its own entry, and gives the real function. */
NVGEN_PUBLIC nvgen_fn nvgen_bind_portable(const struct nvgen_parts *nvgen_parts,
                                          void *nvgen_position, void *nvgen_caller);

/* An expression's calls must not make a cancellation point of a function that is none. */
NVGEN_PUBLIC int nvgen_set_cancel_state(int, int *) __asm__("pthread_setcancelstate");
#define NVGEN_HOLD_CANCEL()                                                                        \
    int nvgen_cancel_state = 0;                                                                    \
    nvgen_set_cancel_state(1, &nvgen_cancel_state)
#define NVGEN_ALLOW_CANCEL() nvgen_set_cancel_state(nvgen_cancel_state, &nvgen_cancel_state)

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
NVGEN_PUBLIC const char *nvgen_text(const void *nvgen_bytes, long nvgen_length);
NVGEN_PUBLIC int nvgen_called_by(const char *nvgen_label_end);

NVGEN_HELPER int nvgen_among(long nvgen_value, const int *nvgen_list, long nvgen_count)
{
    while (nvgen_count-- > 0)
        if (nvgen_list[nvgen_count] == nvgen_value)
            return 1;
    return 0;
}

NVGEN_HELPER __INT64_TYPE__ nvgen_power_above(__INT64_TYPE__ nvgen_value)
{
    if (nvgen_value <= 1 || nvgen_value >> 62)
        return nvgen_value;
    return (__INT64_TYPE__)1 << (64 - __builtin_clzll((nvgen_word)nvgen_value - 1));
}
#define nvgen_bucket(...) nvgen_power_above((__INT64_TYPE__)(__VA_ARGS__))

NVGEN_HELPER nvgen_word nvgen_real_bits(double nvgen_value)
{
    nvgen_word nvgen_bits;
    __builtin_memcpy(&nvgen_bits, &nvgen_value, sizeof nvgen_bits);
    return nvgen_bits;
}

#ifdef __cplusplus
}

#pragma push_macro("data")
#undef data
#pragma push_macro("size")
#undef size
extern "C++" template <class nvgen_any>
NVGEN_INLINE NVGEN_UNHOOKED const char *nvgen_string(const nvgen_any &nvgen_given)
{
    return nvgen_text(nvgen_given.data(), (long)nvgen_given.size());
}
#pragma pop_macro("data")
#pragma pop_macro("size")
#endif
#endif
