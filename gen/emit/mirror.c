/* A quoted #include looks beside its own file first. So whatever a copy includes that way is copied
 * too, and so is whatever includes a copy's original that way. */
#include "emit/mirror.h"

#include "base/files.h"

const char *copy_path(const char *directory, const char *path)
{
    return format("%s%s", path_from(directory, "overlay"), equal(path, "/") ? "" : path);
}

bool is_output(const char *directory)
{
    return is_directory(path_from(directory, OVERLAY_LISTS)) ||
           is_file(path_from(directory, "CMakeCache.txt"));
}

strings quiet_directories(strings directories, const char *output, strings busy)
{
    struct map left_out = {0};
    strings quiet = {0};
    each (directory, busy)
        map_add(&left_out, *directory);
    map_add(&left_out, real_path("."));
    output = real_path(output);
    each (directory, directories) {
        const char *real = real_path(*directory);
        if (real && !map_get(&left_out, real) && !equal(real, output) && !is_under(output, real))
            push(&quiet, real);
    }
    return quiet;
}

strings walk_root(const char *root, void (*found)(void *data, const char *path), void *data)
{
    strings directories = STRINGS(root), names = list_directory(root);
    each (name, names) {
        const char *path = path_from(root, *name), *real = real_path(path);
        if (**name == '.' || !real)
            continue;
        if (!is_directory(path) && is_file(path) && may_be_included(path))
            found(data, path);
        else if (is_directory(path) && equal(real, path) && !is_output(path))
            push_all(&directories, walk_root(path, found, data));
    }
    return directories;
}

static struct copy *new_copy(struct mirror *mirror, const char *path)
{
    void **slot = map_slot(&mirror->by_path, path);
    if (*slot)
        return NULL;
    struct copy *copy = *slot = NEW(struct copy);
    copy->path = path;
    push(&mirror->copies, copy);
    return copy;
}

/* Links stay links, so that #pragma once still sees one file. Gives the real path. */
static const char *follow(struct mirror *mirror, const char *path)
{
    const char *name = base_name(path);
    if (equal(path, "/"))
        return path;
    const char *directory = directory_of(path), *parent = map_get(&mirror->followed, directory);
    if (!parent) {
        parent = follow(mirror, directory);
        *map_slot(&mirror->followed, directory) = (void *)parent;
    }
    if (equal(name, ".."))
        keep_directory(mirror, parent);
    if (!*name || equal(name, ".") || equal(name, ".."))
        return equal(name, "..") ? directory_of(parent) : parent;
    const char *here = path_from(parent, name), *real = real_path(here);
    struct copy *link = real && !equal(real, here) ? new_copy(mirror, here) : NULL;
    if (link)
        push(&mirror->links, link)->link = real;
    return real ? real : here;
}

/* In every branch of every #if, since the program's macros need not be the parse's. A name may also
 * be a macro's value. */
static strings neighbours_of(const char *path, const char *text)
{
    strings found = {0};
    for (const char *at = text; (at = strchr(at, '#'));) {
        at += 1 + strspn(at + 1, " \t");
        const char *quote = at + strcspn(at, "\"\r\n");
        size_t length = *quote == '"' ? strcspn(quote + 1, "\"\r\n") : 0;
        if (!length || quote[1] == '/')
            continue;
        const char *neighbour = path_from(directory_of(path), copy_bytes(quote + 1, length));
        if ((starts_with(at, "include") || is_header_name(neighbour)) && is_file(neighbour))
            push(&found, neighbour);
    }
    return found;
}

static void add_file(void *data, const char *path)
{
    struct mirror *mirror = data;
    buffer text = {0};
    size_t known = mirror->copies.count;
    const struct copy *earlier =
        real_path(path) ? map_get(&mirror->by_path, real_path(path)) : NULL;
    if (earlier)
        text = earlier->text;
    else if (!read_file(path, &text))
        error("cannot read '%s' for the overlay: %s", path, why_unread());
    if (!earlier && !is_source_name(path) && has_include_next(text_of(text)))
        return;
    struct copy *copy = new_copy(mirror, follow(mirror, absolute_path(path)));
    if (copy)
        copy->text = text;
    strings neighbours = mirror->copies.count > known
                             ? neighbours_of(absolute_path(path), text_of(text))
                             : (strings){0};
    each (neighbour, neighbours)
        add_file(mirror, *neighbour);
}

static bool has_copy(const struct mirror *mirror, const struct source *source)
{
    return source && map_get(&mirror->by_path, source->real_path);
}

static void add_includers(struct mirror *mirror, const struct unit *unit)
{
    for (size_t known = 0; known < mirror->copies.count;) {
        known = mirror->copies.count;
        each (inclusion, unit->inclusions) {
            if (inclusion->directory || !inclusion->from ||
                !(has_copy(mirror, inclusion->from) || has_copy(mirror, inclusion->to)))
                continue;
            add_file(mirror, inclusion->from->path);
            add_file(mirror, path_from(directory_of(inclusion->from->path), inclusion->name));
        }
    }
}

struct candidate {
    const char *path;
    strings neighbours;
};

typedef LIST(struct candidate) candidates;

static void find_candidates(candidates *list, const char *directory, int depth)
{
    strings names = list_directory(directory);
    each (name, names) {
        const char *path = path_from(directory, *name);
        buffer text;
        if (**name != '.' && depth && is_directory(path) && !is_output(path))
            find_candidates(list, path, depth - 1);
        else if (**name != '.' && *extension_of(path) && may_be_included(path) &&
                 read_file(path, &text))
            push(list, {path, neighbours_of(path, text_of(text))});
    }
}

/* Files near a FILE that the parse did not see would take a program back to the originals. */
static void add_unseen_includers(struct mirror *mirror, const struct unit *unit)
{
    candidates list = {0};
    struct map directories = {0};
    each (input, unit->inputs) {
        const char *directory = directory_of((*input)->path);
        if (!is_source_name((*input)->path) && map_add(&directories, directory))
            find_candidates(&list, directory, !ends_with(directory, "/usr/include"));
    }
    for (size_t known = 0; known < mirror->copies.count;) {
        known = mirror->copies.count;
        each (candidate, list)
            each (neighbour, candidate->neighbours) {
                if (!candidate->path || !map_get(&mirror->by_path, real_path(*neighbour)))
                    continue;
                add_file(mirror, candidate->path);
                if (is_source_name(candidate->path))
                    push(&mirror->beside, candidate->path);
                candidate->path = NULL;
            }
    }
}

void add_placeholder(struct mirror *mirror, const char *directory, const char *name, buffer text)
{
    struct copy *copy = new_copy(mirror, path_from(follow(mirror, absolute_path(directory)), name));
    if (copy)
        *copy = (struct copy){copy->path, .text = text, .is_placeholder = true};
}

void keep_directory(struct mirror *mirror, const char *path)
{
    add_placeholder(mirror, path, ".nvgen-directory", (buffer){0});
}

struct mirror make_mirror(const struct plan *plan, const struct map *guarded, strings wanted)
{
    struct mirror mirror = {0};
    const struct unit *unit = plan->unit;
    each (root, plan->request->roots)
        push_all(&mirror.directories, walk_root(*root, add_file, &mirror));
    each (source, unit->sources)
        if ((*source)->in_scope || map_get(guarded, (*source)->real_path))
            add_file(&mirror, (*source)->path);
    each (path, wanted) {
        struct copy *gone =
            **path == '/' && !path_exists(*path) ? new_copy(&mirror, follow(&mirror, *path)) : NULL;
        if (gone)
            gone->is_gone = gone->is_placeholder = true;
        else if (is_file(*path))
            add_file(&mirror, *path);
    }
    add_unseen_includers(&mirror, unit);
    add_includers(&mirror, unit);

    each (inclusion, unit->inclusions) {
        struct copy *to = map_get(&mirror.by_path, inclusion->to->real_path);
        struct copy *from =
            inclusion->from ? map_get(&mirror.by_path, inclusion->from->real_path) : NULL;
        if (to && inclusion->directory)
            follow(&mirror, absolute_path(path_from(inclusion->directory, inclusion->name)));
        if (to && from)
            from->includes_copies = true;
    }
    return mirror;
}
