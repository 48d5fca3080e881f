#include "elf/program.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "host/libraries.h"

#include <ctype.h>
#include <stdlib.h>

struct reader {
    struct program *program;
    LIST(struct routine *) routines; /* by address, once all are read */
    struct map by_address;
};

static void read_routines(struct reader *reader, const struct elf_section *symbols)
{
    struct program *program = reader->program;
    program->has_symbols |= symbols->header.sh_type == SHT_SYMTAB;
    /* bfd gives no name to LTO's file, nor to its own, which is last. */
    bool after_nameless = false;
    each_symbol (symbol, symbols) {
        const char *name = copy_bytes(symbol.name, strcspn(symbol.name, "@"));
        if (symbol.type == STT_FILE) {
            program->has_lto |=
                after_nameless || equal(name, "<artificial>") || equal(name, "ld-temp.o");
            after_nameless = !*name;
        } else if (symbol.section == SHN_UNDEF) {
            map_add(&program->imports, name);
        }
        if (symbol.section == SHN_UNDEF || symbol.type != STT_FUNC)
            continue;
        void **slot = map_slot(&reader->by_address, format("%jx", (uintmax_t)symbol.address));
        if (!*slot) {
            *slot = push(&reader->routines, NEW(struct routine));
            *(struct routine *)*slot = (struct routine){name, symbol.address, symbol.size, {0}};
        }
        /* A static function may have a public one's name. The public ones come last. */
        *map_slot(&program->routines, name) = *slot;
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
static uint64_t target_at(const unsigned char *code, size_t left, uint64_t address,
                          unsigned machine)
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

static void read_calls(const struct reader *reader, const struct elf_section *section)
{
    buffer code = section_bytes(section);
    uint64_t start = section->header.sh_addr;
    unsigned machine = section->file->machine;
    each (at, reader->routines) {
        const struct routine *caller = *at;
        uint64_t offset = caller->address - start;
        if (caller->address < start || offset > code.count || caller->size > code.count - offset)
            continue;
        for (uint64_t i = 0; i < caller->size; i++) {
            struct routine wanted = {.address =
                                         target_at((const unsigned char *)code.items + offset + i,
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
    const struct elf_file *file = open_elf(path);
    if (file->kind == FILE_UNREADABLE) {
        error("cannot read '%s': %s", path, strerror(file->error));
        return NULL;
    }
    if (file->type != ET_EXEC && file->type != ET_DYN) {
        error("'%s' is not a linked program or a shared library", path);
        return NULL;
    }
    if (file->is_damaged) {
        error("'%s' is damaged; build or install it again", path);
        return NULL;
    }
    struct reader reader = {.program = NEW(struct program)};
    reader.program->file = file;
    each_section (section, file)
        if (section.header.sh_type == SHT_SYMTAB || section.header.sh_type == SHT_DYNSYM)
            read_routines(&reader, &section);
    sort_list(reader.routines, by_address);
    each_section (section, file)
        if (section.header.sh_flags & SHF_EXECINSTR)
            read_calls(&reader, &section);
    return reader.program;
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
    const char *home = directory_of(real_path(program->file->path));
    name = with_origin(name, home);
    if (strchr(name, '/'))
        return is_file(name) ? name : NULL;
    strings places = split(variable("LD_LIBRARY_PATH") ? variable("LD_LIBRARY_PATH") : "", ":");
    push_all(&places, program->file->linkage.run_path);
    each (place, places)
        *place = with_origin(*place, home);
    push_all(&places, directories);
    push(&places, home);
    return find_library(format(":%s", name), places);
}
