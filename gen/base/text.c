#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static char *extend(buffer *out, size_t size)
{
    if (!out->items || out->count + size >= out->capacity) {
        out->capacity = 2 * out->count + size + 1;
        char *larger = allocate(out->capacity);
        out->items = out->items ? memcpy(larger, out->items, out->count) : larger;
    }
    out->count += size;
    out->items[out->count] = '\0';
    return out->items + out->count - size;
}

void append_bytes(buffer *out, const char *bytes, size_t size)
{
    memcpy(extend(out, size), bytes, size);
}

void append(buffer *out, const char *text)
{
    append_bytes(out, text, strlen(text));
}

__attribute__((format(printf, 2, 0))) static void append_formatted(buffer *out, const char *pattern,
                                                                   va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char most[512];
    size_t size = (size_t)vsnprintf(most, sizeof most, pattern, again);
    va_end(again);
    if (size < sizeof most)
        append_bytes(out, most, size);
    else
        vsnprintf(extend(out, size), size + 1, pattern, arguments);
}

void appendf(buffer *out, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    append_formatted(out, pattern, arguments);
    va_end(arguments);
}

char *format(const char *pattern, ...)
{
    buffer out = {0};
    va_list arguments;
    va_start(arguments, pattern);
    append_formatted(&out, pattern, arguments);
    va_end(arguments);
    return out.items;
}

char *copy_bytes(const char *bytes, size_t size)
{
    return memcpy(allocate(size + 1), bytes, size);
}

char *copy(const char *text)
{
    return copy_bytes(text, strlen(text));
}

const char *join(strings list, const char *separator)
{
    buffer out = {0};
    each (item, list) {
        append(&out, item == list.items ? "" : separator);
        append(&out, *item);
    }
    return text_of(out);
}

strings concatenated(strings first, strings second)
{
    strings both = {0};
    push_all(&both, first);
    push_all(&both, second);
    return both;
}

const char *join_first(strings list, size_t most)
{
    size_t more = list.count > most ? list.count - most : 0;
    list.count -= more;
    return more ? format("%s and %zu more", join(list, ", "), more) : join(list, ", ");
}

strings split(const char *text, const char *separators)
{
    strings pieces = {0};
    while (*(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        push(&pieces, copy_bytes(text, length));
        text += length;
    }
    return pieces;
}

strings split_words(const char *text)
{
    strings words = {0};
    while (*(text += strspn(text, " \t\r\n"))) {
        buffer word = {0};
        for (char quote = 0; *text && (quote || !strchr(" \t\r\n", *text)); text++) {
            bool escapes =
                *text == '\\' && text[1] && quote != '\'' && (!quote || strchr("\"\\$`", text[1]));
            if (escapes)
                push(&word, *++text);
            else if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = (char)(quote ? 0 : *text);
            else
                push(&word, *text);
        }
        push(&words, text_of(word));
    }
    return words;
}

bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && equal(text + length - suffix_length, suffix);
}

bool is_name_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || (byte & 0x80);
}

size_t name_length(const char *text)
{
    size_t length = 0;
    while (is_name_byte(text[length]))
        length++;
    return length;
}

const char *as_identifier(const char *text)
{
    char *name = copy(text);
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at))
            *at = '_';
    return name;
}

int index_of(const char *const *words, const char *word)
{
    for (int i = 0; words[i]; i++)
        if (strcasecmp(words[i], word) == 0)
            return i;
    return -1;
}

enum { LONGEST_WORD = 40 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, replacements and swaps of neighbours. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST_WORD), columns = strnlen(b, LONGEST_WORD);
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = smaller(cost[i - 1][j - 1] + (strncasecmp(a + i - 1, b + j - 1, 1) != 0),
                                 smaller(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[rows][columns];
}

const char *suggest(const char *const *words, const char *word)
{
    const char *best = NULL;
    size_t limit = strlen(word) / 3 + 2;
    for (; *words; words++) {
        size_t distance = edit_distance(*words, word);
        if (distance < limit) {
            limit = distance;
            best = *words;
        }
    }
    return best ? format("; did you mean '%s'?", best) : NULL;
}

/* Long names differ at their ends. */
static const char *tail_of(const char *text)
{
    return text + strlen(text) - strnlen(text, LONGEST_WORD);
}

strings nearest(strings texts, const char *text)
{
    enum { MOST = 3 };
    strings found = {0};
    size_t distances[MOST + 1] = {0};
    const char *last_part = format("::%s", text);
    each (at, texts) {
        size_t distance =
            ends_with(*at, last_part) ? 0 : edit_distance(tail_of(*at), tail_of(text));
        if (contains(found, *at))
            continue;
        size_t place = found.count;
        push(&found, *at);
        for (; place && distances[place - 1] > distance; place--) {
            distances[place] = distances[place - 1];
            found.items[place] = found.items[place - 1];
        }
        distances[place] = distance;
        found.items[place] = *at;
        found.count = smaller(found.count, MOST);
    }
    return found;
}

/* The length of the well-formed character at `at`, or 0. */
static size_t utf8_length(const unsigned char *at)
{
    if (*at < 0x80)
        return 1;
    size_t length = *at >= 0xF0 ? 4 : *at >= 0xE0 ? 3 : 2;
    unsigned low = *at == 0xE0 ? 0xA0 : *at == 0xF0 ? 0x90 : 0x80;
    unsigned high = *at == 0xED ? 0x9F : *at == 0xF4 ? 0x8F : 0xBF;
    if (*at < 0xC2 || *at > 0xF4 || at[1] < low || at[1] > high)
        return 0;
    for (size_t i = 2; i < length; i++)
        if ((at[i] & 0xC0) != 0x80)
            return 0;
    return length;
}

bool is_utf8(const char *text)
{
    while (*text && utf8_length((const unsigned char *)text))
        text += utf8_length((const unsigned char *)text);
    return !*text;
}

const char *as_utf8(const char *text)
{
    buffer out = {0};
    const char *kept = text;
    for (const char *at = text; *at;) {
        unsigned char byte = (unsigned char)*at;
        size_t length = utf8_length((const unsigned char *)at);
        if (!length) {
            append_bytes(&out, kept, (size_t)(at - kept));
            appendf(&out, "%c%c", 0xC0 | byte >> 6, 0x80 | (byte & 0x3F));
            kept = at + 1;
        }
        at += length ? length : 1;
    }
    if (kept == text)
        return text;
    append(&out, kept);
    return text_of(out);
}

const char *printable(const char *text)
{
    char *clean = copy(as_utf8(text));
    for (char *at = clean; *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = '?';
        else if (at[0] == '\xC2' && (unsigned char)at[1] < 0xA0) /* a terminal obeys these too */
            at[0] = at[1] = '?';
    return clean;
}

const char *counted(uint64_t count, const char *noun)
{
    const char *ending = ends_with(noun, "ss") ? "es" : "s";
    return format("%" PRIu64 " %s%s", count, noun, count == 1 ? "" : ending);
}

/* FNV-1a. */
/* A word at a time, since whole libraries go through it. */
uint64_t hash_bytes(const void *bytes, size_t size)
{
    uint64_t hash = size, word;
    for (size_t at = 0; at < size; at += sizeof word) {
        word = 0;
        if (size - at >= sizeof word)
            memcpy(&word, (const char *)bytes + at, sizeof word);
        else
            memcpy(&word, (const char *)bytes + at, size - at);
        hash = (hash ^ word) * 0x9E3779B97F4A7C15ULL;
        hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93ULL;
        hash ^= hash >> 32;
    }
    return hash;
}

const char *skip_comments(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\r\n\f\v");
        if (starts_with(at, "//"))
            at += strcspn(at, "\r\n");
        else if (starts_with(at, "/*") && strstr(at + 2, "*/"))
            at = strstr(at + 2, "*/") + 2;
        else
            return at;
    }
}

bool mentions(const char *code, const char *name)
{
    for (const char *at = code; (at = strstr(at, name)); at++)
        if ((at == code || !is_name_byte(at[-1])) && !is_name_byte(at[strlen(name)]))
            return true;
    return false;
}

bool is_listed(const char *list, const char *word, size_t length)
{
    for (const char *at = list; length && (at = strchr(at + 1, *word));)
        if (at[-1] == ' ' && strncmp(at, word, length) == 0 && at[length] == ' ')
            return true;
    return false;
}
