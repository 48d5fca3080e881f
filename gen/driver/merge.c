#include "driver/merge.h"

struct merger {
    struct unit *whole;
    struct map sources, annotations, functions;
};

static void merge_source(struct merger *merger, struct source *source)
{
    void **slot = map_slot(&merger->sources, source->real_path);
    struct source *first = *slot ? *slot : source;
    if (!*slot)
        push(&merger->whole->sources, *slot = source);
    first->is_input |= source->is_input;
    first->counts = source->counts = first->counts || source->counts;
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
    first->never_returns |= later->never_returns;
}

static void merge_function(struct merger *merger, struct map *seen, struct function *function)
{
    /* Templates that differ only in an expression have one identity. */
    const char *key = function->identity;
    while (!map_add(seen, key))
        key = format("%s+", key);
    const struct body *body = function->body;
    struct function *first = map_get(&merger->functions, key);
    if (first && first->body && body &&
        !(first->body->offset == body->offset &&
          equal(first->body->source->real_path, body->source->real_path))) {
        key = format("%s@%u:%s", key, body->offset, body->source->real_path);
        first = map_get(&merger->functions, key);
    }
    if (!first) {
        *map_slot(&merger->functions, key) = function;
        push(&merger->whole->functions, function);
        return;
    }
    each (annotation, function->annotations)
        if (!has_annotation(first, *annotation))
            push(&first->annotations, *annotation);
    first->is_specialized |= function->is_specialized;
    if (body && !first->body)
        take_body(first, function);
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
        each (source, part->sources)
            merge_source(&merger, *source);
        each (input, part->inputs)
            push(&whole->inputs, *input);
        each (inclusion, part->inclusions)
            push(&whole->inclusions, *inclusion);
        each (annotation, part->annotations)
            merge_annotation(&merger, *annotation);
        each (function, part->functions)
            merge_function(&merger, &seen, *function);
    }
    return whole;
}
