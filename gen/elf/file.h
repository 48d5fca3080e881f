/* The one reader of ELF files and their archives. It gives plain values, with <elf.h>'s constants,
 * and never one that lies outside the file. Names and bytes last until the file is closed. */
#ifndef ELF_FILE_H
#define ELF_FILE_H

#include "base/text.h"

#include <elf.h>

struct elf_section {
    const struct elf_file *file;
    size_t index; /* 0 if there is no such section */
    Elf64_Shdr header;
    struct Elf_Scn *handle;
};

struct elf_symbol {
    size_t index;
    const char *name; /* empty if it has none */
    uint64_t address, size;
    unsigned section; /* SHN_UNDEF for an import */
    unsigned char type, binding, visibility;
};

struct elf_version {
    const char *name; /* null if the symbol has none */
    bool is_default;
};

struct elf_relocation {
    size_t next; /* the position of the one after it */
    uint64_t offset;
    int64_t addend;
    uint32_t type, symbol;
};

/* What a linked file tells the loader. These texts outlast the file. */
struct elf_linkage {
    const char *loader, *soname; /* null if it names none */
    strings needed, filters, run_path;
    bool is_pie;
};

struct elf_file {
    const char *path; /* for a member, its archive's */
    enum { FILE_UNREADABLE, FILE_OBJECT, FILE_ARCHIVE, FILE_OTHER } kind;
    int error; /* the errno of one that is unreadable */
    buffer bytes;
    /* An object lacks sections that it claims to have, or an archive ends within a member. An
     * archive's damage is known only after its last member. */
    bool is_damaged;

    /* The rest is zero unless it is an object, whether linked or not. */
    unsigned machine, type;
    bool is_64_bit, is_little_endian, has_sections;
    LIST(Elf64_Phdr) segments; /* none unless it has 64 bits, and holds all that they say it does */
    struct elf_linkage linkage;
    struct elf_section dynamic_symbols;
    LIST(struct elf_section) dynamic_relocations;
    strings own_versions; /* the names of those that it defines, which outlast the file */

    /* These are the reader's own. */
    struct Elf *handle;
    struct elf_section symbol_versions;
    strings version_names; /* by index */
};

/* Never null, and reports nothing. What is no regular file is empty, and FILE_OTHER. */
struct elf_file *open_elf(const char *path);
void close_elf(struct elf_file *file);

/* Closes the previous member, which is null at first, and gives the next, or null. */
struct elf_file *next_member(struct elf_file *archive, struct elf_file *previous);

/* The names that an archive's index says its members define. */
strings archive_index(const struct elf_file *archive);

/* These give false if there is none at that position, and leave the result empty. */
bool read_section(const struct elf_file *file, size_t index, struct elf_section *section);
bool read_symbol(const struct elf_section *table, size_t index, struct elf_symbol *symbol);
bool read_relocation(const struct elf_section *table, size_t index, struct elf_relocation *entry);

#define each_member(member, archive)                                                               \
    for (struct elf_file *member = NULL; (member = next_member(archive, member));)
#define each_section(section, file)                                                                \
    for (struct elf_section section = {0}; read_section(file, section.index + 1, &section);)
#define each_symbol(symbol, table)                                                                 \
    for (struct elf_symbol symbol = {0}; read_symbol(table, symbol.index + 1, &symbol);)
#define each_relocation(entry, table)                                                              \
    for (struct elf_relocation entry = {0}; read_relocation(table, entry.next, &entry);)

const char *section_name(const struct elf_section *section);

/* Empty if the file holds none for it. */
buffer section_bytes(const struct elf_section *section);

/* The version that a dynamic symbol defines or asks for. Its name outlasts the file. */
struct elf_version symbol_version(const struct elf_file *file, size_t index);

/* The contents of the note that identifies the build. Empty if there is none. */
buffer build_id(const struct elf_file *file);

/* GNU's hash, by which the loader knows a symbol, and the runtime a qualified name too. */
uint32_t symbol_hash(const char *name);

#endif
