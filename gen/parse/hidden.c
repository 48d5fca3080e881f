#include "parse/hidden.h"

#include "parse/owners.h"

/* clang prints an attribute by its plain name, in the syntax in which it was written. */
static bool has_attribute(CXCursor declaration, const char *name)
{
    const char *printed =
        has_child(declaration, CXCursor_UnexposedAttr, NULL) ? printed_head(declaration) : "";
    return strstr(printed, format("__attribute__((%s", name)) ||
           strstr(printed, format("[[gnu::%s", name));
}

/* Built-in atomics and va_arg are expressions that libclang does not expose. So are conversions,
 * which stand where their one operand does, and constants and lists, which have no type. */
static const char *work_of_unexposed(CXCursor cursor)
{
    cursors operands = operands_of(cursor);
    if (!operands.count || clang_getCursorType(cursor).kind == CXType_Invalid)
        return NULL;
    if (operands.count > 1 && is_indirect(clang_getCursorType(operands.items[0])))
        return "has code that nvgen cannot follow";
    bool is_conversion = clang_equalLocations(clang_getCursorLocation(cursor),
                                              clang_getCursorLocation(operands.items[0]));
    return !is_conversion && equal(word_of(cursor), "__builtin_va_arg") ? "has a 'va_arg'" : NULL;
}

static enum CXVisitorResult find_object(CXCursor field, CXClientData found)
{
    CXType type = clang_getCursorType(field);
    *(bool *)found |= !is_null(class_of_type(type)) && !clang_isPODType(type);
    return CXVisit_Continue;
}

static bool captures_object(CXCursor lambda)
{
    bool found = false;
    clang_Type_visitFields(clang_getCursorType(lambda), find_object, &found);
    return found;
}

const char *hidden_work_of(CXCursor cursor)
{
    if (cursor.kind == CXCursor_LambdaExpr && captures_object(cursor))
        return "copies an object into a lambda";
    if (cursor.kind == CXCursor_VarDecl && has_attribute(cursor, "cleanup"))
        return "has a 'cleanup'";
    if (cursor.kind == CXCursor_UnexposedDecl || /* such as a structured binding */
        (clang_isStatement(cursor.kind) && cursor.kind > CXCursor_DeclStmt))
        return "has code that nvgen cannot follow";
    if (clang_isExpression(cursor.kind) &&
        clang_isVolatileQualifiedType(clang_getCanonicalType(clang_getCursorType(cursor))))
        return "uses something that is volatile";
    return cursor.kind == CXCursor_UnexposedExpr ? work_of_unexposed(cursor) : NULL;
}

static bool has_variable_array(CXType type)
{
    type = clang_getCanonicalType(type);
    CXType inner = type.kind == CXType_Pointer || is_reference_type(type)
                       ? clang_getPointeeType(type)
                       : clang_getArrayElementType(type);
    return type.kind == CXType_VariableArray ||
           (inner.kind != CXType_Invalid && has_variable_array(inner));
}

cursors run_time_lengths_in(CXCursor cursor)
{
    bool has_any =
        clang_isDeclaration(cursor.kind) && has_variable_array(clang_getCursorType(cursor));
    if (cursor.kind == CXCursor_UnaryExpr) {
        CXEvalResult constant = clang_Cursor_Evaluate(cursor);
        has_any = !constant;
        clang_EvalResult_dispose(constant);
    }
    return has_any ? operands_of(cursor) : (cursors){0};
}

bool has_parallel_pragma(struct parser *parser, CXCursor definition)
{
    unsigned offset;
    const struct file *file = file_at(parser, clang_getCursorLocation(definition), &offset);
    struct extent extent = file ? extent_in(parser, file, definition) : (struct extent){0};
    const char *text = text_between(file, extent.start, extent.end);
    for (const char *at = text; (at = strcasestr(at, "pragma"));) {
        at += strlen("pragma");
        at += strspn(at, " \t(\"");
        if (starts_with(at, "omp") || starts_with(at, "acc"))
            return true;
    }
    return false;
}

/* libclang does not tell `.` from `->`, so only a dot that the file shows rules the second out. */
bool may_be_arrow(struct parser *parser, CXCursor cursor)
{
    cursors object = cursor.kind == CXCursor_MemberRefExpr ? operands_of(cursor) : (cursors){0};
    CXType type =
        object.count ? clang_getCanonicalType(clang_getCursorType(*object.items)) : (CXType){0};
    if (!object.count || !is_dependent(type) || type.kind == CXType_Pointer ||
        clang_getCursorReferenced(cursor).kind == CXCursor_FieldDecl)
        return false;
    unsigned end;
    CXFile handle;
    clang_getFileLocation(clang_getRangeEnd(clang_getCursorExtent(cursor)), &handle, NULL, NULL,
                          &end);
    const struct file *file = handle ? file_for(parser, handle) : NULL;
    while (file && end &&
           (is_name_byte(file->text[end - 1]) || strchr(" \t\r\n", file->text[end - 1])))
        end--;
    return !file || !end || file->text[end - 1] != '.';
}

bool may_convert(CXCursor value, CXType to)
{
    return is_template_parameter(clang_getCursorType(value)) && !is_dependent(to) &&
           to.kind != CXType_Void && to.kind != CXType_Invalid;
}

bool is_weak(CXCursor function)
{
    return has_attribute(function, "weak");
}

static bool is_copying(CXCursor member)
{
    return clang_CXXConstructor_isCopyConstructor(member) ||
           clang_CXXConstructor_isMoveConstructor(member) || equal(name_of(member), "operator=");
}

static bool has_copying_code(CXCursor class, unsigned depth)
{
    enum { MOST_NESTED = 5 };
    cursors members = members_of(class);
    each (member, members) {
        if (depth && is_copying(*member) && !clang_CXXMethod_isDefaulted(*member))
            return true;
        if (member->kind != CXCursor_FieldDecl && member->kind != CXCursor_CXXBaseSpecifier)
            continue;
        CXType type = clang_getCanonicalType(clang_getCursorType(*member));
        CXCursor part = class_of_type(type);
        if (is_null(part) ? is_template_parameter(type)
                          : depth == MOST_NESTED || has_copying_code(part, depth + 1))
            return true;
    }
    return false;
}

bool copies_by_own_code(CXCursor defaulted)
{
    return is_copying(defaulted) && has_copying_code(clang_getCursorSemanticParent(defaulted), 0);
}
