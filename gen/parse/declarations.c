/* A function may be declared many times, and its annotations may stand on any declaration. So the
 * work takes two passes. The first joins all the declarations of each function into an entity, and
 * notes the places that a comment may be about. Once the annotations are bound, the second
 * describes the entities that are in scope, are defined by the library, or are annotated. */
#include "parse/declarations.h"

#include "base/files.h"
#include "parse/bodies.h"
#include "parse/linkage.h"
#include "parse/signature.h"

struct walk {
    struct parser *parser;
    bool in_template;
};

static bool is_templated(CXCursor cursor)
{
    return clang_isDeclaration(cursor.kind) &&
           (cursor.kind == CXCursor_FunctionTemplate || is_class_template(cursor) ||
            is_templated(clang_getCursorSemanticParent(cursor)));
}

static const char *qualify(const struct scope *scope, const char *name)
{
    const char *outer = scope ? scope->qualified_name : "";
    return format("%s%s%s", outer, *outer && *name ? "::" : "", name);
}

/* The innermost class or namespace that `cursor` is or lies in. */
static struct scope *scope_for(struct parser *parser, CXCursor cursor)
{
    if (!clang_isDeclaration(cursor.kind))
        return NULL;
    if (!is_class(cursor) && cursor.kind != CXCursor_Namespace)
        return scope_for(parser, clang_getCursorSemanticParent(cursor));
    void **slot = slot_for(&parser->scopes, cursor);
    if (!*slot) {
        struct scope *scope = *slot = NEW(struct scope);
        scope->is_namespace = cursor.kind == CXCursor_Namespace;
        bool drops_out = clang_Cursor_isAnonymous(cursor) || clang_Cursor_isInlineNamespace(cursor);
        scope->name = drops_out ? "" : name_of(cursor);
        if (!scope->is_namespace && cursor.kind != CXCursor_ClassTemplate)
            scope->template = scope_for(
                parser, clang_getCursorDefinition(clang_getSpecializedCursorTemplate(cursor)));
        scope->parent = scope_for(parser, clang_getCursorSemanticParent(cursor));
        scope->qualified_name = qualify(scope->parent, scope->name);
    }
    return *slot;
}

static void add_target(struct parser *parser, struct file *file, CXCursor cursor,
                       struct target target)
{
    CXSourceLocation start = clang_getRangeStart(clang_getCursorExtent(cursor));
    if (file_at(parser, start, &target.start) != file || target.start > target.name)
        target.start = target.name;
    push(&file->targets, target);
}

static void note_function(const struct walk *walk, CXCursor cursor, struct file *file,
                          unsigned offset)
{
    struct parser *parser = walk->parser;
    if (cursor.kind == CXCursor_FunctionTemplate && parser->request->bodies &&
        *name_of(cursor) == '<')
        return; /* a deduction guide */
    void **slot = slot_for(&parser->entities_by_cursor, clang_getCanonicalCursor(cursor));
    struct entity *entity = *slot;
    if (!entity) {
        entity = *slot = NEW(struct entity);
        entity->first = cursor;
        entity->function = NEW(struct function);
        entity->is_template = true;
        if (cursor.kind == CXCursor_FunctionDecl && is_class(clang_getCursorLexicalParent(cursor)))
            entity->function->friend_of = scope_for(parser, clang_getCursorLexicalParent(cursor));
        push(&parser->entities, entity);
    }
    if (!entity->file || (file->source.in_scope && !entity->file->source.in_scope)) {
        entity->shown = cursor;
        entity->file = file;
    }
    entity->last = cursor;
    /* A template's friend depends on its parameters, unless it is declared outside as well. */
    entity->is_template &= walk->in_template || is_templated(cursor);
    entity->is_inline |= clang_Cursor_isFunctionInlined(cursor);
    if (file->mentions_nvgen)
        add_target(parser, file, cursor,
                   (struct target){0, offset, TARGET_FUNCTION, &entity->function->annotations});
}

/* Wrappers that included this header would define the symbol a second time. */
static bool defines_symbol(CXCursor cursor)
{
    if (clang_getCursorLinkage(cursor) != CXLinkage_External)
        return false;
    if (cursor.kind == CXCursor_VarDecl)
        return clang_isCursorDefinition(cursor) || !clang_Cursor_hasVarDeclExternalStorage(cursor);
    if (!clang_isCursorDefinition(cursor))
        return false;
    if (!clang_Cursor_isFunctionInlined(cursor))
        return true;
    /* C99's inline, once some declaration lacks it or says extern. System headers mean GNU's. */
    CXCursor first = clang_getCanonicalCursor(cursor);
    return !clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)) &&
           (!clang_Cursor_isFunctionInlined(first) ||
            clang_Cursor_getStorageClass(cursor) == CX_SC_Extern);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data);

static void enter_scope(const struct walk *walk, CXCursor cursor, struct file *file,
                        unsigned offset)
{
    struct parser *parser = walk->parser;
    bool is_namespace = cursor.kind == CXCursor_Namespace;
    if (parser->unit->language == LANGUAGE_C || !(is_namespace || clang_isCursorDefinition(cursor)))
        return;
    /* Beyond the scope only a library's classes count, and the standard templates are not those. */
    if (!file->source.in_scope && !file->mentions_nvgen && !is_namespace &&
        (!parser->request->defined ||
         (strstr(file->source.path, "/c++/") && is_class_template(cursor))))
        return;
    if (file->mentions_nvgen)
        add_target(parser, file, cursor,
                   (struct target){0, offset, is_namespace ? TARGET_NAMESPACE : TARGET_CLASS,
                                   &scope_for(parser, cursor)->annotations});
    struct walk inner = {parser, walk->in_template || is_class_template(cursor)};
    clang_visitChildren(cursor, visit, &inner);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    const struct walk *walk = data;
    struct parser *parser = walk->parser;
    if (cursor.kind == CXCursor_UnexposedDecl || cursor.kind == CXCursor_LinkageSpec ||
        cursor.kind == CXCursor_FriendDecl)
        return CXChildVisit_Recurse;
    if (parser->unit->wrappers_include_inputs &&
        (cursor.kind == CXCursor_VarDecl || is_function(cursor)) && defines_symbol(cursor))
        parser->unit->wrappers_include_inputs = false;
    if (!is_function(cursor) && !is_class(cursor) && cursor.kind != CXCursor_Namespace)
        return CXChildVisit_Continue;

    unsigned offset;
    struct file *file = file_at(parser, clang_getCursorLocation(cursor), &offset);
    if (!file)
        return CXChildVisit_Continue;
    if (!is_function(cursor))
        enter_scope(walk, cursor, file, offset);
    else if (parent.kind != CXCursor_FriendDecl ||
             !is_class(clang_getCursorSemanticParent(cursor))) /* another class's own business */
        note_function(walk, cursor, file, offset);
    return CXChildVisit_Continue;
}

void find_declarations(struct parser *parser)
{
    struct walk walk = {.parser = parser};
    clang_visitChildren(clang_getTranslationUnitCursor(parser->clang), visit, &walk);
}

static bool library_defines(const struct parser *parser, struct entity *entity)
{
    if (!parser->request->defined || entity->is_inline || entity->is_template)
        return false;
    read_linkage(entity);
    each (symbol, entity->function->symbols)
        if (map_get(parser->request->defined, symbol->name))
            return true;
    return false;
}

static bool is_annotated(struct parser *parser, const struct entity *entity)
{
    each (annotation, entity->function->annotations)
        if ((*annotation)->source->counts)
            return true;
    if (!entity->file->source.counts || !entity->file->mentions_nvgen)
        return false;
    for (const struct scope *scope = scope_for(parser, entity->first); scope; scope = scope->parent)
        if (scope->annotations.count)
            return true;
    return false;
}

static const char *parameter_list(CXCursor cursor)
{
    static const char *const qualifiers[] = {"", " &", " &&"};
    const char *shown = take(clang_getCursorDisplayName(cursor));
    const char *list = strchr(shown + strnlen(shown, strlen(name_of(cursor))), '(');
    return format("%s%s%s", list ? list : "", clang_CXXMethod_isConst(cursor) ? " const" : "",
                  qualifiers[clang_Type_getCXXRefQualifier(clang_getCursorType(cursor))]);
}

static bool is_internal(const struct entity *entity)
{
    return clang_getCursorLinkage(entity->first) != CXLinkage_External;
}

static const char *identity_of(const struct entity *entity)
{
    return format("%s %s", take(clang_getCursorUSR(entity->first)),
                  is_internal(entity) ? entity->function->source->real_path : "");
}

static void describe_for_overlay(struct parser *parser, struct entity *entity)
{
    struct function *function = entity->function;
    function->is_local = is_internal(entity) && is_source_name(function->source->path);
    CXCursor template = clang_getSpecializedCursorTemplate(entity->first);
    const struct entity *primary =
        *slot_for(&parser->entities_by_cursor, clang_getCanonicalCursor(template));
    if (primary && primary != entity) {
        function->template = primary->function;
        primary->function->is_specialized = true;
    }
    read_body(parser, entity);
    function->never_returns |= function->body && never_returns(entity->definition);
}

static void describe(struct parser *parser, struct entity *entity)
{
    struct function *function = entity->function;
    function->name = function_name(entity->first);
    function->scope = scope_for(parser, entity->first);
    function->qualified_name = qualify(function->scope, function->name);
    function->source = &entity->file->source;
    function->place = place_at(parser, clang_getCursorLocation(entity->shown));
    function->is_public = !is_hidden(entity->first);
    if (parser->unit->language != LANGUAGE_C)
        function->parameter_list = parameter_list(entity->first);
    read_linkage(entity);
    read_signature(parser, entity);
    if (parser->request->is_split)
        function->identity = identity_of(entity);
    if (parser->request->bodies)
        describe_for_overlay(parser, entity);
    push(&parser->unit->functions, function);
}

/* What a header defines for the expressions of its rules is no part of the library. */
static bool is_helper(const struct entity *entity)
{
    return entity->file->source.in_scope && starts_with(name_of(entity->first), "nvgen_");
}

void choose_functions(struct parser *parser)
{
    each (at, parser->entities) {
        struct entity *entity = *at;
        entity->in_scope = entity->file->source.in_scope || library_defines(parser, entity);
        entity->file->source.counts |= entity->in_scope;
    }
    /* The library cannot vouch for what has no symbol, but its headers can. */
    each (at, parser->entities) {
        struct entity *entity = *at;
        bool beside_library =
            entity->file->source.counts && (entity->is_inline || entity->is_template);
        if (((entity->in_scope || beside_library) && !is_helper(entity)) ||
            is_annotated(parser, entity))
            describe(parser, entity);
    }
}
