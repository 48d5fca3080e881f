/* Redirects, and the few instructions that stand for each in a caller's slot.
 *
 * A stub does what a generated entry and its stub do together: it gives the thunk its offsets, and
 * jumps through its redirect's `next`, which first leads to the thunk. */
#ifndef NVGEN_STUBS_H
#define NVGEN_STUBS_H

#include "loader/choose.h"

enum nvgen_sort {
    REDIRECT_BOUND, /* all the calls of one function */
    REDIRECT_LAZY,  /* those through one slot, until the loader has bound it */
    REDIRECT_OPEN,  /* the rest are hooks, which note a call and pass it on */
    REDIRECT_OPEN_APART,
    REDIRECT_CLOSE,
    REDIRECT_JUMP,
    REDIRECT_SYMBOL,
    REDIRECT_FOREIGN
};

void nvgen_thunk_wide(void);

/* All that a call through the thunk reads is in the first cache line. */
struct nvgen_redirect {
    _Alignas(64) nvgen_fn next;
    int32_t offsets[2]; /* what the thunk gets: the site's, and a 0 that no record has there */
    struct nvgen_site site;
    nvgen_fn target; /* the loader's choice; for a lazy slot, the loader writes it here */
    struct nvgen_entry entry;
    const char *code;
    struct nvgen_loaded *object; /* of a bound one the provider, of the others the user */
    enum nvgen_sort sort;

    /* Of a bound one. */
    const int32_t *record;
    bool old_version;
    const struct nvgen_loaded *other_abi; /* a library that the header does not describe, or null */
    bool is_provisional; /* `target` is an ifunc's resolver: it serves only a lazy slot's first call
                          */

    /* Of a lazy one. */
    bool is_settled;
    uint32_t symbol;
    nvgen_fn unbound;             /* what the slot held: it leads to the loader's resolver */
    uintptr_t token;              /* what the PLT tells the resolver in a register */
    nvgen_fn *slot;               /* which is to get the bound stub */
    struct nvgen_redirect *guess; /* the bound one that its first call counts under, or null */
    bool is_doubtful;             /* the header may not describe the one that the loader chooses */
    bool is_unsure;               /* it is in the list of those with no provider, or with several */
    uintptr_t expected;           /* where the guess has the function; 0 if nothing defined it */
    struct nvgen_redirect *next_unsure;
};

/* The redirect with that key, or a new one whose `object` is null; or null if there is no memory
 * for code. Needs nvgen_hold_objects. */
struct nvgen_redirect *nvgen_redirect_for(uint64_t key);

/* The two parts of its stub. The second sends a lazy slot's call on to the loader's resolver. */
nvgen_fn nvgen_stub_of(const struct nvgen_redirect *redirect);
nvgen_fn nvgen_stub_to_resolver(const struct nvgen_redirect *redirect);

/* The redirect whose stub holds that address, or null. */
struct nvgen_redirect *nvgen_redirect_at(const void *address);

#endif
