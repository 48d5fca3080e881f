/* A portable library writes `LIB_INLINE` or `LIB_ASSERT`, and in the configuration that is parsed
 * these may expand to nothing that shows their purpose. Another branch of the same header does show
 * it, with `__forceinline`, `__device__` or `assert`. clang keeps no record of a definition that it
 * skips, so this file takes each #define from the text, and follows them from those words outwards.
 * What the macros are called plays no part. */
#include "parse/meanings.h"

struct definition {
    const char *name, *value;
};

typedef LIST(struct definition) definitions;

static const char *end_of_directive(const char *at)
{
    while (*(at += strcspn(at, "\\\n")) == '\\')
        at += starts_with(at, "\\\r\n") ? 3 : at[1] ? 2 : 1;
    return at;
}

static void add_definitions(definitions *found, const char *text)
{
    static const char blanks[] = " \t\\\r\n";
    for (const char *at = text; (at = strchr(at, '#'));) {
        at += 1 + strspn(at + 1, " \t");
        if (!starts_with(at, "define") || name_length(at) != strlen("define"))
            continue;
        const char *name = at + strlen("define");
        name += strspn(name, " \t");
        const char *rest = name + name_length(name);
        at = end_of_directive(rest);
        const char *value = copy_bytes(rest, (size_t)(at - rest));
        if (*value == '(' && strchr(value, ')'))
            value = strchr(value, ')') + 1;
        if (rest > name)
            push(found, {copy_bytes(name, (size_t)(rest - name)), value + strspn(value, blanks)});
    }
}

/* A macro that asserts and then goes on to do something is no assertion. */
static bool only_invokes(const char *value, const char *name)
{
    const char *end = strchr(value, ';');
    return starts_with(value, name) && name_length(value) == strlen(name) &&
           (!end || !*skip_comments(end + 1));
}

static struct map words_leading_to(strings words, definitions all,
                                   bool (*leads_to)(const char *value, const char *word))
{
    struct map found = {0};
    each (word, words)
        map_add(&found, *word);
    for (size_t i = 0; i < words.count; i++)
        each (definition, all)
            if (leads_to(definition->value, words.items[i]) && map_add(&found, definition->name))
                push(&words, definition->name);
    return found;
}

struct meanings read_meanings(const struct parser *parser)
{
    definitions all = {0};
    each (file, parser->file_list)
        add_definitions(&all, (*file)->text);
    /* Kokkos defines its own in headers that a build for the host does not include. */
    strings device = STRINGS("__device__", "KOKKOS_FUNCTION", "KOKKOS_INLINE_FUNCTION",
                             "KOKKOS_FORCEINLINE_FUNCTION");
    strings forced = STRINGS("always_inline", "__always_inline", "__always_inline__",
                             "__forceinline", "__forceinline__");
    return (struct meanings){words_leading_to(device, all, mentions),
                             words_leading_to(forced, all, mentions),
                             words_leading_to(STRINGS("assert"), all, only_invokes)};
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

static strings words_before(struct parser *parser, CXCursor definition)
{
    return split(head_of(parser, definition), " \t\r\n*&<>()[],:");
}

bool may_be_for_device(struct parser *parser, const struct meanings *meanings, CXCursor definition)
{
    strings words = words_before(parser, definition);
    each (word, words)
        if (map_get(&meanings->device, *word))
            return true;
    return false;
}

/* A macro for device code may force inlining for the device's sake alone, so that does not count.
 */
bool is_forced_inline(struct parser *parser, const struct meanings *meanings, CXCursor definition)
{
    strings words = words_before(parser, definition);
    each (word, words)
        if (map_get(&meanings->forced_inline, *word) && !map_get(&meanings->device, *word))
            return true;
    return (clang_Cursor_hasAttrs(definition) || definition.kind == CXCursor_FunctionTemplate) &&
           mentions(printed_head(definition), "always_inline");
}

bool is_assertion(struct parser *parser, const struct meanings *meanings, CXCursor statement)
{
    unsigned offset;
    const struct file *file =
        file_at(parser, clang_getRangeStart(clang_getCursorExtent(statement)), &offset);
    return file && map_get(&meanings->assertion,
                           copy_bytes(file->text + offset, name_length(file->text + offset)));
}
