#include "elf/symbols.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "host/libraries.h"

#include <ar.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <unistd.h>

enum { VERSION_HIDDEN = 0x8000, VERSION_INDEX = 0x7fff, LONGEST_SCRIPT = 64 * 1024 };

struct object {
    struct symbol_table *table;
    Elf *elf;
    const char *path;
    bool is_linked, is_program;
    Elf_Data *symbol_versions;
    strings version_names; /* by index */
};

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
    void **slot = map_slot(&table->adjustors, format("_Z%s", target));
    *slot = *slot ? *slot : NEW(strings);
    if (!contains(*(strings *)*slot, name))
        push((strings *)*slot, name);
}

static void define(struct symbol_table *table, const char *name, struct version version)
{
    void **slot = map_slot(&table->defined, name);
    struct definition *definition = *slot = *slot ? *slot : NEW(struct definition);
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

static void read_version_names(struct object *object, Elf_Data *data, const GElf_Shdr *header)
{
    GElf_Verdef version;
    GElf_Verdaux first;
    for (int at = 0; gelf_getverdef(data, at, &version); at += (int)version.vd_next) {
        const char *name = gelf_getverdaux(data, at + (int)version.vd_aux, &first)
                               ? elf_strptr(object->elf, header->sh_link, first.vda_name)
                               : NULL;
        while (object->version_names.count <= version.vd_ndx)
            push(&object->version_names, NULL);
        if (name && !(version.vd_flags & VER_FLG_BASE)) {
            name = object->version_names.items[version.vd_ndx] = copy(name);
            if (!contains(object->table->version_names, name))
                push(&object->table->version_names, name);
        }
        if ((int)version.vd_next <= 0)
            break;
    }
}

static struct version version_of(const struct object *object, int symbol)
{
    GElf_Versym version;
    if (!object->symbol_versions || !gelf_getversym(object->symbol_versions, symbol, &version))
        return (struct version){NULL, true};
    unsigned index = version & VERSION_INDEX;
    return (struct version){index < object->version_names.count ? object->version_names.items[index]
                                                                : NULL,
                            !(version & VERSION_HIDDEN)};
}

static void add_export(const struct object *object, const char *name, const GElf_Sym *symbol,
                       struct version version)
{
    int type = GELF_ST_TYPE(symbol->st_info), visibility = GELF_ST_VISIBILITY(symbol->st_other);
    if (symbol->st_shndx == SHN_ABS) /* a version's name, or a number */
        return;
    push(&object->table->exports,
         {.name = name,
          .file = object->path,
          .sort = type == STT_FUNC || type == STT_GNU_IFUNC ? EXPORT_FUNCTION
                  : type == STT_TLS                         ? EXPORT_THREAD_LOCAL
                  : type == STT_NOTYPE                      ? EXPORT_UNTYPED
                                                            : EXPORT_DATA,
          .object = object->table->objects,
          .section = symbol->st_shndx,
          .address = symbol->st_value,
          .version = version.name,
          .is_weak = GELF_ST_BIND(symbol->st_info) != STB_GLOBAL,
          .is_hidden = visibility == STV_HIDDEN || visibility == STV_INTERNAL,
          .is_shared = object->is_linked,
          .is_old_version = !version.is_default});
}

typedef LIST(GElf_Sym) symbol_list;

static int by_address(const void *a, const void *b)
{
    const GElf_Sym *first = a, *second = b;
    return first->st_value >= second->st_value + second->st_size  ? 1
           : first->st_value + first->st_size <= second->st_value ? -1
                                                                  : 0;
}

static symbol_list virtual_tables_in(const struct object *object, Elf_Scn *section, size_t names)
{
    symbol_list tables = {0};
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
        const char *name = symbol.st_size ? elf_strptr(object->elf, names, symbol.st_name) : NULL;
        if (name && starts_with(name, "_ZTV"))
            push(&tables, symbol);
    }
    if (tables.count)
        qsort(tables.items, tables.count, sizeof symbol, by_address);
    return tables;
}

static void read_pointers(const struct object *object, Elf_Data *data, const GElf_Shdr *header)
{
    Elf_Scn *section = elf_getscn(object->elf, header->sh_link);
    GElf_Shdr symbols;
    GElf_Rela relocation;
    GElf_Sym symbol;
    if (!gelf_getshdr(section, &symbols))
        return;
    symbol_list tables = virtual_tables_in(object, section, symbols.sh_link);
    for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
        uint64_t type = GELF_R_TYPE(relocation.r_info);
        const char *name = (type == R_X86_64_64 || type == R_AARCH64_ABS64) &&
                                   gelf_getsym(elf_getdata(section, NULL),
                                               (int)GELF_R_SYM(relocation.r_info), &symbol)
                               ? elf_strptr(object->elf, symbols.sh_link, symbol.st_name)
                               : NULL;
        if (!name || !starts_with(name, "_Z"))
            continue;
        if (!map_get(&object->table->in_tables, name))
            map_add(&object->table->in_tables, copy(name));
        GElf_Sym word = {.st_value = relocation.r_offset, .st_size = 1};
        if (tables.count && !map_get(&object->table->in_virtual_tables, name) &&
            bsearch(&word, tables.items, tables.count, sizeof word, by_address))
            map_add(&object->table->in_virtual_tables, copy(name));
    }
}

static const char *target_of(const GElf_Ehdr *file)
{
    if (file->e_ident[EI_CLASS] != ELFCLASS64 || file->e_ident[EI_DATA] != ELFDATA2LSB)
        return NULL;
    return file->e_machine == EM_X86_64    ? "x86_64-linux"
           : file->e_machine == EM_AARCH64 ? "aarch64-linux"
                                           : NULL;
}

static void read_table(const struct object *object, Elf_Data *data, const GElf_Shdr *header)
{
    bool exports = (header->sh_type == SHT_DYNSYM) == object->is_linked;
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(object->elf, header->sh_link, symbol.st_name);
        if (!name || GELF_ST_BIND(symbol.st_info) == STB_LOCAL ||
            (object->table->only && !map_get(object->table->only, name)))
            continue;
        name = copy_bytes(name, strcspn(name, "@"));
        /* What a program took from an archive is there because it is called. */
        if (symbol.st_shndx == SHN_UNDEF || object->is_program)
            map_add(&object->table->used, name);
        bool is_data =
            GELF_ST_TYPE(symbol.st_info) == STT_OBJECT || GELF_ST_TYPE(symbol.st_info) == STT_TLS;
        if (symbol.st_shndx == SHN_UNDEF || !exports)
            continue;
        add_export(object, name, &symbol, version_of(object, i));
        if (!is_data)
            define(object->table, name, version_of(object, i));
    }
}

/* gcc's table for the linker: a name, a group's name, then 14 bytes that start with the kind. */
static void read_lto_table(struct symbol_table *table, const Elf_Data *data)
{
    enum { FIXED_BYTES = 14, UNDEFINED = 2, WEAK_UNDEFINED = 3 };
    const char *at = copy_bytes(data->d_buf, data->d_size), *end = at + data->d_size;
    while (at < end) {
        const char *name = at;
        for (int skipped = 0; skipped < 2 && at < end; skipped++)
            at += strlen(at) + 1;
        if (end - at < FIXED_BYTES)
            return;
        if (*at == UNDEFINED || *at == WEAK_UNDEFINED)
            map_add(&table->used, name);
        else
            define(table, name, (struct version){NULL, true});
        at += FIXED_BYTES;
    }
}

static bool is_program(Elf *elf, const GElf_Ehdr *file)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP)
            return true;
    return file->e_type == ET_EXEC;
}

/* False if it has no sections to read. Versions come first, since the symbols refer to them. */
static bool read_object(struct symbol_table *table, Elf *elf, const char *path)
{
    GElf_Ehdr file;
    GElf_Shdr header;
    size_t names;
    if (!gelf_getehdr(elf, &file) || elf_getshdrstrndx(elf, &names) != 0 || !elf_nextscn(elf, NULL))
        return false;
    struct object object = {.table = table,
                            .elf = elf,
                            .path =
                                strstr(path, "/../") && real_path(path) ? real_path(path) : path,
                            .is_linked = file.e_type != ET_REL,
                            .is_program = is_program(elf, &file)};
    if (!table->objects++)
        table->target = target_of(&file);
    table->has_shared |= file.e_type == ET_DYN;
    for (int pass = 0; pass < 2; pass++)
        for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
            if (!gelf_getshdr(section, &header))
                return false;
            const char *name = elf_strptr(elf, names, header.sh_name);
            if (!pass && header.sh_type == SHT_GNU_versym) {
                object.symbol_versions = elf_getdata(section, NULL);
            } else if (!pass && header.sh_type == SHT_GNU_verdef) {
                read_version_names(&object, elf_getdata(section, NULL), &header);
            } else if (pass && (header.sh_type == SHT_DYNSYM || header.sh_type == SHT_SYMTAB)) {
                read_table(&object, elf_getdata(section, NULL), &header);
            } else if (pass && header.sh_type == SHT_RELA && object.is_linked && !table->only) {
                read_pointers(&object, elf_getdata(section, NULL), &header);
            } else if (pass && name && starts_with(name, ".gnu.lto_.symtab")) {
                const Elf_Data *data = elf_getdata(section, NULL);
                if (data && data->d_buf)
                    read_lto_table(table, data);
                table->lto_file = path;
            }
        }
    return true;
}

static bool is_bitcode(Elf *elf)
{
    size_t size;
    const char *bytes = elf_rawfile(elf, &size);
    return bytes && size >= 4 && memcmp(bytes, "BC\xC0\xDE", 4) == 0;
}

/* Of clang's LTO objects only the archive's index can be read, and it has no references. */
static void read_archive(struct symbol_table *table, Elf *archive, int descriptor, const char *path)
{
    bool has_bitcode = false;
    Elf_Cmd command = ELF_C_READ_MMAP;
    for (Elf *member; (member = elf_begin(descriptor, command, archive)); elf_end(member)) {
        has_bitcode |= is_bitcode(member);
        if (elf_kind(member) == ELF_K_ELF && !read_object(table, member, path))
            error("'%s' has a damaged member; build or install it again", path);
        command = elf_next(member);
    }
    if (!has_bitcode)
        return;
    table->lto_file = table->opaque_file = path;
    for (const Elf_Arsym *symbol = elf_getarsym(archive, NULL); symbol && symbol->as_name; symbol++)
        define(table, copy(symbol->as_name), (struct version){NULL, true});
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

static strings referenced_files(Elf *elf, const char *path, strings directories)
{
    size_t size;
    const char *bytes = elf_rawfile(elf, &size);
    if (bytes && size >= SARMAG && memcmp(bytes, "!<thin>\n", SARMAG) == 0)
        return thin_archive_members(bytes, size, path);
    if (bytes && size <= LONGEST_SCRIPT)
        return script_inputs(copy_bytes(bytes, size), path, directories);
    return (strings){0};
}

void read_symbols(struct symbol_table *table, const char *path, strings library_directories)
{
    if (contains(table->files, path))
        return;
    push(&table->files, path);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        error("cannot read '%s': %s", path, strerror(errno));
        return;
    }
    elf_version(EV_CURRENT);
    Elf *elf = is_file(path) ? elf_begin(descriptor, ELF_C_READ_MMAP, NULL) : NULL;
    strings others = {0};
    if (elf_kind(elf) == ELF_K_AR)
        read_archive(table, elf, descriptor, path);
    else if (elf_kind(elf) == ELF_K_ELF && !read_object(table, elf, path))
        error("'%s' is damaged, or stripped of its sections; build or install it again", path);
    else if (elf_kind(elf) != ELF_K_ELF && is_bitcode(elf))
        error("'%s' is LLVM bitcode, whose symbols nvgen cannot read; build it without -flto",
              path);
    else if (elf_kind(elf) != ELF_K_ELF &&
             !(others = referenced_files(elf, path, library_directories)).count)
        error("'%s' is not an object, archive, shared library or program", path);
    elf_end(elf);
    close(descriptor);
    each (other, others)
        read_symbols(table, *other, library_directories);
}
