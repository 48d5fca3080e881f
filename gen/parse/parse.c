/* The parser module's entry: one parse, from a request to a unit. */
#include "base/files.h"
#include "parse/barred.h"
#include "parse/comments.h"
#include "parse/declarations.h"
#include "parse/directives.h"
#include "parse/errors.h"
#include "parse/inactive.h"
#include "parse/invoke.h"
#include "parse/lex.h"
#include "parse/lookups.h"
#include "parse/pairs.h"
#include "parse/probes.h"
#include "parse/procedures.h"
#include "parse/variants.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* On deep nesting clang starts threads of its own. A crash there may be that of any parse. */
static _Thread_local const char *own_crash_message;
static const char *shared_crash_message;

static const char *crash_message(strings files, const char *cause)
{
    return format("nvgen: error: libclang crashed on %s%s%s; no file was changed\n",
                  join(files, ", "), cause ? ": " : ", ",
                  cause ? cause : "perhaps out of memory or on deep nesting");
}

_Noreturn static void exit_with(const char *message)
{
    ssize_t written = write(STDERR_FILENO, message, strlen(message));
    (void)written;
    _exit(EXIT_BAD_INPUT);
}

static void report_crash(int signal_number)
{
    (void)signal_number;
    exit_with(own_crash_message ? own_crash_message : shared_crash_message);
}

static void report_no_memory(void)
{
    exit_with(
        "nvgen: error: out of memory in libclang, which parses on each processor that nvgen may "
        "use; allow more memory, or fewer processors with taskset; no file was changed\n");
}

static void report_failed_malloc(void *data, const char *reason, bool wants_diagnostics)
{
    (void)data, (void)reason, (void)wants_diagnostics;
    report_no_memory();
}

/* libclang's C interface has no way to hear of this, so these are std::set_new_handler and
 * llvm::install_bad_alloc_error_handler. A libclang that hides them aborts, which is a crash. */
__attribute__((constructor)) static void watch_memory(void)
{
    void *(*for_new)(void (*)(void)) = dlsym(RTLD_DEFAULT, "_ZSt15set_new_handlerPFvvE");
    void (*for_malloc)(void (*)(void *, const char *, bool), void *) =
        dlsym(RTLD_DEFAULT, "_ZN4llvm31install_bad_alloc_error_handlerEPFvPvPKcbES0_");
    if (for_new)
        for_new(report_no_memory);
    if (for_malloc)
        for_malloc(report_failed_malloc, NULL);
}

static void set_parsing(strings files)
{
    bool parsing = files.count;
    shared_crash_message = crash_message(files, NULL);
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGFPE, SIGTRAP};
    /* libclang is to stay on the caller's thread, where the handler has its stack. */
    static const char *const variables[] = {"LIBCLANG_DISABLE_CRASH_RECOVERY",
                                            "LIBCLANG_NOTHREADS"};
    struct sigaction action = {.sa_handler = parsing ? report_crash : SIG_DFL,
                               .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < COUNT(signals); i++)
        sigaction(signals[i], &action, NULL);
    for (size_t i = 0; i < COUNT(variables); i++)
        parsing ? setenv(variables[i], "1", true) : unsetenv(variables[i]);
}

static void read_target(struct parser *parser)
{
    CXTargetInfo target = clang_getTranslationUnitTargetInfo(parser->clang);
    parser->unit->target = take(clang_TargetInfo_getTriple(target));
    clang_TargetInfo_dispose(target);
}

/* A device or a pipe may have no end. libclang has no hook for the files that it opens, so this
 * covers only what a FILE includes by a path from its own directory. */
static bool can_read_includes(struct unit *unit)
{
    each (file, unit->files) {
        const struct sketch *sketch = is_file(*file) ? sketch_file(real_path(*file)) : NULL;
        for (size_t i = 0; sketch && i < sketch->includes.count; i++) {
            const struct sketched *include = &sketch->includes.items[i];
            const char *path = path_from(directory_of(*file), include->name);
            if (access(path, R_OK) == 0 && !is_directory(path) && !equal(path, "/dev/null") &&
                why_no_source(path))
                push(&unit->complaints, {ERROR, {*file, include->line, 1}, why_no_source(path)});
        }
    }
    unit->errors = (unsigned)unit->complaints.count;
    unit->lacks_input = unit->errors;
    return !unit->errors;
}

static void sketch_sources(const struct parser *parser)
{
    const struct unit *unit = parser->unit;
    bool may_lose_bodies = parser->request->bodies && unit->errors + unit->body_errors;
    each (source, unit->sources)
        if ((*source)->counts && ((*source)->skipped.count || may_lose_bodies))
            (*source)->sketch = sketch_file((*source)->real_path);
}

static void read_unit(struct parser *parser)
{
    read_directives(parser);
    read_errors(parser);
    if (parser->request->stops_early && parser->unit->errors + parser->unit->body_errors)
        return;
    if (!parser->unit->errors || parser->request->bodies)
        find_declarations(parser);
    each (file, parser->file_list)
        if ((*file)->mentions_nvgen)
            read_annotations(parser, *file);
    if (parser->request->bodies)
        find_barred_bodies(parser);
    choose_functions(parser);
    if (parser->request->bodies && !parser->request->labels)
        read_procedures(parser);
    else if (!parser->request->bodies && parser->request->defined && parser->unit->functions.count)
        find_inactive_functions(parser);
    if (!parser->request->labels)
        sketch_sources(parser);
}

static struct unit *parse(const struct parse_request *request)
{
    enum { HANDLER_STACK = 64 * 1024 }; /* deeply nested input overflows the parser's own */
    stack_t stack = {.ss_sp = allocate(HANDLER_STACK), .ss_size = HANDLER_STACK}, earlier;
    sigaltstack(&stack, &earlier);
    own_crash_message = crash_message(request->files, request->crash_cause);

    struct parser parser = {.request = request, .unit = NEW(struct unit)};
    *parser.unit =
        (struct unit){.language = request->language,
                      .files = request->files,
                      .includes = request->includes,
                      .wrappers_include_inputs = request->language == LANGUAGE_C &&
                                                 (request->bodies || !request->is_split)};
    CXIndex index = clang_createIndex(false, false);
    if (can_read_includes(parser.unit) && invoke_clang(&parser, index)) {
        read_target(&parser);
        if (request->probes.count && request->bodies) /* the cache must know its files too */
            read_directives(&parser);
        (request->probes.count ? read_probes : read_unit)(&parser);
        read_lookups(&parser);
        if (request->labels)
            read_variants(&parser, index);
        clang_disposeTranslationUnit(parser.clang);
    }
    clang_disposeIndex(index);
    sigaltstack(&earlier, NULL);
    return parser.unit;
}

static unsigned clang_version(void)
{
    const char *text = take(clang_getClangVersion()), *number = strstr(text, "version ");
    return number ? (unsigned)strtoul(number + strlen("version "), NULL, 10) : 0;
}

const struct parser_module parser_module = {set_parsing, parse,       clang_version,
                                            lex_file,    sketch_file, pair_openers};
