/* The strings that a program has handed to NVTX for keeps, and the handles that stand for them. */
#ifndef NVGEN_NAMES_H
#define NVGEN_NAMES_H

#include <stddef.h>
#include <stdint.h>
#include <wchar.h>

/* A domain or a registered string. Equal texts get the same one, and none is ever freed. */
struct name {
    const char *text;
    uint32_t hash;
    struct name *next;
};

/* These need the file's lock. Null if memory has run out. */
const struct name *name_intern(const char *text);
void name_category(const struct name *domain, uint32_t number, const char *text);

/* Empty for a category with no name. */
const char *name_of_category(const struct name *domain, uint32_t number);

enum { LONGEST_WIDE_NAME = 1024 };

/* As UTF-8, whatever the locale; cut if it does not fit. */
const char *name_from_wide(const wchar_t *wide, char text[LONGEST_WIDE_NAME]);

#endif
