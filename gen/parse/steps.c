#include "parse/steps.h"

#include "parse/blocks.h"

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

static bool follows_pragma(const char *text, unsigned offset)
{
    const char *at = text + offset;
    while (at > text && strchr(" \t\r\n", at[-1]))
        at--;
    while (at > text && !strchr("\r\n", at[-1]))
        at--;
    strings words = split(copy_bytes(at, strcspn(at, "\r\n")), " \t#()\"");
    return (contains(words, "pragma") || contains(words, "_Pragma")) &&
           (contains(words, "for") || contains(words, "unroll") || contains(words, "simd") ||
            contains(words, "parallel") || contains(words, "loop") || contains(words, "ivdep"));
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
    if (follows_pragma(text_of(search->file->source.text), search->offset))
        return "this phase would part a #pragma from its statement; put it above the #pragma";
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
        struct step step = {.annotation = *annotation};
        step.obstacle = body->obstacle ? format("this body takes no phase (%s)", body->obstacle)
                                       : place_step(&search, statement, &step.block);
        push(&body->steps, step);
    }
}
