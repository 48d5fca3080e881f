/* What --window LABEL:FIRST-LAST means. The program, the runtime and the recorder all use this. */
#ifndef NVGEN_WINDOW_OPTION_H
#define NVGEN_WINDOW_OPTION_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define WINDOW_VARIABLE "NVGEN_WINDOW"

/* Under another tool than the recorder, a unique range of this name lies around the window. A mark
 * comes just before call FIRST, and holds the option's value and a closing bracket. */
#define WINDOW_DOMAIN "nvgen"
#define WINDOW_RANGE "nvgen::window"
#define WINDOW_MARK WINDOW_RANGE "("

/* Names a file of 8 bytes, in which the runtime then keeps the most calls that any process made. */
#define WINDOW_CALLS_VARIABLE "NVGEN_WINDOW_CALLS"

enum { LONGEST_WINDOW_LABEL = 4095 };

struct window_option {
    const char *label;    /* null if there is no window */
    uint64_t first, last; /* calls count from 1; `last` is 0 if the window runs to the end */
};

/* Moves past the digits. Gives 0 if there are none, and stops short of a number that is too large.
 */
static inline uint64_t window_read_number(const char **at)
{
    uint64_t number = 0;
    for (; **at >= '0' && **at <= '9' && number < INT64_MAX / 10; ++*at)
        number = 10 * number + (uint64_t)(**at - '0');
    return number;
}

/* Cuts the text at its last colon, and keeps it as the label. The label is null for a bad text. */
static inline struct window_option window_parse(char *text)
{
    char *colon = text ? strrchr(text, ':') : NULL;
    if (!colon || colon == text || colon - text > LONGEST_WINDOW_LABEL)
        return (struct window_option){0};
    const char *at = colon + 1;
    struct window_option window = {text, window_read_number(&at), 0};
    if (!window.first || *at++ != '-')
        return (struct window_option){0};
    if (*at && ((window.last = window_read_number(&at)) < window.first || *at))
        return (struct window_option){0};
    *colon = '\0';
    return window;
}

/* The length of a number such as 17, -0.5 or 0x1f at the start of a text, or 0. */
static inline size_t window_number_length(const char *text)
{
    static const char digits[] = "0123456789";
    if (text[0] == '0' && (text[1] == 'x' || text[1] == 'X'))
        return 2 + strspn(text + 2, "0123456789abcdefABCDEF");
    size_t sign = *text == '-', end = sign + strspn(text + sign, digits);
    if (end == sign)
        return 0;
    size_t fraction = text[end] == '.' ? strspn(text + end + 1, digits) : 0;
    return fraction ? end + 1 + fraction : end;
}

/* What follows the label in a name, or null. A report shows '#' for the numbers that it folds. */
static inline const char *window_after_label(const char *label, const char *name)
{
    for (; *label; label++) {
        size_t number = *label == '#' ? window_number_length(name) : 0;
        if (!number && *name != *label)
            return NULL;
        name += number ? number : 1;
    }
    return name;
}

/* Whether a range's name is the label, alone or with shown values: step(i=3) is a call of step. */
static inline bool window_names(const struct window_option *window, const char *name)
{
    const char *rest = window->label ? window_after_label(window->label, name) : NULL;
    if (!rest || rest == name)
        return false;
    if (*rest != '(')
        return !*rest;
    size_t key = strcspn(rest + 1, "=() ,");
    return key && rest[1 + key] == '=' && rest[strlen(rest) - 1] == ')';
}

#endif
