/* Writes a field's value as text, as in Geo::run(rows=3, mode=Fast). A standalone library's support
 * header holds a copy of this file. So it is C89 and C++98, and every name in it has the prefix. */
#ifndef NVGEN_FORMAT_H
#define NVGEN_FORMAT_H

#include "nvgen_value.h"

#include <stddef.h>
#include <stdint.h>

#define NVGEN_PRIVATE static __inline__ NVGEN_UNHOOKED
#define NVGEN_PRIVATE_APART static NVGEN_UNHOOKED __attribute__((__noinline__, __unused__))

/* Zeroed memory that is never freed, or null. */
typedef void *nvgen_allocate_fn(size_t nvgen_size);

/* For a text that was cut at that length: the length without a last UTF-8 character in part. */
NVGEN_PRIVATE size_t nvgen_whole_characters(const char *nvgen_from, size_t nvgen_length)
{
    size_t nvgen_kept;
    for (nvgen_kept = 1; nvgen_kept < 4; nvgen_kept++) {
        unsigned char nvgen_lead = (unsigned char)nvgen_from[nvgen_length - nvgen_kept];
        if (nvgen_lead >= 0xC0 && nvgen_kept < (nvgen_lead >= 0xF0   ? 4U
                                                : nvgen_lead >= 0xE0 ? 3U
                                                                     : 2U))
            return nvgen_length - nvgen_kept;
    }
    return nvgen_length;
}

/* For strings that follow each other, as a site's fields do. */
NVGEN_PRIVATE const char *nvgen_text_after(const char *nvgen_from)
{
    return nvgen_from + __builtin_strlen(nvgen_from) + 1;
}

/* Each of these gives the end of what it wrote, which need have no terminator. */
NVGEN_PRIVATE char *nvgen_put_digits(char *nvgen_at, uint64_t nvgen_number, unsigned nvgen_base)
{
    uint64_t nvgen_power;
    char *nvgen_stop;
    for (nvgen_power = 1; nvgen_power <= nvgen_number / nvgen_base; nvgen_power *= nvgen_base)
        nvgen_at++;
    nvgen_stop = nvgen_at + 1;
    do
        *nvgen_at-- =
            (char)(nvgen_number % nvgen_base + (nvgen_number % nvgen_base < 10 ? '0' : 'a' - 10));
    while (nvgen_number /= nvgen_base);
    return nvgen_stop;
}

NVGEN_PRIVATE_APART char *nvgen_put_long_text(char *nvgen_at, const char *nvgen_from)
{
    const char *nvgen_stop = (const char *)__builtin_memchr(nvgen_from, 0, NVGEN_LONGEST_TEXT);
    size_t nvgen_length = nvgen_stop ? (size_t)(nvgen_stop - nvgen_from)
                                     : nvgen_whole_characters(nvgen_from, NVGEN_LONGEST_TEXT);
    return (char *)__builtin_memcpy(nvgen_at, nvgen_from, nvgen_length) + nvgen_length;
}

/* Most texts are so short that two calls of libc would cost more than the copy. */
NVGEN_PRIVATE char *nvgen_put_text(char *nvgen_at, const char *nvgen_from)
{
    enum { NVGEN_SHORT_TEXT = 8 };
    size_t nvgen_i;
    if (!nvgen_from)
        return nvgen_at;
    for (nvgen_i = 0; nvgen_i < NVGEN_SHORT_TEXT; nvgen_i++)
        if (!(nvgen_at[nvgen_i] = nvgen_from[nvgen_i]))
            return nvgen_at + nvgen_i;
    return nvgen_put_long_text(nvgen_at, nvgen_from);
}

/* With a point, whatever the program's locale has in its place. */
NVGEN_PRIVATE_APART char *nvgen_put_real(char *nvgen_at, nvgen_word nvgen_bits)
{
    double nvgen_real;
    char nvgen_printed[32], *nvgen_from;
    __builtin_memcpy(&nvgen_real, &nvgen_bits, sizeof nvgen_real);
    __builtin_snprintf(nvgen_printed, sizeof nvgen_printed, "%g", nvgen_real);
    for (nvgen_from = nvgen_printed; *nvgen_from; nvgen_from++)
        if (__builtin_strchr("0123456789+-einfa", *nvgen_from))
            *nvgen_at++ = *nvgen_from;
        else if (nvgen_at[-1] != '.')
            *nvgen_at++ = '.';
    return nvgen_at;
}

/* Writes up to NVGEN_LONGEST_TEXT bytes. */
NVGEN_PRIVATE char *nvgen_put_value(char *nvgen_at, const struct nvgen_field *nvgen_of,
                                    nvgen_word nvgen_bits)
{
    const struct nvgen_enumerator *nvgen_known = nvgen_of->NVGEN_MEMBER(enumerators);
    int nvgen_sort = nvgen_of->NVGEN_MEMBER(type) & ~NVGEN_SHOWN;
    if (nvgen_sort == NVGEN_FIELD_TEXT)
        return nvgen_put_text(nvgen_at, (const char *)(uintptr_t)nvgen_bits);
    for (; nvgen_known && nvgen_known->NVGEN_MEMBER(name); nvgen_known++)
        if (nvgen_known->NVGEN_MEMBER(value) == nvgen_bits)
            return nvgen_put_text(nvgen_at, nvgen_known->NVGEN_MEMBER(name));
    if (nvgen_sort == NVGEN_FIELD_ADDRESS)
        return nvgen_put_digits(nvgen_put_text(nvgen_at, "0x"), nvgen_bits, 16);
    if (nvgen_sort == NVGEN_FIELD_FLOAT || nvgen_sort == NVGEN_FIELD_DOUBLE)
        return nvgen_put_real(nvgen_at, nvgen_bits);
    if ((nvgen_sort == NVGEN_FIELD_INT32 || nvgen_sort == NVGEN_FIELD_INT64) &&
        (int64_t)nvgen_bits < 0) {
        *nvgen_at++ = '-';
        nvgen_bits = -nvgen_bits;
    }
    return nvgen_put_digits(nvgen_at, nvgen_bits, 10);
}

/* Ends a name whose last value ends at `nvgen_at`, and cuts it to its longest. */
NVGEN_PRIVATE void nvgen_close_name(char *nvgen_name, char *nvgen_at)
{
    if (nvgen_at >= nvgen_name + NVGEN_LONGEST_NAME - 1)
        nvgen_at = nvgen_name + nvgen_whole_characters(nvgen_name, NVGEN_LONGEST_NAME - 1);
    nvgen_at[0] = ')';
    nvgen_at[1] = '\0';
}

NVGEN_PRIVATE char *nvgen_kept_text(const char *nvgen_from, nvgen_allocate_fn *nvgen_memory)
{
    size_t nvgen_size = __builtin_strlen(nvgen_from) + 1;
    char *nvgen_kept = (char *)nvgen_memory(nvgen_size);
    return nvgen_kept ? (char *)__builtin_memcpy(nvgen_kept, nvgen_from, nvgen_size) : nvgen_kept;
}

/* From "Fast=0 Exact=1 ". */
NVGEN_PRIVATE const struct nvgen_enumerator *nvgen_read_enumerators(const char *nvgen_from,
                                                                    nvgen_allocate_fn *nvgen_memory)
{
    struct nvgen_enumerator *nvgen_list = NVGEN_NULL;
    size_t nvgen_count = 0, nvgen_i;
    char *nvgen_at;
    for (nvgen_i = 0; nvgen_from[nvgen_i]; nvgen_i++)
        nvgen_count += nvgen_from[nvgen_i] == '=';
    nvgen_at = nvgen_count ? nvgen_kept_text(nvgen_from, nvgen_memory) : NVGEN_NULL;
    if (nvgen_at)
        nvgen_list =
            (struct nvgen_enumerator *)nvgen_memory((nvgen_count + 1) * sizeof *nvgen_list);
    for (nvgen_i = 0; nvgen_list && nvgen_i < nvgen_count; nvgen_i++, nvgen_at++) {
        nvgen_list[nvgen_i].NVGEN_MEMBER(name) = nvgen_at;
        nvgen_at = __builtin_strchr(nvgen_at, '=');
        for (*nvgen_at++ = '\0'; *nvgen_at != ' '; nvgen_at++)
            nvgen_list[nvgen_i].NVGEN_MEMBER(value) =
                nvgen_list[nvgen_i].NVGEN_MEMBER(value) * 10 + (nvgen_word)(*nvgen_at - '0');
    }
    return nvgen_list;
}

/* The fields that a site's text describes, with the types of these values. One with no name ends
 * them. Null if memory has run out. */
NVGEN_PRIVATE const struct nvgen_field *nvgen_read_fields(const char *nvgen_from,
                                                          const struct nvgen_value *nvgen_values,
                                                          nvgen_allocate_fn *nvgen_memory)
{
    const char *nvgen_at = nvgen_from;
    struct nvgen_field *nvgen_list;
    size_t nvgen_count = 0, nvgen_i;
    for (; *nvgen_at && nvgen_count < NVGEN_MOST_FIELDS; nvgen_count++)
        nvgen_at = nvgen_text_after(nvgen_text_after(nvgen_at));
    nvgen_list = (struct nvgen_field *)nvgen_memory((nvgen_count + 1) * sizeof *nvgen_list);
    for (nvgen_i = 0; nvgen_list && nvgen_i < nvgen_count; nvgen_i++) {
        if (!(nvgen_list[nvgen_i].NVGEN_MEMBER(name) = nvgen_kept_text(nvgen_from, nvgen_memory)))
            return NVGEN_NULL;
        nvgen_from = nvgen_text_after(nvgen_from);
        nvgen_list[nvgen_i].NVGEN_MEMBER(type) = (int)nvgen_values[nvgen_i].nvgen_type;
        nvgen_list[nvgen_i].NVGEN_MEMBER(enumerators) =
            nvgen_read_enumerators(nvgen_from, nvgen_memory);
        nvgen_from = nvgen_text_after(nvgen_from);
    }
    return nvgen_list;
}

#endif
