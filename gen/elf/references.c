#include "elf/references.h"

#include "base/map.h"
#include "elf/image.h"

struct reference {
    const struct loaded_object *user;
    const char *version;
    bool is_called, is_data;
    struct loaded_object *provider;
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
    const struct elf_file *user = object->image->file;
    LIST(struct reference *) by_index = {0};
    push(&by_index, NULL);
    each_symbol (symbol, &user->dynamic_symbols) {
        struct reference *reference = NULL;
        if (symbol.section == SHN_UNDEF && *symbol.name) {
            struct name **name = (struct name **)map_slot(&names->by_text, symbol.name);
            if (!*name)
                (*name = push(&names->list, NEW(struct name)))->text = symbol.name;
            reference = push(&(*name)->references, NEW(struct reference));
            reference->user = object;
            reference->version = symbol_version(user, symbol.index).name;
        }
        push(&by_index, reference);
    }
    size_t call = user->machine == EM_X86_64 ? R_X86_64_JUMP_SLOT : R_AARCH64_JUMP_SLOT;
    struct nvgen_call_sites sites = image_call_sites(object->image);
    each (table, user->dynamic_relocations)
        each_relocation (entry, table)
            if (entry.symbol < by_index.count && by_index.items[entry.symbol])
                by_index.items[entry.symbol]->is_called |=
                    entry.type == call || nvgen_call_sites_of(sites, entry.offset).count;
}

/* As the loader does: the first definition of the version that is asked for, or of none. */
static void add_definitions(const struct names *names, struct loaded_object *object)
{
    const struct elf_file *file = object->image->file;
    each_symbol (symbol, &file->dynamic_symbols) {
        struct name *name =
            symbol.section == SHN_UNDEF ? NULL : map_get(&names->by_text, symbol.name);
        if (!name)
            continue;
        push(&name->definers, object);
        const char *version = symbol_version(file, symbol.index).name;
        each (at, name->references)
            if (!(*at)->provider &&
                (!version || !(*at)->version || equal(version, (*at)->version))) {
                (*at)->provider = object;
                (*at)->is_data = symbol.type == STT_OBJECT || symbol.type == STT_TLS;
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
        if (!reference->provider || reference->provider->is_user || reference->user->is_left_out ||
            reference->is_data)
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
