#include "elf/addresses.h"

#include <stdlib.h>

typedef LIST(uint64_t) address_list;

/* Code is not decoded: bytes that only look like an instruction seldom lead to the very start of a
 * function. */
struct addresses {
    address_list computed, stored; /* functions */
};

static int by_value(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static bool has(address_list list, uint64_t address)
{
    return list.count && bsearch(&address, list.items, list.count, sizeof address, by_value);
}

struct scan {
    struct addresses *found;
    uint64_t code, code_end;
};

static void add_function(const struct scan *scan, address_list *list, uint64_t address)
{
    if (address >= scan->code && address < scan->code_end)
        push(list, address);
}

/* `lea` of an address that is relative to %rip. */
static void scan_x86_64(const struct scan *scan, const struct elf_section *section)
{
    enum { OPERAND_MASK = 0xC7, FROM_RIP = 0x05, LEA = 0x8D, BYTES = 6 };
    buffer bytes = section_bytes(section);
    const unsigned char *code = (const unsigned char *)bytes.items;
    int32_t offset;
    for (size_t i = 0; i + BYTES <= bytes.count; i++) {
        if (code[i] != LEA || (code[i + 1] & OPERAND_MASK) != FROM_RIP)
            continue;
        memcpy(&offset, code + i + 2, sizeof offset);
        add_function(scan, &scan->found->computed,
                     section->header.sh_addr + i + BYTES + (uint64_t)offset);
    }
}

/* `adr`, or an `add` to the page that the last `adrp` has put into a register. */
static void scan_aarch64(const struct scan *scan, const struct elf_section *section)
{
    uint64_t pages[32];
    for (size_t i = 0; i < COUNT(pages); i++)
        pages[i] = scan->code_end; /* no function is at an offset from the stack pointer */
    buffer bytes = section_bytes(section);
    uint32_t word;
    for (size_t i = 0; i + sizeof word <= bytes.count; i += sizeof word) {
        memcpy(&word, bytes.items + i, sizeof word);
        uint64_t here = section->header.sh_addr + i,
                 offset = (uint64_t)((int32_t)((word >> 5 << 13) | (word >> 29 & 3) << 11) >> 11);
        if ((word & 0x9F000000) == 0x90000000)
            pages[word & 31] = ((here >> 12) + offset) << 12;
        else if ((word & 0x9F000000) == 0x10000000)
            add_function(scan, &scan->found->computed, here + offset);
        else if ((word & 0xFFC00000) == 0x91000000)
            add_function(scan, &scan->found->computed,
                         pages[word >> 5 & 31] + (word >> 10 & 0xFFF));
    }
}

/* A packed relocation's addend stands in the data. */
static void scan_packed(const struct scan *scan, const struct elf_section *section)
{
    buffer bytes = section_bytes(section);
    uint64_t word;
    for (size_t i = 0; i + sizeof word <= bytes.count; i += sizeof word) {
        memcpy(&word, bytes.items + i, sizeof word);
        add_function(scan, &scan->found->stored, word);
    }
}

static void scan_relocations(const struct scan *scan, const struct elf_file *file)
{
    each (table, file->dynamic_relocations)
        each_relocation (entry, table)
            if (entry.type == R_X86_64_RELATIVE)
                add_function(scan, &scan->found->stored, (uint64_t)entry.addend);
}

static void widen(uint64_t *start, uint64_t *end, const Elf64_Shdr *header)
{
    *start = header->sh_addr < *start ? header->sh_addr : *start;
    *end = header->sh_addr + header->sh_size > *end ? header->sh_addr + header->sh_size : *end;
}

static const struct addresses *addresses_of(struct image *image)
{
    enum { PACKED_RELOCATIONS = 19 };
    if (image->addresses)
        return image->addresses;
    struct addresses *found = image->addresses = NEW(struct addresses);
    struct scan scan = {found, .code = UINT64_MAX};
    bool is_x86_64 = image->file->machine == EM_X86_64, is_packed = false;
    each_section (section, image->file) {
        is_packed |= section.header.sh_type == PACKED_RELOCATIONS;
        if (section.header.sh_flags & SHF_EXECINSTR)
            widen(&scan.code, &scan.code_end, &section.header);
    }
    each_section (section, image->file)
        if (section.header.sh_flags & SHF_EXECINSTR)
            (is_x86_64 ? scan_x86_64 : scan_aarch64)(&scan, &section);
        else if (is_x86_64 && is_packed && (section.header.sh_flags & SHF_WRITE))
            scan_packed(&scan, &section);
    if (is_x86_64)
        scan_relocations(&scan, image->file);
    sort_list(found->computed, by_value);
    sort_list(found->stored, by_value);
    return found;
}

bool code_holds(struct image *library, uint64_t function)
{
    return has(addresses_of(library)->computed, function);
}

/* On AArch64 an address takes two instructions, and the scan may not bring them together. */
bool code_or_data_holds(struct image *library, uint64_t function)
{
    return library->file->machine != EM_X86_64 || code_holds(library, function) ||
           has(addresses_of(library)->stored, function);
}

bool only_calls_through(struct image *caller, uint64_t slot)
{
    struct nvgen_call_sites sites = nvgen_call_sites_of(image_call_sites(caller), slot);
    return sites.count && !sites.items[0].call;
}
