/* Has clang check the annotations' expressions and give their types. Each becomes the last
 * parameter's type in a declaration on a line of its own, so an error's line tells whose it is. */
#include "parse/parser.h"

#include <inttypes.h>
#include <stdlib.h>

/* So that `result = 0` or `n++`, which would change the program, is an error. */
static const char *read_only(const struct parameter *parameter)
{
    const char *declaration = parameter->real_declaration;
    if (strpbrk(declaration, "&("))
        return declaration;
    return format("%.*sconst %s", (int)(strlen(declaration) - strlen(parameter->name)), declaration,
                  parameter->name);
}

void write_probes(buffer *text, probes list, enum language language)
{
    if (list.count)
        append(text, "#include <nvgen_call.h>\n");
    appendf(text, "#line %d\n", FIRST_PROBE_LINE);
    each (at, list) {
        const struct probe *probe = *at;
        const struct signature *signature = &probe->function->signature;
        size_t number = (size_t)(at - list.items);
        strings namespaces = namespaces_of(probe->function);
        if (language != LANGUAGE_C)
            appendf(text, "namespace nvgen_probes%zu { ", number);
        each (name, namespaces)
            appendf(text, "using namespace %s; ", *name);
        appendf(text, "void %s%zu(long nvgen_i, ", PROBE_NAME, number);
        each (parameter, signature->parameters)
            appendf(text, "%s, ", read_only(parameter));
        if (probe->with_result)
            appendf(text, "__typeof__(%s) const %snvgen_result, ", signature->result_type,
                    language == LANGUAGE_C ? "" : "&");
        appendf(text, "__typeof__((void)0, (%s)) *nvgen_value);%s\n", probe->asked,
                language == LANGUAGE_C ? "" : " }");
    }
}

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

static enum value_sort sort_of(CXType type)
{
    long long size = clang_Type_getSizeOf(type);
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
    bool is_char = target.kind == CXType_Char_S || target.kind == CXType_Char_U;
    return is_char && (clang_isConstQualifiedType(target) ||
                       (is_array && clang_isConstQualifiedType(type)))
               ? VALUE_TEXT
               : VALUE_ADDRESS;
}

static enum CXChildVisitResult find_symbols(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct probe *probe = data;
    CXCursor named = clang_getCursorReferenced(cursor);
    bool is_function = named.kind == CXCursor_FunctionDecl || named.kind == CXCursor_CXXMethod;
    if ((cursor.kind != CXCursor_DeclRefExpr && cursor.kind != CXCursor_MemberRefExpr) ||
        clang_getCursorLinkage(named) != CXLinkage_External ||
        !clang_Cursor_isNull(clang_getCursorDefinition(named)))
        return CXChildVisit_Recurse;
    if (is_function && !clang_Cursor_isFunctionInlined(named) &&
        !clang_CXXMethod_isVirtual(named) &&
        clang_Cursor_isNull(clang_getSpecializedCursorTemplate(named)))
        push(&probe->functions, take(clang_Cursor_getMangling(named)));
    if (named.kind == CXCursor_VarDecl && !clang_isConstQualifiedType(clang_getCursorType(named)))
        probe->variable = name_of(named);
    return CXChildVisit_Recurse;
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

static void read_probe(struct probe *probe, CXCursor declaration)
{
    int last = clang_Cursor_getNumArguments(declaration) - 1;
    clang_visitChildren(declaration, find_symbols, probe);
    read_probe_type(probe, clang_getCursorType(clang_Cursor_getArgument(declaration, last)));
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    const probes *list = data;
    if (!clang_isDeclaration(cursor.kind) ||
        !clang_Location_isFromMainFile(clang_getCursorLocation(cursor)))
        return CXChildVisit_Continue;
    const char *name = name_of(cursor);
    if (cursor.kind == CXCursor_FunctionDecl && starts_with(name, PROBE_NAME))
        read_probe(list->items[strtoul(name + strlen(PROBE_NAME), NULL, 10) % list->count], cursor);
    return cursor.kind == CXCursor_Namespace ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

static const char *hint_for(const struct probe *probe, const char *message)
{
    strings names = {0};
    each (parameter, probe->function->signature.parameters)
        push(&names, *parameter->source_name
                         ? parameter->source_name
                         : format("$%zu", names.count + 1 - probe->function->signature.has_this));
    if (!starts_with(message, "use of undeclared identifier"))
        return "";
    return names.count ? format("; its parameters are %s", join(names, ", "))
                       : "; it has no parameters";
}

void read_probes(struct parser *parser)
{
    probes list = parser->request->probes;
    each (probe, list)
        (*probe)->sort = VALUE_OTHER;
    if (parser->request->bodies)
        read_body_probes(parser, &list);
    else
        clang_visitChildren(clang_getTranslationUnitCursor(parser->clang), visit, &list);

    CXDiagnosticSet set = clang_getDiagnosticSetFromTU(parser->clang);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(set); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(set, i);
        unsigned line;
        clang_getPresumedLocation(clang_getDiagnosticLocation(diagnostic), NULL, &line, NULL);
        struct probe *probe =
            line - FIRST_PROBE_LINE < list.count ? list.items[line - FIRST_PROBE_LINE] : NULL;
        if (!probe || probe->failed || clang_getDiagnosticSeverity(diagnostic) < CXDiagnostic_Error)
            continue;
        const char *message = take(clang_getDiagnosticSpelling(diagnostic));
        probe->failed = true;
        push(&parser->unit->complaints, {ERROR, probe->place,
                                         format("for '%s': %s%s", probe->function->qualified_name,
                                                message, hint_for(probe, message))});
    }
}
