#include "parse/directives.h"

#include "base/files.h"
#include "parse/pragmas.h"

static void note_inclusion(struct parser *parser, CXCursor cursor, struct file *included)
{
    unsigned offset;
    const struct file *from = file_at(parser, clang_getCursorLocation(cursor), &offset);
    if (!included->is_included && included != from) {
        included->includer = from;
        included->included_at = offset;
    }
    included->is_included = true;
    struct inclusion inclusion = {from ? &from->source : NULL, &included->source, name_of(cursor),
                                  NULL};
    const char *path = take(clang_getFileName(clang_getIncludedFile(cursor)));
    const char *beside =
        from ? real_path(path_from(directory_of(from->source.path), inclusion.name)) : NULL;
    bool angled = from && from->text[offset + strcspn(from->text + offset, "<\"\n")] == '<';
    if (*inclusion.name == '/')
        return;
    if (angled || !beside || !equal(beside, included->source.real_path)) {
        if (!ends_with(path, format("/%s", inclusion.name)))
            return; /* it was found under another name before */
        inclusion.directory = copy_bytes(path, strlen(path) - strlen(inclusion.name) - 1);
    }
    push(&parser->unit->inclusions, inclusion);
}

static enum CXChildVisitResult read_directive(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct parser *parser = data;
    if (cursor.kind == CXCursor_MacroDefinition && parser->unit->language == LANGUAGE_C)
        map_add(&parser->macros, name_of(cursor));
    if (cursor.kind == CXCursor_MacroDefinition && parser->request->bodies &&
        !parser->file_list.count)
        parser->has_constexpr_destructors |=
            equal(name_of(cursor), "__cpp_constexpr_dynamic_alloc");
    if (parser->request->bodies)
        note_macro(parser, cursor);
    else if (cursor.kind == CXCursor_MacroDefinition)
        *(CXCursor *)(*map_slot(&parser->defining_cursors, name_of(cursor)) = NEW(CXCursor)) =
            cursor;
    if (cursor.kind != CXCursor_InclusionDirective)
        return CXChildVisit_Continue;
    struct file *file = file_for(parser, clang_getIncludedFile(cursor));
    long input = input_at(parser, clang_getCursorLocation(cursor));
    if (file)
        note_inclusion(parser, cursor, file);
    if (file && input >= 0) {
        file->source.is_input = file->source.in_scope = file->source.counts = true;
        if (parser->request->includes.items[input][1] == '/') /* given as a path */
            file->source.path = path_from(".", parser->request->files.items[input]);
        push(&parser->unit->inputs, &file->source);
    }
    return CXChildVisit_Continue;
}

static void count_reading(CXFile handle, CXSourceLocation *stack, unsigned depth,
                          CXClientData parser)
{
    (void)stack, (void)depth;
    struct file *file = file_for(parser, handle);
    if (file)
        file->source.readings++;
}

static void find_questions(struct unit *unit, const char *text)
{
    for (const char *at = text; (at = strstr(at, "__has_include"));) {
        at += strcspn(at, "<\")\n");
        if (*at == '<' || *at == '"')
            push(&unit->sought_headers, copy_bytes(at + 1, strcspn(at + 1, ">\"\n")));
    }
}

void read_directives(struct parser *parser)
{
    clang_visitChildren(clang_getTranslationUnitCursor(parser->clang), read_directive, parser);
    clang_getInclusions(parser->clang, count_reading, parser);
    each (file, parser->file_list)
        if ((*file)->source.in_scope && parser->request->bodies)
            find_questions(parser->unit, (*file)->text);
    CXSourceRangeList *skipped = clang_getAllSkippedRanges(parser->clang);
    for (unsigned i = 0; i < skipped->count; i++) {
        struct extent extent;
        struct file *file = file_at(parser, clang_getRangeStart(skipped->ranges[i]), &extent.start);
        if (file && file_at(parser, clang_getRangeEnd(skipped->ranges[i]), &extent.end) == file)
            push(&file->source.skipped, extent);
    }
    clang_disposeSourceRangeList(skipped);
    each (file, parser->file_list)
        if (parser->request->bodies)
            read_pragmas(*file);
}
