#include "loader/choose.h"

#include "loader/guarded.h"
#include "loader/records.h"
#include "loader/tables.h"

const int32_t *nvgen_named_record(struct nvgen_name name)
{
    return nvgen_find_among(nvgen_first_named(), name);
}

/* What a library that is left out opens, such as MPI's components, is a part of it. So is what a
 * tool brings with it. */
static bool is_watched(const struct nvgen_loaded *user)
{
    for (const struct nvgen_loaded *at = user; at; at = at->opener)
        if (nvgen_has_flag(at, TABLE_LEFT_OUT) || nvgen_has_flag(at->root, TABLE_LEFT_OUT))
            return false;
    return true;
}

static bool is_host_of(const struct nvgen_loaded *user, const struct nvgen_loaded *provider)
{
    for (const struct nvgen_loaded *at = user->opener; at; at = at->opener)
        if (at == provider)
            return true;
    return false;
}

/* A virtual table does not tell a library's own calls from those of others. They are worth their
 * ranges in the libraries that the program or a plugin itself was linked with. */
static bool is_direct(const struct nvgen_loaded *provider)
{
    return provider->root == provider ||
           nvgen_object_needs(&provider->root->object, &provider->object);
}

/* Such a function stands in for one of the C library's, and is called wherever that is. A version
 * that is only kept for old programs does not count. */
static bool is_defined_by_runtime(struct nvgen_name name)
{
    for (const struct nvgen_loaded *loaded = nvgen_first_loaded(); loaded && loaded->is_initial;
         loaded = loaded->next)
        if (loaded->is_runtime && nvgen_object_may_define(&loaded->object, name) &&
            nvgen_object_pick(&loaded->object, name, NULL, false))
            return true;
    return false;
}

#define STANDS_IN "\0\0the C library or another runtime defines it too; -l adds its library anyway"

static const struct skipped {
    int32_t record[PARTS];
    struct nvgen_about about;
    char texts[sizeof STANDS_IN];
} stands_in = {{[PART_ABOUT] = offsetof(struct skipped, about) - PART_ABOUT * sizeof(int32_t)},
               {.flags = NVGEN_IS_SKIPPED},
               STANDS_IN};

static const int32_t *automatic_record(const struct nvgen_reference *reference,
                                       const struct nvgen_loaded *provider)
{
    const struct nvgen_loaded *user = reference->user;
    bool is_whole = nvgen_has_flag(provider, TABLE_WHOLE);
    if (nvgen_has_flag(provider, TABLE_LEFT_OUT) || !is_watched(user))
        return NULL;
    if (!is_whole && (is_host_of(user, provider) ||
                      (user == provider && !(reference->is_data && is_direct(provider)))))
        return NULL;
    const int32_t *record = nvgen_find_among(provider->companions, reference->name);
    if (!record)
        record = nvgen_index_find(nvgen_follow(&provider->table->index), reference->name);
    if (!record || is_whole)
        return record;
    if (user == provider && !(nvgen_about_of(record)->flags & NVGEN_IS_VIRTUAL))
        return NULL;
    return is_defined_by_runtime(reference->name) ? stands_in.record : record;
}

/* What is left of such an object's references to the function are its wrapper's own. */
static bool has_linked_wrapper(const struct nvgen_reference *reference)
{
    const ElfW(Nhdr) *note = NULL;
    for (const struct nvgen_index *index;
         (index = nvgen_next_index(&reference->user->object, &note));)
        if (nvgen_library_of(index)->mode == NVGEN_MODE_LINK &&
            nvgen_index_find(index, reference->name))
            return true;
    return false;
}

bool nvgen_may_choose(const struct nvgen_reference *reference)
{
    return is_watched(reference->user) || nvgen_named_record(reference->name);
}

const int32_t *nvgen_choose(const struct nvgen_reference *reference, struct nvgen_loaded *provider)
{
    if (provider->is_program || provider->is_filter)
        return NULL;
    const int32_t *record = nvgen_named_record(reference->name);
    if (!record)
        record = automatic_record(reference, provider);
    return record && !has_linked_wrapper(reference) &&
                   !nvgen_is_guarded(provider, nvgen_about_of(record), reference->name)
               ? record
               : NULL;
}

uint32_t nvgen_definition_in(const struct nvgen_loaded *provider,
                             const struct nvgen_reference *reference)
{
    if (!nvgen_object_find(&provider->object, reference->name).count)
        return 0;
    const char *version = nvgen_symbol_version(&reference->user->object, reference->symbol);
    return nvgen_object_pick(&provider->object, reference->name, version, reference->symbol);
}

/* The loader looks in the global objects first, and then in those that came with the user. */
static int distance(const struct nvgen_loaded *user, const struct nvgen_loaded *provider)
{
    if (provider->is_global)
        return 0;
    return provider->root == user->root || nvgen_object_needs(&user->object, &provider->object) ? 1
                                                                                                : 2;
}

struct nvgen_prospect nvgen_prospect_of(const struct nvgen_reference *reference)
{
    struct nvgen_prospect prospect = {0};
    for (struct nvgen_loaded *loaded = nvgen_first_loaded(); loaded; loaded = loaded->next) {
        if (!nvgen_object_may_define(&loaded->object, reference->name) ||
            !nvgen_definition_in(loaded, reference))
            continue;
        prospect.has_rivals = prospect.provider;
        prospect.is_wanted = prospect.is_wanted || nvgen_choose(reference, loaded);
        if (!prospect.provider ||
            distance(reference->user, loaded) < distance(reference->user, prospect.provider))
            prospect.provider = loaded;
    }
    return prospect;
}
