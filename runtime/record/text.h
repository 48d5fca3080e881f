/* Text without stdio, which takes kilobytes of what may be a signal stack. Each gives the end, and
 * writes no terminator. */
#ifndef NVGEN_TEXT_H
#define NVGEN_TEXT_H

#include <stdint.h>

enum { LONGEST_DECIMAL = 20, LONGEST_CHARACTER = 4 };

static inline char *put_decimal(char *at, uint64_t number)
{
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        at++;
    char *end = at + 1;
    do
        *at-- = (char)('0' + number % 10);
    while (number /= 10);
    return end;
}

static inline char *put_utf8(char *at, uint32_t code)
{
    static const unsigned char lead[] = {0x00, 0xC0, 0xE0, 0xF0};
    if (code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
        code = 0xFFFD;
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *at++ = (char)(lead[more] | code >> (6 * more));
    while (more--)
        *at++ = (char)(0x80 | (code >> (6 * more) & 0x3F));
    return at;
}

#endif
