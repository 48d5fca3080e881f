/* A kernel's name may run to thousands of characters, and what sets it apart may lie deep in its
 * template arguments. Its short name starts as its function's name. Kernels that then look alike
 * show more of their words, in three steps:
 *
 * 1. Each shows the type or function among its arguments that tells most: one that few of the
 *    others have, and a long one before a short one. That finds the functor of an element-wise
 *    kernel. Those that still look alike do so again.
 * 2. Those that are left differ in numbers, in order or in their parameters. They all show their
 *    words at each position that tells some of them apart.
 * 3. Any that are left even so get a number, in the order of their full names. */
#include "report/read/kernel_names.h"

#include "report/read/kernel_words.h"

#include <stdlib.h>

enum { MOST_ROUNDS = 3 };

struct kernel {
    const char *name, *short_name;
    struct kernel_words parts;
};

/* This is a run of kernels in the one array that holds them all. */
struct kernels {
    struct kernel *items;
    size_t count;
};

/* This counts the kernels that have a word. */
struct holders {
    size_t count;
    const struct kernel *last;
};

static void spell(struct kernel *kernel)
{
    strings arguments = {0}, parameters = {0};
    each (word, kernel->parts.words)
        if (word->is_shown)
            push(word->role == WORD_PARAMETER ? &parameters : &arguments, word->text);
    kernel->short_name = format("%s%s%s", kernel->parts.function,
                                arguments.count ? format("<%s>", join(arguments, ", ")) : "",
                                parameters.count ? format("(%s)", join(parameters, ", ")) : "");
}

static int by_names(const void *first, const void *second)
{
    const struct kernel *a = first, *b = second;
    int order = strcmp(a->short_name, b->short_name);
    return order ? order : strverscmp(a->name, b->name);
}

/* Spells and sorts the kernels, and calls the function for each group that shares a short name. */
static void for_alike(struct kernels all, void (*tell_apart)(struct kernels alike))
{
    each (kernel, all)
        spell(kernel);
    sort_list(all, by_names);
    for (size_t start = 0, end = 0; start < all.count; start = end) {
        while (end < all.count && equal(all.items[end].short_name, all.items[start].short_name))
            end++;
        if (end - start > 1)
            tell_apart((struct kernels){all.items + start, end - start});
    }
}

static size_t holders_of(const struct map *holders, const struct kernel_word *word)
{
    return ((const struct holders *)map_get(holders, word->text))->count;
}

/* A wrapper says less than what it wraps, so BinaryFunctor<float, MulFunctor<float>> shows its
 * innermost template as well, unless all of the kernels have that. */
static void show_wrapped(struct kernel *kernel, struct kernel_word *wrapper,
                         const struct map *holders, size_t all)
{
    struct kernel_word *innermost = wrapper;
    struct kernel_word *end = kernel->parts.words.items + kernel->parts.words.count;
    for (struct kernel_word *word = wrapper + 1; word < end && word->depth > wrapper->depth; word++)
        if (word->role == WORD_NAME && word->has_arguments && word->depth > innermost->depth &&
            holders_of(holders, word) < all)
            innermost = word;
    innermost->is_shown = true;
}

/* A plain type says less than the template that takes it, so Fill<Half> shows that as well. */
static void show_wrapper(struct kernel *kernel, struct kernel_word *type, const struct map *holders,
                         size_t all)
{
    struct kernel_word *word = type;
    while (word > kernel->parts.words.items && word->depth >= type->depth)
        word--;
    word->is_shown |=
        word->depth < type->depth && word->role == WORD_NAME && holders_of(holders, word) < all;
}

static void show_rarest_names(struct kernels alike)
{
    struct map holders = {0};
    each (kernel, alike)
        each (word, kernel->parts.words) {
            struct holders *of_word = map_value(&holders, word->text, struct holders);
            of_word->count += word->role == WORD_NAME && of_word->last != kernel;
            of_word->last = word->role == WORD_NAME ? kernel : of_word->last;
        }
    each (kernel, alike) {
        struct kernel_word *best = NULL;
        double most = 0;
        each (word, kernel->parts.words) {
            size_t count = word->role == WORD_NAME ? holders_of(&holders, word) : alike.count;
            double worth = (double)(strlen(word->text) * (alike.count - count));
            best = worth > most ? word : best;
            most = worth > most ? worth : most;
        }
        if (best) {
            best->is_shown = true;
            (best->has_arguments ? show_wrapped : show_wrapper)(kernel, best, &holders,
                                                                alike.count);
        }
    }
}

static const char *word_at(const struct kernel *kernel, size_t position)
{
    return position < kernel->parts.words.count ? kernel->parts.words.items[position].text : NULL;
}

static bool tells_apart(struct kernels sorted, size_t position)
{
    for (struct kernel *at = sorted.items + 1; at < sorted.items + sorted.count; at++)
        if (word_at(at, position) != word_at(at - 1, position) &&
            equal(at->short_name, at[-1].short_name))
            return true;
    return false;
}

static void show_positions(struct kernels alike)
{
    size_t most = 0;
    each (kernel, alike)
        most = kernel->parts.words.count > most ? kernel->parts.words.count : most;
    for (size_t position = 0; position < most; position++) {
        if (!tells_apart(alike, position))
            continue;
        each (kernel, alike)
            if (word_at(kernel, position)) {
                kernel->parts.words.items[position].is_shown = true;
                spell(kernel);
            }
        sort_list(alike, by_names);
    }
}

/* `taken` has, for each name that is in use, the last number that was put after it. */
static const char *unused_name(struct map *taken, const char *name)
{
    size_t *last = map_get(taken, name);
    const char *unused = name;
    while (map_get(taken, unused))
        unused = format("%s #%zu", name, ++*last);
    *map_value(taken, unused, size_t) = 1;
    return intern(unused);
}

struct map short_kernel_names(strings names)
{
    struct map short_names = {0}, taken = {0};
    LIST(struct kernel) distinct = {0};
    each (name, names)
        if (map_add(&short_names, *name))
            push(&distinct, {*name, NULL, read_kernel_name(*name)});
    struct kernels all = {distinct.items, distinct.count};
    for (int round = 0; round < MOST_ROUNDS; round++)
        for_alike(all, show_rarest_names);
    for_alike(all, show_positions);
    each (kernel, all)
        *map_slot(&short_names, kernel->name) = (void *)unused_name(&taken, kernel->short_name);
    return short_names;
}

/* NCCL gives all its kernels this prefix. An export has no other sign of whose a kernel is. */
bool is_nccl_kernel(const char *name)
{
    const char *function = read_kernel_name(name).function, *scope_end = strrchr(function, ':');
    return starts_with(function, "nccl") || (scope_end && starts_with(scope_end + 1, "nccl"));
}
