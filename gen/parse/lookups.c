/* A cached parse is stale once a file appears where the preprocessor looked and found none, and
 * libclang does not say where that was. A name that it looked for stands in a directive, as <name>
 * or "name": in an #include, in an #if that asks __has_include, or in the #define of a macro that
 * one of these uses. So all such words of all directives are taken, active or not. One too many
 * costs nothing unless a file of that name appears. A name that macros piece together is known from
 * the #include that it served or failed. */
#include "parse/lookups.h"

struct names {
    strings *list;
    struct map seen;
};

static void add_name(struct names *names, const char *name)
{
    if (map_add(&names->seen, name))
        push(names->list, name);
}

/* Reads to the end of the line and of its continuations, and gives that end. */
static const char *read_directive(struct names *names, const char *at)
{
    for (; *(at += strcspn(at, "<\"\\\n")) && *at != '\n'; at++) {
        if (*at == '\\') {
            at += starts_with(at, "\\\r\n") ? 2 : at[1] != '\0';
            continue;
        }
        const char *ends = *at == '<' ? "><\n" : "\"\n";
        size_t length = strcspn(at + 1, ends);
        if (length && at[1 + length] == *ends)
            add_name(names, copy_bytes(at + 1, length));
    }
    return at;
}

void read_lookups(struct parser *parser)
{
    struct unit *unit = parser->unit;
    struct names names = {.list = &unit->header_names};
    each (file, parser->file_list) {
        const char *end = (*file)->text + (*file)->size;
        for (const char *at = (*file)->text; (at = memchr(at, '#', (size_t)(end - at)));)
            at = read_directive(&names, at + 1);
    }
    each (flag, parser->request->flags)
        if (starts_with(*flag, "-D"))
            read_directive(&names, *flag);
    each (include, parser->request->includes)
        read_directive(&names, *include);
    each (inclusion, unit->inclusions)
        add_name(&names, inclusion->name);
    each (name, unit->sought_headers)
        add_name(&names, *name);
}
