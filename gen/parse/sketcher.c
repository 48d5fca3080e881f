/* A parse sees one side of each #if, and drops what it cannot read. No function may go unmentioned
 * for that, so this file looks for functions where there is no syntax tree to ask.
 *
 * It matches the braces among libclang's tokens, and knows no grammar beyond that. The tokens
 * between one `;` or brace and the next are a head. A head that has a name before a parenthesis is
 * a function's, and the block after it is skipped. Any other block is entered, as a namespace or a
 * class. Each branch of an #if starts from the same state, so their braces need not balance.
 *
 * No macro is expanded, so a macro with arguments before a block passes for a function, or lends
 * one its name. That errs on the safe side, since a sketch serves only to report. */
#include "parse/sketcher.h"

#include <ctype.h>

struct enclosing {
    const char *prefix; /* of the names in it */
    const struct enclosing *outer;
};

struct state {
    tokens head;
    int parentheses; /* that are open in the head */
    int braces;      /* that are open in the block that is being skipped */
    size_t body;     /* the function whose body that is, plus one */
    const struct enclosing *scope;
    struct sketched declared; /* last, since the body of `f(a) int a; {` has an empty head */
};

struct sketcher {
    struct sketch *sketch;
    struct state now;
    LIST(struct state) at_ifs;
    const struct conditional *branch;
    size_t read; /* tokens and directives */
};

/* What a head says, outside its brackets. */
struct reading {
    const char *function, *tag; /* qualified names, or null; a tag is a class's or a namespace's */
    const struct token *name;   /* of the function */
    bool ends_in_tag;           /* a class or a namespace starts after the last function */
    bool has_list;              /* of bases or of members' initializers */
    bool has_value;             /* an initializer or a requirement comes before any function */
};

static bool is_among(const struct token *token, const char *words)
{
    return token->text && is_listed(words, token->text, strlen(token->text));
}

static bool is_name(const struct token *token)
{
    static const char keywords[] =
        " __attribute__ __attribute __declspec alignas _Alignas decltype typeof __typeof__ sizeof "
        "noexcept throw requires explicit asm __asm__ __asm _Pragma __launch_bounds__ __align__ "
        "void final if for while switch catch return static_assert _Static_assert ";
    return token->text && is_name_byte(*token->text) && !isdigit((unsigned char)*token->text) &&
           !is_among(token, keywords);
}

const char *spell_from(tokens list, size_t first)
{
    buffer text = {0};
    for (size_t i = first; i < list.count; i++)
        appendf(&text, "%s%s", i > first && list.items[i].is_spaced ? " " : "", list.items[i].text);
    return text_of(text);
}

/* The token after one, and after all that it brackets. A `<` that nothing closes compares. */
static const struct token *after(const struct token *start)
{
    const char *pair = strstr("()[]<>{}", start->text);
    if (!pair || start->text[1] || !strchr("([<{", *pair))
        return start + 1;
    int depth = 0;
    for (const struct token *at = start; at->text; at++)
        if (!(depth += at->text[1] ? 0 : (*at->text == pair[0]) - (*at->text == pair[1])))
            return at + 1;
    return start + 1;
}

/* Reads `a::b<T>::~c` or `a::operator==` less its template arguments, and moves past it. */
static const char *read_name(const struct token **at)
{
    buffer name = {0};
    for (bool goes_on = true; goes_on && (*at)->text;) {
        if (is_among(*at, " operator ")) {
            tokens words = {(struct token *)*at, 2, 2};
            for (*at += 1 + ((*at)[1].text != NULL); (*at)->text && !is_among(*at, " ( "); ++*at)
                words.count++;
            return format("%s%s", text_of(name), words.items[1].text ? spell_from(words, 0) : "");
        }
        append(&name, (*at)->text);
        goes_on = is_among((*at)++, " :: ~ ");
        if (!goes_on && is_among(*at, " < "))
            *at = after(*at);
        goes_on |= is_among(*at, " :: ");
    }
    return text_of(name);
}

static struct reading read_head(tokens head)
{
    struct reading found = {0};
    for (const struct token *at = head.items; at && at->text && !found.has_list;) {
        const struct token *start = at;
        if (is_among(at, " class struct union enum namespace ") &&
            (at == head.items || !is_among(at - 1, " -> "))) {
            found.ends_in_tag = true;
            found.tag = "";
            at = at[1].text && is_among(at + 2, " ( ") ? after(at + 2) : at + 1; /* an attribute */
        } else if (is_among(at, " ( ") && is_among(at + 1, " * ")) {
            at += 2; /* it may give a pointer, as `void (*f(int))(int)` does */
        } else if (is_name(at) || is_among(at, " ~ ")) {
            found.has_value |= is_among(at, " typedef using ");
            const char *name = read_name(&at);
            if (is_among(at, " ( ") && !is_among(at + 1, " * ") && !found.has_value)
                found = (struct reading){name, .name = start};
            else if (found.tag)
                found.tag = name;
        } else {
            found.has_value |= !found.function && is_among(at, " = ");
            found.has_list = (found.function || found.tag) && is_among(at, " : ");
            at = after(at);
            /* What came before was a macro, or a template's parameters after all. */
            if (is_among(start, " > ") ||
                (found.has_list && is_among(start - 1, " public protected private ")))
                found = (struct reading){0};
        }
    }
    return found;
}

static struct sketched function_of(const struct state *now, const struct reading *head)
{
    return (struct sketched){
        .name = format("%s%s", now->scope ? now->scope->prefix : "", head->function),
        .line = head->name->line,
        .extent = {now->head.items[0].start, now->head.items[now->head.count - 1].end},
        .branch = head->name->branch};
}

static void open_block(struct sketcher *sketcher, struct token brace)
{
    struct state *now = &sketcher->now;
    struct reading head = read_head(now->head);
    head.function = head.ends_in_tag ? NULL : head.function;
    const struct token *last = now->head.count ? &now->head.items[now->head.count - 1] : &brace;
    bool starts_member = head.function && head.has_list && (is_name(last) || is_among(last, " > "));
    if (now->parentheses || head.has_value || is_among(last, " = ") || starts_member) {
        now->braces = 1; /* the block is part of the head */
        return;
    }
    if (head.function ? *last->text != '"' : !now->head.count && now->declared.name) {
        struct sketched function = head.function ? function_of(now, &head) : now->declared;
        function.has_body = true;
        function.branch = brace.branch;
        push(&sketcher->sketch->functions, function);
        now->body = sketcher->sketch->functions.count;
        now->braces = 1;
    } else {
        const char *prefix = now->scope ? now->scope->prefix : "";
        struct enclosing *scope = NEW(struct enclosing);
        *scope = (struct enclosing){
            head.tag && *head.tag ? format("%s%s::", prefix, head.tag) : prefix, now->scope};
        now->scope = scope;
    }
    now->head = (tokens){0};
    now->declared.name = NULL;
}

/* `module`, `import` and `export` have their meaning only at the start of a line. */
static bool read_module_line(struct sketcher *sketcher, struct token semicolon)
{
    tokens head = sketcher->now.head;
    size_t first = head.count;
    while (first && head.items[first - 1].line == semicolon.line)
        first--;
    if (first == head.count)
        return false;
    const struct token *at = &head.items[first];
    struct module_line line = {.extent = {at->start, semicolon.end},
                               .is_first = sketcher->read == head.count + 1 && !first,
                               .exports = is_among(at, " export ")};
    at += line.exports;
    line.imports = is_among(at, " import ");
    /* Outside a module unit, `module m;` may declare a variable. */
    bool declares = is_among(at, " module ") &&
                    (line.exports || line.is_first || is_module_unit(sketcher->sketch->modules));
    if (!line.imports && !declares)
        return false;
    line.name = join(split(spell_from(head, (size_t)(at + 1 - head.items)), " "), "");
    bool is_named =
        is_name_byte(*line.name) || (*line.name ? strchr(":<\"", *line.name) != NULL : declares);
    if (!is_named || strpbrk(line.name, "(="))
        return false;
    push(&sketcher->sketch->modules, line);
    return true;
}

/* Notes a head that ends in `NAME(...)` with no type before it in its branch. */
static void note_macro_use(struct sketcher *sketcher)
{
    const struct state *now = &sketcher->now;
    const struct token *name = NULL;
    for (const struct token *at = now->head.items; at && at->text && !now->braces;) {
        if (at->branch != sketcher->branch) {
            at++;
            continue;
        }
        if (!is_name(at) || !is_among(at + 1, " ( "))
            return;
        name = at;
        at = after(at + 1);
    }
    bool is_constructor =
        name && now->scope &&
        ends_with(format("::%s", now->scope->prefix), format("::%s::", name->text));
    if (name && name->branch && !now->parentheses && !is_constructor)
        push(&sketcher->sketch->macro_uses,
             {.name = name->text, .line = name->line, .has_body = true, .branch = name->branch});
}

static void end_declaration(struct sketcher *sketcher, struct token semicolon)
{
    struct state *now = &sketcher->now;
    struct reading head = read_head(now->head);
    note_macro_use(sketcher);
    /* With nothing before its name, it is a constructor or else a macro. */
    if (!read_module_line(sketcher, semicolon) && head.function) {
        now->declared = function_of(now, &head);
        if (head.name != now->head.items || (now->scope && *now->scope->prefix))
            push(&sketcher->sketch->functions, now->declared);
    }
}

struct sketcher *start_sketch(struct sketch *sketch)
{
    struct sketcher *sketcher = NEW(struct sketcher);
    sketcher->sketch = sketch;
    return sketcher;
}

bool is_inside_block(const struct sketcher *sketcher)
{
    return sketcher->now.braces;
}

void sketch_token(struct sketcher *sketcher, struct token token)
{
    struct state *now = &sketcher->now;
    char mark = token.text[1] ? '\0' : *token.text;
    sketcher->read++;
    if (now->braces) {
        now->braces += (mark == '{') - (mark == '}');
        if (now->body)
            sketcher->sketch->functions.items[now->body - 1].extent.end = token.end;
        else if (!now->braces)
            push(&now->head, token);
        now->body = now->braces ? now->body : 0;
    } else if (mark == '{') {
        open_block(sketcher, token);
    } else if (mark == ';' || mark == '}') {
        if (mark == ';')
            end_declaration(sketcher, token);
        else if (now->scope)
            now->scope = now->scope->outer;
        now->head = (tokens){0};
        now->parentheses = 0;
    } else {
        now->parentheses += (mark == '(') - (mark == ')' && now->parentheses);
        push(&now->head, token);
    }
}

void sketch_directive(struct sketcher *sketcher, tokens line, const struct conditional *branch)
{
    const struct conditional *before = sketcher->branch;
    if (branch != before)
        note_macro_use(sketcher);
    sketcher->branch = branch;
    sketcher->read++;
    if (line.count > 2 && is_among(&line.items[1], " include ")) {
        const char *name = spell_from(line, 2);
        if (*name == '"' || *name == '<')
            push(&sketcher->sketch->includes,
                 {.name = copy_bytes(name + 1, strcspn(name + 1, "\">")),
                  .line = line.items[0].line,
                  .branch = branch});
    }
    if (branch == before)
        return;
    if (branch && branch->parent == before) {
        push(&sketcher->at_ifs, sketcher->now);
        return;
    }
    bool goes_on = branch && branch->previous == before;
    if (goes_on || equal(before->condition, "0")) {
        /* The head gets a list of its own, since the branch has added to the old one. */
        tokens head = sketcher->at_ifs.items[sketcher->at_ifs.count - 1].head;
        sketcher->now = sketcher->at_ifs.items[sketcher->at_ifs.count - 1];
        sketcher->now.head = (tokens){0};
        each (token, head)
            push(&sketcher->now.head, *token);
    }
    sketcher->at_ifs.count -= !goes_on;
}
