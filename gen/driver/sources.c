#include "driver/sources.h"

#include "base/files.h"
#include "driver/merge.h"
#include "plan/select.h"
#include "toolchain/compiler.h"
#include "toolchain/home.h"
#include "toolchain/libraries.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

strings spell_includes(strings files)
{
    strings includes = {0};
    each (file, files) {
        bool is_path = path_exists(*file) || **file == '/' || **file == '.';
        const char *name = is_path ? absolute_path(*file) : *file;
        struct stat status;
        buffer contents;
        bool quoted = is_path && !strchr(name, '"');
        if (is_path && access(*file, R_OK) != 0)
            error("cannot read '%s': %s", *file, strerror(errno));
        else if (is_path && !is_file(*file))
            error("'%s' is not a regular file%s", *file,
                  is_directory(*file) ? "; name its headers, and the directory with --root" : "");
        else if (is_path && stat(*file, &status) == 0 && status.st_size > LARGEST_FILE)
            error("'%s' is larger than %d MB, which no source is", *file, LARGEST_FILE >> 20);
        else if (is_path && read_file(*file, &contents) && is_utf16(contents))
            error_at((struct place){.file = *file}, "this file is UTF-16; save it as UTF-8");
        else if (!*name || strpbrk(name, quoted ? "\r\n" : "\r\n>"))
            error("no #include can name '%s'; rename it", printable(name));
        push(&includes, format(quoted ? "\"%s\"" : "<%s>", name));
    }
    return includes;
}

static enum language language_of_names(const struct parse_request *request)
{
    static const char *const cuda[] = {"cu", "cuh", NULL};
    static const char *const cxx[] = {"hpp", "hh",  "hxx", "h++", "cpp", "cc",
                                      "cxx", "c++", "tpp", "ipp", NULL};
    enum language language = LANGUAGE_UNKNOWN;
    each (file, request->files) {
        if (index_of(cuda, extension_of(*file)) >= 0)
            return LANGUAGE_CUDA;
        if (index_of(cxx, extension_of(*file)) >= 0 || equal(extension_of(*file), "C"))
            language = LANGUAGE_CXX;
        else if (request->bodies && equal(extension_of(*file), "c"))
            language = LANGUAGE_C;
    }
    return language;
}

/* A project in both languages has a standard for each. */
static strings flags_for(enum language language, strings flags)
{
    strings kept = {0};
    each (flag, flags)
        if (!starts_with(*flag, "-std=") || (language == LANGUAGE_C) == !strstr(*flag, "++"))
            push(&kept, *flag);
    return kept;
}

static bool has_standard(strings flags)
{
    each (flag, flags)
        if (starts_with(*flag, "-std="))
            return true;
    return false;
}

static struct unit *parse_once(enum language language, struct parse_request request)
{
    static const char *own_headers;
    request.language = language;
    request.flags = flags_for(language, request.flags);
    struct unit *unit = load_parser()(&request);
    if (!unit->lacks_header)
        return unit;
    /* gcc has headers that clang lacks, omp.h for one. They are a last resort, since clang's own
     * would go on to include them. */
    own_headers = own_headers ? own_headers : ask_compiler("-print-file-name=include");
    if (*own_headers != '/')
        return unit;
    push_all(&request.flags, STRINGS("-idirafter", own_headers, "-D__malloc__(...)=__malloc__"));
    struct unit *again = load_parser()(&request);
    return again->lacks_header ? unit : again;
}

/* A header may need a newer or an older C++ than the parser's own choice, unless the user has made
 * one. */
static struct unit *parse_as(enum language language, struct parse_request request)
{
    static const char *const standards[] = {"-std=gnu++20", "-std=gnu++14"};
    struct unit *unit = parse_once(language, request);
    strings flags = flags_for(language, request.flags);
    bool chosen = language == LANGUAGE_C || has_standard(flags);
    for (size_t i = 0; i < COUNT(standards) && unit->errors && !unit->lacks_header && !chosen;
         i++) {
        request.flags = STRINGS(standards[i]);
        push_all(&request.flags, flags);
        struct unit *other = parse_once(language, request);
        unit = other->errors ? unit : other;
    }
    return unit;
}

/* A header may also hide all that it has behind __cplusplus. */
static struct unit *parse_as_either(const struct parse_request *request)
{
    struct unit *c = parse_as(LANGUAGE_C, *request);
    if (!c->target || (!c->errors && c->functions.count))
        return c;
    struct unit *cxx = parse_as(LANGUAGE_CXX, *request);
    if (!c->errors)
        return !cxx->errors && cxx->functions.count ? cxx : c;
    if (c->lacks_header != cxx->lacks_header)
        return c->lacks_header ? cxx : c;
    return cxx->errors < c->errors ? cxx : c;
}

static bool reads_from(const struct unit *unit, const char *directory)
{
    each (source, unit->sources)
        if (is_under((*source)->path, directory))
            return true;
    return false;
}

static void report_complaints(const struct unit *unit)
{
    each (complaint, unit->complaints)
        diagnose(complaint->severity, complaint->place, "%s", complaint->text);
}

static bool needs_cuda(const struct unit *unit)
{
    each (complaint, unit->complaints)
        if (mentions(complaint->text, "__host__") || mentions(complaint->text, "__device__") ||
            mentions(complaint->text, "__global__"))
            return true;
    return false;
}

static struct unit *read_unit(const struct parse_request *request)
{
    enum language language = language_of_names(request);
    /* -x c++ is about the headers, in a library that has sources in C too. */
    if (request->language && !(language == LANGUAGE_C && request->language == LANGUAGE_CXX))
        language = request->language;
    struct unit *unit = language ? parse_as(language, *request) : parse_as_either(request);
    if (unit->errors && unit->language != LANGUAGE_CUDA && !request->language && needs_cuda(unit))
        unit = parse_as(LANGUAGE_CUDA, *request);
    report_complaints(unit);
    if (unit->errors)
        check_annotation_words(unit);
    else if (!unit->inputs.count)
        error("clang did not read '%s'; check the flags", request->files.items[0]);
    return unit;
}

/* The headers together, and each source by itself: two may define the same static name. */
static struct unit *read_units(const struct parse_request *request)
{
    struct parse_request headers = *request;
    headers.files = headers.includes = (strings){0};
    for (size_t i = 0; i < request->files.count; i++)
        if (!is_source_name(request->files.items[i])) {
            push(&headers.files, request->files.items[i]);
            push(&headers.includes, request->includes.items[i]);
        }
    units parts = {0};
    struct parse_request source = *request;
    if (headers.files.count) {
        const struct unit *unit = push(&parts, read_unit(&headers));
        each (input, unit->inputs)
            push(&source.other_inputs, (*input)->real_path);
        if (unit->errors)
            exit_failed();
    }
    for (size_t i = 0; i < request->files.count; i++) {
        source.files = STRINGS(request->files.items[i]);
        source.includes = STRINGS(request->includes.items[i]);
        source.flags = (strings){0};
        push_all(&source.flags, request->flags);
        if (request->own_flags)
            push_all(&source.flags, request->own_flags[i]);
        if (is_source_name(request->files.items[i]))
            push(&parts, read_unit(&source));
    }
    return merge_units(parts);
}

const struct unit *read_sources(struct parse_request *request)
{
    struct parse_request attempt = *request;
    attempt.flags = (strings){0};
    const char *target = variable("CC") ? ask_compiler("-dumpmachine") : "";
    if (strstr(target, "-linux"))
        push(&attempt.flags, format("--target=%s", target));
    push_all(&attempt.flags, request->flags);
    const char *cuda = cuda_directory("include");
    push_all(&attempt.flags, STRINGS("-idirafter", home_path("include")));
    if (cuda) /* from CUDA 13 on, Thrust is in cccl */
        push_all(&attempt.flags,
                 STRINGS("-idirafter", cuda, "-idirafter", path_from(cuda, "cccl")));

    unsigned earlier_errors = error_count();
    const struct unit *unit = request->bodies ? read_units(&attempt) : read_unit(&attempt);
    if (error_count() > earlier_errors)
        exit_failed();

    request->flags = flags_for(unit->language, request->flags);
    if (cuda && reads_from(unit, path_from(cuda, "cccl")))
        push_all(&request->flags, STRINGS("-isystem", path_from(cuda, "cccl")));
    if (cuda && reads_from(unit, cuda))
        push_all(&request->flags, STRINGS("-isystem", cuda));
    return unit;
}

static void probe_unit(const struct unit *unit, struct parse_request request, probes list)
{
    request.language = unit->language;
    request.flags = unit->flags;
    request.files = unit->files;
    request.includes = unit->includes;
    request.probes = list;
    if (unit->language == LANGUAGE_C && !unit->wrappers_include_inputs && !request.bodies)
        request.includes = (strings){0};
    report_complaints(load_parser()(&request));
}

void probe_sources(const struct unit *unit, struct parse_request request, probes list)
{
    while (list.count) {
        const struct unit *part = request.bodies ? list.items[0]->function->body->unit : unit;
        probes own = {0}, others = {0};
        each (probe, list)
            push(!request.bodies || (*probe)->function->body->unit == part ? &own : &others,
                 *probe);
        probe_unit(part, request, own);
        list = others;
    }
}

const char *implied_standard(const struct unit *unit, strings flags)
{
    if (unit->language == LANGUAGE_C || has_standard(flags))
        return NULL;
    return has_standard(unit->flags) ? unit->flags.items[0] : DEFAULT_STANDARD;
}
