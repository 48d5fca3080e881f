#include "parse/known.h"

static const char text_classes[] = " basic_string basic_string_view allocator char_traits vector "
                                   "array initializer_list ";
static const char readers[] =
    " strlen strcmp strncmp strchr strrchr strstr to_string move forward min max size empty "
    "__builtin_expect __builtin_strlen __builtin_is_constant_evaluated is_constant_evaluated "
    "operator+ operator== operator!= ";
/* These write through their first argument alone. */
static const char writers[] =
    " snprintf sprintf vsnprintf vsprintf memset memcpy strcpy strncpy strcat __builtin_va_start "
    "__builtin_c23_va_start __builtin_va_end __builtin_va_copy ";
static const char accessors[] = " data c_str size begin end operator[] front back ";

CXCursor callee_of(const struct invocation *call)
{
    return is_null(call->class) && call->callees.count ? *call->callees.items : call->class;
}

bool is_optional_range(CXCursor class)
{
    return equal(name_of(class), "optional_scoped_range_in") && equal(space_of(class), "nvtx3");
}

const struct primitive *primitive_of(const struct invocation *call)
{
    CXCursor callee = callee_of(call);
    /* NVTX3_FUNC_RANGE_IF makes an empty object, and begins its range under the condition. */
    if (is_null(call->class) && equal(call->name, "begin") && !is_null(callee) &&
        is_optional_range(clang_getCursorSemanticParent(callee)))
        return primitive_named("nvtx3", "scoped_range_in");
    if (is_null(callee) || is_class(clang_getCursorSemanticParent(callee)))
        return NULL;
    return primitive_named(space_of(callee), call->name);
}

bool is_imitation(struct parser *parser, const struct invocation *call)
{
    unsigned offset;
    CXCursor first = clang_getCanonicalCursor(callee_of(call));
    const struct file *file = file_at(parser, clang_getCursorLocation(first), &offset);
    return is_function(first) && !*space_of(first) && file && !is_tool_header(file->source.path) &&
           !is_null(definition_of(first));
}

bool is_vouched(const struct parser *parser, const struct invocation *call)
{
    CXCursor callee = callee_of(call);
    each (opener, parser->request->openers)
        if (!is_null(callee) && ends_with(*opener, call->name) &&
            ends_with(format("::%s", qualified_name_of(callee)), format("::%s", *opener)))
            return true;
    return starts_with(call->name, STAND_IN);
}

bool is_followed(const struct file *file)
{
    return (file->source.in_scope || !file->source.is_system || file->mentions_nvtx) &&
           !is_tool_header(file->source.path);
}

bool is_foreign(struct parser *parser, CXCursor declaration)
{
    unsigned offset;
    const struct file *file = file_at(parser, clang_getCursorLocation(declaration), &offset);
    return equal(space_of(declaration), "Kokkos") ||
           (clang_Location_isInSystemHeader(clang_getCursorLocation(declaration)) &&
            !is_own(parser, declaration) && !(file && file->mentions_nvtx && is_followed(file)));
}

static bool is_text_class(CXCursor class, CXType type)
{
    CXType element = clang_getCanonicalType(
        clang_Type_getTemplateArgumentAsType(clang_getCanonicalType(type), 0));
    return equal(space_of(class), "std") && is_one_of(name_of(class), text_classes) &&
           element.kind >= CXType_FirstBuiltin && element.kind <= CXType_LongDouble;
}

bool is_text(CXCursor expression)
{
    CXType type = clang_getCursorType(expression);
    return !is_null(class_of_type(type)) && is_text_class(class_of_type(type), type);
}

static struct standard_call read_method(const struct invocation *call, CXCursor class)
{
    if (!equal(space_of(class), "std") || is_one_of(call->name, " swap at ") ||
        !(is_one_of(name_of(class), text_classes) || equal(name_of(class), "type_info")))
        return (struct standard_call){0};
    bool reads = clang_CXXMethod_isConst(callee_of(call)) || is_one_of(call->name, accessors);
    return (struct standard_call){reads || is_text(call->object), !reads, .place = call->object};
}

struct standard_call read_standard_call(const struct invocation *call)
{
    if (!is_null(call->class))
        return (struct standard_call){.is_known = is_text_class(call->class, call->type) ||
                                                  clang_isPODType(call->type)};
    CXCursor class = clang_getCursorSemanticParent(callee_of(call));
    if (is_class(class))
        return read_method(call, class);
    each (argument, call->arguments) /* a format that writes through a later argument */
        if (bare(*argument).kind == CXCursor_StringLiteral &&
            strstr(name_of(bare(*argument)), "%n"))
            return (struct standard_call){0};
    if (is_one_of(call->name, writers) && call->arguments.count) {
        CXCursor target = *call->arguments.items;
        bool only_measures = bare(target).kind == CXCursor_CXXNullPtrLiteralExpr;
        return (struct standard_call){true, !only_measures, !strstr(call->name, "_va_"), target};
    }
    if (equal(call->name, "move") && call->arguments.count == 1 && is_text(*call->arguments.items))
        return (struct standard_call){true, true, .place = *call->arguments.items};
    each (argument, call->arguments) /* a template could call the user's operators */
        if (!is_null(class_of_type(clang_getCursorType(*argument))) && !is_text(*argument) &&
            !is_one_of(call->name, " move forward "))
            return (struct standard_call){0};
    return (struct standard_call){.is_known = is_one_of(call->name, readers)};
}
