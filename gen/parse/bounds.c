/* An array turns into a pointer as soon as it is used, and a parameter such as `const char tag[4]`
 * is a pointer from the start. So the type of a field does not tell how far its text may be read.
 * This file follows the field's value back through parentheses, casts and the arms of `?:`. Where
 * it comes to an array, it notes that part of the code with the array's length, and the emitters
 * put a bounded copy around that part. */
#include "parse/bounds.h"

#include <ctype.h>

static CXType type_of(CXCursor cursor)
{
    return clang_getCanonicalType(clang_getCursorType(cursor));
}

/* Null unless the size is a number. A size of 0 is GNU's way to write a flexible member. */
static const char *constant_length(CXType type)
{
    long long size = type.kind == CXType_ConstantArray ? clang_Type_getSizeOf(type) : 0;
    return size > 0 ? format("%lld", size) : NULL;
}

/* What the signature calls the parameter that has this name in the declaration, or null. */
static const char *renamed(const struct signature *signature, cursors declared, const char *word)
{
    for (size_t i = 0; i < declared.count && i + signature->has_this < signature->parameters.count;
         i++)
        if (equal(name_of(declared.items[i]), word))
            return signature->parameters.items[i + signature->has_this].name;
    return NULL;
}

/* The size in "const char[static n + 1]". It is evaluated a second time, so only arithmetic on
 * numbers and parameters will do, a template's included. Anything else gives "". */
static const char *computed_length(const struct signature *signature, cursors declared, CXType type)
{
    const char *at = strchr(take(clang_getTypeSpelling(type)), '[');
    if (!at || starts_with(at, "[*]"))
        return NULL;
    if (strstr(at, "++") || strstr(at, "--"))
        return "";
    buffer code = {0};
    for (at++; *at && *at != ']';) {
        size_t length = 0;
        while (is_name_byte(at[length]))
            length++;
        const char *word = copy_bytes(at, length ? length : 1);
        at += strlen(word);
        if (length && is_listed(" static const volatile restrict __restrict ", word, length))
            continue;
        const char *name = length ? renamed(signature, declared, word) : NULL;
        bool stands = length
                          ? isdigit((unsigned char)*word) || type.kind == CXType_DependentSizedArray
                          : strchr(" +-*/()", *word) != NULL;
        if ((name ? !*name : !stands) || (length && *at == '('))
            return "";
        append(&code, name ? name : word);
    }
    return text_of(code);
}

void read_length(struct signature *signature, cursors declared)
{
    struct parameter *parameter = &signature->parameters.items[signature->parameters.count - 1];
    size_t index = signature->parameters.count - 1 - signature->has_this;
    if (parameter->length || index >= declared.count)
        return;
    CXType type = clang_getCursorType(declared.items[index]);
    parameter->length = type.kind == CXType_VariableArray || type.kind == CXType_DependentSizedArray
                            ? computed_length(signature, declared, type)
                            : constant_length(clang_getCanonicalType(type));
}

/* Past parentheses and casts. libclang shows an implicit cast as an unexposed expression. */
static CXCursor operand_of(CXCursor cursor)
{
    for (;;) {
        cursors parts = children_of(cursor);
        bool is_cast = cursor.kind == CXCursor_CStyleCastExpr ||
                       cursor.kind == CXCursor_CXXStaticCastExpr ||
                       cursor.kind == CXCursor_CXXReinterpretCastExpr ||
                       cursor.kind == CXCursor_CXXConstCastExpr;
        bool is_implicit = cursor.kind == CXCursor_UnexposedExpr && parts.count == 1;
        if (!parts.count || !(is_cast || is_implicit || cursor.kind == CXCursor_ParenExpr))
            return cursor;
        cursor = parts.items[parts.count - 1];
    }
}

static const char *length_of(const struct probe *probe, CXCursor value)
{
    CXCursor named = clang_getCursorReferenced(value);
    if (value.kind == CXCursor_DeclRefExpr && named.kind == CXCursor_ParmDecl)
        each (parameter, probe->function->signature.parameters)
            if (parameter->length && equal(parameter->name, name_of(named)))
                return parameter->length;
    return value.kind == CXCursor_StringLiteral ? NULL : constant_length(type_of(value));
}

/* -1 for a place inside a macro's arguments, where no text can be put around the part. */
static long offset_of(CXSourceLocation location)
{
    unsigned expanded, written;
    clang_getExpansionLocation(location, NULL, NULL, NULL, &expanded);
    clang_getFileLocation(location, NULL, NULL, NULL, &written);
    return expanded == written ? (long)written : -1;
}

/* `origin` is the offset of the probe's code in the parsed text. */
static void add_bounds(struct probe *probe, CXCursor part, long origin)
{
    CXCursor value = operand_of(part);
    cursors arms = children_of(value);
    if (value.kind == CXCursor_ConditionalOperator && arms.count == 3) {
        add_bounds(probe, arms.items[1], origin);
        add_bounds(probe, arms.items[2], origin);
        return;
    }
    const char *length = length_of(probe, value);
    if (!length)
        return;
    if (!*length) { /* nothing tells where the text ends, so the field is its address */
        probe->sort = VALUE_ADDRESS;
        return;
    }
    CXSourceRange extent = clang_getCursorExtent(part);
    long start = offset_of(clang_getRangeStart(extent)) - origin;
    long end = offset_of(clang_getRangeEnd(extent)) - origin, whole = (long)strlen(probe->code);
    if (start < 0 || start >= end || end > whole)
        start = 0, end = whole;
    push(&probe->bounds, {(unsigned)start, (unsigned)end, length});
}

/* The declaration has `__typeof__((void)0, (CODE))`, or `__typeof__(CODE)` for what may be a type.
 */
void read_bounds(struct probe *probe, CXCursor declaration)
{
    cursors parts = children_of(declaration);
    if (probe->sort != VALUE_TEXT || !parts.count || !equal(probe->asked, probe->code))
        return;
    CXCursor code = parts.items[0];
    if (!probe->may_be_type) {
        parts = children_of(operand_of(code));
        if (parts.count != 2)
            return;
        code = parts.items[1];
    }
    add_bounds(probe, code, offset_of(clang_getRangeStart(clang_getCursorExtent(code))) + 1);
}
