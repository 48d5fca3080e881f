/* libclang gives tokens only for a file that it has parsed. So each file is parsed alone, behind an
 * `#if 0`, which reads no header and takes no time to speak of. One pass over the tokens then tells
 * directives from code, builds the tree of #if branches, and feeds the sketcher. */
#include "parse/lex.h"

#include "base/files.h"
#include "parse/clang.h"
#include "parse/sketcher.h"

#include <pthread.h>

/* Before the text, so that clang only lexes it. */
static const char skip_all[] = "#if 0\n";

struct reader {
    struct code *code;
    struct sketcher *sketcher;
    unsigned done, counted, line, line_start; /* `done` is the end of the last token */
    struct conditional *branch;
    tokens directive; /* the one that is being read */
    bool at_line_start, after_comment, after_pragma, keeps_tokens;
};

static const char *condition_in(tokens line)
{
    const char *name = line.items[1].text, *rest = equal(name, "else") ? "" : spell_from(line, 2);
    return ends_with(name, "def")
               ? format("%sdefined(%s)", ends_with(name, "ndef") ? "!" : "", rest)
               : rest;
}

static void open_branch(struct reader *reader, struct extent extent, struct conditional *previous)
{
    buffer text = {0};
    for (size_t i = 1; i < reader->directive.count; i++)
        appendf(&text, "%s%s", i > 1 ? " " : "", reader->directive.items[i].text);
    struct conditional *branch = NEW(struct conditional);
    *branch = (struct conditional){.parent = reader->branch,
                                   .previous = previous,
                                   .directive = text_of(text),
                                   .condition = condition_in(reader->directive),
                                   .line = reader->directive.items[0].line,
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
    sketch_directive(reader->sketcher, line, reader->branch);
    reader->directive = (tokens){0};
}

static void count_lines(struct reader *reader, unsigned start)
{
    for (; reader->counted < start; reader->counted++) {
        const char *at = reader->code->text.items + reader->counted;
        if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
            reader->line++;
            reader->line_start = reader->counted + 1;
        }
    }
}

static void add_token(struct reader *reader, unsigned start, unsigned end)
{
    const char *text = reader->code->text.items + start;
    bool in_directive =
        reader->directive.count || (reader->at_line_start && *text == '#' && end - start == 1);
    bool matters = in_directive || reader->keeps_tokens || !is_inside_block(reader->sketcher) ||
                   *text == '{' || *text == '}';
    struct token token = {.text = matters ? copy_bytes(text, end - start) : NULL,
                          .start = start,
                          .end = end,
                          .line = reader->line,
                          .column = start - reader->line_start + 1,
                          .branch = reader->branch,
                          .is_spaced = start > reader->done || reader->after_comment,
                          .is_governed = reader->after_pragma};
    if (in_directive)
        push(&reader->directive, token);
    else if (matters)
        sketch_token(reader->sketcher, token);
    if (!in_directive && reader->keeps_tokens)
        push(&reader->code->tokens, token);
    reader->after_pragma = reader->after_comment = reader->at_line_start = false;
    reader->done = end;
}

/* `mark` is the length of a byte order mark, which clang was not given. */
static void read_tokens(struct code *code, CXTranslationUnit clang, unsigned mark,
                        bool keeps_tokens)
{
    unsigned prefix = (unsigned)strlen(skip_all);
    lexemes all = read_lexemes(clang, clang_getFile(clang, "text.cpp"),
                               (struct extent){prefix, prefix + (unsigned)code->text.count - mark});
    struct reader reader = {code, start_sketch(&code->sketch), mark, mark, 1,
                            mark, .keeps_tokens = keeps_tokens};
    each (lexeme, all) {
        unsigned start = lexeme->start - prefix + mark, end = lexeme->end - prefix + mark;
        count_lines(&reader, start);
        reader.at_line_start |= lexeme->breaks > 0;
        if (reader.at_line_start && reader.directive.count)
            end_directive(&reader);
        if (lexeme->kind == CXToken_Comment) {
            reader.done = end;
            reader.after_comment = true;
            continue;
        }
        if (end - start == 2 && starts_with(code->text.items + start, ">>")) {
            add_token(&reader, start, start + 1); /* it may close two templates */
            start++;
        }
        add_token(&reader, start, end);
    }
    if (reader.directive.count)
        end_directive(&reader);
}

static struct code *lex(struct code given, bool keeps_tokens)
{
    struct code *code = NEW(struct code);
    *code = given;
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
        read_tokens(code, clang, mark, keeps_tokens);
    clang_disposeTranslationUnit(clang);
    clang_disposeIndex(index);
    return clang ? code : NULL;
}

static const struct code *lex_once(const char *path, const char *real_path, bool keeps_tokens)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct map files[2];
    pthread_mutex_lock(&lock);
    void **slot = map_slot(&files[keeps_tokens], real_path);
    struct code file = {.path = path, .real_path = real_path};
    if (!*slot && read_file(real_path, &file.text))
        *slot = lex(file, keeps_tokens);
    const struct code *code = *slot;
    pthread_mutex_unlock(&lock);
    return code;
}

const struct code *lex_file(const char *path, const char *real_path)
{
    return lex_once(path, real_path, true);
}

static const struct sketch *sketch_of(const struct code *code)
{
    return code ? &code->sketch : NEW(struct sketch);
}

const struct sketch *sketch_file(const char *real_path)
{
    return sketch_of(lex_once(real_path, real_path, false));
}

const struct sketch *sketch_text(buffer text)
{
    return sketch_of(lex((struct code){.text = text}, false));
}
