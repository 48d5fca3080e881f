#include "loader/records.h"

#include <stddef.h>

const char *nvgen_text_of(const struct nvgen_about *about, enum nvgen_text which)
{
    const volatile char *text = (const char *)(about + 1); /* or the loop becomes a strlen */
    for (int left = which; left;)
        left -= !*text++;
    return (const char *)text;
}

const int32_t *nvgen_index_find(const struct nvgen_index *index, struct nvgen_name name)
{
    if (!index)
        return NULL;
    const struct nvgen_listing *listings = nvgen_listings(index);
    unsigned first = 0;
    for (unsigned end = index->count; first < end;) {
        unsigned middle = first + (end - first) / 2;
        if (listings[middle].hash < name.hash)
            first = middle + 1;
        else
            end = middle;
    }
    for (; first < index->count && listings[first].hash == name.hash; first++) {
        const int32_t *record = nvgen_follow(&listings[first].record);
        if (nvgen_same_text(nvgen_text_of(nvgen_about_of(record), TEXT_SYMBOL), name.text))
            return record;
    }
    return NULL;
}

const struct nvgen_index *nvgen_next_index(const struct nvgen_object *object,
                                           const ElfW(Nhdr) * *note)
{
    *note = nvgen_object_note(object, "nvgen", NVGEN_ABI, *note);
    return *note ? nvgen_follow(nvgen_note_contents(*note)) : NULL;
}

bool nvgen_is_filter(const struct nvgen_object *object)
{
    const ElfW(Nhdr) *note = NULL;
    const struct nvgen_index *index = nvgen_next_index(object, &note);
    return index && nvgen_library_of(index)->mode == NVGEN_MODE_SHIP;
}
