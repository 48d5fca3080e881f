#include "parse/bodies.h"

#include "parse/barred.h"
#include "parse/blocks.h"
#include "parse/bounds.h"
#include "parse/errors.h"
#include "parse/labels.h"
#include "parse/linkage.h"
#include "parse/pragmas.h"
#include "parse/signature.h"
#include "parse/steps.h"

static enum CXChildVisitResult find_marked_return(CXCursor cursor, CXCursor parent,
                                                  CXClientData found)
{
    *(bool *)found |= cursor.kind == CXCursor_ReturnStmt && parent.kind == CXCursor_UnexposedStmt;
    return clang_isStatement(cursor.kind) ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

static bool must_call_last(CXCursor definition, CXCursor statement)
{
    bool marked = false;
    clang_visitChildren(statement, find_marked_return, &marked);
    return marked && strstr(take(clang_getCursorPrettyPrinted(definition, NULL)), "musttail");
}

static enum CXChildVisitResult find_setjmp(CXCursor cursor, CXCursor parent, CXClientData found)
{
    (void)parent;
    if (cursor.kind != CXCursor_CallExpr)
        return CXChildVisit_Recurse;
    CXString name = clang_getCursorSpelling(cursor);
    const char *text = clang_getCString(name);
    *(bool *)found |=
        text && (ends_with(text, "setjmp") || equal(text, "vfork") || equal(text, "getcontext"));
    clang_disposeString(name);
    return CXChildVisit_Recurse;
}

static bool is_scalar(CXType type)
{
    return type.kind == CXType_Pointer || type.kind == CXType_Enum ||
           (type.kind >= CXType_Bool && type.kind <= CXType_LongDouble);
}

static void read_parameters(struct parser *parser, const struct file *file,
                            const struct entity *entity)
{
    /* An annotation may be the template's, with its names. */
    CXCursor template = clang_getSpecializedCursorTemplate(entity->first);
    cursors defined = parameters_of(entity->definition);
    cursors declared = parameters_of(
        entity->function->template && !entity->function->annotations.count ? template
                                                                           : entity->shown);
    struct signature *signature = &entity->function->signature;
    *signature = (struct signature){0};
    for (size_t i = 0; i < defined.count; i++) {
        CXCursor cursor = defined.items[i];
        CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
        struct parameter parameter = {.name = name_of(cursor),
                                      .source_name =
                                          i < declared.count ? name_of(declared.items[i]) : "",
                                      .is_scalar = is_scalar(type),
                                      .is_reference = is_reference_type(type),
                                      .is_pack = is_pack(cursor)};
        if (!*parameter.source_name)
            parameter.source_name = parameter.name;
        unsigned offset;
        if (!*parameter.name && file_at(parser, clang_getCursorLocation(cursor), &offset) == file &&
            !is_name_byte(file->text[offset])) {
            parameter.name = format("nvgen_argument%zu", i + 1);
            parameter.unnamed_at = offset;
        }
        push(&signature->parameters, parameter);
        read_length(signature, defined);
        read_length(signature, parameters_of(entity->shown));
    }
}

/* After an error clang's view may lack what the text has. */
static bool text_mentions(const struct file *file, unsigned start, unsigned end, strings words)
{
    const char *text = copy_bytes(file->text + start, end > start ? end - start : 0);
    each (word, words)
        if (strcasestr(text, *word))
            return true;
    return false;
}

/* How many words that text has that could each be a type: `const ns::pair<A, B> &` has one. */
static size_t count_types(const char *text)
{
    buffer outer = {0};
    int depth = 0;
    for (const char *at = text; *at; at++) {
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        if (!depth && *at != '>' && *at != ')')
            push(&outer, *at);
    }
    size_t count = 0;
    strings words = split(text_of(outer), " \t\r\n*&");
    each (word, words)
        count += !equal(*word, "const") && !equal(*word, "volatile") && !ends_with(*word, "::");
    return count;
}

/* A word before the name that clang does not know is the result's type if no other follows it.
 * Otherwise it is a macro, which may stand for constexpr. */
static bool may_be_constexpr(struct parser *parser, const struct file *file, CXCursor definition,
                             unsigned name)
{
    unsigned start = name, first = name;
    while (start && !strchr(";{}#", file->text[start - 1]))
        start--;
    each (spot, file->errors)
        if (spot->offset >= start && spot->offset < first && is_name_byte(file->text[spot->offset]))
            first = spot->offset;
    bool has_result = function_kind(definition) != CXCursor_Constructor;
    return parser->unit->language != LANGUAGE_C &&
           count_types(copy_bytes(file->text + first, name - first)) > has_result;
}

static const struct reason *obstacle_after_errors(struct parser *parser, const struct file *file,
                                                  const struct entity *entity)
{
    struct body *body = entity->function->body;
    unsigned name;
    if (!file->errors.count ||
        file_at(parser, clang_getCursorLocation(entity->definition), &name) != file ||
        name > body->offset)
        return NULL;
    if (!body->is_constexpr && may_be_constexpr(parser, file, entity->definition, name)) {
        body->is_constexpr = true;
        if (!parser->has_constexpr_destructors)
            return because(REASON_MAY_BE_CONSTEXPR);
    }
    /* In `unknown (*f(int))(int)`, clang takes the unknown type for the name. */
    const char *head =
        join(split(copy_bytes(file->text + name, body->offset - name), " \t\r\n"), "");
    const char *open = head + strcspn(head, "("), *close = open + strcspn(open, ")");
    if (entity->has_error && !starts_with(head, "operator") &&
        (starts_with(open, "(*") || starts_with(close, ")(")))
        return because(REASON_MISTAKEN_NAME);
    if (entity->has_error &&
        text_mentions(file, body->offset, body->end, STRINGS("co_await", "co_yield", "co_return")))
        return because(REASON_MAY_BE_COROUTINE);
    return NULL;
}

static const struct reason *obstacle_in(struct parser *parser, const struct file *file,
                                        CXCursor definition, CXCursor statement, struct body *body)
{
    if (statement.kind != CXCursor_CompoundStmt && statement.kind != CXCursor_CXXTryStmt)
        return because(REASON_COROUTINE);
    if (statement.kind == CXCursor_CXXTryStmt
            ? !read_try_block(parser, file, definition, statement, &body->block)
            : !read_block(parser, file, statement, &body->block))
        return because(REASON_MACRO);
    const struct reason *barred = why_barred(parser, definition);
    if (barred)
        return barred;
    const char *head = printed_head(definition);
    body->is_constexpr = prints_attribute(head, "constexpr");
    if (prints_attribute(head, "consteval"))
        return because(REASON_CONSTEVAL);
    if (body->is_constexpr && !parser->has_constexpr_destructors)
        return because(REASON_CONSTEXPR);
    if (prints_attribute(head, "__attribute__((naked))") || strstr(head, "[[gnu::naked]]"))
        return because(REASON_NAKED);
    if (strstr(head, "((interrupt") || strstr(head, "no_caller_saved_registers"))
        return because(REASON_INTERRUPT);
    const char *target = strstr(head, "target(\"");
    if (target &&
        (strstr(target, "general-regs-only") || strstr(target, "no-") || strstr(target, "arch=")))
        return because(REASON_TARGET_ATTRIBUTE);
    if (file->includes_next)
        return because(REASON_INCLUDE_NEXT);
    if (must_call_last(definition, statement))
        return because(REASON_MUSTTAIL);
    return NULL;
}

void read_body(struct parser *parser, struct entity *entity)
{
    struct function *function = entity->function;
    CXCursor definition = entity->definition = clang_getCursorDefinition(entity->last);
    CXCursor statement = statement_of(definition);
    function->bodiless = device_obstacle(entity->last);
    unsigned offset;
    struct file *file = file_at(parser, clang_getCursorLocation(statement), &offset);
    if (clang_CXXMethod_isDefaulted(entity->last))
        function->bodiless = because(REASON_DEFAULTED);
    else if (function->is_deleted)
        function->bodiless = function->obstacle;
    else if (!file && clang_CXXMethod_isPureVirtual(entity->first))
        function->is_pure = true;
    if (!file || clang_CXXMethod_isDefaulted(entity->last))
        return;

    if (!file->source.text.items) {
        append_bytes(&file->source.text, file->text, file->size);
        file->includes_next = has_include_next(file->source.text.items);
    }
    struct body *body = function->body = NEW(struct body);
    *body = (struct body){.unit = parser->unit,
                          .source = &file->source,
                          .place = place_at(parser, clang_getCursorLocation(statement)),
                          .offset = offset};
    body->obstacle = function->bodiless ? function->bodiless
                                        : obstacle_in(parser, file, definition, statement, body);
    body->end = extent_in(parser, file, statement).end;
    function->is_broken = clang_isInvalidDeclaration(definition);
    struct extent whole = {extent_in(parser, file, definition).start, body->end};
    body->head = whole.start;
    entity->has_error = function->is_broken || has_error_within(file, whole) ||
                        uses_broken_name(parser, file, whole);
    if (!body->obstacle)
        body->obstacle = obstacle_after_errors(parser, file, entity);
    clang_visitChildren(statement, find_setjmp, &body->calls_setjmp);
    body->calls_setjmp |=
        entity->has_error && text_mentions(file, offset, body->end, STRINGS("setjmp"));
    each (pragma, file->pragmas)
        entity->starts_tasks |= pragma->start > offset && pragma->start < body->end &&
                                !pragma->is_inactive && says(pragma, "parallel task target");
    read_parameters(parser, file, entity);
    if (parser->request->labels)
        read_labels(parser, definition, body);
    read_steps(parser, file, statement, body);
}
