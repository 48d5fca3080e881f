#include "parse/lex.h"

#include "base/files.h"
#include "parse/clang.h"

#include <pthread.h>

/* Before the text, so that clang only lexes it. */
static const char skip_all[] = "#if 0\n";

struct reader {
    struct code *code;
    unsigned done, counted, line, line_start; /* `done` is the end of the last token */
    struct conditional *branch;
    tokens directive; /* the one that is being read */
    bool at_line_start, after_pragma;
};

static void open_branch(struct reader *reader, struct extent extent, struct conditional *previous)
{
    buffer text = {0};
    for (size_t i = 1; i < reader->directive.count; i++)
        appendf(&text, "%s%s", i > 1 ? " " : "", reader->directive.items[i].text);
    struct conditional *branch = NEW(struct conditional);
    *branch = (struct conditional){.parent = reader->branch,
                                   .previous = previous,
                                   .directive = text_of(text),
                                   .opening = extent,
                                   .first = reader->code->tokens.count,
                                   .has_others = previous};
    reader->branch = push(&reader->code->branches, branch);
}

static void end_directive(struct reader *reader)
{
    struct code *code = reader->code;
    tokens line = reader->directive;
    const char *name = line.count > 1 ? line.items[1].text : "";
    const char *word = line.count > 3 ? line.items[3].text : "";
    struct extent extent = {line.items[0].start,
                            reader->done +
                                (unsigned)strspn(code->text.items + reader->done, " \t")};
    struct conditional *open = reader->branch;
    bool goes_on = open && starts_with(name, "el");
    if (open && !equal(name, "endif"))
        open->has_others = true;
    if (goes_on || (open && equal(name, "endif"))) {
        open->closing = extent;
        open->end = code->tokens.count;
        reader->branch = (struct conditional *)open->parent;
    }
    if (goes_on || starts_with(name, "if"))
        open_branch(reader, extent, goes_on ? open : NULL);
    if (open && equal(name, "include"))
        open->includes =
            format("%s %.*s", open->includes ? open->includes : "",
                   (int)(extent.end - line.items[1].end), code->text.items + line.items[1].end);
    if (equal(name, "define") && line.count > 2)
        push(&code->macros, {line.items + 2, line.count - 2, line.count - 2});
    reader->after_pragma = equal(name, "pragma") && line.count > 2 &&
                           (equal(line.items[2].text, "omp") || equal(line.items[2].text, "acc")) &&
                           !is_listed(" barrier taskwait flush wait update ", word, strlen(word));
    reader->directive = (tokens){0};
}

static bool ends_line(const char *at)
{
    return *at == '\n' || (*at == '\r' && at[1] != '\n');
}

/* Goes over the blanks before a token, where a line end that is not spliced ends a directive. */
static void advance(struct reader *reader, unsigned start)
{
    const char *text = reader->code->text.items;
    for (; reader->counted < start; reader->counted++) {
        const char *at = text + reader->counted;
        if (!ends_line(at))
            continue;
        reader->line++;
        reader->line_start = reader->counted + 1;
        const char *end = at > text && at[-1] == '\r' ? at - 1 : at;
        reader->at_line_start |=
            reader->counted >= reader->done && (end == text || end[-1] != '\\');
    }
    if (reader->at_line_start && reader->directive.count)
        end_directive(reader);
}

static void add_token(struct reader *reader, unsigned start, unsigned end)
{
    struct token token = {.text = copy_bytes(reader->code->text.items + start, end - start),
                          .start = start,
                          .end = end,
                          .line = reader->line,
                          .column = start - reader->line_start + 1,
                          .branch = reader->branch,
                          .is_spaced = start > reader->done,
                          .is_governed = reader->after_pragma};
    if (reader->directive.count || (reader->at_line_start && equal(token.text, "#")))
        push(&reader->directive, token);
    else
        push(&reader->code->tokens, token);
    reader->after_pragma = reader->at_line_start = false;
    reader->done = end;
}

static void read_tokens(struct code *code, CXTranslationUnit clang, unsigned mark)
{
    CXToken *list;
    unsigned count, prefix = (unsigned)strlen(skip_all);
    CXFile file = clang_getFile(clang, "text.cpp");
    unsigned size = prefix + (unsigned)code->text.count - mark;
    clang_tokenize(clang,
                   clang_getRange(clang_getLocationForOffset(clang, file, prefix),
                                  clang_getLocationForOffset(clang, file, size)),
                   &list, &count);
    struct reader reader = {code, mark, mark, 1, mark, .at_line_start = true};
    for (unsigned i = 0; i < count; i++) {
        unsigned start, end;
        CXSourceRange extent = clang_getTokenExtent(clang, list[i]);
        clang_getFileLocation(clang_getRangeStart(extent), NULL, NULL, NULL, &start);
        clang_getFileLocation(clang_getRangeEnd(extent), NULL, NULL, NULL, &end);
        start = start - prefix + mark;
        end = end - prefix + mark;
        const char *text = code->text.items;
        while (text[start] == '\\' && start + 2 < end && strchr("\r\n", text[start + 1]))
            start += starts_with(text + start + 1, "\r\n") ? 3 : 2;
        advance(&reader, start);
        if (clang_getTokenKind(list[i]) == CXToken_Comment) {
            reader.done = end;
            continue;
        }
        if (end - start == 2 && starts_with(text + start, ">>")) { /* it may close two templates */
            add_token(&reader, start, start + 1);
            start++;
        }
        add_token(&reader, start, end);
    }
    if (reader.directive.count)
        end_directive(&reader);
    clang_disposeTokens(clang, list, count);
}

static struct code *lex(const char *path, const char *real_path)
{
    struct code *code = NEW(struct code);
    *code = (struct code){.path = path, .real_path = real_path};
    if (!read_file(real_path, &code->text))
        return NULL;
    const char *all = text_of(code->text);
    unsigned mark = (unsigned)(without_byte_order_mark(all) - all);
    buffer text = {0};
    append(&text, skip_all);
    append_bytes(&text, all + mark, code->text.count - mark);
    struct CXUnsavedFile file = {"text.cpp", text.items, text.count};
    strings arguments = STRINGS(DEFAULT_STANDARD, "-nostdinc", "-undef", "-w");
    CXIndex index = clang_createIndex(false, false);
    CXTranslationUnit clang =
        clang_parseTranslationUnit(index, file.Filename, arguments.items, (int)arguments.count,
                                   &file, 1, CXTranslationUnit_SingleFileParse);
    if (clang && code->text.count > mark)
        read_tokens(code, clang, mark);
    clang_disposeTranslationUnit(clang);
    clang_disposeIndex(index);
    return clang ? code : NULL;
}

const struct code *lex_file(const char *path, const char *real_path)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct map files;
    pthread_mutex_lock(&lock);
    void **slot = map_slot(&files, real_path);
    const struct code *code = *slot = *slot ? *slot : lex(path, real_path);
    pthread_mutex_unlock(&lock);
    return code;
}
