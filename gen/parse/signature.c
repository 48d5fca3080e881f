#include "parse/signature.h"

#include "parse/bounds.h"
#include "parse/replay.h"
#include "parse/settled.h"

enum { WIDE_BYTES = 32 };

static CXType canonical(CXType type)
{
    return clang_getCanonicalType(type);
}

static const char *spelling_of(CXType type)
{
    return take(clang_getTypeSpelling(type));
}

static bool is_array(CXType type)
{
    return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray ||
           type.kind == CXType_VariableArray;
}

static bool is_address(CXType type)
{
    return type.kind == CXType_Pointer || type.kind == CXType_LValueReference ||
           type.kind == CXType_RValueReference || type.kind == CXType_FunctionProto ||
           type.kind == CXType_FunctionNoProto || is_array(type);
}

static const char *lower(CXType type, enum language language)
{
    static const char *const built_in[CXType_LongDouble + 1] = {
        [CXType_Char_U] = "char",
        [CXType_UChar] = "unsigned char",
        [CXType_Char16] = "char16_t",
        [CXType_Char32] = "char32_t",
        [CXType_UShort] = "unsigned short",
        [CXType_UInt] = "unsigned",
        [CXType_ULong] = "unsigned long",
        [CXType_ULongLong] = "unsigned long long",
        [CXType_Char_S] = "char",
        [CXType_SChar] = "signed char",
        [CXType_WChar] = "wchar_t",
        [CXType_Short] = "short",
        [CXType_Int] = "int",
        [CXType_Long] = "long",
        [CXType_LongLong] = "long long",
        [CXType_Float] = "float",
        [CXType_Double] = "double",
        [CXType_LongDouble] = "long double"};
    type = canonical(type);
    if (is_address(type))
        return "void *";
    if (type.kind == CXType_Enum)
        return lower(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)), language);
    if (type.kind == CXType_Bool)
        return language == LANGUAGE_C ? "_Bool" : "bool";
    return type.kind < COUNT(built_in) ? built_in[type.kind] : NULL;
}

/* Whether the spelling means the same after the header's end, and to gcc. An array's bound would be
 * evaluated again, so only numbers will do. */
static bool spells_itself(const struct parser *parser, const char *spelling)
{
    static const char *const unsafe[] = {"__attribute__", "(unnamed", "(anonymous", "typeof",
                                         "_Null",         "_Nonnull", "__va_list",  "^",
                                         "_BitInt",       "__fp16",   "__bf16"};
    for (size_t i = 0; i < COUNT(unsafe); i++)
        if (strstr(spelling, unsafe[i]))
            return false;
    for (const char *at = spelling; *at;) {
        size_t length = 0;
        while (is_name_byte(at[length]))
            length++;
        if (length && map_get(&parser->macros, copy_bytes(at, length)) && !starts_with(at, "bool"))
            return false;
        if (*at == '[' && at[1 + strspn(at + 1, "0123456789")] != ']')
            return false;
        at += length ? length : 1;
    }
    return true;
}

static CXType innermost(CXType type)
{
    while (type.kind == CXType_Pointer || is_array(type))
        type = is_array(type) ? clang_getArrayElementType(type) : clang_getPointeeType(type);
    return type;
}

/* A tag that the prototype is the first to name exists nowhere else. */
static bool is_local_to_prototype(CXType type)
{
    CXCursor declaration = clang_getTypeDeclaration(innermost(canonical(type)));
    return clang_getCursorSemanticParent(declaration).kind == CXCursor_FunctionDecl;
}

/* A type that a name may simply follow, or null. */
static const char *spell(const struct parser *parser, CXType type)
{
    if (!is_address(canonical(type)) && clang_Type_getSizeOf(type) < 0)
        return NULL;
    if (!parser->unit->wrappers_include_inputs || is_local_to_prototype(type))
        return lower(type, parser->unit->language);
    /* The parameter is a pointer, and its brackets may hold `static` or another parameter. */
    const char *spelling = spelling_of(is_array(type) ? clang_getArrayElementType(type) : type);
    if (!spells_itself(parser, spelling))
        return lower(type, parser->unit->language);
    if (strpbrk(spelling, "(["))
        spelling = format("__typeof__(%s)", spelling);
    if (is_array(type))
        spelling = format(ends_with(spelling, "*") ? "%s*" : "%s *", spelling);
    return spelling;
}

/* Whether these travel in registers depends on the flags that the library was built with. */
static bool is_wide(CXType type)
{
    type = canonical(type);
    if (type.kind == CXType_Unexposed) { /* SVE's types have no kind of their own */
        const char *name = spelling_of(type);
        return strstr(name, "__SV") || strstr(name, "__clang_sv");
    }
    if (type.kind == CXType_Vector || type.kind == CXType_ExtVector)
        return clang_Type_getSizeOf(type) >= WIDE_BYTES;
    return type.kind == CXType_Record && clang_Type_getAlignOf(type) >= WIDE_BYTES;
}

/* Every name on the way to a struct or union: typedefs, and its tag. */
static void add_handle_types(struct function *function, CXType type)
{
    if (innermost(canonical(type)).kind != CXType_Record)
        return;
    for (;;) {
        type = innermost(type);
        CXCursor declaration = clang_getTypeDeclaration(type);
        if (declaration.kind != CXCursor_TypedefDecl && declaration.kind != CXCursor_TypeAliasDecl)
            break;
        push(&function->handle_types, name_of(declaration));
        type = clang_getTypedefDeclUnderlyingType(declaration);
    }
    push(&function->handle_types, name_of(clang_getTypeDeclaration(innermost(canonical(type)))));
}

static const char *use_type(const struct parser *parser, struct function *function, CXType type)
{
    struct signature *signature = &function->signature;
    signature->wide |= is_wide(type);
    const char *spelling = is_wide(type) ? NULL : spell(parser, type);
    if (!spelling && !signature->untyped)
        signature->untyped = format("passes %s by value", spelling_of(type));
    return spelling ? spelling : "";
}

static void add_parameter(const struct parser *parser, struct signature *signature,
                          const char *type, const char *name)
{
    static const char *const newer_keywords[] = {"char8_t",   "co_await", "co_return",
                                                 "co_yield",  "concept",  "consteval",
                                                 "constinit", "requires", NULL};
    const char *source_name = name;
    bool taken = !*name || equal(name, "this") || index_of(newer_keywords, name) >= 0 ||
                 map_get(&parser->macros, name) || strncasecmp(name, "nvgen", 5) == 0;
    /* Wrappers that serve several parses may be C++, where a name from C may be a keyword. */
    taken |= parser->request->is_split && !parser->request->bodies &&
             parser->unit->language == LANGUAGE_C;
    each (earlier, signature->parameters)
        taken |= equal(earlier->name, name);
    if (taken)
        name = equal(name, "this") ? "nvgen_this_object"
                                   : format("nvgen_argument%zu", signature->parameters.count + 1);
    const char *declaration = format("%s%s%s", type, ends_with(type, "*") ? "" : " ", name);
    push(&signature->parameters, {.name = name,
                                  .declaration = declaration,
                                  .source_name = source_name,
                                  .real_declaration = declaration});
}

static int count_noreturn(CXType type)
{
    int count = 0;
    for (const char *at = spelling_of(type); (at = strstr(at, "((noreturn))")); at++)
        count++;
    return count;
}

/* GNU's attribute is part of a function's type, and so may be its result's or a parameter's. */
static bool type_never_returns(CXType type)
{
    int own = count_noreturn(type);
    for (int i = 0; own && i < clang_getNumArgTypes(type); i++)
        own -= count_noreturn(clang_getArgType(type, i));
    return own && own > count_noreturn(clang_getResultType(type));
}

static const char *printed_attributes(CXCursor function)
{
    return clang_Cursor_hasAttrs(function) || function.kind == CXCursor_FunctionTemplate
               ? printed_head(function)
               : "";
}

bool never_returns(CXCursor function)
{
    const char *printed = printed_attributes(function);
    return prints_attribute(printed, "_Noreturn") || prints_attribute(printed, "[[noreturn]]") ||
           type_never_returns(canonical(clang_getCursorType(function)));
}

static void read_attributes(struct function *function, CXCursor cursor)
{
    const char *printed = printed_attributes(cursor);
    function->never_returns |= never_returns(cursor);
    function->is_weak |= prints_attribute(printed, "__attribute__((weak))") ||
                         prints_attribute(printed, "[[gnu::weak]]");
    function->returns_twice |= prints_attribute(printed, "__attribute__((returns_twice))") ||
                               prints_attribute(printed, "[[gnu::returns_twice]]");
}

void read_signature(struct parser *parser, const struct entity *entity)
{
    struct function *function = entity->function;
    struct signature *signature = &function->signature;
    if (entity->is_template)
        return;
    /* Only a later declaration may have the prototype, and only the first the names. */
    CXType type = canonical(clang_getCursorType(entity->last));
    int count = clang_Cursor_getNumArguments(entity->last);
    CXCursor named =
        clang_Cursor_getNumArguments(entity->shown) == count ? entity->shown : entity->last;
    CXType result = clang_getCursorResultType(entity->last);
    if (function->c_linkage) {
        add_handle_types(function, result);
        for (int i = 0; i < count; i++)
            add_handle_types(function, clang_getCursorType(clang_Cursor_getArgument(named, i)));
    }
    if (function->obstacle)
        return;

    enum CXCallingConv convention = clang_getFunctionTypeCallingConv(type);
    if (convention != CXCallingConv_C && convention != CXCallingConv_X86_64SysV)
        function->obstacle = because(REASON_CONVENTION);
    read_attributes(function, entity->first);
    if (!clang_equalCursors(entity->first, entity->last))
        read_attributes(function, entity->last);

    if (type.kind == CXType_FunctionNoProto)
        signature->untyped = "no prototype";
    else if (clang_isFunctionTypeVariadic(type))
        signature->untyped = "variadic";
    type_list types = {0};
    signature->has_this =
        entity->last.kind != CXCursor_FunctionDecl && !clang_CXXMethod_isStatic(entity->first);
    if (signature->has_this)
        add_parameter(parser, signature, "void *", "this");
    if (canonical(result).kind != CXType_Void)
        signature->result = use_type(parser, function, result);
    for (int i = 0; i < count; i++) {
        CXCursor parameter = clang_Cursor_getArgument(named, i);
        if (canonical(clang_getCursorType(parameter)).kind == CXType_Float &&
            clang_getArgType(type, i).kind == CXType_Double)
            signature->untyped = "no prototype"; /* an old-style definition */
        add_parameter(parser, signature, use_type(parser, function, clang_getCursorType(parameter)),
                      name_of(parameter));
        read_length(signature, parameters_of(named));
        read_length(signature, parameters_of(entity->last));
        push(&types, clang_getCursorType(parameter));
    }
    read_real_types(parser, entity, types);
    /* Portable wrappers have no thunk to turn to. */
    if (!parser->request->bodies && !signature->untyped &&
        !map_get(&parser->defining_cursors, "NVGEN_PORTABLE"))
        signature->is_unsettled = !has_settled_signature(parser, entity->last);
}
