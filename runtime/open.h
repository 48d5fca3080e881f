/* Unique ranges and resources that are open, by key. Any thread may end what another began. Keys
 * spread over many small tables, each with its own lock. All of this is for busy threads. */
#ifndef NVGEN_OPEN_H
#define NVGEN_OPEN_H

#include "range.h"

/* Keys of different spaces never meet. */
struct nvgen_key {
    const void *space;
    uint64_t value;
};

struct nvgen_open {
    nvtxDomainHandle_t domain;
    uint64_t id; /* the tool's: a range's id, or a resource's handle */
    bool is_resource;
};

/* Ends what was open under that key, and also the oldest where too many are. */
void nvgen_open_add(struct nvgen_key key, struct nvgen_open open);

/* Starts a range under that key, after ending the one that had it. */
void nvgen_open_start(struct nvgen_key key, nvtxDomainHandle_t domain,
                      const nvtxEventAttributes_t *attributes);

/* Tells this use of the key from later ones; 0 if it is not open. */
uint64_t nvgen_open_serial(struct nvgen_key key);

/* Ends it, if it is open and has that serial; 0 matches any. */
void nvgen_open_end(struct nvgen_key key, uint64_t serial);

/* Around fork. */
void nvgen_open_lock_all(void);
void nvgen_open_unlock_all(void);

#endif
