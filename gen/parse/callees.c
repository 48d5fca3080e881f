#include "parse/callees.h"

cursors operands_of(CXCursor cursor)
{
    cursors children = children_of(cursor), operands = {0};
    each (child, children)
        if (clang_isExpression(child->kind))
            push(&operands, *child);
    return operands;
}

CXCursor bare(CXCursor expression)
{
    switch (expression.kind) {
    case CXCursor_UnexposedExpr:
    case CXCursor_ParenExpr:
    case CXCursor_CStyleCastExpr:
    case CXCursor_CXXStaticCastExpr:
    case CXCursor_CXXConstCastExpr:
    case CXCursor_CXXFunctionalCastExpr: {
        cursors operands = operands_of(expression);
        return operands.count == 1 ? bare(operands.items[0]) : expression;
    }
    default:
        return expression;
    }
}

CXCursor initializer_of(CXCursor declaration)
{
    if (declaration.kind == CXCursor_VarDecl)
        return clang_Cursor_getVarDeclInitializer(declaration);
    cursors operands = operands_of(declaration);
    return operands.count ? operands.items[operands.count - 1] : clang_getNullCursor();
}

bool is_default_argument(CXCursor argument)
{
    return argument.kind == CXCursor_UnexposedExpr &&
           clang_Range_isNull(clang_getCursorExtent(argument));
}

CXCursor class_of_type(CXType type)
{
    type = clang_getCanonicalType(type);
    while (clang_getArrayElementType(type).kind != CXType_Invalid)
        type = clang_getArrayElementType(type);
    CXCursor class = clang_getTypeDeclaration(type);
    return is_class(class) ? class : clang_getNullCursor();
}

bool is_template_parameter(CXType type)
{
    return clang_getCanonicalType(type).kind == CXType_Unexposed && is_null(class_of_type(type));
}

cursors members_of(CXCursor class)
{
    CXCursor definition = clang_getCursorDefinition(class);
    CXCursor template = clang_getSpecializedCursorTemplate(class);
    cursors members = is_null(definition) ? (cursors){0} : children_of(definition);
    return members.count || is_null(template) ? members : members_of(template);
}

CXCursor definition_of(CXCursor function)
{
    CXCursor definition = clang_getCursorDefinition(function);
    CXCursor template = clang_getSpecializedCursorTemplate(function);
    return is_null(definition) && !is_null(template) ? definition_of(template) : definition;
}

const char *space_of(CXCursor declaration)
{
    CXCursor outermost = clang_getNullCursor();
    for (CXCursor at = declaration; clang_isDeclaration(at.kind);
         at = clang_getCursorSemanticParent(at))
        if (at.kind == CXCursor_Namespace)
            outermost = at;
    return is_null(outermost) ? "" : name_of(outermost);
}

const char *qualified_name_of(CXCursor declaration)
{
    const char *name = name_of(declaration);
    for (CXCursor at = clang_getCursorSemanticParent(declaration); clang_isDeclaration(at.kind);
         at = clang_getCursorSemanticParent(at))
        if (*name_of(at) && !clang_Cursor_isInlineNamespace(at))
            name = format("%s::%s", name_of(at), name);
    return name;
}

#if CINDEX_VERSION_MINOR >= 64
enum operation operation_of(CXCursor cursor)
{
    if (cursor.kind == CXCursor_CompoundAssignOperator)
        return MODIFIES;
    if (cursor.kind == CXCursor_BinaryOperator) {
        enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(cursor);
        return kind == CXBinaryOperator_Assign ? ASSIGNS
               : kind == CXBinaryOperator_Add  ? ADDS
                                               : READS;
    }
    enum CXUnaryOperatorKind kind = clang_getCursorUnaryOperatorKind(cursor);
    if (kind == CXUnaryOperator_AddrOf)
        return TAKES_ADDRESS;
    return kind >= CXUnaryOperator_PostInc && kind <= CXUnaryOperator_PreDec ? MODIFIES : READS;
}

const char *operator_of(CXCursor cursor)
{
    if (cursor.kind == CXCursor_BinaryOperator)
        return take(clang_getBinaryOperatorKindSpelling(clang_getCursorBinaryOperatorKind(cursor)));
    return cursor.kind == CXCursor_UnaryOperator
               ? take(clang_getUnaryOperatorKindSpelling(clang_getCursorUnaryOperatorKind(cursor)))
               : "";
}
#else
const char *operator_of(CXCursor cursor)
{
    (void)cursor;
    return "";
}

/* Before version 17, libclang does not tell which operator it is. An operand that is only read has
 * a conversion around it, so any other variable counts as written. */
enum operation operation_of(CXCursor cursor)
{
    if (cursor.kind == CXCursor_CompoundAssignOperator)
        return MODIFIES;
    if (cursor.kind != CXCursor_BinaryOperator && cursor.kind != CXCursor_UnaryOperator)
        return READS;
    CXCursor operand = first_child(cursor);
    while (operand.kind == CXCursor_ParenExpr)
        operand = first_child(operand);
    bool is_place = operand.kind == CXCursor_MemberRefExpr || operand.kind == CXCursor_CallExpr ||
                    operand.kind == CXCursor_ArraySubscriptExpr ||
                    operand.kind == CXCursor_UnaryOperator ||
                    (operand.kind == CXCursor_DeclRefExpr &&
                     clang_getCursorReferenced(operand).kind != CXCursor_EnumConstantDecl);
    return !is_place ? READS : cursor.kind == CXCursor_BinaryOperator ? ASSIGNS : MODIFIES;
}
#endif

bool takes(CXCursor function, size_t count)
{
    struct arity arity = arity_of(function);
    return arity.least <= count && count <= arity.most;
}

static void construct(CXType type, cursors arguments, struct invocation *call)
{
    *call = (struct invocation){.arguments = arguments,
                                .object = clang_getNullCursor(),
                                .class = class_of_type(type),
                                .type = type};
    call->name = name_of(call->class);
    cursors members = members_of(call->class);
    each (member, members)
        if (is_function(*member) && function_kind(*member) == CXCursor_Constructor &&
            !clang_CXXConstructor_isCopyConstructor(*member) &&
            !clang_CXXConstructor_isMoveConstructor(*member) && takes(*member, arguments.count))
            push(&call->callees, *member);
}

bool read_initialization(CXType type, CXCursor initializer, struct invocation *call)
{
    if (is_null(class_of_type(type)))
        return false;
    cursors arguments = {0};
    if (!is_null(initializer)) {
        CXType given = clang_getCursorType(initializer);
        if (clang_equalCursors(class_of_type(given), class_of_type(type)))
            return false;
        bool is_list = initializer.kind == CXCursor_InitListExpr ||
                       (initializer.kind == CXCursor_UnexposedExpr &&
                        (given.kind == CXType_Invalid || given.kind == CXType_Void));
        if (is_list)
            arguments = operands_of(initializer);
        else
            push(&arguments, initializer);
    }
    construct(type, arguments, call);
    return true;
}

static const char *last_token_in(CXCursor cursor, CXSourceRange range)
{
    CXTranslationUnit clang = clang_Cursor_getTranslationUnit(cursor);

    CXToken *list;
    unsigned count;
    clang_tokenize(clang, range, &list, &count);
    const char *word = count ? take(clang_getTokenSpelling(clang, list[count - 1])) : "";
    clang_disposeTokens(clang, list, count);
    return word;
}

const char *word_of(CXCursor cursor)
{
    CXSourceLocation at = clang_getCursorLocation(cursor);
    return last_token_in(cursor, clang_getRange(at, at));
}

static CXCursor object_of(CXCursor callee)
{
    cursors operands = callee.kind == CXCursor_MemberRefExpr ? operands_of(callee) : (cursors){0};
    return operands.count ? operands.items[0] : clang_getNullCursor();
}

/* A call in a template, which has a set of overloads or only a name. */
static void read_open_call(CXCursor cursor, struct invocation *call)
{
    CXCursor callee = bare(first_child(cursor));
    cursors names = children_of(callee);
    each (child, names) /* only its parameter leads to a lambda's function */
        if (callee.kind == CXCursor_LambdaExpr && child->kind == CXCursor_ParmDecl &&
            !call->callees.count)
            push(&call->callees, clang_getCursorSemanticParent(*child));
    push(&names, clang_getCursorReferenced(callee));
    each (name, names) {
        if (name->kind != CXCursor_OverloadedDeclRef || call->callees.count)
            continue;
        call->name = name_of(*name);
        for (unsigned i = 0; i < clang_getNumOverloadedDecls(*name); i++) {
            CXCursor overload = clang_getOverloadedDecl(*name, i);
            if (is_function(overload) && takes(overload, call->arguments.count))
                push(&call->callees, overload);
        }
    }
    call->object = object_of(callee);
    call->is_unqualified =
        callee.kind == CXCursor_DeclRefExpr && names.items[0].kind == CXCursor_OverloadedDeclRef;
    if (callee.kind == CXCursor_MemberRefExpr && !*call->name)
        call->name =
            last_token_in(callee, clang_getCursorExtent(callee)); /* libclang spells none */
}

static bool read_call(CXCursor cursor, struct invocation *call)
{
    CXCursor callee = clang_getCursorReferenced(cursor);
    CXType type = clang_getCursorType(cursor);
    int count = clang_Cursor_getNumArguments(cursor);
    *call = (struct invocation){
        .object = clang_getNullCursor(), .class = clang_getNullCursor(), .name = name_of(cursor)};
    if (count < 0) { /* T(...) in a template */
        if (!is_null(class_of_type(type)))
            construct(type, operands_of(cursor), call);
        return !is_null(call->class);
    }
    for (int i = 0; i < count; i++)
        push(&call->arguments, clang_Cursor_getArgument(cursor, (unsigned)i));
    if (!is_function(callee)) {
        read_open_call(cursor, call);
        return true;
    }
    push(&call->callees, callee);
    call->name = name_of(callee);

    if (callee.kind == CXCursor_Constructor) {
        call->class = clang_getCursorSemanticParent(callee);
        call->type = type;
        call->name = name_of(call->class);
    } else if (callee.kind == CXCursor_CXXMethod && starts_with(call->name, "operator") &&
               count > clang_Cursor_getNumArguments(callee)) {
        call->object = *call->arguments.items++;
        call->arguments.capacity = --call->arguments.count;
    } else {
        call->object = object_of(first_child(cursor));
    }
    return true;
}

bool read_invocation(CXCursor cursor, struct invocation *call)
{
    CXType type = clang_getCursorType(cursor);
    if (cursor.kind == CXCursor_VarDecl)
        return read_initialization(type, initializer_of(cursor), call);
    if (cursor.kind == CXCursor_InitListExpr && !is_null(class_of_type(type))) {
        construct(type, operands_of(cursor), call);
        return true;
    }
    return cursor.kind == CXCursor_CallExpr && read_call(cursor, call);
}
