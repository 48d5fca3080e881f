#include "parse/statements.h"

#include "parse/events.h"
#include "parse/known.h"

struct found {
    struct statement *statement;
    cursors code;
    const struct file *file;
};

struct reader {
    struct prover prover;
    struct map expansions; /* from the place of each use of a macro to its cursor */
    struct map followed;
    LIST(struct found) found;
    size_t first; /* of those, in the body that is being read */
    const struct file *file;
    dependencies dependencies;
};

static unsigned start_of(struct reader *reader, CXCursor cursor)
{
    unsigned offset = 0;
    return file_at(reader->prover.parser, clang_getRangeStart(clang_getCursorExtent(cursor)),
                   &offset) == reader->file
               ? offset
               : 0;
}

static const CXCursor *macro_at(struct reader *reader, unsigned offset)
{
    return map_get(&reader->expansions, format("%p:%u", (const void *)reader->file, offset));
}

static void depend_on(struct reader *reader, CXCursor declaration, bool runs);

static enum CXChildVisitResult find_names(CXCursor cursor, CXCursor parent, CXClientData reader)
{
    (void)parent;
    if (cursor.kind == CXCursor_TypeRef || cursor.kind == CXCursor_TemplateRef ||
        cursor.kind == CXCursor_DeclRefExpr)
        depend_on(reader, clang_getCursorReferenced(cursor), false);
    return CXChildVisit_Recurse;
}

static void depend_on(struct reader *reader, CXCursor declaration, bool runs)
{
    struct parser *parser = reader->prover.parser;
    unsigned offset;
    const struct file *file = file_at(parser, clang_getCursorLocation(declaration), &offset);
    CXCursor parent = clang_getCursorSemanticParent(declaration);
    if (!file || !is_followed(file) || !clang_isDeclaration(declaration.kind) ||
        is_function(parent) || declaration.kind == CXCursor_TemplateTypeParameter ||
        !map_add(&reader->followed, format("%p:%u:%d", (const void *)file, offset, runs)))
        return;
    const struct summary *summary =
        runs && is_function(declaration) ? summary_of(&reader->prover, declaration) : NULL;
    bool is_structor = summary && function_kind(declaration) == CXCursor_Constructor;
    push(&reader->dependencies,
         {file,
          runs ? extent_in(parser, file, summary ? statement_of(declaration) : declaration)
               : (struct extent){0},
          name_of(is_structor ? parent : declaration), summary && summary->effects});
    if (is_structor) { /* an #if in the class may give it other members */
        const struct file *home = file_at(parser, clang_getCursorLocation(parent), &offset);
        if (home)
            push(&reader->dependencies,
                 {home, extent_in(parser, home, parent), name_of(parent), false});
    }
    if (runs || declaration.kind == CXCursor_TypeAliasDecl ||
        declaration.kind == CXCursor_TypedefDecl)
        clang_visitChildren(declaration, find_names, reader);
    for (size_t i = 0; summary && !summary->work && i < summary->callees.count; i++)
        depend_on(reader, summary->callees.items[i], true);
}

/* Names the class or function that a statement with no macro uses. Null if the statement is more
 * than one call or one variable. */
static const char *opener_in(struct reader *reader, CXCursor code, struct statement *statement)
{
    struct invocation call;
    cursors variables = code.kind == CXCursor_DeclStmt ? children_of(code) : (cursors){0};
    if (variables.count == 1 && variables.items[0].kind == CXCursor_VarDecl)
        code = read_invocation(variables.items[0], &call) ? variables.items[0]
                                                          : initializer_of(variables.items[0]);
    while (read_invocation(bare(code), &call)) {
        struct summary arguments = summarize(&reader->prover, call.arguments, statement->extent);
        if (!arguments.effects)
            return !is_null(call.class) ? qualified_name_of(call.class)
                   : call.callees.count ? qualified_name_of(*call.callees.items)
                                        : call.name;
        if (call.arguments.count != 1 || call.callees.count != 1 ||
            !clang_CXXConstructor_isMoveConstructor(*call.callees.items))
            break;
        code = *call.arguments.items;
    }
    return NULL;
}

static void read_code(struct reader *reader, CXCursor parent);

static enum CXChildVisitResult find_lambdas(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct reader *reader = data;
    (void)parent;
    if (cursor.kind != CXCursor_CompoundStmt)
        return CXChildVisit_Recurse;
    if (!macro_at(reader, start_of(reader, cursor)))
        read_code(reader, cursor);
    return CXChildVisit_Continue;
}

static void add_statement(struct reader *reader, cursors code, struct extent extent,
                          const CXCursor *macro, bool in_block)
{
    struct summary summary = summarize(&reader->prover, code, extent);
    struct statement one = {.real_path = reader->file->source.real_path,
                            .extent = extent,
                            .effects = summary.effects,
                            .work = summary.work,
                            .is_busy = summary.is_busy || summary.effects,
                            .is_macro = macro,
                            .is_governed = !in_block,
                            .is_unresolved = summary.is_unresolved};
    each (cursor, code) {
        cursors declared = cursor->kind == CXCursor_DeclStmt ? children_of(*cursor) : (cursors){0};
        each (declaration, declared)
            push(&one.declared, name_of(*declaration));
    }
    if (one.effects) {
        one.opener = macro ? name_of(*macro) : opener_in(reader, *code.items, &one);
        one.is_embedded = !one.opener;
        push(&reader->dependencies, {reader->file, extent, NULL, false});
        each (callee, summary.callees)
            depend_on(reader, *callee, true);
        each (cursor, code)
            clang_visitChildren(*cursor, find_names, reader);
    }
    if (one.is_busy || one.work || (macro && one.declared.count))
        *push(&reader->found, {NEW(struct statement), code, reader->file}).statement = one;
    each (cursor, code)
        clang_visitChildren(*cursor, find_lambdas, reader);
}

/* Whether the macro at the extent also opens or closes the block around its statements. */
static bool has_brace_of(struct reader *reader, CXCursor block, struct extent macro)
{
    struct extent whole = extent_in(reader->prover.parser, reader->file, block);
    return block.kind == CXCursor_CompoundStmt && whole.end &&
           (macro.start <= whole.start || macro.end >= whole.end);
}

/* The statements that one macro expands to are read as one. */
static void read_code(struct reader *reader, CXCursor parent)
{
    struct parser *parser = reader->prover.parser;
    cursors code = children_of(parent);
    bool is_block = parent.kind == CXCursor_CompoundStmt || parent.kind == CXCursor_LabelStmt;
    for (size_t i = 0; i < code.count;) {
        CXCursor cursor = code.items[i];
        unsigned start = start_of(reader, cursor);
        const CXCursor *macro = macro_at(reader, start);
        struct extent extent = extent_in(parser, reader->file, macro ? *macro : cursor);
        cursors group = {0};
        do
            push(&group, code.items[i++]);
        while (macro && i < code.count && start_of(reader, code.items[i]) < extent.end);
        /* A macro may be only the start of its statement: a type, a callee, or a loop's head. */
        CXCursor last = group.items[group.count - 1];
        unsigned end = extent_in(parser, reader->file, last).end;
        if (macro && end > extent.end && reader->file->text[end - 1] == ';' &&
            skip_comments(reader->file->text + extent.end) == reader->file->text + end - 1)
            end = extent.end;
        if (macro && end > extent.end) {
            macro = group.count > 1 ? macro : NULL;
            extent.end = end;
        }
        bool holds_others = clang_isStatement(last.kind) && last.kind != CXCursor_DeclStmt &&
                            last.kind != CXCursor_ReturnStmt && !macro;
        if (!start || !extent.end)
            continue;
        if (!holds_others) {
            add_statement(reader, group, extent, macro,
                          is_block && !(macro && has_brace_of(reader, parent, extent)));
            continue;
        }
        if (last.kind != CXCursor_CompoundStmt && last.kind != CXCursor_NullStmt)
            *push(&reader->found, {.statement = NEW(struct statement)}).statement =
                (struct statement){reader->file->source.real_path, {start, start}, .is_busy = true};
        read_code(reader, last);
    }
}

static enum CXChildVisitResult find_uses(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct reader *reader = data;
    (void)parent;
    if (cursor.kind != CXCursor_DeclRefExpr && cursor.kind != CXCursor_TypeRef)
        return CXChildVisit_Recurse;
    CXCursor named = clang_getCursorReferenced(cursor);
    unsigned declared = start_of(reader, named), used = start_of(reader, cursor);
    for (size_t i = reader->first; declared && i < reader->found.count; i++) {
        struct statement *statement = reader->found.items[i].statement;
        if (statement->extent.start <= declared && declared < statement->extent.end &&
            used >= statement->extent.end)
            statement->used = name_of(named);
    }
    return CXChildVisit_Recurse;
}

static void read_body(struct reader *reader, CXCursor definition)
{
    reader->first = reader->found.count;
    read_code(reader, statement_of(definition));
    bool matters = false;
    for (size_t i = reader->first; i < reader->found.count; i++)
        matters |=
            reader->found.items[i].statement->effects || reader->found.items[i].statement->is_macro;
    if (!matters)
        return;
    clang_visitChildren(definition, find_uses, reader);
    bool is_opener = summary_of(&reader->prover, definition)->effects;
    for (size_t i = reader->first; i < reader->found.count; i++)
        reader->found.items[i].statement->in_opener = is_opener;
}

static enum CXChildVisitResult find_bodies(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct reader *reader = data;
    unsigned offset;
    (void)parent;
    const struct file *file =
        file_at(reader->prover.parser, clang_getCursorLocation(cursor), &offset);
    if (!is_function(cursor))
        return clang_isDeclaration(cursor.kind) && file &&
                       (file->source.in_scope || !file->source.is_system)
                   ? CXChildVisit_Recurse
                   : CXChildVisit_Continue;
    reader->file = file;
    if (file && file->source.in_scope && !is_null(statement_of(cursor)))
        read_body(reader, cursor);
    return CXChildVisit_Continue;
}

static enum CXChildVisitResult note_expansion(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct reader *reader = data;
    unsigned offset;
    (void)parent;
    const struct file *file =
        cursor.kind == CXCursor_MacroExpansion
            ? file_at(reader->prover.parser, clang_getCursorLocation(cursor), &offset)
            : NULL;
    if (file && file->source.in_scope) {
        CXCursor *kept = NEW(CXCursor);
        *kept = cursor;
        *map_slot(&reader->expansions, format("%p:%u", (const void *)file, offset)) = kept;
    }
    return CXChildVisit_Continue;
}

/* clang drops a statement that it cannot compile, so each error stands in for one. */
static void read_failures(struct reader *reader, struct unit *unit, const char *condition)
{
    struct parser *parser = reader->prover.parser;
    for (unsigned i = 0, count = clang_getNumDiagnostics(parser->clang); i < count; i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(parser->clang, i);
        unsigned offset;
        const struct file *file =
            clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error
                ? file_at(parser, clang_getDiagnosticLocation(diagnostic), &offset)
                : NULL;
        void **errors = file ? map_slot(&reader->prover.errors, file->source.real_path) : NULL;
        if (errors)
            push((offsets *)(*errors = *errors ? *errors : NEW(offsets)), offset);
        if (file && file->source.in_scope)
            *push(&unit->statements, NEW(struct statement)) = (struct statement){
                file->source.real_path,
                {offset, offset + 1},
                .work = format("has code that clang cannot compile%s%s (%s)",
                               condition ? " under #" : "", condition ? condition : "",
                               take(clang_getDiagnosticSpelling(diagnostic))),
                .is_busy = !condition,
                .is_unresolved = true};
        clang_disposeDiagnostic(diagnostic);
    }
}

dependencies read_statements(struct parser *parser, struct unit *unit, const char *condition,
                             const struct map *pairings)
{
    struct reader reader = {
        .prover = {.parser = parser, .pairings = pairings, .rivals = find_rivals(parser)}};
    CXCursor all = clang_getTranslationUnitCursor(parser->clang);
    read_failures(&reader, unit, condition);
    clang_visitChildren(all, note_expansion, &reader);
    clang_visitChildren(all, find_bodies, &reader);
    /* Events come last, since any function may be the one that creates a domain. */
    each (found, reader.found) {
        if (found->statement->effects)
            found->statement->event =
                read_event(&reader.prover, found->code, found->file, found->statement);
        push(&unit->statements, found->statement);
    }
    return reader.dependencies;
}
