/* Some bodies run where no guard can: on a device, or before the process is set up. So does all
 * that they call. This file starts from the pragmas, attributes and names that say so, and follows
 * the calls from there, each function once. A callee with no body in this parse goes into the
 * unit's barred calls, and the driver parses its source again with that knowledge. */
#include "parse/barred.h"

#include "parse/callees.h"
#include "parse/pragmas.h"
#include "parse/signature.h"

struct walk {
    struct parser *parser;
    const struct reason *reason;
    struct map *seen;
    const struct file *file; /* and the pragma in it whose statement is sought */
    const struct pragma *pragma;
};

/* A template shares it with its instantiations. */
static const char *place_key(struct parser *parser, CXCursor definition)
{
    unsigned offset;
    const struct file *file =
        file_at(parser, clang_getCursorLocation(statement_of(definition)), &offset);
    return file ? format("%u:%s", offset, file->source.real_path) : "";
}

const struct reason *why_barred(struct parser *parser, CXCursor definition)
{
    return parser->barred.count ? map_get(&parser->barred, place_key(parser, definition)) : NULL;
}

static enum CXChildVisitResult bar_callees(CXCursor cursor, CXCursor parent, CXClientData data);

static void bar(struct walk *walk, CXCursor function)
{
    CXCursor definition = definition_of(function);
    void **seen = slot_for(walk->seen, clang_Cursor_isNull(definition) ? function : definition);
    if (*seen)
        return;
    *seen = walk->seen;
    if (clang_Cursor_isNull(definition)) {
        push(&walk->parser->unit->barred_calls,
             {format("%s ", take(clang_getCursorUSR(function))), walk->reason});
        return;
    }
    *map_slot(&walk->parser->barred, place_key(walk->parser, definition)) = (void *)walk->reason;
    clang_visitChildren(definition, bar_callees, walk);
}

/* By its name or its symbol. */
static void bar_named(struct walk *walk, const char *name)
{
    each (entity, walk->parser->entities) {
        CXCursor cursor = (*entity)->last;
        if ((*entity)->file->source.in_scope &&
            (equal(name_of(cursor), name) ||
             (walk->reason->kind == REASON_TOO_EARLY && cursor.kind == CXCursor_FunctionDecl &&
              !(*entity)->is_template && equal(take(clang_Cursor_getMangling(cursor)), name))))
            bar(walk, cursor);
    }
}

static enum CXChildVisitResult bar_callees(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct walk *walk = data;
    if (cursor.kind != CXCursor_CallExpr)
        return CXChildVisit_Recurse;
    CXCursor callee = clang_getCursorReferenced(cursor);
    if (is_function(callee))
        bar(walk, callee);
    else if (!clang_isDeclaration(callee.kind)) /* it depends on a template's arguments */
        bar_named(walk, last_name_in(walk->parser, first_child(cursor)));
    cursors members = callee.kind == CXCursor_Constructor
                          ? children_of(clang_getCursorSemanticParent(callee))
                          : (cursors){0};
    each (member, members)
        if (member->kind == CXCursor_Destructor)
            bar(walk, *member);
    return CXChildVisit_Recurse;
}

static enum CXChildVisitResult find_region(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct walk *walk = data;
    struct extent extent = extent_in(walk->parser, walk->file, cursor);
    if (!governs(walk->pragma, extent.start))
        return extent.start < walk->pragma->start && walk->pragma->start < extent.end
                   ? CXChildVisit_Recurse
                   : CXChildVisit_Continue;
    bar_callees(cursor, parent, walk);
    clang_visitChildren(cursor, bar_callees, walk);
    return CXChildVisit_Continue;
}

/* What `routine(f)`, `declare target(f, g)` or `declare target to(f)` names; null with no list. */
static const char *list_in(const struct pragma *pragma)
{
    const char *word = says(pragma, "acc") ? "routine" : "target";
    const char *rest = strstr(pragma->text, word) + strlen(word);
    rest += strspn(rest, " \t\\\r\n");
    return *rest == '(' || says(pragma, "to enter link local") ? rest : NULL;
}

static unsigned end_of_declarations(const struct file *file, const struct pragma *first)
{
    unsigned end = (unsigned)file->size;
    each (pragma, file->pragmas)
        if (pragma->start > first->start && pragma->start < end && says(pragma, "end") &&
            says(pragma, "target"))
            end = pragma->start;
    return end;
}

static void bar_offloaded(struct walk *walk)
{
    const struct pragma *pragma = walk->pragma;
    bool is_routine = says(pragma, "acc") && says(pragma, "routine");
    bool declares = !pragma->is_inactive && !says(pragma, "end") &&
                    (is_routine || (says(pragma, "declare") && says(pragma, "target")));
    bool is_region = offloads_statement(pragma);
    if (!declares && !is_region)
        return;
    const char *list = declares ? list_in(pragma) : NULL;
    unsigned last = is_routine ? pragma->next : end_of_declarations(walk->file, pragma);
    each (entity, walk->parser->entities) {
        CXCursor definition = clang_getCursorDefinition((*entity)->last);
        const CXCursor declarations[] = {(*entity)->first, (*entity)->last, definition};
        if (is_region && extent_in(walk->parser, walk->file, definition).end > pragma->start)
            clang_visitChildren(definition, find_region, walk);
        for (size_t i = 0; declares && i < COUNT(declarations); i++) {
            struct extent extent = extent_in(walk->parser, walk->file, declarations[i]);
            if (list ? mentions(list, name_of((*entity)->first))
                     : extent.end > pragma->start && extent.start <= last)
                bar(walk, (*entity)->last);
        }
    }
}

/* A resolver is named by an attribute, or by `.type NAME, %gnu_indirect_function` in an asm. */
static void bar_early(struct walk *walk)
{
    bool has_attribute = false;
    each (file, walk->parser->file_list) {
        const char *text = (*file)->text;
        has_attribute |= strstr(text, "ifunc") != NULL;
        for (const char *at = text; (at = strstr(at, "gnu_indirect_function")); at++) {
            const char *end = at;
            while (end > text && !is_name_byte(end[-1]))
                end--;
            const char *start = end;
            while (start > text && is_name_byte(start[-1]))
                start--;
            bar_named(walk, copy_bytes(start, (size_t)(end - start)));
        }
    }
    each (entity, walk->parser->entities) {
        CXCursor cursor = (*entity)->last;
        if (!(*entity)->file->source.in_scope)
            continue;
        const char *name = name_of(cursor);
        if (starts_with(name, "__") && strstr(name, "san_default_"))
            bar(walk, cursor);
        const char *attribute = has_attribute && clang_Cursor_hasAttrs(cursor)
                                    ? strstr(printed_head(cursor), "ifunc(\"")
                                    : NULL;
        if (attribute)
            bar_named(walk, split(attribute, "\"").items[1]);
    }
}

void find_barred_bodies(struct parser *parser)
{
    struct walk walk = {parser, because(REASON_TOO_EARLY), .seen = NEW(struct map)};
    bar_early(&walk);
    walk.reason = because(REASON_OFFLOADED);
    each (file, parser->file_list)
        each (pragma, (*file)->pragmas) {
            walk.file = *file;
            walk.pragma = pragma;
            bar_offloaded(&walk);
        }
    if (!parser->request->barred_calls)
        return;
    each (entity, parser->entities) {
        walk.reason = map_get(parser->request->barred_calls,
                              format("%s ", take(clang_getCursorUSR((*entity)->first))));
        if (walk.reason)
            bar(&walk, (*entity)->last);
    }
}
