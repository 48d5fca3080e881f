#include "parse/steps.h"

#include "parse/blocks.h"
#include "parse/pragmas.h"

#include <stdlib.h>

struct search {
    struct parser *parser;
    const struct file *file;
    unsigned offset;
    cursors path; /* the statements and expressions around the offset, outermost first */
    struct extent block;
    bool jumps_in, suspends;
};

static bool holds(struct extent extent, unsigned offset)
{
    return extent.start < offset && offset < extent.end;
}

static enum CXChildVisitResult descend(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct search *search = data;
    if (!holds(extent_in(search->parser, search->file, cursor), search->offset))
        return CXChildVisit_Continue;
    push(&search->path, cursor);
    clang_visitChildren(cursor, descend, search);
    return CXChildVisit_Break;
}

static bool is_label(CXCursor cursor)
{
    return cursor.kind == CXCursor_CaseStmt || cursor.kind == CXCursor_DefaultStmt ||
           cursor.kind == CXCursor_LabelStmt;
}

static bool in_block(const struct search *search, CXCursor cursor)
{
    unsigned offset;
    return file_at(search->parser, clang_getCursorLocation(cursor), &offset) == search->file &&
           holds(search->block, offset);
}

/* clang takes a computed goto anywhere to lead to every label whose address is taken. */
static enum CXChildVisitResult find_goto(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct search *search = data;
    if (cursor.kind == CXCursor_LabelRef && parent.kind == CXCursor_GotoStmt)
        search->jumps_in |=
            in_block(search, clang_getCursorReferenced(cursor)) && !in_block(search, cursor);
    else if (cursor.kind == CXCursor_IndirectGotoStmt)
        search->jumps_in |= search->path.count > 1;
    return CXChildVisit_Recurse;
}

static enum CXChildVisitResult find_case(CXCursor cursor, CXCursor parent, CXClientData found)
{
    (void)parent;
    *(bool *)found |= cursor.kind == CXCursor_CaseStmt || cursor.kind == CXCursor_DefaultStmt;
    return cursor.kind == CXCursor_SwitchStmt ? CXChildVisit_Continue : CXChildVisit_Recurse;
}

/* How many loops must follow each other with nothing between. */
static unsigned long loops_joined_by(const struct pragma *pragma)
{
    static const char *const clauses[] = {"collapse", "ordered", "sizes", "tile"};
    unsigned long most = 0;
    for (size_t i = 0; i < COUNT(clauses); i++) {
        const char *at = says(pragma, clauses[i]) ? strstr(pragma->text, clauses[i]) : "";
        at += strspn(at, "abcdefghijklmnopqrstuvwxyz \t");
        if (*at != '(')
            continue;
        unsigned long count =
            i < 2 ? strtoul(at + 1, NULL, 10) : split(copy_bytes(at, strcspn(at, ")")), ",").count;
        count = count ? count : 2; /* a constant's name */
        most = count > most ? count : most;
    }
    return most;
}

static const char *obstacle_from(const struct search *search, const struct pragma *pragma)
{
    if (governs(pragma, search->offset) && takes_statement(pragma))
        return "this phase would part a #pragma from its statement; put it above the #pragma";
    unsigned long depth = 0, loops = 0;
    each (outer, search->path) {
        depth += depth || (takes_statement(pragma) &&
                           governs(pragma, extent_in(search->parser, search->file, *outer).start));
        loops +=
            depth && (outer->kind == CXCursor_ForStmt || outer->kind == CXCursor_CXXForRangeStmt);
    }
    if (!depth)
        return NULL;
    if (offloads_statement(pragma))
        return "this phase is in code that is offloaded; put it above the #pragma";
    if (says(pragma, "simd"))
        return "this phase would keep a simd loop from being vectorized; put it above the #pragma";
    if (says(pragma, "untied"))
        return "an untied task takes no phase: it may go on in another thread";
    if (loops < loops_joined_by(pragma))
        return "this phase would part loops that a #pragma joins; put it into the innermost";
    if (depth == 1 && says(pragma, "sections atomic"))
        return "this block's #pragma allows no phase in it; put it into a section's own braces, or "
               "above the #pragma";
    return NULL;
}

/* The block's variable goes after its brace. A switch would jump past that, so there it goes into a
 * new block around the switch. */
static const char *place_step(struct search *search, CXCursor body, struct block *block)
{
    push(&search->path, body);
    clang_visitChildren(body, descend, search);
    while (is_label(search->path.items[search->path.count - 1]))
        search->path.count--;
    const CXCursor *compound = &search->path.items[search->path.count - 1];
    if (compound->kind != CXCursor_CompoundStmt)
        return "a phase stands between the statements of a block; add braces, or move it";
    if (compound > search->path.items && compound[-1].kind == CXCursor_StmtExpr)
        return "a phase would change the value of a statement expression; give it braces of its "
               "own";
    each (outer, search->path)
        if (outer->kind == CXCursor_LambdaExpr &&
            statement_of(*outer).kind != CXCursor_CompoundStmt)
            return "a coroutine takes no phase: it may go on in another thread";
    each (pragma, search->file->pragmas)
        if (obstacle_from(search, pragma))
            return obstacle_from(search, pragma);
    if (!read_block(search->parser, search->file, *compound, block))
        return "this phase's block comes from a macro";

    search->block = extent_in(search->parser, search->file, *compound);
    clang_visitChildren(body, find_goto, search);
    if (compound > search->path.items && compound[-1].kind == CXCursor_SwitchStmt) {
        struct extent whole = extent_in(search->parser, search->file, compound[-1]);
        *block = (struct block){whole.start, whole.end};
    } else {
        clang_visitChildren(*compound, find_case, &search->jumps_in);
    }
    return search->jumps_in ? "a goto or a case jumps into this phase's block; put the phase's "
                              "statements into braces of their own"
                            : NULL;
}

void read_steps(struct parser *parser, const struct file *file, CXCursor statement,
                struct body *body)
{
    struct extent extent =
        file->phases.count ? extent_in(parser, file, statement) : (struct extent){0};
    each (annotation, file->phases) {
        if (!holds(extent, (*annotation)->offset))
            continue;
        struct search search = {.parser = parser, .file = file, .offset = (*annotation)->offset};
        struct step step = {.annotation = *annotation, .no_guard = body->obstacle};
        if (!step.no_guard)
            step.mistake = place_step(&search, statement, &step.block);
        push(&body->steps, step);
    }
}
