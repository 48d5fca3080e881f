#include "fields.h"

#include "problems.h"

#include <string.h>

enum { LONGEST_TEXT = 1024, LONGEST_NAME_SHOWN = 48, LONGEST_REASON = 48 };

static char *put_number_of(char *at, const struct key *key)
{
    return !key->name || !*key->name || key->number ? put_decimal(at, key->number) : at;
}

void fields_lose(const struct fields *fields, const struct key *key, const char *reason)
{
    char label[sizeof "field  " + LONGEST_NAME_SHOWN + LONGEST_DECIMAL + LONGEST_REASON];
    while (!key->name)
        key = key->outer;
    char *at = mempcpy(stpcpy(label, "field "), key->name, strnlen(key->name, LONGEST_NAME_SHOWN));
    at = stpcpy(put_number_of(at, key), " ");
    *(char *)mempcpy(at, reason, strnlen(reason, LONGEST_REASON)) = '\0';
    problem_count(TRACE_IGNORED, fields->domain, label);
}

static bool has_room(struct fields *fields, const struct key *key, size_t size)
{
    if (!fields->is_full && size > (size_t)(fields->end - fields->at)) {
        fields->is_full = true;
        fields_lose(fields, key, "and those after it do not fit");
    }
    return !fields->is_full;
}

/* False if it does not fit, with `more` bytes after it. */
static bool put_key(struct fields *fields, const struct key *key, size_t more)
{
    size_t length = key->name ? strlen(key->name) : 0;
    if ((key->outer && !put_key(fields, key->outer, 0)) ||
        sizeof "[]" + length + LONGEST_DECIMAL + more > (size_t)(fields->end - fields->at))
        return false;
    char *at = fields->at;
    if (key->outer)
        *at++ = key->name ? '.' : '[';
    at = put_number_of(length ? mempcpy(at, key->name, length) : at, key);
    if (!key->name)
        *at++ = ']';
    fields->at = at;
    return true;
}

/* Gives the place for a value of up to that size, or null. */
static char *start_field(struct fields *fields, const struct key *key, enum trace_field type,
                         size_t size)
{
    char *start = fields->at;
    if (!has_room(fields, key, 1))
        return NULL;
    *fields->at++ = (char)type;
    if (!put_key(fields, key, size)) {
        fields->at = start;
        has_room(fields, key, SIZE_MAX);
        return NULL;
    }
    *fields->at = '\0';
    return fields->at + 1;
}

void fields_add_number(struct fields *fields, const struct key *key, enum trace_field type,
                       uint64_t bits)
{
    char *value = start_field(fields, key, type, sizeof bits);
    if (value)
        fields->at = __builtin_mempcpy(value, &bits, sizeof bits);
}

static void end_text(struct fields *fields, const struct key *key, char *end, bool is_whole)
{
    *end = '\0';
    fields->at = end + 1;
    if (!is_whole)
        fields_lose(fields, key, "is cut");
}

void fields_add_text(struct fields *fields, const struct key *key, struct text text)
{
    char *value = start_field(fields, key, TRACE_TEXT, 1);
    if (!value)
        return;
    char *last = fields->end - value > LONGEST_TEXT ? value + LONGEST_TEXT : fields->end - 1;
    char *end = put_text(value, last, &text);
    end_text(fields, key, end, text_is_empty(&text));
}

void fields_add_bytes(struct fields *fields, const struct key *key, const char *bytes, size_t count)
{
    size_t kept = count < LONGEST_TEXT / 2 ? count : LONGEST_TEXT / 2;
    char *at = start_field(fields, key, TRACE_TEXT, 2 * kept + 1);
    if (!at)
        return;
    for (size_t i = 0; i < 2 * kept; i++)
        *at++ = "0123456789abcdef"[(unsigned char)bytes[i / 2] >> (i % 2 ? 0 : 4) & 0xF];
    end_text(fields, key, at, kept == count);
}

void fields_add_flag(struct fields *fields, const struct key *key, const char *word)
{
    if (has_room(fields, key, strlen(word) + 1))
        end_text(fields, key, stpcpy(stpcpy(fields->at - 1, "|"), word), true);
}
