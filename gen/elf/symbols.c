#include "elf/symbols.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "host/libraries.h"

#include <ar.h>
#include <stdlib.h>

enum { LONGEST_SCRIPT = 64 * 1024 };

static const struct elf_version unversioned = {NULL, true};

/* Past "h<offset>_" or "v<offset>_<offset>_", or null. */
static const char *after_call_offset(const char *at)
{
    if (!at || (*at != 'h' && *at != 'v'))
        return NULL;
    for (int offsets = *at++ == 'v' ? 2 : 1; offsets; offsets--) {
        at += strspn(at, "n0123456789");
        if (*at++ != '_')
            return NULL;
    }
    return at;
}

static void note_adjustor(struct symbol_table *table, const char *name)
{
    const char *offsets = name + strlen("_ZT");
    const char *target = *offsets == 'c' ? after_call_offset(after_call_offset(offsets + 1))
                                         : after_call_offset(offsets);
    if (!target)
        return;
    strings *adjustors = map_value(&table->adjustors, format("_Z%s", target), strings);
    if (!contains(*adjustors, name))
        push(adjustors, name);
}

static void define(struct symbol_table *table, const char *name, struct elf_version version)
{
    struct definition *definition = map_value(&table->defined, name, struct definition);
    definition->linkable |= version.is_default;
    table->has_cxx |= starts_with(name, "_Z");
    if (starts_with(name, "_ZT"))
        note_adjustor(table, name);
    each (known, definition->versions)
        if (!version.name || equal(known->name, version.name))
            return;
    if (version.name)
        push(&definition->versions, version);
}

static void add_export(struct symbol_table *table, const struct elf_file *file, const char *path,
                       const struct elf_symbol *symbol, struct elf_version version)
{
    int type = symbol->type;
    if (symbol->section == SHN_ABS) /* a version's name, or a number */
        return;
    push(&table->exports,
         {.name = symbol->name,
          .file = path,
          .sort = type == STT_FUNC || type == STT_GNU_IFUNC ? EXPORT_FUNCTION
                  : type == STT_TLS                         ? EXPORT_THREAD_LOCAL
                  : type == STT_NOTYPE                      ? EXPORT_UNTYPED
                                                            : EXPORT_DATA,
          .object = table->objects,
          .section = symbol->section,
          .address = symbol->address,
          .version = version.name,
          .is_weak = symbol->binding != STB_GLOBAL,
          .is_hidden = symbol->visibility == STV_HIDDEN || symbol->visibility == STV_INTERNAL,
          .is_shared = file->type != ET_REL,
          .is_old_version = !version.is_default});
}

typedef LIST(struct elf_symbol) symbol_list;

static int by_address(const void *a, const void *b)
{
    const struct elf_symbol *first = a, *second = b;
    return first->address >= second->address + second->size  ? 1
           : first->address + first->size <= second->address ? -1
                                                             : 0;
}

static symbol_list virtual_tables_in(const struct elf_section *symbols)
{
    symbol_list tables = {0};
    each_symbol (symbol, symbols)
        if (symbol.size && starts_with(symbol.name, "_ZTV"))
            push(&tables, symbol);
    sort_list(tables, by_address);
    return tables;
}

static void read_pointers(struct symbol_table *table, const struct elf_section *relocations)
{
    struct elf_section symbols;
    struct elf_symbol target;
    read_section(relocations->file, relocations->header.sh_link, &symbols);
    symbol_list tables = virtual_tables_in(&symbols);
    each_relocation (entry, relocations) {
        if ((entry.type != R_X86_64_64 && entry.type != R_AARCH64_ABS64) ||
            !read_symbol(&symbols, entry.symbol, &target) || !starts_with(target.name, "_Z"))
            continue;
        if (!map_get(&table->in_tables, target.name))
            map_add(&table->in_tables, copy(target.name));
        struct elf_symbol word = {.address = entry.offset, .size = 1};
        if (tables.count && !map_get(&table->in_virtual_tables, target.name) &&
            bsearch(&word, tables.items, tables.count, sizeof word, by_address))
            map_add(&table->in_virtual_tables, copy(target.name));
    }
}

static const char *target_of(const struct elf_file *file)
{
    if (!file->is_64_bit || !file->is_little_endian)
        return NULL;
    return file->machine == EM_X86_64    ? "x86_64-linux"
           : file->machine == EM_AARCH64 ? "aarch64-linux"
                                         : NULL;
}

static void read_table(struct symbol_table *table, const struct elf_section *symbols,
                       const char *path)
{
    const struct elf_file *file = symbols->file;
    bool exports = (symbols->header.sh_type == SHT_DYNSYM) == (file->type != ET_REL);
    bool is_program = file->linkage.loader || file->type == ET_EXEC;
    each_symbol (symbol, symbols) {
        if (symbol.binding == STB_LOCAL || !*symbol.name ||
            (table->only && !map_get(table->only, symbol.name)))
            continue;
        symbol.name = copy_bytes(symbol.name, strcspn(symbol.name, "@"));
        /* What a program took from an archive is there because it is called. */
        if (symbol.section == SHN_UNDEF || is_program)
            map_add(&table->used, symbol.name);
        if (symbol.section == SHN_UNDEF || !exports)
            continue;
        struct elf_version version = symbol_version(file, symbol.index);
        add_export(table, file, path, &symbol, version);
        if (symbol.type != STT_OBJECT && symbol.type != STT_TLS)
            define(table, symbol.name, version);
    }
}

/* gcc's table for the linker: a name, a group's name, then 14 bytes that start with the kind. */
static void read_lto_table(struct symbol_table *table, buffer bytes)
{
    enum { FIXED_BYTES = 14, UNDEFINED = 2, WEAK_UNDEFINED = 3 };
    const char *at = copy_bytes(text_of(bytes), bytes.count), *end = at + bytes.count;
    while (at < end) {
        const char *name = at;
        for (int skipped = 0; skipped < 2 && at < end; skipped++)
            at += strlen(at) + 1;
        if (end - at < FIXED_BYTES)
            return;
        if (*at == UNDEFINED || *at == WEAK_UNDEFINED)
            map_add(&table->used, name);
        else
            define(table, name, unversioned);
        at += FIXED_BYTES;
    }
}

/* False if it has no sections to read. */
static bool read_object(struct symbol_table *table, const struct elf_file *file)
{
    if (file->is_damaged || !file->has_sections)
        return false;
    const char *path = file->path;
    if (strstr(path, "/../") && real_path(path))
        path = real_path(path);
    if (!table->objects++)
        table->target = target_of(file);
    table->has_shared |= file->type == ET_DYN;
    each (name, file->own_versions)
        if (!contains(table->version_names, *name))
            push(&table->version_names, *name);
    each_section (section, file) {
        unsigned type = section.header.sh_type;
        if (type == SHT_DYNSYM || type == SHT_SYMTAB) {
            read_table(table, &section, path);
        } else if (type == SHT_RELA && file->type != ET_REL && !table->only) {
            read_pointers(table, &section);
        } else if (starts_with(section_name(&section), ".gnu.lto_.symtab")) {
            read_lto_table(table, section_bytes(&section));
            table->lto_file = file->path;
        }
    }
    return true;
}

static bool has_magic(const struct elf_file *file, const char *magic)
{
    return file->bytes.count >= strlen(magic) &&
           memcmp(file->bytes.items, magic, strlen(magic)) == 0;
}

static bool is_bitcode(const struct elf_file *file)
{
    return has_magic(file, "BC\xC0\xDE");
}

/* Of clang's LTO objects only the archive's index can be read, and it has no references. */
static void read_archive(struct symbol_table *table, struct elf_file *archive)
{
    bool has_bitcode = false, is_damaged = false;
    each_member (member, archive) {
        has_bitcode |= is_bitcode(member);
        is_damaged |= has_magic(member, ELFMAG) && !read_object(table, member);
    }
    if (is_damaged || archive->is_damaged)
        error("'%s' has a damaged member; build or install it again", archive->path);
    if (!has_bitcode)
        return;
    table->lto_file = table->opaque_file = archive->path;
    strings names = archive_index(archive);
    each (name, names)
        define(table, *name, unversioned);
}

/* libelf does not read these. The members are files, named in the "//" member. */
static strings thin_archive_members(const char *bytes, size_t size, const char *path)
{
    strings members = {0};
    for (size_t at = SARMAG; at + sizeof(struct ar_hdr) <= size;) {
        const struct ar_hdr *header = (const struct ar_hdr *)(bytes + at);
        size_t length = strtoul(copy_bytes(header->ar_size, sizeof header->ar_size), NULL, 10);
        at += sizeof *header;
        if (length > size - at)
            break;
        if (memcmp(header->ar_name, "//", 2) == 0) {
            strings names = split(copy_bytes(bytes + at, length), "\n");
            each (name, names)
                push(&members, path_from(directory_of(path), copy_bytes(*name, strlen(*name) - 1)));
            break;
        }
        at += length + length % 2;
    }
    return members;
}

/* The files of its GROUP and INPUT commands, less those that are only AS_NEEDED. */
static strings script_inputs(const char *script, const char *path, strings directories)
{
    strings inputs = {0};
    for (const char *at = script; (at = strpbrk(at, "GI")); at++) {
        if (!(starts_with(at, "GROUP") || starts_with(at, "INPUT")) ||
            at[5 + strspn(at + 5, " ")] != '(')
            continue;
        strings words = split(copy_bytes(at + 5, strcspn(at, ")") - 5), " \t\r\n(,");
        each (word, words) {
            if (equal(*word, "AS_NEEDED"))
                break;
            const char *input = path_from(directory_of(path), *word);
            if (!is_file(input))
                input = find_library(starts_with(*word, "-l") ? *word + 2 : format(":%s", *word),
                                     directories);
            if (input)
                push(&inputs, input);
        }
    }
    return inputs;
}

static strings referenced_files(const struct elf_file *file, strings directories)
{
    buffer bytes = file->bytes;
    if (has_magic(file, "!<thin>\n"))
        return thin_archive_members(bytes.items, bytes.count, file->path);
    if (bytes.count && bytes.count <= LONGEST_SCRIPT)
        return script_inputs(copy_bytes(bytes.items, bytes.count), file->path, directories);
    return (strings){0};
}

void read_symbols(struct symbol_table *table, const char *path, strings library_directories)
{
    if (contains(table->files, path))
        return;
    push(&table->files, path);
    struct elf_file *file = open_elf(path);
    strings others = {0};
    if (file->kind == FILE_UNREADABLE) {
        error("cannot read '%s': %s", path, strerror(file->error));
    } else if (file->kind == FILE_ARCHIVE) {
        read_archive(table, file);
    } else if (file->kind == FILE_OBJECT) {
        if (!read_object(table, file))
            error("'%s' is damaged, or stripped of its sections; build or install it again", path);
    } else if (is_bitcode(file)) {
        error("'%s' is LLVM bitcode, whose symbols nvgen cannot read; build it without -flto",
              path);
    } else if (!(others = referenced_files(file, library_directories)).count) {
        error("'%s' is not an object, archive, shared library or program", path);
    }
    close_elf(file);
    each (other, others)
        read_symbols(table, *other, library_directories);
}
