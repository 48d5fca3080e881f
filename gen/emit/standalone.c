#include "emit/standalone.h"

#include "base/files.h"
#include "core/palette.h"
#include "emit/guards.h"
#include "emit/layout.h"
#include "emit/literals.h"
#include "emit/mirror.h"
#include "emit/overlay.h"
#include "emit/stage.h"
#include "emit/support.h"
#include "emit/template.h"
#include "host/compiler.h"
#include "plan/expressions.h"

#include <inttypes.h>

struct standalone {
    const struct plan *plan;
    const char *library, *directory;
    buffer support;
    struct map guarded, users;  /* real paths; the users include the support header */
    struct map earlier, staged; /* names under DIR/include */
    buffer list;
};

/* The most texts that an expression copies, for which its guard must have room. */
static size_t copies_in(const struct expression *expression)
{
    static const char *const absent[] = {"nvgen_called_by", "nvgen_among"};
    const struct probe *probe = &expression->probe;
    for (size_t i = 0; i < COUNT(absent); i++)
        if (mentions(probe->code, absent[i]))
            error_at(probe->place, "standalone headers have no %s; compute the value without it",
                     absent[i]);
    size_t count = probe->bounds.count + (probe->sort >= VALUE_TEXT);
    for (const char *at = probe->code; (at = strstr(at, "nvgen_text")); at++)
        count++;
    return count;
}

/* It goes by the name, so that libraries that share a domain agree on it, and lies clear of the
 * numbers of the runtime and of hand-written code. */
static uint32_t category_number(const char *category)
{
    return *category ? 100000 + hash_bytes(category, strlen(category)) % 1000000000 : 0;
}

/* What the support header's macros take for a site: see templates/standalone/guards.in. */
static const char *site_arguments(const char *label, const struct settings *settings,
                                  const struct expressions *expressions)
{
    static const int kinds[] = {[KIND_SCOPED] = 0, [KIND_UNIQUE] = 1, [KIND_MARK] = 2};
    const char *category = settings->category ? settings->category : "";
    const char *head = format("%d%08" PRIX32 "%08" PRIX32 "%s", kinds[settings->kind],
                              settings->color ? settings->color : palette_color(as_utf8(label)),
                              category_number(category), label);
    const char *site = parts_literal(STRINGS(head, settings->domain, category), expressions);
    const char *arguments = format("%d, 0x%016" PRIx64 "u, %s", kinds[settings->kind],
                                   hash_bytes(site, strlen(site)), site);
    if (!expressions)
        return arguments;
    size_t copies = expressions->condition ? copies_in(expressions->condition) : 0;
    each (field, expressions->fields)
        copies += copies_in(*field);
    return format("%zu, %s", copies, arguments);
}

/* A file may be included in the middle of a class, so its includers have the support header too. */
static void find_users(struct standalone *all)
{
    const struct unit *unit = all->plan->unit;
    each (source, unit->sources)
        if (map_get(&all->guarded, (*source)->real_path))
            map_add(&all->users, (*source)->real_path);
    for (size_t known = 0; known < all->users.count;) {
        known = all->users.count;
        each (inclusion, unit->inclusions)
            if (inclusion->from && map_get(&all->users, inclusion->to->real_path))
                map_add(&all->users, inclusion->from->real_path);
    }
}

static void refuse_runtime_headers(const struct plan *plan)
{
    each (inclusion, plan->unit->inclusions) {
        const char *name = base_name(inclusion->to->path);
        if (inclusion->from &&
            (inclusion->from->in_scope || standalone_name(plan, inclusion->from->real_path)) &&
            (equal(name, "nvgen.h") || equal(name, "nvgen.hpp")))
            error_at((struct place){.file = inclusion->from->path},
                     "this includes %s, which the users of standalone headers do not have; turn "
                     "its ranges into annotations and phases",
                     name);
    }
}

static buffer with_guards(const struct standalone *all, const char *real, buffer original)
{
    const struct guarded_file *file = map_get(&all->guarded, real);
    return with_support(all->library, file ? apply_edits(file->text, file->edits) : original, file);
}

/* The list has a line with each file's name, and one with its original's path. CMake reads it. */
static const char *list_name(const struct standalone *all)
{
    return format(OVERLAY_LISTS "/%s", all->plan->name);
}

/* Gives the file's name in the output. */
static const char *claim(struct standalone *all, const char *name, const char *original)
{
    const char *staged = path_from("include", name), *path = path_from(all->directory, staged);
    if (path_exists(path) && !map_get(&all->earlier, name))
        error("'%s' is there already, and is not one of the standalone headers of %s; choose "
              "another directory with -o",
              path, all->plan->name);
    map_add(&all->staged, name);
    appendf(&all->list, "%s\n%s\n", name, original);
    return staged;
}

static void stage_file(struct standalone *all, const struct placed_file *file)
{
    const char *name = claim(all, file->name, file->path), *real = real_path(file->path);
    bool is_user = map_get(&all->users, real);
    buffer text = {0};
    if (file->link)
        stage_link(name, format("%s%s", way_up(file->name), file->link));
    else if (!read_file(file->path, &text))
        error("cannot read '%s': %s", file->path, why_unread());
    else
        stage_read_only(name, is_user ? with_guards(all, real, text) : text);

    /* One in each directory, so that a header finds it wherever it is installed or linked to. */
    const char *beside = path_from(directory_of(file->name), support_name(all->library));
    if (is_user && !map_get(&all->staged, beside))
        stage_read_only(claim(all, beside, "-"), all->support);
}

/* Sources and private headers go into an overlay, and NAME.cflags leads the compiler there. */
static void stage_sources(struct standalone *all, const struct layout *layout,
                          struct output_request *request)
{
    struct standalone_parts parts = {all->library, all->support, .guarded = all->guarded,
                                     .users = all->users};
    /* A build that knows the copies, or names a base, compiles from the overlay alone. It gets real
     * ones, which keep their originals' __FILE__ and tell it when they change. */
    each (file, layout->files)
        if (!file->link && !request->known_copies && !request->base_directories.count)
            *map_slot(&parts.installed, file->path) = (void *)file->name;
    json_t *values = json_object();
    strings flags = stage_overlay(all->plan, request, &parts);
    push_all(&flags, flags_from(absolute_path("."), request->flags, false));
    if (request->standard)
        push(&flags, request->standard);
    put_byte_list(values, "flags", flags);
    stage_write(format("%s.cflags", all->plan->name), fill_template("cflags", values));
}

void stage_standalone(const struct plan *plan, struct output_request *request)
{
    const char *library = standalone_prefix(plan);
    struct standalone all = {plan, library, request->directory, .support = support_header(library)};
    struct guard_dialect dialect = {library, site_arguments, with_own_names};
    all.guarded = emit_guards(plan, &dialect);
    struct layout layout = make_layout(plan, &all.guarded);
    refuse_runtime_headers(plan);
    if (stage_has_failed())
        return;
    find_users(&all);

    buffer list = {0};
    read_file(path_from(all.directory, list_name(&all)), &list);
    strings lines = split(text_of(list), "\n"), earlier = {0};
    for (size_t i = 0; i < lines.count; i += 2)
        if (!strstr(format("/%s", lines.items[i]), "/../") && *lines.items[i] != '/' &&
            map_add(&all.earlier, lines.items[i]))
            push(&earlier, lines.items[i]);
    each (file, layout.files) {
        stage_file(&all, file);
        if (stage_has_failed())
            return;
        push(&request->inputs, file->path);
    }
    each (gone, earlier)
        if (!map_get(&all.staged, *gone))
            stage_removal(path_from("include", *gone));
    stage_write(list_name(&all), all.list);
    if (has_sources(plan) || request->known_copies)
        stage_sources(&all, &layout, request);
    push_all(&request->directories, layout.directories);
    push_all(&request->inputs, quiet_directories(layout.directories, all.directory, (strings){0}));
}
