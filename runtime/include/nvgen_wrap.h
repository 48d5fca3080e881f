/* The contract between generated wrappers and libnvgen. Not for hand-written code.
 *
 * A change to a layout or a value here needs a new NVGEN_ABI. The file includes no system header,
 * because the wrapped header may need to choose its feature macros. */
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

/* INTERPOSE is preload mode on an architecture where the runtime cannot redirect calls. */
enum { NVGEN_MODE_LINK, NVGEN_MODE_PRELOAD, NVGEN_MODE_SHIP, NVGEN_MODE_INTERPOSE };
enum { NVGEN_KIND_SCOPED, NVGEN_KIND_UNIQUE, NVGEN_KIND_MARK };

/* What else the runtime must know about a symbol. */
enum {
    NVGEN_ROLE_PLAIN,
    NVGEN_ROLE_LOADER,   /* dlopen and the like: no range, but the runtime notes the call */
    NVGEN_ROLE_STRUCTOR, /* a constructor or destructor, whose variants call each other */
    NVGEN_ROLE_ADJUSTOR, /* a C++ thunk, which adjusts `this` and may go on to the function */
    NVGEN_ROLE_DESTRUCTOR_ADJUSTOR
};

/* A site's flags. One that is skipped has the reason in place of its label. POINTERS_TOO vouches
 * that nothing depends on the function's address, so the runtime may replace pointers to it. */
enum { NVGEN_IS_VIRTUAL = 1, NVGEN_IS_SKIPPED = 2, NVGEN_POINTERS_TOO = 4 };

/* One per generated file. */
struct nvgen_library {
    int NVGEN_MEMBER(mode);
    int NVGEN_MEMBER(closed);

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
    unsigned char NVGEN_MEMBER(kind), NVGEN_MEMBER(level), NVGEN_MEMBER(role), NVGEN_MEMBER(flags);
    unsigned NVGEN_MEMBER(name); /* the hash of the function's qualified name */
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
    struct nvgen_answer *NVGEN_MEMBER(answers);
};

/* The parts of one wrapper. Its record holds them in this order, as 32-bit offsets from where each
 * offset stands, with 0 for a part that it lacks. */
struct nvgen_parts {
    struct nvgen_site *NVGEN_MEMBER(site);
    const struct nvgen_about *NVGEN_MEMBER(about);
    struct nvgen_library *NVGEN_MEMBER(library);
    nvgen_fn NVGEN_MEMBER(traced);             /* the typed wrapper, if there is one */
    nvgen_fn *NVGEN_MEMBER(slot);              /* the pointer that the entry jumps through */
    nvgen_fn NVGEN_MEMBER(stub);               /* the slot's first value: it leads to nvgen_thunk */
    struct nvgen_extras *NVGEN_MEMBER(extras); /* if it has expressions: see nvgen_call.h */
    struct nvgen_redirect *NVGEN_MEMBER(redirect); /* the runtime's, and in no record */
};

/* Leads from a symbol to its record. An ELF note with the name "nvgen" and the type NVGEN_ABI holds
 * the offset of a generated file's index, so the runtime finds it before any constructor has run.
 * The listings follow the index, sorted by their symbols' GNU hashes. */
struct nvgen_index {
    int NVGEN_MEMBER(library); /* an offset */
    unsigned NVGEN_MEMBER(count);
};

struct nvgen_listing {
    unsigned NVGEN_MEMBER(hash);
    int NVGEN_MEMBER(record); /* an offset */
};

/* `position` is the wrapper's place on the stack. It pairs the two calls, and tells which ranges a
 * longjmp has abandoned. `range` is its site's. */
NVGEN_DIRECT void nvgen_wrapper_push(void *nvgen_position, const struct nvgen_range *nvgen_range);
NVGEN_DIRECT void nvgen_leave(void *nvgen_position);

/* The push of a wrapper that is its own entry. Returns the real function. */
NVGEN_PUBLIC nvgen_fn nvgen_enter_portable(const struct nvgen_parts *nvgen_parts,
                                           void *nvgen_position);

/* The personality routine of every wrapper: ends its range when the stack unwinds through it. */
NVGEN_PUBLIC int nvgen_personality(int nvgen_version, int nvgen_actions);

/* The function that a preloaded wrapper with expressions must call, of several with its name. */
NVGEN_DIRECT nvgen_fn nvgen_real_for(const struct nvgen_site *nvgen_site, void *nvgen_position);

/* The loader has relocated the object that holds that address, and others with it. */
NVGEN_PUBLIC void nvgen_loaded(const void *nvgen_address);

/* Wrappers that define a library's symbols have been loaded; any are about to be unloaded. */
NVGEN_PUBLIC void nvgen_library_open(struct nvgen_library *nvgen_library);
NVGEN_PUBLIC void nvgen_library_close(struct nvgen_library *nvgen_library);

#ifdef __cplusplus
}
#endif
#endif
