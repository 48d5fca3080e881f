#include "emit/standalone.h"

#include "base/files.h"
#include "core/palette.h"
#include "emit/escape.h"
#include "emit/guards.h"
#include "emit/layout.h"
#include "emit/mirror.h"
#include "emit/overlay.h"
#include "emit/shown.h"
#include "emit/stage.h"
#include "emit/template.h"
#include "host/compiler.h"

#include <inttypes.h>

struct standalone {
    struct guard_dialect dialect; /* first, so that one leads to the other */
    const struct plan *plan;
    const char *directory;
    json_t *values;             /* of the support header */
    struct map slots, groups;   /* to their numbers, as text */
    struct map guarded, users;  /* real paths; the users include the support header */
    struct map earlier, staged; /* names under DIR/include */
    uint64_t sum;               /* of the slots */
    buffer list;
};

/* Where the support header keeps what the tool has answered for a name. */
static const char *slot_for(struct standalone *all, const char *sort, const char *domain,
                            const char *name)
{
    const char *key = format("%s\n%s\n%s", sort, domain, name);
    void **slot = map_slot(&all->slots, key);
    if (*slot)
        return *slot;
    all->sum = all->sum * 31 + hash_bytes(key, strlen(key));
    return *slot = format("%zu", all->slots.count - 1);
}

/* A domain and a category in it. A category's number goes by its name, so that libraries that share
 * a domain agree on it, and lies clear of those of the runtime and of hand-written code. */
static const char *group_for(struct standalone *all, const struct settings *settings)
{
    const char *domain = settings->domain, *category = settings->category ? settings->category : "";
    void **slot = map_slot(&all->groups, format("%s\n%s", domain, category));
    if (*slot)
        return *slot;
    json_t *group = add_object(json_object_get(all->values, "groups"));
    put_text(group, "domain", domain);
    put_text(group, "category", category);
    put_bytes(group, "domain_slot", slot_for(all, "domain", domain, ""));
    put_bytes(group, "category_slot", slot_for(all, "category", domain, category));
    put_number(group, "number",
               *category ? 100000 + hash_bytes(category, strlen(category)) % 1000000000 : 0);
    return *slot = format("%zu", all->groups.count - 1);
}

/* The arguments of the support header's `begin`. */
static const char *site_arguments(struct guard_dialect *dialect, const char *label,
                                  const struct settings *settings)
{
    static const char *const kinds[] = {
        [KIND_SCOPED] = "nvgen_scoped", [KIND_UNIQUE] = "nvgen_unique", [KIND_MARK] = "nvgen_mark"};
    struct standalone *all = (struct standalone *)dialect;
    const char *group = group_for(all, settings);
    buffer quoted = {0};
    escape_string(&quoted, as_utf8(label));
    return format("%s, %s, 0x%08" PRIX32 "u, %s, %s", kinds[settings->kind], text_of(quoted),
                  settings->color ? settings->color : palette_color(as_utf8(label)), group,
                  slot_for(all, "label", settings->domain, label));
}

static const char *showing(struct guard_dialect *dialect, const struct site *site,
                           const char *arguments)
{
    return showing_guard(((struct standalone *)dialect)->values, site, arguments);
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

/* Past the end of a line, and of the comments and continuations that start on it. */
static const char *next_line(const char *at)
{
    for (; *at && *at != '\n'; at++)
        if (starts_with(at, "/*") && strstr(at + 2, "*/"))
            at = strstr(at + 2, "*/") + 1;
        else if (starts_with(at, "//"))
            at += strcspn(at, "\n") - 1;
    return at + (*at != '\0');
}

static bool is_directive(const char *line, const char *start)
{
    line += strspn(line, " \t");
    return *line == '#' && starts_with(line + 1 + strspn(line + 1, " \t"), start);
}

/* Whether the #if branch that a line is in, if any, lasts to the end of the file. */
static bool governs_the_rest(const char *line)
{
    for (int depth = 0; *line; line = next_line(line)) {
        depth += is_directive(line, "if") - is_directive(line, "endif");
        if (depth < 0 || (!depth && is_directive(line, "el")))
            return depth < 0 && !*skip_comments(next_line(line));
    }
    return true;
}

/* A blank line before all code and includes can take an #include, and then no line moves. */
static const char *free_line(const char *text)
{
    for (const char *line = text; *line; line = next_line(line)) {
        const char *first = line + strspn(line, " \t\r"), *next = next_line(line);
        if (*first == '\n')
            return governs_the_rest(line) ? line : NULL;
        if (is_directive(line, "include") || memchr(line, '\\', (size_t)(next - line)) ||
            (*first != '#' && skip_comments(line) < next))
            break;
    }
    return NULL;
}

static buffer with_guards(const struct standalone *all, const char *real, buffer original)
{
    const struct guarded_file *file = map_get(&all->guarded, real);
    buffer text = file ? apply_edits(file->text, file->edits) : original, out = {0};
    const char *start = without_byte_order_mark(text_of(text));
    bool calls_setjmp = file && file->calls_setjmp;
    const char *line = calls_setjmp ? NULL : free_line(start);
    if (line) {
        unsigned offset = (unsigned)(line - text_of(text));
        edits include = {0};
        push(&include, {offset, format("#include \"%s\"", get_text(all->values, "header")), 0});
        return apply_edits(text, include);
    }
    put_flag(all->values, "setjmp", calls_setjmp);
    out = fill_template("standalone/prologue", all->values);
    append_bytes(&out, start, text.count - (size_t)(start - text_of(text)));
    if (calls_setjmp)
        append(&out, text_of(fill_template("standalone/epilogue", all->values)));
    return out;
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

static void stage_file(struct standalone *all, const struct placed_file *file, buffer support)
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
    const char *beside = path_from(directory_of(file->name), get_text(all->values, "header"));
    if (is_user && !map_get(&all->staged, beside))
        stage_read_only(claim(all, beside, "-"), support);
}

/* Its symbols are named after its tables, so that two versions of a library keep theirs apart. */
static buffer support_header(struct standalone *all)
{
    each (source, all->plan->unit->sources) {
        const struct guarded_file *file = map_get(&all->guarded, (*source)->real_path);
        if (file && file->has_constexpr)
            put_flag(all->values, "constexpr", true);
    }
    put_bytes(all->values, "own",
              format("nvgen_%s_%08" PRIx32, get_text(all->values, "name"), (uint32_t)all->sum));
    put_number(all->values, "slot_count", all->slots.count);
    return fill_template("standalone/support", all->values);
}

/* Sources and private headers go into an overlay, and NAME.cflags leads the compiler there. */
static void stage_sources(struct standalone *all, const struct layout *layout, buffer support,
                          struct output_request *request)
{
    struct standalone_parts parts = {all->dialect.prefix, get_text(all->values, "header"), support,
                                     .guarded = all->guarded, .users = all->users};
    each (file, layout->files)
        if (!file->link)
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
    const char *name = standalone_prefix(plan);
    struct standalone all = {.dialect = {format("%s_NVGEN", name), site_arguments, showing},
                             .plan = plan,
                             .directory = request->directory,
                             .values = json_object()};
    put_bytes(all.values, "name", name);
    put_bytes(all.values, "header", format("%s.nvgen.h", name));
    put_array(all.values, "groups");
    all.guarded = emit_guards(plan, &all.dialect);
    struct layout layout = make_layout(plan, &all.guarded);
    refuse_runtime_headers(plan);
    if (stage_has_failed())
        return;
    find_users(&all);

    buffer list = {0}, support = support_header(&all);
    read_file(path_from(all.directory, list_name(&all)), &list);
    strings lines = split(text_of(list), "\n"), earlier = {0};
    for (size_t i = 0; i < lines.count; i += 2)
        if (!strstr(format("/%s", lines.items[i]), "/../") && *lines.items[i] != '/' &&
            map_add(&all.earlier, lines.items[i]))
            push(&earlier, lines.items[i]);
    each (file, layout.files) {
        stage_file(&all, file, support);
        if (stage_has_failed())
            return;
        push(&request->inputs, file->path);
    }
    each (gone, earlier)
        if (!map_get(&all.staged, *gone))
            stage_removal(path_from("include", *gone));
    stage_write(list_name(&all), all.list);
    if (has_sources(plan))
        stage_sources(&all, &layout, support, request);
    push_all(&request->directories, layout.directories);
    push_all(&request->inputs, quiet_directories(layout.directories, all.directory, (strings){0}));
}
