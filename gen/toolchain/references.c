#include "toolchain/references.h"

#include "base/map.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <unistd.h>

enum { VERSION_INDEX = 0x7fff };

struct section {
    GElf_Shdr header;
    Elf_Data *data;
};

struct image {
    struct loaded_object *object;
    Elf *elf;
    bool is_x86_64;
    LIST(struct section) sections; /* those that are loaded */
    struct section symbols;
    Elf_Data *versions;
    strings version_names; /* by index */
    LIST(uint64_t) held;   /* sorted: see find_held */
};

struct reference {
    const struct image *user;
    const char *version;
    bool takes_address;
    struct image *provider;
    GElf_Sym definition;
};

/* All that is known of one imported name. */
struct name {
    const char *text;
    LIST(struct reference *) references;
    LIST(const struct image *) definers;
};

struct names {
    struct map by_text;
    LIST(struct name *) list;
};

static void name_version(struct image *image, unsigned index, const char *name)
{
    while (image->version_names.count <= index)
        push(&image->version_names, NULL);
    image->version_names.items[index] = name;
}

static void read_versions(struct image *image, struct section section)
{
    size_t names = section.header.sh_link;
    GElf_Verdef own;
    GElf_Verdaux own_name;
    GElf_Verneed file;
    GElf_Vernaux needed;
    for (int at = 0;
         section.header.sh_type == SHT_GNU_verdef && gelf_getverdef(section.data, at, &own);
         at += (int)own.vd_next) {
        if (!(own.vd_flags & VER_FLG_BASE) &&
            gelf_getverdaux(section.data, at + (int)own.vd_aux, &own_name))
            name_version(image, own.vd_ndx, elf_strptr(image->elf, names, own_name.vda_name));
        if ((int)own.vd_next <= 0)
            break;
    }
    for (int at = 0;
         section.header.sh_type == SHT_GNU_verneed && gelf_getverneed(section.data, at, &file);
         at += (int)file.vn_next) {
        for (int i = 0, next = at + (int)file.vn_aux;
             i < file.vn_cnt && gelf_getvernaux(section.data, next, &needed);
             i++, next += (int)needed.vna_next)
            name_version(image, needed.vna_other & VERSION_INDEX,
                         elf_strptr(image->elf, names, needed.vna_name));
        if ((int)file.vn_next <= 0)
            break;
    }
}

/* It stays mapped, for the names' sake. */
static struct image open_image(struct loaded_object *object)
{
    struct image image = {.object = object};
    int descriptor = open(object->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return image;
    image.elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    GElf_Ehdr file;
    image.is_x86_64 = gelf_getehdr(image.elf, &file) && file.e_machine == EM_X86_64;
    struct section section;
    for (Elf_Scn *at = NULL;
         (at = elf_nextscn(image.elf, at)) && gelf_getshdr(at, &section.header);) {
        section.data = section.header.sh_flags & SHF_ALLOC ? elf_getdata(at, NULL) : NULL;
        if (!section.data || !section.data->d_buf)
            continue;
        push(&image.sections, section);
        read_versions(&image, section);
        if (section.header.sh_type == SHT_DYNSYM)
            image.symbols = section;
        if (section.header.sh_type == SHT_GNU_versym)
            image.versions = section.data;
    }
    close(descriptor);
    return image;
}

/* Null past the last. */
static const char *read_symbol(const struct image *image, size_t index, GElf_Sym *symbol)
{
    if (!gelf_getsym(image->symbols.data, (int)index, symbol))
        return NULL;
    const char *name = elf_strptr(image->elf, image->symbols.header.sh_link, symbol->st_name);
    return name ? name : "";
}

static const char *version_of(const struct image *image, size_t index)
{
    GElf_Versym version;
    return gelf_getversym(image->versions, (int)index, &version) &&
                   (version & VERSION_INDEX) < image->version_names.count
               ? image->version_names.items[version & VERSION_INDEX]
               : NULL;
}

static void add_references(struct names *names, const struct image *user)
{
    LIST(struct reference *) by_index = {0};
    GElf_Sym symbol;
    for (const char *text; (text = read_symbol(user, by_index.count, &symbol));) {
        struct reference *reference = NULL;
        if (symbol.st_shndx == SHN_UNDEF && *text) {
            struct name **name = (struct name **)map_slot(&names->by_text, text);
            if (!*name)
                (*name = push(&names->list, NEW(struct name)))->text = text;
            reference = push(&(*name)->references, NEW(struct reference));
            reference->user = user;
            reference->version = version_of(user, by_index.count);
        }
        push(&by_index, reference);
    }
    size_t call = user->is_x86_64 ? R_X86_64_JUMP_SLOT : R_AARCH64_JUMP_SLOT;
    GElf_Rela entry;
    each (section, user->sections)
        for (int i = 0;
             section->header.sh_type == SHT_RELA && gelf_getrela(section->data, i, &entry); i++)
            if (GELF_R_SYM(entry.r_info) < by_index.count &&
                by_index.items[GELF_R_SYM(entry.r_info)])
                by_index.items[GELF_R_SYM(entry.r_info)]->takes_address |=
                    GELF_R_TYPE(entry.r_info) != call;
}

/* As the loader does: the first definition of the version that is asked for, or of none. */
static void add_definitions(const struct names *names, struct image *image)
{
    GElf_Sym symbol;
    const char *text;
    for (size_t i = 1; (text = read_symbol(image, i, &symbol)); i++) {
        if (symbol.st_shndx == SHN_UNDEF)
            continue;
        image->object->is_left_out |= !image->object->is_user && equal(text, "malloc");
        struct name *name = map_get(&names->by_text, text);
        if (!name)
            continue;
        push(&name->definers, image);
        const char *version = version_of(image, i);
        each (at, name->references)
            if (!(*at)->provider &&
                (!version || !(*at)->version || equal(version, (*at)->version))) {
                (*at)->provider = image;
                (*at)->definition = symbol;
            }
    }
}

static int by_value(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static void hold(struct image *image, uint64_t address)
{
    each (section, image->sections)
        if ((section->header.sh_flags & SHF_EXECINSTR) &&
            address - section->header.sh_addr < section->header.sh_size)
            push(&image->held, address);
}

/* The addresses in its code that an object for x86-64 takes without asking the loader: by `lea`, or
 * by a relative relocation, whose addend stands in the data if it is packed. */
static void find_held(struct image *image)
{
    enum {
        LEA = 0x8D,
        OPERAND_MASK = 0xC7,
        FROM_RIP = 0x05,
        LEA_BYTES = 6,
        PACKED_RELOCATIONS = 19
    };
    bool is_packed = false;
    each (section, image->sections)
        is_packed |= section->header.sh_type == PACKED_RELOCATIONS;
    push(&image->held, 0);
    each (section, image->sections) {
        const unsigned char *start = section->data->d_buf, *end = start + section->data->d_size;
        GElf_Rela entry;
        uint64_t word;
        int32_t offset;
        for (int i = 0;
             section->header.sh_type == SHT_RELA && gelf_getrela(section->data, i, &entry); i++)
            if (GELF_R_TYPE(entry.r_info) == R_X86_64_RELATIVE)
                hold(image, (uint64_t)entry.r_addend);
        for (const unsigned char *at = start;
             is_packed && (section->header.sh_flags & SHF_WRITE) && end - at >= (long)sizeof word;
             at += sizeof word) {
            memcpy(&word, at, sizeof word);
            hold(image, word);
        }
        for (const unsigned char *at = start;
             (section->header.sh_flags & SHF_EXECINSTR) &&
             (at = memchr(at, LEA, (size_t)(end - at))) && end - at >= LEA_BYTES;
             at++)
            if ((at[1] & OPERAND_MASK) == FROM_RIP) {
                memcpy(&offset, at + 2, sizeof offset);
                hold(image, section->header.sh_addr + (uint64_t)(at - start + LEA_BYTES + offset));
            }
    }
    qsort(image->held.items, image->held.count, sizeof(uint64_t), by_value);
}

/* The importer would get the wrapper's address, and the library keep the function's. Qt tells its
 * signals apart by comparing the two. */
static bool splits_address(const struct reference *reference)
{
    struct image *provider = reference->provider;
    if (!reference->takes_address || !provider->is_x86_64)
        return reference->takes_address;
    if (!provider->held.count)
        find_held(provider);
    return bsearch(&reference->definition.st_value, provider->held.items, provider->held.count,
                   sizeof(uint64_t), by_value);
}

static void settle(const struct name *name)
{
    each (definer, name->definers)
        if ((*definer)->object->is_left_out)
            return;
    struct loaded_object *provider = NULL;
    struct import import = {name->text, NULL};
    each (at, name->references) {
        const struct reference *reference = *at;
        int type = GELF_ST_TYPE(reference->definition.st_info);
        if (!reference->provider || reference->provider->object->is_user ||
            reference->user->object->is_left_out || type == STT_OBJECT || type == STT_TLS)
            continue;
        provider = provider ? provider : reference->provider->object;
        provider->serves_user |= reference->user->object->is_user;
        if (provider != reference->provider->object)
            import.obstacle = format("defined twice: other callers mean the one in %s",
                                     reference->provider->object->path);
        else if (!reference->version && name->definers.count > 1 &&
                 name->definers.items[0] == name->definers.items[1])
            import.obstacle =
                "several versions: a caller names none, and might get another from a wrapper";
        else if (!import.obstacle && splits_address(reference))
            import.obstacle =
                "address taken: the library may compare it with its own, and a wrapper has another";
    }
    if (provider)
        push(&provider->provided, import);
}

void resolve_references(loaded_objects objects)
{
    elf_version(EV_CURRENT);
    LIST(struct image) images = {0};
    struct names names = {0};
    each (object, objects)
        push(&images, open_image(object));
    each (image, images)
        if (!image->object->is_left_out)
            add_references(&names, image);
    each (image, images)
        add_definitions(&names, image);
    each (name, names.list)
        settle(*name);
}
