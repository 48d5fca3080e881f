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

void nvgen_slots_reset(void)
{
    for (; bound; bound = bound->next) {
        if (bound->slot)
            STORE(*bound->slot, bound->stub);
        STORE(bound->state, 0);
    }
}
