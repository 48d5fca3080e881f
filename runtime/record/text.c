#include "text.h"

#include <string.h>

char *put_decimal(char *at, uint64_t number)
{
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        at++;
    char *end = at + 1;
    do
        *at-- = (char)('0' + number % 10);
    while (number /= 10);
    return end;
}

static uint32_t peek(const struct text *text)
{
    uint16_t half;
    uint32_t whole;
    if (!text->count)
        return 0;
    if (text->unit == sizeof half)
        return __builtin_memcpy(&half, text->bytes, sizeof half), half;
    if (text->unit == sizeof whole)
        return __builtin_memcpy(&whole, text->bytes, sizeof whole), whole;
    return (unsigned char)*text->bytes;
}

static void skip(struct text *text, size_t units)
{
    text->bytes += units * text->unit;
    text->count -= units;
}

bool text_is_empty(const struct text *text)
{
    return !peek(text);
}

static uint32_t take_character(struct text *text)
{
    enum { HIGH = 0xD800, LOW = 0xDC00, SURROGATES = 0x400 };
    uint32_t code = peek(text);
    skip(text, 1);
    if (text->unit == 2 && code - HIGH < SURROGATES && peek(text) - LOW < SURROGATES) {
        code = 0x10000 + (code - HIGH) * SURROGATES + (peek(text) - LOW);
        skip(text, 1);
    }
    return code > 0x10FFFF || code - HIGH < 2 * SURROGATES ? 0xFFFD : code;
}

char *put_text(char *at, char *end, struct text *text)
{
    static const unsigned char lead[] = {0x00, 0xC0, 0xE0, 0xF0};
    if (text->unit == 1) {
        size_t room = (size_t)(end - at);
        size_t length = strnlen(text->bytes, text->count < room ? text->count : room);
        at = mempcpy(at, text->bytes, length);
        skip(text, length);
        return at;
    }
    while (peek(text) && (size_t)(end - at) >= sizeof lead) {
        uint32_t code = take_character(text);
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        *at++ = (char)(lead[more] | code >> (6 * more));
        while (more--)
            *at++ = (char)(0x80 | (code >> (6 * more) & 0x3F));
    }
    return at;
}
