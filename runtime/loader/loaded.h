/* What the runtime knows about the objects of the process, for redirecting their calls.
 *
 * Nothing here is ever freed. An object that is loaded again at the same address gets its old entry
 * back, with all that hangs on it, so a program that reloads a plugin uses no more memory. */
#ifndef NVGEN_LOADED_H
#define NVGEN_LOADED_H

#include "core/table.h"
#include "loader/call_sites.h"
#include "loader/object.h"

#if (defined(__x86_64__) || defined(__AARCH64EL__)) && defined(__LP64__)
#define NVGEN_REDIRECTS
#endif

struct nvgen_loaded {
    struct nvgen_entry entry;
    struct nvgen_loaded *next; /* of those that are loaded now, in the loader's order */
    struct nvgen_object object;
    const char *loader_name, *soname; /* copies, which outlast the object */
    uintptr_t start, end;
    uint64_t file_key;
    bool is_program, is_filter;
    bool is_pending; /* it may have been loaded since its calls were last redirected */

    /* How it came. The objects that one dlopen loads are a batch, whose root is the named one. */
    const struct nvgen_loaded *root, *opener;
    bool is_listed, is_initial, is_global;
    bool is_silent; /* it may be loaded again with no _init to tell of that */

    /* Set by tables.c. */
    const struct table_header *table;
    const struct nvgen_named *companions;
    bool is_runtime; /* its table says that it is left out */
    bool has_asked, is_announced;

    /* Set by redirect.c. */
    bool is_reported, calls_loader, calls_foreign, has_call_sites;
    struct nvgen_call_sites call_sites;
    ElfW(Rela) * shadow;
    struct nvgen_near *near;

    /* Set by guarded.c. */
    struct nvgen_table *guards;
};

/* The dlopen that is under way on a thread. */
struct nvgen_opening {
    const struct nvgen_loaded *opener;
    int flags;
    bool is_silent;
};

/* Does the work while no object comes or goes, and no other thread does such work. Everything below
 * needs this hold, unless it says otherwise. The list then has no object that is gone.
 *
 * It takes the loader's lock on its list, which a call in the plain program would not. The lock may
 * be held by a callback of dl_iterate_phdr that waits for this thread, and in a child of fork for
 * ever. So this is for moments at which the loader has just taken it too. */
void nvgen_hold_objects(void (*work)(void *data), void *data);

/* The same without the loader's lock. The list may have objects that are gone, so the work must
 * read only the entries, and the objects that it knows to be there. */
void nvgen_hold_entries(void (*work)(void *data), void *data);

/* The first of the two if the program has ever called dlclose, and otherwise the second. */
void nvgen_hold_lightly(void (*work)(void *data), void *data);

/* The program is about to call dlclose. Needs no hold. */
void nvgen_note_closing(void);
bool nvgen_has_closed(void);

/* Whether this process is a child of fork, where the loader's lock may never be free. It may be
 * called outside nvgen_hold_objects. */
bool nvgen_is_forked(void);

/* To be called once, before there is much to do under the hold. Needs no hold. */
void nvgen_watch_forks(void);

/* Adds the objects that are new, which the loader must have relocated. */
void nvgen_add_objects(struct nvgen_opening opening);

/* A count that grows with each object that is loaded. It is 0 while the list has them all. */
uint64_t nvgen_unlisted_loads(void);

/* Changes whenever an object has come or gone. Never 0. Needs no hold. */
unsigned nvgen_generation(void);

struct nvgen_loaded *nvgen_first_loaded(void);
struct nvgen_loaded *nvgen_loaded_at(const void *address);

/* Whether the address is in an object that the process started with. Needs no hold. */
bool nvgen_is_initial(const void *address);

/* Zeroed memory that lasts, or null. */
void *nvgen_held_allocate(size_t size);
extern struct nvgen_arena nvgen_held_arena;

#endif
