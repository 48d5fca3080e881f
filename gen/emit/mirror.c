/* A quoted #include looks beside its own file first. So whatever a copy includes that way is copied
 * too, and so is whatever includes a copy's original that way. */
#include "emit/mirror.h"

#include "base/files.h"

#include <errno.h>

const char *copy_path(const char *directory, const char *path)
{
    return format("%s%s", path_from(directory, "overlay"), equal(path, "/") ? "" : path);
}

static bool is_output(const char *directory)
{
    return is_directory(path_from(directory, OVERLAY_LISTS)) ||
           is_file(path_from(directory, "CMakeCache.txt"));
}

/* Eigen's and the standard library's headers have no extension. */
static bool may_be_included(const char *path)
{
    buffer text;
    if (*extension_of(path))
        return (is_header_name(path) || is_source_name(path)) &&
               !strstr(base_name(path), ".nvgen.");
    return read_file(path, &text) && strlen(text_of(text)) == text.count &&
           (strstr(text_of(text), "#include") || strstr(text_of(text), "#define") ||
            strstr(text_of(text), "#pragma"));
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
    const char *parent = follow(mirror, directory_of(path));
    if (!*name || equal(name, ".") || equal(name, ".."))
        return equal(name, "..") ? directory_of(parent) : parent;
    const char *here = path_from(parent, name), *real = real_path(here);
    struct copy *link = real && !equal(real, here) ? new_copy(mirror, here) : NULL;
    if (link)
        link->link = real;
    return real ? real : here;
}

static void add_file(void *data, const char *path);

/* In every branch of every #if, since the program's macros need not be the parse's. */
static void add_neighbours(struct mirror *mirror, const char *path, const char *text)
{
    for (const char *at = text; (at = strstr(at, "include"));) {
        at += strlen("include");
        at += strspn(at, " \t(");
        size_t length = *at == '"' ? strcspn(at + 1, "\"\r\n") : 0;
        if (!length || at[1] == '/')
            continue;
        const char *neighbour = path_from(directory_of(path), copy_bytes(at + 1, length));
        if (is_file(neighbour))
            add_file(mirror, neighbour);
    }
}

static void add_file(void *data, const char *path)
{
    struct mirror *mirror = data;
    size_t known = mirror->copies.count;
    const char *real = follow(mirror, absolute_path(path));
    struct copy *copy = new_copy(mirror, real);
    if (copy && !read_file(real, &copy->text))
        error("cannot read '%s' for the overlay: %s", path, strerror(errno));
    copy = map_get(&mirror->by_path, real);
    if (mirror->copies.count > known)
        add_neighbours(mirror, absolute_path(path), text_of(copy->text));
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

static bool quotes(const char *path, const char *name)
{
    buffer text;
    return read_file(path, &text) && strstr(text_of(text), format("\"%s\"", name));
}

/* No flag can take such a source to the copy of its header. */
static void add_sources_beside(struct mirror *mirror, const struct source *input)
{
    const char *directory = directory_of(input->path);
    strings names = list_directory(directory);
    each (name, names) {
        const char *path = path_from(directory, *name);
        if (is_source_name(path) && !strstr(*name, ".nvgen.") &&
            quotes(path, base_name(input->path)))
            push(&mirror->beside, path);
    }
}

struct mirror make_mirror(const struct plan *plan, const struct map *guarded)
{
    struct mirror mirror = {0};
    const struct unit *unit = plan->unit;
    each (root, plan->request->roots)
        push_all(&mirror.directories, walk_root(*root, add_file, &mirror));
    each (source, unit->sources)
        if ((*source)->in_scope || map_get(guarded, (*source)->real_path))
            add_file(&mirror, (*source)->path);
    each (input, unit->inputs)
        if (!is_source_name((*input)->path))
            add_sources_beside(&mirror, *input);
    each (path, mirror.beside)
        add_file(&mirror, *path);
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
