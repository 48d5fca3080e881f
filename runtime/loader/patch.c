#include "loader/patch.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* A page of slots that an object's code can reach with 32 bits. */
struct nvgen_near {
    struct nvgen_near *earlier;
    size_t used;
    nvgen_fn slots[];
};

/* Through the kernel, as a debugger does. Making the page writable would stop other threads that
 * run it, and a system may refuse to make it executable again. */
bool nvgen_patch_bytes(struct nvgen_patch *patch, const void *place, const void *bytes, size_t size)
{
    if (!patch->memory) {
        int memory = open("/proc/self/mem", O_WRONLY | O_CLOEXEC);
        patch->memory = memory < 0 ? -1 : memory + 1;
    }
    return patch->memory > 0 &&
           pwrite(patch->memory - 1, bytes, size, (off_t)(uintptr_t)place) == (ssize_t)size;
}

/* The loader protects only the pages that end inside the segment. */
static bool unprotect(struct nvgen_patch *patch, const void *place)
{
    const ElfW(Phdr) *segment = nvgen_object_segment(patch->object, PT_GNU_RELRO, place);
    if (!segment || patch->unprotected)
        return true;
    uintptr_t page = (uintptr_t)getpagesize(), start = patch->object->base + segment->p_vaddr;
    uintptr_t first = start & -page, size = ((start + segment->p_memsz) & -page) - first;
    if (mprotect((void *)first, size, PROT_READ | PROT_WRITE) != 0)
        return false;
    patch->unprotected = (char *)first;
    patch->unprotected_size = size;
    return true;
}

bool nvgen_patch_word(struct nvgen_patch *patch, const void *place, uintptr_t value)
{
    const ElfW(Phdr) *segment = nvgen_object_segment(patch->object, PT_LOAD, place);
    if (!segment || !(segment->p_flags & PF_W) || (uintptr_t)place % sizeof value ||
        !unprotect(patch, place))
        return nvgen_patch_bytes(patch, place, &value, sizeof value);
    STORE(*(uintptr_t *)place, value);
    return true;
}

void nvgen_patch_end(struct nvgen_patch *patch)
{
    if (patch->unprotected)
        mprotect(patch->unprotected, patch->unprotected_size, PROT_READ);
    if (patch->memory > 0)
        close(patch->memory - 1);
}

static bool is_in_reach(const struct nvgen_loaded *loaded, uintptr_t start, size_t size)
{
    uintptr_t low = start < loaded->start ? start : loaded->start;
    return (start + size > loaded->end ? start + size : loaded->end) - low <= INT32_MAX;
}

/* The kernel's own choice is near most libraries. Otherwise it is offered places ever further below
 * the object, and then above it. */
static struct nvgen_near *map_near(const struct nvgen_loaded *loaded, size_t page)
{
    enum { STEPS = 15, LEAST_DISTANCE = 1 << 16 };
    for (int attempt = 0; attempt <= 2 * STEPS; attempt++) {
        uintptr_t distance = (uintptr_t)LEAST_DISTANCE << (attempt + STEPS - 1) % STEPS;
        uintptr_t hint = attempt > STEPS ? loaded->end + distance : loaded->start - distance;
        void *memory = mmap(attempt ? (void *)(hint & -page) : NULL, page, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory != MAP_FAILED && is_in_reach(loaded, (uintptr_t)memory, page))
            return memory;
        if (memory != MAP_FAILED)
            munmap(memory, page);
    }
    return NULL;
}

static const nvgen_fn *near_slot(struct nvgen_loaded *loaded, nvgen_fn target)
{
    for (const struct nvgen_near *near = loaded->near; near; near = near->earlier)
        for (size_t i = 0; i < near->used; i++)
            if (near->slots[i] == target)
                return &near->slots[i];
    size_t page = (size_t)getpagesize();
    struct nvgen_near *near = loaded->near;
    if (!near || (char *)&near->slots[near->used] == (char *)near + page) {
        if (!(near = map_near(loaded, page)))
            return NULL;
        near->earlier = loaded->near;
        loaded->near = near;
    }
    near->slots[near->used] = target;
    return &near->slots[near->used++];
}

/* A call that has been patched before is passed over, and so are bytes that something else has
 * changed since they were scanned. */
bool nvgen_patch_calls(struct nvgen_patch *patch, struct nvgen_loaded *loaded,
                       struct nvgen_call_sites sites, nvgen_fn target)
{
    const nvgen_fn *slot = near_slot(loaded, target);
    for (size_t i = 0; slot && i < sites.count; i++) {
        const char *call = (const char *)(loaded->object.base + sites.items[i].call);
        int32_t old, distance = (int32_t)((const char *)slot - (call + CALL_BYTES));
        __builtin_memcpy(&old, call + CALL_OPCODE_BYTES, sizeof old);
        if (sites.items[i].call + CALL_BYTES + (uint32_t)old == sites.items[i].slot &&
            !nvgen_patch_bytes(patch, call + CALL_OPCODE_BYTES, &distance, sizeof distance))
            return false;
    }
    return slot;
}
