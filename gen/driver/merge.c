/* An overlay has one parse for its headers and one for each source, in each configuration, and the
 * plan needs one unit. Files and annotations are the same if their places are. A function is known
 * by the place of its body or, with none, by its identity, so a declaration in one parse finds its
 * body in another. Where several parses saw a body, its one guard must suit them all, so an
 * obstacle in any of them counts. */
#include "driver/merge.h"

struct merger {
    struct unit *whole;
    struct map sources, annotations, functions, bodies, complaints, inputs, flags, inclusions;
};

static void merge_source(struct merger *merger, struct source *source)
{
    void **slot = map_slot(&merger->sources, source->real_path);
    struct source *first = *slot ? *slot : source;
    if (*slot) {
        first->readings += source->readings;
        each (extent, source->skipped)
            push(&first->skipped, *extent);
    } else {
        push(&merger->whole->sources, *slot = source);
    }
    first->sketch = first->sketch ? first->sketch : source->sketch;
    first->in_scope |= source->in_scope;
    first->is_input |= source->is_input;
    first->counts = source->counts = first->counts || source->counts;
}

static bool is_same_source(const struct source *a, const struct source *b)
{
    return a && b ? equal(a->path, b->path) && a->in_scope == b->in_scope : a == b;
}

static bool is_same_inclusion(const struct inclusion *a, const struct inclusion *b)
{
    return is_same_source(a->from, b->from) && is_same_source(a->to, b->to) &&
           (a->directory && b->directory ? equal(a->directory, b->directory)
                                         : a->directory == b->directory);
}

/* The sources share their headers, whose thousands of #includes would come again with each. The
 * map leads from an includer to a map from a name to the last inclusion that was kept. */
static void merge_inclusion(struct merger *merger, struct inclusion *inclusion)
{
    void **names = map_slot(&merger->inclusions, inclusion->from ? inclusion->from->path : "");
    *names = *names ? *names : NEW(struct map);
    void **last = map_slot(*names, inclusion->name);
    if (*last && is_same_inclusion(*last, inclusion))
        return;
    *last = inclusion;
    push(&merger->whole->inclusions, *inclusion);
}

/* A later parse's functions keep their own copies, which need only the same number. */
static void merge_annotation(struct merger *merger, struct annotation *annotation)
{
    void **slot = map_slot(&merger->annotations,
                           format("%u:%u:%s", annotation->place.line, annotation->place.column,
                                  annotation->source->real_path));
    struct annotation *first = *slot ? *slot : annotation;
    annotation->index = *slot ? first->index : merger->whole->annotations.count;
    if (!*slot)
        push(&merger->whole->annotations, *slot = annotation);
    first->bound |= annotation->bound;
    first->inactive &= annotation->inactive;
}

static bool has_annotation(const struct function *function, const struct annotation *annotation)
{
    each (own, function->annotations)
        if ((*own)->index == annotation->index)
            return true;
    return false;
}

/* The first declaration keeps its names for the parameters. */
static void take_body(struct function *first, const struct function *later)
{
    struct signature signature = later->signature;
    for (size_t i = 0; i < signature.parameters.count; i++) {
        size_t at = i + first->signature.has_this;
        if (at < first->signature.parameters.count &&
            *first->signature.parameters.items[at].source_name)
            signature.parameters.items[i].source_name =
                first->signature.parameters.items[at].source_name;
    }
    first->signature = signature;
    first->body = later->body;
    first->bodiless = later->bodiless;
    first->is_broken = later->is_broken;
    first->never_returns |= later->never_returns;
}

/* One guard must do for every configuration. Only where C++20 is missing does it vanish by itself.
 */
static void merge_bodies(struct function *first, const struct function *later)
{
    struct body *kept = first->body, *other = later->body;
    bool is_tolerated =
        kept->is_constexpr && other->is_constexpr && !first->bodiless && !later->bodiless;
    if ((first->is_broken && !later->is_broken) ||
        (is_tolerated ? kept->obstacle && !other->obstacle : other->obstacle && !kept->obstacle)) {
        other = kept;
        take_body(first, later);
        kept = first->body;
    }
    if (other->unit->is_configuration &&
        (other->unit->language == LANGUAGE_C) == (kept->unit->language == LANGUAGE_C) &&
        !later->is_broken && equal(other->unit->files.items[0], kept->unit->files.items[0]))
        push(&kept->configurations, other->unit);
    kept->is_constexpr |= other->is_constexpr;
    kept->calls_setjmp |= other->calls_setjmp;
    each (step, other->steps) {
        size_t at = 0;
        while (at < kept->steps.count &&
               kept->steps.items[at].annotation->offset < step->annotation->offset)
            at++;
        if (at < kept->steps.count &&
            kept->steps.items[at].annotation->offset == step->annotation->offset)
            continue;
        push(&kept->steps, *step);
        memmove(&kept->steps.items[at + 1], &kept->steps.items[at],
                (kept->steps.count - 1 - at) * sizeof *step);
        kept->steps.items[at] = *step;
    }
    each (label, other->labels)
        push(&kept->labels, *label);
}

/* Within one parse, functions that look the same are not. */
static const char *unique_in(struct map *seen, const char *key)
{
    while (!map_add(seen, key))
        key = format("%s+", key);
    return key;
}

/* Under another configuration's macros, a body may have another name. It has one guard all the
 * same. */
static bool is_twin(struct merger *merger, struct function *function, struct function *listed)
{
    const struct body *body = function->body;
    void **slot = map_slot(&merger->bodies, format("%u:%s", body->offset, body->source->real_path));
    struct function *first = *slot;
    if (!first)
        *slot = listed;
    if (!first || !body->unit->is_configuration || first->body->unit == body->unit)
        return false;
    merge_bodies(first, function);
    function->twin = first;
    function->body = NULL;
    return true;
}

/* A body is known by its place, since other macros may give its function other types. */
static void merge_function(struct merger *merger, struct map *seen, struct function *function)
{
    const struct body *body = function->body;
    const char *identity = unique_in(seen, function->identity);
    const char *place = body ? unique_in(seen, format("%s@%u:%s", function->qualified_name,
                                                      body->offset, body->source->real_path))
                             : NULL;
    struct function *first = place ? map_get(&merger->functions, place) : NULL;
    struct function *declared = map_get(&merger->functions, identity);
    if (!first && declared && !(body && declared->body))
        first = declared;
    if (body && (!first || !(first->body || first->twin)) &&
        is_twin(merger, function, first ? first : function)) {
        if (first)
            first->twin = function->twin;
        body = NULL;
    }
    if (!declared)
        *map_slot(&merger->functions, identity) = first ? first : function;
    if (place)
        *map_slot(&merger->functions, place) = first ? first : function;
    if (!first) {
        push(&merger->whole->functions, function);
        return;
    }
    each (annotation, function->annotations)
        if (!has_annotation(first, *annotation))
            push(&first->annotations, *annotation);
    first->is_specialized |= function->is_specialized;
    if (body && first->twin)
        merge_bodies(first->twin, function);
    else if (body && first->body)
        merge_bodies(first, function);
    else if (body)
        take_body(first, function);
}

/* Each once, with its notes. */
static void merge_complaints(struct merger *merger, const struct unit *part)
{
    bool is_new = false;
    each (complaint, part->complaints) {
        if (complaint->severity != NOTE)
            is_new = map_add(&merger->complaints, error_text(complaint));
        if (is_new)
            push(&merger->whole->complaints, *complaint);
        merger->whole->errors += is_new && complaint->severity == ERROR;
    }
    merger->whole->body_errors += part->body_errors;
    merger->whole->lacks_input |= part->lacks_input;
    push_all(&merger->whole->missing_headers, part->missing_headers);
    push_all(&merger->whole->sought_headers, part->sought_headers);
}

/* What is inactive in one parse may be declared in another. */
static void merge_inactive(struct unit *whole, units parts)
{
    struct map names = {0};
    each (function, whole->functions)
        map_add(&names, (*function)->name);
    each (part, parts)
        each (function, (*part)->functions)
            if (is_reason((*function)->obstacle, REASON_INACTIVE) &&
                map_add(&names, (*function)->name))
                push(&whole->functions, *function);
}

struct unit *merge_units(units parts)
{
    struct merger merger = {.whole = NEW(struct unit)};
    struct unit *whole = merger.whole;
    whole->target = parts.items[0]->target;
    each (at, parts) {
        const struct unit *part = *at;
        struct map seen = {0};
        whole->language = part->language > whole->language ? part->language : whole->language;
        whole->has_c |= part->language == LANGUAGE_C;
        if (map_add(&merger.flags, join(part->flags, "\x1F")))
            push_all(&whole->flags, part->flags);
        merge_complaints(&merger, part);
        each (source, part->sources)
            merge_source(&merger, *source);
        each (input, part->inputs)
            if (map_add(&merger.inputs, (*input)->real_path))
                push(&whole->inputs, *input);
        each (inclusion, part->inclusions)
            merge_inclusion(&merger, inclusion);
        each (procedure, part->procedures)
            push(&whole->procedures, *procedure);
        each (statement, part->statements)
            push(&whole->statements, *statement);
        each (annotation, part->annotations)
            merge_annotation(&merger, *annotation);
        each (function, part->functions)
            if (!is_reason((*function)->obstacle, REASON_INACTIVE))
                merge_function(&merger, &seen, *function);
    }
    merge_inactive(whole, parts);
    return whole;
}
