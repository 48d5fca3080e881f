#include "parse/conventions.h"

#include "parse/linkage.h"
#include "parse/signature.h"

#include <ctype.h>

/* These answer at once, unless they have a loop of their own. */
static const char accessors[] =
    " size length empty data begin end cbegin cend rbegin rend crbegin crend front back c_str at "
    "capacity max_size has_value extent stride rows cols derived coeff coeffRef operator[] "
    "operator-> ";

static const char standard_helpers[] =
    " get first second value base rank forward move addressof declval swap exchange ref cref "
    "make_pair make_tuple tie operator= min max abs fabs sqrt sqrtf fabsf floor ceil fmin fmax fma "
    "sin cos tan exp log pow isnan isinf isfinite epsilon lowest infinity real imag conj "
    "__errno_location ";

static bool is_among(const char *list, const char *name)
{
    return is_listed(list, name, strlen(name));
}

/* In lower case, from snake_case and CamelCase alike. */
static strings words_of(const char *text)
{
    buffer spaced = {0};
    for (const char *at = text; *at; at++) {
        if (at > text && isupper((unsigned char)*at) && islower((unsigned char)at[-1]))
            push(&spaced, ' ');
        push(&spaced, isalpha((unsigned char)*at) ? (char)tolower((unsigned char)*at) : ' ');
    }
    return split(text_of(spaced), " ");
}

bool has_word(const char *text, const char *list)
{
    strings words = words_of(text);
    each (word, words)
        if (is_among(list, *word))
            return true;
    return false;
}

bool is_accessor_name(const char *name)
{
    return is_among(accessors, name);
}

/* size(), and also outerStride() or leaf_size(). */
bool is_accessor(CXCursor function)
{
    strings words = words_of(name_of(function));
    if (clang_getCursorResultType(function).kind == CXType_Void || !words.count)
        return false;
    return is_accessor_name(name_of(function)) ||
           (is_among(" size stride length rows cols ", words.items[words.count - 1]) &&
            !parameters_of(function).count);
}

bool is_cheap_elsewhere(const char *name)
{
    return is_accessor_name(name) || is_among(standard_helpers, name) ||
           starts_with(name, "__builtin_") || starts_with(name, "_mm") ||
           starts_with(name, "__atomic_");
}

bool sounds_like_getter(const char *name)
{
    return has_word(name, " get is ");
}

bool handles_element(const char *member)
{
    strings words = words_of(member);
    return words.count && !has_word(member, " all many batch range ") &&
           (words.count == 1 || !ends_with(member, "s")) &&
           is_among(" get set is has contains count find push pop emplace append add "
                    "insert erase put ",
                    words.items[0]);
}

bool sounds_parallel(const char *name)
{
    return has_word(name, " parallel launch forall ");
}

bool is_algorithm(const char *name)
{
    return sounds_parallel(name) || ends_with(name, "_if") || ends_with(name, "_of") ||
           has_word(name, " each foreach transform reduce accumulate generate sort qsort bsearch "
                          "scan tabulate nth partition bound ");
}

bool is_iterator(CXCursor class)
{
    bool steps = false, reads = false;
    cursors members = children_of(class);
    each (member, members)
        if (member->kind == CXCursor_CXXMethod) {
            steps |= equal(name_of(*member), "operator++");
            reads |= equal(name_of(*member), "operator*");
        }
    strings words = words_of(name_of(class));
    return (steps && reads) || (words.count && equal(words.items[words.count - 1], "iterator"));
}

/* What stands before the name, as it is written. */
static const char *head_of(struct parser *parser, CXCursor definition)
{
    unsigned name;
    const struct file *file = file_at(parser, clang_getCursorLocation(definition), &name);
    unsigned start = file ? extent_in(parser, file, definition).start : 0;
    /* A macro that is empty here is no part of the definition's extent. */
    while (start && !strchr(";{}:/#)", file->text[start - 1]))
        start--;
    return start ? text_between(file, start, name) : "";
}

/* As the macros of portability layers do, whose definitions are not in scope. */
static bool names_device(const char *word)
{
    return !strpbrk(word, "abcdefghijklmnopqrstuvwxyz") &&
           (ends_with(word, "_FUNCTION") || ends_with(word, "HOST_DEVICE"));
}

static bool mentions_any(const char *code, const struct map *names)
{
    strings words = split(code, " \t\r\n*&<>(),:");
    each (word, words)
        if (map_get(names, *word) || names_device(*word))
            return true;
    return false;
}

struct map device_macros(const struct parser *parser)
{
    strings names = {0}, values = {0};
    each (file, parser->file_list)
        for (const char *at = (*file)->text;
             (*file)->source.in_scope && (at = strstr(at, "define")); at++) {
            const char *name = at + strlen("define"), *end = name += strspn(name, " \t");
            while (is_name_byte(*end))
                end++;
            if (!isblank((unsigned char)name[-1]) || !isblank((unsigned char)*end))
                continue;
            push(&names, copy_bytes(name, (size_t)(end - name)));
            push(&values, copy_bytes(end, strcspn(end, "\n")));
        }
    struct map found = {0};
    map_add(&found, "__device__");
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < names.count; i++)
            changed |= mentions_any(values.items[i], &found) && map_add(&found, names.items[i]);
    }
    return found;
}

bool is_marked_with(struct parser *parser, CXCursor definition, const struct map *macros)
{
    return mentions_any(head_of(parser, definition), macros);
}

bool is_forced_inline(struct parser *parser, CXCursor definition)
{
    const char *head = head_of(parser, definition);
    if (strcasestr(head, "forceinline") ||
        (strcasestr(head, "inline") && has_word(head, " always force strong ")))
        return true;
    return (clang_Cursor_hasAttrs(definition) || definition.kind == CXCursor_FunctionTemplate) &&
           strstr(printed_head(definition), "always_inline");
}

bool is_for_device(CXCursor function)
{
    return device_obstacle(function) || has_child(function, CXCursor_AnnotateAttr, "cuda_device");
}
