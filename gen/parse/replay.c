#include "parse/replay.h"

#include "parse/linkage.h"

enum { WORD = 8 };

static bool is_nameable(CXType type)
{
    type = clang_getCanonicalType(type);
    while (type.kind == CXType_Pointer || is_reference_type(type))
        type = clang_getPointeeType(type);
    for (int i = 0; i < clang_Type_getNumTemplateArguments(type); i++)
        if (!is_nameable(clang_Type_getTemplateArgumentAsType(type, i)))
            return false;
    const char *spelling = take(clang_getTypeSpelling(type));
    return !is_hidden(clang_getTypeDeclaration(type)) && !strstr(spelling, "(anonymous") &&
           !strstr(spelling, "(unnamed") && !strstr(spelling, "__va_list");
}

/* Canonical types are spelled with all their scopes. Null if it cannot be named. */
static const char *real_type(CXType type)
{
    type = clang_getCanonicalType(type);
    if (!is_nameable(type))
        return NULL;
    return type.kind == CXType_NullPtr ? "decltype(nullptr)" : take(clang_getTypeSpelling(type));
}

static const char *declare(CXType type, const char *name)
{
    type = clang_getCanonicalType(type);
    const char *spelling = real_type(is_reference_type(type) ? clang_getPointeeType(type) : type);
    if (!spelling)
        return NULL;
    return format(strpbrk(spelling, "([") ? "__typeof__(%s) %s%s" : "%s %s%s", spelling,
                  is_reference_type(type) ? "&" : "", name);
}

static bool is_integral(CXType type);

static enum CXVisitorResult check_field(CXCursor field, CXClientData integral)
{
    *(bool *)integral = is_integral(clang_getCanonicalType(clang_getCursorType(field)));
    return *(bool *)integral ? CXVisit_Continue : CXVisit_Break;
}

/* It comes back in the first general register. */
static bool is_integral(CXType type)
{
    bool integral = false;
    long long size = clang_Type_getSizeOf(type);
    if (type.kind != CXType_Record)
        return type.kind == CXType_Pointer || type.kind == CXType_Enum ||
               (type.kind >= CXType_Bool && type.kind <= CXType_LongLong && size <= WORD);
    if (size <= WORD && clang_isPODType(type) && (size == 1 || clang_Type_getAlignOf(type) > 1))
        clang_Type_visitFields(type, check_field, &integral);
    return integral;
}

static const char *place_of_result(CXType type)
{
    if (type.kind == CXType_Float || type.kind == CXType_Double)
        return "real";
    if (is_reference_type(type) || is_integral(type))
        return "integer";
    return type.kind == CXType_Record ? "object" : NULL;
}

static void read_result(struct signature *signature, CXType result, bool cxx)
{
    signature->returns_record = result.kind == CXType_Record || result.kind == CXType_Complex;
    signature->returns_reference = is_reference_type(result);
    signature->result_type =
        cxx ? real_type(is_reference_type(result) ? clang_getPointeeType(result) : result)
            : signature->result;
    if (signature->result_type && *signature->result_type)
        signature->result_place = place_of_result(result);
    else if (signature->returns_record)
        signature->unnameable = "its result's type cannot be named";
}

void read_real_types(const struct parser *parser, const struct entity *entity, type_list types)
{
    struct signature *signature = &entity->function->signature;
    bool cxx = parser->unit->language != LANGUAGE_C;
    CXCursor class = clang_getCursorSemanticParent(entity->first);
    read_result(signature, clang_getCanonicalType(clang_getCursorResultType(entity->last)), cxx);
    if (signature->has_this && real_type(clang_getCursorType(class)))
        signature->parameters.items[0].real_declaration = format(
            "%s *%s", real_type(clang_getCursorType(class)), signature->parameters.items[0].name);
    if (entity->last.kind == CXCursor_Constructor && types.count && may_have_virtual_base(class))
        signature->unnameable =
            "with a virtual base, one of the constructor's symbols has a hidden argument";

    signature->stack_words = signature->has_this;
    each (type, types) {
        struct parameter *parameter =
            &signature->parameters.items[type - types.items + signature->has_this];
        CXType plain = clang_getCanonicalType(*type);
        long long size = is_reference_type(plain) || plain.kind == CXType_ConstantArray
                             ? WORD
                             : clang_Type_getSizeOf(plain);
        signature->takes_record |= plain.kind == CXType_Record;
        signature->stack_words += size <= WORD       ? 1
                                  : size > INT16_MAX ? INT16_MAX
                                                     : (unsigned)(size + WORD - 1) / WORD + 1;
        const char *real = cxx ? declare(*type, parameter->name) : NULL;
        if (real)
            parameter->real_declaration = real;
        else if (*parameter->declaration == ' ') /* it has no built-in type either */
            signature->unnameable = "a parameter's type cannot be named";
    }
}
