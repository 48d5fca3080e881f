#include "driver/exports.h"

#include "base/files.h"
#include "elf/addresses.h"
#include "elf/names.h"
#include "host/compiler.h"
#include "plan/hazards.h"

#include <inttypes.h>

/* The variants of a constructor or a destructor share their function. */
struct item {
    const struct named_export *named;
    struct function *function;
};

struct reader {
    const struct symbol_table *table;
    struct unit *unit;
    bool changes_addresses; /* a caller that takes a function's address gets the wrapper's */
    LIST(struct item) items;
};

/* Why it is none of the library's functions, or null. */
static const struct reason *why_not_own(const struct named_export *named)
{
    static const enum reason_kind by_sort[] = {[EXPORT_DATA] = REASON_DATA,
                                               [EXPORT_THREAD_LOCAL] = REASON_THREAD_LOCAL_DATA,
                                               [EXPORT_UNTYPED] = REASON_NO_TYPE};
    if (named->export->sort != EXPORT_FUNCTION)
        return because(by_sort[named->export->sort]);
    if (named->export->version && equal(named->export->version, "GLIBC_PRIVATE"))
        return because(REASON_PRIVATE_TO_LIBC);
    return named->is_borrowed ? because(REASON_BORROWED) : NULL;
}

static struct function *describe(const struct reader *reader, const struct named_export *named)
{
    const struct export *export = named->export;
    const struct source_name *name = &named->source;
    struct function *function = NEW(struct function);
    function->name = named->name;
    function->scope = named->scope;
    function->qualified_name = named->qualified_name;
    function->other_name = !name->whole && name->name != export->name ? export->name : NULL;
    function->parameter_list = name->parameters;
    function->source = reader->unit->inputs.items[0];
    function->place.file = export->file;
    function->c_linkage = !name->whole && !function->scope;
    function->signature = (struct signature){.untyped = "no header", .wide = true};
    function->is_variable = export->sort != EXPORT_FUNCTION;
    function->is_virtual = map_get(&reader->table->in_tables, export->name);
    function->obstacle = why_not_own(named);
    function->is_public = !function->obstacle && !export->is_hidden;
    bool may_be_signal = named->is_in_qt_class && !name->is_structor && !function->is_virtual;
    if (!function->obstacle && reader->changes_addresses && may_be_signal)
        function->obstacle = because(REASON_MAY_BE_QT_SIGNAL);
    return function;
}

static void add_symbol(struct function *function, const struct named_export *named)
{
    const char *symbol = named->export->name;
    push(&function->symbols,
         {symbol, named->source.is_structor ? ROLE_STRUCTOR : ROLE_PLAIN, false});
    if (!function->obstacle)
        function->obstacle = export_hazard(symbol);
}

static const char *without_underscores(const char *name)
{
    name += strspn(name, "_");
    size_t length = strlen(name);
    while (length && name[length - 1] == '_')
        length--;
    return copy_bytes(name, length);
}

/* An alias's calls show under the shortest of its names. A linker may also fold unrelated functions
 * that have the same code, so only like names count. The alias keeps a site too, for rules. */
static void join_aliases(struct reader *reader)
{
    typedef LIST(struct function *) function_list;
    struct map places = {0};
    each (item, reader->items) {
        const struct export *export = item->named->export;
        if (item->named->source.whole || export->sort != EXPORT_FUNCTION)
            continue;
        const char *place =
            format("%u %u %" PRIx64, export->object, export->section, export->address);
        function_list *earlier = map_value(&places, place, function_list);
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
            item->function->obstacle =
                because(REASON_ALIAS, first->name, frame_hazard(first->symbols.items[0].name));
        if (!item->function->obstacle)
            item->function->obstacle = first->obstacle;
        if (!item->function->obstacle && !frame_hazard(export->name))
            add_symbol(first, item->named);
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
        const struct export *export = item->named->export;
        if (!export->is_shared || item->named->source.is_structor || item->function->is_virtual)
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

    named_exports exports = name_exports(reader.table, unit->library_name);
    struct map variants = {0};
    LIST(struct function *) functions = {0};
    each (named, exports) {
        void **first = named->source.is_structor ? map_slot(&variants, named->source.whole) : NULL;
        struct function *function = first ? *first : NULL;
        if (!function)
            function = push(&functions, describe(&reader, named));
        if (first)
            *first = function;
        function->is_virtual |= !!map_get(&reader.table->in_tables, named->export->name);
        add_symbol(function, named);
        push(&reader.items, {named, function});
    }
    join_aliases(&reader);
    if (request->mode == MODE_SHIP) /* link mode knows the callers too: see takers.h */
        mark_held(&reader);
    /* A large library's other functions would only fill the manifest, unless rules look for them.
     */
    each (function, functions)
        if (!request->users || request->rules.count || is_used(request, *function))
            push(&unit->functions, *function);
    sort_list(unit->functions, by_name);
    return unit;
}
