#include "driver/outline.h"

#include "base/files.h"
#include "base/lexer.h"

#include <ctype.h>

/* The declaration that is being read. */
struct head {
    const char *start;
    struct word name, tag, previous; /* the tag is a class's or a namespace's name */
    const char *qualifier;           /* where the A::B:: before the name starts */
    unsigned line, words, words_before_name;
    int parentheses, angles;
    bool opens_class, opens_namespace, has_bases, has_initializers, has_requirements, has_pointer;
    bool has_trailer; /* a result type or a constraint after the parameters */
    bool is_other;    /* a variable with its value, a type's name, or a statement */
};

struct enclosing {
    const char *prefix; /* of the names in it */
    const struct enclosing *outer;
};

/* Every branch of an #if starts from the same one. */
struct state {
    struct head head;
    struct head old_style; /* f(a) int a; */
    const struct enclosing *scope;
    int skipped_braces;
    size_t definition; /* which item's body is being skipped, plus one */
};

struct conditional {
    struct state before;
    struct outline_branch *branch;
};

struct reader {
    const char *text, *at;
    const char *counted; /* up to here, into `line` */
    unsigned line;
    struct state state;
    LIST(struct conditional) open;
    outline items;
};

static inline bool is(struct word word, const char *text)
{
    return word.length == strlen(text) && memcmp(word.text, text, strlen(text)) == 0;
}

static bool is_among(struct word word, const char *list)
{
    return is_listed(list, word.text, word.length);
}

static char first_of(struct word word)
{
    return *(word.length ? word.text : "");
}

static bool looks_like_macro(struct word word)
{
    for (size_t i = 0; i < word.length; i++)
        if (islower((unsigned char)word.text[i]))
            return false;
    return true;
}

static unsigned line_here(struct reader *reader)
{
    const char *at = reader->counted;
    for (; (at += strcspn(at, "\r\n")) < reader->at; at++)
        reader->line += !starts_with(at, "\r\n");
    reader->counted = at;
    return reader->line;
}

static struct outline_item *add_item(struct reader *reader, struct outline_item item)
{
    item.branch = reader->open.count ? reader->open.items[reader->open.count - 1].branch : NULL;
    push(&reader->items, item);
    return &reader->items.items[reader->items.count - 1];
}

/* With one space for each gap or comment. */
static const char *rest_of_line(struct reader *reader)
{
    buffer rest = {0};
    for (const char *at; *(at = skip_blanks(reader->at, false)) && *at != '\n' && *at != '\r';) {
        struct word word = word_at(at);
        if (rest.count && at > reader->at)
            push(&rest, ' ');
        append_bytes(&rest, word.text, word.length);
        reader->at = at + word.length;
    }
    reader->at = skip_blanks(reader->at, false);
    return text_of(rest);
}

static const char *negated(const char *condition)
{
    const char *test = condition + (*condition == '!');
    if (strpbrk(test, "&|<>=?+-*/%^!"))
        return format("!(%s)", condition);
    return test == condition ? format("!%s", test) : test;
}

static const char *both(const char *first, const char *second)
{
    if (!*first || !*second)
        return *first ? first : second;
    return format(strpbrk(second, "|?") && !starts_with(second, "!(") ? "%s && (%s)" : "%s && %s",
                  first, second);
}

static void read_directive(struct reader *reader)
{
    unsigned line = line_here(reader);
    struct word name = word_at(skip_blanks(reader->at + 1, false));
    reader->at = is_name_byte(*name.text) ? name.text + name.length : name.text;
    const char *rest = rest_of_line(reader);
    if (is(name, "include") && (*rest == '"' || *rest == '<'))
        add_item(reader,
                 (struct outline_item){.kind = ITEM_INCLUDE,
                                       .name = copy_bytes(rest + 1, strcspn(rest + 1, "\">")),
                                       .line = line});
    if (is_among(name, " if ifdef ifndef "))
        push(&reader->open, {reader->state, NULL});
    else if (!reader->open.count || !is_among(name, " elif elifdef elifndef else endif "))
        return;

    struct conditional *open = &reader->open.items[reader->open.count - 1];
    if (open->branch && (!is(name, "endif") || equal(open->branch->condition, "0")))
        reader->state = open->before;
    if (is(name, "endif")) {
        reader->open.count--;
        return;
    }
    if (is(name, "else"))
        rest = "";
    else if (!is_among(name, " if elif "))
        rest = format("%sdefined(%s)", is_among(name, " ifndef elifndef ") ? "!" : "", rest);
    const char *earlier = open->branch ? open->branch->otherwise : "";
    open->branch = NEW(struct outline_branch);
    *open->branch = (struct outline_branch){reader->open.count > 1 ? open[-1].branch : NULL,
                                            both(earlier, rest), both(earlier, negated(rest)), line,
                                            (unsigned)(word_at(reader->at).text - reader->text)};
    open->branch->offset += starts_with(reader->at, "\r\n") ? 2 : 1;
}

static void add_function(struct reader *reader, bool is_defined)
{
    const struct head *head = &reader->state.head;
    buffer name = {0};
    append(&name, reader->state.scope ? reader->state.scope->prefix : "");
    const char *at = head->qualifier;
    for (int depth = 0; at < head->name.text; at++) {
        depth += *at == '<';
        if (!depth && !isspace((unsigned char)*at))
            push(&name, *at);
        depth -= *at == '>';
    }
    append_bytes(&name, head->name.text, head->name.length);
    unsigned start = (unsigned)(head->start - reader->text);
    add_item(reader, (struct outline_item){is_defined ? ITEM_DEFINITION : ITEM_DECLARATION,
                                           text_of(name),
                                           head->line,
                                           {start, start},
                                           NULL});
}

/* As in `T{}`, within a template's arguments or a constructor's initializers. */
static bool is_part_of_head(const struct reader *reader)
{
    const struct head *head = &reader->state.head;
    const char *next = skip_blanks(reader->at, true);
    bool follows_type = is_name_byte(first_of(head->previous)) || is(head->previous, ">");
    return head->is_other || head->has_requirements || (head->has_initializers && follows_type) ||
           (head->angles > 0 && *next == '}' && strchr(">,&|.", *skip_blanks(next + 1, true)));
}

/* Not so `struct ALIGNED(8) S {`, `MACRO(x) int n{0}` or `MACRO(x) extern "C" {`. */
static bool heads_function(const struct head *head)
{
    bool is_macro = looks_like_macro(head->name);
    bool follows_name = is_name_byte(first_of(head->previous)) &&
                        !looks_like_macro(head->previous) && !head->has_trailer &&
                        !is_among(head->previous, " const noexcept override final try ");
    if (!head->name.length || head->opens_namespace || first_of(head->previous) == '"')
        return false;
    if (head->opens_class)
        return head->has_pointer || !(head->has_bases || is_macro || follows_name);
    return !(is_macro && follows_name);
}

static void open_brace(struct reader *reader)
{
    struct state *state = &reader->state;
    struct head *head = &state->head;
    if (!head->words && state->old_style.name.length)
        *head = state->old_style;
    state->old_style.name.length = 0;
    bool is_scope = !heads_function(head);
    if (is_part_of_head(reader) && !head->opens_namespace) {
        head->has_requirements = false;
        state->skipped_braces = 1;
        return;
    }
    if (is_scope) {
        const char *prefix = state->scope ? state->scope->prefix : "";
        struct enclosing *scope = NEW(struct enclosing);
        *scope = (struct enclosing){
            head->tag.length ? format("%s%.*s::", prefix, (int)head->tag.length, head->tag.text)
                             : prefix,
            state->scope};
        state->scope = scope;
    } else {
        add_function(reader, true);
        state->definition = reader->items.count;
        state->skipped_braces = 1;
    }
    *head = (struct head){0};
}

/* Most of a file is bodies, where little but braces matters. A quote may belong to the word before.
 */
static bool skip_plain_code(struct reader *reader)
{
    const char *start = reader->at, *at = start + strcspn(start, "{}\"'/#\\");
    if (*at == '"' || *at == '\'')
        while (at > start && is_name_byte(at[-1]))
            at--;
    reader->at = at;
    return at > start;
}

static void skip_word(struct reader *reader, struct word word)
{
    struct state *state = &reader->state;
    state->skipped_braces += is(word, "{") - is(word, "}");
    if (state->skipped_braces)
        return;
    if (state->definition)
        reader->items.items[state->definition - 1].extent.end =
            (unsigned)(reader->at - reader->text);
    state->definition = 0;
    state->head.previous = word;
    if (state->head.is_other && !strchr(";,(", *skip_blanks(reader->at, true)))
        state->head = (struct head){0}; /* a statement's block */
}

/* The last name before a parenthesis is the function's, but a macro's does not replace another. */
static void read_name(struct reader *reader, struct word word, const char *qualifier)
{
    static const char not_names[] =
        " __attribute__ __attribute __declspec alignas _Alignas decltype typeof __typeof__ sizeof "
        "noexcept throw requires explicit asm __asm__ __asm _Pragma __launch_bounds__ __align__ "
        "void ";
    struct head *head = &reader->state.head;
    if (is(word, "operator")) {
        const char *at = skip_blanks(reader->at, true);
        reader->at = at + (*at == '(') + strcspn(at + (*at == '('), "(;{");
        word.length = (size_t)(reader->at - word.text);
        while (isspace((unsigned char)word.text[word.length - 1]))
            word.length--;
    }
    const char *next = skip_blanks(reader->at, true);
    if (*next == '<' && (is_among(head->previous, " :: ") || !head->angles)) /* f<int>(...) */
        next += strcspn(next, ">(;{=") + 1, next = next[-1] == '>' ? skip_blanks(next, true) : "";
    if (*next != '(' || is_among(word, not_names) || head->has_initializers || head->is_other ||
        head->angles > 0 || starts_with(next, "(*") ||
        (head->name.length && looks_like_macro(word) && !looks_like_macro(head->name)))
        return;
    if (looks_like_macro(word) && starts_with(next, "((") && is_name_byte(first_of(head->previous)))
        word = head->previous, qualifier = word.text; /* f PROTOTYPE((int)) */
    head->name = word;
    head->qualifier = qualifier;
    head->line = line_here(reader);
    head->words_before_name = head->words;
}

static void read_identifier(struct reader *reader, struct word word, const char *qualifier)
{
    struct head *head = &reader->state.head;
    bool in_parameters = is_among(head->previous, " < , ") || head->angles > 0;
    if (is_among(word, " typedef using if else for while do switch catch return static_assert "
                       "_Static_assert ")) {
        head->is_other = true;
    } else if (is(word, "namespace") && !is(head->previous, "using")) {
        *head = (struct head){.start = head->start, .opens_namespace = true};
    } else if (is_among(word, " class struct union enum ") && !in_parameters &&
               !is(head->previous, "->")) {
        *head = (struct head){.start = head->start, .words = head->words, .opens_class = true};
    } else if (is(word, "requires")) {
        head->has_trailer = head->name.length;
        head->has_requirements = is_among(head->previous, " requires & | ");
    } else {
        if ((head->opens_class || head->opens_namespace) && !head->has_bases && !in_parameters &&
            !is(word, "final") && *skip_blanks(reader->at, true) != '(')
            head->tag = (struct word){qualifier, (size_t)(word.text + word.length - qualifier)};
        read_name(reader, word, qualifier);
    }
    head->words++;
}

static void read_punctuation(struct reader *reader, struct word word)
{
    struct state *state = &reader->state;
    struct head *head = &state->head;
    bool compares = word.text > reader->text && word.text[-1] == ' ' && word.text[1] == ' ' &&
                    !is(head->previous, "template");
    head->angles += (is(word, "<") && !compares) - (is(word, ">") && head->angles > 0);
    head->has_pointer |= is(word, "*") && !head->angles && !head->has_bases && head->tag.length;
    if (is(word, ";") && head->name.length)
        state->old_style =
            !head->is_other && head->words > head->words_before_name + 2 ? *head : (struct head){0};
    if (is(word, "=") && !head->angles && !head->name.length)
        head->is_other = true;
    if (is(word, "=") && head->name.length && !head->angles &&
        !strchr("d0", *skip_blanks(reader->at, true)))
        head->is_other = true;
    if (is(word, ":") && is_among(head->previous, " public protected private "))
        *head = (struct head){0};
    else if (is(word, ":"))
        *(head->opens_class ? &head->has_bases : &head->has_initializers) =
            head->opens_class || head->name.length;
    head->has_trailer |= is(word, "->");
    if (is(word, "{"))
        open_brace(reader);
    if (is(word, ";") && head->name.length && !head->is_other && !looks_like_macro(head->name) &&
        (head->words_before_name || state->scope))
        add_function(reader, false);
    if (is(word, "}") && state->scope)
        state->scope = state->scope->outer;
    if (is(word, ";") || is(word, "}"))
        *head = (struct head){0};
}

outline read_outline(const char *text)
{
    struct reader reader = {
        .text = text, .at = without_byte_order_mark(text), .counted = text, .line = 1};
    struct head *head = &reader.state.head;
    const char *qualifier = text;
    while (*(reader.at = skip_blanks(reader.at, true))) {
        if (*reader.at == '#') {
            read_directive(&reader);
            continue;
        }
        if (reader.state.skipped_braces && skip_plain_code(&reader))
            continue;
        struct word word = word_at(reader.at);
        reader.at += word.length;
        if (reader.state.skipped_braces) {
            skip_word(&reader, word);
            continue;
        }
        head->start = head->start ? head->start : word.text;
        if (!head->parentheses && !head->angles && !is_among(head->previous, " :: ~ ") &&
            (is_name_byte(*word.text) || is(word, "~")))
            qualifier = word.text;
        if (is(word, "(") || is(word, "[") || is(word, ")") || is(word, "]"))
            head->parentheses += strchr("([", *word.text) ? 1 : -(head->parentheses > 0);
        else if (!head->parentheses && is_name_byte(*word.text))
            read_identifier(&reader, word, qualifier);
        else if (head->parentheses == 1 && is(head->previous, "*") && !head->name.length &&
                 is_name_byte(*word.text))
            read_name(&reader, word, word.text); /* void (*f(int))(int) */
        else if (!head->parentheses)
            read_punctuation(&reader, word);
        head->previous = word;
    }
    return reader.items;
}
