/* A .h may be C, C++ or CUDA, and the choice decides its symbols. Where neither -x nor a FILE's
 * name tells, the compiler is asked: first as C, which is cheap and stops at the first error, and
 * then as C++. C wins a tie, since most C headers are valid C++ too. */
#include "driver/language.h"

#include "base/files.h"
#include "driver/flags.h"

enum language language_named(const char *name)
{
    static const struct {
        const char *name;
        enum language language;
    } names[] = {{"c", LANGUAGE_C},
                 {"c-header", LANGUAGE_C},
                 {"c++", LANGUAGE_CXX},
                 {"c++-header", LANGUAGE_CXX},
                 {"c++-module", LANGUAGE_CXX},
                 {"cuda", LANGUAGE_CUDA},
                 {"cu", LANGUAGE_CUDA}};
    for (size_t i = 0; i < COUNT(names); i++)
        if (equal(name + (*name == '='), names[i].name))
            return names[i].language;
    return LANGUAGE_UNKNOWN;
}

enum language language_of(const struct parse_request *request)
{
    static const char *const cuda[] = {"cu", "cuh", NULL};
    static const char *const cxx[] = {"hpp", "hh", "hxx", "h++", "tpp", "ipp", NULL};
    enum language language = LANGUAGE_UNKNOWN;
    each (file, request->files)
        if (index_of(cuda, extension_of(*file)) >= 0 || language == LANGUAGE_CUDA)
            language = LANGUAGE_CUDA;
        else if (index_of(cxx, extension_of(*file)) >= 0 || equal(extension_of(*file), "C") ||
                 (is_source_name(*file) && !equal(extension_of(*file), "c")))
            language = LANGUAGE_CXX;
        else if (request->bodies && equal(extension_of(*file), "c"))
            language = LANGUAGE_C;
    /* -x c++ is about the headers, in a library that has sources in C too. */
    bool stays_c =
        language == LANGUAGE_C && request->language == LANGUAGE_CXX && !request->has_own_language;
    return request->language && !stays_c ? request->language : language;
}

static unsigned all_errors(const struct unit *unit)
{
    return unit->errors + unit->body_errors;
}

/* A header may need a newer or an older C++ than the parser's own choice, unless the user has made
 * one. */
static struct unit *parse_as(enum language language, struct parse_request request)
{
    static const char *const standards[] = {"-std=gnu++20", "-std=gnu++14"};
    request.language = language;
    struct unit *unit = parse_like_compiler(request);
    strings flags = unit->flags;
    if (language == LANGUAGE_C || standard_in(flags) || unit->lacks_input)
        return unit;
    /* No standard brings a header that is missing. */
    for (size_t i = 0; i < COUNT(standards) && unit->errors > unit->missing_headers.count; i++) {
        request.flags = STRINGS(standards[i]);
        push_all(&request.flags, flags);
        struct unit *other = parse_like_compiler(request);
        if (other->errors == other->missing_headers.count)
            unit = other;
    }
    return unit;
}

/* Whether it has a function that no C header would. */
static bool is_surely_cxx(const struct unit *unit)
{
    each (function, unit->functions)
        if ((*function)->scope || strpbrk((*function)->parameter_list, "&<:") ||
            is_reason((*function)->obstacle, REASON_TEMPLATE))
            return true;
    return false;
}

/* A C header that uses bool without stdbool.h is valid C++ too, with other symbols. */
static struct unit *take_for_cxx(struct unit *cxx, struct unit *c, strings flags)
{
    bool mangles = false;
    each (function, cxx->functions)
        mangles |= !(*function)->c_linkage;
    if (!mangles)
        return cxx;
    if (standard_in(c->flags) && !standard_in(flags_for(LANGUAGE_CXX, flags)))
        return c;
    const struct complaint *first = c->complaints.items;
    push(&cxx->complaints,
         {WARNING,
          {.file = cxx->files.items[0]},
          format("read as C++, with mangled names, since it is not valid C%s; say which it is with "
                 "-x c++, or with -x c and the -std and -include that it needs",
                 first ? format(" (%s)", first->text) : "")});
    return cxx;
}

/* A header may also hide all that it has behind __cplusplus. */
static struct unit *parse_as_either(struct parse_request request)
{
    struct parse_request trial = request;
    trial.stops_early = true;
    struct unit *c = parse_as(LANGUAGE_C, trial);
    if (!c->target || c->lacks_input || (!all_errors(c) && c->functions.count))
        return c;
    struct unit *cxx = parse_as(LANGUAGE_CXX, request);
    if (!all_errors(c))
        return !cxx->errors && cxx->functions.count ? cxx : c;
    if (is_surely_cxx(cxx))
        return cxx;
    c = parse_as(LANGUAGE_C, request);
    if (!c->missing_headers.count != !cxx->missing_headers.count)
        return c->missing_headers.count ? cxx : c;
    /* A body that only gcc accepts is no better as C++, where it has not been read so far. */
    trial = request;
    trial.bodies = true;
    const struct unit *with_bodies =
        c->body_errors && !request.bodies ? parse_as(LANGUAGE_CXX, trial) : cxx;
    return all_errors(with_bodies) < all_errors(c) ? take_for_cxx(cxx, c, request.flags) : c;
}

static bool needs_cuda(const struct unit *unit)
{
    each (complaint, unit->complaints)
        if (mentions(complaint->text, "__host__") || mentions(complaint->text, "__device__") ||
            mentions(complaint->text, "__global__"))
            return true;
    return false;
}

struct unit *parse_in_its_language(struct parse_request request)
{
    enum language language = language_of(&request);
    struct unit *unit = language ? parse_as(language, request) : parse_as_either(request);
    if (unit->errors && unit->language != LANGUAGE_CUDA && !request.language && needs_cuda(unit))
        return parse_as(LANGUAGE_CUDA, request);
    return unit;
}
