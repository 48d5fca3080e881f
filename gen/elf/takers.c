/* An object file tells by its relocations which functions it calls and whose addresses it takes. In
 * a linked file only the references that the loader binds still have one, and addresses.c finds the
 * rest in the code. Taking an address is all that can be seen: whether it is then compared, or only
 * called, is unknown. */
#include "elf/takers.h"

#include "elf/addresses.h"

struct search {
    struct takers *found;
    bool is_library; /* the file at hand is the library's, and no caller's */
};

static void add(struct map *set, const char *name)
{
    if (*name && !map_get(set, name))
        map_add(set, copy(name));
}

static struct map *library_set(const struct search *search, bool in_code)
{
    return in_code ? &search->found->library_code : &search->found->library_data;
}

/* On x86-64 two kinds of relocation serve calls and addresses alike, and the opcode before the
 * offset tells which. */
static bool is_call(unsigned machine, const struct elf_relocation *entry, buffer code)
{
    enum { CALL = 0xE8, JUMP = 0xE9, INDIRECT = 0xFF, CALL_SLOT = 0x15, JUMP_SLOT = 0x25 };
    uint32_t type = entry->type;
    if (machine == EM_AARCH64)
        return type == R_AARCH64_CALL26 || type == R_AARCH64_JUMP26;
    if (type == R_X86_64_PLT32 || type == R_X86_64_PLTOFF64)
        return true;
    if (entry->offset < 2 || entry->offset > code.count)
        return false;
    const unsigned char *offset = (const unsigned char *)code.items + entry->offset;
    if (type == R_X86_64_PC32)
        return offset[-1] == CALL || offset[-1] == JUMP;
    return (type == R_X86_64_GOTPCREL || type == R_X86_64_GOTPCRELX) && offset[-2] == INDIRECT &&
           (offset[-1] == CALL_SLOT || offset[-1] == JUMP_SLOT);
}

/* An object of the library that does not define the function is redirected like any caller. */
static void read_relocations(const struct search *search, const struct elf_section *table)
{
    const struct elf_file *file = table->file;
    struct elf_section target, symbols;
    if (!read_section(file, table->header.sh_info, &target) ||
        !read_section(file, table->header.sh_link, &symbols) ||
        !(target.header.sh_flags & SHF_ALLOC))
        return;
    bool in_code = target.header.sh_flags & SHF_EXECINSTR;
    buffer code = in_code ? section_bytes(&target) : (buffer){0};
    struct elf_symbol symbol;
    each_relocation (entry, table) {
        if ((in_code && is_call(file->machine, &entry, code)) ||
            !read_symbol(&symbols, entry.symbol, &symbol) || symbol.binding == STB_LOCAL)
            continue;
        if (symbol.section == SHN_UNDEF)
            add(&search->found->callers, symbol.name);
        else if (search->is_library)
            add(library_set(search, in_code), symbol.name);
    }
}

/* A linked caller that holds a copy of the function, from an archive, does not show who in it takes
 * the address. */
static void read_linked_caller(const struct search *search, const struct elf_section *symbols)
{
    each_symbol (symbol, symbols)
        if (symbol.section != SHN_UNDEF && symbol.type == STT_FUNC)
            add(&search->found->callers, symbol.name);
}

static void read_bound_references(const struct search *search, struct image *image,
                                  const struct elf_section *table)
{
    bool is_x86_64 = image->file->machine == EM_X86_64;
    uint32_t call = is_x86_64 ? R_X86_64_JUMP_SLOT : R_AARCH64_JUMP_SLOT;
    uint32_t slot = is_x86_64 ? R_X86_64_GLOB_DAT : R_AARCH64_GLOB_DAT;
    struct elf_symbol symbol;
    each_relocation (entry, table) {
        if (!entry.symbol || entry.type == call ||
            (entry.type == slot && only_calls_through(image, entry.offset)))
            continue;
        read_symbol(&image->file->dynamic_symbols, entry.symbol, &symbol);
        add(search->is_library ? library_set(search, entry.type == slot) : &search->found->callers,
            symbol.name);
    }
}

/* A program that is not position-independent gives an imported function the address of its PLT
 * entry, if it takes the address. */
static void read_linked(const struct search *search, const struct elf_file *file)
{
    struct image image = {.file = file};
    each (table, file->dynamic_relocations)
        read_bound_references(search, &image, table);
    each_symbol (symbol, &file->dynamic_symbols) {
        if (!symbol.address || symbol.type != STT_FUNC)
            continue;
        if (symbol.section == SHN_UNDEF || !search->is_library)
            add(&search->found->callers, symbol.name);
        else if (code_or_data_holds(&image, symbol.address))
            add(library_set(search, code_holds(&image, symbol.address)), symbol.name);
    }
}

static void read_object(const struct search *search, const struct elf_file *file)
{
    if (file->machine != EM_X86_64 && file->machine != EM_AARCH64)
        return;
    bool is_linked = file->type != ET_REL;
    each_section (section, file)
        if (!is_linked && section.header.sh_type == SHT_RELA)
            read_relocations(search, &section);
        else if (is_linked && section.header.sh_type == SHT_SYMTAB && !search->is_library)
            read_linked_caller(search, &section);
    if (is_linked)
        read_linked(search, file);
}

/* read_symbols has reported what cannot be read, and has listed the files behind a linker script or
 * a thin archive. */
static void read_file_at(const struct search *search, const char *path)
{
    struct elf_file *file = open_elf(path);
    if (file->kind == FILE_ARCHIVE)
        each_member (member, file)
            read_object(search, member);
    else
        read_object(search, file);
    close_elf(file);
}

const struct takers *find_takers(const struct symbol_table *library,
                                 const struct symbol_table *users)
{
    if (!library)
        return NULL;
    struct takers *found = NEW(struct takers);
    found->knows_callers = users && !users->lto_file;
    each (path, library->files)
        read_file_at(&(struct search){found, .is_library = true}, *path);
    for (size_t i = 0; users && i < users->files.count; i++)
        read_file_at(&(struct search){found, .is_library = false}, users->files.items[i]);
    return found;
}
