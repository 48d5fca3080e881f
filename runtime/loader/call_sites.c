/* The code is not decoded. Every byte that could be the operand byte of an instruction that is
 * relative to %rip is taken for one, so no read is overlooked. Bytes that only look like a read
 * cost nothing but a slot that stays. To look like a call, six bytes must match exactly. */
#include "loader/call_sites.h"

enum { OPERAND_MASK = 0xC7, FROM_RIP = 0x05, INDIRECT = 0xFF, CALL = 0x15, JUMP = 0x25, SLOT = 8 };

struct use {
    uint32_t calls, next; /* `next` is where its next entry goes */
    bool is_read;
};

/* Counts the uses, or with `sites` lists the calls through the slots that are read too. */
static void scan(const struct nvgen_code *code, const Elf64_Phdr *segment, struct use *uses,
                 struct nvgen_call_site *sites)
{
    const unsigned char *bytes = code->file
                                     ? code->file + segment->p_offset
                                     : (const unsigned char *)(code->base + segment->p_vaddr);
    uint64_t first = code->first_slot, span = code->last_slot - first + SLOT;
    for (size_t i = 0, size = segment->p_filesz; i + CALL_BYTES <= size; i++) {
        if ((bytes[i + 1] & OPERAND_MASK) != FROM_RIP)
            continue;
        int32_t distance;
        __builtin_memcpy(&distance, bytes + i + CALL_OPCODE_BYTES, sizeof distance);
        uint64_t here = segment->p_vaddr + i, target = here + CALL_BYTES + (uint64_t)distance;
        /* An immediate may follow the distance, which then seems to fall short of the slot. */
        uint64_t offset = target + (SLOT - 1) - first;
        if (offset >= span)
            continue;
        struct use *use = &uses[offset / SLOT];
        bool is_call = bytes[i] == INDIRECT && (bytes[i + 1] == CALL || bytes[i + 1] == JUMP) &&
                       (target - first) % SLOT == 0;
        if (!sites) {
            use->calls += is_call;
            use->is_read |= !is_call;
        } else if (is_call && use->is_read) {
            sites[use->next++] = (struct nvgen_call_site){(uint32_t)target, (uint32_t)here};
        }
    }
}

static void scan_all(const struct nvgen_code *code, struct use *uses, struct nvgen_call_site *sites)
{
    for (unsigned i = 0; i < code->segment_count; i++)
        if (code->segments[i].p_type == PT_LOAD && (code->segments[i].p_flags & PF_X))
            scan(code, &code->segments[i], uses, sites);
}

struct nvgen_call_sites nvgen_find_call_sites(const struct nvgen_code *code,
                                              void *(*allocate)(size_t))
{
    if (code->first_slot > code->last_slot || code->last_slot > UINT32_MAX)
        return (struct nvgen_call_sites){0};
    size_t slots = (code->last_slot - code->first_slot) / SLOT + 1;
    struct use *uses = allocate(slots * sizeof *uses);
    if (!uses)
        return (struct nvgen_call_sites){0};
    scan_all(code, uses, NULL);
    uint32_t count = 0;
    bool has_both = false;
    for (struct use *use = uses; use < uses + slots; use++) {
        use->next = count;
        count += use->is_read ? use->calls : use->calls > 0;
        has_both |= use->is_read && use->calls;
    }
    struct nvgen_call_site *sites = count ? allocate(count * sizeof *sites) : NULL;
    if (!sites)
        return (struct nvgen_call_sites){0};
    for (size_t i = 0; i < slots; i++)
        if (uses[i].calls && !uses[i].is_read)
            sites[uses[i].next].slot = (uint32_t)(code->first_slot + i * SLOT);
    if (has_both)
        scan_all(code, uses, sites);
    return (struct nvgen_call_sites){sites, count};
}

struct nvgen_call_sites nvgen_call_sites_of(struct nvgen_call_sites all, uint64_t slot)
{
    size_t first = 0, count = 0;
    for (size_t end = all.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (all.items[middle].slot < slot)
            first = middle + 1;
        else
            end = middle;
    }
    while (first + count < all.count && all.items[first + count].slot == slot)
        count++;
    return (struct nvgen_call_sites){count ? all.items + first : NULL, count};
}
