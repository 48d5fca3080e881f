/* A function that no parse saw must still be mentioned. Each file that a parse skipped part of, or
 * had errors in, comes with a sketch of all its branches. Once the parses are merged, a sketched
 * function in a branch that they all skipped makes that branch unseen. One in a branch that they
 * read, but whose place no parsed body has, was lost to an error. */
#include "driver/gaps.h"

#include "base/files.h"
#include "driver/facts.h"
#include "host/compiler.h"
#include "parse/code.h"

#include <stdlib.h>

typedef LIST(struct extent) extents;

struct search {
    struct unit *unit;
    const struct parse_request *request;
    strings directories;    /* where an #include may find a file in scope */
    struct map read;        /* the real paths that some parse has read */
    struct map unread;      /* those of other files, to whether they hold a function */
    struct map reported;    /* the unseen branches so far */
    struct map definitions; /* real path to the extents of those that were parsed */
    struct map bodiless;    /* qualified name to a function whose body no parse saw */
};

static const char *negated(const char *condition)
{
    const char *test = condition + (*condition == '!');
    if (strpbrk(test, "&|<>=?+-*/%^!"))
        return format("!(%s)", condition);
    return test == condition ? format("!%s", test) : test;
}

/* Its own condition, after the negations of those before it in the same #if. */
static const char *full_condition(const struct conditional *branch)
{
    const char *all = branch->condition;
    if (branch->previous && strpbrk(all, "|?"))
        all = format("(%s)", all);
    for (const struct conditional *at = branch->previous; at; at = at->previous)
        all = format("%s%s%s", negated(at->condition), *all ? " && " : "", all);
    return all;
}

/* The outermost, since the conditions inside that have not been tried yet. */
static const struct conditional *unseen_around(const struct source *source,
                                               const struct conditional *branch)
{
    const struct conditional *outer = branch ? unseen_around(source, branch->parent) : NULL;
    return outer ? outer : branch && is_skipped(source, branch->closing.start) ? branch : NULL;
}

/* No flag makes host code of `#if 0`, or of what is for the device alone. */
static bool is_out_of_reach(const struct conditional *branch)
{
    if (!branch)
        return false;
    /* Each term of a conjunction on a line, less its spaces and parentheses. */
    buffer terms = {0};
    int depth = 0;
    for (const char *at = full_condition(branch); *at; at++) {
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

/* A declaration is enough for a wrapper. */
static bool could_have_range(const struct search *search, const struct sketched *function)
{
    return (function->has_body || !search->request->bodies) && !is_out_of_reach(function->branch);
}

/* An #include counts for the functions of its file, if that is in scope and was never read. */
static bool brings_function(struct search *search, const char *path, const struct sketched *include)
{
    const char *real =
        is_out_of_reach(include->branch) ? NULL : find_included(search, path, include->name);
    if (!real || map_get(&search->read, real) || !is_in_scope(search->request, real))
        return false;
    bool *has_any = map_get(&search->unread, real);
    if (has_any)
        return *has_any;
    has_any = *map_slot(&search->unread, real) = NEW(bool);
    const struct sketch *sketch = load_parser()->sketch(real);
    each (function, sketch->functions)
        *has_any = *has_any || could_have_range(search, function);
    *has_any = *has_any || sketch->macro_uses.count;
    each (inner, sketch->includes)
        *has_any = *has_any || brings_function(search, real, inner);
    return *has_any;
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
                     const struct sketched *item)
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

static int by_line(const void *a, const void *b)
{
    unsigned first = ((const struct branch *)a)->place.line;
    unsigned second = ((const struct branch *)b)->place.line;
    return (first > second) - (first < second);
}

static void add_unseen(struct search *search, const struct source *source,
                       const struct conditional *branch)
{
    if (map_add(&search->reported, format("%u:%s", branch->line, source->real_path)))
        push(&search->unit->unseen, {{source->path, branch->line, 1}, full_condition(branch)});
}

static void search_source(struct search *search, const struct source *source, bool has_errors)
{
    struct unit *unit = search->unit;
    size_t first = unit->unseen.count;
    each (function, source->sketch->functions) {
        const struct conditional *unseen = unseen_around(source, function->branch);
        if (unseen && could_have_range(search, function))
            add_unseen(search, source, unseen);
        if (!unseen && has_errors && function->has_body &&
            !was_parsed(search, source, function->extent))
            add_lost(search, source, function);
    }
    each (use, source->sketch->macro_uses) {
        const struct conditional *unseen = unseen_around(source, use->branch);
        if (unseen && could_have_range(search, use))
            add_unseen(search, source, unseen);
    }
    each (include, source->sketch->includes) {
        const struct conditional *unseen = unseen_around(source, include->branch);
        if (unseen && brings_function(search, source->path, include))
            add_unseen(search, source, unseen);
    }
    if (unit->unseen.count > first)
        qsort(unit->unseen.items + first, unit->unseen.count - first, sizeof(struct branch),
              by_line);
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
        if ((*source)->counts && (*source)->sketch)
            search_source(&search, *source, has_errors && (*source)->in_scope);
}
