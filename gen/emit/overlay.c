#include "emit/overlay.h"

#include "base/files.h"
#include "emit/bases.h"
#include "emit/edited.h"
#include "emit/guards.h"
#include "emit/search.h"
#include "emit/stage.h"
#include "emit/support.h"
#include "emit/template.h"

struct overlay {
    const struct plan *plan;
    const char *directory;
    struct mirror mirror;
    include_directories search;
    struct map known;  /* the paths whose copies the build knows as outputs */
    uint64_t sum;      /* of all the other copies */
    struct map marked; /* the paths whose copies include the marker, which holds that sum */
    struct map guarded;
    struct map others;     /* the paths that other libraries have copied here */
    struct map guarded_by; /* from those with guards to the library's name */
    module_lines (*module_lines_of)(const char *path);
    const struct standalone_parts *standalone; /* or null */
};

/* What __FILE__ was: the path as the compiler put it together. */
static const char *original_name(const struct overlay *overlay, const struct copy *copy)
{
    const struct plan_request *request = overlay->plan->request;
    const struct include_directory *directory =
        is_source_name(copy->path) ? NULL : directory_for(overlay->search, copy->path);
    if (directory && !equal(directory->given, "."))
        return format("%s%s%s", directory->given, ends_with(directory->given, "/") ? "" : "/",
                      path_below(copy->path, directory->real));
    each (input, overlay->plan->unit->inputs)
        if (equal(directory_of((*input)->real_path), directory_of(copy->path)))
            return path_from(directory_of((*input)->path), base_name(copy->path));
    for (size_t i = 0; i < request->roots.count; i++)
        if (is_under(copy->path, request->roots.items[i]))
            return path_from(request->given_roots.items[i],
                             path_below(copy->path, request->roots.items[i]));
    return directory ? path_below(copy->path, directory->real) : copy->path;
}

/* A compiler's depfile has the path that it took, so a copy that a link within the include
 * directories leads to has a name that the build does not know. */
static void find_known_copies(struct overlay *overlay, strings originals)
{
    struct map holds_copies = {0};
    each (copy, overlay->mirror.copies)
        if (!(*copy)->link && !(*copy)->is_placeholder)
            map_add(&holds_copies, directory_of((*copy)->path));
    strings targets = {0};
    each (link, overlay->mirror.links)
        if (directory_for(overlay->search, (*link)->path) ||
            map_get(&holds_copies, directory_of((*link)->path)))
            push(&targets, (*link)->link);
    each (original, originals) {
        const char *real = real_path(*original);
        each (target, targets)
            real = real && !equal(real, *target) && !is_under(real, *target) ? real : NULL;
        if (real)
            map_add(&overlay->known, real);
    }
}

/* The build learns of changes to the other copies from the marker, which they include. So does
 * whatever includes one: it may have had the original before. */
static void find_marked_copies(struct overlay *overlay)
{
    each (copy, overlay->mirror.copies)
        if (!map_get(&overlay->known, (*copy)->path))
            map_add(&overlay->marked, (*copy)->path);
    each (inclusion, overlay->plan->unit->inclusions)
        if (inclusion->from && map_get(&overlay->mirror.by_path, inclusion->to->real_path) &&
            !map_get(&overlay->known, inclusion->to->real_path))
            map_add(&overlay->marked, inclusion->from->real_path);
}

static const char *marker_name(const struct overlay *overlay)
{
    return format("%s.nvgen.h", overlay->plan->name);
}

/* A file may be included in the middle of a class, so its includer has the guards' header too. */
static buffer text_of_copy(const struct overlay *overlay, const struct copy *copy)
{
    const struct guarded_file *file = map_get(&overlay->guarded, copy->path);
    const struct include_directory *directory = directory_for(overlay->search, copy->path);
    json_t *values = json_object();
    const struct standalone_parts *standalone = overlay->standalone;
    put_bytes(values, "prefix", standalone ? format("%s_NVGEN", standalone->library) : "NVGEN");
    bool has_support = standalone && map_get(&standalone->users, copy->path);
    if (standalone)
        put_bytes(values, "header", has_support ? support_name(standalone->library) : NULL);
    else if (file || copy->includes_copies)
        put_bytes(values, "header",
                  (file && file->has_expressions) ||
                          (copy->includes_copies && plan_has_expressions(overlay->plan))
                      ? "nvgen_guard_call.h"
                      : "nvgen_guard.h");
    if (map_get(&overlay->marked, copy->path))
        put_bytes(values, "marker",
                  path_from(absolute_path(overlay->directory), marker_name(overlay)));
    put_flag(values, "setjmp", file && file->calls_setjmp);
    put_flag(values, "constexpr", file && file->has_constexpr);
    put_flag(values, "system", directory && directory->is_system && !is_source_name(copy->path));
    put_bytes(values, "name", original_name(overlay, copy));

    buffer text = file ? apply_edits(file->text, file->edits) : apply_edits(copy->text, (edits){0});
    module_lines lines =
        is_source_name(copy->path) ? overlay->module_lines_of(copy->path) : (module_lines){0};
    put_flag(values, "module", is_module_unit(lines));
    if (is_module_unit(lines) && !*lines.items[0].name) /* the prologue has its `module;` */
        memset(text.items + lines.items[0].extent.start, ' ',
               lines.items[0].extent.end - lines.items[0].extent.start);

    if (has_support && is_module_unit(lines))
        put_bytes(values, "closing", support_closing(standalone->library));
    else if (has_support)
        text = with_later_support(standalone->library, text);

    buffer out = fill_template("overlay/prologue", values);
    const char *start = without_byte_order_mark(text_of(text));
    append_bytes(&out, start, text.count - (size_t)(start - text_of(text)));
    if (file && file->calls_setjmp)
        append(&out, "\n#pragma GCC diagnostic pop\n");
    return sealed(out);
}

static const char *list_name(const char *library)
{
    return format("overlay/" OVERLAY_LISTS "/%s", library);
}

/* Each entry is a path, after a '+' if the copy has guards and else a '-'. */
static strings read_list(const struct overlay *overlay, const char *library)
{
    strings paths = {0};
    buffer list = {0};
    read_file(path_from(overlay->directory, list_name(library)), &list);
    for (size_t at = 0; at < list.count; at += strlen(list.items + at) + 1)
        if (list.items[at] && list.items[at + 1] == '/' && !strstr(list.items + at, "/../"))
            push(&paths, list.items + at);
    return paths;
}

static void read_other_lists(struct overlay *overlay)
{
    strings libraries = list_directory(path_from(overlay->directory, list_name("")));
    each (library, libraries) {
        strings paths =
            equal(*library, overlay->plan->name) ? (strings){0} : read_list(overlay, *library);
        each (entry, paths) {
            map_add(&overlay->others, *entry + 1);
            if (**entry == '+')
                *map_slot(&overlay->guarded_by, *entry + 1) = (void *)*library;
        }
    }
}

static void stage_copy(struct overlay *overlay, const struct copy *copy)
{
    const char *name = copy_path(".", copy->path);
    if (copy->link) {
        stage_link(name, format("%s%s", way_up(copy->path + 1), copy->link + 1));
        return;
    }
    const char *installed =
        overlay->standalone ? map_get(&overlay->standalone->installed, copy->path) : NULL;
    if (installed) { /* a link, so that #pragma once sees one file by either path */
        stage_link(name, format("%s../include/%s", way_up(copy->path + 1), installed));
        return;
    }
    if (copy->is_gone) {
        rescue_edit(copy_path(overlay->directory, copy->path), copy->path, (buffer){0});
        stage_directory(name);
        return;
    }
    const char *other = map_get(&overlay->guarded_by, copy->path);
    if (other && map_get(&overlay->guarded, copy->path))
        error("the overlay of '%s' in '%s' has its guards in '%s' too; choose another directory "
              "with -o, or remove this one",
              other, overlay->directory, copy->path);
    if (other)
        return;
    buffer text = copy->is_placeholder ? copy->text : text_of_copy(overlay, copy);
    if (!map_get(&overlay->known, copy->path) && !copy->is_placeholder)
        overlay->sum += hash_bytes(text.items, strcspn(text.items, "\n")); /* its seal */
    if (stage_read_only(name, text) && !copy->is_placeholder)
        rescue_edit(copy_path(overlay->directory, copy->path), copy->path, text);
}

static void depend_on_directories(const struct overlay *overlay, strings *inputs)
{
    strings busy = {0};
    each (copy, overlay->mirror.copies)
        if (is_source_name((*copy)->path))
            push(&busy, directory_of((*copy)->path));
    const struct unit *unit = overlay->plan->unit;
    strings directories = directories_searched(unit, unit->sought_headers);
    push_all(&directories, overlay->mirror.directories);
    push_all(inputs, quiet_directories(directories, overlay->directory, busy));
}

static void warn_of_sources_beside(const struct overlay *overlay)
{
    struct map told = {0};
    each (input, overlay->plan->unit->inputs)
        map_add(&told, (*input)->real_path);
    each (path, overlay->mirror.beside)
        if (map_add(&told, real_path(*path)))
            note_at((struct place){.file = *path},
                    "this includes an original by its quoted path, whatever the flags; compile "
                    "its copy, %s",
                    copy_path(overlay->directory, real_path(*path)));
}

/* Ninja must know beforehand what a command changes. */
static void stage_marker(const struct overlay *overlay)
{
    buffer header = {0};
    appendf(&header, "/* This changes whenever a copy does: %016jx */\n", (uintmax_t)overlay->sum);
    stage_write(marker_name(overlay), header);
}

/* One more lies at the top, for a build that compiles its functions in a source of their own. */
static void add_support_headers(struct overlay *overlay)
{
    const struct standalone_parts *standalone = overlay->standalone;
    stage_write(format("%s.nvgen.support.h", overlay->plan->name), standalone->support);
    for (size_t i = 0, count = overlay->mirror.copies.count; i < count; i++) {
        const struct copy *copy = overlay->mirror.copies.items[i];
        if (map_get(&standalone->users, copy->link ? copy->link : copy->path))
            add_placeholder(&overlay->mirror, directory_of(copy->path),
                            support_name(standalone->library), sealed(standalone->support));
    }
}

strings stage_overlay(const struct plan *plan, struct output_request *request,
                      const struct standalone_parts *standalone)
{
    struct overlay overlay = {plan, request->directory,
                              .guarded = standalone ? standalone->guarded : emit_guards(plan, NULL),
                              .module_lines_of = request->module_lines_of,
                              .standalone = standalone};
    strings known = request->known_copies ? *request->known_copies : (strings){0};
    overlay.mirror = make_mirror(plan, &overlay.guarded, known);
    bases links =
        stage_bases(request->base_directories, plan->name, request->directory, &overlay.mirror);
    if (stage_has_failed())
        return (strings){0};
    overlay.search = find_search_path(plan, &overlay.mirror, request->flags);
    if (standalone)
        add_support_headers(&overlay);
    find_known_copies(&overlay, known);
    if (request->known_copies)
        find_marked_copies(&overlay);
    read_other_lists(&overlay);
    warn_of_sources_beside(&overlay);

    buffer list = {0};
    each (copy, overlay.mirror.copies) {
        stage_copy(&overlay, *copy);
        if (stage_has_failed())
            return (strings){0};
        push(&list, map_get(&overlay.guarded, (*copy)->path) ? '+' : '-');
        append_bytes(&list, (*copy)->path, strlen((*copy)->path) + 1);
        if (!(*copy)->link && !(*copy)->is_placeholder)
            push(&request->inputs, (*copy)->path);
    }
    strings earlier = read_list(&overlay, plan->name);
    each (entry, earlier) {
        const char *original = *entry + 1;
        if (map_get(&overlay.mirror.by_path, original) || map_get(&overlay.others, original))
            continue;
        rescue_edit(copy_path(overlay.directory, original), original, (buffer){0});
        stage_removal(copy_path(".", original));
    }
    stage_write(list_name(plan->name), list);
    stage_marker(&overlay);
    depend_on_directories(&overlay, &request->inputs);
    request->directories = overlay.mirror.directories;

    strings flags = {0};
    each (directory, overlay.search) {
        const char *flag = directory->only_quoted ? "-iquote" : "-I";
        const char *output = absolute_path(request->directory);
        push(&flags, format("%s%s", flag, portable_copy_path(links, output, directory->real)));
        if (directory->is_named)
            push(&flags, format("%s%s", flag, absolute_path(directory->given)));
    }
    return flags;
}
