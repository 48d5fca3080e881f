/* The indexes that say which functions get a range: those of preloaded wrappers, which the user has
 * named, and under --auto a table for each object. All of this needs nvgen_hold_objects. */
#ifndef NVGEN_TABLES_H
#define NVGEN_TABLES_H

#include "loader/loaded.h"
#include "loader/table_format.h"

/* A list of compiled wrappers, which are never unloaded. */
struct nvgen_named {
    const struct nvgen_index *index; /* of a table's companion, null until that is opened */
    struct nvgen_named *next;
    const char *path; /* of a companion */
    bool is_tried;
};

/* The preloaded ones, in the order of loading. */
const struct nvgen_named *nvgen_first_named(void);

/* The record in the first of the list that has one, or null. */
const int32_t *nvgen_find_among(const struct nvgen_named *list, struct nvgen_name name);

/* Reads the directory of --auto's tables from the environment. */
void nvgen_tables_find(void);

/* Takes the indexes and the tables of the pending objects. Gives the path of compiled wrappers that
 * must be opened before this is called again, or null when all is there. */
const char *nvgen_tables_gather(void);

/* Those of table_format.h. An object that has no table is left out. */
static inline bool nvgen_has_flag(const struct nvgen_loaded *loaded, uint32_t flag)
{
    return (loaded->table ? loaded->table->flags : TABLE_LEFT_OUT) & flag;
}

#endif
