/* Finds out how x86-64 code uses the slots of its GOT. The generator uses this too.
 *
 * A GLOB_DAT slot serves calls and addresses alike. If the code only calls through it, the slot may
 * point anywhere that leads to the function. If the code also reads it, the address must stay, and
 * the calls can only be sent elsewhere one by one. */
#ifndef NVGEN_CALL_SITES_H
#define NVGEN_CALL_SITES_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `call *slot(%rip)` and `jmp *slot(%rip)`, which end with the slot's distance. */
enum { CALL_BYTES = 6, CALL_OPCODE_BYTES = 2 };

/* Both are addresses as the file has them. A slot that is only called has one entry, with a `call`
 * of 0. One that is read too has an entry for each call. Any other has none. */
struct nvgen_call_site {
    uint32_t slot, call;
};

struct nvgen_call_sites {
    const struct nvgen_call_site *items; /* sorted by slot */
    size_t count;
};

struct nvgen_code {
    const Elf64_Phdr *segments;
    unsigned segment_count;
    const unsigned char *file; /* null for an object that is loaded */
    uintptr_t base;
    uint64_t first_slot, last_slot;
};

/* `first_slot` starts as UINT64_MAX. */
static inline void nvgen_code_add_slot(struct nvgen_code *code, uint64_t slot)
{
    code->first_slot = slot < code->first_slot ? slot : code->first_slot;
    code->last_slot = slot > code->last_slot ? slot : code->last_slot;
}

/* `allocate` gives zeroed memory, or null. */
struct nvgen_call_sites nvgen_find_call_sites(const struct nvgen_code *code,
                                              void *(*allocate)(size_t size));

/* Those of one slot. */
struct nvgen_call_sites nvgen_call_sites_of(struct nvgen_call_sites all, uint64_t slot);

#endif
