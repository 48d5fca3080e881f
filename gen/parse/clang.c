#include "parse/clang.h"

#include "base/files.h"

const char *take(CXString string)
{
    const char *text = clang_getCString(string);
    text = copy(text ? text : "");
    clang_disposeString(string);
    return text;
}

const char *name_of(CXCursor cursor)
{
    return take(clang_getCursorSpelling(cursor));
}

static bool mentions_nvgen(const char *text, size_t size)
{
    const char *end = text + size;
    for (const char *letter = "vV"; *letter; letter++)
        for (const char *at = text; (at = memchr(at, *letter, (size_t)(end - at))); at++)
            if (at > text && (at[1] | 0x20) == 'g' &&
                strncasecmp(at - 1, "nvgen", strlen("nvgen")) == 0)
                return true;
    return false;
}

/* As a key for a map. There is one for each cursor, which printf would make slow. */
static const char *key_of(uint64_t number)
{
    char *key = allocate(2 * sizeof number + 1);
    for (char *at = key; number; number >>= 4)
        *at++ = (char)('a' + (number & 15));
    return key;
}

/* A header that is a link counts as under the root where the link is, too. */
static bool is_under_root(const struct parser *parser, const struct source *source)
{
    if (!parser->request->roots.count)
        return false;
    const char *directory = real_path(directory_of(source->path));
    each (root, parser->request->roots)
        if (is_under(source->real_path, *root) ||
            (directory && is_under(format("%s/", directory), *root)))
            return true;
    return false;
}

static struct file *new_file(struct parser *parser, CXFile handle)
{
    struct file *file = NEW(struct file);
    file->handle = handle;
    file->source.path = path_from(".", take(clang_getFileName(handle)));
    file->source.real_path = real_path(file->source.path);
    file->text = clang_getFileContents(parser->clang, handle, &file->size);
    if (!file->source.real_path || !file->text)
        return file;
    file->source.is_input = contains(parser->request->other_inputs, file->source.real_path);
    file->source.in_scope = file->source.counts =
        file->source.is_input || contains(parser->request->root_files, file->source.real_path) ||
        is_under_root(parser, &file->source);
    if (contains(parser->request->module_files, file->source.real_path))
        read_file(file->source.real_path, &file->source.text); /* clang's lacks those lines */
    file->source.is_system =
        clang_Location_isInSystemHeader(clang_getLocationForOffset(parser->clang, handle, 0));
    file->mentions_nvgen = mentions_nvgen(file->text, file->size);
    push(&parser->file_list, file);
    push(&parser->unit->sources, &file->source);
    return file;
}

/* Null for text that is in no file on disk. */
struct file *file_for(struct parser *parser, CXFile handle)
{
    CXFileUniqueID id;
    if (!handle || clang_getFileUniqueID(handle, &id) != 0)
        return NULL;
    struct file *file = parser->recent_file;
    if (!file || file->handle != handle) {
        void **slot = map_slot(&parser->files, key_of(hash_bytes(id.data, 2 * sizeof *id.data)));
        if (!*slot)
            *slot = new_file(parser, handle);
        file = parser->recent_file = *slot;
    }
    return file->source.real_path && file->text ? file : NULL;
}

struct file *file_at(struct parser *parser, CXSourceLocation location, unsigned *offset)
{
    CXFile handle;
    clang_getExpansionLocation(location, &handle, NULL, NULL, offset);
    return file_for(parser, handle);
}

struct place place_at(struct parser *parser, CXSourceLocation location)
{
    struct place place = {0};
    CXFile handle;
    clang_getExpansionLocation(location, &handle, &place.line, &place.column, NULL);
    const struct file *file = file_for(parser, handle);
    if (!file)
        return NOWHERE;
    place.file = file->source.path;
    if (place.line == 1 && without_byte_order_mark(file->text) != file->text && place.column > 3)
        place.column -= 3;
    return place;
}

static unsigned offset_of(CXSourceLocation location)
{
    unsigned offset;
    clang_getFileLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

size_t line_end_at(const char *at)
{
    return starts_with(at, "\r\n") ? 2 : *at == '\r' || *at == '\n';
}

size_t splice_at(const char *at)
{
    if (*at != '\\')
        return 0;
    size_t length = 1 + strspn(at + 1, " \t");
    return line_end_at(at + length) ? length + line_end_at(at + length) : 0;
}

static unsigned count_breaks(const char *at, const char *end)
{
    unsigned breaks = 0;
    while (at < end) {
        size_t skip = splice_at(at) + line_end_at(at);
        breaks += line_end_at(at) > 0;
        at += skip ? skip : 1;
    }
    return breaks;
}

lexemes read_lexemes(CXTranslationUnit clang, CXFile handle, struct extent extent)
{
    const char *text = clang_getFileContents(clang, handle, NULL);
    CXToken *list;
    unsigned count;
    clang_tokenize(clang,
                   clang_getRange(clang_getLocationForOffset(clang, handle, extent.start),
                                  clang_getLocationForOffset(clang, handle, extent.end)),
                   &list, &count);
    lexemes all = {allocate((count + 1) * sizeof(struct lexeme)), count, count + 1};
    for (unsigned i = 0; i < count; i++) {
        CXSourceRange range = clang_getTokenExtent(clang, list[i]);
        unsigned start = offset_of(clang_getRangeStart(range));
        unsigned end = offset_of(clang_getRangeEnd(range));
        while (splice_at(text + start) && start + splice_at(text + start) < end)
            start += (unsigned)splice_at(text + start);
        all.items[i] = (struct lexeme){
            start, end, i ? count_breaks(text + all.items[i - 1].end, text + start) : 1,
            clang_getTokenKind(list[i])};
    }
    clang_disposeTokens(clang, list, count);
    return all;
}

static enum CXChildVisitResult collect(CXCursor cursor, CXCursor parent, CXClientData list)
{
    (void)parent;
    push((cursors *)list, cursor);
    return CXChildVisit_Continue;
}

cursors children_of(CXCursor cursor)
{
    cursors children = {0};
    clang_visitChildren(cursor, collect, &children);
    return children;
}

bool has_child(CXCursor cursor, enum CXCursorKind kind, const char *spelling)
{
    cursors children = clang_Cursor_hasAttrs(cursor) || cursor.kind == CXCursor_FunctionTemplate ||
                               !clang_isAttribute(kind)
                           ? children_of(cursor)
                           : (cursors){0};
    each (child, children)
        if (child->kind == kind && (!spelling || equal(name_of(*child), spelling)))
            return true;
    return false;
}

cursors parameters_of(CXCursor function)
{
    cursors children = children_of(function), parameters = {0};
    each (child, children)
        if (child->kind == CXCursor_ParmDecl && is_function(clang_getCursorSemanticParent(*child)))
            push(&parameters, *child);
    return parameters;
}

bool is_pack(CXCursor parameter)
{
    return ends_with(take(clang_getTypeSpelling(clang_getCursorType(parameter))), "...");
}

struct arity arity_of(CXCursor function)
{
    cursors parameters = parameters_of(function);
    unsigned least = 0;
    bool is_open = clang_Cursor_isVariadic(function);
    each (parameter, parameters) {
        cursors parts = children_of(*parameter);
        bool has_default = parts.count && clang_isExpression(parts.items[parts.count - 1].kind);
        is_open |= is_pack(*parameter);
        least += !is_open && !has_default;
    }
    return (struct arity){least, is_open ? ANY_ARGUMENTS : (unsigned)parameters.count};
}

CXCursor unwrapped(CXCursor expression)
{
    while (expression.kind == CXCursor_UnexposedExpr || expression.kind == CXCursor_ParenExpr)
        expression = first_child(expression);
    return expression;
}

bool is_reference_type(CXType type)
{
    return type.kind == CXType_LValueReference || type.kind == CXType_RValueReference;
}

bool is_function(CXCursor cursor)
{
    return cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_CXXMethod ||
           cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_Destructor ||
           cursor.kind == CXCursor_ConversionFunction || cursor.kind == CXCursor_FunctionTemplate;
}

enum CXCursorKind function_kind(CXCursor cursor)
{
    return cursor.kind == CXCursor_FunctionTemplate ? clang_getTemplateCursorKind(cursor)
                                                    : cursor.kind;
}

struct cursor_entry {
    CXCursor cursor;
    void *value;
    struct cursor_entry *next;
};

void **slot_for(struct map *map, CXCursor cursor)
{
    struct cursor_entry **first =
        (struct cursor_entry **)map_slot(map, key_of(clang_hashCursor(cursor)));
    struct cursor_entry *entry = *first;
    while (entry && !clang_equalCursors(entry->cursor, cursor))
        entry = entry->next;
    if (!entry) {
        entry = NEW(struct cursor_entry);
        *entry = (struct cursor_entry){cursor, NULL, *first};
        *first = entry;
    }
    return &entry->value;
}

static enum CXChildVisitResult take_first(CXCursor cursor, CXCursor parent, CXClientData first)
{
    (void)parent;
    if (cursor.kind == CXCursor_NamespaceRef)
        return CXChildVisit_Continue;
    *(CXCursor *)first = cursor;
    return CXChildVisit_Break;
}

CXCursor first_child(CXCursor cursor)
{
    CXCursor first = clang_getNullCursor();
    clang_visitChildren(cursor, take_first, &first);
    return first;
}

struct extent extent_in(struct parser *parser, const struct file *file, CXCursor cursor)
{
    struct extent extent;
    CXSourceRange range = clang_getCursorExtent(cursor);
    bool inside = file_at(parser, clang_getRangeStart(range), &extent.start) == file &&
                  file_at(parser, clang_getRangeEnd(range), &extent.end) == file;
    return inside ? extent : (struct extent){0};
}

const char *text_between(const struct file *file, unsigned start, unsigned end)
{
    return file && start < end ? copy_bytes(file->text + start, end - start) : "";
}

bool is_dependent(CXType type)
{
    return type.kind == CXType_Dependent ||
           clang_Type_getSizeOf(type) == CXTypeLayoutError_Dependent;
}

bool is_class_template(CXCursor cursor)
{
    return cursor.kind == CXCursor_ClassTemplate ||
           cursor.kind == CXCursor_ClassTemplatePartialSpecialization;
}

bool is_class(CXCursor cursor)
{
    return cursor.kind == CXCursor_ClassDecl || cursor.kind == CXCursor_StructDecl ||
           cursor.kind == CXCursor_UnionDecl || is_class_template(cursor);
}

bool is_hidden(CXCursor cursor)
{
    CXCursor parent = clang_getCursorSemanticParent(cursor);
    if (!is_class(parent))
        return false;
    enum CX_CXXAccessSpecifier access = clang_getCXXAccessSpecifier(cursor);
    return access == CX_CXXPrivate || access == CX_CXXProtected || is_hidden(parent);
}

static enum CXChildVisitResult find_statement(CXCursor cursor, CXCursor parent, CXClientData found)
{
    (void)parent;
    if (clang_isStatement(cursor.kind))
        *(CXCursor *)found = cursor;
    return CXChildVisit_Continue;
}

CXCursor statement_of(CXCursor definition)
{
    CXCursor statement = clang_getNullCursor();
    clang_visitChildren(definition, find_statement, &statement);
    return statement;
}

long input_at(const struct parser *parser, CXSourceLocation location)
{
    unsigned line;
    if (!clang_Location_isFromMainFile(location))
        return -1;
    clang_getPresumedLocation(location, NULL, &line, NULL);
    long index = (long)line - FIRST_INPUT_LINE;
    return index >= 0 && index < (long)parser->request->files.count ? index : -1;
}

bool is_own(struct parser *parser, CXCursor cursor)
{
    unsigned offset;
    const struct file *file = file_at(parser, clang_getCursorLocation(cursor), &offset);
    return file && file->source.in_scope;
}

/* libclang has no query for these, but prints them. A parameter's own are inside parentheses. */
bool prints_attribute(const char *printed, const char *attribute)
{
    int depth = 0;
    for (const char *at = printed; *at; at++) {
        if (!depth && *at == *attribute && starts_with(at, attribute) &&
            (at == printed || !is_name_byte(at[-1])) && !is_name_byte(at[strlen(attribute)]))
            return true;
        depth += (*at == '(') - (*at == ')');
    }
    return false;
}

const char *printed_head(CXCursor function)
{
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(function);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, true);
    const char *printed = take(clang_getCursorPrettyPrinted(function, policy));
    clang_PrintingPolicy_dispose(policy);
    return printed;
}

const char *last_name_in(struct parser *parser, CXCursor callee)
{
    unsigned end;
    CXFile handle;
    clang_getFileLocation(clang_getRangeEnd(clang_getCursorExtent(callee)), &handle, NULL, NULL,
                          &end);
    const struct file *file = file_for(parser, handle);
    if (!file)
        return "";
    for (int depth = 0; end && (depth || !is_name_byte(file->text[end - 1])); end--)
        depth += (strchr(">)", file->text[end - 1]) != NULL) -
                 (strchr("<(", file->text[end - 1]) != NULL);
    unsigned start = end;
    while (start && is_name_byte(file->text[start - 1]))
        start--;
    return copy_bytes(file->text + start, end - start);
}
