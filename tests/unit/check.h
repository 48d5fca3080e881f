/* Checks for the unit tests. A failed one is printed and the test goes on; main ends with
 * `return check_status();`. */
#ifndef UNIT_CHECK_H
#define UNIT_CHECK_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define CHECK(condition) CHECK_NUMBER((bool)(condition), true)
#define CHECK_NUMBER(actual, expected)                                                             \
    check_number(__FILE__, __LINE__, #actual, (long long)(actual), (long long)(expected))
/* Either may be null. */
#define CHECK_TEXT(actual, expected) check_text(__FILE__, __LINE__, #actual, actual, expected)

/* `row` points at each row of the array in turn. A failure names the row, counted from 1. */
#define EACH_ROW(row, table)                                                                       \
    for (__typeof__(&(table)[0]) row = (table);                                                    \
         check_enter_row((size_t)((row) - (table)), sizeof(table) / sizeof *(table)); (row)++)

static struct {
    unsigned made, failed;
    size_t row;
} checks;

static inline bool check_enter_row(size_t index, size_t count)
{
    checks.row = index < count ? index + 1 : 0;
    return index < count;
}

static inline bool check_passes(const char *file, int line, const char *code, bool passed)
{
    checks.made++;
    checks.failed += !passed;
    if (!passed && checks.row)
        fprintf(stderr, "%s:%d: row %zu: %s\n", file, line, checks.row, code);
    else if (!passed)
        fprintf(stderr, "%s:%d: %s\n", file, line, code);
    return passed;
}

static inline void check_number(const char *file, int line, const char *code, long long actual,
                                long long expected)
{
    if (!check_passes(file, line, code, actual == expected))
        fprintf(stderr, "  expected %lld\n  got      %lld\n", expected, actual);
}

static inline void check_text(const char *file, int line, const char *code, const char *actual,
                              const char *expected)
{
    bool same = actual && expected ? strcmp(actual, expected) == 0 : actual == expected;
    if (!check_passes(file, line, code, same))
        fprintf(stderr, "  expected <%s>\n  got      <%s>\n", expected ? expected : "null",
                actual ? actual : "null");
}

/* A test that checked nothing fails too. */
static inline int check_status(void)
{
    printf("%u checks, %u failed\n", checks.made, checks.failed);
    return checks.failed || !checks.made;
}

#endif
