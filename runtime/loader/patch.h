/* Writes into a loaded object, where the loader has made it read-only too. */
#ifndef NVGEN_PATCH_H
#define NVGEN_PATCH_H

#include "loader/loaded.h"

/* Starts as {object}, and nvgen_patch_end must follow. */
struct nvgen_patch {
    const struct nvgen_object *object;
    char *unprotected;
    size_t unprotected_size;
    int memory; /* one more than the descriptor of /proc/self/mem; -1 if it cannot be opened */
};

/* These give false if the system refuses. No code is writable at any time. */
bool nvgen_patch_word(struct nvgen_patch *patch, const void *place, uintptr_t value);
bool nvgen_patch_bytes(struct nvgen_patch *patch, const void *place, const void *bytes,
                       size_t size);

void nvgen_patch_end(struct nvgen_patch *patch);

/* Sends the x86-64 calls that go through a slot to `target`, and leaves the slot as it is. Needs
 * nvgen_hold_objects. */
bool nvgen_patch_calls(struct nvgen_patch *patch, struct nvgen_loaded *loaded,
                       struct nvgen_call_sites sites, nvgen_fn target);

#endif
