#include "driver/gaps.h"

#include "base/files.h"
#include "driver/outline.h"
#include "host/compiler.h"

typedef LIST(struct extent) extents;

struct search {
    struct unit *unit;
    const struct parse_request *request;
    strings directories;    /* where an #include may find a file in scope */
    struct map read;        /* the real paths that some parse has read */
    struct map unread;      /* those of other files, to whether they hold a function */
    struct map definitions; /* real path to the extents of those that were parsed */
    struct map bodiless;    /* qualified name to a function whose body no parse saw */
};

static outline outline_of(const char *path)
{
    buffer text = {0};
    read_file(path, &text);
    each (byte, text) /* as a compiler takes a NUL */
        if (!*byte)
            *byte = ' ';
    return read_outline(text_of(text));
}

static bool is_skipped(const struct source *source, unsigned offset)
{
    unsigned times = 0;
    each (extent, source->skipped)
        times += extent->start < offset && offset < extent->end;
    return times && times >= source->readings;
}

/* The conditions inside the outermost have not been tried yet. */
static const struct outline_branch *unseen_around(const struct source *source,
                                                  const struct outline_branch *branch)
{
    const struct outline_branch *outer = branch ? unseen_around(source, branch->parent) : NULL;
    return outer ? outer : branch && is_skipped(source, branch->offset) ? branch : NULL;
}

/* No flag makes host code of `#if 0`, or of what is for the device alone. */
static bool is_out_of_reach(const struct outline_branch *branch)
{
    if (!branch)
        return false;
    /* Each term of a conjunction on a line, less its spaces and parentheses. */
    buffer terms = {0};
    int depth = 0;
    for (const char *at = branch->condition; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        if (!depth && starts_with(at, "||"))
            return is_out_of_reach(branch->parent);
        if (!depth && starts_with(at, "&&"))
            push(&terms, '\n'), at++;
        else if (!strchr(" ()", *at))
            push(&terms, *at);
    }
    strings lines = split(text_of(terms), "\n");
    strings never = STRINGS("0", "!1", "false", "defined__CUDA_ARCH__", "__CUDA_ARCH__");
    each (term, lines)
        if (contains(never, *term) || (starts_with(*term, "__CUDA_ARCH__>") && !strchr(*term, '|')))
            return true;
    return is_out_of_reach(branch->parent);
}

static bool is_in_scope(const struct parse_request *request, const char *real)
{
    each (root, request->roots)
        if (is_under(real, *root))
            return true;
    return contains(request->root_files, real);
}

static const char *find_included(const struct search *search, const char *from, const char *name)
{
    const char *real = real_path(path_from(directory_of(from), name));
    each (directory, search->directories)
        real = real ? real : real_path(path_from(*directory, name));
    return real;
}

/* An #include counts for the functions of its file, if that is in scope and was never read. */
static bool is_function(struct search *search, const char *path, const struct outline_item *item)
{
    static bool yes = true, no = false;
    if (is_out_of_reach(item->branch))
        return false;
    if (item->kind != ITEM_INCLUDE)
        return item->kind == ITEM_DEFINITION || !search->request->bodies;
    const char *real = find_included(search, path, item->name);
    if (!real || map_get(&search->read, real) || !is_in_scope(search->request, real))
        return false;
    if (!map_get(&search->unread, real)) {
        *map_slot(&search->unread, real) = &no;
        outline items = outline_of(real);
        each (inner, items)
            if (is_function(search, real, inner))
                *map_slot(&search->unread, real) = &yes;
    }
    return *(bool *)map_get(&search->unread, real);
}

static bool was_parsed(const struct search *search, const struct source *source,
                       struct extent extent)
{
    const extents *parsed = map_get(&search->definitions, source->real_path);
    for (size_t i = 0; parsed && i < parsed->count; i++)
        if (parsed->items[i].start < extent.end && extent.start < parsed->items[i].end)
            return true;
    return false;
}

/* The last in its file up to its end, or else the first of all. */
static const struct complaint *error_before(const struct unit *unit, const struct source *source,
                                            unsigned line)
{
    const struct complaint *found = NULL;
    each (complaint, unit->complaints)
        if (complaint->severity == ERROR &&
            (!found || (complaint->place.file && equal(complaint->place.file, source->path) &&
                        complaint->place.line <= line)))
            found = complaint;
    return found;
}

static void add_lost(struct search *search, const struct source *source,
                     const struct outline_item *item)
{
    struct function *function = map_get(&search->bodiless, item->name);
    if (!function || function->lost) {
        const char *last = strrchr(item->name, ':');
        function = push(&search->unit->functions, NEW(struct function));
        *function = (struct function){.name = last ? last + 1 : item->name,
                                      .qualified_name = item->name,
                                      .source = source,
                                      .place = {source->path, item->line, 1},
                                      .is_public = true};
    }
    const struct complaint *error = error_before(search->unit, source, item->line);
    function->lost =
        error ? because(REASON_UNREAD_AFTER, error_text(error)) : because(REASON_UNREAD);
}

static void search_source(struct search *search, const struct source *source, bool has_errors)
{
    outline items =
        source->skipped.count || has_errors ? outline_of(source->real_path) : (outline){0};
    const struct outline_branch *branch = NULL, *unseen = NULL, *reported = NULL;
    each (item, items) {
        if (item->branch != branch)
            unseen = unseen_around(source, branch = item->branch);
        if (unseen && unseen != reported && is_function(search, source->path, item))
            push(&search->unit->unseen,
                 {{source->path, (reported = unseen)->line, 1}, unseen->condition});
        if (!unseen && has_errors && item->kind == ITEM_DEFINITION &&
            !was_parsed(search, source, item->extent))
            add_lost(search, source, item);
    }
}

static void note_functions(struct search *search)
{
    each (at, search->unit->functions) {
        const struct body *body = (*at)->body;
        if (!body && !(*at)->bodiless && !(*at)->twin && !(*at)->is_pure)
            *map_slot(&search->bodiless, (*at)->qualified_name) = *at;
        void **slot = body ? map_slot(&search->definitions, body->source->real_path) : NULL;
        if (slot && !*slot)
            *slot = NEW(extents);
        if (slot)
            push((extents *)*slot,
                 {body->offset, body->end > body->offset ? body->end : body->offset + 1});
    }
}

void find_gaps(struct unit *unit, const struct parse_request *request)
{
    struct search search = {.unit = unit, .request = request};
    bool has_errors = request->bodies && unit->errors + unit->body_errors;
    strings directories = include_directories_in(unit->flags);
    struct map seen = {0};
    each (directory, directories)
        if (map_add(&seen, *directory))
            push(&search.directories, *directory);
    each (root, request->roots)
        push_all(&search.directories, STRINGS(*root, directory_of(*root)));
    each (source, unit->sources)
        map_add(&search.read, (*source)->real_path);
    if (has_errors)
        note_functions(&search);
    each (source, unit->sources)
        if ((*source)->counts)
            search_source(&search, *source, has_errors && (*source)->in_scope);
}
