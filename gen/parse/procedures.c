/* One walk over each body counts its statements, measures its loops and lists its calls, each with
 * the loops around it. It starts with the bodies in scope, and goes on to those that they call,
 * except the system's. Code that only fails or asserts does not count, since it says nothing of
 * what a function costs. */
#include "parse/procedures.h"

#include "parse/keys.h"
#include "parse/last_calls.h"
#include "parse/linkage.h"
#include "parse/loops.h"
#include "parse/meanings.h"
#include "parse/shapes.h"
#include "parse/signature.h"

struct reader {
    struct parser *parser;
    struct keys keys;
    struct map never_return, classes;
    struct meanings meanings;
};

/* Where a walk stands in one body. */
struct walk {
    struct reader *reader;
    struct procedure *procedure;
    cursors last_calls;
    unsigned char around, nesting;
    bool is_conditional;
};

static void add_call(const struct walk *walk, struct call call)
{
    call.around = nest(walk->around, call.kind == CALL_FUNCTOR ? PER_ELEMENT : 0);
    call.nesting = walk->nesting;
    call.is_conditional = walk->is_conditional;
    push(&walk->procedure->calls, call);
}

static void construct(const struct walk *walk, CXCursor type)
{
    CXCursor class = class_of(type);
    if (is_class(class))
        add_call(walk, (struct call){STRINGS(member_key(class, name_of(class))),
                                     .arguments = ANY_ARGUMENTS});
}

/* The answer takes printing the function, and most are called often. */
static bool is_noreturn(struct reader *reader, CXCursor callee)
{
    static const bool answers[] = {false, true};
    void **slot = slot_for(&reader->never_return, callee);
    if (!*slot)
        *slot = (void *)&answers[never_returns(callee) ||
                                 never_returns(clang_getCanonicalCursor(callee))];
    return *(const bool *)*slot;
}

/* Whether it ends in a throw, or in a call that never returns. */
static bool fails(struct reader *reader, CXCursor code)
{
    if (code.kind == CXCursor_CXXThrowExpr)
        return true;
    if (code.kind == CXCursor_CallExpr)
        return is_function(clang_getCursorReferenced(code)) &&
               is_noreturn(reader, clang_getCursorReferenced(code));
    cursors parts = children_of(code);
    return parts.count &&
           (code.kind == CXCursor_CompoundStmt || code.kind == CXCursor_ParenExpr ||
            code.kind == CXCursor_UnexposedExpr) &&
           fails(reader, parts.items[parts.count - 1]);
}

/* Its condition still counts: that may be the work, as in if (!solve()) throw. */
static bool only_checks(struct reader *reader, CXCursor statement)
{
    cursors parts = statement.kind == CXCursor_IfStmt ? children_of(statement) : (cursors){0};
    return parts.count == 2 && fails(reader, parts.items[1]);
}

static bool counts_as_statement(struct reader *reader, CXCursor cursor, CXCursor parent)
{
    if (parent.kind != CXCursor_CompoundStmt || cursor.kind == CXCursor_NullStmt ||
        cursor.kind == CXCursor_CompoundStmt || cursor.kind == CXCursor_DoStmt ||
        fails(reader, cursor) || only_checks(reader, cursor))
        return false;
    if (cursor.kind == CXCursor_DeclStmt)
        return first_child(cursor).kind == CXCursor_VarDecl;
    /* An assertion, or a mention of an unused parameter. */
    return cursor.kind == CXCursor_CallExpr || clang_getCursorType(cursor).kind != CXType_Void;
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data);

static void grow(const struct walk *walk, unsigned char size)
{
    walk->procedure->works = true;
    walk->procedure->size = size > walk->procedure->size ? size : walk->procedure->size;
}

static bool is_last_call(const struct walk *walk, CXCursor call)
{
    each (last, walk->last_calls)
        if (clang_equalRanges(clang_getCursorExtent(*last), clang_getCursorExtent(call)))
            return true;
    return false;
}

static void call_through_pointer(const struct walk *walk, CXCursor cursor)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(first_child(cursor)));
    CXType function = type.kind == CXType_Pointer ? clang_getPointeeType(type) : type;
    add_call(walk, (struct call){
                       STRINGS(pointer_key(function, clang_Cursor_getNumArguments(cursor))),
                       .arguments = ANY_ARGUMENTS, .kind = CALL_THROUGH_POINTER, .is_last = true});
}

/* A function that is an argument is taken to be called in a loop, as qsort does. */
static void add_functor(const struct walk *walk, CXCursor argument)
{
    argument = unwrapped(argument);
    if (argument.kind == CXCursor_UnaryOperator) /* &f */
        argument = first_child(argument);
    CXCursor named = clang_getCursorReferenced(argument);
    const char *key = argument.kind == CXCursor_DeclRefExpr && is_function(named)
                          ? key_for(&walk->reader->keys, named)
                          : NULL;
    if (key)
        add_call(walk,
                 (struct call){STRINGS(key), .arguments = ANY_ARGUMENTS, .kind = CALL_FUNCTOR});
}

static void visit_call(struct walk walk, CXCursor cursor, CXCursor parent)
{
    CXCursor callee = clang_getCursorReferenced(cursor);
    int arguments = clang_Cursor_getNumArguments(cursor);
    struct call call = {.arguments = arguments < 0 ? ANY_ARGUMENTS : (unsigned)arguments};
    call.is_last = is_last_call(&walk, cursor);
    if (call.is_last && !is_function(callee) &&
        overloads_in(first_child(cursor)).kind != CXCursor_OverloadedDeclRef)
        call_through_pointer(&walk, cursor);
    for (int i = 0; i < arguments; i++)
        if (clang_Cursor_getArgument(cursor, (unsigned)i).kind == CXCursor_PackExpansionExpr)
            call.arguments = ANY_ARGUMENTS;
    if (is_function(callee)) {
        if (is_noreturn(walk.reader, callee))
            return; /* it reports a failure, and its arguments do not count either */
        add_target(&walk.reader->keys, &call, callee);
        call.arguments = ANY_ARGUMENTS;
        if (clang_Cursor_isDynamicCall(cursor)) {
            call.is_virtual = true;
            push(&call.keys, format(".%s", name_of(callee)));
            grow(&walk, 0);
        }
        if (!clang_CXXMethod_isDefaulted(callee) &&
            (call.keys.count || !(clang_CXXConstructor_isCopyConstructor(callee) ||
                                  clang_CXXConstructor_isMoveConstructor(callee))))
            add_call(&walk, call);
    } else if (clang_isDeclaration(callee.kind)) { /* through a pointer, or of a function object */
        add_call(&walk, (struct call){.unseen = FEW_TIMES});
    } else if (!is_operator_name(name_of(cursor))) {
        call.is_query = !arguments && parent.kind != CXCursor_CompoundStmt;
        CXCursor name = first_child(cursor);
        if (name.kind == CXCursor_TemplateRef || name.kind == CXCursor_TypeRef)
            construct(&walk, name);
        else if (add_targets_by_name(&walk.reader->keys, &call, name))
            add_call(&walk, call);
    }
    for (int i = 0; i < arguments; i++)
        add_functor(&walk, clang_Cursor_getArgument(cursor, (unsigned)i));
    clang_visitChildren(cursor, visit, &walk);
}

static void visit_loop(struct walk walk, CXCursor cursor)
{
    struct loop loop = weigh_loop(cursor);
    struct walk inner = walk;
    inner.around = nest(walk.around, loop.around);
    inner.nesting = nest(walk.nesting, loop.size);
    if (loop.around)
        grow(&walk, inner.nesting);
    cursors parts = children_of(cursor);
    each (part, parts) {
        bool runs_once = cursor.kind == CXCursor_CXXForRangeStmt
                             ? part + 1 < parts.items + parts.count
                             : part->kind == CXCursor_DeclStmt && part == parts.items;
        struct walk *at = runs_once ? &walk : &inner;
        if (visit(*part, cursor, at) == CXChildVisit_Recurse)
            clang_visitChildren(*part, visit, at);
    }
}

/* A lambda with parameters is taken for the body of a loop, as under std::for_each. */
static void visit_lambda(struct walk walk, CXCursor cursor)
{
    if (has_child(cursor, CXCursor_ParmDecl, NULL)) {
        walk.around = nest(walk.around, PER_ELEMENT);
        walk.nesting = nest(walk.nesting, PER_ELEMENT);
    }
    walk.is_conditional = true;
    clang_visitChildren(cursor, visit, &walk);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct walk *walk = data;
    if (parent.kind == CXCursor_CompoundStmt &&
        is_assertion(walk->reader->parser, &walk->reader->meanings, cursor))
        return CXChildVisit_Continue;
    walk->procedure->statements += counts_as_statement(walk->reader, cursor, parent);
    switch (cursor.kind) {
    case CXCursor_ForStmt:
    case CXCursor_CXXForRangeStmt:
    case CXCursor_WhileStmt:
    case CXCursor_DoStmt:
        visit_loop(*walk, cursor);
        return CXChildVisit_Continue;
    case CXCursor_LambdaExpr:
        visit_lambda(*walk, cursor);
        return CXChildVisit_Continue;
    case CXCursor_CallExpr:
        visit_call(*walk, cursor, parent);
        return CXChildVisit_Continue;
    case CXCursor_GotoStmt:
    case CXCursor_CXXNewExpr:
    case CXCursor_CXXDeleteExpr:
        grow(walk, 0);
        break;
    case CXCursor_IfStmt:
    case CXCursor_SwitchStmt:
    case CXCursor_ConditionalOperator:
        walk->is_conditional |= !only_checks(walk->reader, cursor);
        break;
    case CXCursor_VarDecl:
        if (is_dependent(clang_getCursorType(cursor)) &&
            clang_getPointeeType(clang_getCanonicalType(clang_getCursorType(cursor))).kind ==
                CXType_Invalid)
            construct(walk, cursor);
        break;
    case CXCursor_CXXThrowExpr:
    case CXCursor_UnaryExpr: /* sizeof */
    case CXCursor_StaticAssert:
    case CXCursor_TypeAliasDecl:
    case CXCursor_TypedefDecl:
        return CXChildVisit_Continue;
    default:
        break;
    }
    return CXChildVisit_Recurse;
}

static void read_procedure(struct reader *reader, CXCursor definition)
{
    struct procedure *procedure = procedure_for(&reader->keys, definition);
    CXCursor class = clang_getCursorSemanticParent(definition);
    CXCursor statement = statement_of(definition);
    struct walk walk = {reader, procedure, .last_calls = last_calls_in(statement)};
    clang_visitChildren(statement, visit, &walk);
    unsigned offset;
    const struct file *file = file_at(reader->parser, clang_getCursorLocation(statement), &offset);
    unsigned end = extent_in(reader->parser, file, statement).end;
    if (file && end > offset && memmem(file->text + offset, end - offset, "<<<", strlen("<<<")))
        grow(&walk, IN_PARALLEL);

    procedure->name = function_name(definition);
    procedure->arity = arity_of(clang_getCanonicalCursor(definition));
    procedure->is_forced_inline = is_forced_inline(reader->parser, &reader->meanings, definition);
    procedure->is_for_device =
        device_obstacle(definition) || has_child(definition, CXCursor_AnnotateAttr, "cuda_device");
    procedure->may_be_for_device = may_be_for_device(reader->parser, &reader->meanings, definition);
    procedure->gives_nothing = clang_getCursorResultType(definition).kind == CXType_Void;
    procedure->is_kernel = is_kernel(definition);
    if (!is_class(class)) {
        push(&procedure->keys, procedure->name);
        return;
    }
    push(&procedure->keys, format(".%s", procedure->name));
    push(&procedure->keys, member_key(class, procedure->name));
    procedure->is_member = true;
    procedure->is_structor =
        function_kind(definition) == CXCursor_Constructor || definition.kind == CXCursor_Destructor;
    procedure->class_shape = shape_of_class(&reader->classes, class);
    /* No call shows for these, but they run as often as the constructors do. */
    if (function_kind(definition) == CXCursor_Constructor)
        push(&procedure->calls, {STRINGS(member_key(class, format("~%s", name_of(class))),
                                         member_key(class, "operator=")),
                                 .arguments = ANY_ARGUMENTS, .kind = CALL_IMPLIED});
}

void read_procedures(struct parser *parser)
{
    struct reader reader = {
        .parser = parser, .keys.parser = parser, .meanings = read_meanings(parser)};
    each (at, parser->entities) {
        const struct entity *entity = *at;
        if (!entity->function->body)
            continue;
        struct procedure *procedure = procedure_for(&reader.keys, entity->definition);
        entity->function->body->procedure = procedure->keys.items[0];
        push(&procedure->keys, entity->function->identity);
        procedure->works = entity->has_error || entity->starts_tasks;
        procedure->size = entity->starts_tasks ? IN_PARALLEL : 0;
    }
    add_pointer_keys(&reader.keys);
    for (size_t i = 0; i < reader.keys.definitions.count; i++)
        read_procedure(&reader, reader.keys.definitions.items[i]);
}
