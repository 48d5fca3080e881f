/* A typed wrapper passes values on as the types of one parse. If the library and its callers are
 * compiled with a macro that the parse lacked, `geo_int` may be long for them and int for the
 * wrapper, which then cuts every value. No build can tell nvgen of all such macros: a source may
 * define one before it includes the header. The thunk needs no types, so it serves wherever they
 * are in doubt.
 *
 * The search follows each type that is passed by value through its typedefs and fields. A
 * declaration on the way is in doubt if it stands under an #if, has a directive inside it, or uses
 * a macro that may give another type. Include guards do not count. Doubt costs only some speed, so
 * it wins in every case that is not understood. */
#include "parse/settled.h"

#include "parse/callees.h"
#include "parse/lex.h"

/* The languages and the platform's ABI fix these, however the system's headers arrive at them. */
static const char standard_types[] = " bool size_t ssize_t ptrdiff_t intptr_t uintptr_t intmax_t "
                                     "uintmax_t wchar_t va_list int8_t int16_t "
                                     "int32_t int64_t uint8_t uint16_t uint32_t uint64_t ";

/* What a macro may add to a declaration without a change to its types. */
static const char specifiers[] =
    " extern static inline __inline __inline__ virtual explicit "
    "constexpr noexcept override final const "
    "volatile restrict __restrict __restrict__ __extension__ "
    "_Noreturn __cdecl __stdcall __fastcall "
    " __attribute__ __attribute __declspec __asm__ __asm asm throw _Pragma ";

static const char modifiers[] = " long short signed unsigned _Complex * & , ";

/* The attributes that change how a value is laid out or passed. */
static const char layout_attributes[] =
    " packed __packed__ aligned __aligned__ mode __mode__ vector_size __vector_size__ "
    "ext_vector_type transparent_union __transparent_union__ ms_abi __ms_abi__ ";

static const struct code *code_of(const struct file *file)
{
    return file ? lex_file(file->source.path, file->source.real_path) : NULL;
}

static bool is_include_guard(const struct code *code, const struct conditional *branch)
{
    return branch == code->branches.items[0] && *branch->condition == '!' && branch->first == 0 &&
           branch->end == code->tokens.count;
}

/* The branch that decides whether the text at an offset is read, or null. */
static const struct conditional *branch_at(const struct code *code, unsigned offset)
{
    each (branch, code->branches)
        if ((*branch)->opening.start < offset && offset < (*branch)->closing.start &&
            !is_include_guard(code, *branch))
            return *branch;
    return NULL;
}

static bool is_always_included(const struct file *file)
{
    const struct code *code = code_of(file->includer);
    return !code || (!branch_at(code, file->included_at) && is_always_included(file->includer));
}

static bool is_always_read(const struct file *file, unsigned offset)
{
    return !branch_at(code_of(file), offset) && is_always_included(file);
}

static bool is_settled_word(struct parser *parser, const char *word);

/* The index after the bracket that closes the one at `open`. */
static size_t past_brackets(tokens macro, size_t open)
{
    int depth = 0;
    do {
        char first = *macro.items[open++].text;
        depth += (first == '(' || first == '[') - (first == ')' || first == ']');
    } while (depth && open < macro.count);
    return open;
}

static bool has_word(tokens macro, size_t end, const char *word)
{
    for (size_t i = 0; i < end; i++)
        if (equal(macro.items[i].text, word))
            return true;
    return false;
}

/* Whether a macro's text may stand for a type, a part of one, or an array's bound. Where the
 * definition in use gives none, another can only modify a type, so an unknown word there, such as
 * WINAPI, is no type. */
static bool may_give_type(struct parser *parser, tokens macro, bool is_in_use)
{
    each (token, macro)
        if (is_one_of(token->text, layout_attributes))
            return true;
    bool has_parameters =
        macro.count > 1 && !macro.items[1].is_spaced && *macro.items[1].text == '(';
    size_t body = has_parameters ? past_brackets(macro, 1) : 1;
    for (size_t i = body; i < macro.count;) {
        const char *text = macro.items[i++].text,
                   *next = i < macro.count ? macro.items[i].text : "";
        if (has_word(macro, body, text) || strchr("()\"", *text))
            continue;
        if (*text == '[' && *next == '[')
            i = past_brackets(macro, i - 1);
        else if (is_one_of(text, specifiers) && *next == '(')
            i = past_brackets(macro, i);
        else if (map_get(&parser->defining_cursors, text) ? !is_settled_word(parser, text)
                 : is_in_use                              ? !is_one_of(text, specifiers)
                                                          : is_one_of(text, modifiers))
            return true;
    }
    return false;
}

/* Its definitions in the file's other branches count as well. */
static bool is_settled_macro(struct parser *parser, const char *name, CXCursor definition)
{
    unsigned offset;
    const struct file *file = file_at(parser, clang_getCursorLocation(definition), &offset);
    const struct code *code = code_of(file);
    if (!code) /* it is from the command line */
        return false;
    each (macro, code->macros) {
        if (!equal(macro->items[0].text, name))
            continue;
        const struct token *first = macro->items;
        bool is_in_use = first->start == offset;
        bool is_default = first->branch && mentions(first->branch->condition, name);
        if ((is_default || !is_always_read(file, first->start)) &&
            may_give_type(parser, *macro, is_in_use))
            return false;
        for (size_t i = 1; is_in_use && i < macro->count; i++)
            if (!is_settled_word(parser, macro->items[i].text))
                return false;
    }
    return true;
}

/* An answer is noted before it is known, since macros may name each other. */
static bool is_settled_word(struct parser *parser, const char *word)
{
    const CXCursor *definition = map_get(&parser->defining_cursors, word);
    if (!definition || is_one_of(word, standard_types))
        return true;
    if (map_add(&parser->examined_macros, word) && !is_settled_macro(parser, word, *definition))
        map_add(&parser->unsettled_macros, word);
    return !map_get(&parser->unsettled_macros, word);
}

/* Whether the declaration's own text means the same under all flags. */
static bool has_settled_text(struct parser *parser, const struct file *file, CXCursor declaration)
{
    const struct code *code = code_of(file);
    struct extent extent = extent_in(parser, file, declaration);
    if (!code || !extent.end)
        return false;
    each (branch, code->branches)
        if (extent.start < (*branch)->opening.start && (*branch)->opening.start < extent.end)
            return false;
    size_t i = token_index(code, extent.start);
    for (; i < code->tokens.count && code->tokens.items[i].start <= extent.end; i++)
        if (!is_settled_word(parser, code->tokens.items[i].text))
            return false;
    return true;
}

static bool is_settled_type(struct parser *parser, CXType type);

struct field_search {
    struct parser *parser;
    bool is_settled;
};

static enum CXVisitorResult check_field(CXCursor field, CXClientData data)
{
    struct field_search *search = data;
    search->is_settled = is_settled_type(search->parser, clang_getCursorType(field));
    return search->is_settled ? CXVisit_Continue : CXVisit_Break;
}

static bool is_settled_declaration(struct parser *parser, CXCursor declaration)
{
    unsigned offset;
    const struct file *file = file_at(parser, clang_getCursorLocation(declaration), &offset);
    return code_of(file) && is_always_read(file, offset) &&
           has_settled_text(parser, file, declaration);
}

static bool is_settled_type(struct parser *parser, CXType type)
{
    CXCursor declaration = clang_getTypeDeclaration(type);
    const char *spelling = last_part(take(clang_getTypeSpelling(type)));
    spelling += starts_with(spelling, "const ") ? strlen("const ") : 0;
    if (is_one_of(spelling, standard_types))
        return true;
    struct field_search search = {parser, true};
    switch (type.kind) {
    case CXType_Elaborated:
        return is_settled_type(parser, clang_Type_getNamedType(type));
    case CXType_Typedef:
        return is_settled_declaration(parser, declaration) &&
               is_settled_type(parser, clang_getTypedefDeclUnderlyingType(declaration));
    case CXType_Enum:
        return is_settled_declaration(parser, declaration) &&
               is_settled_type(parser, clang_getEnumDeclIntegerType(declaration));
    case CXType_Record:
        clang_Type_visitFields(type, check_field, &search);
        return search.is_settled && is_settled_declaration(parser, declaration);
    case CXType_ConstantArray:
        return is_settled_type(parser, clang_getArrayElementType(type));
    default: /* typeof, decltype and what a template computes may come to any type */
        return type.kind != CXType_Auto &&
               (type.kind != CXType_Unexposed ||
                clang_getCanonicalType(type).kind == CXType_FunctionProto);
    }
}

/* Most functions under an #if are simply absent without it. One that a skipped branch names too may
 * be declared differently there. */
static bool has_one_declaration(struct file *file, const char *name)
{
    const struct code *code = code_of(file);
    if (!file->skipped_words) {
        file->skipped_words = NEW(struct map);
        each (token, code->tokens)
            if (token->branch && is_skipped(&file->source, token->start))
                map_add(file->skipped_words, token->text);
    }
    return !map_get(file->skipped_words, name) && is_always_included(file);
}

bool has_settled_signature(struct parser *parser, CXCursor function)
{
    unsigned offset;
    struct file *file = file_at(parser, clang_getCursorLocation(function), &offset);
    if (!has_settled_text(parser, file, function) || !has_one_declaration(file, name_of(function)))
        return false;
    cursors parameters = parameters_of(function);
    each (parameter, parameters)
        if (!is_settled_type(parser, clang_getCursorType(*parameter)))
            return false;
    return is_settled_type(parser, clang_getCursorResultType(function));
}
