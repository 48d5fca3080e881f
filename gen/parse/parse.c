/* Runs libclang over one made-up file that includes every FILE. */
#include "base/files.h"
#include "parse/body_probes.h"
#include "parse/comments.h"
#include "parse/declarations.h"
#include "parse/effort.h"
#include "parse/inactive.h"
#include "parse/probes.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const char main_file[] = "nvgen-inputs";

static const char *crash_message;

static void report_crash(int signal_number)
{
    (void)signal_number;
    ssize_t written = write(STDERR_FILENO, crash_message, strlen(crash_message));
    (void)written;
    _exit(EXIT_BAD_INPUT);
}

static void watch_for_crashes(bool watch)
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGFPE, SIGTRAP};
    static char stack[64 * 1024]; /* deeply nested input overflows the parser's own */
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_handler = watch ? report_crash : SIG_DFL,
                               .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < COUNT(signals); i++)
        sigaction(signals[i], &action, NULL);
}

static strings clang_arguments(const struct parse_request *request)
{
    strings arguments = STRINGS("-x", "c");
    if (request->language == LANGUAGE_CXX)
        arguments = STRINGS("-x", "c++", DEFAULT_STANDARD);
    if (request->language == LANGUAGE_CUDA)
        arguments =
            STRINGS("-x", "cuda", "--cuda-host-only", "-nocudainc", "-nocudalib", DEFAULT_STANDARD);
    if (is_file(CLANG_RESOURCE_DIR "/include/stddef.h"))
        push_all(&arguments, STRINGS("-resource-dir", CLANG_RESOURCE_DIR));
    /* Qt insists on position-independent code, and lets tools mark its signals. */
    if (request->language != LANGUAGE_C)
        push_all(&arguments,
                 STRINGS("-fPIC",
                         "-DQT_ANNOTATE_ACCESS_SPECIFIER(kind)=__attribute__((annotate(#kind)))",
                         "-DQT_ANNOTATE_FUNCTION(kind)=__attribute__((annotate(#kind)))"));
    each (flag, request->flags)
        if (starts_with(*flag, "-Wp,") ||
            !(starts_with(*flag, "-W") || starts_with(*flag, "-pedantic")))
            push(&arguments, *flag);
    /* An implicit int is how C reads a type that it does not know. */
    push_all(&arguments,
             STRINGS("-Wno-everything", "-Werror=implicit-int",
                     request->bodies && request->language != LANGUAGE_C ? "-ferror-limit=0"
                                                                        : "-ferror-limit=500",
                     "-fno-spell-checking"));
    if (request->probes.count) /* a literal is text in C too */
        push_all(&arguments,
                 STRINGS("-Werror=implicit-function-declaration", "-Xclang", "-fconst-strings"));
    return arguments;
}

static void complain(struct parser *parser, enum severity severity, struct place place,
                     const char *text)
{
    parser->unit->errors += severity == ERROR;
    push(&parser->unit->complaints, {severity, place, text});
}

/* The FILE that the main file includes at a location, or -1. */
static long input_at(const struct parser *parser, CXSourceLocation location)
{
    unsigned line;
    if (!clang_Location_isFromMainFile(location))
        return -1;
    clang_getPresumedLocation(location, NULL, &line, NULL);
    long index = (long)line - FIRST_INPUT_LINE;
    return index >= 0 && index < (long)parser->request->files.count ? index : -1;
}

static void read_complaint(struct parser *parser, CXDiagnostic diagnostic)
{
    const char *text = take(clang_getDiagnosticSpelling(diagnostic));
    CXSourceLocation location = clang_getDiagnosticLocation(diagnostic);
    struct place place = place_at(parser, location);
    long input = input_at(parser, location);
    bool not_found = strstr(text, "file not found");
    parser->unit->lacks_header |= not_found;
    unsigned offset;
    struct file *file = file_at(parser, location, &offset);
    if (file)
        push(&file->error_offsets, offset);

    if (!place.file && starts_with(text, "unknown argument"))
        return; /* one of gcc's */
    if (starts_with(text, "too many errors") && parser->stopped++)
        return;
    if (input >= 0 && not_found)
        text = format("cannot find '%s', as a path or among the include directories; name its "
                      "directory with -I, or its package with --pkg",
                      parser->request->files.items[input]);
    else if (not_found)
        text = format("%s; name its directory with -I, or its package with --pkg", text);
    else if (starts_with(text, "cannot open file"))
        text = format("%s; it must be a readable, regular file of up to %d MB", text,
                      LARGEST_FILE >> 20);
    else if (strstr(text, "byte order mark"))
        text = format("%s; save the file as UTF-8", text);
    else if (input >= 0)
        place = (struct place){.file = parser->request->files.items[input]};
    else if (!place.file &&
             clang_Location_isFromMainFile(location)) /* the last FILE ends too soon */
        place.file = parser->request->files.items[parser->request->files.count - 1];
    complain(parser, ERROR, place, text);

    CXDiagnosticSet notes = clang_getChildDiagnostics(diagnostic);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(notes); i++) {
        CXDiagnostic note = clang_getDiagnosticInSet(notes, i);
        place = place_at(parser, clang_getDiagnosticLocation(note));
        text = take(clang_getDiagnosticSpelling(note));
        if (place.file && !starts_with(text, "in file included from"))
            complain(parser, NOTE, place, text);
    }
}

/* Asked for one by one, libclang may build the whole set again for each. */
static void read_complaints(struct parser *parser)
{
    CXDiagnosticSet set = clang_getDiagnosticSetFromTU(parser->clang);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(set); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(set, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
            read_complaint(parser, diagnostic);
    }
}

static void note_inclusion(struct parser *parser, CXCursor cursor, const struct file *included)
{
    unsigned offset;
    const struct file *from = file_at(parser, clang_getCursorLocation(cursor), &offset);
    struct inclusion inclusion = {from ? &from->source : NULL, &included->source, name_of(cursor),
                                  NULL};
    const char *path = take(clang_getFileName(clang_getIncludedFile(cursor)));
    const char *beside =
        from ? real_path(path_from(directory_of(from->source.path), inclusion.name)) : NULL;
    bool angled = from && from->text[offset + strcspn(from->text + offset, "<\"\n")] == '<';
    if (*inclusion.name == '/')
        return;
    if (angled || !beside || !equal(beside, included->source.real_path)) {
        if (!ends_with(path, format("/%s", inclusion.name)))
            return; /* it was found under another name before */
        inclusion.directory = copy_bytes(path, strlen(path) - strlen(inclusion.name) - 1);
    }
    push(&parser->unit->inclusions, inclusion);
}

static enum CXChildVisitResult read_directive(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct parser *parser = data;
    if (cursor.kind == CXCursor_MacroDefinition && parser->unit->language == LANGUAGE_C)
        map_add(&parser->macros, name_of(cursor));
    if (cursor.kind == CXCursor_MacroDefinition && parser->request->bodies &&
        !parser->file_list.count)
        parser->has_constexpr_destructors |=
            equal(name_of(cursor), "__cpp_constexpr_dynamic_alloc");
    if (cursor.kind != CXCursor_InclusionDirective)
        return CXChildVisit_Continue;
    struct file *file = file_for(parser, clang_getIncludedFile(cursor));
    long input = input_at(parser, clang_getCursorLocation(cursor));
    if (file && parser->request->bodies)
        note_inclusion(parser, cursor, file);
    if (file && input >= 0) {
        file->source.is_input = file->source.in_scope = file->source.counts = true;
        if (parser->request->includes.items[input][1] == '/') /* given as a path */
            file->source.path = path_from(".", parser->request->files.items[input]);
        push(&parser->unit->inputs, &file->source);
    }
    return CXChildVisit_Continue;
}

static bool run_clang(struct parser *parser, CXIndex index)
{
    const struct parse_request *request = parser->request;
    buffer text = {0};
    if (request->language == LANGUAGE_CUDA)
        append(&text, request->cuda_prelude);
    if (request->probes.count && request->bodies)
        append(&text, "#include <nvgen_call.h>\n");
    appendf(&text, "#line %d\n", FIRST_INPUT_LINE);
    each (include, request->includes)
        appendf(&text, "#include %s\n", *include);
    if (!request->bodies)
        write_probes(&text, request->probes, request->language);
    unsaved_files unsaved = {0};
    push(&unsaved, {main_file, text.items, text.count});
    if (request->bodies)
        write_body_probes(&unsaved, request->probes);
    strings arguments = clang_arguments(request);

    /* C's bodies are cheap, and tell which functions the header defines. */
    unsigned options = CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_KeepGoing;
    if (request->language != LANGUAGE_C && !request->bodies)
        options |= CXTranslationUnit_SkipFunctionBodies;
    return clang_parseTranslationUnit2(index, main_file, arguments.items, (int)arguments.count,
                                       unsaved.items, (unsigned)unsaved.count, options,
                                       &parser->clang) == CXError_Success;
}

static struct unit *parse(const struct parse_request *request);

/* A body may use what only gcc or nvcc knows. That does no harm while the declarations are sound,
 * and the compiler will report the real errors. */
static void forgive_bodies(struct parser *parser)
{
    struct parse_request declarations = *parser->request;
    declarations.bodies = false;
    const struct unit *unit = parse(&declarations);
    parser->unit->errors = unit->errors;
    parser->unit->complaints = unit->complaints;
}

static void read_unit(struct parser *parser)
{
    CXTargetInfo target = clang_getTranslationUnitTargetInfo(parser->clang);
    parser->unit->target = take(clang_TargetInfo_getTriple(target));
    clang_TargetInfo_dispose(target);

    clang_visitChildren(clang_getTranslationUnitCursor(parser->clang), read_directive, parser);
    read_complaints(parser);
    if (parser->unit->errors && parser->request->bodies && parser->unit->language != LANGUAGE_C)
        forgive_bodies(parser);
    if (!parser->unit->errors)
        find_declarations(parser);
    each (file, parser->file_list)
        if ((*file)->mentions_nvgen)
            read_annotations(parser, *file);
    choose_functions(parser);
    if (parser->request->bodies && !parser->request->labels)
        find_trivial_bodies(parser);
    else if (!parser->request->bodies && parser->request->defined && parser->unit->functions.count)
        find_inactive_functions(parser);
}

static struct unit *parse(const struct parse_request *request)
{
    struct parser parser = {.request = request, .unit = NEW(struct unit)};
    *parser.unit = (struct unit){.language = request->language,
                                 .flags = request->flags,
                                 .files = request->files,
                                 .includes = request->includes,
                                 .wrappers_include_inputs = request->language == LANGUAGE_C};
    CXIndex index = clang_createIndex(false, false);
    if (run_clang(&parser, index)) {
        (request->probes.count ? read_probes : read_unit)(&parser);
        clang_disposeTranslationUnit(parser.clang);
    } else {
        complain(&parser, ERROR, NOWHERE,
                 format("clang refuses these flags for %s: %s",
                        request->language == LANGUAGE_C ? "C" : "C++", join(request->flags, " ")));
    }
    clang_disposeIndex(index);
    return parser.unit;
}

struct unit *parse_sources(const struct parse_request *request)
{
    /* On this thread, where the handler has its stack. */
    setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", true);
    setenv("LIBCLANG_NOTHREADS", "1", true);
    crash_message = format("nvgen: error: libclang crashed on %s, perhaps out of memory or on deep "
                           "nesting; no file was changed\n",
                           join(request->files, ", "));
    watch_for_crashes(true);
    open_sources_only = true;
    struct unit *unit = parse(request);
    open_sources_only = false;
    watch_for_crashes(false);
    unsetenv("LIBCLANG_DISABLE_CRASH_RECOVERY");
    unsetenv("LIBCLANG_NOTHREADS");
    return unit;
}
