/* clang refuses some of what gcc or nvcc takes, and not every error matters. One in a declaration
 * may spoil a type, so it becomes a complaint. One in a body is only counted, since the real
 * compiler will judge it, and one in device code is dropped. Each error's place is kept, so that
 * later steps can tell which functions to distrust. */
#include "parse/errors.h"

#include "base/files.h"
#include "parse/linkage.h"

struct parse_error {
    CXDiagnostic diagnostic;
    const char *text;
    enum { IN_DECLARATION, IN_HOST_CODE, IN_DEVICE_CODE } where;
};

/* clang drops an attribute that it cannot read. These say nothing about types or calls. */
static bool is_about_idle_attribute(const char *text)
{
    static const char *const names[] = {
        "malloc",     "alloc_size", "alloc_align", "nonnull",       "returns_nonnull", "format",
        "format_arg", "sentinel",   "deprecated",  "error",         "warning",         "section",
        "cold",       "hot",        "constructor", "target_clones", "nonstring",       NULL};
    const char *end = strstr(text, "' attribute");
    const char *start = end ? memrchr(text, '\'', (size_t)(end - text)) : NULL;
    strings words = start ? split(copy_bytes(start, (size_t)(end - start)), "':") : (strings){0};
    const char *name = words.count ? words.items[words.count - 1] : "";
    if (starts_with(name, "__") && strlen(name) > strlen("____"))
        name = copy_bytes(name + strlen("__"), strlen(name) - strlen("____"));
    return index_of(names, name) >= 0;
}

/* An unknown flag is another compiler's. nvcc's own headers declare the C and C++ libraries again,
 * in ways that only nvcc allows. */
static bool costs_nothing(struct parser *parser, const struct parse_error *error)
{
    struct place place = place_at(parser, clang_getDiagnosticLocation(error->diagnostic));
    if (!place.file)
        return (starts_with(error->text, "too many errors") && parser->stopped++) ||
               (starts_with(error->text, "unknown argument") && parser->request->files.count);
    /* OpenMP's variants of one function look like several definitions. */
    return is_about_idle_attribute(error->text) || ends_with(place.file, "/omp.h") ||
           (parser->unit->language == LANGUAGE_CUDA && strstr(place.file, "/include/crt/"));
}

static void mark(struct parser *parser, struct parse_error *error, CXDiagnostic diagnostic)
{
    unsigned offset;
    struct file *file = file_at(parser, clang_getDiagnosticLocation(diagnostic), &offset);
    if (file)
        push(&file->errors, {offset, error});
}

/* An error in a template is also where that is instantiated. */
static void mark_places(struct parser *parser, struct parse_error *error)
{
    mark(parser, error, error->diagnostic);
    CXDiagnosticSet notes = clang_getChildDiagnostics(error->diagnostic);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(notes); i++) {
        CXDiagnostic note = clang_getDiagnosticInSet(notes, i);
        if (ends_with(take(clang_getDiagnosticSpelling(note)), "requested here"))
            mark(parser, error, note);
    }
}

static enum CXChildVisitResult find_bodies(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct parser *parser = data;
    if (clang_isDeclaration(cursor.kind) && clang_isInvalidDeclaration(cursor) &&
        is_own(parser, cursor))
        map_add(&parser->broken_names, name_of(cursor));
    if (!is_function(cursor))
        return clang_isDeclaration(cursor.kind) ? CXChildVisit_Recurse : CXChildVisit_Continue;
    unsigned offset;
    const struct file *file = file_at(parser, clang_getCursorLocation(cursor), &offset);
    if (!file || !file->errors.count)
        return CXChildVisit_Continue;
    struct extent body = extent_in(parser, file, statement_of(cursor));
    /* All that a macro makes is at one place, which may be a declaration's too. */
    unsigned first = body.start + (!parser->request->bodies || clang_isInvalidDeclaration(cursor));
    each (spot, file->errors)
        if (body.end && spot->offset >= first &&
            (spot->offset < body.end || spot->offset == body.start) &&
            spot->error->where != IN_DEVICE_CODE)
            spot->error->where = device_obstacle(cursor) ? IN_DEVICE_CODE : IN_HOST_CODE;
    return CXChildVisit_Continue;
}

static void complain(struct parser *parser, const struct parse_error *error)
{
    const strings files = parser->request->files;
    struct unit *unit = parser->unit;
    const char *text = error->text;
    CXSourceLocation location = clang_getDiagnosticLocation(error->diagnostic);
    struct place place = place_at(parser, location);
    long input = input_at(parser, location);
    bool not_found = strstr(text, "file not found");
    if (not_found) {
        const char *name = copy_bytes(text + 1, strcspn(text + 1, "'"));
        push(&unit->missing_headers, name);
        push(&unit->sought_headers, name);
    }
    unit->lacks_input |= input >= 0 && (not_found || starts_with(text, "cannot open file"));

    if (input >= 0 && not_found)
        text = format("cannot find '%s', as a path or among the include directories; name its "
                      "directory with -I, or its package with --pkg",
                      files.items[input]);
    else if (not_found)
        text = format("%s; name its directory with -I, or its package with --pkg", text);
    else if (strstr(text, "byte order mark"))
        text = format("%s; save the file as UTF-8", text);
    else if (input >= 0)
        place = (struct place){.file = files.items[input]};
    else if (!place.file && files.count && clang_Location_isFromMainFile(location))
        place.file = files.items[files.count - 1]; /* the last FILE ends too soon */
    unit->errors++;
    push(&unit->complaints, {ERROR, place, text});

    CXDiagnosticSet notes = clang_getChildDiagnostics(error->diagnostic);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(notes); i++) {
        CXDiagnostic note = clang_getDiagnosticInSet(notes, i);
        place = place_at(parser, clang_getDiagnosticLocation(note));
        text = take(clang_getDiagnosticSpelling(note));
        if (place.file && !starts_with(text, "in file included from"))
            push(&unit->complaints, {NOTE, place, text});
    }
}

void read_errors(struct parser *parser)
{
    LIST(struct parse_error *) errors = {0};
    /* Asked for one by one, libclang may build the whole set again for each. */
    CXDiagnosticSet set = clang_getDiagnosticSetFromTU(parser->clang);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(set); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(set, i);
        if (clang_getDiagnosticSeverity(diagnostic) < CXDiagnostic_Error)
            continue;
        struct parse_error *error = NEW(struct parse_error);
        *error = (struct parse_error){.diagnostic = diagnostic,
                                      .text = take(clang_getDiagnosticSpelling(diagnostic))};
        if (!costs_nothing(parser, error))
            mark_places(parser, push(&errors, error));
    }
    /* For wrappers, the only C++ bodies that are read are those that decide a type or a constant.
     */
    if (errors.count && (parser->request->bodies || parser->unit->language == LANGUAGE_C))
        clang_visitChildren(clang_getTranslationUnitCursor(parser->clang), find_bodies, parser);
    each (error, errors)
        if ((*error)->where == IN_DECLARATION || strstr((*error)->text, "file not found"))
            complain(parser, *error);
        else
            parser->unit->body_errors += (*error)->where == IN_HOST_CODE;
}

bool has_error_within(const struct file *file, struct extent extent)
{
    each (spot, file->errors)
        if (spot->offset >= extent.start && spot->offset < extent.end)
            return true;
    return false;
}

bool uses_broken_name(const struct parser *parser, const struct file *file, struct extent extent)
{
    for (unsigned at = extent.start; at < extent.end && parser->broken_names.count; at++) {
        unsigned start = at;
        while (at < extent.end && is_name_byte(file->text[at]))
            at++;
        if (at > start &&
            map_get(&parser->broken_names, copy_bytes(file->text + start, at - start)))
            return true;
    }
    return false;
}
