#include "loader/tables.h"

#include "core/environment.h"
#include "loader/records.h"
#include "loader/server.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A table that has been mapped. It serves its file at any address. */
struct mapped {
    struct nvgen_entry entry;
    const struct table_header *table;
    struct nvgen_named *companions;
    struct mapped *next_with_companions;
};

static const char *directory;
static struct nvgen_table mapped_tables;
static struct mapped *with_companions;
static struct nvgen_named *named;

const struct nvgen_named *nvgen_first_named(void)
{
    return named;
}

const int32_t *nvgen_find_among(const struct nvgen_named *list, struct nvgen_name name)
{
    const int32_t *record = NULL;
    for (; list && !record; list = list->next)
        record = nvgen_index_find(list->index, name);
    return record;
}

void nvgen_tables_find(void)
{
    const char *value = nvgen_variable(TABLES_VARIABLE);
    directory = value && *value ? nvgen_copy(&nvgen_held_arena, value) : NULL;
}

static const struct table_header *map_file(uint64_t key)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" TABLE_NAME, directory, key);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    const struct table_header *table =
        size < sizeof *table ? MAP_FAILED : mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (table != MAP_FAILED && table->size != size)
        munmap((void *)table, size);
    else if (table != MAP_FAILED)
        return table;
    return NULL;
}

static struct mapped *add_mapped(uint64_t key)
{
    const struct table_header *table = map_file(key);
    struct mapped *mapped = table ? nvgen_held_allocate(sizeof *mapped) : NULL;
    if (!mapped)
        return NULL;
    mapped->entry.key = key;
    mapped->table = table;
    nvgen_table_add(&mapped_tables, &mapped->entry, &nvgen_held_arena);
    struct nvgen_named **link = &mapped->companions;
    for (const char *path = nvgen_follow(&table->companions);
         *path && (*link = nvgen_held_allocate(sizeof **link)); path += strlen(path) + 1) {
        (*link)->path = path;
        link = &(*link)->next;
    }
    if (mapped->companions) {
        mapped->next_with_companions = with_companions;
        with_companions = mapped;
    }
    for (const char *text = nvgen_follow(&table->messages); *text; text += strlen(text) + 1)
        nvgen_server_send(*text, text + 1, NULL);
    return mapped;
}

static bool take_table(struct nvgen_loaded *loaded)
{
    const struct mapped *mapped =
        CONTAINER(nvgen_table_find(&mapped_tables, loaded->file_key), struct mapped, entry);
    if (!mapped && !(mapped = add_mapped(loaded->file_key)))
        return false;
    loaded->table = mapped->table;
    loaded->is_runtime = mapped->table->flags & TABLE_LEFT_OUT;
    loaded->companions = mapped->companions;
    return true;
}

/* The server says why it could not write a table. */
static void take_tables(struct nvgen_loaded *from, const struct nvgen_loaded *end)
{
    static bool has_warned;
    const struct nvgen_loaded *missing = NULL;
    for (struct nvgen_loaded *loaded = from; loaded != end; loaded = loaded->next) {
        if (loaded->table || loaded->has_asked || take_table(loaded))
            continue;
        char name[sizeof "0123456789abcdef"];
        snprintf(name, sizeof name, TABLE_NAME, loaded->file_key);
        nvgen_server_send(MESSAGE_TABLE, name, loaded->object.path, NULL);
        missing = missing ? missing : loaded;
    }
    if (!missing)
        return;
    if (!nvgen_server_flush() && !has_warned) {
        has_warned = true;
        nvgen_warn(
            "--auto leaves out %s, and any other library that it has not met before: this "
            "process cannot reach 'nvgen run', which has ended, or belongs to another user or host",
            missing->object.path);
    }
    for (struct nvgen_loaded *loaded = from; loaded != end; loaded = loaded->next) {
        if (!loaded->table && !loaded->has_asked)
            take_table(loaded);
        loaded->has_asked = true;
    }
}

/* Whether the index is that of a table's compiled wrappers, which serve that library alone. */
static bool take_companion(const struct nvgen_loaded *loaded, const struct nvgen_index *index)
{
    for (struct mapped *mapped = with_companions; mapped; mapped = mapped->next_with_companions)
        for (struct nvgen_named *companion = mapped->companions; companion;
             companion = companion->next)
            if (nvgen_same_text(companion->path, loaded->object.path)) {
                companion->index = index;
                return true;
            }
    return false;
}

/* With new wrappers, every object has calls to redirect again. */
static void add_named(const struct nvgen_index *index)
{
    struct nvgen_named **link = &named;
    while (*link && (*link)->index != index)
        link = &(*link)->next;
    if (*link || !(*link = nvgen_held_allocate(sizeof **link)))
        return;
    (*link)->index = index;
    for (struct nvgen_loaded *loaded = nvgen_first_loaded(); loaded; loaded = loaded->next)
        loaded->is_pending = true;
}

static void take_indexes(struct nvgen_loaded *loaded)
{
    const ElfW(Nhdr) *note = NULL;
    for (const struct nvgen_index *index; (index = nvgen_next_index(&loaded->object, &note));) {
        if (nvgen_library_of(index)->mode != NVGEN_MODE_PRELOAD)
            continue;
        if (take_companion(loaded, index))
            loaded->has_asked = true;
        else
            add_named(index);
    }
}

const char *nvgen_tables_gather(void)
{
    struct nvgen_loaded *program = nvgen_first_loaded();
    for (struct nvgen_loaded *loaded = program; loaded; loaded = loaded->next)
        if (loaded->is_pending)
            take_indexes(loaded);
    if (!directory || !program)
        return NULL;
    take_tables(program, program->next);
    if (nvgen_has_flag(program, TABLE_LAUNCHER))
        return NULL;
    take_tables(program->next, NULL);
    for (struct mapped *mapped = with_companions; mapped; mapped = mapped->next_with_companions)
        for (struct nvgen_named *companion = mapped->companions; companion;
             companion = companion->next)
            if (!companion->is_tried) {
                companion->is_tried = true;
                return companion->path;
            }
    return NULL;
}
