#include "parse/invoke.h"

#include "base/files.h"
#include "parse/body_probes.h"
#include "parse/lex.h"
#include "parse/probes.h"

/* These are in memory alone. */
static const char main_file[] = "nvgen-inputs", prelude_file[] = "/nvgen-virtual/prelude.h",
                  forwarders[] = "/nvgen-virtual/include";

static const char builtin_headers[] = CLANG_RESOURCE_DIR "/include";

static strings language_arguments(enum language language)
{
    if (language == LANGUAGE_C)
        return STRINGS("-x", "c");
    /* Qt insists on position-independent code, and lets tools mark its signals. */
    strings arguments =
        STRINGS("-x", language == LANGUAGE_CUDA ? "cuda" : "c++", DEFAULT_STANDARD, "-fPIC",
                "-DQT_ANNOTATE_ACCESS_SPECIFIER(kind)=__attribute__((annotate(#kind)))",
                "-DQT_ANNOTATE_FUNCTION(kind)=__attribute__((annotate(#kind)))");
    if (language == LANGUAGE_CUDA)
        push_all(&arguments, STRINGS("--cuda-host-only", "-nocudainc", "-nocudalib", "-Xclang",
                                     "-fno-cuda-host-device-constexpr"));
    return arguments;
}

/* Past clang's driver, which would take gcc's precompiled form of the file for its own. */
static strings forced_include(const char *path)
{
    return STRINGS("-Xclang", "-include", "-Xclang", path);
}

static strings clang_arguments(const struct parse_request *request)
{
    strings arguments = language_arguments(request->language);
    bool has_builtin_headers = is_file(path_from(builtin_headers, "stddef.h"));
    if (has_builtin_headers)
        push_all(&arguments, STRINGS("-resource-dir", CLANG_RESOURCE_DIR));
    if (request->prelude)
        push_all(&arguments, forced_include(prelude_file));
    for (const char *const *flag = request->flags.items; flag && *flag; flag++)
        if (equal(*flag, "-include") && flag[1])
            push_all(&arguments, forced_include(*++flag));
        else if (starts_with(*flag, "-Wp,") ||
                 !(starts_with(*flag, "-W") || starts_with(*flag, "-pedantic")))
            push(&arguments, *flag);
    if (request->module_files.count && request->language != LANGUAGE_C)
        push(&arguments, "-Dexport=extern \"C++\""); /* which stands in the same places */
    /* Without the wrappers of the standard headers that clang's own kind of CUDA needs. */
    if (has_builtin_headers && request->language == LANGUAGE_CUDA)
        push_all(&arguments, STRINGS("-nobuiltininc", "-isystem", builtin_headers));
    /* An implicit int is how C reads a type that it does not know. */
    push_all(&arguments,
             STRINGS("-idirafter", forwarders, "-Wno-everything", "-Werror=implicit-int",
                     request->stops_early                       ? "-ferror-limit=1"
                     : request->bodies || request->probes.count ? "-ferror-limit=0"
                                                                : "-ferror-limit=500",
                     "-fno-spell-checking"));
    if (request->probes.count) /* a literal is text in C too */
        push_all(&arguments,
                 STRINGS("-Werror=implicit-function-declaration", "-Xclang", "-fconst-strings"));
    return arguments;
}

/* gcc has headers that clang lacks, omp.h for one. Their directory must stay out of the search,
 * since clang's own headers would go on to include their namesakes there. */
static void forward_headers(unsaved_files *files, const char *directory)
{
    strings names = directory ? list_directory(directory) : (strings){0};
    each (name, names) {
        if (!is_header_name(*name) || path_exists(path_from(builtin_headers, *name)))
            continue;
        const char *text = format("#include \"%s/%s\"\n", directory, *name);
        push(files, {path_from(forwarders, *name), text, strlen(text)});
    }
}

static void add_draft(unsaved_files *files, const struct draft *draft)
{
    each (file, *files)
        if (equal(file->Filename, draft->real_path)) /* with probes */
            return;
    push(files, {draft->real_path, copy_bytes(text_of(draft->text), draft->text.count),
                 draft->text.count});
}

/* Puts blanks for the line, or an #import for a header's, so that nothing moves. */
static void hide_module_line(char *text, const struct module_line *line)
{
    size_t size = line->extent.end - line->extent.start;
    const char *header = strpbrk(line->name, "<\"") ? format("#import%s", line->name) : "";
    memcpy(text + line->extent.start, format("%-*s", (int)size, header), size);
}

/* An included file can declare no module, and clang would find none to import. */
static void hide_modules(unsaved_files *files, const char *path)
{
    buffer text = {0};
    each (file, *files)
        if (equal(file->Filename, path)) /* it has probes, or is a draft */
            text = (buffer){(char *)file->Contents, file->Length, file->Length};
    if (!text.items && read_file(path, &text))
        push(files, {path, text.items, text.count});
    module_lines lines = sketch_text(text)->modules;
    each (line, lines)
        hide_module_line(text.items, line);
}

bool invoke_clang(struct parser *parser, CXIndex index)
{
    const struct parse_request *request = parser->request;
    buffer text = {0};
    if (request->probes.count && request->bodies)
        append(&text, "#include <nvgen_call.h>\n");
    appendf(&text, "#line %d\n", FIRST_INPUT_LINE);
    each (include, request->includes)
        appendf(&text, "#include %s\n", *include);
    if (!request->bodies)
        write_probes(&text, request->probes, request->language);
    unsaved_files unsaved = {0};
    push(&unsaved, {main_file, text.items, text.count});
    if (request->prelude)
        push(&unsaved, {prelude_file, request->prelude, strlen(request->prelude)});
    forward_headers(&unsaved, request->gcc_headers);
    if (request->bodies)
        write_body_probes(&unsaved, request->probes);
    each (draft, request->drafts)
        add_draft(&unsaved, draft);
    each (path, request->module_files)
        hide_modules(&unsaved, *path);
    strings arguments = clang_arguments(request);

    unsigned options = CXTranslationUnit_DetailedPreprocessingRecord;
    if (!request->stops_early)
        options |= CXTranslationUnit_KeepGoing;
    /* C's bodies are cheap, and tell which functions the header defines. */
    if (request->language != LANGUAGE_C && !request->bodies)
        options |= CXTranslationUnit_SkipFunctionBodies;
    return clang_parseTranslationUnit2(index, main_file, arguments.items, (int)arguments.count,
                                       unsaved.items, (unsigned)unsaved.count, options,
                                       &parser->clang) == CXError_Success;
}
