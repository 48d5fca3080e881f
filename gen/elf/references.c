#include "elf/references.h"

#include "base/map.h"
#include "elf/image.h"

struct reference {
    const struct loaded_object *user;
    const char *version;
    bool is_called;
    struct loaded_object *provider;
    GElf_Sym definition;
};

/* All that is known of one imported name. */
struct name {
    const char *text;
    LIST(struct reference *) references;
    LIST(const struct loaded_object *) definers;
};

struct names {
    struct map by_text;
    LIST(struct name *) list;
};

static void add_references(struct names *names, const struct loaded_object *object)
{
    struct image *user = object->image;
    LIST(struct reference *) by_index = {0};
    GElf_Sym symbol;
    for (const char *text; (text = read_symbol(user, by_index.count, &symbol));) {
        struct reference *reference = NULL;
        if (symbol.st_shndx == SHN_UNDEF && *text) {
            struct name **name = (struct name **)map_slot(&names->by_text, text);
            if (!*name)
                (*name = push(&names->list, NEW(struct name)))->text = text;
            reference = push(&(*name)->references, NEW(struct reference));
            reference->user = object;
            reference->version = symbol_version(user, by_index.count);
        }
        push(&by_index, reference);
    }
    size_t call = user->is_x86_64 ? R_X86_64_JUMP_SLOT : R_AARCH64_JUMP_SLOT;
    struct nvgen_call_sites sites = image_call_sites(user);
    GElf_Rela entry;
    each (section, user->sections)
        for (int i = 0;
             section->header.sh_type == SHT_RELA && gelf_getrela(section->data, i, &entry); i++) {
            size_t index = GELF_R_SYM(entry.r_info), type = GELF_R_TYPE(entry.r_info);
            struct reference *reference = index < by_index.count ? by_index.items[index] : NULL;
            if (reference)
                reference->is_called |=
                    type == call || nvgen_call_sites_of(sites, entry.r_offset).count;
        }
}

/* As the loader does: the first definition of the version that is asked for, or of none. */
static void add_definitions(const struct names *names, struct loaded_object *object)
{
    const struct image *image = object->image;
    GElf_Sym symbol;
    const char *text;
    for (size_t i = 1; (text = read_symbol(image, i, &symbol)); i++) {
        if (symbol.st_shndx == SHN_UNDEF)
            continue;
        struct name *name = map_get(&names->by_text, text);
        if (!name)
            continue;
        push(&name->definers, object);
        const char *version = symbol_version(image, i);
        each (at, name->references)
            if (!(*at)->provider &&
                (!version || !(*at)->version || equal(version, (*at)->version))) {
                (*at)->provider = object;
                (*at)->definition = symbol;
            }
    }
}

static void settle(const struct name *name)
{
    each (definer, name->definers)
        if ((*definer)->is_left_out)
            return;
    each (at, name->references) {
        const struct reference *reference = *at;
        int type = GELF_ST_TYPE(reference->definition.st_info);
        if (!reference->provider || reference->provider->is_user || reference->user->is_left_out ||
            type == STT_OBJECT || type == STT_TLS)
            continue;
        reference->provider->serves_user |= reference->user->is_user;
        push(&reference->provider->provided, {name->text, reference->is_called});
    }
}

void resolve_references(loaded_objects objects)
{
    struct names names = {0};
    each (object, objects) {
        object->image = open_image(object->path);
        if (!object->is_left_out)
            add_references(&names, object);
    }
    each (object, objects)
        add_definitions(&names, object);
    each (name, names.list)
        settle(*name);
}
