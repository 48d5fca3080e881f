#include "emit/literals.h"

#include "emit/escape.h"

#include <inttypes.h>

static void add_part(buffer *site, const char *text)
{
    buffer quoted = {0};
    escape_string(&quoted, as_utf8(text ? text : ""));
    /* A digit after the terminator would be taken for part of it. */
    bool splits = ends_with(text_of(*site), "\\0") && text && *text >= '0' && *text <= '7';
    appendf(site, "%s%.*s\\0", splits ? "\" \"" : "", (int)quoted.count - 2, quoted.items + 1);
}

static void add_fields(buffer *site, const struct expressions *expressions)
{
    each (field, expressions->fields) {
        buffer enumerators = {0};
        each (enumerator, (*field)->probe.enumerators)
            appendf(&enumerators, "%s=%" PRIu64 " ", enumerator->name, enumerator->value);
        add_part(site, (*field)->name);
        add_part(site, text_of(enumerators));
    }
}

/* With these in the site, overloads whose fields differ only in type, or in being shown, get
 * records of their own. */
static const char *types_of(const struct expressions *expressions)
{
    buffer letters = {0};
    each (field, expressions->fields) {
        enum value_sort sort = (*field)->probe.sort;
        push(&letters,
             sort == VALUE_DEPENDENT ? '?' : (char)(((*field)->shown ? 'A' : 'a') + sort));
    }
    return text_of(letters);
}

/* Eight characters, which the runtime reads as one word. */
static const char *key_of(const char *text)
{
    enum { KEY_BYTES = 8, KEY_BITS = 6 };
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    buffer key = {0};
    uint64_t hash = hash_bytes(text, strlen(text));
    for (hash ^= hash >> 32; key.count < KEY_BYTES; hash >>= KEY_BITS)
        push(&key, digits[hash % strlen(digits)]);
    return text_of(key);
}

const char *span_label(const struct plan *plan, const struct expression *span)
{
    return format("%s::%s", plan->name, span->name);
}

const char *span_key(const struct plan *plan, const struct expression *span)
{
    return key_of(span_label(plan, span));
}

const char *parts_literal(strings parts, const struct expressions *expressions)
{
    buffer all = {0};
    each (part, parts)
        add_part(&all, *part);
    if (expressions)
        add_fields(&all, expressions);
    return format("\"%s\"", text_of(all));
}

const char *fields_literal(const struct expressions *expressions)
{
    return parts_literal((strings){0}, expressions);
}

const char *site_literal(const struct plan *plan, const char *label,
                         const struct settings *settings, const struct expressions *expressions)
{
    const struct expression *begin = expressions ? expressions->begin : NULL;
    buffer site = {0};
    appendf(&site, "%d%d%c", settings->level, settings->kind - KIND_SCOPED,
            expressions && expressions->bytes ? 'm' : '-');
    add_part(&site, settings->color ? format("%08" PRIX32, settings->color) : "");
    add_part(&site, label);
    add_part(&site, settings->domain);
    add_part(&site, settings->category);
    add_part(&site, begin ? span_label(plan, begin) : "");
    if (expressions) {
        add_part(&site, types_of(expressions));
        add_part(&site, begin ? span_key(plan, begin) : "");
        add_fields(&site, expressions);
    }
    return format("\"%s\" \"%s\"", key_of(text_of(site)), text_of(site));
}
