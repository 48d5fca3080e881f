/* A symbol spells its function's scopes, but a label needs more: which of them are namespaces,
 * which are inline, and whether the function is the library's own. No one symbol says so. All of
 * them are therefore surveyed first. A scope that has a constructor, a const member or a virtual
 * table, or that is some parameter's type, is a class, and an outermost scope with a strong
 * definition belongs to the library. Each export is then named by that evidence. */
#include "elf/names.h"

#include "base/files.h"
#include "elf/loader.h"

#include <ctype.h>
#include <fnmatch.h>

struct reader {
    const struct symbol_table *table;
    const char *library_name;
    named_exports items;
    struct map scopes; /* by their path, as the symbols have it */

    /* Sets of such paths. */
    struct map types;
    struct map parents; /* they hold other scopes */
    struct map owned;   /* outermost, and with a function that only this library defines */
    struct map qt_classes;
};

const char *library_name_of(const char *path)
{
    const char *soname = soname_of(path), *file = base_name(soname ? soname : path);
    const char *end = strstr(file, ".so.");
    if (!end)
        end = *extension_of(file) ? extension_of(file) - 1 : file + strlen(file);
    const char *start = starts_with(file, "lib") && end > file + 3 ? file + 3 : file;
    return printable(end > start ? copy_bytes(start, (size_t)(end - start)) : file);
}

static const char *qualify(const char *outer, const char *name)
{
    return *outer && *name ? format("%s::%s", outer, name) : *name ? name : outer;
}

static const char *path_of(const struct source_name *name)
{
    const char *path = "";
    each (part, name->scopes)
        path = qualify(path, part->text);
    return path;
}

/* A name that no "::" follows there is a type's. */
static void note_types_in(struct reader *reader, const char *parameters)
{
    for (const char *at = parameters, *end; *at; at = end + (*end != '\0')) {
        for (end = at; is_name_byte(*end) || *end == ':';)
            end++;
        if (end > at)
            map_add(&reader->types, copy_bytes(at, (size_t)(end - at)));
    }
}

/* A symbol does not say which of its scopes are classes, but the library's other symbols may. */
static void survey(struct reader *reader, const struct named_export *item)
{
    const struct source_name *name = &item->source;
    const char *path = "", *symbol = item->export->name;
    each (part, name->scopes) {
        map_add(&reader->parents, path);
        path = qualify(path, part->text);
        if (part->is_type)
            map_add(&reader->types, path);
    }
    if (name->is_member || map_get(&reader->table->adjustors, symbol))
        map_add(&reader->types, path);
    if (starts_with(symbol, "_ZT") && symbol[3] && strchr("VIS", symbol[3]))
        map_add(&reader->types, qualify(path, name->name));
    if (name->parameters)
        note_types_in(reader, name->parameters);
    if (name->parameters && name->scopes.count && !item->export->is_weak)
        map_add(&reader->owned, name->scopes.items[0].text);
    if (equal(name->name, "qt_metacall"))
        map_add(&reader->qt_classes, path);
}

static bool is_like_library(const struct reader *reader, const char *scope)
{
    return strcasestr(reader->library_name, scope);
}

/* With no evidence, a capital and nothing nested suggest a class of static functions. */
static bool is_namespace(const struct reader *reader, const char *path, const char *name)
{
    return !map_get(&reader->types, path) &&
           (!isupper((unsigned char)*name) || map_get(&reader->parents, path) ||
            is_like_library(reader, name));
}

/* Nor does it say which namespaces are inline. Those that stand for a version are. */
static bool is_version(const char *name)
{
    static const char *const patterns[] = {
        "[vV][0-9]*",  "[vV]_[0-9]*", "_[vV][0-9]*",  "__[0-9]*",     "__cxx[0-9]*",
        "__ndk[0-9]*", "lts_[0-9]*",  "debian[0-9]*", "*abi_v[0-9]*", "abi[0-9]*"};
    for (size_t i = 0; i < COUNT(patterns); i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}

static const struct scope *scope_of(struct reader *reader, const struct source_name *name)
{
    const struct scope *outer = NULL;
    const char *path = "";
    each (part, name->scopes) {
        if (!*part->text)
            continue;
        path = qualify(path, part->text);
        void **slot = map_slot(&reader->scopes, path);
        if (!*slot) {
            struct scope *scope = *slot = NEW(struct scope);
            scope->parent = outer;
            scope->is_namespace =
                (!outer || outer->is_namespace) && is_namespace(reader, path, part->text);
            bool is_inline = outer && !map_get(&reader->types, path) && is_version(part->text);
            scope->is_namespace |= is_inline;
            scope->name = is_inline ? "" : part->text;
            scope->qualified_name = qualify(outer ? outer->qualified_name : "", scope->name);
        }
        outer = *slot;
    }
    return outer;
}

/* Every library that uses an inline function or a template may export a weak copy of it. */
static bool is_borrowed(const struct reader *reader, const struct named_export *item)
{
    if (!item->export->is_weak || !item->source.whole)
        return false;
    const char *outermost = item->source.scopes.count ? item->source.scopes.items[0].text : NULL;
    if (outermost && (equal(outermost, "std") || starts_with(outermost, "__gnu_") ||
                      equal(outermost, "__cxxabiv1")))
        return !is_listed(" stdc++ c++ c++abi ", reader->library_name,
                          strlen(reader->library_name));
    if (!outermost)
        return reader->owned.count;
    return reader->owned.count && !map_get(&reader->owned, outermost) &&
           !is_like_library(reader, outermost);
}

/* The plan adds a function's adjustors to it. */
static struct map adjustors_in(const struct symbol_table *table)
{
    struct map found = {0};
    each (export, table->exports) {
        const strings *adjustors = map_get(&table->adjustors, export->name);
        for (size_t i = 0; adjustors && i < adjustors->count; i++)
            map_add(&found, adjustors->items[i]);
    }
    return found;
}

/* One for each name, of its default version if it has one. A linker script's archives hold what the
 * loader never sees. */
static void read_items(struct reader *reader)
{
    const struct symbol_table *table = reader->table;
    struct map seen = adjustors_in(table);
    for (int old = 0; old < 2; old++)
        each (export, table->exports) {
            if (export->is_old_version != old || export->is_shared < table->has_shared ||
                !*export->name || !map_add(&seen, export->name))
                continue;
            struct source_name name = read_source_name(export->name);
            /* C's gzgetc_, beside gzgetc. */
            if (!name.whole && !name.scopes.count && map_get(&table->defined, name.name))
                name.name = export->name;
            push(&reader->items, {.export = export, .source = name});
        }
}

/* Shortest first, which puts MPI_Send before PMPI_Send. */
static int by_length(const void *a, const void *b)
{
    const char *first = ((const struct named_export *)a)->export->name,
               *second = ((const struct named_export *)b)->export->name;
    return strlen(first) != strlen(second) ? (strlen(first) > strlen(second) ? 1 : -1)
                                           : -strcmp(first, second);
}

static void name_item(struct reader *reader, struct named_export *item)
{
    const struct source_name *source = &item->source;
    bool is_table = /* as in "vtable for geo::Mesh" */
        item->export->sort != EXPORT_FUNCTION && source->whole && strstr(source->whole, " for ");
    item->name = is_table ? source->whole : source->name;
    item->scope = is_table ? NULL : scope_of(reader, source);
    item->qualified_name = qualify(item->scope ? item->scope->qualified_name : "", item->name);
    item->is_borrowed = is_borrowed(reader, item);
    item->is_in_qt_class =
        reader->qt_classes.count && map_get(&reader->qt_classes, path_of(source));
}

named_exports name_exports(const struct symbol_table *table, const char *library_name)
{
    struct reader reader = {.table = table, .library_name = library_name};
    read_items(&reader);
    sort_list(reader.items, by_length);
    each (item, reader.items)
        if (item->source.whole || item->source.scopes.count)
            survey(&reader, item);
    each (item, reader.items)
        name_item(&reader, item);
    return reader.items;
}
