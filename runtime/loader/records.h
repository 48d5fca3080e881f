/* Reads the records and the indexes that nvgen_wrap.h describes. Calls no function of libc. */
#ifndef NVGEN_RECORDS_H
#define NVGEN_RECORDS_H

#include "loader/object.h"
#include "loader/table_format.h"

/* Where an offset leads; null if it is 0. */
static inline void *nvgen_follow(const int32_t *offset)
{
    return *offset ? (void *)((uintptr_t)offset + (uintptr_t)(intptr_t)*offset) : NULL;
}

static inline const struct nvgen_about *nvgen_about_of(const int32_t *record)
{
    return nvgen_follow(record + PART_ABOUT);
}

/* The strings after a site's constants. */
enum nvgen_text { TEXT_SYMBOL, TEXT_VERSION, TEXT_LABEL, TEXT_DOMAIN, TEXT_CATEGORY };
const char *nvgen_text_of(const struct nvgen_about *about, enum nvgen_text which);

static inline const struct nvgen_listing *nvgen_listings(const struct nvgen_index *index)
{
    return (const struct nvgen_listing *)(index + 1);
}

static inline struct nvgen_library *nvgen_library_of(const struct nvgen_index *index)
{
    return nvgen_follow(&index->library);
}

/* The record of that symbol, or null. The index may be null too. */
const int32_t *nvgen_index_find(const struct nvgen_index *index, struct nvgen_name name);

/* The object's next index, or null after the last. `*note` is null at first. */
const struct nvgen_index *nvgen_next_index(const struct nvgen_object *object,
                                           const ElfW(Nhdr) * *note);

/* Whether the object holds shipped wrappers. */
bool nvgen_is_filter(const struct nvgen_object *object);

#endif
