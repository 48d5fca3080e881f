#include "core/slots.h"

#include "core/support.h"

static struct nvgen_site *bound;

void nvgen_slots_add(const struct nvgen_parts *parts)
{
    struct nvgen_site *site = parts->site;
    site->slot = parts->slot;
    site->stub = parts->stub;
    site->next = bound;
    bound = site;
}

void nvgen_slots_reset(const struct nvgen_range *range)
{
    for (struct nvgen_site **link = &bound, *site; (site = *link);) {
        if (range && site->range != range) {
            link = &site->next;
            continue;
        }
        *link = site->next;
        if (site->slot)
            STORE(*site->slot, site->stub);
        STORE(site->state, 0);
    }
}
