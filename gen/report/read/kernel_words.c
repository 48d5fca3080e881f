/* The two demanglers spell some things differently:
 *
 *     nsys        <unnamed>              [lambda(float) (instance 2)]   (int)4
 *     libstdc++   (anonymous namespace)  {lambda(float)#2}              4
 *
 * Both are read by their brackets alone. An expression in a template argument may mislead that,
 * which makes a short name less telling, and does no other harm. */
#include "report/read/kernel_words.h"

#include "base/map.h"
#include "elf/source_name.h"

#include <ctype.h>

static const char *between(const char *start, const char *end)
{
    return intern(copy_bytes(start, (size_t)(end - start)));
}

static size_t unnamed_length(const char *at)
{
    static const char *const spellings[] = {"<unnamed>::", "(anonymous namespace)::"};
    for (size_t i = 0; i < COUNT(spellings); i++)
        if (starts_with(at, spellings[i]))
            return strlen(spellings[i]);
    return 0;
}

/* An operator's sign belongs to its name, and so do both words of "unsigned long". */
static const char *after_name(const char *at)
{
    size_t length = name_length(at);
    const char *end = at + length;
    if (is_listed(" operator ", at, length)) {
        end += *end == ' ';
        return end + (starts_with(end, "()") || starts_with(end, "[]")
                          ? 2
                          : strspn(end, "<>=!+-*/%&|^~"));
    }
    while (*end == ' ' && is_listed(" unsigned signed long ", end - length, length) &&
           (length = name_length(end + 1)))
        end += 1 + length;
    return end;
}

/* Gives the place past the bracket that closes the one here, or the end of the text. */
static const char *after_group(const char *at)
{
    bool is_angled = *at == '<';
    for (int angles = 0, others = 0; *at;) {
        if (is_name_byte(*at)) {
            at = after_name(at);
            continue;
        }
        others += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        angles += others ? 0 : (*at == '<') - (*at == '>');
        at++;
        if (others <= 0 && (!is_angled || !angles))
            break;
    }
    return at;
}

static void add_word(struct kernel_words *kernel, const char *text, enum word_role role, int depth)
{
    push(&kernel->words, {text, role, depth, false, false});
}

/* The class of a lambda tells as much as the function of one does. */
static bool is_telling(const char *at, const char *end)
{
    bool is_scope = starts_with(end, "::") && end[2] != '[' && end[2] != '{';
    return !is_scope && !isdigit((unsigned char)*at) && !starts_with(at, "operator") &&
           !is_listed(" void const volatile lambda true false ", at, (size_t)(end - at));
}

/* A lambda's parameters tell the type that it works on. Those of a function tell little. */
static void read_arguments(struct kernel_words *kernel, const char *at, const char *end)
{
    const char *details_end = at, *first = at;
    for (int depth = 0; at < end;) {
        bool follows_name = at > first && (is_name_byte(at[-1]) || strchr(">)", at[-1]));
        const char *next = at + 1;
        if (unnamed_length(at)) {
            next = at + unnamed_length(at);
        } else if (starts_with(at, "(instance ") || *at == '#') {
            const char *number = at + (*at == '#' ? 1 : strlen("(instance "));
            next = number + name_length(number);
            add_word(kernel, intern(format("#%s", between(number, next))), WORD_DETAIL, depth);
        } else if (starts_with(at, "lambda(")) {
            next = at + strlen("lambda(");
        } else if (*at == '(' && at >= details_end) {
            details_end = after_group(at);
            next = follows_name ? next : details_end; /* a cast says nothing */
        } else if (is_name_byte(*at) || (*at == '-' && isdigit((unsigned char)at[1]))) {
            next = after_name(at + (*at == '-'));
            bool is_name = at >= details_end && *at != '-' && is_telling(at, next);
            add_word(kernel, between(at, next), is_name ? WORD_NAME : WORD_DETAIL, depth);
            kernel->words.items[kernel->words.count - 1].has_arguments =
                *next == '<' || *next == '(';
        } else if (*at == '*' || *at == '&') {
            add_word(kernel, between(at, next), WORD_DETAIL, depth);
        } else {
            depth += (*at == '<') - (*at == '>');
        }
        at = next;
    }
}

static void read_parameters(struct kernel_words *kernel, const char *at)
{
    while (*at && *at != ')') {
        const char *start = at + 1 + (at[1] == ' ');
        for (at = start; *at && *at != ',' && *at != ')';)
            at = strchr("<([{", *at) ? after_group(at) : at + 1;
        if (at > start)
            add_word(kernel, between(start, at), WORD_PARAMETER, 0);
    }
}

struct kernel_words read_kernel_name(const char *name)
{
    const char *at = starts_with(name, "_Z") ? read_source_name(name).whole : name;
    struct kernel_words kernel = {.function = at};
    if (!strpbrk(at, "<("))
        return kernel;
    buffer function = {0};
    for (const char *next; *at; at = next) {
        next = is_name_byte(*at) ? after_name(at) : strchr("<([{", *at) ? after_group(at) : at + 1;
        if (unnamed_length(at)) {
            next = at + unnamed_length(at);
        } else if (*at == '<') {
            read_arguments(&kernel, at, next);
        } else if (*at == '(' && !strstr(next, "::")) {
            read_parameters(&kernel, at);
            break;
        } else if (*at == '(') {
            next += starts_with(next, " const") ? strlen(" const") : 0;
        } else if (*at == ' ' && (is_name_byte(at[1]) || unnamed_length(at + 1)) &&
                   strchr(at, '(')) {
            function.count = kernel.words.count = 0; /* so far, this was the result */
        } else {
            append_bytes(&function, at, (size_t)(next - at));
        }
    }
    kernel.function = function.count ? copy_bytes(function.items, function.count) : kernel.function;
    return kernel;
}
