/* The strings that a program has handed to NVTX, and the handles that stand for them. */
#ifndef NVGEN_NAMES_H
#define NVGEN_NAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <wchar.h>

/* A domain or a label. Equal texts get the same one, and none is ever freed. */
struct name {
    const char *text;
    uint32_t hash;
    struct name *next;
};

/* Takes the file's lock only for a new name. A program that keeps making names gets a stand-in for
 * those beyond a limit, which is higher for names that it registers. */
const struct name *name_for(const char *text, bool is_registered);

/* Whether it has numbers or values in it. */
bool name_may_vary(const struct name *name);

/* "step #" for "step 17", and "get(key=#)" for "get(key=abc, n=1)". */
const struct name *name_stand_in(const char *text);

/* Whether a handle is one that name_for gave. A program may pass anything. */
bool name_is_valid(const struct name *name);

/* Empty for null. */
const char *name_text(const struct name *name);

/* These take the file's lock. */
void name_category(const struct name *domain, uint32_t number, const char *text);
void name_thread(uint32_t thread, const char *text, bool each_thread);

/* Needs the lock. Empty for a category with no name. */
const char *name_of_category(const struct name *domain, uint32_t number);

enum { LONGEST_WIDE_NAME = 1024 };

/* As UTF-8, whatever the locale; cut if it does not fit. */
const char *name_from_wide(const wchar_t *wide, char text[LONGEST_WIDE_NAME]);

#endif
