/* The site record: all that the runtime knows about one source of ranges, whether it is a wrapper,
 * a guard or a macro. It is made on the first call. */
#ifndef NVGEN_SITE_H
#define NVGEN_SITE_H

#include "core/stack.h"
#include "core/table.h"
#include "nvgen_hand.h"

struct nvgen_description {
    int kind;
    uint32_t color;    /* 0: one is picked */
    const char *label; /* null: each event brings its own, as text */
    const char *domain, *category;
    const char *span; /* the label of the one that it begins, or null */
    bool span_is_memory;
};

/* Never freed, and holds nothing of the object that the site is in, which may be unloaded. */
struct nvgen_site_record {
    struct nvgen_range range;
    struct nvgen_entry entry;
    const struct nvgen_range *on;   /* `range`; null if it is filtered out, or switched off */
    const struct nvgen_range *span; /* null if it is filtered out */
    bool span_is_memory;
    void *own; /* for the way in */
};

/* Cells are never reset, so they stay empty for as long as the site may yet be switched off. */
static inline nvgen_cell nvgen_cell_of(const struct nvgen_site_record *site)
{
    if (!LOAD(site->on))
        return site->span ? (nvgen_cell)site : NVGEN_CELL_OFF;
    return site->range.watch ? 0 : (nvgen_cell)site;
}

/* Takes no lock, so it may miss. */
struct nvgen_site_record *nvgen_site_find(uint64_t key);

/* Finds it, or loads the tool and makes it. A key of 0 stands for the description's own. Null with
 * no tool, or no memory. Needs the lock. */
struct nvgen_site_record *nvgen_site_add(uint64_t key, const struct nvgen_description *description);

uint32_t nvgen_automatic_color(const char *label);

#endif
