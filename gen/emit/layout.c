#include "emit/layout.h"

#include "base/files.h"
#include "emit/mirror.h"
#include "host/compiler.h"

/* What DIR/include stands for. Programs must name a header as before, so that is the include
 * directory above this one, unless this is one itself or holds one. */
static const char *top_for(const struct plan *plan, const char *directory)
{
    strings searched = include_directories_in(plan->unit->flags);
    const char *above = NULL;
    each (given, searched) {
        const char *real = real_path(*given);
        if (real && (equal(real, directory) || is_under(real, directory)))
            return directory;
        if (real && is_under(directory, real) && (!above || is_under(real, above)))
            above = real;
    }
    return above && !equal(base_name(directory), "include") ? above : directory;
}

bool has_sources(const struct plan *plan)
{
    each (input, plan->unit->inputs)
        if (is_source_name((*input)->path))
            return true;
    return false;
}

/* A source that a header includes, as some do for their templates, is one of the headers. */
static bool is_only_compiled(const struct unit *unit, const char *path)
{
    if (!is_source_name(path))
        return false;
    each (inclusion, unit->inclusions)
        if (inclusion->from && !is_source_name(inclusion->from->path) &&
            equal(inclusion->to->real_path, path))
            return false;
    each (input, unit->inputs)
        if (equal((*input)->real_path, path))
            return true;
    return false;
}

const char *standalone_name(const struct plan *plan, const char *path)
{
    if (is_only_compiled(plan->unit, path))
        return NULL;
    strings directories = plan->request->roots;
    each (input, plan->unit->inputs)
        if (!plan->request->roots.count && !is_source_name((*input)->path))
            push(&directories, directory_of((*input)->real_path));
    const char *outermost = NULL;
    each (directory, directories)
        if (is_under(path, *directory) && (!outermost || is_under(outermost, *directory)))
            outermost = *directory;
    return outermost ? path_below(path, top_for(plan, outermost)) : NULL;
}

static void place(struct layout *layout, struct placed_file file)
{
    void **slot = map_slot(&layout->by_name, file.name);
    if (*slot && !equal(*slot, file.path))
        error(
            "'%s' and '%s' would both be include/%s; name a directory that holds both with --root",
            (char *)*slot, file.path, file.name);
    else if (strchr(file.path, '\n'))
        error("'%s' has a line break in its path; rename it", printable(file.path));
    else if (!*slot)
        push(&layout->files, file);
    *slot = (void *)file.path;
}

/* Every file, since no original will be there to fall back on. */
static void place_directory(struct layout *layout, const struct plan *plan, const char *directory)
{
    const char *output = real_path(plan->request->directory);
    strings names = list_directory(directory);
    push(&layout->directories, directory);
    each (name, names) {
        const char *path = path_from(directory, *name), *real = real_path(path);
        if (**name == '.' || !real || is_output(real) || equal(real, output) ||
            is_only_compiled(plan->unit, real))
            continue;
        const char *link = *link_target(path) ? standalone_name(plan, real) : NULL;
        if (link || is_file(path))
            place(layout, (struct placed_file){path, standalone_name(plan, path), link});
        else if (is_directory(path) && !*link_target(path))
            place_directory(layout, plan, path);
        else if (is_directory(path))
            warning_at((struct place){.file = path},
                       "this link leads to no directory under a root, and is left out");
    }
}

/* Whether only the library's own sources can reach a file that is not among the headers. */
static bool is_private(const struct plan *plan, const struct source *source)
{
    each (inclusion, plan->unit->inclusions)
        if (inclusion->from && equal(inclusion->to->real_path, source->real_path) &&
            standalone_name(plan, inclusion->from->real_path))
            return false;
    return has_sources(plan);
}

struct layout make_layout(const struct plan *plan, const struct map *guarded)
{
    struct layout layout = {0};
    if (contains(plan->request->roots, real_path(plan->request->directory))) {
        error("the output directory '%s' is a root; choose another with -o",
              plan->request->directory);
        return layout;
    }
    each (root, plan->request->roots)
        place_directory(&layout, plan, *root);
    if (!plan->request->roots.count) {
        struct mirror mirror = make_mirror(plan, guarded, (strings){0});
        each (at, mirror.copies) {
            const char *name = standalone_name(plan, (*at)->path);
            if (name && !(*at)->is_placeholder && is_file((*at)->path) &&
                (!is_source_name(name) || map_get(guarded, (*at)->path)))
                place(&layout, (struct placed_file){(*at)->path, name,
                                                    (*at)->link ? standalone_name(plan, (*at)->link)
                                                                : NULL});
        }
    }
    each (source, plan->unit->sources) {
        const char *name = standalone_name(plan, (*source)->real_path);
        if (map_get(guarded, (*source)->real_path) && !(name && map_get(&layout.by_name, name)) &&
            !is_private(plan, *source))
            error_at((struct place){.file = (*source)->path},
                     "this file has ranges, but is not among the standalone headers; name its "
                     "directory with --root, or skip its functions");
    }
    return layout;
}
