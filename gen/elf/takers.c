/* An object file tells by its relocations which functions it calls and whose addresses it takes. In
 * a linked file only the references that the loader binds still have one, and addresses.c finds the
 * rest in the code. Taking an address is all that can be seen: whether it is then compared, or only
 * called, is unknown. */
#include "elf/takers.h"

#include "elf/addresses.h"

#include <fcntl.h>
#include <unistd.h>

struct search {
    struct takers *found;
    bool is_library; /* the file at hand is the library's, and no caller's */
};

static void add(struct map *set, const char *name)
{
    if (name && *name && !map_get(set, name))
        map_add(set, copy(name));
}

static struct map *library_set(const struct search *search, bool in_code)
{
    return in_code ? &search->found->library_code : &search->found->library_data;
}

/* On x86-64 two kinds of relocation serve calls and addresses alike, and the opcode before the
 * offset tells which. */
static bool is_call(unsigned machine, const GElf_Rela *entry, const Elf_Data *code)
{
    enum { CALL = 0xE8, JUMP = 0xE9, INDIRECT = 0xFF, CALL_SLOT = 0x15, JUMP_SLOT = 0x25 };
    uint64_t type = GELF_R_TYPE(entry->r_info);
    if (machine == EM_AARCH64)
        return type == R_AARCH64_CALL26 || type == R_AARCH64_JUMP26;
    if (type == R_X86_64_PLT32 || type == R_X86_64_PLTOFF64)
        return true;
    if (!code || !code->d_buf || entry->r_offset < 2 || entry->r_offset > code->d_size)
        return false;
    const unsigned char *offset = (const unsigned char *)code->d_buf + entry->r_offset;
    if (type == R_X86_64_PC32)
        return offset[-1] == CALL || offset[-1] == JUMP;
    return (type == R_X86_64_GOTPCREL || type == R_X86_64_GOTPCRELX) && offset[-2] == INDIRECT &&
           (offset[-1] == CALL_SLOT || offset[-1] == JUMP_SLOT);
}

/* An object of the library that does not define the function is redirected like any caller. */
static void read_relocations(const struct search *search, Elf *elf, unsigned machine,
                             Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Scn *target = elf_getscn(elf, header->sh_info), *table = elf_getscn(elf, header->sh_link);
    GElf_Shdr of_target, of_table;
    if (!gelf_getshdr(target, &of_target) || !gelf_getshdr(table, &of_table) ||
        !(of_target.sh_flags & SHF_ALLOC))
        return;
    bool in_code = of_target.sh_flags & SHF_EXECINSTR;
    Elf_Data *entries = elf_getdata(section, NULL), *symbols = elf_getdata(table, NULL);
    const Elf_Data *code = in_code ? elf_getdata(target, NULL) : NULL;
    GElf_Rela entry;
    GElf_Sym symbol;
    for (int i = 0; gelf_getrela(entries, i, &entry); i++) {
        if (!gelf_getsym(symbols, (int)GELF_R_SYM(entry.r_info), &symbol) ||
            GELF_ST_BIND(symbol.st_info) == STB_LOCAL ||
            (in_code && is_call(machine, &entry, code)))
            continue;
        const char *name = elf_strptr(elf, of_table.sh_link, symbol.st_name);
        if (symbol.st_shndx == SHN_UNDEF)
            add(&search->found->callers, name);
        else if (search->is_library)
            add(library_set(search, in_code), name);
    }
}

/* A linked caller that holds a copy of the function, from an archive, does not show who in it takes
 * the address. */
static void read_linked_caller(const struct search *search, Elf *elf, Elf_Scn *section,
                               const GElf_Shdr *header)
{
    Elf_Data *symbols = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(symbols, i, &symbol); i++)
        if (symbol.st_shndx != SHN_UNDEF && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
            add(&search->found->callers, elf_strptr(elf, header->sh_link, symbol.st_name));
}

static void read_bound_references(const struct search *search, struct image *image,
                                  const struct section *section)
{
    uint64_t call = image->is_x86_64 ? R_X86_64_JUMP_SLOT : R_AARCH64_JUMP_SLOT;
    uint64_t slot = image->is_x86_64 ? R_X86_64_GLOB_DAT : R_AARCH64_GLOB_DAT;
    GElf_Rela entry;
    GElf_Sym symbol;
    for (int i = 0; gelf_getrela(section->data, i, &entry); i++) {
        uint64_t type = GELF_R_TYPE(entry.r_info);
        if (!GELF_R_SYM(entry.r_info) || type == call ||
            (type == slot && only_calls_through(image, entry.r_offset)))
            continue;
        add(search->is_library ? library_set(search, type == slot) : &search->found->callers,
            read_symbol(image, GELF_R_SYM(entry.r_info), &symbol));
    }
}

/* A program that is not position-independent gives an imported function the address of its PLT
 * entry, if it takes the address. */
static void read_linked(const struct search *search, struct image *image)
{
    each (section, image->sections)
        if (section->header.sh_type == SHT_RELA)
            read_bound_references(search, image, section);
    GElf_Sym symbol;
    const char *name;
    for (size_t i = 1; (name = read_symbol(image, i, &symbol)); i++) {
        if (!symbol.st_value || GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
            continue;
        if (symbol.st_shndx == SHN_UNDEF || !search->is_library)
            add(&search->found->callers, name);
        else if (code_or_data_holds(image, symbol.st_value))
            add(library_set(search, code_holds(image, symbol.st_value)), name);
    }
}

/* `path` is null for a member of an archive. */
static void read_elf(const struct search *search, Elf *elf, const char *path)
{
    GElf_Ehdr file;
    GElf_Shdr header;
    if (!gelf_getehdr(elf, &file) || (file.e_machine != EM_X86_64 && file.e_machine != EM_AARCH64))
        return;
    for (Elf_Scn *at = NULL; (at = elf_nextscn(elf, at)) && gelf_getshdr(at, &header);)
        if (file.e_type == ET_REL && header.sh_type == SHT_RELA)
            read_relocations(search, elf, file.e_machine, at, &header);
        else if (file.e_type != ET_REL && header.sh_type == SHT_SYMTAB && !search->is_library)
            read_linked_caller(search, elf, at, &header);
    if (file.e_type != ET_REL && path)
        read_linked(search, open_image(path));
}

/* read_symbols has reported what cannot be read, and has listed the files behind a linker script or
 * a thin archive. */
static void read_file_at(const struct search *search, const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return;
    Elf_Cmd command = ELF_C_READ_MMAP;
    Elf *elf = elf_begin(descriptor, command, NULL);
    if (elf_kind(elf) == ELF_K_AR)
        for (Elf *member; (member = elf_begin(descriptor, command, elf)); elf_end(member)) {
            read_elf(search, member, NULL);
            command = elf_next(member);
        }
    else
        read_elf(search, elf, path);
    elf_end(elf);
    close(descriptor);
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
