#include "parse/probe_types.h"

#include <inttypes.h>

static void read_enumerators(struct probe *probe, CXCursor enumeration, bool is_signed)
{
    cursors constants = children_of(clang_getCursorDefinition(enumeration));
    struct map values = {0};
    each (constant, constants) {
        if (constant->kind != CXCursor_EnumConstantDecl)
            continue;
        uint64_t value = is_signed ? (uint64_t)clang_getEnumConstantDeclValue(*constant)
                                   : clang_getEnumConstantDeclUnsignedValue(*constant);
        if (map_add(&values, format("%" PRIu64, value))) /* of two names for a value, the first */
            push(&probe->enumerators, {name_of(*constant), value});
    }
}

static bool is_char(CXType type)
{
    return type.kind == CXType_Char_S || type.kind == CXType_Char_U;
}

static bool is_string(CXType type)
{
    const char *name = name_of(clang_getTypeDeclaration(type));
    return (equal(name, "basic_string") || equal(name, "basic_string_view")) &&
           is_char(clang_Type_getTemplateArgumentAsType(type, 0));
}

static enum value_sort sort_of(CXType type)
{
    long long size = clang_Type_getSizeOf(type);
    if (type.kind == CXType_Record && is_string(type))
        return VALUE_STRING;
    if (type.kind >= CXType_Bool && type.kind <= CXType_ULongLong)
        return size > 4 ? VALUE_UINT64 : VALUE_UINT32;
    if (type.kind >= CXType_Char_S && type.kind <= CXType_LongLong)
        return size > 4 ? VALUE_INT64 : VALUE_INT32;
    if (type.kind >= CXType_Float && type.kind <= CXType_LongDouble)
        return type.kind == CXType_Float ? VALUE_FLOAT : VALUE_DOUBLE;
    bool is_array = type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray;
    if (type.kind != CXType_Pointer && !is_array)
        return VALUE_OTHER;
    CXType target = is_array ? clang_getArrayElementType(type) : clang_getPointeeType(type);
    return is_char(target) && (clang_isConstQualifiedType(target) ||
                               (is_array && clang_isConstQualifiedType(type)))
               ? VALUE_TEXT
               : VALUE_ADDRESS;
}

void read_probe_type(struct probe *probe, CXType pointer)
{
    CXType type = clang_getPointeeType(clang_getCanonicalType(pointer));
    probe->type = take(clang_getTypeSpelling(type));
    if (is_dependent(type)) {
        probe->sort = VALUE_DEPENDENT;
        return;
    }
    if (type.kind != CXType_Enum) {
        probe->sort = sort_of(type);
        return;
    }
    CXCursor enumeration = clang_getTypeDeclaration(type);
    probe->sort = sort_of(clang_getCanonicalType(clang_getEnumDeclIntegerType(enumeration)));
    read_enumerators(probe, enumeration, probe->sort == VALUE_INT32 || probe->sort == VALUE_INT64);
}
