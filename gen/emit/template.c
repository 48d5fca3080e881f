#include "emit/template.h"

#include "base/diagnostics.h"
#include "emit/escape.h"

/* Made by the build from templates/: name and text in turn, then null. */
extern const char *const embedded_templates[];

struct context {
    const json_t *value;
    const struct context *outer;
};

struct tag {
    const char *before; /* where the text before it ends */
    const char *after;  /* where the text after it starts */
    char kind;          /* 0 for a value */
    char name[48], filter[16];
};

static const char *find_template(const char *name)
{
    for (const char *const *entry = embedded_templates; *entry; entry += 2)
        if (equal(entry[0], name))
            return entry[1];
    fatal("no template is called '%s'", name);
}

static escape_function *find_filter(const char *name)
{
    static const char *const names[] = {"", "string", "comment", "argument", "make", NULL};
    static escape_function *const filters[] = {append, escape_string, escape_comment,
                                               escape_argument, escape_make};
    int index = index_of(names, name);
    if (index < 0)
        fatal("no template filter is called '%s'", name);
    return filters[index];
}

static const char *read_name(const char *at, char *name, size_t size)
{
    size_t length = strcspn(at, "|}");
    if (length >= size)
        fatal("a template's tag is too long: %.*s", (int)length, at);
    memcpy(name, at, length);
    name[length] = '\0';
    return at + length;
}

static bool next_tag(const char *template, const char *from, struct tag *tag)
{
    const char *open = strstr(from, "{{"), *close = open ? strstr(open, "}}") : NULL;
    if (!close)
        return false;
    *tag = (struct tag){.before = open, .after = close + 2};
    const char *at = open + 2;
    if (strchr("#^/>!", *at))
        tag->kind = *at++;
    if (tag->kind != '!' && *(at = read_name(at, tag->name, sizeof tag->name)) == '|')
        read_name(at + 1, tag->filter, sizeof tag->filter);
    if (tag->kind && (open == template || open[-1] == '\n') && *tag->after == '\n')
        tag->after++;
    return true;
}

static const json_t *look_up(const struct context *context, const char *name)
{
    if (equal(name, "."))
        return context->value;
    while (context && !json_object_get(context->value, name))
        context = context->outer;
    return context ? json_object_get(context->value, name) : NULL;
}

static bool is_set(const json_t *value)
{
    if (json_is_array(value))
        return json_array_size(value) > 0;
    return value && !json_is_false(value);
}

static void write_value(buffer *out, const json_t *value, const struct tag *tag)
{
    if (json_is_integer(value))
        find_filter(tag->filter)(out, format("%" JSON_INTEGER_FORMAT, json_integer_value(value)));
    else if (json_is_string(value))
        find_filter(tag->filter)(out, json_string_value(value));
    else
        fatal("a template asks for '%s', which has no value", tag->name);
}

static const char *fill(buffer *out, const char *template, const struct tag *section,
                        const struct context *context);

static const char *fill_section(buffer *out, const char *template, const struct tag *tag,
                                const struct context *context)
{
    const json_t *value = out ? look_up(context, tag->name) : NULL;
    if (!out || is_set(value) != (tag->kind == '#'))
        return fill(NULL, template, tag, context);
    if (tag->kind == '^' || !json_is_array(value))
        return fill(out, template, tag, context);
    const char *end = tag->after;
    const json_t *item;
    size_t index;
    json_array_foreach (value, index, item)
        end = fill(out, template, tag, &(struct context){item, context});
    return end;
}

/* A section, or with none the whole template. Returns its end, and with no `out` only finds that.
 */
static const char *fill(buffer *out, const char *template, const struct tag *section,
                        const struct context *context)
{
    const char *at = section ? section->after : template;
    for (struct tag tag; next_tag(template, at, &tag);) {
        if (out)
            append_bytes(out, at, (size_t)(tag.before - at));
        at = tag.after;
        if (tag.kind == '/' && !(section && equal(section->name, tag.name)))
            fatal("a template closes '%s', which is not the open section", tag.name);
        if (tag.kind == '/')
            return at;
        if (tag.kind == '#' || tag.kind == '^')
            at = fill_section(out, template, &tag, context);
        else if (out && tag.kind == '>')
            fill(out, find_template(tag.name), NULL, context);
        else if (out && !tag.kind)
            write_value(out, look_up(context, tag.name), &tag);
    }
    if (section)
        fatal("a template never closes '%s'", section->name);
    append(out, at);
    return at + strlen(at);
}

buffer fill_template(const char *name, const json_t *values)
{
    buffer out = {0};
    fill(&out, find_template(name), NULL, &(struct context){values, NULL});
    return out;
}

const char *fill_line(const char *name, const json_t *values)
{
    strings lines = split(text_of(fill_template(name, values)), "\n");
    each (line, lines)
        *line += strspn(*line, " ");
    return join(lines, " ");
}
