#include "elf/source_name.h"

#include "base/diagnostics.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>

#define LOWER_CASE_NAME "abcdefghijklmnopqrstuvwxyz0123456789_$"

/* Loaded on demand: linking it would slow every start down. */
static const char *demangle(const char *symbol)
{
    static char *(*function)(const char *, char *, size_t *, int *);
    static bool is_missing;
    if (!function && !is_missing) {
        void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
        function = library ? dlsym(library, "__cxa_demangle") : NULL;
        is_missing = !function;
        if (is_missing)
            error("cannot read C++ names: %s; install libstdc++", dlerror());
    }
    char *text = function ? function(symbol, NULL, NULL, NULL) : NULL;
    const char *kept = text ? copy(text) : NULL;
    free(text);
    return kept;
}

static const char *between(const char *start, const char *end)
{
    return copy_bytes(start, (size_t)(end - start));
}

static const char *after_word(const char *at)
{
    return at + name_length(at);
}

static bool is_word(const char *at, const char *word)
{
    return starts_with(at, word) && !is_name_byte(at[strlen(word)]);
}

/* Past "operator" and its sign or keyword; null for a conversion. */
static const char *after_operator(const char *at)
{
    static const char signs[] = " () [] + - * / % ^ & | ~ ! = < > += -= *= /= %= ^= &= |= << >> "
                                "<<= >>= == != <= >= <=> && || ++ -- , ->* -> ";
    at += strlen("operator");
    if (starts_with(at, "\"\" "))
        return after_word(at + strlen("\"\" "));
    if (is_word(at, " new") || is_word(at, " delete") || is_word(at, " co_await")) {
        at = after_word(at + 1);
        return starts_with(at, "[]") ? at + 2 : at;
    }
    for (size_t length = 3; length && *at != ' '; length--)
        if (strnlen(at, length) == length && !memchr(at, ' ', length) &&
            is_listed(signs, at, length))
            return at + length;
    return NULL;
}

/* Past the bracket that matches the one at `at`, or at the end of the text. */
static const char *after_brackets(const char *at)
{
    char open = *at, close = *(strchr("(){}[]", open) + 1);
    for (int depth = 0; *at; at++) {
        depth += (*at == open) - (*at == close);
        if (!depth)
            return at + 1;
    }
    return at;
}

/* Expressions in them have signs that look like angle brackets, mostly beside an operand's round
 * ones. */
static const char *after_template_arguments(const char *at)
{
    for (int depth = 0; *at;) {
        if (strchr("({[", *at)) {
            at = after_brackets(at);
            if (*at == '<' || starts_with(at, ">>("))
                at += strspn(at, "<>");
        } else if (is_name_byte(*at)) {
            at =
                is_word(at, "operator") && after_operator(at) ? after_operator(at) : after_word(at);
        } else if (starts_with(at, "->") || starts_with(at, "<<") || starts_with(at, "<=") ||
                   starts_with(at, ">=")) {
            at += 2;
        } else {
            depth += (*at == '<') - (*at == '>');
            at++;
            if (!depth)
                break;
        }
    }
    return at;
}

static const char *after_qualifiers(const char *at)
{
    while (is_word(at, " const") || is_word(at, " volatile") || is_word(at, " restrict"))
        at = after_word(at + 1);
    return starts_with(at, " &") ? at + 1 + strspn(at + 1, "&") : at;
}

/* Where the parameters of a conversion are. Its type may have such brackets too. */
static const char *after_conversion(const char *at)
{
    while (*at) {
        const char *rest = starts_with(at, "()") ? after_qualifiers(at + 2) : NULL;
        if (rest && (!*rest || starts_with(rest, "::")))
            break;
        at = *at == '<' ? after_template_arguments(at) : at + 1;
    }
    return at;
}

static const char *replaced(const char *text, const char *old, const char *new)
{
    for (const char *at; (at = strstr(text, old));)
        text = format("%s%s%s", between(text, at), new, at + strlen(old));
    return text;
}

/* "char const*" as "const char *", which is how manifests from headers have it. */
static const char *respell(const char *text)
{
    text = replaced(replaced(text, "std::__cxx11::", "std::"), "std::__1::", "std::");
    text = replaced(text, "basic_string<char, std::char_traits<char>, std::allocator<char> >",
                    "string");
    buffer out = {0};
    LIST(size_t) starts = {0}; /* of the type that is being read, at each depth */
    push(&starts, 0);
    for (const char *at = text; *at; at++) {
        size_t *start = &starts.items[starts.count - 1];
        bool after_name = at > text && (is_name_byte(at[-1]) || at[-1] == '>');
        if (after_name && is_word(at, " const") && out.count > *start &&
            !strchr("*&)", out.items[out.count - 1]) && !ends_with(text_of(out), "*const")) {
            const char *type = copy(out.items + *start);
            out.count = *start;
            appendf(&out, "const %s", type);
            at += strlen("const");
            continue;
        }
        if (*at == ' ' && at > text && (at[-1] == '*' || starts_with(at - 1, "> >")))
            continue;
        if (after_name && (*at == '*' || *at == '&'))
            push(&out, ' ');
        push(&out, *at);
        if (*at == ' ' && at > text && at[-1] == ',')
            *start = out.count;
        else if (*at == '(' || *at == '<')
            push(&starts, out.count);
        else if ((*at == ')' || *at == '>') && starts.count > 1)
            starts.count--;
    }
    return text_of(out);
}

static const char *without_arguments(const char *at)
{
    buffer out = {0};
    while (*at)
        if (*at == '<')
            at = after_template_arguments(at);
        else if (starts_with(at, "[abi:"))
            at = after_brackets(at);
        else
            push(&out, *at++);
    return text_of(out);
}

/* One name between "::", with its tags and template arguments. Null if none starts here. */
static const char *read_part(const char *at, struct name_part *part, bool *converts)
{
    const char *start = at;
    *converts = is_word(at, "operator") && !after_operator(at);
    if (*converts) {
        at = after_conversion(at);
        const char *type = between(start + strlen("operator"), at);
        part->text = format("operator %s", without_arguments(respell(type + (*type == ' '))));
    } else if (*at == '{' || starts_with(at, "(anonymous namespace)")) {
        at = after_brackets(at);
        part->text = starts_with(start, "{lambda") ? "lambda" : "";
        part->is_type = *start == '{';
    } else {
        at = is_word(at, "operator") ? after_operator(at) : after_word(at + (*at == '~'));
        part->text = replaced(between(start, at), "\"\" ", "\"\"");
    }
    if (at == start)
        return NULL;
    for (; starts_with(at, "[abi:"); at = after_brackets(at))
        continue;
    at += starts_with(at, " <");
    part->is_type |= *at == '<';
    return *at == '<' ? after_template_arguments(at) : at;
}

/* Whatever turns out to be no scope of the name was part of the result's type, or words such as
 * "vtable for", and is dropped. False if the text ends with no name. */
static bool split_text(struct source_name *name, const char *at)
{
    while (*at) {
        if (starts_with(at, "decltype (")) {
            at = after_brackets(at + strlen("decltype "));
            continue;
        }
        struct name_part part = {0};
        bool converts;
        const char *list = read_part(at, &part, &converts);
        if (!list) {
            name->scopes.count = 0;
            at++;
            continue;
        }
        const char *close = *list == '(' ? after_brackets(list) : list;
        at = close > list ? after_qualifiers(close) : list;
        if (starts_with(at, "::")) {
            part.is_type |= at > list;
            push(&name->scopes, part);
            at += 2;
        } else if (!*at || (at > list && (*at == ')' || starts_with(at, " [clone")))) {
            name->name = part.text;
            name->parameters =
                at > list ? format("%s%s", respell(between(list, close)), between(close, at))
                          : NULL;
            name->is_member = converts || at > close;
            return true;
        } else {
            name->scopes.count = 0;
        }
    }
    return false;
}

/* A namespace may have a function of its own name, and an inherited constructor has its base's. */
static bool is_structor(const struct source_name *name, const char *symbol)
{
    if (!name->scopes.count || !name->parameters)
        return false;
    bool has_code = false;
    for (const char *at = symbol; (at = strchr(at, 'C')); at++)
        has_code |= at[1] >= '1' && at[1] <= '5' && at[2] && strchr("EIB", at[2]);
    return *name->name == '~' || strstr(symbol, "CI1") || strstr(symbol, "CI2") ||
           (has_code && equal(name->name, name->scopes.items[name->scopes.count - 1].text));
}

static struct source_name cxx_name(const char *symbol)
{
    struct source_name name = {.whole = demangle(symbol)};
    if (!name.whole || !split_text(&name, name.whole))
        return (struct source_name){.whole = name.whole ? name.whole : symbol, .name = symbol};
    name.is_structor = is_structor(&name, symbol);
    name.is_member |= name.is_structor;
    if (name.is_structor)
        name.name = format("%s%s", *name.name == '~' ? "~" : "",
                           name.scopes.items[name.scopes.count - 1].text);
    return name;
}

static struct source_name in_module(const char *module, const char *mark, const char *procedure)
{
    struct source_name name = {.name = procedure};
    strings modules = split(between(module, mark), "."); /* and its submodule */
    each (at, modules)
        push(&name.scopes, {*at, true});
    return name;
}

/* flang: each scope is a capital and a name in lower case, and the procedure's capital is P. */
static struct source_name flang_name(const char *symbol)
{
    struct source_name name = {0};
    for (const char *at = symbol + strlen("_Q"), *end; *at && strchr("MSFP", *at); at = end) {
        end = at + 1 + strspn(at + 1, LOWER_CASE_NAME);
        if (*at == 'P' && !*end && at[1]) {
            name.name = at + 1;
            return name;
        }
        push(&name.scopes, {between(at + 1, end), true});
    }
    return (struct source_name){.name = symbol};
}

struct source_name read_source_name(const char *symbol)
{
    if (starts_with(symbol, "_Z"))
        return cxx_name(symbol);
    if (starts_with(symbol, "_Q"))
        return flang_name(symbol);
    const char *mark = starts_with(symbol, "__") ? strstr(symbol + 2, "_MOD_") : NULL;
    if (mark && mark[strlen("_MOD_")])
        return in_module(symbol + 2, mark, mark + strlen("_MOD_"));
    if (!islower((unsigned char)*symbol) || symbol[strspn(symbol, LOWER_CASE_NAME ".")] ||
        !ends_with(symbol, "_") || ends_with(symbol, "__"))
        return (struct source_name){.name = symbol};
    const char *bare = copy_bytes(symbol, strlen(symbol) - 1);
    mark = strstr(bare, "_mp_");
    return mark ? in_module(bare, mark, mark + strlen("_mp_")) : (struct source_name){.name = bare};
}
