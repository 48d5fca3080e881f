#include "driver/exports.h"

#include "base/files.h"
#include "elf/addresses.h"
#include "elf/loader.h"
#include "host/compiler.h"
#include "plan/hazards.h"
#include "plan/source_name.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>

struct item {
    const struct export *export;
    struct source_name name;
    struct function *function;
};

struct reader {
    const struct symbol_table *table;
    struct unit *unit;
    bool changes_addresses; /* a caller that takes a function's address gets the wrapper's */
    LIST(struct item) items;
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
static void survey(struct reader *reader, const struct item *item)
{
    const struct source_name *name = &item->name;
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
    return strcasestr(reader->unit->library_name, scope);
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
static bool is_borrowed(const struct reader *reader, const struct item *item)
{
    if (!item->export->is_weak || !item->name.whole)
        return false;
    const char *outermost = item->name.scopes.count ? item->name.scopes.items[0].text : NULL;
    if (outermost && (equal(outermost, "std") || starts_with(outermost, "__gnu_") ||
                      equal(outermost, "__cxxabiv1")))
        return !is_listed(" stdc++ c++ c++abi ", reader->unit->library_name,
                          strlen(reader->unit->library_name));
    if (!outermost)
        return reader->owned.count;
    return reader->owned.count && !map_get(&reader->owned, outermost) &&
           !is_like_library(reader, outermost);
}

/* Why it is none of the library's functions, or null. */
static const char *why_not_own(const struct reader *reader, const struct item *item)
{
    static const char *const by_sort[] = {
        [EXPORT_DATA] = "data: it is no function",
        [EXPORT_THREAD_LOCAL] = "thread-local data: it is no function",
        [EXPORT_UNTYPED] = "no type: it may be data; name a header that declares it"};
    if (by_sort[item->export->sort])
        return by_sort[item->export->sort];
    if (item->export->version && equal(item->export->version, "GLIBC_PRIVATE"))
        return "private to the C library";
    return is_borrowed(reader, item) ? "another library's inline function or template" : NULL;
}

static bool may_be_signal(const struct reader *reader, const struct item *item)
{
    return reader->qt_classes.count && !item->name.is_structor && !item->function->is_virtual &&
           map_get(&reader->qt_classes, path_of(&item->name));
}

static void describe(struct reader *reader, struct item *item)
{
    const struct export *export = item->export;
    const struct source_name *name = &item->name;
    struct function *function = item->function = NEW(struct function);
    bool is_table = export->sort != EXPORT_FUNCTION && name->whole && strstr(name->whole, " for ");
    function->name = is_table ? name->whole : name->name;
    function->scope = is_table ? NULL : scope_of(reader, name);
    function->qualified_name =
        qualify(function->scope ? function->scope->qualified_name : "", function->name);
    function->other_name = !name->whole && name->name != export->name ? export->name : NULL;
    function->parameter_list = name->parameters;
    function->source = reader->unit->inputs.items[0];
    function->place.file = export->file;
    function->c_linkage = !name->whole && !function->scope;
    function->signature = (struct signature){.untyped = "no header", .wide = true};
    function->is_variable = export->sort != EXPORT_FUNCTION;
    function->is_virtual = map_get(&reader->table->in_tables, export->name);
    function->obstacle = why_not_own(reader, item);
    function->is_public = !function->obstacle && !export->is_hidden;
    if (!function->obstacle && reader->changes_addresses && may_be_signal(reader, item))
        function->obstacle = "may be a Qt signal, which connect() knows by its address; name the "
                             "header to wrap the class";
}

static void add_symbol(struct function *function, const struct item *item)
{
    const char *symbol = item->export->name;
    push(&function->symbols, {symbol, item->name.is_structor ? ROLE_STRUCTOR : ROLE_PLAIN, false});
    if (!function->obstacle)
        function->obstacle = export_hazard(symbol);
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
            push(&reader->items, {export, name, NULL});
        }
}

static const char *without_underscores(const char *name)
{
    name += strspn(name, "_");
    size_t length = strlen(name);
    while (length && name[length - 1] == '_')
        length--;
    return copy_bytes(name, length);
}

/* Shortest first, which puts MPI_Send before PMPI_Send. */
static int by_length(const void *a, const void *b)
{
    const char *first = ((const struct item *)a)->export->name,
               *second = ((const struct item *)b)->export->name;
    return strlen(first) != strlen(second) ? (strlen(first) > strlen(second) ? 1 : -1)
                                           : -strcmp(first, second);
}

/* An alias's calls show under the shortest of its names. A linker may also fold unrelated functions
 * that have the same code, so only like names count. The alias keeps a site too, for rules. */
static void join_aliases(struct reader *reader)
{
    typedef LIST(struct function *) function_list;
    struct map places = {0};
    each (item, reader->items) {
        const struct export *export = item->export;
        if (item->name.whole || export->sort != EXPORT_FUNCTION)
            continue;
        void **slot = map_slot(
            &places, format("%u %u %" PRIx64, export->object, export->section, export->address));
        function_list *earlier = *slot = *slot ? *slot : NEW(function_list);
        struct function *first = NULL;
        each (other, *earlier)
            if (!first && strcasestr(export->name, without_underscores((*other)->name)))
                first = *other;
        if (!first) {
            push(earlier, item->function);
            continue;
        }
        item->function->alias_of = first;
        if (!item->function->obstacle && frame_hazard(first->symbols.items[0].name))
            item->function->obstacle = format("alias of %s, which %s", first->name,
                                              frame_hazard(first->symbols.items[0].name));
        if (!item->function->obstacle)
            item->function->obstacle = first->obstacle;
        if (!item->function->obstacle && !frame_hazard(export->name))
            add_symbol(first, item);
    }
}

/* An alias comes after the function that takes its symbol. */
static int by_name(const void *a, const void *b)
{
    const struct function *first = *(struct function *const *)a,
                          *second = *(struct function *const *)b;
    int order = strcmp((first->alias_of ? first->alias_of : first)->qualified_name,
                       (second->alias_of ? second->alias_of : second)->qualified_name);
    order = order ? order : !!first->alias_of - !!second->alias_of;
    return order ? order : strcmp(first->symbols.items[0].name, second->symbols.items[0].name);
}

static bool is_used(const struct plan_request *request, const struct function *function)
{
    each (symbol, function->symbols) {
        const strings *adjustors = map_get(&request->library->adjustors, symbol->name);
        if (adjustors || map_get(&request->users->used, symbol->name))
            return true;
    }
    return function->is_virtual && function->is_public;
}

/* Only by its code: the tables of a library that binds to itself hold most of its functions.
 * gcc compares a virtual function's address only to choose a faster way to the same result. */
static void mark_held(const struct reader *reader)
{
    struct map images = {0};
    each (item, reader->items) {
        const struct export *export = item->export;
        if (!export->is_shared || item->name.is_structor || item->function->is_virtual)
            continue;
        void **image = map_slot(&images, export->file);
        *image = *image ? *image : open_image(export->file);
        item->function->is_held = code_holds(*image, export->address);
    }
}

static bool check_target(const struct symbol_table *table, const char *path, bool will_compile)
{
    if (table->lto_file && !table->has_shared)
        return failure(
            "'%s' is compiled with -flto, and does not say which symbols are functions; name its "
            "header, or build it without -flto",
            table->lto_file);
    if (!table->target)
        return failure(
            "'%s' is not for x86-64 or AArch64, and only there can nvgen forward a call without "
            "its prototype; name its header",
            path);
    static const char *machine;
    if (will_compile && !machine)
        machine = ask_compiler(compiler_command(false), STRINGS("-dumpmachine"));
    size_t length = strcspn(table->target, "-");
    if (will_compile && *machine && strncmp(machine, table->target, length) != 0)
        return failure("'%s' is for %.*s, but the compiler is for %.*s; name another in CC", path,
                       (int)length, table->target, (int)strcspn(machine, "-\n"), machine);
    return true;
}

/* With a linker script, the first file that it leads to. */
static struct source *source_of(const struct symbol_table *table)
{
    struct source *source = NEW(struct source);
    source->path = table->exports.count ? table->exports.items[0].file : table->files.items[0];
    source->real_path = real_path(source->path);
    source->is_input = source->in_scope = source->counts = true;
    return source;
}

const struct unit *unit_from_exports(const struct plan_request *request, bool will_compile)
{
    if (!request->library) {
        error("name a header, or a library with -l or --library");
        return NULL;
    }
    struct unit *unit = NEW(struct unit);
    struct reader reader = {.table = request->library,
                            .unit = unit,
                            .changes_addresses = request->mode != MODE_PRELOAD};
    struct source *source = source_of(reader.table);
    if (!check_target(reader.table, source->path, will_compile))
        return NULL;
    push(&unit->sources, source);
    push(&unit->inputs, source);
    unit->language = LANGUAGE_C; /* the wrappers', which name no type */
    unit->target = reader.table->target;
    unit->library_name = library_name_of(source->path);

    read_items(&reader);
    if (!reader.items.count)
        return unit;
    qsort(reader.items.items, reader.items.count, sizeof(struct item), by_length);
    each (item, reader.items)
        if (item->name.whole || item->name.scopes.count)
            survey(&reader, item);
    struct map variants = {0};
    LIST(struct function *) functions = {0};
    each (item, reader.items) {
        void **first = item->name.is_structor ? map_slot(&variants, item->name.whole) : NULL;
        if (first && *first) {
            item->function = *first;
            item->function->is_virtual |= !!map_get(&reader.table->in_tables, item->export->name);
        } else {
            describe(&reader, item);
            push(&functions, item->function);
        }
        if (first)
            *first = item->function;
        add_symbol(item->function, item);
    }
    join_aliases(&reader);
    if (request->mode == MODE_SHIP) /* link mode knows the callers too: see takers.h */
        mark_held(&reader);
    /* A large library's other functions would only fill the manifest, unless rules look for them.
     */
    each (function, functions)
        if (!request->users || request->rules.count || is_used(request, *function))
            push(&unit->functions, *function);
    if (unit->functions.count)
        qsort(unit->functions.items, unit->functions.count, sizeof(struct function *), by_name);
    return unit;
}
