/* The contract between generated wrappers and libnvgen. Not for hand-written code.
 *
 * Compiled wrappers outlive releases, so no layout or value here may change: add to it. The file
 * includes no system header, because the wrapped header may need to choose its feature macros. */
#ifndef NVGEN_WRAP_H
#define NVGEN_WRAP_H

#include "nvgen_base.h"
#ifdef NVGEN_SYSTEM_HEADERS
#pragma GCC system_header
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef void (*nvgen_fn)(void);

enum { NVGEN_MODE_LINK, NVGEN_MODE_PRELOAD, NVGEN_MODE_SHIP };
enum { NVGEN_KIND_SCOPED, NVGEN_KIND_UNIQUE, NVGEN_KIND_MARK };

/* What else the runtime must know about a symbol. */
enum {
    NVGEN_ROLE_PLAIN,
    NVGEN_ROLE_LOADER,   /* dlopen: no range, but it may change which function is the real one */
    NVGEN_ROLE_STRUCTOR, /* a constructor or destructor, whose variants call each other */
    NVGEN_ROLE_ADJUSTOR, /* a C++ thunk, which adjusts `this` and may go on to the function */
    NVGEN_ROLE_DESTRUCTOR_ADJUSTOR
};

/* One per generated file. */
struct nvgen_library {
    int NVGEN_MEMBER(mode);
    int NVGEN_MEMBER(closed);
};

/* What holds it from revision 2. */
struct nvgen_library_2 {
    struct nvgen_library NVGEN_MEMBER(library);

    /* Two strings for each library that the header goes with: how its name begins in any version
     * ("libmpi"), and its soname. An empty string ends them. */
    const char *NVGEN_MEMBER(sonames);
    long NVGEN_MEMBER(warned);
};

/* What the generator decided about a site. Five strings follow it, each with its terminator:
 * symbol, symbol version, label, domain, category. With no pointer in it, it needs no relocation,
 * which keeps start-up short however many sites there are. */
struct nvgen_about {
    unsigned NVGEN_MEMBER(color); /* ARGB, or 0 to have one picked */
    unsigned char NVGEN_MEMBER(kind), NVGEN_MEMBER(level), NVGEN_MEMBER(role);
    /* 0 in revision 1. From 2, a typed wrapper with expressions knows nvgen_real_for. */
    unsigned char NVGEN_MEMBER(revision);
};

/* What the runtime has found out about a site. Zero at first, but for link mode's real function. */
struct nvgen_site {
    nvgen_fn nvgen_real;
    const struct nvgen_range *NVGEN_MEMBER(range);
    nvgen_fn *NVGEN_MEMBER(slot);
    nvgen_fn NVGEN_MEMBER(stub);
    struct nvgen_site *NVGEN_MEMBER(next);
    unsigned NVGEN_MEMBER(state), NVGEN_MEMBER(wanted);
    const struct nvgen_range *NVGEN_MEMBER(span);
};

/* The parts of one wrapper. Assembly entries hold them as 32-bit offsets, in this order. */
struct nvgen_parts {
    struct nvgen_site *NVGEN_MEMBER(site);
    const struct nvgen_about *NVGEN_MEMBER(about);
    struct nvgen_library *NVGEN_MEMBER(library);
    nvgen_fn NVGEN_MEMBER(traced); /* the typed wrapper, if there is one */
    nvgen_fn *
        NVGEN_MEMBER(slot); /* the pointer that the entry jumps through, if it is in assembly */
    nvgen_fn NVGEN_MEMBER(stub);               /* the slot's first value: it leads to nvgen_thunk */
    struct nvgen_extras *NVGEN_MEMBER(extras); /* if it has expressions: see nvgen_call.h */
};

/* `position` is the wrapper's place on the stack. It pairs the two calls, and tells which ranges a
 * longjmp has abandoned. `range` is its site's. */
NVGEN_DIRECT void nvgen_wrapper_push(void *nvgen_position, const struct nvgen_range *nvgen_range);
NVGEN_DIRECT void nvgen_leave(void *nvgen_position);

/* The push of a wrapper that is its own entry. Returns the real function. */
NVGEN_PUBLIC nvgen_fn nvgen_enter_portable(const struct nvgen_parts *nvgen_parts,
                                           void *nvgen_position, void *nvgen_caller);

/* The personality routine of every wrapper: ends its range when the stack unwinds through it. */
NVGEN_PUBLIC int nvgen_personality(int nvgen_version, int nvgen_actions);

/* The real function for that caller, where the site's is null because callers mean different ones.
 */
NVGEN_PUBLIC nvgen_fn nvgen_real_for(struct nvgen_site *nvgen_site,
                                     const struct nvgen_about *nvgen_about,
                                     struct nvgen_library *nvgen_library, void *nvgen_caller);

/* A preloaded file has been loaded; any generated file is about to be unloaded. */
NVGEN_PUBLIC void nvgen_library_open(struct nvgen_library *nvgen_library);
NVGEN_PUBLIC void nvgen_library_close(struct nvgen_library *nvgen_library);

/* dlclose, after which no wrapper points into what was unloaded. */
NVGEN_PUBLIC int nvgen_dlclose(struct nvgen_library *nvgen_library, void *nvgen_handle);

#ifdef __cplusplus
}
#endif
#endif
