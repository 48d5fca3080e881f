#include "elf/program.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "host/libraries.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>

struct reader {
    struct program *program;
    Elf *elf;
    LIST(struct routine *) routines; /* by address, once all are read */
    struct map by_address;
};

static void read_routines(struct reader *reader, Elf_Data *data, const GElf_Shdr *header)
{
    struct program *program = reader->program;
    program->has_symbols |= header->sh_type == SHT_SYMTAB;
    bool after_nameless =
        false; /* bfd gives no name to LTO's file, nor to its own, which is last */
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(reader->elf, header->sh_link, symbol.st_name);
        name = name ? copy_bytes(name, strcspn(name, "@")) : "";
        if (GELF_ST_TYPE(symbol.st_info) == STT_FILE) {
            program->has_lto |=
                after_nameless || equal(name, "<artificial>") || equal(name, "ld-temp.o");
            after_nameless = !*name;
        } else if (symbol.st_shndx == SHN_UNDEF) {
            map_add(&program->imports, name);
        }
        if (symbol.st_shndx == SHN_UNDEF || GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
            continue;
        void **slot = map_slot(&reader->by_address, format("%jx", (uintmax_t)symbol.st_value));
        if (!*slot) {
            *slot = push(&reader->routines, NEW(struct routine));
            *(struct routine *)*slot = (struct routine){name, symbol.st_value, symbol.st_size, {0}};
        }
        /* A static function may have a public one's name. The public ones come last. */
        *map_slot(&program->routines, name) = *slot;
    }
}

static void read_dynamic(const struct reader *reader, Elf_Data *data, const GElf_Shdr *header)
{
    struct program *program = reader->program;
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry); i++) {
        const char *text = elf_strptr(reader->elf, header->sh_link, entry.d_un.d_val);
        if (text && (entry.d_tag == DT_NEEDED || entry.d_tag == DT_AUXILIARY))
            push(entry.d_tag == DT_NEEDED ? &program->needed : &program->filters, copy(text));
        if (text && (entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH))
            push_all(&program->run_path, split(text, ":"));
    }
}

static int by_address(const void *first, const void *second)
{
    const struct routine *a = *(struct routine *const *)first,
                         *b = *(struct routine *const *)second;
    return (a->address > b->address) - (a->address < b->address);
}

/* Where the call or jump that may be at this place leads, or 0. x86 is not decoded: bytes that only
 * look like a call seldom lead to the very start of a function. */
static uint64_t target_at(const unsigned char *code, size_t left, uint64_t address, int machine)
{
    int32_t word;
    if (machine == EM_X86_64 && left >= 5 && (*code == 0xE8 || *code == 0xE9)) {
        memcpy(&word, code + 1, sizeof word);
        return address + 5 + (uint64_t)word;
    }
    if (machine == EM_X86_64 && left == 2 && *code == 0xEB) /* a tail call of a neighbour */
        return address + 2 + (uint64_t)(int8_t)code[1];
    if (machine != EM_AARCH64 || address % 4 || left < 4)
        return 0;
    memcpy(&word, code, sizeof word);
    return (word & 0x7C000000) == 0x14000000
               ? address + (uint64_t)((int32_t)((uint32_t)word << 6) / 16)
               : 0;
}

static void read_calls(const struct reader *reader, const Elf_Data *data, uint64_t start,
                       int machine)
{
    each (at, reader->routines) {
        const struct routine *caller = *at;
        uint64_t offset = caller->address - start;
        if (caller->address < start || offset > data->d_size ||
            caller->size > data->d_size - offset)
            continue;
        for (uint64_t i = 0; i < caller->size; i++) {
            struct routine wanted = {.address =
                                         target_at((const unsigned char *)data->d_buf + offset + i,
                                                   caller->size - i, caller->address + i, machine)};
            const struct routine *key = &wanted;
            struct routine **callee =
                wanted.address ? bsearch(&key, reader->routines.items, reader->routines.count,
                                         sizeof(struct routine *), by_address)
                               : NULL;
            if (callee && *callee != caller)
                push(&(*callee)->callers, caller);
        }
    }
}

struct program *read_program(const char *path)
{
    struct program *program = NEW(struct program);
    struct reader reader = {.program = program};
    program->path = path;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        error("cannot read '%s': %s", path, strerror(errno));
        return NULL;
    }
    elf_version(EV_CURRENT);
    reader.elf = is_file(path) ? elf_begin(descriptor, ELF_C_READ_MMAP, NULL) : NULL;
    GElf_Ehdr file;
    if (!gelf_getehdr(reader.elf, &file) || (file.e_type != ET_EXEC && file.e_type != ET_DYN)) {
        error("'%s' is not a linked program or a shared library", path);
        return NULL;
    }
    for (int pass = 0; pass < 2; pass++) {
        GElf_Shdr header;
        for (Elf_Scn *section = NULL;
             (section = elf_nextscn(reader.elf, section)) && gelf_getshdr(section, &header);) {
            Elf_Data *data = elf_getdata(section, NULL);
            if (!pass && (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
                read_routines(&reader, data, &header);
            else if (!pass && header.sh_type == SHT_DYNAMIC)
                read_dynamic(&reader, data, &header);
            else if (pass && (header.sh_flags & SHF_EXECINSTR) && data && data->d_buf)
                read_calls(&reader, data, header.sh_addr, file.e_machine);
        }
        if (reader.routines.count)
            qsort(reader.routines.items, reader.routines.count, sizeof(struct routine *),
                  by_address);
    }
    program->bytes.items = elf_rawfile(reader.elf, &program->bytes.count); /* so it stays open */
    return program;
}

/* The loader replaces $ORIGIN and ${ORIGIN} anywhere in a path, but not in a longer name such as
 * $ORIGINAL. */
static const char *with_origin(const char *path, const char *origin)
{
    static const char bare[] = "$ORIGIN", braced[] = "${ORIGIN}";
    buffer expanded = {0};
    while (*path) {
        size_t length = starts_with(path, braced) ? strlen(braced) : 0;
        if (starts_with(path, bare) && !isalnum((unsigned char)path[strlen(bare)]) &&
            path[strlen(bare)] != '_')
            length = strlen(bare);
        if (length)
            append(&expanded, origin);
        else
            push(&expanded, *path);
        path += length ? length : 1;
    }
    return text_of(expanded);
}

const char *find_needed(const struct program *program, const char *name, strings directories)
{
    const char *home = directory_of(real_path(program->path));
    name = with_origin(name, home);
    if (strchr(name, '/'))
        return is_file(name) ? name : NULL;
    strings places = split(variable("LD_LIBRARY_PATH") ? variable("LD_LIBRARY_PATH") : "", ":");
    push_all(&places, program->run_path);
    each (place, places)
        *place = with_origin(*place, home);
    push_all(&places, directories);
    push(&places, home);
    return find_library(format(":%s", name), places);
}
