/* Hand-written labels that do not start with their function's. */
#include "check/findings.h"
#include "check/lints.h"
#include "migrate/ranges.h"

static bool is_part(strings parts, const char *word)
{
    return parts.count && index_of(parts.items, word) >= 0;
}

/* What it says beyond the function's own label: "two_pass" of "Geo:BVH:two_pass". */
static const char *remainder_of(const char *written, const struct site *site)
{
    strings parts = split(written, ":"), known = split(site->label, ":"), rest = {0};
    push_all(&known, split(site->function->qualified_name, ":"));
    size_t first = parts.count ? parts.count - 1 : 0;
    for (size_t i = 0; i < parts.count; i++)
        if (equal(parts.items[i], site->function->name) ||
            (i && equal(parts.items[i], parts.items[i - 1])))
            first = i + 1;
    for (size_t i = first; i < parts.count; i++)
        if (rest.count || !is_part(known, parts.items[i]))
            push(&rest, parts.items[i]);
    return join(rest, "::");
}

static bool starts_with_label(const char *text, const char *label)
{
    const char *rest = starts_with(text, label) ? text + strlen(label) : NULL;
    return rest && (ends_with(label, "::") || starts_with(rest, "::") ||
                    (!is_name_byte(*rest) && *rest != ':'));
}

/* "Lib::Class::". An operator's name may hold "::" too. */
static const char *class_part(const char *label)
{
    const char *end = label;
    for (const char *at = label; (at = strstr(at, "::")) && !starts_with(end, "operator "); at += 2)
        end = at + 2;
    return copy_bytes(label, (size_t)(end - label));
}

static void check_label(const struct site *site, const struct written_label *written)
{
    const char *wanted = written->is_view ? class_part(site->label) : site->label;
    const char *text = as_utf8(written->text), *rest = remainder_of(text, site);
    if (!*wanted || starts_with_label(text, wanted)) /* an exact label may name no class */
        return;
    const struct scope *class = site->function->scope;
    bool is_member = written->is_view && *rest && class && equal(class->name, site->function->name);
    const char *suggestion = is_member ? format("%s%s", wanted, rest)
                                       : format("%s%s%s", site->label, *rest ? "::" : "", rest);
    add_finding("label", written->place, text, suggestion,
                format("the label \"%s\" does not start with %s; use \"%s\"", printable(text),
                       printable(wanted), printable(suggestion)));
}

/* One that the parse has not seen: behind the library's own macro or class, or in a variable. */
static void check_range(const struct site *site, const struct range *range)
{
    const struct name *name = &range->opening.name;
    if (!site || !*name->start || name->is_function)
        return;
    each (written, site->function->body->labels)
        if (written->place.line >= range->place.line &&
            written->place.line <= range->statement.end[-1].line)
            return;
    if (!name->values.count || !starts_with(site->label, name->start))
        check_label(site, &(struct written_label){stem_of(name), range->place, false});
}

void check_labels(const struct plan *plan, strings openers)
{
    hosts list = find_ranges(plan, openers);
    each (host, list)
        each (range, host->ranges)
            check_range(host->site, range);
    each (site, plan->sites) {
        const struct body *body = site->function->body;
        if (body && body->source->in_scope)
            each (written, body->labels)
                check_label(site, written);
    }
}
