#include "emit/shown.h"

#include "emit/expressions.h"
#include "emit/template.h"
#include "plan/expressions.h"

#include <inttypes.h>

/* The support header has these under the library's name. */
static const char *with_own_functions(const char *name, const struct probe *probe)
{
    static const char *const others[] = {"nvgen_called_by", "nvgen_among"};
    for (size_t i = 0; i < COUNT(others); i++)
        if (mentions(probe->code, others[i]))
            error_at(probe->place, "standalone headers have no %s; compute the value without it",
                     others[i]);
    buffer code = {0};
    const char *at = bounded_code(probe, "nvgen_text", format("%s_NVGEN_LONG", name));
    while (*at) {
        size_t length = is_name_byte(*at) ? name_length(at) : 1;
        if (is_listed(" nvgen_text nvgen_bucket ", at, length))
            appendf(&code, "%s_", name);
        append_bytes(&code, at, length);
        at += length;
    }
    return text_of(code);
}

static void add_field(json_t *fields, json_t *support, const struct expression *field)
{
    static const char *const sorts[VALUE_DEPENDENT + 1] = {
        [VALUE_INT32] = "SIGNED",    [VALUE_INT64] = "SIGNED",    [VALUE_UINT32] = "UNSIGNED",
        [VALUE_UINT64] = "UNSIGNED", [VALUE_FLOAT] = "REAL",      [VALUE_DOUBLE] = "REAL",
        [VALUE_TEXT] = "TEXT",       [VALUE_ADDRESS] = "ADDRESS", [VALUE_STRING] = "STRING",
        [VALUE_TYPE] = "TYPE"};
    const struct probe *probe = &field->probe;
    const char *code = with_own_functions(get_text(support, "name"), probe);
    const char *sort = sorts[probe->sort];
    json_t *values = add_object(fields), *enumerators = put_array(values, "enumerators");
    put_text(values, "field", field->name);
    put_flag(values, "optional", field->optional);
    put_flag(values, "dependent", probe->sort == VALUE_DEPENDENT);
    put_flag(values, "names", probe->enumerators.count);
    put_bytes(values, "sort", probe->enumerators.count ? "ENUM" : sort);
    put_bytes(values, "code", probe->sort == VALUE_TYPE ? code : format("(%s)", code));
    if (probe->enumerators.count)
        put_bytes(values, "form", equal(sort, "SIGNED") ? "d" : "u");
    each (enumerator, probe->enumerators) {
        json_t *entry = add_object(enumerators);
        put_text(entry, "enumerator", enumerator->name);
        put_bytes(entry, "value", format("%" PRIu64, enumerator->value));
    }
    if (probe->sort == VALUE_DEPENDENT)
        put_flag(support, "dependent", true);
}

const char *showing_guard(json_t *support, const struct site *site, const char *arguments)
{
    json_t *values = json_object(), *fields = put_array(values, "fields");
    bool calls = false;
    each (field, site->expressions->fields) {
        add_field(fields, support, *field);
        calls |= (*field)->probe.may_cancel;
    }
    put_flag(support, "shows", true);
    put_bytes(values, "name", get_text(support, "name"));
    put_number(values, "level", site->settings.level);
    put_bytes(values, "site", arguments);
    put_number(values, "calls", calls);
    return fill_line("standalone/guard", values);
}
