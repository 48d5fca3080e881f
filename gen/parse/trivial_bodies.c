/* Tells trivial bodies from those that do work, themselves or through what they call.
 *
 * A body's cost is its statements, plus what each callee has beyond one. A loop, a launch, an
 * allocation, and a call of something unseen are work at once. In a template the callee is often
 * only a name, and then the functions of that name vote.
 *
 * Work is certain where it takes no such guess. A library's internals and its operators are held to
 * that: a guard in the helpers of its inner loops costs compile time and speed even while it is
 * off. */
#include "parse/trivial_bodies.h"

#include "parse/linkage.h"
#include "parse/signature.h"

#include <ctype.h>

enum { MAX_TRIVIAL_COST = 4, WORK = MAX_TRIVIAL_COST + 1, LONG_BODY = 20, DEEPEST_BASE = 4 };

/* A function, or a name. */
struct node {
    unsigned cost;
    bool calls_unknown;
    LIST(struct node *) callees; /* of a name: its functions */
    const char *name;
    CXCursor definition;
    unsigned statements;
    bool loops, certain;
};

struct call_graph {
    struct parser *parser;
    struct map functions, names, never_return;
    struct map by_name;   /* "f" and "Class::f", to the cursors of the functions */
    struct map own_names; /* those that the library has */
    LIST(struct node *) nodes;
    struct node *current;
};

/* By convention these answer at once, unless they have a loop of their own. */
static const char accessors[] =
    " size length empty data begin end cbegin cend rbegin rend crbegin crend front back c_str "
    "capacity "
    "max_size has_value extent stride rows cols derived coeff coeffRef operator[] operator-> ";

/* And these, where only the name is known. */
static const char arithmetic[] = " min max abs real imag conj ";

/* So do these, where they are not the library's own. */
static const char standard_helpers[] =
    " at get first second value base rank forward move addressof declval swap exchange ref cref "
    "make_pair "
    "make_tuple tie operator= min max abs fabs sqrt sqrtf fabsf floor ceil fmin fmax fma isnan "
    "isinf "
    "isfinite epsilon lowest infinity real imag conj __errno_location ";

static bool is_among(const char *list, const char *name)
{
    return is_listed(list, name, strlen(name));
}

static bool is_cheap_elsewhere(const char *name)
{
    return is_among(accessors, name) || is_among(standard_helpers, name) ||
           starts_with(name, "__builtin_") || starts_with(name, "_mm") ||
           starts_with(name, "__atomic_");
}

/* Of a member that only the template's user will define. */
static bool sounds_like_getter(const char *name)
{
    return strstr(format("_%s_", name), "_get_") || strstr(format("_%s_", name), "_is_") ||
           (starts_with(name, "get") && isupper((unsigned char)name[strlen("get")]));
}

static struct node *node_in(struct call_graph *graph, void **slot, struct node node)
{
    if (!*slot) {
        *slot = memcpy(NEW(struct node), &node, sizeof node);
        push(&graph->nodes, *slot);
    }
    return *slot;
}

static struct node *function_node(struct call_graph *graph, CXCursor definition)
{
    return node_in(graph, slot_for(&graph->functions, definition),
                   (struct node){.definition = definition});
}

static void call_by_name(struct call_graph *graph, const char *name, bool is_work_if_unknown)
{
    if (is_among(accessors, name) || is_among(arithmetic, name) ||
        (is_cheap_elsewhere(name) && !map_get(&graph->own_names, name)))
        return;
    if (map_get(&graph->by_name, name))
        push(&graph->current->callees,
             node_in(graph, map_slot(&graph->names, name), (struct node){.name = name}));
    else if (is_work_if_unknown && !sounds_like_getter(name))
        graph->current->calls_unknown = true;
}

/* "Class::f" for the class or the base that has it, or null. */
static const char *member_name(const struct call_graph *graph, CXCursor reference, const char *name,
                               int depth)
{
    const char *member = format("%s::%s", name_of(reference), name);
    if (map_get(&graph->by_name, member))
        return member;
    cursors parts = depth && reference.kind == CXCursor_TemplateRef
                        ? children_of(clang_getCursorDefinition(reference))
                        : (cursors){0};
    each (part, parts)
        if (part->kind == CXCursor_CXXBaseSpecifier &&
            (member = member_name(graph, first_child(*part), name, depth - 1)))
            return member;
    return NULL;
}

static void call_dependent(struct call_graph *graph, CXCursor call)
{
    CXCursor callee = first_child(call), named = clang_getCursorReferenced(callee);
    if (callee.kind == CXCursor_TemplateRef) {
        call_by_name(graph, name_of(callee), false);
    } else if (named.kind == CXCursor_OverloadedDeclRef) {
        const char *name = name_of(named);
        bool is_standard = clang_getNumOverloadedDecls(named) &&
                           !is_own(graph->parser, clang_getOverloadedDecl(named, 0));
        if (!starts_with(name, "operator") && !(is_standard && is_cheap_elsewhere(name)))
            call_by_name(graph, name, true);
    } else if (callee.kind == CXCursor_MemberRefExpr || callee.kind == CXCursor_DeclRefExpr) {
        const char *name = last_name_in(graph->parser, callee);
        const char *member = member_name(graph, first_child(callee), name, DEEPEST_BASE);
        call_by_name(graph, member ? member : name, true);
    }
}

/* The answer takes printing the function, and most are called often. */
static bool is_noreturn(struct call_graph *graph, CXCursor callee)
{
    static const bool answers[] = {false, true};
    void **slot = slot_for(&graph->never_return, callee);
    if (!*slot)
        *slot = (void *)&answers[never_returns(callee)];
    return *(const bool *)*slot;
}

/* Whether it ends in a throw, or in a call that never returns. */
static bool fails(struct call_graph *graph, CXCursor code)
{
    if (code.kind == CXCursor_CXXThrowExpr)
        return true;
    if (code.kind == CXCursor_CallExpr)
        return is_function(clang_getCursorReferenced(code)) &&
               is_noreturn(graph, clang_getCursorReferenced(code));
    cursors parts = children_of(code);
    return parts.count &&
           (code.kind == CXCursor_CompoundStmt || code.kind == CXCursor_ParenExpr ||
            code.kind == CXCursor_UnexposedExpr) &&
           fails(graph, parts.items[parts.count - 1]);
}

/* Its condition still counts: that may be the work, as in if (!solve()) throw. */
static bool only_checks(struct call_graph *graph, CXCursor statement)
{
    cursors parts = statement.kind == CXCursor_IfStmt ? children_of(statement) : (cursors){0};
    return parts.count == 2 && fails(graph, parts.items[1]);
}

static bool is_assertion(struct parser *parser, CXCursor cursor, CXCursor parent)
{
    unsigned offset, length = 0;
    const struct file *file =
        parent.kind == CXCursor_CompoundStmt
            ? file_at(parser, clang_getRangeStart(clang_getCursorExtent(cursor)), &offset)
            : NULL;
    while (file && is_name_byte(file->text[offset + length]))
        length++;
    const char *word = length >= strlen("assert") ? copy_bytes(file->text + offset, length) : "";
    return *word && strcasestr(word, "assert") && cursor.kind != CXCursor_CallExpr;
}

/* False if the call only reports a failure, and its arguments do not count either. */
static bool note_call(struct call_graph *graph, CXCursor call)
{
    CXCursor callee = clang_getCursorReferenced(call);
    const char *name = name_of(callee);
    if (!is_function(callee)) {
        if (clang_isDeclaration(callee.kind)) /* through a pointer, or of a function object */
            graph->current->calls_unknown = true;
        else if (!starts_with(name_of(call), "operator"))
            call_dependent(graph, call);
        return true;
    }
    if (is_noreturn(graph, callee))
        return false;
    CXCursor definition = clang_getCursorDefinition(callee);
    if ((is_cheap_elsewhere(name) && !is_own(graph->parser, callee)) ||
        clang_CXXMethod_isDefaulted(callee) || clang_CXXConstructor_isCopyConstructor(callee) ||
        clang_CXXConstructor_isMoveConstructor(callee))
        return true;
    if (clang_Cursor_isNull(definition))
        definition = clang_getCursorDefinition(clang_getSpecializedCursorTemplate(callee));
    if (clang_Cursor_isNull(definition) || clang_Cursor_isDynamicCall(call) ||
        device_obstacle(callee) || clang_equalCursors(definition, graph->current->definition))
        graph->current->certain = true;
    else
        push(&graph->current->callees, function_node(graph, definition));
    return true;
}

/* do { } while (0) is how a macro makes a statement. */
static bool repeats(CXCursor loop)
{
    if (loop.kind != CXCursor_DoStmt)
        return true;
    cursors parts = children_of(loop);
    CXEvalResult result = clang_Cursor_Evaluate(parts.items[parts.count - 1]);
    bool once = result && clang_EvalResult_getKind(result) == CXEval_Int &&
                clang_EvalResult_getAsInt(result) == 0;
    if (result)
        clang_EvalResult_dispose(result);
    return !once;
}

static bool counts_as_statement(struct call_graph *graph, CXCursor cursor, CXCursor parent)
{
    if (parent.kind != CXCursor_CompoundStmt || cursor.kind == CXCursor_NullStmt ||
        cursor.kind == CXCursor_CompoundStmt || cursor.kind == CXCursor_DoStmt ||
        fails(graph, cursor) || only_checks(graph, cursor))
        return false;
    if (cursor.kind == CXCursor_DeclStmt)
        return first_child(cursor).kind == CXCursor_VarDecl;
    /* An assertion, or a mention of an unused parameter. */
    return cursor.kind == CXCursor_CallExpr || clang_getCursorType(cursor).kind != CXType_Void;
}

static enum CXChildVisitResult visit_body(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct call_graph *graph = data;
    struct node *node = graph->current;
    if (is_assertion(graph->parser, cursor, parent))
        return CXChildVisit_Continue;
    node->statements += counts_as_statement(graph, cursor, parent);
    switch (cursor.kind) {
    case CXCursor_ForStmt:
    case CXCursor_CXXForRangeStmt:
    case CXCursor_WhileStmt:
    case CXCursor_DoStmt:
        node->loops = repeats(cursor);
        node->certain |= node->loops;
        break;
    case CXCursor_GotoStmt:
    case CXCursor_CXXNewExpr:
    case CXCursor_CXXDeleteExpr:
        node->certain = true;
        break;
    case CXCursor_CallExpr:
        if (!note_call(graph, cursor))
            return CXChildVisit_Continue;
        break;
    case CXCursor_VarDecl:
        if (first_child(cursor).kind == CXCursor_TemplateRef)
            call_by_name(graph, name_of(first_child(cursor)), false);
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
    return node->loops ? CXChildVisit_Break : CXChildVisit_Recurse;
}

/* size(), and also outerStride() or leaf_size(). */
static bool is_accessor(CXCursor function)
{
    char *name = copy(name_of(function)), *word = name + strlen(name);
    while (word > name && word[-1] != '_' && !isupper((unsigned char)*word))
        word--;
    bool whole = is_among(accessors, name);
    *word = (char)tolower((unsigned char)*word);
    if (clang_getCursorResultType(function).kind == CXType_Void)
        return false;
    return whole ||
           (is_among(" size stride length rows cols ", word) && !parameters_of(function).count);
}

static void find_callees(struct call_graph *graph, struct node *node)
{
    graph->current = node;
    if (!node->name) {
        clang_visitChildren(statement_of(node->definition), visit_body, graph);
        node->certain |= node->statements >= LONG_BODY;
        if (!node->loops && is_accessor(node->definition))
            *node = (struct node){.definition = node->definition};
        return;
    }
    const cursors *definitions = map_get(&graph->by_name, node->name);
    each (definition, *definitions)
        push(&node->callees, function_node(graph, *definition));
}

static bool only_forwards_to(const struct node *function, const struct node *name)
{
    each (callee, function->callees)
        if (*callee == name)
            return true;
    return false;
}

static unsigned cost_of(const struct node *node)
{
    if (node->certain || node->calls_unknown)
        return WORK;
    unsigned cost = node->statements, for_work = 0, against = 0;
    each (callee, node->callees)
        if (!node->name)
            cost += (*callee)->cost - ((*callee)->cost > 0) + ((*callee)->cost == WORK);
        else if ((*callee)->cost == WORK)
            for_work++;
        else
            against += !only_forwards_to(*callee, node);
    /* Empty specializations for the cases with nothing to do are common, so a third is enough. */
    if (node->name)
        return 2 * for_work >= against ? WORK : 1;
    return cost < WORK ? cost : WORK;
}

/* A name is certain where most of its functions are. */
static bool is_certain(const struct node *node)
{
    size_t certain = 0, others = 0;
    each (callee, node->callees) {
        certain += (*callee)->certain;
        others += !(*callee)->certain && !only_forwards_to(*callee, node);
    }
    return node->certain || (certain && (!node->name || certain >= others));
}

static void propagate_costs(struct call_graph *graph)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = graph->nodes.count; i--;) {
            struct node *node = graph->nodes.items[i];
            unsigned cost = cost_of(node);
            changed |= cost > node->cost || node->certain != is_certain(node);
            node->certain = is_certain(node);
            node->cost = cost > node->cost ? cost : node->cost;
        }
    }
}

static void add_name(struct call_graph *graph, const char *name, CXCursor definition)
{
    void **slot = map_slot(&graph->by_name, name);
    *slot = *slot ? *slot : NEW(cursors);
    push((cursors *)*slot, definition);
}

void find_trivial_bodies(struct parser *parser)
{
    struct call_graph graph = {.parser = parser};
    each (at, parser->entities) {
        CXCursor definition = clang_getCursorDefinition((*at)->last);
        if (clang_Cursor_isNull(definition) || clang_CXXMethod_isDefaulted(definition))
            continue;
        const char *name = function_name(definition);
        add_name(&graph, name, definition);
        add_name(&graph, format("%s::%s", name_of(clang_getCursorSemanticParent(definition)), name),
                 definition);
        if ((*at)->function->body)
            map_add(&graph.own_names, name);
        if ((*at)->function->body)
            function_node(&graph, definition)->certain = (*at)->has_error || (*at)->starts_tasks;
    }
    for (size_t i = 0; i < graph.nodes.count; i++)
        find_callees(&graph, graph.nodes.items[i]);
    propagate_costs(&graph);
    each (at, parser->entities) {
        struct body *body = (*at)->function->body;
        const struct node *node = body ? function_node(&graph, (*at)->definition) : NULL;
        if (node) {
            const char *name = (*at)->function->name;
            bool is_operator = starts_with(name, "operator") && !equal(name, "operator()") &&
                               !is_name_byte(name[strlen("operator")]);
            body->is_trivial =
                node->cost < WORK || (is_operator && !node->certain && node->statements < WORK);
            body->is_light = !node->certain;
        }
    }
}
